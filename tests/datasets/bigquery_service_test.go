package datasets

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	bq "google.golang.org/api/bigquery/v2"
)

// bigQuery serves tables.get, jobs.insert, jobs.get, jobs.getQueryResults and jobs.cancel, as the reference of the REST API describes them.
type bigQuery struct {
	*googleSQL
	url  string
	mux  *http.ServeMux
	mu   sync.Mutex
	jobs []*bigQueryJob
	// token, if set, must come with each request.
	token string
	behaviour
}

// behaviour is how the service strays from answering at once.
type behaviour struct {
	// polls is how many times a new job is reported as running.
	polls int
	// jobFailures has the reasons for which the next jobs fail.
	jobFailures []string
	// faults has the answers to the next requests, by method. A later page's is "page".
	faults map[string][]bigQueryFault
	// lostRows are left off the end of each result, but not off its total.
	lostRows int
}

type bigQueryFault struct {
	// status is 0 for a connection that closes without an answer.
	status int
	reason string
	// isLate is set if the request has its effect all the same.
	isLate bool
}

type bigQueryJob struct {
	*bq.Job
	schema       *bq.TableSchema
	rows         []*bq.TableRow
	polls, pages int
	isCancelled  bool
}

const bigQueryPageRows = 700

func startBigQuery(t *testing.T) *bigQuery {
	b := &bigQuery{googleSQL: newGoogleSQL(), mux: http.NewServeMux()}
	b.handle("table", "GET /datasets/{dataset}/tables/{table}", b.getTable)
	b.handle("insert", "POST /jobs", b.insertJob)
	b.handle("get", "GET /jobs/{job}", b.withJob(b.getJob))
	b.handle("results", "GET /queries/{job}", b.withJob(b.getResults))
	b.handle("cancel", "POST /jobs/{job}/cancel", b.withJob(func(_ *http.Request, j *bigQueryJob) any {
		if j.isCancelled = true; j.polls > 0 {
			j.polls, j.Status.ErrorResult = 0, &bq.ErrorProto{Reason: "stopped", Message: "Job execution was cancelled"}
		}
		return &bq.JobCancelResponse{Job: j.Job}
	}))
	server := httptest.NewServer(b.mux)
	t.Cleanup(func() {
		server.Close()
		must(0, b.db.Close())
	})
	b.url = server.URL
	return b
}

func (b *bigQuery) handle(name, route string, serve func(*http.Request) any) {
	b.mux.HandleFunc(strings.Replace(route, " ", " /bigquery/v2/projects/{project}", 1), func(w http.ResponseWriter, r *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		name := name
		if r.FormValue("pageToken") != "" {
			name = "page"
		}
		var answer any
		if faults := b.faults[name]; len(faults) > 0 {
			if answer, b.faults[name] = faults[0], faults[1:]; faults[0].isLate {
				serve(r)
			}
		} else if b.token != "" && r.Header.Get("Authorization") != "Bearer "+b.token {
			answer = bigQueryFault{status: 401, reason: "authError"}
		} else {
			answer = serve(r)
		}
		if f, ok := answer.(bigQueryFault); ok {
			if f.status == 0 {
				panic(http.ErrAbortHandler)
			}
			w.WriteHeader(f.status)
			answer = map[string]any{"error": map[string]any{"code": f.status, "message": "It went wrong.", "errors": []bq.ErrorProto{{Reason: f.reason}}}}
		}
		_ = json.NewEncoder(w).Encode(answer) // the client may have gone
	})
}

// locked runs something between requests.
func (b *bigQuery) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

// behave also forgets the jobs so far.
func (b *bigQuery) behave(how behaviour) { b.locked(func() { b.behaviour, b.jobs = how, nil }) }

// started returns copies of the jobs.
func (b *bigQuery) started() (jobs []bigQueryJob) {
	b.locked(func() {
		for _, j := range b.jobs {
			jobs = append(jobs, *j)
		}
	})
	return jobs
}

