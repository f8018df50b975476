package catalogs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pimento/tests/server"
)

func TestRestartKeepsViews(t *testing.T) {
	s := server.Start(t)
	conn := server.Connect(t, s.URL("postgres"))
	if _, err := conn.Exec(t.Context(), `CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TABLE t (a int CHECK (a > 0), m mood DEFAULT 'glad');
		CREATE VIEW v WITH (security_barrier) AS SELECT a, m, date '2020-01-02' AS d FROM t WHERE m = 'glad' WITH CHECK OPTION;
		ALTER TABLE t RENAME COLUMN a TO b; ALTER TYPE mood RENAME VALUE 'glad' TO 'happy'; INSERT INTO v VALUES (1)`); err != nil {
		t.Fatal(err)
	}
	const query = "SELECT a, m::text, d::text, pg_get_viewdef('v'), (SELECT oid FROM pg_rewrite) FROM v"
	want := lines(t, conn, query)
	if err := s.Restart(); err != nil {
		t.Fatal(err)
	}
	conn = server.Connect(t, s.URL("postgres"))
	if got := lines(t, conn, query); len(got) != 1 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for statement, code := range map[string]string{"DROP TABLE t": "2BP01", "INSERT INTO v VALUES (2, 'sad')": "44000"} {
		if _, err := conn.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), code) {
			t.Errorf("%s: got %v, want %s", statement, err, code)
		}
	}
}

func TestViewLimits(t *testing.T) {
	conn := server.Connect(t, server.Start(t).URL("postgres"))
	for name, c := range map[string]struct {
		levels int
		from   string
	}{"deep": {501, "%s"}, "wide": {20, "%s AS x JOIN %[1]s AS y USING (a)"}} {
		script := "CREATE VIEW " + name + "0 AS SELECT 1 AS a;"
		for i := range c.levels {
			script += fmt.Sprintf("CREATE VIEW %s%d AS SELECT a FROM %s;", name, i+1, fmt.Sprintf(c.from, fmt.Sprint(name, i)))
		}
		if _, err := conn.Exec(t.Context(), script); err != nil {
			t.Fatal(err)
		}
		if _, err := conn.Exec(t.Context(), fmt.Sprint("TABLE ", name, c.levels)); err == nil || !strings.Contains(err.Error(), "54001") {
			t.Errorf("%s: got %v, want 54001", name, err)
		}
	}
}
