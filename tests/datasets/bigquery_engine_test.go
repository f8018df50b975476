package datasets

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
	bq "google.golang.org/api/bigquery/v2"
)

// googleSQL runs simple queries of BigQuery's on SQLite. Each value is stored as the API writes it, under a collation that gives it its type's order.
type googleSQL struct {
	db     *sql.DB
	tables map[string]*bq.Table
}

func init() {
	sql.Register("googlesql", &sqlite3.SQLiteDriver{ConnectHook: func(c *sqlite3.SQLiteConn) error {
		exact := func(text string) *big.Rat { x, _ := new(big.Rat).SetString(text); return x }
		for name, compare := range map[string]func(a, b string) int{
			"number": func(a, b string) int { return exact(a).Cmp(exact(b)) },
			"float": func(a, b string) int {
				return cmp.Compare(must(strconv.ParseFloat(a, 64)), must(strconv.ParseFloat(b, 64)))
			},
			"bytes": func(a, b string) int {
				return bytes.Compare(must(base64.StdEncoding.DecodeString(a)), must(base64.StdEncoding.DecodeString(b)))
			},
		} {
			if err := c.RegisterCollation(name, compare); err != nil {
				return err
			}
		}
		return cmp.Or(c.RegisterFunc("is_nan", func(x any) bool { return x == "NaN" }, true), c.RegisterFunc("google_like", googleLike, true))
	}})
}

