package optimize

import (
	"slices"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/aggregate"
)

// tableRows is a node that only filters and projects one table. Its expressions
// read the table's columns by their persistent IDs, and are in a form that can be compared.
type tableRows struct {
	table  *catalog.Table
	filter []*expr.Expr
	// values has each column of the node, apart from a row's address.
	values map[expr.ColumnID]*expr.Expr
}

// maxRestatedNodes bounds an expression once the projections under it are written into it.
const maxRestatedNodes = 1 << 14

// asTableRows takes a node that has an OnlyScan. It returns nil if the node depends on more than its table and parameters.
func (o *optimizer) asTableRows(n plan.Node) (rows *tableRows) {
	if leaf, ok := n.(*plan.Scan); ok {
		rows = &tableRows{table: leaf.Table, values: map[expr.ColumnID]*expr.Expr{}}
		for i, position := range leaf.Positions {
			if position != scan.RowID {
				rows.values[leaf.Output[i]] = expr.Column(leaf.Table.Columns[position].ID, leaf.Table.Columns[position].Type)
			}
		}
	} else if rows = o.asTableRows(n.Inputs()[0]); rows == nil {
		return nil
	}
	list := plan.Exprs(n)
	for i, e := range list {
		if list[i] = o.restated(e, rows.values); list[i] == nil {
			return nil
		}
	}
	if project, ok := n.(*plan.Project); ok {
		rows.values = mapping(project.Output, list)
	} else {
		rows.filter = append(rows.filter, conjuncts(list)...)
	}
	return rows
}

// restated writes values into e, and takes out whatever may differ between two bindings of one text. It may return nil.
func (o *optimizer) restated(e *expr.Expr, values map[expr.ColumnID]*expr.Expr) *expr.Expr {
	isUnknown := func(id expr.ColumnID) bool { return values[id] == nil }
	if isCostly(e) || e.Any((*expr.Expr).IsRoutineCall) || slices.ContainsFunc(e.Columns().List(), isUnknown) {
		return nil
	}
	isLarge := false
	e = e.Rewrite(func(n *expr.Expr) *expr.Expr {
		if n.Op == expr.OpLet && !isLarge {
			n = n.Args[1].Substitute(map[expr.ColumnID]*expr.Expr{n.Column: n.Args[0]})
			isLarge = n.Any(exceeds(maxRestatedNodes))
		}
		return n
	})
	if isLarge {
		return nil
	} else if e = e.Substitute(values); e.Any(exceeds(maxRestatedNodes)) {
		return nil
	}
	return o.simplified(e).Rewrite(func(n *expr.Expr) *expr.Expr {
		switch {
		case n.Op == expr.OpCast && n.Func == nil && n.Type == n.Args[0].Type:
			return n.Args[0]
		case n.Collation != 0:
			plain := *n
			plain.Collation = 0
			return &plain
		case n.Value.Kind.IsDecimal():
			narrowest := vector.New(n.Type.Kind)
			narrowest.PushNumber(n.Value.Number())
			return expr.Const(n.Type, narrowest.Get(0))
		}
		return n
	})
}

var measureKinds = map[string]aggregate.Kind{"count": aggregate.Count, "sum": aggregate.Sum, "avg": aggregate.Sum, "min": aggregate.Min, "max": aggregate.Max}

// measureKind returns what must be kept for a function, or nothing.
func measureKind(f *function.Def) aggregate.Kind {
	if f.Routine != 0 {
		return ""
	}
	return measureKinds[f.Name]
}

// Unmaintainable is the error for a part of a query that cannot be kept up.
func Unmaintainable(format string, args ...any) *pgerror.Error {
	return pgerror.Unsupported(format+" in a maintained aggregate", args...).
		WithHint("It can have count, sum, avg, min and max of one table's rows, with WHERE and GROUP BY.")
}

