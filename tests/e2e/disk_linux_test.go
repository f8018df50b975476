package e2e

import (
	"testing"

	"golang.org/x/sys/unix"

	"pimento/tests/server"
)

// A limit on the size of the server's files makes real writes fail, to data files and to the metastore.
func TestFailedWritesFailOnlyTheirStatements(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t).Uncached()
	limitFiles := func(bytes uint64) {
		var limit unix.Rlimit
		must(t, unix.Prlimit(pimento.PID(), unix.RLIMIT_FSIZE, nil, &limit))
		limit.Cur = min(bytes, limit.Max)
		must(t, unix.Prlimit(pimento.PID(), unix.RLIMIT_FSIZE, &limit, nil))
	}
	const (
		toLog   = "INSERT INTO t SELECT i, md5(i::text) FROM generate_series(10, 30000) i;"
		toFiles = "INSERT INTO t SELECT i, md5(i::text) FROM generate_series(100000, 200000) i;"
		count   = "SELECT count(*) FROM t;"
	)
	wantOutput(t, pimento.URL("postgres"), "CREATE TABLE t (k int PRIMARY KEY, v text); INSERT INTO t VALUES (1);", "")
	limitFiles(512 << 10)
	wantOutput(t, pimento.URL("postgres"), toLog+toFiles+"INSERT INTO t VALUES (2);"+count, "ERROR: 58030 ERROR: 58030 count 2 (1 row)")
	limitFiles(unix.RLIM_INFINITY)
	wantOutput(t, pimento.URL("postgres"), toLog, "")
	limitFiles(1)
	wantOutput(t, pimento.URL("postgres"), "CHECKPOINT;"+count, "ERROR: 58030 count 29993 (1 row)")
	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("postgres"), "CHECKPOINT;"+count, "count 29993 (1 row)")
}
