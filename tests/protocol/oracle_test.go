//go:build integration

package protocol

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
)

// TestSuiteOnPostgreSQL checks that what the suite expects is what PostgreSQL does.
func TestSuiteOnPostgreSQL(t *testing.T) { runSuite(t, peers.StartOracle(t).URL("postgres")) }

// TestRandomCopyMatchesPostgreSQL compares rows, errors and output on hostile data.
func TestRandomCopyMatchesPostgreSQL(t *testing.T) {
	oracle := server.Connect(t, peers.StartOracle(t).URL("postgres"))
	pimento := server.Connect(t, server.Start(t).URL("postgres"))
	for _, conn := range []*pgx.Conn{oracle, pimento} {
		exec(t, conn, "CREATE TABLE t (a varchar(6) DEFAULT 'd', b text)")
	}
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "a", "é", "N", "x4", "1", ".", ",", "\"", "\"", "\"\"", "\\", "\\", "\\N", "\\.", "\n", "\r", "^"}
	options := []struct{ both, from string }{
		{"delimiter ','", ""}, {"delimiter ',', null 'a'", ", default 'N'"}, {"delimiter ',', header", ""},
		{"format csv", ""}, {"format csv, escape '^', null 'a'", ", force_null (a), force_not_null (b)"},
		{`format csv, escape '\'`, ", default 'N'"}, {"format csv, encoding 'latin1'", ""},
	}
	for range 3000 {
		var data strings.Builder
		ending := []string{"\n", "\n", "\r\n", "\r"}[random.IntN(4)]
		for i := range 2 * random.IntN(4) {
			for random.IntN(2) == 0 {
				data.WriteString(pieces[random.IntN(len(pieces))])
			}
			data.WriteString([]string{",", ending}[i%2])
		}
		o, input := options[random.IntN(len(options))], data.String()
		if random.IntN(4) == 0 {
			input = strings.TrimSuffix(input, ending)
		}
		if got, want := copyOutcome(t, pimento, o.both, o.from, input), copyOutcome(t, oracle, o.both, o.from, input); got != want {
			t.Errorf("%s%s on %q:\n got %q\nwant %q", o.both, o.from, input, got, want)
		}
	}
}

func copyOutcome(t *testing.T, conn *pgx.Conn, options, fromOptions, data string) string {
	exec(t, conn, "BEGIN")
	defer exec(t, conn, "ROLLBACK")
	tag, err := conn.PgConn().CopyFrom(t.Context(), strings.NewReader(data), "COPY t FROM STDIN ("+options+fromOptions+")")
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Sprintln(e.Code, e.Message, e.Detail, e.Hint, e.Where)
	}
	check(t, err)
	var out strings.Builder
	for _, list := range []string{"format text", options} {
		_, err = conn.PgConn().CopyTo(t.Context(), &out, "COPY t TO STDOUT ("+list+")")
		check(t, err)
	}
	return tag.String() + "\n" + out.String()
}