// googleLike takes only the escapes that GoogleSQL's reference gives.
func googleLike(value any, pattern string, ignoresCase bool) (any, error) {
	text, ok := value.(string)
	if !ok {
		return nil, nil
	}
	form := "(?s)^"
	if ignoresCase {
		form = "(?is)^"
	}
	for _, part := range regexp.MustCompile(`(?s)\\[%_\\]|.`).FindAllString(pattern, -1) {
		if part == `\` {
			return nil, fmt.Errorf("LIKE pattern has a stray backslash")
		}
		form += cmp.Or(map[string]string{"%": ".*", "_": "."}[part], regexp.QuoteMeta(strings.TrimPrefix(part, `\`)))
	}
	return regexp.MatchString(form+"$", text)
}

func newGoogleSQL() *googleSQL {
	db := must(sql.Open("googlesql", ":memory:"))
	db.SetMaxOpenConns(1)
	return &googleSQL{db: db, tables: map[string]*bq.Table{}}
}

func isNested(f *bq.TableFieldSchema) bool { return f.Type == "RECORD" || f.Mode == "REPEATED" }

// create makes or replaces a table, from the JSON of its fields.
func (g *googleSQL) create(name, fields string) {
	t := &bq.Table{Location: "europe-west2", Type: "TABLE", Schema: &bq.TableSchema{}}
	must(0, json.Unmarshal([]byte(fields), &t.Schema.Fields))
	var columns []string
	for _, f := range t.Schema.Fields {
		collation := map[string]string{"INTEGER": "number", "NUMERIC": "number", "BIGNUMERIC": "number", "TIMESTAMP": "number", "FLOAT": "float", "BYTES": "bytes"}[f.Type]
		if f.Collation != "" {
			collation = "NOCASE"
		} else if collation == "" || isNested(f) || f.TimestampPrecision != nil {
			collation = "BINARY"
		}
		columns = append(columns, "`"+f.Name+"` TEXT COLLATE "+collation)
	}
	must(g.db.Exec("DROP TABLE IF EXISTS `" + name + "`; CREATE TABLE `" + name + "` (" + strings.Join(columns, ", ") + ")"))
	g.tables[name] = t
}

// insert adds a row, which ends with NULLs if it is short. An array or a struct is the JSON of its cell.
func (g *googleSQL) insert(name string, row ...any) {
	t := g.tables[name]
	row = append(row, make([]any, len(t.Schema.Fields)-len(row))...)
	must(g.db.Exec("INSERT INTO `"+name+"` VALUES (?"+strings.Repeat(", ?", len(row)-1)+")", row...))
	t.NumRows++
}

var (
	selectForm    = regexp.MustCompile("^SELECT (.*?) FROM `([^`]+)` t")
	outputForm    = regexp.MustCompile("^(\\w*)\\(?(?:DISTINCT )?(?:t\\.`([^`]+)`|\\*)?(?: AS STRING)?\\)? AS (\\w+)$")
	conditionForm = regexp.MustCompile("(t\\.`([^`]+)`) (NOT )?(LIKE |IN UNNEST\\(|[<>!]?=? )@(\\w+)(\\))?")
	googleNames   = map[string]string{"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}
)

// stored checks a parameter's value as BigQuery does, and returns it in the form of a cell.
func stored(kind string, value *bq.QueryParameterValue) (string, error) {
	text := value.Value
	switch kind {
	case "TIMESTAMP":
		at, err := time.Parse("2006-01-02 15:04:05-07", text)
		return fmt.Sprint(at.UnixMicro()), err
	case "DATETIME":
		at, err := time.Parse(time.DateTime, text)
		return at.Format("2006-01-02T15:04:05.999999"), err
	case "DATE", "TIME":
		_, err := time.Parse(map[string]string{"DATE": time.DateOnly, "TIME": time.TimeOnly}[kind], text)
		return text, err
	}
	form := map[string]string{"NUMERIC": `-?\d{1,29}(\.\d{1,9})?`, "BIGNUMERIC": `-?\d{1,39}(\.\d{1,38})?`, "INT64": `-?\d+`, "BOOL": "true|false"}[kind]
	if form != "" && !regexp.MustCompile("^("+form+")$").MatchString(text) {
		return "", fmt.Errorf("invalid %s value: %s", kind, text)
	}
	return text, nil
}

// translate rewrites the conditions that SQLite lacks, or would answer otherwise.
func translate(q *bq.JobConfigurationQuery, field func(string) *bq.TableFieldSchema) (text string, args []any, failure error) {
	text = conditionForm.ReplaceAllStringFunc(q.Query, func(condition string) string {
		m := conditionForm.FindStringSubmatch(condition)
		column, f, not, operator, end := m[1], field(m[2]), m[3], m[4], m[6]
		p := q.QueryParameters[slices.IndexFunc(q.QueryParameters, func(p *bq.QueryParameter) bool { return p.Name == m[5] })]
		kind, values := p.ParameterType, []*bq.QueryParameterValue{p.ParameterValue}
		if operator == "IN UNNEST(" {
			kind, values = kind.ArrayType, p.ParameterValue.ArrayValues
		}
		if kind.Type != cmp.Or(googleNames[f.Type], f.Type) || isNested(f) {
			failure = fmt.Errorf("no matching signature for argument types: %s, %s", f.Type, kind.Type)
		}
		for _, value := range values {
			arg, err := stored(kind.Type, value)
			args, failure = append(args, arg), cmp.Or(failure, err)
		}
		switch {
		case operator == "IN UNNEST(":
			return column + " " + not + "IN (?" + strings.Repeat(", ?", len(values)-1) + ")"
		case operator == "LIKE ":
			return fmt.Sprintf("%sgoogle_like(%s, ?, %t)%s", not, column, f.Collation != "", end)
		case f.Type == "FLOAT" && operator != "!= ":
			return fmt.Sprintf("(%s %s ? AND NOT is_nan(%[1]s))%[3]s", column, operator, end)
		}
		return column + " " + operator + "?" + end
	})
	return text, args, failure
}

func (g *googleSQL) run(q *bq.JobConfigurationQuery) (schema *bq.TableSchema, result []*bq.TableRow, _ error) {
	m := selectForm.FindStringSubmatch(q.Query)
	if m == nil || g.tables[m[2]] == nil || q.UseLegacySql == nil || *q.UseLegacySql {
		return nil, nil, fmt.Errorf("cannot run %s", q.Query)
	}
	fields := g.tables[m[2]].Schema.Fields
	field := func(name string) *bq.TableFieldSchema {
		return fields[slices.IndexFunc(fields, func(f *bq.TableFieldSchema) bool { return f.Name == name })]
	}
	schema = &bq.TableSchema{}
	for output := range strings.SplitSeq(m[1], ", ") {
		parts, f := outputForm.FindStringSubmatch(output), bq.TableFieldSchema{Type: "INTEGER"}
		if parts[1] == "CAST" {
			f.Type = "STRING"
		} else if parts[1] != "COUNT" && parts[2] != "" {
			f = *field(parts[2])
		}
		f.Name, f.Precision, f.Scale = parts[3], 0, 0
		schema.Fields = append(schema.Fields, &f)
	}
	text, args, err := translate(q, field)
	if err != nil {
		return nil, nil, err
	}
	rows, err := g.db.Query(strings.ReplaceAll(text, " AS STRING)", " AS TEXT)"), args...)
	if err != nil {
		return nil, nil, err
	}
	for rows.Next() {
		var cells []any
		for range schema.Fields {
			cells = append(cells, new(sql.NullString))
		}
		must(0, rows.Scan(cells...))
		row := &bq.TableRow{}
		for i, f := range schema.Fields {
			cell, value := &bq.TableCell{NullFields: []string{"V"}}, cells[i].(*sql.NullString)
			switch {
			case value.Valid && isNested(f):
				cell = &bq.TableCell{V: json.RawMessage(value.String)}
			case value.Valid:
				cell = &bq.TableCell{V: value.String}
			case f.Mode == "REPEATED":
				cell = &bq.TableCell{V: []any{}}
			}
			row.F = append(row.F, cell)
		}
		result = append(result, row)
	}
	return schema, result, rows.Err()
}
