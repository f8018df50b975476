package bigquery

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cloud.google.com/go/bigquery"

	"pimento/catalog/source"
	"pimento/sql/types"
)

// query is GoogleSQL with its parameters.
type query struct {
	sql        string
	outputs    []output
	parameters []bigquery.QueryParameter
	// shown has each parameter as EXPLAIN gives it, and size is about how many bytes they take in a request.
	shown      []string
	size       int
	conditions []string
	exact      []bool
}

// output is a column of a query's result, and field the form in which it comes.
type output struct {
	source.Column
	expression string
	field      *bigquery.FieldSchema
}

func (q *query) explain() string {
	if q.shown == nil {
		return q.sql
	}
	return q.sql + " -- " + strings.Join(q.shown, ", ")
}

func quoteName(name string) string {
	return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`", "\n", `\n`, "\r", `\r`).Replace(name) + "`"
}

// sql is qualified, so that no alias of an output can hide the column.
func (c *column) sql() string { return "t." + quoteName(c.field.Name) }

func (c *column) output() output {
	text := &bigquery.FieldSchema{Type: bigquery.StringFieldType}
	switch {
	case c.Foreign == "":
		return output{c.Column, c.sql(), c.field}
	case c.field.Repeated || c.field.Type == bigquery.RecordFieldType:
		return output{c.Column, "NULLIF(TO_JSON_STRING(" + c.sql() + "), 'null')", text}
	}
	return output{c.Column, "CAST(" + c.sql() + " AS STRING)", text}
}

func (t *table) selection(request *source.Request) (*query, error) {
	q := &query{exact: make([]bool, len(request.Filters))}
	for _, wanted := range request.Columns {
		c, err := t.find(wanted)
		if err != nil {
			return nil, err
		}
		q.outputs = append(q.outputs, c.output())
	}
	for i, filter := range request.Filters {
		if c, err := t.find(filter.On); err == nil {
			q.exact[i] = q.filter(c, filter.Filter)
		}
	}
	q.write(t, "")
	return q, nil
}

// write sets the query's text, which ends with some clauses.
func (q *query) write(t *table, clauses string) {
	list := make([]string, len(q.outputs))
	for i, o := range q.outputs {
		list[i] = fmt.Sprint(o.expression, " AS c", i+1)
	}
	if q.sql = "SELECT " + cmp.Or(strings.Join(list, ", "), "1 AS c1") + " FROM " + t.name + " t"; q.conditions != nil {
		q.sql += " WHERE " + strings.Join(q.conditions, " AND ")
	}
	q.sql += clauses
}

// summary returns nil if BigQuery might give another answer.
func (t *table) summary(summary *source.Summary) (*query, error) {
	q, err := t.selection(&summary.Request)
	if err != nil || slices.Contains(q.exact, false) {
		return nil, err
	}
	isOdd := false
	// key is for a column that is grouped or ordered. BigQuery's NaN is the least float, and PostgreSQL's the greatest.
	key := func(wanted source.Column) *column {
		if c, err := t.find(wanted); err == nil && c.comparesAlike() && c.Type != types.Float8 {
			return c
		}
		isOdd = true
		return &column{field: &bigquery.FieldSchema{}}
	}
	clauses, joiner := "", " ORDER BY "
	if summary.IsGrouped {
		joiner = " GROUP BY "
		for i, wanted := range summary.Columns {
			key(wanted)
			clauses, joiner = clauses+joiner+fmt.Sprint(i+1), ", "
		}
	}
	for _, by := range summary.Order {
		clauses, joiner = clauses+joiner+key(by.On).sql()+by.Direction(), ", "
	}
	for _, call := range summary.Calls {
		argument, field := "*", &bigquery.FieldSchema{Type: bigquery.IntegerFieldType}
		if call.On != nil {
			c := key(*call.On)
			if argument = c.sql(); call.Func != "count" {
				field = c.field
			} else if call.Distinct {
				argument = "DISTINCT " + argument
			}
		}
		isOdd = isOdd || call.Func == "sum" || call.Type != scalarOf(field).local // BigQuery's sums overflow
		q.outputs = append(q.outputs, output{source.Column{Name: call.Func, Type: call.Type}, strings.ToUpper(call.Func) + "(" + argument + ")", field})
	}
	if summary.Limit != source.NoLimit {
		if clauses += fmt.Sprint(" LIMIT ", summary.Limit); summary.Offset > 0 {
			clauses += fmt.Sprint(" OFFSET ", summary.Offset)
		}
	}
	if isOdd {
		return nil, nil
	}
	q.write(t, clauses)
	return q, nil
}
