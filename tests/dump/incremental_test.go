//go:build integration

package dump

import (
	"strings"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

func TestIncrementalViewIsRestored(t *testing.T) {
	t.Parallel()
	c, pimento := newClient(t, peers.Oracle), server.Start(t)
	source, target := c.newDatabase(pimento), c.newDatabase(pimento)
	c.psql(source, "-c", `CREATE TABLE t (a int, b numeric); INSERT INTO t VALUES (1, 2.5);
		CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT a, sum(b) FROM t WHERE b > 0 GROUP BY a`)
	c.restore(plain, c.dumpAs(plain, source), target)
	c.wantSame("the dump", c.plainDump(target), c.plainDump(source))
	got := c.psql(target, "-c", "INSERT INTO t VALUES (1, 1.25)", "-c", "TABLE v", "-c", "EXPLAIN ANALYZE TABLE v")
	if !strings.Contains(got, "3.75") || !strings.Contains(got, "Maintained Aggregate using v on t") || strings.Contains(got, "Rows Read Instead") {
		t.Errorf("the restored view is not kept up:\n%s", got)
	}
}
