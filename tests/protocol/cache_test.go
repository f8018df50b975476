package protocol

import (
	"errors"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

// The same bytes come from a miss, from the hit that encodes them and from the hits that share them.
func TestCachedResultKeepsEachFormat(t *testing.T) {
	const sql = "SELECT g, 'é' || g, nullif(g % 3, 0) / 2.0 FROM generate_series(1, 10000) g ORDER BY g"
	pimento := server.Start(t)
	cached := server.Connect(t, pimento.URL("postgres")).PgConn()
	uncached := server.Connect(t, pimento.Uncached().URL("postgres")).PgConn()
	for _, encoding := range []string{"UTF8", "LATIN1"} {
		for _, formats := range [][]int16{nil, {1}, {1, 0, 1}, {0, 1, 0}} {
			read := func(conn *pgconn.PgConn) string {
				err := conn.Exec(t.Context(), "SET client_encoding = "+encoding).Close()
				result := conn.ExecParams(t.Context(), sql, nil, nil, nil, formats).Read()
				if err := errors.Join(err, result.Err); err != nil {
					t.Fatal(err)
				}
				return fmt.Sprint(result.FieldDescriptions, result.Rows, result.CommandTag)
			}
			want := read(uncached)
			for run := range 3 {
				if read(cached) != want {
					t.Errorf("run %d differs in %s with the formats %v", run, encoding, formats)
				}
			}
		}
	}
}
