package peers

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pimento/tests/process"
)

// nobody is the user and group that PostgreSQL runs as when the caller is
// root, which PostgreSQL refuses to be.
const nobody = 65534

// Cluster is a running PostgreSQL server on a temporary data directory.
type Cluster struct {
	Postgres
	Port    int
	dataDir string
	args    []string
	process *process.Process
}

// StartOracle starts PostgreSQL 16, without syncing, until the test ends.
// Settings have the form name=value.
func StartOracle(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	return Installation(t, Oracle).StartForTest(t, settings...)
}

// StartForTest is [Postgres.Start] without syncing, until the test ends.
func (pg Postgres) StartForTest(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	cluster, err := pg.Start(append([]string{"fsync=off"}, settings...)...)
	return untilEnd(t, cluster, err)
}

// StartStandby starts a hot standby from a base backup, without syncing, until the test ends.
func (c *Cluster) StartStandby(t testing.TB, settings ...string) *Cluster {
	t.Helper()
	standby, err := c.create(append([]string{"fsync=off"}, settings...), "pg_basebackup", "--dbname", c.URL("postgres"), "--checkpoint=fast", "--write-recovery-conf")
	return untilEnd(t, standby, err)
}

func untilEnd(t testing.TB, cluster *Cluster, err error) *Cluster {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Close(); err != nil {
			t.Error(err)
		}
	})
	return cluster
}

// Start creates a cluster with the C.UTF-8 locale and serves it on a free
// loopback port. Settings have the form name=value.
func (pg Postgres) Start(settings ...string) (*Cluster, error) {
	return pg.create(settings, "initdb", "--username=postgres", "--auth=trust", "--locale=C.UTF-8", "--encoding=UTF8")
}

// create serves a data directory that a program fills.
func (pg Postgres) create(settings []string, program string, args ...string) (*Cluster, error) {
	dataDir, err := os.MkdirTemp("", "pimento-postgres-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Postgres: pg, dataDir: dataDir}
	if err := c.start(unprivileged(pg.program(program), append(args, "--pgdata", dataDir, "--no-sync")...), settings); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dataDir))
	}
	return c, nil
}

func (c *Cluster) start(fill *exec.Cmd, settings []string) (err error) {
	if os.Geteuid() == 0 {
		if err := os.Chown(c.dataDir, nobody, nobody); err != nil {
			return err
		}
	}
	if err := process.Run(fill); err != nil {
		return err
	}
	if c.Port, err = freePort(); err != nil {
		return err
	}
	c.args = []string{"-D", c.dataDir, "-h", "127.0.0.1", "-p", strconv.Itoa(c.Port), "-k", "", "-c", "timezone=UTC"}
	for _, setting := range settings {
		c.args = append(c.args, "-c", setting)
	}
	return c.serve()
}

func (c *Cluster) serve() (err error) {
	if c.process, err = process.Start(unprivileged(c.program("postgres"), c.args...)); err != nil {
		return err
	}
	return c.process.Await(func() bool {
		return strings.Contains(c.process.Output(), "database system is ready to accept")
	})
}

// Restart shuts the server down in fast mode, and starts it again on its port.
func (c *Cluster) Restart() error {
	if err := c.process.Stop(syscall.SIGINT); err != nil {
		return err
	}
	return c.serve()
}

// Crash is Restart with kill -9. The postmaster's children end when they find it gone.
func (c *Cluster) Crash() error {
	c.process.Kill()
	return c.serve()
}

// Save copies the server's files during a Restart. restore is another, which puts them back.
func (c *Cluster) Save(t testing.TB) (restore func()) {
	saved := filepath.Join(t.TempDir(), "data")
	replace := func(to, from string) {
		t.Helper()
		if err := errors.Join(c.process.Stop(syscall.SIGINT), os.RemoveAll(to), process.Run(exec.Command("cp", "-a", from, to)), c.serve()); err != nil {
			t.Fatal(err)
		}
	}
	replace(saved, c.dataDir)
	return func() { replace(c.dataDir, saved) }
}

// URL returns the connection string of one of the cluster's databases.
func (c *Cluster) URL(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", c.Port, database)
}

// Close stops the server and removes its data.
func (c *Cluster) Close() error {
	// SIGQUIT skips the shutdown checkpoint.
	return errors.Join(c.process.Stop(syscall.SIGQUIT), os.RemoveAll(c.dataDir))
}

func unprivileged(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = "/"
	cmd.Env = neutralEnvironment()
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// freePort stands in for port 0, which PostgreSQL does not take.
func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
