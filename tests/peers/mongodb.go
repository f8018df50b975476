package peers

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pimento/tests/process"
)

// MongoDB is a running mongod.
type MongoDB struct {
	Port int
	*process.Process
}

// StartMongoDB serves a new data directory on a free loopback port, until the test ends.
// Options are mongod's. With --replSet, the caller initiates the set.
func StartMongoDB(t testing.TB, options ...string) *MongoDB {
	t.Helper()
	program := filepath.Join(Conda(t, "mongodb", "8.3"), "bin", "mongod")
	port, err := freePort()
	if err != nil {
		t.Fatal(err)
	}
	running, err := process.Start(exec.Command(program, append([]string{"--dbpath", t.TempDir(), "--bind_ip", "127.0.0.1", "--port", strconv.Itoa(port),
		"--nounixsocket", "--quiet", "--wiredTigerCacheSizeGB", "0.25", "--setParameter", "diagnosticDataCollectionEnabled=false"}, options...)...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(running.Kill)
	if err := running.Await(func() bool { return strings.Contains(running.Output(), "Waiting for connections") }); err != nil {
		t.Fatal(err)
	}
	return &MongoDB{Port: port, Process: running}
}
