package e2e

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"pimento/tests/server"
)

func TestOnlyItsOwnerSeesAnAsyncQuery(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := server.Start(t, "--async-max-running", "1", "--spicepod", writePod(t, dir, "runtime: {auth: {api-key: {keys: ['secret-a:rw', 'secret-b:rw', secret-c]}}}"))
	as := func(role, password string) *server.API {
		return s.API(t, "Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte(role+":"+password)))
	}
	admin, other, reader, ann := s.API(t, "X-API-Key: secret-a"), s.API(t, "Authorization: Bearer secret-b"), s.API(t, "X-API-Key: secret-c"), as("ann", "secret-d")
	wantHidden := func(query string, from ...*server.API) {
		t.Helper()
		for _, api := range from {
			for _, route := range []string{"GET " + query, "GET " + query + "/status", "GET " + query + "/results", "GET " + query + "/results/chunks/0", "POST " + query + "/cancel"} {
				api.Want(route, "", 404, "there is no query")
			}
		}
	}
	const createAnn = "CREATE USER ann PASSWORD 'secret-d'"
	admin.Want("POST /v1/sql", "CREATE TABLE t (a int); CREATE USER root SUPERUSER PASSWORD 'secret-e'", 200)
	ofAdmin := admin.Await(admin.Submit(createAnn), "SUCCEEDED")
	ofOther, ofReader := other.Submit(`{"sql": "SELECT length($1) a", "parameters": ["secret-f"]}`), reader.Submit("SELECT current_user u")
	ofAnn := ann.Submit("SELECT current_user u")
	wantRows(t, ann, ofAnn, `[{"u":"ann"}]`)
	wantRows(t, other, ofOther, `[{"a":8}]`)
	wantHidden(ofAdmin, other, ann, as("root", "secret-e"))
	wantHidden(ofAnn, admin, as("root", "secret-e"))
	wantHidden(ofReader, admin)
	reader.Want("GET "+ofAdmin, "", 404)
	admin.Want("GET /v1/queries", "", 200, `"total_count":1`, "********")
	for _, api := range []*server.API{s.API(t), s.API(t, "X-API-Key: wrong"), as("ann", "wrong")} {
		api.Want("GET "+ofAnn, "", 401)
		api.Want("POST /v1/queries", "SELECT 1", 401)
	}
	reader.Await(reader.Submit("INSERT INTO t VALUES (1)"), "FAILED", "25006")
	reader.Want("POST "+ofReader+"/cancel", "", 403, "read-only")
	ann.Await(ann.Submit("SELECT * FROM t"), "FAILED", "42501")

	admin.Want("POST /v1/sql", "ALTER ROLE ann RENAME TO anna; ALTER ROLE anna PASSWORD 'secret-g'", 200)
	wantRows(t, as("anna", "secret-g"), ofAnn, `[{"u":"ann"}]`)
	admin.Want("POST /v1/sql", "ALTER ROLE anna NOLOGIN", 200)
	as("anna", "secret-g").Want("GET "+ofAnn, "", 401, "not permitted to log in")

	// After a restart, the next role gets the OID of one that has been dropped.
	admin.Want("POST /v1/sql", "DROP ROLE anna", 200)
	writePod(t, dir, "runtime: {auth: {api-key: {keys: [secret-c, 'secret-h:rw', 'secret-a:rw']}}}")
	must(t, s.Restart())
	admin.Want("POST /v1/sql", createAnn, 200)
	wantHidden(ofAnn, ann)
	wantHidden(ofOther, s.API(t, "X-API-Key: secret-h"))
	other.Want("GET "+ofOther, "", 401)
	wantRows(t, reader, ofReader, `[{"u":"pg_read_all_data"}]`)

	// What a dropped role has left waiting does not run as the next one of its name.
	blocker := admin.Await(admin.Submit(sleeps), "RUNNING")
	ann.Submit("INSERT INTO t VALUES (1)")
	admin.Want("POST /v1/sql", "DROP ROLE ann; "+createAnn+" SUPERUSER", 200)
	count := admin.Submit("SELECT count(*) FROM t")
	admin.Want("POST "+blocker+"/cancel", "", 200)
	wantRows(t, admin, count, `[{"count":0}]`)

	files, err := filepath.Glob(filepath.Join(s.DataDir, "queries", "*"))
	must(t, err)
	for _, file := range append(files, filepath.Dir(files[0])) {
		info, err := os.Stat(file)
		must(t, err)
		if text, _ := os.ReadFile(file); info.Mode().Perm()&0o077 != 0 || regexp.MustCompile(`secret-\w`).Match(text) {
			t.Errorf("%s has the mode %v, and holds %s", file, info.Mode(), text)
		}
	}
}
