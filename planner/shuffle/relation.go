package shuffle

import (
	"fmt"
	"slices"
	"strings"

	"pimento/planner/plan"
	"pimento/planner/pushdown"
	"pimento/sql/expr"
	"pimento/sql/types"
)

// relation is a node as an item of the query's WITH list. Its columns are those that it has been asked for, under names that no other has.
type relation struct {
	name   string
	node   plan.Node
	inputs []*relation
	// from is all that follows its SELECT list.
	from    string
	outputs []output
	// groups has an aggregation's GROUP BY, and mark the value of a mark join's column.
	groups []string
	mark   string
}

type output struct {
	Column
	expr *expr.Expr
	sql  string
}

func (r *relation) sql() string {
	list := make([]string, len(r.outputs))
	for i, o := range r.outputs {
		list[i] = o.sql + " AS " + o.Name
	}
	return selection(list, r.from)
}

func (t *translator) relation(n plan.Node) *relation {
	r := &relation{node: n}
	if !plan.Is[*plan.Gather](n) {
		for _, input := range n.Inputs() {
			r.inputs = append(r.inputs, t.relation(input))
		}
	}
	r.name, t.relations = fmt.Sprint("r", len(t.relations)), append(t.relations, r)
	switch n := n.(type) {
	case *plan.Gather:
		t.hasFailed = t.hasFailed || plan.Is[*plan.Write](n.Input)
	case *plan.Project:
		r.from = r.inputs[0].name
	case *plan.Filter:
		r.from = r.inputs[0].name + " WHERE " + t.ask(r.inputs[0], expr.And(n.Conditions...), Encoding{})
	case *plan.Aggregate:
		for _, key := range t.columns.Refs(n.Keys) {
			r.groups = append(r.groups, t.column(r.inputs[0], key, t.comparable(key)))
		}
		if r.from = r.inputs[0].name + " GROUP BY ()"; len(r.groups) > 0 {
			r.from = r.inputs[0].name + " GROUP BY " + strings.Join(r.groups, ", ")
		}
	case *plan.Join:
		t.join(r, n)
	default:
		t.fail()
	}
	return r
}

// HasKey reports whether a join has an equality to shuffle its rows by.
func HasKey(n *plan.Join) bool {
	keys, _ := plan.SplitEqualities(n.On, plan.ColumnSet(n.Left), plan.ColumnSet(n.Right))
	return len(keys.Left) > 0 && !keys.NullsMatch
}

func (t *translator) join(r *relation, n *plan.Join) {
	// A product, as of two small tables, must not keep the joins above it from Trino.
	if !HasKey(n) && (n.Kind != plan.InnerJoin || len(n.On) > 0) {
		t.fail()
	}
	pairs := &relation{node: &plan.Join{Left: n.Left, Right: n.Right}, inputs: r.inputs}
	left, right, on := r.inputs[0].name, r.inputs[1].name, t.compute(pairs, expr.And(n.On...), Encoding{})
	exists := func(side string) string { return "EXISTS (SELECT 1 FROM " + side + " WHERE " + on + ")" }
	switch n.Kind {
	case plan.InnerJoin, plan.LeftJoin, plan.RightJoin, plan.FullJoin:
		r.from = left + " " + strings.ToUpper(n.Kind.String()) + " JOIN " + right + " ON " + on
	case plan.SemiJoin:
		r.from = left + " WHERE " + exists(right)
	case plan.AntiJoin:
		r.from = left + " WHERE NOT " + exists(right)
	case plan.RightSemiJoin:
		r.from = right + " WHERE " + exists(left)
	case plan.RightAntiJoin:
		r.from = right + " WHERE NOT " + exists(left)
	case plan.MarkJoin:
		r.from, r.mark = left, exists(right)
	default:
		t.fail()
	}
}

// ask returns e, which reads r's columns, for the use of r's reader.
func (t *translator) ask(r *relation, e *expr.Expr, c Encoding) string {
	if literal := t.constant(e, c); literal != "" {
		return literal
	}
	return t.column(r, e, c)
}

// constant returns "" unless e, in an encoding, is the same for all rows.
func (t *translator) constant(e *expr.Expr, c Encoding) string {
	if t.steps++; t.hasFailed || t.steps > maxSteps || !canCross(e.Type) {
		return t.fail()
	} else if c.Form == Scale {
		if s := t.scalesOf(e); s.least == s.most {
			return fmt.Sprint(s.most)
		}
	}
	if e.Op != expr.OpConst {
		return ""
	}
	literal, err := c.literal(e.Type, e.Value)
	if err != nil {
		return t.fail()
	}
	return literal
}

// column is ask, but never returns a literal.
func (t *translator) column(r *relation, e *expr.Expr, c Encoding) string {
	if at := slices.IndexFunc(r.outputs, func(o output) bool { return o.Encoding == c && o.expr.Equal(e) }); at >= 0 {
		return r.outputs[at].Name
	}
	o := output{expr: e}
	if !plan.Is[*plan.Gather](r.node) {
		o.sql = t.compute(r, e, c)
	} else if !pushdown.IsPortable(e) || !canCross(e.Type) {
		t.fail()
	}
	if o.Column = (Column{fmt.Sprint(r.name, "c", len(r.outputs)), c}); !t.isTrial {
		r.outputs = append(r.outputs, o)
	}
	return o.Name
}

