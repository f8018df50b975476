//go:build integration

package clients

import (
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pimento/tests/peers"
	"pimento/tests/server"
)

//go:embed schema.sql
var schema string

const user, password = "app", "s3cret-pass"

// client does its work on the database at a URL, and returns its transcript.
type client func(t *testing.T, database *url.URL) string

func TestClients(t *testing.T) {
	servers := startServers(t)
	for name, run := range map[string]client{
		"pgx": runPgx, "gorm": runGORM,
		"psycopg": python("use_psycopg.py"), "asyncpg": python("use_asyncpg.py"), "sqlalchemy": python("use_sqlalchemy.py"),
		"django": python("use_django.py"), "odbc": runODBC,
		"nodepostgres": node("node-postgres.js"), "typeorm": node("typeorm.js"),
		"pgjdbc": java("Jdbc"), "hibernate": java("Orm"),
	} {
		t.Run(name, func(t *testing.T) { servers.compare(t, name, run) })
	}
}

// pair holds what gives a database's URL on PostgreSQL, and on Pimento.
type pair [2]func(database string) string

func startServers(t *testing.T) pair {
	servers := pair{peers.StartOracle(t).URL, server.Start(t).URL}
	for _, address := range servers {
		execute(t, address("postgres"), fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'", user, password))
	}
	return servers
}

func execute(t *testing.T, address, sql string) {
	t.Helper()
	if _, err := server.Connect(t, address).Exec(t.Context(), sql); err != nil {
		t.Fatal(err)
	}
}

func (servers pair) compare(t *testing.T, name string, run client) {
	var transcripts [2][]string
	for i, address := range servers {
		execute(t, address("postgres"), fmt.Sprintf("CREATE DATABASE %s OWNER %s", name, user))
		database, err := url.Parse(address(name))
		if err != nil {
			t.Fatal(err)
		}
		database.User = url.UserPassword(user, password)
		execute(t, database.String(), schema)
		t.Logf("running against %s", [...]string{"PostgreSQL", "Pimento"}[i])
		transcripts[i] = strings.Split(run(t, database), "\n")
	}
	want, got := transcripts[0], transcripts[1]
	if len(want) < 10 || len(got) != len(want) {
		t.Errorf("the transcript has %d lines, and PostgreSQL's has %d", len(got), len(want))
	}
	for i, shown := 0, 0; i < min(len(want), len(got)) && shown < 10; i++ {
		if got[i] != want[i] {
			shown++
			t.Errorf("line %d:\nPostgreSQL: %s\nPimento:    %s", i+1, want[i], got[i])
		}
	}
}

// output runs a client's program with the connection in libpq's variables.
func output(t *testing.T, database *url.URL, env []string, program string, args ...string) string {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	secret, _ := database.User.Password()
	cmd.Env = append(append(os.Environ(), env...), "TZ=UTC", "LC_ALL=C.UTF-8", "PGHOST="+database.Hostname(), "PGPORT="+database.Port(),
		"PGUSER="+database.User.Username(), "PGPASSWORD="+secret, "PGDATABASE="+database.Path[1:])
	var problems strings.Builder
	cmd.Stderr = &problems
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, printed[max(0, len(printed)-1000):], problems.String())
	}
	return string(printed)
}

func python(script string, env ...string) client {
	return func(t *testing.T, database *url.URL) string {
		bin := peers.Venv(t, "python-clients", "python/requirements.txt")
		return output(t, database, env, filepath.Join(bin, "python"), filepath.Join("python", script))
	}
}

func runODBC(t *testing.T, database *url.URL) string {
	lib := filepath.Join(peers.Conda(t, "psqlodbc", "17_00_0002"), "lib")
	return python("use_odbc.py", "LD_LIBRARY_PATH="+lib, "ODBC_DRIVER="+filepath.Join(lib, "psqlodbcw.so"))(t, database)
}

func node(script string) client {
	return func(t *testing.T, database *url.URL) string {
		return output(t, database, []string{"NODE_PATH=" + peers.NodeModules(t, "node-clients", "node/package.json")}, "node", filepath.Join("node", script))
	}
}

func java(class string) client {
	return func(t *testing.T, database *url.URL) string {
		jars, classes := peers.Classpath(t, "java-clients", "java/pom.xml"), t.TempDir()
		output(t, database, nil, "javac", "-J-XX:TieredStopAtLevel=1", "-Xlint:all", "-Werror", "-cp", jars, "-d", classes, filepath.Join("java", class+".java"))
		return output(t, database, nil, "java", "-XX:TieredStopAtLevel=1", "-cp", jars+string(os.PathListSeparator)+classes, class)
	}
}

// transcript collects what a client written in Go sees.
type transcript struct {
	strings.Builder
	t *testing.T
}

func (r *transcript) show(values ...any) { _, _ = fmt.Fprintln(r, values...) }

func (r *transcript) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
