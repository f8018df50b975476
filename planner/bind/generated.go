package bind

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

var inGeneration = &clause{name: "column generation expressions", standalone: "column generation expression"}

// Generation binds the expression of a generated column of table, with the
// column's type and modifier. It names table's columns by their persistent IDs.
func Generation(env *types.Env, node *pg_query.Node, table *catalog.Table, column *catalog.Column) (_ *expr.Expr, _ form.Form, err error) {
	defer catch(&err)
	b := newTableBinder(env, table).takeNotes()
	v := b.exprIn(inGeneration, node)
	for _, id := range v.Columns().List() {
		if used := &table.Columns[table.Position(id)]; used.Generated != nil {
			use := b.findUse(v.Expr, func(info columnInfo) bool { return info.item != nil && info.name == used.Name })
			fail(pgerror.New(pgerror.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, used.Name).
				WithDetail("A generated column cannot reference another generated column.").At(b.locate(use)))
		}
	}
	if !b.isImmutable(v.Expr) {
		failAt(nowhere, pgerror.InvalidObjectDefinition, "generation expression is not immutable")
	}
	if !isUntyped(v.Expr) {
		v.at = nowhere
	}
	return b.assign(markWritten(v), column, "default expression"), b.formOf(node, column.Type), nil
}

// generate recomputes the generated columns of a row that p outputs, in the table's order, and returns the projection that then does.
func (b *binder) generate(p *projection, table *catalog.Table, row []expr.ColumnID) *projection {
	var inputs map[expr.ColumnID]*expr.Expr
	for i, column := range table.Columns {
		if column.Generated == nil || table.InterceptsRows() { // it then follows the triggers
			continue
		}
		if inputs == nil {
			p, inputs = b.extend(p.node()), map[expr.ColumnID]*expr.Expr{}
			for j, id := range row {
				inputs[table.Columns[j].ID] = b.statement.Columns.Ref(id)
			}
		}
		row[i] = p.add(column.Name, b.adopt(column.Generated, inputs)).Column
	}
	return p
}

// checkUpdatable refuses a value other than DEFAULT for a column that makes its own.
func checkUpdatable(column *catalog.Column) {
	if detail := generatedAlways(column); detail != "" {
		fail(pgerror.New(pgerror.GeneratedAlways, `column "%s" can only be updated to DEFAULT`, column.Name).WithDetail(detail, column.Name))
	}
}

// generatedAlways returns the detail of the error for a value in a column that makes its own, or else nothing.
func generatedAlways(column *catalog.Column) string {
	switch {
	case column.Generated != nil:
		return `Column "%s" is a generated column.`
	case column.Identity == catalog.IdentityAlways:
		return `Column "%s" is an identity column defined as GENERATED ALWAYS.`
	}
	return ""
}

// ignores reports whether an INSERT uses a column's default whatever value it gives.
func (c *insertColumns) ignores(column *catalog.Column) bool {
	return column.Identity != "" && c.overriding == pg_query.OverridingKind_OVERRIDING_USER_VALUE
}

// checkInsertable is checkUpdatable for an INSERT.
func (c *insertColumns) checkInsertable(column *catalog.Column) {
	detail := generatedAlways(column)
	if detail == "" || column.Identity != "" && c.overriding == pg_query.OverridingKind_OVERRIDING_SYSTEM_VALUE {
		return
	}
	err := pgerror.New(pgerror.GeneratedAlways, `cannot insert a non-DEFAULT value into column "%s"`, column.Name).WithDetail(detail, column.Name)
	if column.Identity != "" {
		err.Hint = "Use OVERRIDING SYSTEM VALUE to override."
	}
	fail(err)
}
