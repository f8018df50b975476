package bind

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// whyReadOnly says what keeps rows from being changed through a view with a query and its plan, or returns nothing.
func (b *binder) whyReadOnly(n *pg_query.SelectStmt, node plan.Node) string {
	const notSingle = "that do not select from a single table or view"
	var obstacle string
	switch {
	case n.DistinctClause != nil:
		obstacle = "containing DISTINCT"
	case n.GroupClause != nil:
		obstacle = "containing GROUP BY"
	case n.HavingClause != nil:
		obstacle = "containing HAVING"
	case n.Larg != nil:
		obstacle = "containing UNION, INTERSECT, or EXCEPT"
	case n.WithClause != nil:
		obstacle = "containing WITH"
	case n.LimitCount != nil || n.LimitOffset != nil:
		obstacle = "containing LIMIT or OFFSET"
	case len(n.FromClause) == 1 && n.FromClause[0].GetRangeTableSample() != nil:
		obstacle = "containing TABLESAMPLE"
	case len(n.FromClause) != 1 || n.FromClause[0].GetRangeVar() == nil || b.notes.Sources[n.FromClause[0]].Table.Sequence != nil ||
		b.notes.Sources[n.FromClause[0]].Table.IsMaterialized():
		obstacle = notSingle
	default:
		for ; len(node.Inputs()) > 0; node = node.Inputs()[0] {
			switch node.(type) {
			case *plan.Project, *plan.Filter, *plan.Sort, *plan.LockRows:
			case *plan.Aggregate:
				obstacle = "that return aggregate functions"
			case *plan.Expand:
				obstacle = "that return set-returning functions"
			default:
				obstacle = "that return window functions"
			}
		}
	}
	if obstacle == "" {
		return ""
	}
	return "Views " + obstacle + " are not automatically updatable."
}

// viewPath is the views through which a statement changes a table.
type viewPath struct {
	// views starts with the one that the statement names. Each selects from the next, and the last from table.
	views []*catalog.Table
	table *catalog.Table
	// face is what the statement sees in place of the table.
	face *fromItem
	// conditions has the WHERE of each of views, over the table's row.
	conditions [][]*expr.Expr
}

var changeWords = map[plan.Action]struct{ verb, gerund, command, onColumn string }{
	plan.Insert: {"insert into", "inserting into", "INSERT", "insert into"},
	plan.Update: {"update", "updating", "UPDATE", "update"},
	plan.Delete: {"delete from", "deleting from", "DELETE", ""},
}

// pathThrough follows a view down to its table. action is 0 for MERGE.
func (b *binder) pathThrough(view *catalog.Table, action plan.Action) *viewPath {
	if action == 0 {
		fail(pgerror.New(pgerror.FeatureNotSupported, `cannot execute MERGE on relation "%s"`, view.Name).
			WithDetail("This operation is not supported for views."))
	}
	p := &viewPath{}
	for p.table = view; p.table.IsView() && !leavesToTrigger(p.table, action); p.table = b.Catalog.TableByOID(view.Database, view.View.Base) {
		view = p.table
		checkNotOpen(p.views, view)
		if reason := view.View.WhyReadOnly(action != plan.Delete); reason != "" {
			w := changeWords[action]
			fail(pgerror.New(pgerror.ObjectNotInPrerequisiteState, `cannot %s view "%s"`, w.verb, view.Name).WithDetail("%s", reason).
				WithHint("To enable %s the view, provide an INSTEAD OF %s trigger or an unconditional ON %[2]s DO INSTEAD rule.", w.gerund, w.command))
		}
		p.views = append(p.views, view)
	}
	return p
}

// targetThrough returns the path's table as a target, for whose columns the first view's stand.
func (b *binder) targetThrough(p *viewPath, alias *pg_query.Alias) *fromItem {
	target := b.tableItem(b.chooseDataset(p.table, true), nil)
	target.through = p
	b.needToReadTarget(target, target.fields)
	b.scope.items = slices.DeleteFunc(b.scope.items, func(item *fromItem) bool { return item == target })
	p.face = &fromItem{name: p.views[0].Name, table: p.views[0], isJoin: true, isTarget: true}
	p.face.fields, p.conditions = b.rowThrough(p.views, p.table, target.fields)
	b.addItem(p.face, alias, "table")
	return target
}

