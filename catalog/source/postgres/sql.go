package postgres

import (
	"slices"
	"strings"
	"unicode/utf8"

	"pimento/catalog/source"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxListed is the most values of an IN that are sent.
const maxListed = 10_000

// Quote returns a name as SQL.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// TypeName returns the SQL for a built-in type without any modifier, to which a cast neither rounds nor cuts.
// An enum crosses as text.
func TypeName(t *types.Type) string {
	switch {
	case source.HoldsEnum(t):
		return "text"
	case t.Element != nil:
		return TypeName(t.Element) + "[]"
	case t == types.Bit || t == types.Char: // the keywords imply a length of one
		return Quote(t.Name)
	}
	return t.Name
}

// Literal returns a value of a built-in type, or NULL, as SQL for Query.
func Literal(t *types.Type, value vector.Value) string {
	if value.IsNull() {
		return "NULL::" + TypeName(t)
	}
	text := t.Text(types.DefaultEnv(), value)
	if t == types.Int4 && text[0] != '-' {
		return text
	}
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'::" + TypeName(t)
	if strings.Contains(text, `\`) { // whatever standard_conforming_strings is
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

var comparedAlike = []*types.Type{types.Bool, types.Int2, types.Int4, types.Int8, types.OID, types.Float4, types.Float8, types.Numeric,
	types.Date, types.Time, types.Timetz, types.Timestamp, types.Timestamptz, types.Interval, types.UUID, types.Bytea,
	types.Inet, types.Cidr, types.Macaddr, types.Macaddr8, types.Bit, types.Varbit}

// ComparesAlike reports whether every server orders a type's values as Pimento does.
func ComparesAlike(t *types.Type) bool { return slices.Contains(comparedAlike, t) }

// IsText reports whether a type compares as in Pimento under COLLATE "C" in a UTF8 database.
func IsText(t *types.Type) bool { return t == types.Text || t == types.Varchar || t == types.Bpchar }

// Condition returns the SQL that keeps just the rows which a filter does, or "" if there is none.
// value is the SQL for the filter's column.
func (l *Layout) Condition(value string, filter source.Filter) string {
	t, isRange := filter.On.Type, filter.Kind == scan.Range
	isLabel := t.Labels != nil && !isRange && l.UTF8
	switch {
	case filter.Kind == scan.IsNull:
		return value + " IS NULL"
	case isRange && filter.Low.IsNull() && filter.High.IsNull():
		return value + " IS NOT NULL"
	case !isRange && len(filter.Values) == 0:
		return "false"
	case len(filter.Values) > maxListed || !IsText(t) && !ComparesAlike(t) && !isLabel:
		return ""
	case !IsText(t):
	case !l.UTF8 && (isRange || slices.ContainsFunc(filter.Values, exceedsASCII)):
		return ""
	case isRange || !l.Deterministic(filter.On.Name): // other equalities can use the column's indexes
		value += ` COLLATE "C"`
	}
	if isRange {
		return rangeCondition(value, filter)
	}
	literals := make([]string, len(filter.Values))
	for i, v := range filter.Values {
		literals[i] = Literal(t, v)
	}
	if len(literals) == 1 {
		return value + " = " + literals[0]
	}
	return value + " IN (" + strings.Join(literals, ", ") + ")"
}

func exceedsASCII(text vector.Value) bool {
	return slices.ContainsFunc(text.Data, func(b byte) bool { return b >= utf8.RuneSelf })
}

func rangeCondition(value string, filter source.Filter) string {
	var terms []string
	add := func(operator string, bound vector.Value, open bool) {
		if !open {
			operator += "="
		}
		if !bound.IsNull() {
			terms = append(terms, value+" "+operator+" "+Literal(filter.On.Type, bound))
		}
	}
	add(">", filter.Low, filter.LowOpen)
	add("<", filter.High, filter.HighOpen)
	return strings.Join(terms, " AND ")
}
