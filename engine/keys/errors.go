package keys

import (
	"fmt"
	"strings"

	"pimento/catalog"
	"pimento/engine/rowcheck"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// about names the constraint that an error concerns.
func about(table *catalog.Table, constraint string, err *pgerror.Error) *pgerror.Error {
	err.Schema, err.Table, err.Constraint = table.Schema, table.Name, constraint
	return err
}

// Duplicate returns the error for a write that gives a second row a key.
func Duplicate(env *types.Env, table *catalog.Table, index *catalog.Index, key []vector.Value) *pgerror.Error {
	err := pgerror.New(pgerror.UniqueViolation, `duplicate key value violates unique constraint "%s"`, index.Name)
	if rowcheck.MayRead(env, table, index.Columns...) { // an expression's 0 asks for the whole table
		err.Detail = "Key " + rowcheck.KeyText(table, index, key, env) + " already exists."
	}
	return about(table, index.Name, err)
}

// violated returns err as the fault of one of an event's rows.
func violated(err *pgerror.Error, rows *vector.Batch, row int) error {
	return &violation{err, changeAt(rows, row)}
}

func keyAt(rows *vector.Batch, row int) []vector.Value {
	values := make([]vector.Value, len(rows.Columns))
	for i, v := range rows.Columns {
		values[i] = v.Get(row)
	}
	return values
}

// keyText shows a row of a foreign key's event, which has no NULL, if the user may read it. Unlike an index's key, its names are not quoted.
func keyText(env *types.Env, table *catalog.Table, columns []expr.ColumnID, rows *vector.Batch, row int) string {
	if !rowcheck.MayRead(env, table, columns...) {
		return "Key"
	}
	var names, values []string
	for i, id := range columns {
		column := &table.Columns[table.Position(id)]
		names, values = append(names, column.Name), append(values, column.Type.Text(env, rows.Columns[i].Get(row)))
	}
	return fmt.Sprintf("Key (%s)=(%s)", strings.Join(names, ", "), strings.Join(values, ", "))
}

func (r *reference) notPresent(rows *vector.Batch, row int) error {
	err := pgerror.New(pgerror.ForeignKeyViolation, `insert or update on table "%s" violates foreign key constraint "%s"`, r.child.Name, r.key.Name)
	if nullCounts(leading(rows, len(r.key.Columns)))[row] > 0 {
		err.Detail = "MATCH FULL does not allow mixing of null and nonnull key values."
	} else {
		err.Detail = fmt.Sprintf(`%s is not present in table "%s".`, keyText(r.Env, r.child, r.key.Columns, rows, row), r.parent.Name)
	}
	if err = about(r.child, r.key.Name, err); r.validating {
		return err
	}
	return violated(err, rows, row)
}

func (r *reference) stillReferenced(rows *vector.Batch, row int) error {
	err := pgerror.New(pgerror.ForeignKeyViolation, `update or delete on table "%s" violates foreign key constraint "%s" on table "%s"`,
		r.parent.Name, r.key.Name, r.child.Name).
		WithDetail(`%s is still referenced from table "%s".`, keyText(r.Env, r.parent, r.key.References, rows, row), r.child.Name)
	return violated(about(r.child, r.key.Name, err), rows, row)
}
