package protocol

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgtype"

	"pimento/tests/server"
)

func numeric(digits string, exponent int32) pgtype.Numeric {
	n, _ := new(big.Int).SetString(digits, 10)
	return pgtype.Numeric{Int: n, Exp: exponent, Valid: true}
}

// typeCases give a Go value and the text that the server must make of it.
var typeCases = []struct {
	sqlType string
	value   any
	text    string
}{
	{"boolean", true, "t"},
	{"smallint", int16(math.MinInt16), "-32768"},
	{"integer", int32(math.MaxInt32), "2147483647"},
	{"bigint", int64(math.MinInt64), "-9223372036854775808"},
	{"real", float32(1.1), "1.1"},
	{"double precision", math.Inf(-1), "-Infinity"},
	{"double precision", 1e-300, "1e-300"},
	{"numeric(9,2)", numeric("-123456", -2), "-1234.56"},
	{"numeric", numeric("1234567890123456789012345678901234567890123", -7), "123456789012345678901234567890123456.7890123"},
	{"numeric", pgtype.Numeric{NaN: true, Valid: true}, "NaN"},
	{"text", "naïve \\ \"text\"\n", "naïve \\ \"text\"\n"},
	{"varchar(5)", "", ""},
	{"char(3)", "é  ", "é  "},
	{"bytea", []byte{0, 255, '\\'}, `\x00ff5c`},
	{"date", time.Date(1969, 7, 20, 0, 0, 0, 0, time.UTC), "1969-07-20"},
	{"date", pgtype.Date{InfinityModifier: pgtype.Infinity, Valid: true}, "infinity"},
	{"time", pgtype.Time{Microseconds: 86399_999999, Valid: true}, "23:59:59.999999"},
	{"timestamp", time.Date(1999, 12, 31, 23, 59, 59, 1000, time.UTC), "1999-12-31 23:59:59.000001"},
	{"timestamptz", time.Unix(1e9, 5e8), "2001-09-09 01:46:40.5+00"},
	{"interval", pgtype.Interval{Months: 14, Days: -3, Microseconds: 4e6, Valid: true}, "1 year 2 mons -3 days +00:00:04"},
	{"uuid", [16]byte{0: 0xa0, 15: 1}, "a0000000-0000-0000-0000-000000000001"},
}

// testEveryType stores each value by a prepared statement and by CopyFrom, and
// reads both back in binary and in text.
func testEveryType(t *testing.T, d database) {
	conn, ctx := d.connect(t), t.Context()
	exec(t, conn, "SET timezone = 'UTC'")
	for i, c := range typeCases {
		t.Run(c.sqlType, func(t *testing.T) {
			table := fmt.Sprint("t", i)
			exec(t, conn, fmt.Sprintf("CREATE TABLE %s (n int, v %s)", table, c.sqlType))
			_, err := conn.Prepare(ctx, table, "INSERT INTO "+table+" VALUES ($1, $2)")
			check(t, err)
			for n, value := range []any{c.value, nil} {
				_, err = conn.Exec(ctx, table, n, value)
				check(t, err)
			}
			_, err = conn.CopyFrom(ctx, pgx.Identifier{table}, []string{"v", "n"}, pgx.CopyFromRows([][]any{{c.value, 2}, {nil, 3}}))
			check(t, err)

			rows, _ := conn.Query(ctx, "SELECT n, v, v FROM "+table+" WHERE v = $1 OR v IS NULL ORDER BY n", pgx.QueryResultFormats{1, 1, 0}, c.value)
			count := 0
			for ; rows.Next(); count++ {
				if raw := rows.RawValues(); count%2 == 1 {
					if raw[1] != nil || raw[2] != nil {
						t.Errorf("got %q, want NULLs", raw)
					}
					continue
				}
				got := reflect.New(reflect.TypeOf(c.value))
				check(t, rows.Scan(nil, got.Interface(), nil))
				if text := string(rows.RawValues()[2]); !reflect.DeepEqual(got.Elem().Interface(), c.value) || text != c.text {
					t.Errorf("got %v and %q, want %v and %q", got.Elem(), text, c.value, c.text)
				}
			}
			if check(t, rows.Err()); count != 4 {
				t.Errorf("got %d rows", count)
			}
		})
	}
}

func expectCode(t *testing.T, err error, code string) *pgconn.PgError {
	t.Helper()
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || e.Code != code {
		t.Fatalf("got %v, want %s", err, code)
	}
	return e
}

func expectCount(t *testing.T, conn *pgx.Conn, want int) {
	t.Helper()
	var got int
	if check(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM t").Scan(&got)); got != want {
		t.Fatalf("got %d rows, want %d", got, want)
	}
}

func testBatch(t *testing.T, d database) {
	conn := d.connect(t)
	exec(t, conn, "CREATE TABLE t (a bigint PRIMARY KEY)")
	send := func(keys ...int) (seen int, err error) {
		var batch pgx.Batch
		for _, key := range keys {
			batch.Queue("INSERT INTO t VALUES ($1)", key)
		}
		batch.Queue("SELECT count(*) FROM t").QueryRow(func(row pgx.Row) error { return row.Scan(&seen) })
		err = conn.SendBatch(t.Context(), &batch).Close()
		return seen, err
	}
	if seen, err := send(1, 2, 3); seen != 3 || err != nil {
		t.Fatalf("the batch saw %d rows, %v", seen, err)
	}
	_, err := send(4, 5, 1, 6)
	if e := expectCode(t, err, "23505"); e.ConstraintName != "t_pkey" || e.TableName != "t" {
		t.Errorf("got %+v", e)
	}
	expectCount(t, d.connect(t), 3)
}

