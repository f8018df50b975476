package bind

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

var inTriggerWhen = &clause{name: "trigger WHEN conditions", standalone: "trigger WHEN condition"}

// TriggerCondition binds the WHEN of a table's trigger of some type.
func TriggerCondition(env *types.Env, node *pg_query.Node, table *catalog.Table, kind catalog.TriggerType) (_ *expr.Expr, _ form.Form, err error) {
	defer catch(&err)
	b := newBinder(Config{Env: env}).takeNotes()
	row := func(name string, idOf func(expr.ColumnID) expr.ColumnID) *fromItem {
		fields := lists.Map(table.Columns, func(c catalog.Column) field {
			for len(b.columns) <= int(catalog.NewColumn(c.ID)) {
				b.newColumn(c.Name, c.Type)
			}
			return field{name: c.Name, value: value{Expr: b.declareCollation(expr.Column(idOf(c.ID), c.Type), c.Collation), mod: c.Mod}}
		})
		return b.addItem(&fromItem{name: name, fields: fields, table: table, aliased: true}, nil, "table")
	}
	b.scope.visible = []*fromItem{row("old", catalog.OldColumn), row("new", catalog.NewColumn)}
	condition := b.boolean(b.exprIn(inTriggerWhen, node), "WHEN")
	b.checkTriggerCondition(table, kind)
	return condition, withRowNames(b.formOf(node, types.Bool)), nil
}

func isOfNewRow(id expr.ColumnID) bool { return id == catalog.NewColumn(id/2) }

// checkTriggerCondition refuses the columns that have no value when the trigger fires.
func (b *binder) checkTriggerCondition(table *catalog.Table, kind catalog.TriggerType) {
	uses := map[int32]int{}
	for _, r := range b.references {
		uses[r.at]++
	}
	for _, r := range b.references {
		const message = "%s trigger's WHEN condition cannot reference %s"
		position := table.Position(r.use.Column / 2)
		switch isNew := isOfNewRow(r.use.Column); {
		case r.use.Op != expr.OpColumn || position < 0:
		case !kind.Has(catalog.ForEachRow):
			failAt(r.at, pgerror.InvalidObjectDefinition, message, "statement", "column values")
		case !isNew && kind.Has(catalog.OnInsert):
			failAt(r.at, pgerror.InvalidObjectDefinition, message, "INSERT", "OLD values")
		case isNew && kind.Has(catalog.OnDelete):
			failAt(r.at, pgerror.InvalidObjectDefinition, message, "DELETE", "NEW values")
		case isNew && kind.Has(catalog.Before) && table.Columns[position].Generated != nil:
			err := pgerror.New(pgerror.InvalidObjectDefinition, message, "BEFORE", "NEW generated columns").At(r.at)
			if uses[r.at] > 1 {
				fail(err.WithDetail("A whole-row reference is used and the table contains generated columns."))
			}
			fail(err.WithDetail(`Column "%s" is a generated column.`, table.Columns[position].Name))
		}
	}
}

// withRowNames makes the form of a WHEN name the table's own columns, each after its row.
func withRowNames(f form.Form) (named form.Form) {
	for _, piece := range f {
		switch {
		case piece.Kind != form.Column:
			named = append(named, piece)
		case piece.Column == 0:
			named = append(named, form.Piece{Text: piece.Text + ".*"})
		case isOfNewRow(piece.Column):
			named = append(named, form.Piece{Text: "new."}, form.Piece{Kind: form.Column, Column: piece.Column / 2})
		default:
			named = append(named, form.Piece{Text: "old."}, form.Piece{Kind: form.Column, Column: piece.Column / 2})
		}
	}
	return named
}

// leavesToTrigger reports whether a view has an INSTEAD OF trigger for an action, which is 0 for MERGE.
func leavesToTrigger(view *catalog.Table, action plan.Action) bool {
	return action != 0 && view.HasTrigger(catalog.Instead|action.Operation())
}

// viewTargetRows is scanTarget for a view whose triggers make the changes. Its rows have no addresses.
func (b *binder) viewTargetRows(target *fromItem) (plan.Node, *expr.Expr) {
	var q query
	b.inView(target.table, func(n *pg_query.SelectStmt) { q = b.query(n) })
	p, address := b.project(behindBarrier(target.table, q.node)), b.address(target)
	p.output = append(columnsOf(target.fields), address.Column)
	p.exprs = append(exprsOf(valuesOf(viewFields(target.table, q.fields))), expr.Int8(0))
	return p.node(), address
}

// describeToTriggers gives a Write what only its table's triggers need.
func describeToTriggers(write *plan.Write, target *fromItem) {
	if write.Assigned = target.updated; write.Action != plan.Insert && (target.table.IsView() || write.Mask != 0) {
		write.Old = columnsOf(target.fields)
	}
}
