package e2e

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

// Clients draw values, with and without committing them, and the server is
// killed under them. No value may be seen twice.
func TestKillRepeatsNoSequenceValue(t *testing.T) {
	t.Parallel()
	const kills, drawsPerKill = 4, 150
	pimento := server.Start(t)
	wantOutput(t, pimento.URL("postgres"), "CREATE TABLE t (id bigserial PRIMARY KEY)", "")
	seen := map[int64]bool{}
	for range kills {
		values := make(chan int64)
		var clients sync.WaitGroup
		for _, draw := range []string{
			"SELECT nextval('t_id_seq')",
			"INSERT INTO t DEFAULT VALUES RETURNING id",
			"SELECT max(nextval('t_id_seq')) FROM generate_series(1, 5000)",
		} {
			conn := server.Connect(t, pimento.URL("postgres"))
			clients.Go(func() {
				for value := int64(0); conn.QueryRow(t.Context(), draw).Scan(&value) == nil; {
					values <- value
				}
			})
		}
		go func() {
			clients.Wait()
			close(values)
		}()
		count, greatest := 0, int64(0)
		for value := range values {
			if seen[value] {
				t.Errorf("%d was handed out twice", value)
			}
			seen[value], greatest = true, max(greatest, value)
			if count++; count == drawsPerKill {
				pimento.Kill()
			}
		}
		if count < drawsPerKill {
			t.Fatalf("the clients failed after %d draws", count)
		}
		must(t, pimento.Restart())
		wantOutput(t, pimento.URL("postgres"), fmt.Sprintf("SELECT nextval('t_id_seq') > greatest(%d, max(id)) AS past FROM t", greatest), "past t (1 row)")
	}
}

func TestSequencesSurviveRestarts(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t)
	wantOutput(t, pimento.URL("postgres"), `
		CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY (INCREMENT 2), twice int GENERATED ALWAYS AS (2 * id) STORED);
		INSERT INTO t SELECT FROM generate_series(1, 3);
		CREATE SEQUENCE s;`, "")
	must(t, pimento.Terminate())
	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("postgres"), `
		INSERT INTO t DEFAULT VALUES RETURNING *;
		ALTER TABLE t ALTER id RESTART 100;
		SELECT setval('s', 40);`, "id|twice 7|14 (1 row) setval 40 (1 row)")

	// What a transaction that never commits has drawn must not pass to a later sequence with its OID.
	open := server.Connect(t, pimento.URL("postgres")).PgConn()
	must(t, open.Exec(t.Context(), "BEGIN; CREATE SEQUENCE lost; SELECT nextval('lost')").Close())
	pimento.Kill()
	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("postgres"), `
		CREATE SEQUENCE later;
		SELECT nextval('t_id_seq') AS a, nextval('s') AS b, nextval('later') AS c;
		DROP TABLE t;
		SELECT to_regclass('t_id_seq') AS owned;`, "a|b|c 100|41|1 (1 row) owned NULL (1 row)")
}

func TestParallelCopyNumbersRowsInOrder(t *testing.T) {
	t.Parallel()
	const rows = 400_000
	var input strings.Builder
	for n := 1; n <= rows; n++ {
		fmt.Fprintln(&input, n)
	}
	pimento := server.Start(t)
	conn := server.Connect(t, pimento.URL("postgres")).PgConn()
	must(t, conn.Exec(t.Context(), "SET pimento.workers = 4; CREATE TABLE t (id serial, n int NOT NULL)").Close())
	_, err := conn.CopyFrom(t.Context(), strings.NewReader(input.String()), "COPY t (n) FROM STDIN")
	must(t, err)
	wantOutput(t, pimento.URL("postgres"), "SELECT count(*) FROM t WHERE id = n", fmt.Sprintf("count %d (1 row)", rows))

	_, err = conn.CopyFrom(t.Context(), strings.NewReader(input.String()+"\\N\n"+input.String()), "COPY t (n) FROM STDIN")
	if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Where != fmt.Sprintf(`COPY t, line %d: "\N"`, rows+1) {
		t.Errorf("a NULL gave %#v", err)
	}
}