// rowThrough returns the first view's columns, and each view's conditions, over a row of the table below them all.
func (b *binder) rowThrough(views []*catalog.Table, table *catalog.Table, row []field) (fields []field, conditions [][]*expr.Expr) {
	below, fields := table, row
	if len(views) > 1 {
		below = views[1]
		fields, conditions = b.rowThrough(views[1:], table, row)
	}
	b.inView(views[0], func(n *pg_query.SelectStmt) {
		b.scope.depth++
		item := &fromItem{table: below, fields: fields, isJoin: true}
		b.scope.visible = []*fromItem{b.addItem(item, b.asPinned(item, n.FromClause[0].GetRangeVar().Alias), "table")}
		fields = b.targets(inSelectList, n.TargetList)
		for i := range fields {
			fields[i].value = b.resolved(fields[i].value)
		}
		conditions = slices.Insert(conditions, 0, b.conditions(inWhere, "WHERE", n.WhereClause))
	})
	if b.views.onUse == nil {
		b.views.onUse = map[*expr.Expr]func() *expr.Expr{}
	}
	fields = viewFields(views[0], fields)
	for i := range fields {
		own := *fields[i].Expr
		fields[i].Expr = &own
		b.views.onUse[&own] = func() *expr.Expr {
			b.need(views[0], catalog.Select, views[0].Columns[i].ID)
			if !own.Any(func(e *expr.Expr) bool { return e.Op == expr.OpSubquery || e.Op == expr.OpLet }) {
				return &own
			}
			// The columns that it defines can be in the plan only once.
			open := b.views.open
			defer func() { b.views.open = open }()
			b.views.open = nil
			again, _ := b.rowThrough(views, table, row)
			return again[i].Expr
		}
	}
	return fields, conditions
}

// shown returns the item by which a statement's expressions refer to its target.
func (item *fromItem) shown() *fromItem {
	if item.through != nil {
		return item.through.face
	}
	return item
}

// shownRow returns the columns that shown has over another row of the target's table.
func (b *binder) shownRow(target *fromItem, row []field) []field {
	if p := target.through; p != nil {
		row, _ = b.rowThrough(p.views, p.table, row)
	}
	return row
}

// visibleRows keeps those of the table's rows that the views show. p may be nil.
func (p *viewPath) visibleRows(node plan.Node) plan.Node {
	if p != nil {
		for i, view := range slices.Backward(p.views) {
			node = behindBarrier(view, plan.Filtered(node, p.conditions[i]))
		}
	}
	return node
}

// basePosition returns the place in the table of one of the first view's columns, or else why it has none.
func (p *viewPath) basePosition(position int, action plan.Action) (int, *pgerror.Error) {
	for i, view := range p.views {
		id := view.View.BaseColumns[position]
		if id <= 0 {
			kind := "are not columns of their base relation"
			if id < 0 {
				kind = "refer to system columns"
			}
			return 0, pgerror.New(pgerror.FeatureNotSupported, `cannot %s column "%s" of view "%s"`, changeWords[action].onColumn,
				view.Columns[position].Name, view.Name).WithDetail("View columns that %s are not updatable.", kind)
		}
		below := p.table
		if i+1 < len(p.views) {
			below = p.views[i+1]
		}
		position = below.Position(id)
	}
	return position, nil
}