// DefineAggregate returns what must be maintained to answer a bound query of one table.
func DefineAggregate(statement *plan.Statement, env *types.Env) (*aggregate.Definition, error) {
	node, err := aggregationOf(statement.Root)
	if err != nil {
		return nil, err
	}
	rows := (&optimizer{Options: Options{Env: env}}).asTableRows(node.Input)
	if rows == nil {
		return nil, Unmaintainable("a system column, or an expression of more than %d parts,", maxRestatedNodes)
	}
	d := &aggregate.Definition{Filter: rows.filter}
	for _, key := range node.Keys {
		if value := rows.values[key]; value == nil {
			return nil, Unmaintainable("a system column")
		} else if !slices.ContainsFunc(d.Keys, value.Equal) {
			d.Keys = append(d.Keys, value)
		}
	}
	for _, call := range node.Calls {
		if err := addMeasure(d, call, rows); err != nil {
			return nil, err
		}
	}
	for _, e := range d.Exprs() {
		if e.Any(func(n *expr.Expr) bool { err = checkImmutable(n); return err != nil }) {
			return nil, err
		}
	}
	return d, nil
}

// aggregationOf returns the Aggregate of a plan that does no more than that to one table.
func aggregationOf(root plan.Node) (node *plan.Aggregate, _ error) {
	for n := root; ; n = n.Inputs()[0] {
		for _, e := range plan.Exprs(n) {
			if err := checkRepeatable(e); err != nil {
				return nil, err
			}
		}
		switch n := n.(type) {
		case *plan.Project, *plan.Filter:
		case *plan.Aggregate:
			node = n
		case *plan.Scan:
			if node == nil {
				return nil, Unmaintainable("a query without aggregate functions or GROUP BY")
			}
			return node, nil
		case *plan.GroupingSets:
			return nil, Unmaintainable("GROUPING SETS, ROLLUP or CUBE")
		case *plan.Window:
			return nil, Unmaintainable("a window function")
		case *plan.Expand:
			return nil, Unmaintainable("a set-returning function")
		default:
			return nil, Unmaintainable("a query of this form")
		}
	}
}

func checkRepeatable(e *expr.Expr) (err error) {
	e.Any(func(n *expr.Expr) bool {
		switch {
		case n.Op == expr.OpSubquery:
			err = Unmaintainable("a subquery")
		case n.IsRoutineCall(): // a commit has no session to run it in
			err = Unmaintainable("the user's function %s", n.Func.Name)
		case n.Func != nil && n.Func.Volatility == function.Volatile:
			err = checkImmutable(n)
		}
		return err != nil
	})
	return err
}

// checkImmutable looks at one node.
func checkImmutable(n *expr.Expr) error {
	switch {
	case n.Func == nil:
	case n.Op == expr.OpCast && (n.Func.Volatility != function.Immutable || n.Type.Domain != nil):
		return Unmaintainable("the cast from %s to %s, which is not immutable,", n.Args[0].Type, n.Type)
	case n.Func.Volatility != function.Immutable:
		return Unmaintainable("the function %s, which is not immutable,", n.Func.Name)
	}
	return nil
}

func addMeasure(d *aggregate.Definition, call plan.AggregateCall, rows *tableRows) error {
	m := aggregate.Measure{Kind: measureKind(call.Func)}
	switch {
	case m.Kind == "":
		return Unmaintainable("the aggregate function %s", call.Func.Name)
	case call.Distinct:
		return Unmaintainable("%s(DISTINCT …)", call.Func.Name)
	case call.Filter != 0:
		return Unmaintainable("an aggregate function with FILTER")
	case len(call.Order) > 0:
		return Unmaintainable("an aggregate function with ORDER BY")
	case len(call.Args) == 0:
		return nil
	}
	if m.Arg = rows.values[call.Args[0]]; m.Arg == nil {
		return Unmaintainable("a system column")
	} else if m.Kind == aggregate.Sum && !aggregate.CanSum(m.Arg.Type) {
		return Unmaintainable("%s(%s)", call.Func.Name, m.Arg.Type)
	}
	if findMeasure(d, m.Kind, m.Arg) >= 0 {
		return nil
	} else if at := findMeasure(d, aggregate.Count, m.Arg); at >= 0 && d.Measures[at].Kind == aggregate.Count {
		d.Measures[at] = m
	} else {
		d.Measures = append(d.Measures, m)
	}
	return nil
}

// findMeasure returns the place of one that has what is wanted of an argument, or -1.
func findMeasure(d *aggregate.Definition, kind aggregate.Kind, arg *expr.Expr) int {
	return slices.IndexFunc(d.Measures, func(m aggregate.Measure) bool { return (m.Kind == kind || kind == aggregate.Count) && m.Arg.Equal(arg) })
}
