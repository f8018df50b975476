// Package rowcheck enforces the constraints that a row breaks on its own, NOT
// NULL and CHECK, a batch at a time. It blames what PostgreSQL would: the first
// row, and in it the first column, or else the first check by name.
package rowcheck

import (
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Checker checks batches of a table's columns, on one goroutine.
type Checker struct {
	table *catalog.Table
	env   *types.Env
	// breaks selects, for each of the table's checks, the rows that break it.
	breaks []*expr.Program
	// Stored words the errors for rows that the table holds already.
	Stored bool
	// Named is the table that the statement names: the checked one, or one of which that is a partition.
	Named *catalog.Table
}

// New returns a checker of a table's constraints.
func New(table *catalog.Table, env *types.Env) *Checker {
	c := &Checker{table: table, env: env, Named: table}
	for _, check := range table.Checks {
		c.breaks = append(c.breaks, expr.Compile(expr.Not(check.Condition), &expr.Scope{Env: env, Columns: table.ColumnIDs()}))
	}
	return c
}

// Check returns the first row that breaks a constraint or on which one fails, with its error.
func (c *Checker) Check(rows *vector.Batch) (int, error) {
	if rows.Rows == 0 {
		return 0, nil
	}
	failure := c.any(rows)
	if failure == nil {
		return 0, nil
	}
	var one vector.Batch
	for row := range rows.Rows {
		one.Slice(rows, row, row+1)
		if err := c.any(&one); err != nil {
			return row, err
		}
	}
	return 0, failure // a volatile check has changed its mind
}

// any returns the error of some row that fails.
func (c *Checker) any(rows *vector.Batch) error {
	for i := range c.table.Columns {
		if v := rows.Columns[i]; c.table.Columns[i].NotNull && v.NullCount() > 0 {
			if row := slices.IndexFunc(vector.Identity(rows.Rows), func(row uint32) bool { return v.IsNull(int(row)) }); row >= 0 {
				return c.nullError(c.table.Columns[i].Name, rows, row)
			}
		}
	}
	for i, program := range c.breaks {
		if broken, err := program.Select(rows); err != nil {
			return err
		} else if len(broken) > 0 {
			return c.checkError(c.table.Checks[i].Name, rows, int(broken[0]))
		}
	}
	return nil
}

func (c *Checker) nullError(column string, rows *vector.Batch, row int) error {
	e := pgerror.New(pgerror.NotNullViolation, `column "%s" of relation "%s" contains null values`, column, c.table.Name)
	if !c.Stored {
		e = c.withRow(pgerror.New(e.Code, `null value in column "%s" of relation "%s" violates not-null constraint`, column, c.table.Name), rows, row)
	}
	e.Schema, e.Table, e.Column = c.table.Schema, c.table.Name, column
	return e
}

func (c *Checker) checkError(name string, rows *vector.Batch, row int) error {
	e := pgerror.New(pgerror.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, name, c.table.Name)
	if !c.Stored {
		e = c.withRow(pgerror.New(e.Code, `new row for relation "%s" violates check constraint "%s"`, c.table.Name, name), rows, row)
	}
	e.Schema, e.Table, e.Constraint = c.table.Schema, c.table.Name, name
	return e
}

// BoundError returns the error for a row that belongs in another partition.
func (c *Checker) BoundError(rows *vector.Batch, row int) error {
	e := c.withRow(pgerror.New(pgerror.CheckViolation, `new row for relation "%s" violates partition constraint`, c.table.Name), rows, row)
	e.Schema, e.Table = c.table.Schema, c.table.Name
	return e
}

// maxShownBytes is how much of each value of a failing row an error shows.
const maxShownBytes = 64

func (c *Checker) withRow(e *pgerror.Error, rows *vector.Batch, row int) *pgerror.Error {
	var names, values []string
	reader, isLimited := c.env.Session.(Reader)
	for _, column := range c.Named.Columns {
		i := c.table.Position(c.table.Column(column.Name).ID)
		if isLimited && !reader.MayRead(c.Named, column.ID) && !reader.Supplied(c.Named, column.ID) {
			continue
		}
		value := ValueText(column.Type, rows.Columns[i].Get(row), c.env)
		if len(value) > maxShownBytes {
			value = parse.Clip(value, maxShownBytes) + "..."
		}
		names, values = append(names, column.Name), append(values, value)
	}
	if MayRead(c.env, c.Named, catalog.WholeTable) {
		return e.WithDetail("Failing row contains (%s).", strings.Join(values, ", "))
	} else if len(names) == 0 {
		return e
	}
	return e.WithDetail("Failing row contains (%s) = (%s).", strings.Join(names, ", "), strings.Join(values, ", "))
}

// Reader is a session whose user may be barred from some values, which errors then leave out.
type Reader interface {
	MayRead(table *catalog.Table, columns ...expr.ColumnID) bool
	// Supplied reports whether the running statement gives a column its values.
	Supplied(table *catalog.Table, column expr.ColumnID) bool
}

// MayRead reports whether an error may show the values of some columns.
func MayRead(env *types.Env, table *catalog.Table, columns ...expr.ColumnID) bool {
	reader, isLimited := env.Session.(Reader)
	return !isLimited || reader.MayRead(table, columns...)
}

// KeyText returns a key of an index as errors show it: (a, b)=(1, 2).
func KeyText(table *catalog.Table, index *catalog.Index, key []vector.Value, env *types.Env) string {
	var names, values []string
	for place := range index.Columns {
		column := table.KeyColumn(index, place)
		name := parse.QuoteIdentifier(column.Name)
		if session, ok := env.Session.(interface{ Scope() *catalog.Scope }); ok {
			name = session.Scope().ShowKey(env, table, index, place, form.Style{Pretty: true})
		}
		names, values = append(names, name), append(values, ValueText(column.Type, key[place], env))
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(values, ", ") + ")"
}

// ValueText returns a value as the detail of an error shows it.
func ValueText(t *types.Type, value vector.Value, env *types.Env) string {
	if value.IsNull() {
		return "null"
	}
	return t.Text(env, value)
}

// Interface is a Checker, or what stands for one in a table that has partitions or is one.
type Interface interface {
	// Check returns the first of some whole rows that the table cannot hold, with its error.
	Check(rows *vector.Batch) (int, error)
}
