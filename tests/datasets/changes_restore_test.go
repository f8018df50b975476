//go:build integration

package datasets

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

// restore starts a server on a backup, with p's own spicepod.
func (p *pod) restore(backup string, flags ...string) *pod {
	p.t.Helper()
	data := p.t.TempDir()
	p.command(append([]string{"restore", backup, data}, flags...)...)
	restored := &pod{t: p.t, dir: p.dir, Server: must(server.Launch(data, "--spicepod", filepath.Join(p.dir, "spicepod.yaml")))}
	p.t.Cleanup(restored.Kill)
	restored.connect()
	return restored
}

func (p *pod) command(args ...string) {
	p.t.Helper()
	if output, err := exec.CommandContext(p.t.Context(), must(server.Binary()), args...).CombinedOutput(); err != nil {
		p.t.Fatalf("%q: %v\n%s", args, err, output)
	}
}

func testRestoredStreams(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0)")
	named := strings.Replace(s.dataset("t", "named", onCayenne), "pg_host", "pg_replication_slot: "+s.database+", pg_host", 1)
	p, backup := startPod(t, "datasets:\n"+s.dataset("t", "t", writesBack)+named, nil), t.TempDir()
	s.link.Cut()
	p.expect("UPDATE t SET n = 1", "")
	p.command("backup", backup, "--url", p.URL("postgres"))
	s.link.Mend()
	p.expect("UPDATE t SET n = 2", "")
	p.awaitDelivery()

	if output, err := exec.CommandContext(t.Context(), must(server.Binary()), "restore", backup, t.TempDir()).CombinedOutput(); err == nil || !strings.Contains(string(output), "--pending-writes") {
		t.Errorf("a restore with pending writes gave %v: %s", err, output)
	}
	beside := p.restore(backup, "--pending-writes", "discard")
	beside.awaitError("named", "the same pg_replication_slot")
	beside.expect("TABLE named", "1|0")
	s.expect("INSERT INTO t VALUES (2, 0)", "")
	for _, each := range []*pod{p, beside} {
		s.sync(each, "t")
		each.eventually("TABLE t ORDER BY id", "1|2\n2|0")
	}
	p.expectSnapshots("t", 1)
	p.expectSnapshots("named", 1)
	if got := s.slots("count(*)"); got != "3" {
		t.Errorf("the source has %s slots, want the original's two and one more", got)
	}

	p.restore(backup, "--pending-writes", "send")
	s.eventually("SELECT n FROM t WHERE id = 1", "1")
}
