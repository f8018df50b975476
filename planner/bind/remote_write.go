package bind

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	remote "pimento/catalog/source"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// DatasetChooser is a catalog.View that may read or change a dataset at its source, rather than in its copy.
type DatasetChooser interface {
	ChooseDataset(table *catalog.Table, isTarget bool) *catalog.Table
}

func (b *binder) chooseDataset(table *catalog.Table, isTarget bool) *catalog.Table {
	if chooser, ok := b.Catalog.(DatasetChooser); ok && table.Dataset != nil {
		return chooser.ChooseDataset(table, isTarget)
	}
	return table
}

// noteMask records what a row of VALUES or a SET list does to each column of a remote target, whose defaults
// only the other system knows. table is the target's, with the defaults of any views before it.
func (target *fromItem) noteMask(table *catalog.Table, positions []int, values []value, given, others byte) {
	if !target.table.IsRemoteTarget() {
		return
	}
	mask := slices.Repeat([]byte{others}, len(table.Columns))
	for i, v := range values {
		if mask[positions[i]] = given; v.Expr == nil {
			mask[positions[i]] = remote.Defaulted
		}
	}
	for i, column := range table.Columns {
		if mask[i] == remote.Defaulted && column.Default != nil {
			mask[i] = remote.Given
		}
	}
	target.masks = append(target.masks, string(mask))
	target.mask = maskConst(string(mask))
}

// givenMark returns what a mask says of a column to which an INSERT gives a value.
func givenMark(overriding pg_query.OverridingKind) byte {
	switch overriding {
	case pg_query.OverridingKind_OVERRIDING_SYSTEM_VALUE:
		return remote.Forced
	case pg_query.OverridingKind_OVERRIDING_USER_VALUE:
		return remote.Offered
	}
	return remote.Given
}

func maskConst(mask string) *expr.Expr { return expr.Const(types.Text, vector.StringValue(mask)) }

// listMasks gives each row of a VALUES list its own mask.
func (b *binder) listMasks(target *fromItem, node *plan.Values) {
	if target.mask == nil {
		return
	}
	target.mask = b.newColumn("mask", types.Text)
	node.Output = append(node.Output, target.mask.Column)
	for i := range node.Rows {
		node.Rows[i] = append(node.Rows[i], maskConst(target.masks[i]))
	}
}

// remoteConflict is onConflict for a remote target.
func (b *binder) remoteConflict(node *plan.OnConflict, target *fromItem, n *pg_query.InferClause) *plan.RemoteConflict {
	c := &plan.RemoteConflict{Constraint: n.GetConname(), Conditions: node.Conditions, Existing: node.Existing, Proposed: node.Proposed}
	for _, element := range n.GetIndexElems() {
		key := element.GetIndexElem()
		position := -1
		if key.Name != "" { // it may be a view's name for the column
			position = slices.Index(columnsOf(target.fields), b.inferredKey(key, n.Location).value.Column)
		}
		if position < 0 || len(key.Collation)+len(key.Opclass) > 0 || n.WhereClause != nil {
			unsupported(n.Location, "an ON CONFLICT target other than plain columns on a dataset")
		}
		c.Key = append(c.Key, position)
	}
	if node.Update == nil {
		return c
	}
	target.upsertsRemotely = true
	mask := target.masks[len(target.masks)-1]
	if strings.Contains(mask, string(remote.Defaulted)) {
		unsupported(nowhere, "DEFAULT in ON CONFLICT DO UPDATE on a dataset")
	}
	c.Set = make([]*expr.Expr, len(node.Update))
	for i, e := range node.Update {
		if mask[i] == remote.Given {
			c.Set[i] = withoutAssignedModifier(e)
		}
	}
	return c
}
