package sqlite

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pimento/catalog/source"
	"pimento/catalog/source/embedded"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLogShrinksAfterALoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "copy.db")
	db, err := open(path, "")
	check(t, err)
	defer func() { check(t, db.Close()) }()
	_, err = db.Exec("CREATE TABLE t AS SELECT zeroblob(20 << 20); INSERT INTO t VALUES (1)")
	check(t, err)
	info, err := os.Stat(path + "-wal")
	if check(t, err); info.Size() > 16<<20 {
		t.Errorf("the WAL has %d bytes", info.Size())
	}
}

func TestEveryColumnOfAWideTableIsFiltered(t *testing.T) {
	var request source.Request
	for i := range 1600 {
		c := source.Column{Name: fmt.Sprint("c", i), Type: types.Int8, Mod: types.NoMod}
		between := scan.Filter{Kind: scan.Range, Low: vector.ValueOf(vector.Int64, int64(1)), High: vector.ValueOf(vector.Int64, int64(2))}
		request.Columns, request.Filters = append(request.Columns, c), append(request.Filters, source.Filter{Filter: between, On: c})
	}
	db, err := embedded.Open("sqlite", "", t.TempDir())
	check(t, err)
	defer func() { check(t, db.Close()) }()
	tx, err := db.Begin(t.Context())
	check(t, err)
	check(t, tx.Create(t.Context(), "t", embedded.Definition{Columns: request.Columns}))
	check(t, tx.Commit())
	plan, err := db.Table("t").Plan(t.Context(), &request)
	check(t, err)
	check(t, plan.Read(t.Context(), 0, func(*vector.Batch) error { return nil }))
	if !plan.Exact[0] || plan.Exact[1599] {
		t.Error("the filters that SQLite is not given must be left to the engine")
	}
}
