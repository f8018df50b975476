package deparse

import (
	"reflect"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/sql/parse"
)

// distinctKeys returns the items of GROUP BY, ORDER BY or PARTITION BY, without those that repeat an earlier one.
func (d *deparser) distinctKeys(items []*pg_query.Node, key func(*pg_query.Node) form.Form) (f form.Form) {
	type seenKey struct {
		form   form.Form
		target int
	}
	var seen []seenKey
	for _, node := range items {
		order := node.GetSortBy()
		if order != nil {
			node = order.Node
		}
		k := seenKey{key(node), d.namedTarget(node)}
		if !slices.ContainsFunc(seen, func(other seenKey) bool {
			return (k.target == other.target || min(k.target, other.target) < 0) && reflect.DeepEqual(k.form, other.form)
		}) {
			f, seen = extend(f, when(seen != nil, ", "), k.form, direction(order)), append(seen, k)
		}
	}
	return f
}

// namedTarget returns the output column that an item of ORDER BY, GROUP BY or DISTINCT ON
// gives by name or position, or -1. Such an item is one that the binder did not bind as an expression.
func (d *deparser) namedTarget(node *pg_query.Node) int {
	if d.Values[node] != nil {
		return -1
	} else if ref := node.GetColumnRef(); ref != nil {
		return slices.IndexFunc(d.level.targets, func(t target) bool { return t.name == parse.LastName(ref.Fields) })
	}
	return int(node.GetAConst().GetIval().GetIval()) - 1
}

func (d *deparser) keyTerm(node *pg_query.Node) *term {
	if at := d.namedTarget(node); at >= 0 && at < len(d.level.targets) {
		return d.level.targets[at].term
	}
	return d.term(node)
}

func (d *deparser) groupKey(node *pg_query.Node) form.Form { return d.key(d.keyTerm(node)) }

func (d *deparser) sortKey(node *pg_query.Node) form.Form { return d.orderingKey(d.keyTerm(node)) }

// sortedColumn is the kind of a column in an ordering, until its level's output columns are known.
const sortedColumn form.Kind = "sorted"

func (d *deparser) orderingKey(t *term) form.Form {
	if t.class != variable || len(t.form) != 1 || t.form[0].Item == 0 || d.level.qualifies {
		return d.key(t)
	}
	column := t.form[0]
	column.Kind = sortedColumn
	return form.Form{column}
}

// qualifySorted qualifies, in place, the columns in orderings that would be taken for other output columns.
func (l *level) qualifySorted(f form.Form) {
	for i := range f {
		if piece := &f[i]; piece.Kind == form.Output {
			l.qualifySorted(piece.Body)
		} else if piece.Kind == sortedColumn {
			piece.Kind = form.Column
			piece.Flag = slices.ContainsFunc(l.targets, func(t target) bool { return t.name == piece.Text && !reflect.DeepEqual(t.form, f[i:i+1]) })
		}
	}
}

func isImplicitRow(node *pg_query.Node) bool {
	return node.GetRowExpr().GetRowFormat() == pg_query.CoercionForm_COERCE_IMPLICIT_CAST
}

// flatKeys opens the lists in parentheses among grouping keys.
func flatKeys(nodes []*pg_query.Node) (flat []*pg_query.Node) {
	for _, node := range nodes {
		if isImplicitRow(node) {
			flat = append(flat, flatKeys(node.GetRowExpr().Args)...)
		} else {
			flat = append(flat, node)
		}
	}
	return flat
}

func (d *deparser) groupBy(n *pg_query.SelectStmt) form.Form {
	if keys := allKeys(n.GroupClause); d.OneSet[n] && len(keys) > 0 {
		return d.distinctKeys(keys, d.groupKey)
	}
	return d.groupingSets(flatKeys(n.GroupClause), false)
}

// allKeys returns the keys of a GROUP BY list, in whichever sets they are.
func allKeys(items []*pg_query.Node) (keys []*pg_query.Node) {
	for _, item := range flatKeys(items) {
		if set := item.GetGroupingSet(); set != nil {
			keys = append(keys, allKeys(set.Content)...)
		} else {
			keys = append(keys, item)
		}
	}
	return keys
}

// groupingSets returns the items of GROUP BY or of a grouping set. enclose puts even a single key in parentheses.
func (d *deparser) groupingSets(items []*pg_query.Node, enclose bool) form.Form {
	return list(items, ", ", func(item *pg_query.Node) form.Form {
		switch set := item.GetGroupingSet(); set.GetKind() {
		case pg_query.GroupingSetKind_GROUPING_SET_EMPTY:
			return cat("()")
		case pg_query.GroupingSetKind_GROUPING_SET_ROLLUP, pg_query.GroupingSetKind_GROUPING_SET_CUBE:
			return cat(strings.TrimPrefix(set.Kind.String(), "GROUPING_SET_"), "(", d.groupingSets(set.Content, false), ")")
		case pg_query.GroupingSetKind_GROUPING_SET_SETS:
			if enclose { // sets in sets are the same as their members
				return d.groupingSets(set.Content, true)
			}
			return cat("GROUPING SETS (", d.groupingSets(set.Content, true), ")")
		}
		keys := flatKeys([]*pg_query.Node{item})
		distinct := d.distinctKeys(keys, d.groupKey)
		if !enclose && reflect.DeepEqual(distinct, d.distinctKeys(keys[:1], d.groupKey)) {
			return distinct
		}
		return enclosed(form.Text, distinct)
	})
}
