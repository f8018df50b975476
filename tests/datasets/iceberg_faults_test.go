package datasets

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/apache/iceberg-go"
	iceio "github.com/apache/iceberg-go/io"
	icetable "github.com/apache/iceberg-go/table"
)

// restCatalog is an Iceberg REST catalog of one table on disk, sales.eu.orders, with OAuth2 and faults that a real one cannot be made to have.
type restCatalog struct {
	mu       sync.Mutex
	metadata icetable.Metadata
	token    string
	// statuses are the answers to the next commits. A negative one follows a commit that has taken effect.
	statuses []int
	// busyLoads is how many of the next loads fail.
	busyLoads int
}

const ordersPath = "/base/v1/tenant/namespaces/sales\x1feu/tables/orders"

func (c *restCatalog) change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
}

func (c *restCatalog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	status, answer := c.answer(r)
	if status != http.StatusOK { // as a careless server might, it repeats the credentials
		answer = map[string]any{"error": map[string]any{"message": "no: " + r.Header.Get("Authorization") + r.FormValue("client_secret"), "code": status}}
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Location", "/base/v1/config")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // a client may have left
}

func (c *restCatalog) answer(r *http.Request) (int, any) {
	switch path := r.URL.Path; {
	case path == "/moved/v1/config":
		return http.StatusFound, nil
	case path == "/login" && r.FormValue("client_id") == "me" && r.FormValue("client_secret") == "open-sesame" && r.FormValue("scope") == "lake":
		return http.StatusOK, map[string]string{"access_token": c.token, "token_type": "bearer"}
	case r.Header.Get("Authorization") != "Bearer "+c.token:
		return http.StatusUnauthorized, nil
	case path == "/base/v1/config" && r.FormValue("warehouse") == "main":
		return http.StatusOK, map[string]any{"overrides": map[string]string{"prefix": "tenant"}}
	case path == "/base/v1/tenant/namespaces":
		return http.StatusOK, map[string]any{"namespaces": map[string][][]string{"": {{"sales"}}, "sales": {{"sales", "eu"}}}[r.FormValue("parent")]}
	case path+"/orders" == ordersPath:
		return http.StatusOK, json.RawMessage(`{"identifiers": [{"namespace": ["sales", "eu"], "name": "orders"}]}`)
	case strings.HasSuffix(path, "/tables"):
		return http.StatusOK, struct{}{}
	case path != ordersPath:
		return http.StatusNotFound, nil
	case r.Method == http.MethodPost:
		if status := c.commit(r); status != http.StatusOK {
			return status, nil
		}
	case c.busyLoads > 0:
		c.busyLoads--
		return http.StatusServiceUnavailable, nil
	}
	return http.StatusOK, map[string]any{"metadata-location": c.metadata.Location() + "/metadata/current.metadata.json", "metadata": c.metadata}
}

func (c *restCatalog) commit(r *http.Request) int {
	status := -http.StatusOK
	if len(c.statuses) > 0 {
		status, c.statuses = c.statuses[0], c.statuses[1:]
	}
	var body struct {
		Requirements icetable.Requirements
		Updates      icetable.Updates
	}
	if status > 0 {
		return status
	} else if json.NewDecoder(r.Body).Decode(&body) != nil {
		return http.StatusBadRequest
	} else if _, _, err := c.CommitTable(r.Context(), nil, body.Requirements, body.Updates); err != nil {
		return http.StatusConflict
	}
	return -status
}

// CommitTable and LoadTable let iceberg-go change the table.
func (c *restCatalog) CommitTable(_ context.Context, _ icetable.Identifier, requirements []icetable.Requirement, updates []icetable.Update) (icetable.Metadata, string, error) {
	for _, requirement := range requirements {
		if err := requirement.Validate(c.metadata); err != nil {
			return nil, "", err
		}
	}
	next, err := icetable.UpdateTableMetadata(c.metadata, updates, "")
	if err == nil {
		c.metadata = next
	}
	return next, "", err
}

func (c *restCatalog) LoadTable(context.Context, icetable.Identifier) (*icetable.Table, error) {
	return icetable.New([]string{"sales", "orders"}, c.metadata, "", iceio.LoadFSFunc(nil, c.metadata.Location()), c), nil
}

func countFiles(dir string) (count int) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error { // a failure shows in the count
		if err == nil && !entry.IsDir() {
			count++
		}
		return err
	})
	return count
}

