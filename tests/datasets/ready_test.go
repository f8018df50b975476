package datasets

import (
	"net/http"
	"strings"
	"testing"
)

func TestReadyWaitsForLoadsButNotForFailures(t *testing.T) {
	const broken = "datasets:\n  - {from: 'nowhere:x', name: broken}\n"
	p := startPod(t, broken, nil)
	p.await("the error", func() bool { return strings.Contains(p.datasetError("broken"), "nowhere") })
	p.expect("CREATE TABLE t AS SELECT 1 AS n", "")
	p.query("SELECT pg_advisory_lock(1)")
	p.edit(broken + "views:\n  - {name: v, sql: 'SELECT n, pg_advisory_xact_lock(1)::text AS l FROM t', acceleration: {enabled: true}}\n")
	p.eventually("SELECT n FROM v", `ERROR 55000: dataset "v" is not loaded yet`)
	if status, body := p.request("GET", "/v1/ready", ""); status != http.StatusServiceUnavailable {
		t.Errorf("/v1/ready during a load: %d %s", status, body)
	}
	if _, body := p.request("POST", "/v1/sql", "SELECT n FROM t"); body != `[{"n":1}]` {
		t.Errorf("a query during a load: %s", body)
	}
	p.expect("SELECT pg_advisory_unlock(1)", "t")
	p.connect()
	p.expect("SELECT n FROM v", "1")
}
