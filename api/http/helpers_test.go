package http

import (
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"pimento/api/gate"
	"pimento/catalog/spicepod"
	"pimento/engine"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testServer is the API on a loopback port, over an empty database.
type testServer struct {
	*Server
	t       *testing.T
	address string
}

func start(t *testing.T, adjust func(*Server), keys ...spicepod.APIKey) *testServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	return startOn(t, listener, adjust, keys...)
}

func startOn(t *testing.T, listener net.Listener, adjust func(*Server), keys ...spicepod.APIKey) *testServer {
	db, err := engine.Open(engine.Config{DataDir: t.TempDir(), MemoryLimit: 256 << 20, Log: zerolog.Nop()})
	must(t, err)
	entrance := gate.New(db, keys)
	s := NewServer(Options{Gate: func() *gate.Gate { return entrance }, MaxSessions: 8, Pprof: true, Log: zerolog.Nop()})
	if adjust != nil {
		adjust(s)
	}
	go func() { _ = s.Serve(listener) }()
	t.Cleanup(func() {
		s.Drain(t.Context())
		must(t, s.Close())
		must(t, db.Close())
	})
	return &testServer{s, t, listener.Addr().String()}
}

const asJSON = "Content-Type: application/json"

// open sends a request. A route is a method and a path, and a header is "Name: value".
func (s *testServer) open(ctx context.Context, route, body string, headers ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value
		} else {
			request.Header.Add(name, value)
		}
	}
	return http.DefaultClient.Do(request)
}

type answer struct {
	status int
	header http.Header
	body   string
	// broken is the error that reading the body has ended in.
	broken error
}

func (s *testServer) send(route, body string, headers ...string) answer {
	s.t.Helper()
	response, err := s.open(s.t.Context(), route, body, headers...)
	must(s.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(text), err}
}

// want expects text as the whole body of a success, or as a part of an error's.
func (s *testServer) want(status int, text, body string, headers ...string) http.Header {
	s.t.Helper()
	return s.wantAt("POST /v1/sql", status, text, body, headers...)
}

func (s *testServer) wantAt(route string, status int, text, body string, headers ...string) http.Header {
	s.t.Helper()
	got := s.send(route, body, headers...)
	if got.status != status || got.broken != nil || !strings.Contains(got.body, text) || status == http.StatusOK && got.body != text {
		s.t.Errorf("%s %.200q %q:\n got %d %.600s (%v)\nwant %d %.600s", route, body, headers, got.status, got.body, got.broken, status, text)
	}
	return got.header
}

func (s *testServer) awaitSessions(count int) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(s.sessions) != count; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%d sessions, want %d", len(s.sessions), count)
		}
	}
}
