package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"pimento/tests/psql"
)

// verdict is how the two outcomes of a statement relate. The first four are for statements that PostgreSQL answers.
type verdict int

const (
	same verdict = iota
	notBuilt
	otherError
	otherRows
	otherCode
	accepted
	bothFail
)

var verdictNames = [...]string{notBuilt: "not built", otherError: "other error", otherRows: "other rows", otherCode: "other code", accepted: "accepted"}

type tally [bothFail + 1]int

func (t *tally) add(other tally) {
	for i, n := range other {
		t[i] += n
	}
}

func (t *tally) row(name string) string {
	answered := t[same] + t[notBuilt] + t[otherError] + t[otherRows]
	return fmt.Sprintf("| %s | %d | %d (%.1f%%) | %d | %d | %d | %d | %d |", name, answered, t[same],
		100*float64(t[same])/float64(max(answered, 1)), t[notBuilt], t[otherError], t[otherRows], t[otherCode], t[accepted])
}

// outcome is an error, or rows in sorted order.
type outcome struct {
	err    *pgconn.PgError
	floats []bool
	rows   [][]string
}

func (o outcome) String() string {
	const shown = 600
	if o.err != nil {
		return o.err.Code + " " + o.err.Message
	}
	text := fmt.Sprint(o.rows)
	return fmt.Sprintf("%d rows %s", len(o.rows), text[:min(len(text), shown)])
}

var explain = regexp.MustCompile(`(?i)^explain\b`)

// compare runs a script in a new database of each server, PostgreSQL first.
func compare(ctx context.Context, urls [2]func(database string) string, name string, setup, script []psql.Statement) (counts tally, err error) {
	var conns [2]*pgconn.PgConn
	for i, url := range urls {
		if conns[i], err = connectToNew(ctx, url, name); err != nil {
			return counts, err
		}
		defer func() { _ = conns[i].Close(ctx) }()
	}
	for n, statement := range slices.Concat(setup, script) {
		if explain.MatchString(statement.SQL) {
			continue
		}
		var outcomes [2]outcome
		for i, conn := range conns {
			if outcomes[i], err = execute(ctx, conn, statement); err != nil {
				return counts, fmt.Errorf("line %d: %w", statement.Line, err)
			}
		}
		if n < len(setup) {
			continue
		}
		v := judge(outcomes[0], outcomes[1])
		if counts[v]++; *details && v != same && v != bothFail {
			fmt.Printf("%s:%d: %s\n%s\n  PostgreSQL: %s\n  Pimento:    %s\n\n", name, statement.Line, verdictNames[v], statement.SQL, outcomes[0], outcomes[1])
		}
	}
	return counts, nil
}

func connectToNew(ctx context.Context, url func(string) string, database string) (*pgconn.PgConn, error) {
	admin, err := pgconn.Connect(ctx, url("postgres"))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(admin.Exec(ctx, `CREATE DATABASE "`+database+`"`).Close(), admin.Close(ctx)); err != nil {
		return nil, err
	}
	return pgconn.Connect(ctx, url(database)+"&statement_timeout=20s")
}

// execute fails only if the connection does.
func execute(ctx context.Context, conn *pgconn.PgConn, statement psql.Statement) (o outcome, err error) {
	var results []*pgconn.Result
	if statement.CopyData != nil {
		_, err = conn.CopyFrom(ctx, bytes.NewReader(statement.CopyData), statement.SQL)
	} else {
		results, err = conn.Exec(ctx, statement.SQL).ReadAll()
	}
	if errors.As(err, &o.err) || len(results) == 0 {
		if o.err != nil {
			err = nil
		}
		return o, err
	}
	last := results[len(results)-1]
	for _, field := range last.FieldDescriptions {
		o.floats = append(o.floats, field.DataTypeOID == pgtype.Float4OID || field.DataTypeOID == pgtype.Float8OID)
	}
	for _, values := range last.Rows {
		row := make([]string, len(values))
		for i, value := range values {
			if row[i] = string(value); value == nil {
				row[i] = "∅"
			}
		}
		o.rows = append(o.rows, row)
	}
	slices.SortFunc(o.rows, func(a, b []string) int { return slices.CompareFunc(a, b, strings.Compare) })
	return o, err
}

func judge(want, got outcome) verdict {
	switch {
	case want.err != nil && got.err == nil:
		return accepted
	case want.err != nil && (want.err.Code == got.err.Code || got.err.Code == "0A000"):
		return bothFail
	case want.err != nil:
		return otherCode
	case got.err != nil && got.err.Code == "0A000":
		return notBuilt
	case got.err != nil:
		return otherError
	case !slices.EqualFunc(want.rows, got.rows, want.sameRow):
		return otherRows
	}
	return same
}

func (o outcome) sameRow(want, got []string) bool {
	const tolerance = 1e-13
	if len(want) != len(got) {
		return false
	}
	for i := range want {
		x, errX := strconv.ParseFloat(want[i], 64)
		y, errY := strconv.ParseFloat(got[i], 64)
		near := o.floats[i] && errX == nil && errY == nil && math.Abs(x-y) <= tolerance*min(math.Abs(x), math.Abs(y))
		if want[i] != got[i] && !near {
			return false
		}
	}
	return true
}
