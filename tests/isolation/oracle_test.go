//go:build integration

package isolation

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
)

var rewrite = flag.Bool("rewrite", false, "write PostgreSQL's outcomes into the scripts")

// TestOracle checks the scripts' outcomes against PostgreSQL.
func TestOracle(t *testing.T) {
	oracle := os.Getenv("PIMENTO_ORACLE_URL")
	if oracle == "" {
		oracle = peers.StartOracle(t).URL("postgres")
	}
	forEachScript(t, func(t *testing.T, path, script string) {
		got := play(t, script, openOracle(t, oracle))
		if !*rewrite {
			check(t, path, script, got)
		} else if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	})
}

// openOracle returns a function that connects to a new database.
func openOracle(t *testing.T, serverURL string) func() session {
	admin, name := server.Connect(t, serverURL), "isolation_"+strings.ToLower(rand.Text())
	do := func(conn *pgx.Conn, sql string) {
		if _, err := conn.Exec(context.Background(), sql); err != nil {
			t.Fatal(err)
		}
	}
	do(admin, "CREATE DATABASE "+name)
	t.Cleanup(func() { do(admin, "DROP DATABASE "+name+" (FORCE)") })
	database, err := url.Parse(serverURL)
	if err != nil {
		t.Fatal(err)
	}
	database.Path = name
	return func() session {
		conn := server.Connect(t, database.String())
		do(conn, "SET deadlock_timeout = '1ms'")
		return oracleSession{t, conn.PgConn(), admin}
	}
}

type oracleSession struct {
	t     *testing.T
	conn  *pgconn.PgConn
	admin *pgx.Conn
}

func (s oracleSession) query(sql string) string {
	results, err := s.conn.Exec(s.t.Context(), sql).ReadAll()
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	} else if err != nil {
		return err.Error()
	}
	last := results[len(results)-1]
	var rows [][]byte
	for _, row := range last.Rows {
		rows = append(rows, bytes.Join(row, []byte("|")))
	}
	return cmp.Or(string(bytes.Join(rows, []byte(" "))), last.CommandTag.String())
}

// IsWaiting lets a wait outlast its check for deadlocks, so that the last to wait is the one to fail.
func (s oracleSession) IsWaiting() (waiting bool) {
	const sql = "SELECT count(*) > 0 FROM pg_locks WHERE pid = $1 AND NOT granted AND waitstart < now() - interval '200ms'"
	if err := s.admin.QueryRow(s.t.Context(), sql, s.conn.PID()).Scan(&waiting); err != nil {
		s.t.Fatal(err)
	}
	return waiting
}