// assigned returns the target's table with the defaults that apply through its views, and a
// list of assigned columns under that table's names.
func (item *fromItem) assigned(list []*pg_query.Node, action plan.Action) (*catalog.Table, []*pg_query.Node) {
	p := item.through
	if p == nil && item.stored != nil {
		return item.table, lists.Map(list, item.asNamedNow)
	} else if p == nil {
		return item.table, list
	}
	table := p.table.Clone()
	for i := range table.Columns {
		if action == plan.Update { // as in PostgreSQL, DEFAULT is then the view's own or NULL
			table.Columns[i].Default = nil
		}
	}
	for i, view := range slices.Backward(p.views) {
		rest := viewPath{views: p.views[i:], table: p.table}
		for at, column := range view.Columns {
			if position, err := rest.basePosition(at, action); err == nil && column.Default != nil && (action == plan.Insert || i == 0) {
				table.Columns[position].Default = column.Default
			}
		}
	}
	return table, lists.Map(list, func(node *pg_query.Node) *pg_query.Node {
		n := node.GetResTarget()
		position, err := p.basePosition(targetPosition(p.views[0], &pg_query.ResTarget{Name: n.Name, Location: n.Location}), action)
		if err != nil {
			fail(err)
		}
		return &pg_query.Node{Node: &pg_query.Node_ResTarget{ResTarget: &pg_query.ResTarget{
			Name: table.Columns[position].Name, Indirection: n.Indirection, Val: n.Val, Location: n.Location}}}
	})
}

// leadingPositions returns the places in the table of the first view's columns, up to one that takes no value, and why that does not.
func (p *viewPath) leadingPositions() (positions []int, _ *pgerror.Error) {
	for i := range p.views[0].Columns {
		position, err := p.basePosition(i, plan.Insert)
		if err != nil {
			return positions, err
		} else if slices.Contains(positions, position) {
			return positions, pgerror.New(pgerror.SyntaxError, `multiple assignments to same column "%s"`, p.table.Columns[position].Name)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

// checkOptions makes a Write fail on a new row that a view WITH CHECK OPTION would not show.
func (b *binder) checkOptions(write *plan.Write, target *fromItem) (node plan.Node) {
	node, p := write, target.through
	if p == nil || write.Values == nil || !slices.ContainsFunc(p.views, func(v *catalog.Table) bool { return v.View.Option(catalog.CheckOption) != "" }) {
		return node
	}
	row := slices.Clone(target.fields)
	for i, id := range write.Values {
		row[i].Expr = b.statement.Columns.Ref(id)
	}
	_, conditions := b.rowThrough(p.views, p.table, row)
	cascaded := slices.IndexFunc(p.views, func(v *catalog.Table) bool { return v.View.Option(catalog.CheckOption) == "cascaded" })
	for i, view := range slices.Backward(p.views) {
		if len(conditions[i]) > 0 && (view.View.Option(catalog.CheckOption) != "" || cascaded >= 0 && cascaded < i) {
			violation := expr.Call(checkOptionViolation(view.Name, p.table), exprsOf(valuesOf(row))...)
			node = plan.Filtered(node, []*expr.Expr{expr.Case(expr.And(conditions[i]...), expr.True, violation)})
		}
	}
	return node
}

// limitedReader is a session whose user may be barred from the values that an error would show.
type limitedReader interface {
	MayRead(table *catalog.Table, columns ...expr.ColumnID) bool
}

// maxShownBytes is how much of a value an error shows.
const maxShownBytes = 64

// checkOptionViolation returns a function that fails on the row that it is given.
func checkOptionViolation(view string, table *catalog.Table) *function.Def {
	return &function.Def{Name: "violates_check_option", Args: function.Args(types.Any), Variadic: true, Result: types.Bool, Volatility: function.Volatile,
		Kernel: func(c *function.Call) error {
			err := pgerror.New(pgerror.WithCheckOptionViolation, `new row violates check option for view "%s"`, view)
			if reader, ok := c.Env.Session.(limitedReader); ok && !reader.MayRead(table, table.ColumnIDs()...) {
				return err
			}
			values := make([]string, len(c.Args))
			for i, arg := range c.Args {
				values[i] = shownValue(c.Env, c.ArgTypes[i], arg.Get(0))
			}
			return err.WithDetail("Failing row contains (%s).", strings.Join(values, ", "))
		}}
}

func shownValue(env *types.Env, t *types.Type, v vector.Value) string {
	if v.IsNull() {
		return "null"
	} else if text := t.Text(env, v); len(text) > maxShownBytes {
		return parse.Clip(text, maxShownBytes) + "..."
	} else {
		return text
	}
}
