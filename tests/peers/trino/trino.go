// Package trino runs a real Trino: one node, on loopback, with only its PostgreSQL connector.
package trino

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"pimento/tests/peers"
	"pimento/tests/process"
)

// QuickStart has the JVM flags under which Trino starts soonest. It then takes rows more slowly.
var QuickStart = []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"}

const config = `coordinator=true
node-scheduler.include-coordinator=true
node.environment=pimento
node.id=only
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
http-server.http.port=%[1]d
http-server.log.enabled=false
discovery.uri=http://127.0.0.1:%[1]d
catalog.management=dynamic
catalog.store=memory
task.max-worker-threads=32
task.concurrency=2
query.max-history=20
query.min-expire-age=10s
`

// Server is a Trino, which keeps its URL across restarts.
type Server struct {
	*process.Process
	URL     string
	dir     string
	command []string
}

// Launch starts one in an empty directory, and does not wait for it.
func Launch(dir string, jvmFlags ...string) (*Server, error) {
	prefix, err := peers.CondaPrefix("trino-server", "434")
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	home, plugins := filepath.Join(prefix, "opt", "trino-server"), filepath.Join(dir, "plugin")
	if err := errors.Join(listener.Close(), os.MkdirAll(plugins, 0o700), os.Symlink(filepath.Join(home, "plugin", "postgresql"), filepath.Join(plugins, "postgresql")),
		os.WriteFile(filepath.Join(dir, "config.properties"), fmt.Appendf(nil, config, listener.Addr().(*net.TCPAddr).Port), 0o600)); err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), dir: dir, command: slices.Concat([]string{filepath.Join(prefix, "bin", "java"), "-Xms512m", "-Xmx2g", "-XX:-UsePerfData",
		"-Djdk.attach.allowAttachSelf=true", "-Djava.io.tmpdir=" + dir, "-Dfile.encoding=UTF-8", "-Dconfig=config.properties"},
		jvmFlags, []string{"-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer"})}
	return s, s.Relaunch()
}

// Relaunch starts it again, once it has ended.
func (s *Server) Relaunch() error {
	cmd := exec.Command(s.command[0], s.command[1:]...)
	cmd.Dir = s.dir
	started, err := process.Start(cmd)
	if err == nil {
		s.Process = started
	}
	return err
}

// AwaitStart returns once it takes queries.
func (s *Server) AwaitStart() error {
	return s.Await(func() bool { return strings.Contains(s.Output(), "SERVER STARTED") })
}
