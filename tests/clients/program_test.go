//go:build integration

package clients

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pimento/tests/peers"
	"pimento/tests/process"
)

// command is a client that runs as a process. It finds the connection in libpq's variables.
type command struct{ args, env []string }

// program installs what a command needs.
type program func(t *testing.T) command

func (p program) run(t *testing.T, database *url.URL) string { return p(t).output(t, database) }

func (c command) output(t *testing.T, database *url.URL, args ...string) string {
	printed, problems, err := c.try(t, database, args...)
	if err != nil {
		t.Fatalf("%v: %v\n%s\n%s", args, err, printed[max(0, len(printed)-2000):], problems)
	}
	return printed
}

func (c command) try(t *testing.T, database *url.URL, args ...string) (printed, problems string, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.args[0], slices.Concat(c.args[1:], args)...)
	secret, _ := database.User.Password()
	cmd.Env = append(append(os.Environ(), c.env...), "TZ=UTC", "LC_ALL=C.UTF-8", "PGHOST="+database.Hostname(), "PGPORT="+database.Port(),
		"PGUSER="+database.User.Username(), "PGPASSWORD="+secret, "PGDATABASE="+database.Path[1:])
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err = cmd.Run()
	return stdout.String(), stderr.String(), err
}

func python(args ...string) program {
	return func(t *testing.T) command {
		bin := peers.Venv(t, "python-clients", "python/requirements.txt")
		return command{args: append([]string{filepath.Join(bin, "python")}, args...)}
	}
}

func odbc(t *testing.T) command {
	lib, c := filepath.Join(peers.Conda(t, "psqlodbc", "17_00_0002"), "lib"), python("python/use_odbc.py")(t)
	c.env = []string{"LD_LIBRARY_PATH=" + lib, "ODBC_DRIVER=" + filepath.Join(lib, "psqlodbcw.so")}
	return c
}

func node(script string) program {
	return func(t *testing.T) command {
		return command{[]string{"node", script}, []string{"NODE_PATH=" + peers.NodeModules(t, "node-clients", "node/package.json")}}
	}
}

func java(class string) program {
	return func(t *testing.T) command {
		const quickStart = "-XX:TieredStopAtLevel=1"
		jars, classes := peers.Classpath(t, "java-clients", "java/pom.xml"), t.TempDir()
		if err := process.Run(exec.Command("javac", "-J"+quickStart, "-cp", jars, "-d", classes, filepath.Join("java", class+".java"))); err != nil {
			t.Fatal(err)
		}
		return command{args: []string{"java", quickStart, "-cp", jars + string(os.PathListSeparator) + classes, class}}
	}
}
