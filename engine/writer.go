package engine

import (
	"errors"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne"
)

func (x *execution) lockForWrite(command string, table *catalog.Table) error {
	if err := x.checkWritable(command); err != nil {
		return err
	}
	return x.txn.LockForWrite(x.env.Context, table)
}

// tableToLoad finds and locks a table into which a command without a plan inserts.
func (x *execution) tableToLoad(command string, name *pg_query.RangeVar) (table *catalog.Table, err error) {
	err = untilLocked(func() error {
		if table, err = x.view().Table(bind.TableName(name)); err != nil {
			return err
		}
		return x.lockForWrite(command, table)
	})
	return table, err
}

// openWriter starts the statement's changes to a table that it has locked. The
// writer enforces the table's constraints.
func (x *execution) openWriter(table *catalog.Table) (exec.Writer, error) {
	w, err := x.txn.OpenWriter(x.env.Context, table)
	if err != nil {
		return nil, err
	}
	return &checkedWriter{Writer: w, table: table, env: x.env}, nil
}

type checkedWriter struct {
	*cayenne.Writer
	table *catalog.Table
	env   *types.Env
}

func (w *checkedWriter) Insert(rows *vector.Batch) error {
	if _, err := checkRows(w.table, rows, w.env); err != nil {
		return err
	}
	return w.describe(w.Writer.Insert(rows))
}

func (w *checkedWriter) Finish() error { return w.describe(w.Writer.Finish()) }

// describe puts a duplicate key in PostgreSQL's words.
func (w *checkedWriter) describe(err error) error {
	duplicate, ok := errors.AsType[*cayenne.DuplicateKeyError](err)
	if !ok {
		return err
	}
	var names, values []string
	for i, id := range duplicate.Index.Columns {
		column := &w.table.Columns[w.table.Position(id)]
		names = append(names, parse.QuoteIdentifier(column.Name))
		values = append(values, valueText(column.Type, duplicate.Values[i], w.env))
	}
	e := pgerror.New(pgerror.UniqueViolation, `duplicate key value violates unique constraint "%s"`, duplicate.Index.Name).
		WithDetail("Key (%s)=(%s) already exists.", strings.Join(names, ", "), strings.Join(values, ", "))
	e.Schema, e.Table, e.Constraint = w.table.Schema, w.table.Name, duplicate.Index.Name
	return e
}

// checkRows returns the first row that breaks a constraint on its own, with its error.
func checkRows(table *catalog.Table, rows *vector.Batch, env *types.Env) (int, error) {
	first, culprit := rows.Rows, ""
	for i := range table.Columns {
		if v := rows.Columns[i]; table.Columns[i].NotNull && v.NullCount() > 0 {
			for row := 0; row < first; row++ {
				if v.IsNull(row) {
					first, culprit = row, table.Columns[i].Name
				}
			}
		}
	}
	if first == rows.Rows {
		return 0, nil
	}
	e := pgerror.New(pgerror.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`, culprit, table.Name).
		WithDetail("Failing row contains (%s).", rowText(table, rows, first, env))
	e.Schema, e.Table, e.Column = table.Schema, table.Name, culprit
	return first, e
}

// maxShownBytes is how much of each value of a failing row an error shows.
const maxShownBytes = 64

func rowText(table *catalog.Table, rows *vector.Batch, row int, env *types.Env) string {
	values := make([]string, len(table.Columns))
	for i := range values {
		if values[i] = valueText(table.Columns[i].Type, rows.Columns[i].Get(row), env); len(values[i]) > maxShownBytes {
			values[i] = parse.Clip(values[i], maxShownBytes) + "..."
		}
	}
	return strings.Join(values, ", ")
}

func valueText(t *types.Type, value vector.Value, env *types.Env) string {
	if value.IsNull() {
		return "null"
	}
	return t.Text(env, value)
}
