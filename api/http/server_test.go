package http

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"pimento/api/gate"
	"pimento/sql/types"
)

func TestRoutesDuringRecovery(t *testing.T) {
	s := start(t, func(s *Server) { s.options.Gate = func() *gate.Gate { return nil } })
	s.wantAt("GET /health", 200, "ok", "")
	s.wantAt("GET /v1/ready", 503, "not ready", "")
	s.wantAt("GET /openapi.json", 200, openAPI, "")
	s.wantAt("GET /v1/sql", 405, "Method Not Allowed", "")
	s.want(503, "57P03", "SELECT 1")
	s.wantAt("POST /v1/queries", 503, "57P03", "SELECT 1")
	s.wantAt("GET /v1/queries/a", 503, "57P03", "")
}

func TestOpenAPICoversRoutes(t *testing.T) {
	var description struct{ Paths map[string]map[string]any }
	must(t, json.Unmarshal([]byte(openAPI), &description))
	var described []string
	for path, methods := range description.Paths {
		for method := range methods {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	slices.Sort(described)
	if served := slices.Sorted(maps.Keys(NewServer(Options{Metrics: http.NotFoundHandler()}).routes())); !slices.Equal(served, described) {
		t.Errorf("served %q, described %q", served, described)
	}
	for _, f := range formats {
		if !strings.Contains(openAPI, `"`+f.mediaType+`"`) {
			t.Errorf("%s is not described", f.mediaType)
		}
	}
}

func TestBadRequests(t *testing.T) {
	s := start(t, nil)
	for body, cause := range map[string]string{
		`{"sql":`:                   "invalid JSON at byte 7",
		`{"sql":"SELECT 1"} 1`:      "invalid JSON",
		`["SELECT 1"]`:              `"sql" is a string`,
		`{"sql":null}`:              `"sql" is a string`,
		`{"query":"SELECT 1"}`:      `unknown member "query"`,
		"{\"sql\":\"'\xff'\"}":      "UTF-8",
		`{"sql":"","parameters":1}`: "must be an array",
		`{"sql":"SELECT $1","parameters":["\ud800"]}`: "invalid parameter 1",
		`{"sql":"SELECT $1","parameters":["\u0000"]}`: "22021",
		`{"sql":"SELECT $1, $2","parameters":[1]}`:    "2 parameters",
		`{"sql":"SELECT :a","parameters":{"b":1}}`:    "no value for :a",
		`{"sql":"SELECT $1","parameters":{"a":1}}`:    "must be an array",
	} {
		s.want(400, cause, body, asJSON)
	}
	s.want(400, "no SQL statement", " ; -- nothing")
	s.want(400, "syntax error", "SELEC 1; SELECT 2")
	s.want(400, "22021", "SELECT '\xff'; SELECT 1")
	s.want(400, "22021", "SELECT 1\x00; SELECT 2")
	s.want(400, "q-value", "SELECT 1", "Accept: text/csv;q=NaN")
	s.want(406, "text/csv", "SELECT 1", "Accept: application/xml")
	s.want(415, "multipart/form-data", "SELECT 1", "Content-Type: multipart/form-data")
	s.want(415, "gzip", "SELECT 1", "Content-Encoding: gzip")
	s.want(400, "min-fresh", "SELECT 1", "Cache-Control: min-fresh=-1")
	s.want(400, "Spice-Cache-Key", "SELECT 1", "Spice-Cache-Key: a b")
	s.want(400, "several statements", "SELECT 1; SELECT 2", "Spice-Cache-Key: a")
	s.wantAt("POST /v1/sql?db=x", 400, `"db"`, "SELECT 1")
}

func TestLargeAndSlowBodies(t *testing.T) {
	s := start(t, func(s *Server) { s.http.ReadTimeout = 100 * time.Millisecond })
	for length, status := range map[string]int{"99999999999": 413, "100": 408} {
		conn, err := net.Dial("tcp", s.address)
		must(t, err)
		_, err = io.WriteString(conn, "POST /v1/sql HTTP/1.1\r\nHost: localhost\r\nContent-Length: "+length+"\r\n\r\nSELECT 1")
		must(t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		must(t, err)
		if _ = response.Body.Close(); response.StatusCode != status {
			t.Errorf("a length of %s: got %s", length, response.Status)
		}
		must(t, conn.Close())
	}
	unannounced := io.MultiReader(strings.NewReader(strings.Repeat(" ", maxBodyBytes+1)))
	if _, err := appendBody(nil, httptest.NewRequest("POST", "/", unannounced)); err == nil {
		t.Error("a body without a length has no limit")
	}
	s.want(200, `[{"a":1}]`, "SELECT 1 a FROM pg_sleep(0.3)") // the limit is not on the query
}

func TestRequestLimits(t *testing.T) {
	s := start(t, nil)
	const query = "SELECT 1 a"
	largest := query + strings.Repeat(" ", maxBodyBytes-len(query))
	s.want(200, `[{"a":1}]`, largest)
	s.want(413, "", largest+" ")
	s.want(200, `[{"a":1}]`, query, "Padding: "+strings.Repeat("x", maxHeaderBytes-1000))
	s.want(431, "", query, "Padding: "+strings.Repeat("x", maxHeaderBytes+10_000))
	parameters := `{"sql": "SELECT $65535 a", "parameters": [1` + strings.Repeat(",1", maxParameters-1)
	s.want(200, `[{"a":1}]`, parameters+"]}", asJSON)
	s.want(400, "at most 65535", parameters+",1]}", asJSON)
}

func TestLeavingCancelsAndHitsNeedNoSession(t *testing.T) {
	s := start(t, func(s *Server) { s.sessions = make(chan struct{}, 1) })
	for range 2 {
		s.want(200, `[{"a":1}]`, "SELECT 1 a")
	}
	ctx, leave := context.WithCancel(t.Context())
	go func() {
		if response, err := s.open(ctx, "POST /v1/sql", "SELECT pg_sleep(3600)"); err == nil {
			_ = response.Body.Close()
		}
	}()
	s.awaitSessions(1)
	s.want(503, "53300", "SELECT 2 a")
	s.want(200, `[{"a":1}]`, "SELECT 1 a")
	leave()
	s.awaitSessions(0)
}

func TestTerminationEndsAClientThatDoesNotRead(t *testing.T) {
	s := start(t, nil)
	response, err := s.open(t.Context(), "POST /v1/sql", "SELECT repeat('x', 1000) FROM generate_series(1, 1000000)")
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	s.want(200, `[{"ended":true}]`, "SELECT pg_terminate_backend(pid) ended FROM pg_stat_activity WHERE query LIKE 'SELECT repeat%'")
	s.awaitSessions(0)
	if _, err := io.Copy(io.Discard, response.Body); err == nil {
		t.Error("the result looks whole")
	}
}

func FuzzBody(f *testing.F) {
	f.Add(`{"sql":"SELECT a[:b], ARRAY[[:b]] ])) :c::int","parameters":{"b":[[1],["x"]],"c":1e3}}`)
	f.Add(`{"sql":"SELECT 1","timeout_seconds":99999999999999999999,"maximum_size":1.0}`)
	f.Add(`{"sql":"SELECT $1","parameters":[null,"\ud83d\ude00",{}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		st, err := decodeBody([]byte(body))
		if err == nil && len(st.params) == 0 && st.sql != st.written {
			t.Errorf("%q became %q", st.written, st.sql)
		}
		if _, limits, err := decodeSubmission([]byte(body), false); err == nil && (limits.Timeout < 0 || limits.MaxBytes < 0) {
			t.Errorf("got %+v", limits)
		}
		for _, text := range st.params {
			adaptParameter(types.Text.Array, text)
		}
	})
}

func FuzzNamedParameters(f *testing.F) {
	f.Add("SELECT :a, ':a', x[1:a], $q$:a$q$, E'\\':a' /* :a")
	f.Fuzz(func(t *testing.T, sql string) {
		got, _, err := numberParameters(sql, map[string]json.RawMessage{"a": []byte("1")})
		if same := strings.NewReplacer("$1", ":a"); err == nil && same.Replace(got) != same.Replace(sql) {
			t.Errorf("%q became %q", sql, got)
		}
	})
}

func FuzzHeaders(f *testing.F) {
	f.Add("text/*;q=0.5, */*")
	f.Add(`no-cache, max-stale="99999999999"`)
	f.Fuzz(func(t *testing.T, header string) {
		if chosen, err := negotiate(header); (chosen == nil) == (err == nil) {
			t.Errorf("got %v, %v", chosen, err)
		}
		if c, err := new(gate.Principal).Control(header, ""); err == nil && min(c.MinFresh, c.MaxStale) < 0 {
			t.Errorf("got %+v", c)
		}
	})
}

// reusedWriter stands for what net/http allocates for any handler.
type reusedWriter struct {
	http.ResponseWriter
	header http.Header
}

func (w reusedWriter) Header() http.Header            { return w.header }
func (w reusedWriter) Write(body []byte) (int, error) { return len(body), nil }

func TestHitAllocatesLittle(t *testing.T) {
	s := start(t, nil, testKeys...)
	for contentType, text := range map[string]string{"text/plain": selectOne, "application/json": `{"sql":"SELECT :a a","parameters":{"a":1}}`} {
		for range 2 {
			s.want(200, one, text, reader, "Content-Type: "+contentType)
		}
		body := strings.NewReader(text)
		request := httptest.NewRequest("POST", "/v1/sql", body)
		request.RemoteAddr, request.Header = "127.0.0.1:1", http.Header{"X-Api-Key": {"reads"}, "Content-Type": {contentType}}
		var w http.ResponseWriter = reusedWriter{header: http.Header{}}
		allocations := testing.AllocsPerRun(1000, func() {
			body.Reset(text)
			s.http.Handler.ServeHTTP(w, request)
		})
		if t.Logf("%s: %v allocations", contentType, allocations); allocations > 5 || w.Header().Get("Results-Cache-Status") != "HIT" {
			t.Errorf("%s: %v allocations, headers %v", contentType, allocations, w.Header())
		}
	}
}