// compute returns e, which reads r's columns, in terms of those of r's inputs.
func (t *translator) compute(r *relation, e *expr.Expr, c Encoding) string {
	if literal := t.constant(e, c); literal != "" || t.hasFailed {
		return literal
	}
	read := e.Columns()
	switch n := r.node.(type) {
	case *plan.Filter:
		return t.ask(r.inputs[0], e, c)
	case *plan.Project:
		with := map[expr.ColumnID]*expr.Expr{}
		for i, id := range n.Output {
			with[id] = n.Exprs[i]
		}
		return t.ask(r.inputs[0], t.substitute(e, with), c)
	case *plan.Join:
		// A side has no value for the rows in which the join makes it NULL, and that will do only if e is NULL there too.
		switch {
		case read.Within(plan.ColumnSet(n.Left)) && (n.Kind != plan.RightJoin && n.Kind != plan.FullJoin || isStrict(e)) && !read.IsEmpty():
			return t.ask(r.inputs[0], e, c)
		case read.Within(plan.ColumnSet(n.Right)) && (n.Kind != plan.LeftJoin && n.Kind != plan.FullJoin || isStrict(e)) && !read.IsEmpty():
			return t.ask(r.inputs[1], e, c)
		case e.Op == expr.OpColumn && e.Column == n.Mark:
			return r.mark
		}
	case *plan.Aggregate:
		if len(n.Keys) > 0 && read.Within(expr.SetOf(n.Keys...)) {
			name := t.column(r.inputs[0], e, c)
			if slices.Contains(r.groups, name) {
				return name
			}
			return "arbitrary(" + name + ")"
		} else if at := slices.IndexFunc(n.Calls, func(call plan.AggregateCall) bool { return call.Output == e.Column }); at >= 0 && e.Op == expr.OpColumn {
			return t.aggregate(r.inputs[0], n.Calls[at], c)
		}
	}
	return t.takeApart(r, e, c)
}

func (t *translator) substitute(e *expr.Expr, with map[expr.ColumnID]*expr.Expr) *expr.Expr {
	substituted, nodes := e.Substitute(with), 0
	if substituted.Any(func(*expr.Expr) bool { nodes++; return nodes > maxExpressionNodes }) {
		t.fail()
		return e
	}
	return substituted
}

// isStrict reports whether e is sure to be NULL if all its columns are.
func isStrict(e *expr.Expr) bool {
	switch e.Op {
	case expr.OpCall, expr.OpCast, expr.OpCompare, expr.OpNot:
		return (e.Func == nil || e.Func.Strict) && slices.ContainsFunc(e.Args, isStrict)
	case expr.OpIn, expr.OpNullIf:
		return isStrict(e.Args[0])
	}
	return e.Op == expr.OpColumn
}

// aggregate is the allow-list of aggregates. Sums of floats are left out, as they depend on the order of the rows.
func (t *translator) aggregate(input *relation, call plan.AggregateCall, c Encoding) string {
	name, args := call.Func.Name, t.columns.Refs(call.Args)
	if !pushdown.IsPortableAggregate(call) || call.Order != nil || call.Distinct && name != "count" {
		return t.fail()
	}
	var filters []string
	if call.Filter != 0 {
		filters = append(filters, t.ask(input, t.columns.Ref(call.Filter), Encoding{}))
	}
	apply := func(function string, args ...string) string {
		if function += "(" + strings.Join(args, ", ") + ")"; len(filters) > 0 {
			function += " FILTER (WHERE " + strings.Join(filters, " AND ") + ")"
		}
		return function
	}
	switch {
	case name == "count" && len(args) == 0:
		return apply(name, "*")
	case name == "count" && call.Distinct:
		return apply(name, "DISTINCT "+t.ask(input, args[0], t.comparable(args[0])))
	case name == "count":
		return apply(name, t.ask(input, args[0], t.carrier(input, args[0])))
	case name == "bool_and", name == "bool_or", name == "every":
		return apply(name, t.ask(input, args[0], c))
	case name == "min", name == "max":
		if key := t.comparable(args[0]); key.Form != c.Form {
			return apply(name+"_by", t.ask(input, args[0], c), t.ask(input, args[0], key))
		}
		return apply(name, t.ask(input, args[0], c))
	case name != "sum":
	case isInteger(args[0].Type) && c.Form == Plain, args[0].Type == types.Numeric && c.Form == Digits:
		return apply(name, t.ask(input, args[0], c))
	case isInteger(args[0].Type) && c.Form == Digits:
		return apply(name, digitsOfInteger(t.ask(input, args[0], Encoding{}), c))
	case args[0].Type == types.Numeric && c.Form == Scale:
		filters = append(filters, t.ask(input, args[0], t.comparable(args[0]))+" IS NOT NULL")
		return apply("max", t.ask(input, args[0], c))
	}
	return t.fail()
}