func testPgxCancellation(t *testing.T, d database) {
	config, err := pgx.ParseConfig(d.String())
	check(t, err)
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: patience}
	}
	conn, err := pgx.ConnectConfig(t.Context(), config)
	check(t, err)
	defer func() { check(t, conn.Close(t.Context())) }()
	exec(t, conn, "CREATE TABLE t (a bigint)")

	// The first row shows that the statement is running.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rows, _ := conn.Query(ctx, "SELECT a FROM generate_series(1, $1::int) a, generate_series(1, $1) b", 1_000_000)
	for rows.Next() {
		cancel()
	}
	_ = expectCode(t, rows.Err(), "57014")

	n := 0
	_, err = conn.CopyFrom(t.Context(), pgx.Identifier{"t"}, []string{"a"}, pgx.CopyFromFunc(func() ([]any, error) {
		if n++; n > 100_000 {
			return nil, io.ErrUnexpectedEOF
		}
		return []any{n}, nil
	}))
	_ = expectCode(t, err, "57014")
	expectCount(t, conn, 0)
}

func testLargeValues(t *testing.T, d database) {
	conn, large := d.connect(t), strings.Repeat("é\"\n,", 1<<19)
	exec(t, conn, "CREATE TABLE t (a text)")
	_, err := conn.Exec(t.Context(), "INSERT INTO t VALUES ($1), ('"+large+"')", large)
	check(t, err)
	for _, format := range []string{"text", "csv", "binary"} {
		var data strings.Builder
		_, err = conn.PgConn().CopyTo(t.Context(), &data, "COPY (SELECT * FROM t LIMIT 1) TO STDOUT (FORMAT "+format+")")
		check(t, err)
		_, err = conn.PgConn().CopyFrom(t.Context(), strings.NewReader(data.String()), "COPY t FROM STDIN (FORMAT "+format+")")
		check(t, err)
	}
	rows, _ := conn.Query(t.Context(), "SELECT a FROM t")
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if check(t, err); strings.Join(got, "|") != large+strings.Repeat("|"+large, 4) {
		t.Errorf("%d values came back changed", len(got))
	}

	// An error after rows were sent leaves the connection usable.
	_, err = conn.Exec(t.Context(), "SELECT 1 / (50000 - a) FROM generate_series(1, 50000) a")
	_ = expectCode(t, err, "22012")
	expectCount(t, conn, 5)
}

func TestCopyThroughServerFiles(t *testing.T) {
	conn, path := server.Connect(t, server.Start(t).URL("postgres")), filepath.Join(t.TempDir(), "t.csv")
	exec(t, conn, "CREATE TABLE t (a int, b text)")
	exec(t, conn, "COPY (VALUES (1, 'é,'), (2, NULL)) TO '"+path+"' (FORMAT csv, HEADER, ENCODING latin1)")
	if data, err := os.ReadFile(path); err != nil || string(data) != "column1,column2\n1,\"\xe9,\"\n2,\n" {
		t.Fatalf("got %q, %v", data, err)
	}
	exec(t, conn, "COPY t FROM '"+path+"' (FORMAT csv, HEADER, ENCODING latin1) WHERE b = 'é,'")
	expectCount(t, conn, 1)
}

// testFirstBadRow loads enough rows to be parsed in parallel.
func testFirstBadRow(t *testing.T, d database) {
	const rows, firstBad = 200_000, 123_456
	conn := d.connect(t)
	exec(t, conn, "CREATE TABLE t (a int NOT NULL, b text)")
	load := func(bad string) error {
		var data []byte
		for line := 1; line <= rows; line++ {
			switch {
			case line < firstBad || bad == "":
				data = fmt.Appendf(data, "%d,\"some, text\"\n", line)
			case line == firstBad:
				data = append(data, bad...)
			default:
				data = append(data, "later,\"some, text\"\n"...)
			}
		}
		_, err := conn.PgConn().CopyFrom(t.Context(), strings.NewReader(string(data)), "COPY t FROM STDIN CSV")
		return err
	}
	if e := expectCode(t, load("x,y\n"), "22P02"); e.Where != `COPY t, line 123456, column a: "x"` {
		t.Errorf("got %s", e.Where)
	}
	if e := expectCode(t, load(",y\n"), "23502"); e.Where != `COPY t, line 123456: ",y"` || e.Detail != "Failing row contains (null, y)." {
		t.Errorf("got %s: %s", e.Where, e.Detail)
	}
	expectCount(t, conn, 0)

	check(t, load(""))
	result, _ := conn.Query(t.Context(), "SELECT a FROM t")
	var want, got int
	_, err := pgx.ForEachRow(result, []any{&got}, func() error {
		if want++; got != want {
			return fmt.Errorf("row %d is %d", want, got)
		}
		return nil
	})
	if check(t, err); want != rows {
		t.Errorf("got %d rows", want)
	}
}
