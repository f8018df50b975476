package bind_test

import (
	"strings"
	"testing"

	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/types"
)

func BenchmarkStatement(b *testing.B) {
	for name, sql := range map[string]string{
		"point":  "SELECT v FROM t WHERE id = 7",
		"update": "UPDATE t SET id = id + 1 WHERE id = 7",
		"in":     "SELECT v FROM t WHERE id IN (0" + strings.Repeat(", 1", 100_000) + ")",
		"values": "INSERT INTO t VALUES (0, '', NULL)" + strings.Repeat(", (1, 'a', '2024-01-02')", 100_000),
	} {
		b.Run(name, func(b *testing.B) {
			statements, err := parse.Parse(sql)
			cfg := bind.Config{Catalog: oneTable{}, Env: types.DefaultEnv()}
			b.ReportAllocs()
			for err == nil && b.Loop() {
				_, err = bind.Query(cfg, statements[0].Node, statements[0].Merge)
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
