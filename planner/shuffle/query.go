package shuffle

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"pimento/planner/plan"
	"pimento/planner/pushdown"
	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Query is a part of a plan in Trino's SQL.
type Query struct {
	Leaves []Leaf
	// Columns has those of the plan and of the leaves, and Types are those of the part's own.
	Columns *plan.Columns
	Types   []*types.Type
	// text goes on from the leaves' items of its WITH list.
	text    string
	results []result
}

// Leaf is a fragment that the executors serve to Trino, with a column for each of Root's.
type Leaf struct {
	Name    string
	Root    plan.Node
	Columns []Column
}

// Column is one of a Leaf's.
type Column struct {
	Name string
	Encoding
}

// SQL takes a query for the rows of each leaf.
func (q *Query) SQL(leaves []string) string {
	items := make([]string, len(leaves))
	for i, leaf := range q.Leaves {
		items[i] = leaf.Name + " AS (" + leaves[i] + ")"
	}
	return "WITH " + strings.Join(items, ",\n") + q.text
}

// These bound the work on one plan, in which projections can multiply each other's expressions.
const maxSteps, maxExpressionNodes = 20_000, 2_000

type translator struct {
	columns *plan.Columns
	scales  map[expr.ColumnID]scales
	// relations has inputs before their readers.
	relations []*relation
	steps     int
	// hasFailed stays set, and makes all text that is returned worthless. While isTrial is set, no relation gets a column.
	hasFailed, isTrial bool
}

func (t *translator) fail() string {
	t.hasFailed = true
	return ""
}

// Translate returns nil unless Trino can run root. evaluate gives the value of an expression that has one for the whole statement.
// A Sort or a Limit at the root only spares rows, and must be applied to the result again.
func Translate(root plan.Node, columns *plan.Columns, evaluate func(*expr.Expr) (vector.Value, error)) *Query {
	t := &translator{columns: columns.Fork(), scales: map[expr.ColumnID]scales{}}
	var fix func(plan.Node) plan.Node
	fix = func(n plan.Node) plan.Node {
		return n.Map(fix, func(e *expr.Expr) *expr.Expr {
			fixed, ok := pushdown.Fix(e, evaluate)
			t.hasFailed = t.hasFailed || !ok || fixed.IsVolatile() || fixed.HasSubquery()
			return fixed
		})
	}
	root = fix(root)
	t.noteScales(root)
	top, ending := t.top(root)
	q, list := &Query{Columns: t.columns, Types: columns.Types(root.Columns())}, []string{}
	for _, e := range columns.Refs(root.Columns()) {
		c := t.carrier(top, e)
		if q.results, list = append(q.results, result{e.Type, c}), append(list, t.ask(top, e, c)); c.Form == Digits {
			list = append(list, t.ask(top, e, Encoding{Form: Scale}))
		}
	}
	if t.hasFailed {
		return nil
	}
	for _, r := range t.relations {
		if gather, isLeaf := r.node.(*plan.Gather); isLeaf {
			q.Leaves = append(q.Leaves, t.leaf(r, gather))
		} else {
			q.text += ",\n" + r.name + " AS (" + r.sql() + ")"
		}
	}
	q.text += "\n" + selection(list, top.name+ending)
	return q
}

func selection(list []string, from string) string {
	if len(list) == 0 {
		return "SELECT true AS present FROM " + from
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + from
}

// top also returns the query's ORDER BY and LIMIT.
func (t *translator) top(root plan.Node) (*relation, string) {
	switch n := root.(type) {
	case *plan.Limit:
		t.hasFailed = t.hasFailed || n.Offset != nil || n.Ties != nil
		return t.relation(n.Input), limit(plan.Exprs(n))
	case *plan.Sort:
		t.hasFailed = t.hasFailed || n.Bounds == nil
		r, keys := t.relation(n.Input), []string{}
		for _, key := range n.Keys {
			e, direction, nulls := t.columns.Ref(key.Column), " ASC", " NULLS LAST"
			if key.Descending {
				direction = " DESC"
			}
			if key.NullsFirst {
				nulls = " NULLS FIRST"
			}
			keys = append(keys, t.column(r, e, t.comparable(e))+direction+nulls)
		}
		if count := limit(n.Bounds); count != "" && len(keys) > 0 {
			return r, " ORDER BY " + strings.Join(keys, ", ") + count
		}
		return r, ""
	}
	return t.relation(root), ""
}

// limit returns "" unless some bounds add up to a count that Trino takes.
func limit(bounds []*expr.Expr) string {
	var sum int64
	for _, e := range bounds {
		if e.Op != expr.OpConst || e.Value.IsNull() || e.Value.Int() < 0 || e.Value.Int() > math.MaxInt32-sum {
			return ""
		}
		sum += e.Value.Int()
	}
	if len(bounds) == 0 {
		return ""
	}
	return fmt.Sprint(" LIMIT ", sum)
}

func (t *translator) leaf(r *relation, n *plan.Gather) Leaf {
	if len(r.outputs) == 0 {
		t.column(r, expr.True, Encoding{})
	}
	project := &plan.Project{Input: n.Input}
	leaf := Leaf{Name: r.name, Root: project}
	for _, o := range r.outputs {
		project.Output, project.Exprs = append(project.Output, t.columns.New(o.Name, o.expr.Type)), append(project.Exprs, o.expr)
		leaf.Columns = append(leaf.Columns, o.Column)
	}
	return leaf
}

// comparable returns an encoding in which expressions of one type compare as their values do.
func (t *translator) comparable(list ...*expr.Expr) Encoding {
	if plainTypes[list[0].Type] != nil {
		return Encoding{}
	}
	s := exactly(0)
	for _, e := range list {
		s = s.or(t.scalesOf(e))
	}
	if list[0].Type == types.Numeric && s.isKnown {
		return Encoding{Digits, s.most}
	}
	t.hasFailed = t.hasFailed || slices.ContainsFunc(list, func(e *expr.Expr) bool { return e.Type.Unordered })
	return Encoding{Form: Key}
}

// carrier returns an encoding from which the value of e can be had again. Binary holds any value, but only a leaf can make it.
func (t *translator) carrier(r *relation, e *expr.Expr) Encoding {
	binary := Encoding{Form: Binary}
	if plainTypes[e.Type] != nil {
		return Encoding{}
	} else if s := t.scalesOf(e); e.Type == types.Numeric && s.isKnown && !t.canGive(r, e, binary) {
		return Encoding{Digits, s.most}
	}
	return binary
}

func (t *translator) canGive(r *relation, e *expr.Expr, c Encoding) bool {
	defer func(hadFailed, wasTrial bool) { t.hasFailed, t.isTrial = hadFailed, wasTrial }(t.hasFailed, t.isTrial)
	t.isTrial = true
	t.ask(r, e, c)
	return !t.hasFailed
}
