package bigquery

import (
	"encoding/base64"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"cloud.google.com/go/bigquery"

	"pimento/catalog/source"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	// A request has at most 10 MB and 10,000 parameters, and a query's text 1 MB.
	maxParameterBytes, maxParameters = 4 << 20, 1000
	// maxPatternBytes keeps a LIKE within the memory that BigQuery gives a regular expression.
	maxPatternBytes = 1000
	// shownValues is how many values of a list EXPLAIN gives.
	shownValues = 10
)

var valueEnv = types.DefaultEnv()

// comparesAlike reports whether BigQuery compares the column's values as PostgreSQL does, NaN aside.
func (c *column) comparesAlike() bool { return c.parameter != "" && c.field.Collation == "" }

// filter adds conditions that keep every row that a filter keeps, if it can. It reports whether they are the whole filter.
func (q *query) filter(c *column, f scan.Filter) (exact bool) {
	add := func(condition string) bool {
		q.conditions = append(q.conditions, condition)
		return true
	}
	// A NULL array is read as an empty one, and JSON's null may be read as SQL's.
	hasPlainNulls := c.local != nil && c.local != types.JSONB
	switch {
	case f.Kind == scan.IsNull:
		return hasPlainNulls && add(c.sql()+" IS NULL")
	case f.Kind == scan.Range && f.Low.IsNull() && f.High.IsNull():
		return hasPlainNulls && add(c.sql()+" IS NOT NULL")
	case f.Kind == scan.In && len(f.Values) == 0:
		return add("FALSE")
	case !c.comparesAlike():
		return false
	case f.Kind == scan.Range:
		hasLow, hasHigh := q.bound(c, f.Low, ">", f.LowOpen), q.bound(c, f.High, "<", f.HighOpen)
		return hasLow && hasHigh
	}
	operator, isList := "", len(f.Values) > 1
	switch {
	case f.Kind == scan.In && isList:
		operator = " IN UNNEST(%s)"
	case f.Kind == scan.In:
		operator = " = %s"
	case f.Kind == source.NotIn && isList:
		operator = " NOT IN UNNEST(%s)"
	case f.Kind == source.NotIn:
		operator = " != %s"
	case f.Kind == source.Like || f.Kind == source.NotLike:
		pattern, ok := likePattern(string(f.Values[0].Data))
		if !ok || c.Type != types.Text {
			return false
		} else if operator, f.Values = " LIKE %s", []vector.Value{vector.StringValue(pattern)}; f.Kind == source.NotLike {
			operator = " NOT LIKE %s"
		}
	default:
		return false
	}
	name := q.bind(c, f.Values...)
	return name != "" && add(c.sql()+fmt.Sprintf(operator, name))
}

// bound adds one end of a range. It reports false if that has to be left out.
func (q *query) bound(c *column, value vector.Value, operator string, isOpen bool) bool {
	if value.IsNull() {
		return true
	}
	name := q.bind(c, value)
	if name == "" {
		return false
	} else if !isOpen {
		operator += "="
	}
	condition := c.sql() + " " + operator + " " + name
	if c.Type == types.Float8 && operator[0] == '>' { // in PostgreSQL, NaN is above every number
		condition = "(" + condition + " OR IS_NAN(" + c.sql() + "))"
	}
	q.conditions = append(q.conditions, condition)
	return true
}

// likePattern keeps only the escapes that BigQuery documents: those of %, _ and itself. In both
// systems _ is one code point, and both wildcards match a newline. A last backslash is left to fail here.
func likePattern(pattern string) (_ string, ok bool) {
	var own []byte
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' {
			if i++; i == len(pattern) {
				return "", false
			} else if strings.IndexByte(`%_\`, pattern[i]) >= 0 {
				own = append(own, '\\')
			}
		}
		own = append(own, pattern[i])
	}
	return string(own), len(own) <= maxPatternBytes
}

// bind makes a parameter of a value, or of an array of several, and returns its name. It returns "" if they cannot be sent.
func (q *query) bind(c *column, values ...vector.Value) string {
	const bytesPerValue, worstEscape = 16, len(`\u0000`)
	kind, size := bigquery.StandardSQLDataType{TypeKind: c.parameter}, q.size
	var elements []bigquery.QueryParameterValue
	var shown []string
	for _, value := range values {
		text, ok := c.parameterText(value)
		if size += bytesPerValue + worstEscape*len(text); !ok || size > maxParameterBytes || len(q.parameters) == maxParameters {
			return ""
		}
		if elements = append(elements, bigquery.QueryParameterValue{Type: kind, Value: text}); len(shown) < shownValues {
			shown = append(shown, strconv.Quote(text))
		}
	}
	parameter, list := &elements[0], shown[0]
	if len(values) > len(shown) {
		shown = append(shown, fmt.Sprint("and ", len(values)-len(shown), " more"))
	}
	if len(values) > 1 {
		parameter = &bigquery.QueryParameterValue{Type: bigquery.StandardSQLDataType{TypeKind: "ARRAY", ArrayElementType: &kind}, ArrayValue: elements}
		list = "[" + strings.Join(shown, ", ") + "]"
	}
	name := fmt.Sprint("p", len(q.parameters)+1)
	q.parameters, q.size = append(q.parameters, bigquery.QueryParameter{Name: name, Value: parameter}), size
	q.shown = append(q.shown, "@"+name+" = "+list)
	return "@" + name
}

var (
	// dateForm leaves out infinity, years before Christ and those of five digits.
	dateForm = regexp.MustCompile(`^\d{4}-\d\d-\d\d( [\d:.]+(\+00)?)?$`)
	// These are the modifiers under which every number fits the type.
	numericMod, bigNumericMod = types.NumericMod(38, 9), types.NumericMod(76, 38)
)

// parameterText writes a value for the API, and reports whether the column's type holds it exactly.
func (c *column) parameterText(value vector.Value) (string, bool) {
	switch c.Type {
	case types.Bool:
		return strconv.FormatBool(vector.As[bool](value)), true
	case types.Bytea:
		return base64.StdEncoding.EncodeToString(value.Data), true
	case types.Float8:
		x := vector.As[float64](value)
		return strconv.FormatFloat(x, 'g', -1, 64), !math.IsNaN(x) && !math.IsInf(x, 0)
	}
	text := c.Type.Text(valueEnv, value)
	switch c.Type {
	case types.Numeric:
		mod := numericMod
		if c.field.Type == bigquery.BigNumericFieldType {
			mod = bigNumericMod
		}
		fitted, err := c.Type.Parse(valueEnv, text, mod)
		if err != nil || text == "NaN" || c.Type.Compare(fitted, value) != 0 {
			return "", false
		}
		return strings.TrimSuffix(strings.TrimRight(c.Type.Text(valueEnv, fitted), "0"), "."), true
	case types.Date, types.Timestamp, types.Timestamptz:
		return text, dateForm.MatchString(text)
	case types.Time:
		return text, text < "24"
	}
	return text, true
}
