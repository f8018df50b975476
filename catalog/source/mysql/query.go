package mysql

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"pimento/catalog/source"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxConditionBytes keeps a query well under the server's max_allowed_packet.
const maxConditionBytes = 512 << 10

// selection is the query that serves a request.
type selection struct {
	// from is the part of sql after its columns.
	sql, from string
	columns   []*column
	exact     []bool
}

// selection reads the rows that also pass some conditions.
func (t *table) selection(request *source.Request, conditions ...string) (*selection, error) {
	s := &selection{exact: make([]bool, len(request.Filters))}
	var outputs []string
	for _, wanted := range request.Columns {
		c, err := t.find(wanted)
		if err != nil {
			return nil, err
		}
		s.columns, outputs = append(s.columns, c), append(outputs, c.expression())
	}
	room := maxConditionBytes
	for i, filter := range request.Filters {
		c, err := t.find(filter.On)
		if err != nil || !t.isStored && (c.family == decimalFamily || c.family == floatFamily) {
			continue // a view compares a computed number with more digits than it shows
		}
		if condition, exact := c.condition(filter.Filter); condition != "" && len(condition) <= room {
			// Only a date that is read shows itself to be zero or invalid.
			conditions, s.exact[i], room = append(conditions, condition), exact && !c.isDated(), room-len(condition)
		}
	}
	if s.from = " FROM " + t.name; conditions != nil {
		s.from += " WHERE " + strings.Join(conditions, " AND ")
	}
	s.sql = "SELECT " + cmp.Or(strings.Join(outputs, ", "), "1") + s.from
	return s, nil
}

// condition returns SQL that keeps every row that a filter keeps, or "". It is exact if it is the whole filter.
func (c *column) condition(f scan.Filter) (sql string, exact bool) {
	name := c.sql()
	switch {
	case f.Kind == scan.IsNull && c.isDated():
		if c.nullInvalidDates {
			return "", false
		}
		return "(" + name + " IS NULL OR " + name + " + 0 = 0)", false
	case f.Kind == scan.IsNull:
		return name + " IS NULL", true
	case f.Kind == scan.In:
		sql = c.membership(f.Values)
		return sql, sql != ""
	case f.Kind != scan.Range:
		return "", false
	case f.Low.IsNull() && f.High.IsNull():
		return name + " IS NOT NULL", true
	}
	var bounds []string
	exact = true
	bound := func(value vector.Value, operator string, open bool) {
		if value.IsNull() {
			return
		}
		if !open {
			operator += "="
		}
		if literal := c.literal(value); literal != "" {
			bounds = append(bounds, c.operand()+" "+operator+" "+literal)
		} else {
			exact = false
		}
	}
	bound(f.Low, ">", f.LowOpen)
	bound(f.High, "<", f.HighOpen)
	return strings.Join(bounds, " AND "), exact
}

func (c *column) membership(values []vector.Value) string {
	if len(values) == 0 {
		return "FALSE"
	}
	literals := make([]string, len(values))
	for i, value := range values {
		if literals[i] = c.literal(value); literals[i] == "" {
			return ""
		}
	}
	sql := c.operand() + " IN (" + strings.Join(literals, ", ") + ")"
	if c.family != textFamily || !c.encodesAsUTF8(values) {
		return sql
	}
	// Equal bytes are equal under any collation, and only the bare column can use an index.
	for i, literal := range literals {
		literals[i] = "_" + c.charset() + " " + literal + " COLLATE " + quoteName(c.collation)
	}
	return c.sql() + " IN (" + strings.Join(literals, ", ") + ") AND " + sql
}

// encodesAsUTF8 reports whether some texts have the same bytes in the column's character set.
func (c *column) encodesAsUTF8(values []vector.Value) bool {
	highest, known := map[string]rune{"utf8mb4": unicode.MaxRune, "utf8mb3": 0xFFFF, "utf8": 0xFFFF, "latin1": unicode.MaxASCII, "ascii": unicode.MaxASCII}[c.charset()]
	return known && !slices.ContainsFunc(values, func(value vector.Value) bool {
		return strings.ContainsFunc(string(value.Data), func(r rune) bool { return r > highest })
	})
}

// operand is the column in a form that MySQL compares as PostgreSQL does.
func (c *column) operand() string {
	if c.family == textFamily || c.family == labelFamily { // no folding, no padding, and the order of code points
		return "CAST(CONVERT(" + c.sql() + " USING utf8mb4) AS BINARY)"
	}
	return c.expression() // beside a bare YEAR, 70 would mean 1970
}

var (
	numberForm = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	// This leaves out infinity, years before Christ and those of five digits.
	dateForm = regexp.MustCompile(`^\d{4}-\d\d-\d\d( [\d:.]+)?$`)
	// This leaves out days, months and 800 hours or more, near which TIME ends.
	timeForm = regexp.MustCompile(`^-?[1-7]?\d\d:[\d:.]+$`)
)

// literal writes a value to compare with the operand, or returns "" if MySQL might not take it as it is.
func (c *column) literal(value vector.Value) string {
	switch c.family {
	case integerFamily, decimalFamily, yearFamily:
		// MySQL rounds some constants to the column's type, so it gets only those that fit.
		fitted, err := c.Type.Parse(valueEnv, c.Type.Text(valueEnv, value), c.Mod)
		if err == nil && c.Type.Compare(fitted, value) == 0 {
			return numberForm.FindString(c.Type.Text(valueEnv, fitted))
		}
	case floatFamily:
		var x float64
		if c.Type == types.Float4 {
			x = float64(vector.As[float32](value))
		} else {
			x = vector.As[float64](value)
		}
		if !math.IsInf(x, 0) && !math.IsNaN(x) {
			return strconv.FormatFloat(x, 'e', -1, 64)
		}
	case dateFamily, timestampFamily:
		text := c.Type.Text(valueEnv, value)
		switch {
		case !dateForm.MatchString(text), c.isTooFine(text), c.family == timestampFamily && (c.clockRepeats || text < "1970-01-03" || text > "2038-01-17"):
		case c.Type == types.Date:
			return "DATE '" + text + "'"
		default:
			return "TIMESTAMP '" + text + "'"
		}
	case timeFamily:
		if text := c.Type.Text(valueEnv, value); timeForm.MatchString(text) && !c.isTooFine(text) {
			return "TIME '" + text + "'"
		}
	case textFamily, labelFamily:
		if !c.replaceNUL {
			return quoteBytes(string(value.Data))
		}
	case binaryFamily:
		return fmt.Sprintf("x'%x'", value.Data)
	default:
	}
	return ""
}

// isTooFine reports whether a time has more digits than the column, to which a lookup in an index would round it.
func (c *column) isTooFine(text string) bool {
	_, fraction, _ := strings.Cut(text, ".")
	return len(fraction) > c.fractionDigits
}

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// quoteBytes writes a literal that needs no escapes, and so means the same in every sql_mode.
func quoteBytes(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '\'' || r == '\\' }) {
		return fmt.Sprintf("x'%x'", text)
	}
	return "'" + text + "'"
}

func quoteText(text string) string { return "_utf8mb4 " + quoteBytes(text) }
