package pushdown

import (
	"slices"
	"strings"

	"pimento/catalog/source"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
)

// Conflict returns an ON CONFLICT clause for the system that has a table. What reads no column is computed here.
func (r *Remote) Conflict(n *plan.RemoteConflict, table *source.Table) (*source.Conflict, error) {
	c := &source.Conflict{Constraint: n.Constraint}
	for _, position := range n.Key {
		c.Key = append(c.Key, table.Columns[position].Name)
	}
	r.anchor, r.names = table, map[expr.ColumnID]string{}
	for i, id := range n.Existing {
		column := table.Columns[i]
		name := `"` + strings.ReplaceAll(column.Name, `"`, `""`) + `"`
		for id, sql := range map[expr.ColumnID]string{id: "t." + name, n.Proposed[i]: "excluded." + name} {
			if r.names[id] = sql; isComputed(column.Type) {
				r.names[id] = collated(sql+"::pg_catalog."+column.Type.Name, column.Type)
			}
		}
	}
	for i, e := range n.Set {
		switch {
		case e == nil:
		case e.Op == expr.OpColumn && e.Column == n.Proposed[i]:
			c.Set = append(c.Set, source.Assignment{Column: i})
		case e.Op == expr.OpCast && len(e.Args) == 1 && slices.Contains(textTypes, e.Type) && slices.Contains(textTypes, e.Args[0].Type):
			c.Set = append(c.Set, source.Assignment{Column: i, Value: r.conflictExpr(e.Args[0])}) // the assignment casts it
		default:
			c.Set = append(c.Set, source.Assignment{Column: i, Value: r.conflictExpr(e)})
		}
	}
	c.Where = lists.Join(n.Conditions, " AND ", r.conflictExpr)
	return c, r.err
}

func (r *Remote) conflictExpr(e *expr.Expr) string {
	visible := expr.ColumnSet{}
	for id := range r.names {
		visible.Add(id)
	}
	e = e.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpColumn || e.Op == expr.OpSubquery || e.IsVolatile() || slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.Op != expr.OpConst }) {
			return e
		} else if value, err := r.Evaluate(e); err == nil {
			return expr.Const(e.Type, value.Clone())
		}
		return e
	})
	if server, takesSQL := r.anchor.Source.(source.SQL); takesSQL && e.Op == expr.OpConst {
		value, _ := r.Evaluate(e)
		return server.Literal(e.Type, value)
	} else if takesSQL && isAllowed(e, visible) {
		return r.expr(e)
	}
	r.fail(pgerror.Unsupported("an expression in ON CONFLICT DO UPDATE that cannot be sent to a dataset's source").WithHint("Use MERGE."))
	return ""
}
