package refresh

import (
	"fmt"
	"testing"
)

func TestSeveralPartitionExpressions(t *testing.T) {
	for name, engine := range map[string]string{"arrow": "", "file": "engine: cayenne, mode: file, "} {
		t.Run(name, func(t *testing.T) {
			const columns = "*id int4, region text, day date"
			var rows []string
			for id := range 180 {
				rows = append(rows, fmt.Sprintf("%d|%s|%d-05-01", id, []string{"eu", "", "NULL"}[id%3], 2023+id%2))
			}
			f := newFixture(t, columns, rows...)
			f.accelerate("on_schema_change: sync_all_columns,", engine+"partition_by: [region, {y: year(day)}, 'bucket(4, id) -- last']")
			f.want("CHECKPOINT", "")
			f.restart()
			f.want("SELECT count(*), count(DISTINCT partition_value) FROM pimento_partitions", "24|24")
			for condition, want := range map[string]struct{ rows, partitions int }{
				"region = 'eu'":                       {60, 8},
				"region = ''":                         {60, 8},
				"region IS NULL":                      {60, 8},
				"year(day) = 2024":                    {90, 12},
				"year(day) < 2024 AND region >= 'a'":  {30, 4},
				"id = 7":                              {1, 1},
				"bucket(4, id) < 4 AND region = 'us'": {0, 0},
			} {
				query := "SELECT count(day) FROM t WHERE " + condition
				f.want(query, fmt.Sprint(want.rows))
				f.want("SET pimento.pruning = off; "+query, fmt.Sprint(want.rows))
				if condition != "id = 7" {
					f.wantPart("EXPLAIN ANALYZE "+query, fmt.Sprintf("Partitions: read=%d skipped=%d", want.partitions, 24-want.partitions))
				}
			}
			f.want("SELECT count(*) FROM t a JOIN t b USING (region)", "7200")
			f.want("CREATE TABLE restored (LIKE t); DO $$BEGIN EXECUTE format('COMMENT ON TABLE restored IS %L', obj_description('t'::regclass)); END$$", "")

			f.src.set(columns, "1|eu|2023-01-01", "1|us|2024-01-01")
			f.wantPart(refreshT, "23505")
			f.src.set("*id int8, region text, day date", "5000000000|eu|2023-01-01")
			f.want(refreshT, "")
			f.want("SELECT id FROM t WHERE id = 5000000000 AND region = 'eu'", "5000000000")
			f.want("SELECT count(*) FROM t", "1")

			f.accelerate("", "partition_by: [region, id * 0.5]")
			f.wantMessage("cannot partition by an expression of type numeric")
		})
	}
}
