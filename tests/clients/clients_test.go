//go:build integration

package clients

import (
	_ "embed"
	"fmt"
	"net/url"
	"strings"
	"testing"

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
		"psycopg": python("python/use_psycopg.py").run, "asyncpg": python("python/use_asyncpg.py").run, "sqlalchemy": python("python/use_sqlalchemy.py").run,
		"django": python("python/use_django.py").run, "odbc": program(odbc).run,
		"nodepostgres": node("node/node-postgres.js").run, "typeorm": node("node/typeorm.js").run,
		"pgjdbc": java("Jdbc").run, "hibernate": java("Orm").run,
	} {
		t.Run(name, func(t *testing.T) { servers.compare(t, name, withSchema(run)) })
	}
}

// withSchema gives a client the tables of schema.sql.
func withSchema(run client) client {
	return func(t *testing.T, database *url.URL) string {
		execute(t, database.String(), schema)
		return run(t, database)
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