func TestIcebergCatalogFaults(t *testing.T) {
	t.Parallel()
	dir, id := t.TempDir(), iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int32}
	c := &restCatalog{token: "first-token", metadata: must(icetable.NewMetadata(iceberg.NewSchema(0, id), nil, icetable.UnsortedSortOrder, "file://"+dir, nil))}
	service := httptest.NewServer(c)
	t.Cleanup(service.Close)
	p := startPod(t, strings.NewReplacer("$ORDERS", "iceberg:"+service.URL+"/base/v1/namespaces/sales%1Feu/tables/orders", "$URL", service.URL,
		"$LOGIN", "iceberg_warehouse: main, iceberg_oauth2_scope: lake, iceberg_oauth2_server_url: '"+service.URL+"/login'").Replace(`
catalogs:
- {from: 'iceberg:$URL/base', name: lake, params: {$LOGIN, iceberg_oauth2_credential: 'me:open-sesame'}}
datasets:
- {from: '$ORDERS', name: orders, access: read_write, on_schema_change: drop_and_recreate, params: {$LOGIN, iceberg_oauth2_credential: 'me:open-sesame'}}
- {from: '$ORDERS', name: by_token, access: read_write, params: {iceberg_warehouse: main, iceberg_token: first-token}}
- {from: '$ORDERS', name: wrong_token, params: {iceberg_token: hunter2}}
- {from: '$ORDERS', name: wrong_secret, params: {$LOGIN, iceberg_oauth2_credential: 'me:hunter2'}}
- {from: '$ORDERS', name: followed, acceleration: {refresh_mode: changes}}
- {from: 'iceberg:$URL/moved/v1/namespaces/a/tables/b', name: moved}
- {from: 'iceberg:$URL/v1/namespaces', name: no_table}
- {from: 'iceberg:gs://bucket/table', name: elsewhere}
- {from: 'iceberg:file://$DIR/nothing', name: nothing}
- {from: 'iceberg:twice', name: twice}
- {from: 'iceberg:garbled', name: garbled}
- {from: 'iceberg:garbled', name: pinned, access: read_write, params: {iceberg_metadata_path: metadata/v1.metadata.json}}
`), map[string]string{"garbled/metadata/v1.metadata.json": "{", "twice/metadata/00001-aaaaaaaa-a.metadata.json": "", "twice/metadata/00001-bbbbbbbb-b.metadata.json": ""})
	fails := func(sql, code string) {
		t.Helper()
		if got := p.query(sql); !strings.HasPrefix(got, "ERROR "+code) || strings.Contains(got, "first-token") {
			t.Errorf("%s gives %s, want %s", sql, got, code)
		}
	}
	for name, want := range map[string]string{"wrong_token": "refused the credentials", "wrong_secret": "refused the credentials", "followed": "no stream of changes",
		"moved": "redirect", "no_table": "names no table", "elsewhere": "gs://", "nothing": "no Iceberg metadata file", "twice": "the same version",
		"garbled": "invalid Iceberg file", "pinned": "one metadata file"} {
		if got := p.datasetError(name); !strings.Contains(got, want) {
			t.Errorf("%s fails with %q, want %q", name, got, want)
		}
	}

	for i, statuses := range [][]int{{409, 409}, {-502}, {504}, {-409}} {
		c.change(func() { c.statuses, c.busyLoads = statuses, 1 })
		p.expect(fmt.Sprintf("INSERT INTO orders VALUES (%d), (%[1]d + 10)", i), "")
	}
	const ids = `SELECT string_agg(id::text, ' ') FROM lake."sales.eu".orders`
	p.expect(ids, "0 10 1 11 2 12 3 13")
	c.change(func() { c.statuses = []int{403} })
	fails("INSERT INTO by_token VALUES (4)", "HV000")
	p.expect("BEGIN; INSERT INTO orders VALUES (4); SELECT count(*) FROM orders; ROLLBACK", "9")
	if got, want := countFiles(dir), 4*len([]string{"data file", "manifest", "manifest list"}); got != want {
		t.Errorf("the table has %d files, want %d", got, want)
	}
	c.change(func() { c.statuses = []int{500, 500, 500, -500} })
	fails("INSERT INTO orders VALUES (5)", "08007")
	c.change(func() { c.token = "second-token" })
	p.expect(ids, "0 10 1 11 2 12 3 13 5")

	c.change(func() { // version 3 has deletion vectors and defaults
		size := iceberg.NestedField{ID: 2, Name: "size", Type: iceberg.PrimitiveTypes.Int64, InitialDefault: 7, WriteDefault: 8}
		c.metadata = must(icetable.UpdateTableMetadata(c.metadata, []icetable.Update{icetable.NewUpgradeFormatVersionUpdate(3),
			icetable.NewSetPropertiesUpdate(iceberg.Properties{"write.delete.mode": "merge-on-read"})}, ""))
		must(must(c.LoadTable(t.Context(), nil)).Delete(t.Context(), iceberg.GreaterThan(iceberg.Reference("id"), int32(10)), nil))
		c.metadata = must(icetable.UpdateTableMetadata(c.metadata, []icetable.Update{icetable.NewAddSchemaUpdate(iceberg.NewSchema(1, size)), icetable.NewSetCurrentSchemaUpdate(-1)}, ""))
	})
	fails("TABLE orders", "42703")
	p.eventually("SELECT count(*), sum(size) FROM orders", "6|42")
	if plan := p.query("EXPLAIN TABLE orders"); !strings.Contains(plan, "delete files 3") {
		t.Error(plan)
	}
	p.expect("INSERT INTO orders DEFAULT VALUES; SELECT sum(size) FROM orders", "50")
	fails("DELETE FROM orders", "0A000")
	if log := p.Output(); strings.Contains(log, "hunter2") || strings.Contains(log, "open-sesame") {
		t.Error(log)
	}
}
