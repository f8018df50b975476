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
	command func() *exec.Cmd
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
	m := &MySQL{Port: port, RootCertificate: filepath.Join(dir, "data", "ca.pem")}
	m.command = func() *exec.Cmd { // the socket's path is relative to the data directory, as a whole one may be too long
		return mysqld(append([]string{"--bind-address=127.0.0.1", "--port=" + strconv.Itoa(port), "--socket=mysql.sock"}, options...)...)
	}
	t.Cleanup(func() {
		if m.Process != nil {
			m.Kill()
		}
	})
	m.launch(t)
	return m
}

func (m *MySQL) launch(t testing.TB) {
	t.Helper()
	var err error
	if m.Process, err = process.Start(m.command()); err == nil {
		err = m.Await(func() bool { return strings.Contains(m.Output(), "ready for connections") })
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Restart ends the server with kill -9, and starts it again.
func (m *MySQL) Restart(t testing.TB) {
	t.Helper()
	m.Kill()
	m.launch(t)
}
