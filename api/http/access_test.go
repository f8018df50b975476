package http

import (
	"encoding/base64"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"pimento/catalog/spicepod"
)

const (
	reader, writer = "X-API-Key: reads", "Authorization: bearer writes"
	one, selectOne = `[{"a":1}]`, "SELECT 1 a"
)

var testKeys = []spicepod.APIKey{{Secret: "reads"}, {Secret: "reads too"}, {Secret: "writes", ReadWrite: true}}

func basic(credentials string) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))
}

func TestWithoutCredentialsOnlyLocalProgramsGetIn(t *testing.T) {
	s := start(t, func(s *Server) { s.options.AllowedOrigins = []string{"*"} })
	for _, header := range []string{"Host: localhost:1", "Host: [::1]", "Origin: http://" + s.address, "Sec-Fetch-Site: none", reader} {
		s.want(200, one, selectOne, header)
	}
	for _, header := range []string{"Host: example.com", "Host: localhost.example.com", "Origin: http://localhost:1", "Origin: null", "Sec-Fetch-Site: same-site"} {
		s.want(403, "no credentials", selectOne, header, reader)
		s.wantAt("GET /debug/pprof/", 403, "no credentials", "", header)
		s.wantAt("GET /v1/ready", 200, "ready", "", header)
	}
	// A request that httptest makes has a remote address, and no socket.
	recorded := httptest.NewRecorder()
	if s.http.Handler.ServeHTTP(recorded, httptest.NewRequest("POST", "http://localhost/v1/sql", strings.NewReader(selectOne))); recorded.Code != 401 {
		t.Errorf("another machine gets %d", recorded.Code)
	}
}

func TestKeys(t *testing.T) {
	s := start(t, nil, testKeys...)
	s.want(200, `[{"count":1}]`, `CREATE TABLE t (a int); CREATE SEQUENCE q;
		CREATE FUNCTION f() RETURNS int SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM t RETURNING a'; GRANT ALL ON t, q TO PUBLIC; INSERT INTO t VALUES (1)`, writer)
	for _, sql := range []string{
		"DELETE FROM t", "TRUNCATE t", "DROP TABLE t", "CREATE TEMP TABLE u (a int)", "SELECT 1 INTO u", "SELECT nextval('q')", "SELECT setval('q', 5)", "SELECT f()",
		"WITH d AS (DELETE FROM t RETURNING a) TABLE d", "EXPLAIN ANALYZE DELETE FROM t", "BEGIN READ WRITE; DELETE FROM t; COMMIT", "TABLE t FOR UPDATE",
		"DO $$ BEGIN DELETE FROM t; END $$", "SET ROLE postgres", "SET SESSION AUTHORIZATION postgres", "ALTER ROLE CURRENT_USER SET timezone = 'UTC'", "CREATE DATABASE d", "CHECKPOINT",
		"COPY t TO '" + filepath.Join(t.TempDir(), "t.csv") + "'", "COMMENT ON TABLE t IS 'x'", "GRANT SELECT ON t TO PUBLIC",
	} {
		s.want(403, "SQLSTATE", sql, reader)
	}
	s.want(200, one, "TABLE t", reader, writer)
	s.want(401, "needs an API key", "TABLE t")
	s.want(401, "not valid", "TABLE t", "X-API-Key: writes:rw")
	s.want(401, "password authentication failed", "TABLE t", basic("postgres:"))
	s.want(401, "Authorization", "TABLE t", "Authorization: Digest x")
	s.wantAt("GET /debug/pprof/heap", 401, "needs an API key", "")
	s.want(200, one, selectOne, reader, "Spice-Cache-Key: k", "Host: example.com")
	s.want(200, `[{"b":2}]`, "SELECT 2 b", "X-API-Key: reads too", "Spice-Cache-Key: k")
}

func TestPasswordsFollowChangesOfRoles(t *testing.T) {
	s := start(t, nil)
	admin, ann := basic("postgres:root"), basic("ann:ti:ger")
	s.want(200, "[]", "CREATE TABLE t AS SELECT 1 a; CREATE USER ann PASSWORD 'ti:ger'; ALTER ROLE postgres PASSWORD 'root'")
	s.want(401, "28000", selectOne)
	s.want(401, "28P01", selectOne, basic("nobody:x"))
	for change, status := range map[string]int{
		"REVOKE SELECT ON t FROM ann": 403, "ALTER ROLE ann NOLOGIN": 401, "ALTER ROLE ann PASSWORD 'lion'": 401,
		"ALTER ROLE ann VALID UNTIL '2001-01-01'": 401, "REVOKE CONNECT ON DATABASE postgres FROM PUBLIC": 403,
	} {
		s.want(200, "[]", "GRANT SELECT ON t TO ann; GRANT CONNECT ON DATABASE postgres TO PUBLIC; ALTER ROLE ann LOGIN PASSWORD 'ti:ger' VALID UNTIL 'infinity'", admin)
		for range 3 {
			s.want(200, one, "TABLE t", ann)
		}
		s.want(200, "[]", change, admin)
		s.want(status, "SQLSTATE", "TABLE t", ann)
	}
}

func TestCORS(t *testing.T) {
	s := start(t, func(s *Server) { s.options.AllowedOrigins = []string{"https://app.example"} }, testKeys...)
	const listed, other = "Origin: https://app.example", "Origin: https://other.example"
	s.want(200, "[]", "CREATE USER ann PASSWORD 'tiger'", writer)
	s.wantAt("OPTIONS /v1/sql", 204, "", "", listed)
	s.wantAt("OPTIONS /v1/sql", 403, "allowed_origins", "", other)
	if got := s.want(200, one, selectOne, listed, basic("ann:tiger")).Get("Access-Control-Allow-Origin"); got != "https://app.example" {
		t.Errorf("the allowed origin is %q", got)
	}
	s.want(403, "allowed_origins", selectOne, other, basic("ann:tiger"))
}
