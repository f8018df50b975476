// Package catalogs tests the system catalogs where a SQL script cannot: across restarts, and against psql and PostgreSQL.
package catalogs

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"pimento/tests/server"
)

// withSchema runs testdata/schema.sql in a database.
func withSchema(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	schema, err := os.ReadFile("testdata/schema.sql")
	if err != nil {
		t.Fatal(err)
	}
	conn := server.Connect(t, url)
	if _, err := conn.Exec(t.Context(), string(schema)); err != nil {
		t.Fatal(err)
	}
	return conn
}

// lines returns a query's rows as text, sorted.
func lines(t *testing.T, conn *pgx.Conn, query string) (list []string) {
	t.Helper()
	result := conn.PgConn().ExecParams(t.Context(), query, nil, nil, nil, nil).Read()
	if result.Err != nil {
		t.Fatalf("%s: %v", query, result.Err)
	}
	for _, row := range result.Rows {
		list = append(list, fmt.Sprintf("%q", row))
	}
	slices.Sort(list)
	return list
}

func relationNames(t *testing.T, conn *pgx.Conn) []string {
	t.Helper()
	rows, _ := conn.Query(t.Context(), "SELECT oid::regclass::text FROM pg_class WHERE oid < 16384 AND relkind IN ('r', 'v') ORDER BY 1")
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestRestartKeepsOIDsAndComments(t *testing.T) {
	s := server.Start(t)
	conn := withSchema(t, s.URL("postgres"))
	before := map[string][]string{}
	for _, name := range []string{"pg_description", "pg_shdescription", "pg_type", "pg_attrdef", "pg_depend", "pg_constraint", "pg_proc", "pg_operator"} {
		if before[name] = lines(t, conn, "TABLE "+name); len(before[name]) == 0 {
			t.Errorf("%s is empty", name)
		}
	}
	if err := s.Restart(); err != nil {
		t.Fatal(err)
	}
	conn = server.Connect(t, s.URL("postgres"))
	for name, want := range before {
		if got := lines(t, conn, "TABLE "+name); !slices.Equal(got, want) {
			t.Errorf("%s has changed from\n%s\nto\n%s", name, strings.Join(want, "\n"), strings.Join(got, "\n"))
		}
	}
}

// TestKeysFindWhatScansFind reads every column of every relation, and looks up the values of its OID and name columns.
func TestKeysFindWhatScansFind(t *testing.T) {
	conn := withSchema(t, server.Start(t).URL("postgres"))
	for _, name := range relationNames(t, conn) {
		if len(lines(t, conn, "TABLE "+name)) == 0 {
			continue
		}
		rows, _ := conn.Query(t.Context(), "SELECT quote_ident(attname) FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum BETWEEN 1 AND 15 "+
			"AND atttypid IN ('oid'::regtype, 'name'::regtype, 'information_schema.sql_identifier'::regtype)", name)
		columns, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			t.Fatal(err)
		}
		for _, column := range columns {
			const sample = "SELECT count(*) FILTER (WHERE %[2]s IN (%[3]s)) = (SELECT count(*) FROM %[1]s WHERE %[2]s IN (%[3]s)) FROM %[1]s"
			var values string
			var same bool
			err := conn.QueryRow(t.Context(), fmt.Sprintf("SELECT coalesce(string_agg(quote_nullable(v::text), ','), 'NULL') "+
				"FROM (SELECT DISTINCT %s AS v FROM %s ORDER BY 1 DESC LIMIT 300) s", column, name)).Scan(&values)
			if err == nil {
				err = conn.QueryRow(t.Context(), fmt.Sprintf(sample, name, column, values)).Scan(&same)
			}
			if err != nil || !same {
				t.Errorf("a lookup by %s.%s differs from a scan: %v", name, column, err)
			}
		}
	}
}

func TestWritesFail(t *testing.T) {
	conn := server.Connect(t, server.Start(t).URL("postgres"))
	for _, statement := range []string{"DELETE FROM pg_class", "UPDATE pg_database SET datname = 'x'", "INSERT INTO information_schema.schemata DEFAULT VALUES",
		"SELECT * FROM pg_am FOR UPDATE", "DROP VIEW pg_tables", "ALTER TABLE pg_am RENAME TO x", "COMMENT ON TABLE pg_am IS 'x'",
		"CREATE TABLE t (a oid REFERENCES pg_am (oid))", "GRANT SELECT ON pg_authid TO PUBLIC"} {
		if _, err := conn.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "is a system catalog (SQLSTATE 42501)") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}
