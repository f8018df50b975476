package engine

import (
	"fmt"
	"strings"
	"testing"
)

// A portal stops between two files, and the files that it has yet to open are replaced.
func TestPortalSeesEachRowOnceAcrossMoves(t *testing.T) {
	withEngine(t, func(e testEngine) {
		const parts, partRows = 6, 3000
		reader, writer := e.connect(), e.connect()
		writer.do("CREATE TABLE t (k int)")
		for part := range parts {
			writer.do(fmt.Sprintf("CHECKPOINT; INSERT INTO t SELECT generate_series(%d, %d)", part*partRows, (part+1)*partRows-1))
		}
		reader.do("BEGIN; SET pimento.workers = 1")
		reader.open("rows", "SELECT k FROM t")
		seen := map[string]int{}
		for _, move := range [parts]string{"CHECKPOINT", "UPDATE t SET k = -k WHERE k % 2 = 0", "VACUUM t", "VACUUM FULL t", "TRUNCATE t", "DROP TABLE t"} {
			for k := range strings.FieldsSeq(strings.TrimSuffix(reader.fetch("rows", partRows), "...")) {
				seen[k]++
			}
			writer.do(move)
		}
		reader.wantFetch("rows", 0, "SELECT 0")
		for k := range parts * partRows {
			if n := seen[fmt.Sprint(k)]; n != 1 {
				t.Fatalf("row %d came %d times", k, n)
			}
		}
	})
}

func TestCleanUpKeepsWhatOpenTransactionsNeed(t *testing.T) {
	withEngine(t, func(e testEngine) {
		stale, loader, other := e.connect(), e.connect(), e.connect()
		other.do("CREATE TABLE t AS SELECT k, 0 AS v FROM generate_series(1, 4) k")
		stale.do("BEGIN ISOLATION LEVEL REPEATABLE READ; DELETE FROM t WHERE k = 1")
		loader.do(`BEGIN; INSERT INTO t SELECT k, 1 FROM generate_series(100001, 140000) k;
			SAVEPOINT s; DELETE FROM t WHERE v = 1; INSERT INTO t SELECT k, 2 FROM generate_series(1, 40000) k`)
		other.do("UPDATE t SET v = 7 WHERE k = 2")
		for range 3 {
			other.do("VACUUM FULL t")
		}
		loader.do("ROLLBACK TO s; COMMIT")
		stale.want("SELECT k, v FROM t ORDER BY k", "2|0 3|0 4|0")
		stale.want("UPDATE t SET v = 9 WHERE k = 3; SAVEPOINT s", "SAVEPOINT")
		stale.want("UPDATE t SET v = 9 WHERE k = 2", "40001")
		stale.do("ROLLBACK TO s; COMMIT")
		other.want("SELECT v, count(*), min(k) FROM t GROUP BY v ORDER BY v", "0|1|4 1|40000|100001 7|1|2 9|1|3")
	})
}
