package random

import (
	"cmp"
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
)

// answer is a statement's result, or its error.
type answer struct {
	heading string
	types   []uint32
	rows    [][]string
	tag     string
	err     *pgconn.PgError
}

const null = "<null>"

// ask returns an error only if the connection is lost.
func ask(ctx context.Context, conn *pgconn.PgConn, sql string) (answer, error) {
	var a answer
	results := conn.Exec(ctx, sql)
	for results.NextResult() {
		reader := results.ResultReader()
		for _, field := range reader.FieldDescriptions() {
			// Type modifiers are left out, as PostgreSQL's depend on what its planner folds.
			a.heading += fmt.Sprintf("%s:%d ", field.Name, min(field.DataTypeOID, firstUserOID))
			a.types = append(a.types, field.DataTypeOID)
		}
		for reader.NextRow() {
			a.rows = append(a.rows, mapped(reader.Values(), func(value []byte) string {
				if value == nil {
					return null
				}
				return string(value)
			}))
		}
		tag, _ := reader.Close() // results.Close returns the same error
		a.tag = tag.String()
	}
	if err := results.Close(); err != nil && !errors.As(err, &a.err) {
		return a, err
	}
	return a, nil
}

// undecided returns why an error leaves nothing to compare, or is empty.
func undecided(c Case, got, want answer) string {
	dependsOnOrder := func(a answer) bool {
		// A cast of NaN or infinity to an integer is a data error too, though of another class.
		return a.err != nil && c.Fallible && (slices.Contains([]string{"21", "22", "23"}, a.err.Code[:2]) ||
			a.err.Code == "0A000" && strings.HasPrefix(a.err.Message, "cannot convert "))
	}
	switch {
	case internal(got), internal(want), got.err != nil && want.err != nil && got.err.Code == want.err.Code:
		return ""
	case dependsOnOrder(got), dependsOnOrder(want):
		return "an error that depends on the order of evaluation"
	case want.err == nil:
		return ""
	case want.err.Code == "57014":
		return "too slow on the reference"
	case want.err.Code == "0A000" && strings.HasPrefix(want.err.Message, "FULL JOIN"):
		return "a full join that the reference refuses"
	}
	return ""
}

func internal(a answer) bool { return a.err != nil && strings.HasPrefix(a.err.Code, "XX") }

// difference describes how got departs from want, or is empty.
func difference(c Case, got, want answer) string {
	switch {
	case got.err != nil && want.err != nil && got.err.Code == want.err.Code && !internal(got):
		return ""
	case got.err != nil || want.err != nil:
		return fmt.Sprintf("error %v, want %v", got.err, want.err)
	case got.heading != want.heading:
		return fmt.Sprintf("columns %s, want %s", got.heading, want.heading)
	case got.tag != want.tag:
		return fmt.Sprintf("%s, want %s", got.tag, want.tag)
	}
	gotRows, wantRows := got.comparable(c), want.comparable(c)
	for i := range wantRows {
		for j, value := range wantRows[i] {
			if gotRows[i][j] != value && (!c.Blurred || !nearlyEqual(want.types[j], gotRows[i][j], value)) {
				return fmt.Sprintf("row %d of %d is %q, want %q", i+1, len(wantRows), gotRows[i], wantRows[i])
			}
		}
	}
	return ""
}

// comparable returns the rows without what the case leaves open.
func (a answer) comparable(c Case) [][]string {
	if c.Blurred {
		for _, row := range a.rows {
			for i, value := range row {
				if value != null {
					row[i] = canonical(a.types[i], value)
				}
			}
		}
	}
	if !c.Ordered {
		slices.SortFunc(a.rows, slices.Compare)
	}
	return a.rows
}

var stringOrFraction = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\d+\.\d+`)

// canonical returns one text for all the values that equal the given one.
func canonical(oid uint32, value string) string {
	switch oid {
	case pgtype.NumericOID:
		if strings.Contains(value, ".") {
			return strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
		}
	case pgtype.JSONBOID:
		return stringOrFraction.ReplaceAllStringFunc(value, func(token string) string {
			if token[0] == '"' {
				return token
			}
			return canonical(pgtype.NumericOID, token)
		})
	case pgtype.Float4OID, pgtype.Float8OID:
		if value == "-0" {
			return "0"
		}
	case pgtype.BPCharOID:
		return strings.TrimRight(value, " ")
	case pgtype.IntervalOID:
		var v pgtype.Interval
		if v.Scan(value) == nil {
			return fmt.Sprint((int64(v.Months)*30+int64(v.Days))*86400e6+v.Microseconds, " µs")
		}
	}
	return value
}

const floatTolerance = 1e-9

func nearlyEqual(oid uint32, a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return oid == pgtype.Float8OID && cmp.Or(errX, errY) == nil && !math.IsInf(y, 0) && math.Abs(x-y) <= floatTolerance*max(1, math.Abs(y))
}

// firstUserOID stands for the enum, whose OID differs between servers.
const firstUserOID = 16384
