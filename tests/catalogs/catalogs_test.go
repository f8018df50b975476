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

func TestEveryColumnCanBeRead(t *testing.T) {
	conn := withSchema(t, server.Start(t).URL("postgres"))
	for _, name := range relationNames(t, conn) {
		if _, err := conn.Exec(t.Context(), "TABLE "+name+" LIMIT 1"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// TestKeysFindWhatScansFind looks up the least and the greatest values of the columns that find rows directly.
func TestKeysFindWhatScansFind(t *testing.T) {
	conn := withSchema(t, server.Start(t).URL("postgres"))
	for name, keys := range map[string]string{
		"pg_class": "oid relname reltype", "pg_attribute": "attrelid", "pg_attrdef": "adrelid", "pg_index": "indrelid indexrelid",
		"pg_constraint": "oid conname conrelid confrelid", "pg_type": "oid typname typrelid", "pg_proc": "oid proname", "pg_namespace": "oid nspname",
		"pg_depend": "objid refobjid", "pg_description": "objoid", "pg_indexes": "schemaname tablename",
		"information_schema.columns": "table_schema table_name", "information_schema.constraint_column_usage": "table_schema table_name",
	} {
		for key := range strings.FieldsSeq(keys) {
			var values string
			if err := conn.QueryRow(t.Context(), fmt.Sprintf(`WITH v AS (SELECT DISTINCT %s AS v FROM %s)
				SELECT string_agg(quote_literal(v), ',') FROM ((TABLE v ORDER BY 1 LIMIT 20) UNION (TABLE v ORDER BY 1 DESC LIMIT 20)) s`, key, name)).Scan(&values); err != nil {
				t.Fatal(err)
			}
			lookup := fmt.Sprintf("SELECT * FROM %s WHERE %s IN (%s)", name, key, values)
			if plan := strings.Join(lines(t, conn, "EXPLAIN ANALYZE "+lookup), "\n"); !strings.Contains(plan, "Index Scan using "+key) {
				t.Errorf("%s.%s is not a key:\n%s", name, key, plan)
			}
			scan := fmt.Sprintf("SELECT * FROM %s WHERE %s || '' IN (%s)", name, key, values)
			if got, want := lines(t, conn, lookup), lines(t, conn, scan); !slices.Equal(got, want) {
				t.Errorf("%s.%s finds %d rows, and a scan %d", name, key, len(got), len(want))
			}
		}
	}
}

func TestWritesFail(t *testing.T) {
	conn := server.Connect(t, server.Start(t).URL("postgres"))
	for _, statement := range []string{"DELETE FROM pg_class", "UPDATE pg_database SET datname = 'x'", "INSERT INTO information_schema.schemata DEFAULT VALUES",
		"DROP VIEW pg_tables", "ALTER TABLE pg_am RENAME TO x", "COMMENT ON TABLE pg_am IS 'x'",
		"CREATE TABLE t (a oid REFERENCES pg_am (oid))"} {
		if _, err := conn.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "is a system catalog (SQLSTATE 42501)") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}
