package http

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestRoutes(t *testing.T) {
	for _, c := range []struct {
		method, path string
		ready, pprof bool
		status       int
		body         string
	}{
		{method: "GET", path: "/health", status: http.StatusOK, body: "ok"},
		{method: "GET", path: "/v1/ready", ready: true, status: http.StatusOK, body: "ready"},
		{method: "GET", path: "/v1/ready", status: http.StatusServiceUnavailable, body: "not ready"},
		{method: "POST", path: "/health", status: http.StatusMethodNotAllowed},
		{method: "GET", path: "/debug/pprof/heap?debug=1", status: http.StatusNotFound},
		{method: "GET", path: "/debug/pprof/heap?debug=1", pprof: true, status: http.StatusOK, body: "heap profile"},
	} {
		server := NewServer(Options{Ready: func() bool { return c.ready }, Pprof: c.pprof})
		response := httptest.NewRecorder()
		server.Handler.ServeHTTP(response, httptest.NewRequest(c.method, c.path, nil))
		if response.Code != c.status || !strings.HasPrefix(response.Body.String(), c.body) {
			t.Errorf("%+v: got %d %q", c, response.Code, response.Body)
		}
	}
}
