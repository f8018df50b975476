package e2e

import (
	"testing"

	"pimento/tests/server"
)

func TestRoutinesSurviveRestart(t *testing.T) {
	s := server.Start(t)
	_, err := server.Connect(t, s.URL("postgres")).Exec(t.Context(), `
		CREATE FUNCTION plus(a int, b int DEFAULT 10) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN a + b; END';
		CREATE TABLE t (n int, m int GENERATED ALWAYS AS (plus(n)) STORED);
		CREATE AGGREGATE total(int) (SFUNC = plus, STYPE = int, INITCOND = 100);
		CREATE PROCEDURE store(x int) BEGIN ATOMIC INSERT INTO t (n) VALUES (x); END;
		CREATE VIEW v AS SELECT total(m) FROM t;
		CALL store(1);
		ALTER FUNCTION plus RENAME TO added`)
	if err != nil {
		t.Fatal(err)
	} else if err := s.Restart(); err != nil {
		t.Fatal(err)
	}
	conn := server.Connect(t, s.URL("postgres"))
	if _, err := conn.Exec(t.Context(), "CALL store(added(1, 1))"); err != nil {
		t.Fatal(err)
	}
	var total int
	if err := conn.QueryRow(t.Context(), "TABLE v").Scan(&total); err != nil || total != 123 {
		t.Errorf("the view gives %d and %v, want 123", total, err)
	}
	if _, err := conn.Exec(t.Context(), "DROP FUNCTION added"); err == nil {
		t.Error("a function that others need was dropped")
	}
}