func (b *bigQuery) getTable(r *http.Request) any {
	if t := b.tables[r.PathValue("project")+"."+r.PathValue("dataset")+"."+r.PathValue("table")]; t != nil {
		return t
	}
	return bigQueryFault{status: 404, reason: "notFound"}
}

func (b *bigQuery) findJob(project, id, location string) *bigQueryJob {
	for _, j := range b.jobs {
		if r := j.JobReference; r.ProjectId == project && r.JobId == id && r.Location == location {
			return j
		}
	}
	return nil
}

func (b *bigQuery) withJob(serve func(*http.Request, *bigQueryJob) any) func(*http.Request) any {
	return func(r *http.Request) any {
		if j := b.findJob(r.PathValue("project"), r.PathValue("job"), r.FormValue("location")); j != nil {
			return serve(r, j)
		}
		return bigQueryFault{status: 404, reason: "notFound"}
	}
}

func (b *bigQuery) insertJob(r *http.Request) any {
	j := &bigQueryJob{polls: b.polls}
	if json.NewDecoder(r.Body).Decode(&j.Job) != nil {
		return bigQueryFault{status: 400, reason: "invalid"}
	} else if b.findJob(r.PathValue("project"), j.JobReference.JobId, j.JobReference.Location) != nil {
		return bigQueryFault{status: 409, reason: "duplicate"}
	}
	j.Status, b.jobs = &bq.JobStatus{}, append(b.jobs, j)
	var err error
	if j.schema, j.rows, err = b.run(j.Configuration.Query); err != nil {
		j.Status.ErrorResult = &bq.ErrorProto{Reason: "invalidQuery", Message: err.Error()}
	} else if j.JobReference.Location != "europe-west2" {
		j.Status.ErrorResult = &bq.ErrorProto{Reason: "notFound", Message: "The dataset was not found in the job's location."}
	} else if most := j.Configuration.Query.MaximumBytesBilled; most > 0 && most < 10<<20 {
		j.Status.ErrorResult = &bq.ErrorProto{Reason: "bytesBilledLimitExceeded", Message: "10485760 or higher required."}
	} else if len(b.jobFailures) > 0 {
		j.Status.ErrorResult, b.jobFailures = &bq.ErrorProto{Reason: b.jobFailures[0], Message: "The job went wrong."}, b.jobFailures[1:]
	}
	return b.getJob(r, j)
}

func (*bigQuery) getJob(_ *http.Request, j *bigQueryJob) any {
	shown := *j.Job
	if j.Status.State = "DONE"; j.polls > 0 {
		j.polls, shown.Status = j.polls-1, &bq.JobStatus{State: "RUNNING"}
	}
	return &shown
}

func (b *bigQuery) getResults(r *http.Request, j *bigQueryJob) any {
	if j.polls > 0 {
		return &bq.GetQueryResultsResponse{JobReference: j.JobReference}
	} else if failure := j.Status.ErrorResult; failure != nil {
		return bigQueryFault{status: 400, reason: failure.Reason}
	} else if r.FormValue("formatOptions.useInt64Timestamp") != "true" {
		return bigQueryFault{status: 501, reason: "notImplemented"}
	}
	page := &bq.GetQueryResultsResponse{JobReference: j.JobReference, JobComplete: true, Schema: j.schema, TotalRows: uint64(len(j.rows))}
	if r.FormValue("maxResults") != "0" {
		rows := j.rows[:len(j.rows)-b.lostRows]
		start, _ := strconv.Atoi(r.FormValue("pageToken")) // none is the first row
		end := min(start+bigQueryPageRows, len(rows))
		if j.pages++; j.pages == 2 { // a page may be empty
			end = start
		}
		if page.Rows = rows[start:end]; end < len(rows) {
			page.PageToken = fmt.Sprint(end)
		}
	}
	return page
}
