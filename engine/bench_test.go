package engine

import (
	"fmt"
	"testing"

	"pimento/sql/vector"
)

func BenchmarkPreparedLookup(b *testing.B) {
	s := openEngine(b).connect()
	s.do("SET pimento.results_cache = off; " + twoTables)
	s.must(s.Prepare("p", "SELECT v FROM t WHERE k = $1", nil))
	params := []vector.Value{vector.ValueOf(vector.Int32, int32(1))}
	for b.Loop() {
		s.must(s.Bind("", s.prepared["p"], params, nil))
		_, err := s.Execute(b.Context(), s.portals[""], 0, s)
		s.must(err)
		s.must(s.Sync())
	}
}

func BenchmarkCreateTableAmongMany(b *testing.B) {
	const existing = 10_000
	s := openEngine(b).connect()
	tables := 0
	create := func() {
		tables++
		s.do(fmt.Sprintf("CREATE TABLE t%d (id int PRIMARY KEY, note text DEFAULT 'none')", tables))
	}
	s.do("BEGIN")
	for range existing {
		create()
	}
	s.do("COMMIT")
	for b.Loop() {
		create()
	}
}
