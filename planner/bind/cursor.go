package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// keyedScan is a table in the FROM list of a cursor's query, with what identifies its rows.
type keyedScan struct {
	item *fromItem
	key  []*expr.Expr
}

// rowKey returns a table's primary key, or else the column of its rows' addresses.
func rowKey(item *fromItem, address func() *expr.Expr) (key []*expr.Expr) {
	primary := item.table.PrimaryKey()
	if primary == nil {
		return []*expr.Expr{address()}
	}
	for _, position := range item.table.Positions(primary.Columns) {
		key = append(key, item.fields[position].Expr)
	}
	return key
}

// noteCursorScan remembers a table on whose rows the cursor may be positioned.
func (b *binder) noteCursorScan(item *fromItem) {
	if !b.ForCursor || b.scope.depth != 1 || item.table.Sequence != nil || item.table.CheckNotSystem() != nil || item.table.IsRemote() || item.table.FallsBack() {
		return
	}
	b.cursorScans = append(b.cursorScans, keyedScan{item, rowKey(item, func() *expr.Expr { return b.address(item) })})
}

// addRowKeys gives a cursor's query hidden fields for WHERE CURRENT OF: the keys of the
// tables that it locks, or else that of its only table if each of its rows is one of that table.
func (b *binder) addRowKeys(s *selection, n *pg_query.SelectStmt) {
	if len(b.cursorScans) == 0 || b.scope.depth != 1 {
		return
	}
	isSimple := len(n.FromClause) == 1 && n.FromClause[0].GetRangeVar() != nil && n.DistinctClause == nil && n.GroupClause == nil &&
		n.HavingClause == nil && len(b.scope.aggregates)+len(b.scope.series) == 0
	shown := s.visible
	for _, scanned := range b.cursorScans {
		if b.scope.lockingOf(scanned.item.name).Strength == 0 && (!isSimple || len(b.scope.locking) > 0) {
			continue
		}
		key := plan.RowKey{Table: scanned.item.table}
		for _, column := range scanned.key {
			key.Fields = append(key.Fields, len(s.targets))
			s.targets = append(s.targets, field{name: "key", value: value{Expr: column, mod: types.NoMod}})
		}
		b.statement.RowKeys, s.visible = append(b.statement.RowKeys, key), len(s.targets)
	}
	b.leaveLocksToCursor(s)
	b.statement.Hidden = s.visible - shown
}

// leaveLocksToCursor lets rows be locked as they are fetched. That needs a primary key
// by which to find a row that has changed, and no limit that a skipped row would count against.
func (b *binder) leaveLocksToCursor(s *selection) {
	marks, keys := b.scope.marks, b.statement.RowKeys
	if len(marks) == 0 || len(marks) != len(b.statement.Locks) || len(marks) != len(keys) || s.count != nil || s.offset != nil ||
		slices.ContainsFunc(keys, func(k plan.RowKey) bool { return k.Table.PrimaryKey() == nil }) {
		return
	}
	only := &plan.Filter{Input: s.input}
	for i, mark := range marks {
		keys[i].Address = len(s.targets)
		s.targets = append(s.targets, field{name: "address", value: value{Expr: b.statement.Columns.Ref(mark.RowID), mod: types.NoMod}})
		for _, place := range keys[i].Fields {
			if column, n := s.targets[place].Expr, len(only.Conditions); n < len(b.OnlyKeys) {
				only.Conditions = append(only.Conditions, expr.Compare(function.Equal, column, expr.Const(column.Type, b.OnlyKeys[n])))
			}
		}
	}
	if s.visible = len(s.targets); b.OnlyKeys != nil {
		s.input = only
	} else {
		b.scope.marks, b.statement.LocksLate = nil, true
	}
}

// currentOf filters a target's rows down to the one on which a cursor is.
func (b *binder) currentOf(n *pg_query.CurrentOfExpr, input plan.Node, target *fromItem, address *expr.Expr) plan.Node {
	if b.CurrentOf == nil {
		unsupported(nowhere, "WHERE CURRENT OF in this place")
	}
	if target.shown().table.IsView() {
		failAt(nowhere, pgerror.FeatureNotSupported, "WHERE CURRENT OF on a view is not implemented")
	}
	b.statement.ReadCursor = true
	values, err := b.CurrentOf(n.CursorName, target.table)
	if err != nil {
		fail(pgerror.From(err))
	}
	filter := &plan.Filter{Input: input}
	for i, column := range rowKey(target, func() *expr.Expr { return address }) {
		current := expr.Null(column.Type)
		if values != nil {
			current = expr.Const(column.Type, values[i])
		}
		filter.Conditions = append(filter.Conditions, expr.Compare(function.Equal, column, current))
	}
	return filter
}
