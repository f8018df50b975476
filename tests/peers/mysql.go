package peers

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pimento/tests/process"
)

// MySQL is a running MySQL server, whose user root has no password.
type MySQL struct {
	Port int
	// RootCertificate is the file of the authority that signed the server's certificate, which names no host.
	RootCertificate string
	*process.Process
}

// StartMySQL serves a new data directory on a free loopback port, until the test ends. Options are mysqld's.
func StartMySQL(t testing.TB, options ...string) *MySQL {
	t.Helper()
	prefix, dir := Conda(t, "mysql-server", "9.6"), t.TempDir()
	mysqld := func(more ...string) *exec.Cmd {
		args := []string{"--no-defaults", "--basedir=" + prefix, "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir,
			"--mysqlx=OFF", "--skip-log-bin", "--innodb-flush-method=nosync", "--innodb-doublewrite=OFF", "--innodb-redo-log-capacity=16M"}
		if os.Geteuid() == 0 {
			args = append(args, "--user=root")
		}
		return exec.Command(filepath.Join(prefix, "bin", "mysqld"), append(args, more...)...)
	}
	if err := process.Run(mysqld("--initialize-insecure")); err != nil {
		t.Fatal(err)
	}
	port, err := freePort()
	if err != nil {
		t.Fatal(err)
	}
	// The socket's path is relative to the data directory, as a whole one may be too long.
	running, err := process.Start(mysqld(append([]string{"--bind-address=127.0.0.1", "--port=" + strconv.Itoa(port), "--socket=mysql.sock"}, options...)...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(running.Kill)
	if err := running.Await(func() bool { return strings.Contains(running.Output(), "ready for connections") }); err != nil {
		t.Fatal(err)
	}
	return &MySQL{Port: port, RootCertificate: filepath.Join(dir, "data", "ca.pem"), Process: running}
}
