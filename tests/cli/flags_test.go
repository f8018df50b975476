package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"pimento/tests/process"
)

func TestHelpShowsEveryVariable(t *testing.T) {
	u := newUser(t)
	if version, _ := u.run(0, "--version"); !regexp.MustCompile(`^pimento \d+\.\d+\.\d+ \(.*\)\n$`).MatchString(version) {
		t.Errorf("got the version %q", version)
	}
	help, _ := u.run(0, "--help")
	_, list, _ := strings.Cut(help, "Available Commands:")
	wantParts(t, list, "check", "demo", "serve", "sql")
	for _, command := range regexp.MustCompile(`(?m)^  ([a-z]+) `).FindAllStringSubmatch(list, -1) {
		help, _ := u.run(0, command[1], "--help")
		_, flags, _ := strings.Cut(help, "\nFlags:")
		for _, flag := range regexp.MustCompile(`(?m)^  (?:-., |    )--(\S+).*`).FindAllStringSubmatch(flags, -1) {
			if flag[1] != "help" {
				wantParts(t, flag[0], "$PIMENTO_"+strings.ToUpper(strings.ReplaceAll(flag[1], "-", "_")))
			}
		}
	}
}

func TestVariables(t *testing.T) {
	u := newUser(t).with("PIMENTO_PG=127.0.0.1:0", "PIMENTO_HTTP=127.0.0.1:0", "PIMENTO_FLIGHT=127.0.0.1:0", "PIMENTO_DATA_DIR=from-variable", "PIMENTO_SPICEPOD=")
	for _, bad := range []string{"PIMENTO_MAX_CONNECTIONS=many", "PIMENTO_MAX_CONNECTIONS=0", "PIMENTO_PPROF=perhaps", "PIMENTO_LOG_LEVEL=loud", "PIMENTO_MEMORY_LIMIT=1",
		"PIMENTO_PG=nowhere", "PIMENTO_NODE_BIND_ADDRESS=127.0.0.1:0"} { // the last is refused only if it counts as given
		name, _, _ := strings.Cut(bad, "=")
		u.with(bad).fails(1, name, "serve")
	}
	running := must(process.Start(u.with("PIMENTO_LOG_LEVEL=loud", "PIMENTO_MAX_CONNECTIONS=77").command("serve", "--log-level", "info")))
	defer running.Kill()
	port := awaitPort(t, running, "Connect with")
	u.with("PIMENTO_PORT="+port, "PIMENTO_FORMAT=csv", "PIMENTO_COMMAND=SHOW max_connections").sql("max_connections\n77\n")
	u.with("PIMENTO_PORT=tcp://127.0.0.1:1", "PGPORT="+port, "PIMENTO_COMMAND=nonsense").sql("", "-q", "-c", "RESET ALL")
	if _, err := os.Stat(filepath.Join(u.home, "from-variable")); err != nil {
		t.Error(err)
	} else if err := running.Stop(syscall.SIGTERM); err != nil {
		t.Error(err)
	}
}

// awaitPort returns the port of the psql line, once some words have been printed.
func awaitPort(t *testing.T, running *process.Process, words string) string {
	t.Helper()
	if err := running.Await(func() bool { return strings.Contains(running.Output(), words) }); err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`psql -h 127.0.0.1 -p (\d+)`).FindStringSubmatch(running.Output())[1]
}
