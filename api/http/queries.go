package http

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"pimento/api/gate"
	"pimento/api/jobs"
)

const (
	defaultListed = 100
	// cancelTimeout is how long a request to cancel waits for the query to stop.
	cancelTimeout = 10 * time.Second
)

func (s *Server) addQueryRoutes(routes map[string]http.HandlerFunc) {
	routes["POST /v1/queries"] = s.serveSubmit
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /v1/queries":                             s.queryRoute((*queryCall).list, "status", "limit"),
		"GET /v1/queries/{id}":                        s.queryRoute((*queryCall).get),
		"GET /v1/queries/{id}/status":                 s.queryRoute((*queryCall).status),
		"GET /v1/queries/{id}/results":                s.queryRoute((*queryCall).partition, "partition", "format"),
		"GET /v1/queries/{id}/results/chunks/{chunk}": s.queryRoute((*queryCall).chunk),
		"POST /v1/queries/{id}/cancel":                s.queryRoute((*queryCall).cancel),
	} {
		methods, path, _ := strings.Cut(pattern, " ")
		if _, posts := routes["POST "+path]; posts && methods != "POST" {
			methods += ", POST"
		}
		routes[pattern], routes["OPTIONS "+path] = handler, s.preflight(methods)
	}
}

func queryURL(id string) string { return "/v1/queries/" + id }

// queryCall is a request about async queries that has been admitted.
type queryCall struct {
	w         http.ResponseWriter
	r         *http.Request
	principal *gate.Principal
	store     *jobs.Store
	owner, id string
	query     url.Values
}

func (s *Server) admitQueryCall(w http.ResponseWriter, r *http.Request, database string) (*queryCall, error) {
	w.Header().Set("Cache-Control", "no-store") // a proxy does not know that X-API-Key makes an answer private
	principal, err := s.admit(w, r, database)
	if err != nil {
		return nil, err
	}
	owner, err := principal.Owner()
	if err != nil {
		return nil, err
	}
	return &queryCall{w: w, r: r, principal: principal, store: s.options.Jobs(), owner: owner, id: r.PathValue("id")}, nil
}

// queryRoute takes the names that the URL's query may have.
func (s *Server) queryRoute(serve func(*queryCall) error, names ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c, err := s.admitQueryCall(w, r, "")
		if err == nil {
			c.query, err = readQuery(r.URL.RawQuery, names...)
		}
		if err == nil {
			err = serve(c)
		}
		if errors.Is(err, jobs.ErrNotFound) {
			replyJSON(w, http.StatusNotFound, map[string]string{"error": fmt.Sprintf("there is no query %q", c.id)})
		} else if err != nil {
			replyError(w, err)
		}
	}
}

// wholeNumber takes one that is too large for the largest.
func wholeNumber(name, text string) (int64, error) {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil && (!errors.Is(err, strconv.ErrRange) || strings.Trim(text, "0123456789") != "") {
		return 0, badRequest("%s must be a whole number of 0 or more, not %.40q", name, text)
	}
	return int64(min(n, math.MaxInt64)), nil
}

// number reads a parameter of the URL's query, which is absent if it is empty.
func (c *queryCall) number(name string, absent int64) (int64, error) {
	if text := c.query.Get(name); text != "" {
		return wholeNumber("the query parameter "+strconv.Quote(name), text)
	}
	return absent, nil
}

// statusFilters has Spice's other words too.
var statusFilters = map[string]jobs.Status{"": "", "pending": jobs.Pending, "queued": jobs.Pending, "running": jobs.Running,
	"succeeded": jobs.Succeeded, "completed": jobs.Succeeded, "failed": jobs.Failed, "cancelled": jobs.Cancelled, "closed": jobs.Closed}

func (c *queryCall) list() error {
	status, ok := statusFilters[strings.ToLower(c.query.Get("status"))]
	if !ok {
		return badRequest(`the query parameter "status" must be PENDING, RUNNING, SUCCEEDED, FAILED, CANCELLED or CLOSED`)
	}
	limit, err := c.number("limit", defaultListed)
	if err != nil {
		return err
	}
	type summary struct {
		ID      string      `json:"query_id"`
		Status  jobs.Status `json:"status"`
		Preview string      `json:"sql_preview"`
		Created string      `json:"created_at"`
	}
	found, listed := c.store.List(c.owner, status), []summary{}
	for _, job := range found[:min(limit, int64(len(found)))] {
		listed = append(listed, summary{job.ID, job.Status, job.Preview, timestamp(job.Created)})
	}
	replyJSON(c.w, http.StatusOK, map[string]any{"queries": listed, "total_count": len(found)})
	return nil
}

// timestamp has a fixed width, so that the texts sort as the times do.
func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

type queryStatus struct {
	Status jobs.Status   `json:"status"`
	Error  *jobs.Failure `json:"error,omitempty"`
}

func (c *queryCall) status() error {
	job, err := c.store.Get(c.owner, c.id)
	if err == nil {
		replyJSON(c.w, http.StatusOK, queryStatus{job.Status, job.Error})
	}
	return err
}

func (c *queryCall) cancel() error {
	if c.principal.ReadOnly {
		return refuse(http.StatusForbidden, "a read-only API key cannot cancel a query; give it timeout_seconds instead")
	}
	ctx, stop := context.WithTimeout(c.r.Context(), cancelTimeout)
	defer stop()
	c.store.Cancel(ctx, c.owner, c.id)
	return c.get()
}
