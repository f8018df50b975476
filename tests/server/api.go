package server

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// API is a client of a server's HTTP API, which follows it across restarts.
type API struct {
	t       testing.TB
	server  *Server
	headers []string
}

// API returns a client that sends headers, each as "Name: value".
func (s *Server) API(t testing.TB, headers ...string) *API { return &API{t, s, headers} }

// Want sends a request to a route, which is a method and a path. It returns the body, which must have the status and each of parts.
func (a *API) Want(route, body string, status int, parts ...string) string {
	a.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(a.t.Context(), method, "http://"+a.server.HTTPAddr+path, strings.NewReader(body))
	a.must(err)
	for _, header := range a.headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Add(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	a.must(err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	a.must(err)
	isWanted := response.StatusCode == status && (response.Header.Get("Content-Type") != "application/json" || json.Valid(text))
	for _, part := range parts {
		isWanted = isWanted && strings.Contains(string(text), part)
	}
	if !isWanted {
		a.t.Fatalf("%s %.200s\n got %d %.2000s\nwant %d %q", route, body, response.StatusCode, text, status, parts)
	}
	return string(text)
}

func (a *API) must(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

// Submit starts an async query, and returns its path.
func (a *API) Submit(body string) string {
	a.t.Helper()
	var accepted struct {
		ID string `json:"query_id"`
	}
	a.must(json.Unmarshal([]byte(a.Want("POST /v1/queries", body, http.StatusAccepted)), &accepted))
	return "/v1/queries/" + accepted.ID
}

// Await waits for a query's state, and expects each of parts beside it. It returns the query.
func (a *API) Await(query, state string, parts ...string) string {
	a.t.Helper()
	route, wanted := "GET "+query+"/status", `"status":"`+state+`"`
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		got := a.Want(route, "", http.StatusOK)
		if mayChange := state == "CLOSED" || strings.Contains(got, `"PENDING"`) || strings.Contains(got, `"RUNNING"`); !mayChange || strings.Contains(got, wanted) {
			break
		}
	}
	a.Want(route, "", http.StatusOK, append(parts, wanted)...)
	return query
}

// Rows waits for a query to succeed, and returns the rows of all its chunks as one JSON array.
func (a *API) Rows(query string) string {
	a.t.Helper()
	var rows []string
	for next := a.Await(query, "SUCCEEDED") + "/results"; next != ""; {
		var chunk struct {
			Offset int               `json:"row_offset"`
			Count  int               `json:"row_count"`
			Next   string            `json:"next_chunk_url"`
			Rows   []json.RawMessage `json:"data_array"`
		}
		if a.must(json.Unmarshal([]byte(a.Want("GET "+next, "", http.StatusOK)), &chunk)); chunk.Offset != len(rows) || chunk.Count != len(chunk.Rows) {
			a.t.Fatalf("%s has %d rows after %d, and says %d after %d", next, len(chunk.Rows), len(rows), chunk.Count, chunk.Offset)
		}
		for _, row := range chunk.Rows {
			rows = append(rows, string(row))
		}
		next = chunk.Next
	}
	return "[" + strings.Join(rows, ",") + "]"
}
