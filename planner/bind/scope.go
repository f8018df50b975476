package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// scope is one query level.
type scope struct {
	parent *scope
	depth  int
	// itemCount counts the level's FROM and WITH items.
	itemCount int
	// visible is what names can refer to; items is every FROM item so far, for hints.
	visible, items []*fromItem
	// lateral is set while a FROM item that may see its siblings is being bound.
	lateral bool
	clause  *clause
	ctes    []*cte
	// readsRound is set if a FROM item is the last round of a recursive query.
	readsRound bool
	// carried then has that round's SEARCH and CYCLE columns, which follow the select list.
	carried []field
	// sharesRows is set where SET (a, b) = (SELECT …) may add to assignedRows.
	sharesRows   bool
	assignedRows []assignedRow

	aggregates []*aggregate
	// aggregatesOf has them by their firstColumn.
	aggregatesOf map[expr.ColumnID][]*aggregate
	groupings    []groupingCall
	windows      windowing
	// series holds the location of each set-returning call.
	series []int32

	locking []lockingClause
	marks   []plan.RowMark
	// subqueryLocking is set while a subquery in FROM that a locking clause covers is being bound.
	subqueryLocking plan.Locking
}

// fromItem is a table, subquery, function or join in FROM, or the target of a data change.
type fromItem struct {
	// isOnly is set if a table is named with ONLY.
	isOnly bool
	name   string
	fields []field
	// stored has a relation's columns as they are now, if fields has them as a view's query first saw them.
	stored []field
	// through is set for a target that the statement changes through views.
	through *viewPath
	// table is set for a table; aliased says that name is not its own.
	table   *catalog.Table
	aliased bool
	// scan reads the table on the level at depth, and address is nil until its rows' addresses are needed.
	scan    *plan.Scan
	depth   int
	address *expr.Expr
	// returned is set while a target's RETURNING is being bound. upsertAction is the action of its ON CONFLICT.
	returned     plan.Action
	upsertAction *expr.Expr
	// updated has the table's IDs of the columns of a target that a SET names.
	updated    []expr.ColumnID
	isInserted bool
	// upsertsRemotely is set if another system chooses between inserting and updating.
	upsertsRemotely bool
	isJoin          bool
	// isScalar marks a function's single column, which the item's name stands for too.
	isScalar                    bool
	isTarget, isSubquery, isCTE bool

	// rowType is set for a function that returns a named record type.
	rowType *types.Type
	// written is the item's parse node. nullable says that an outer join may pad it, and witness is then NULL.
	written  *pg_query.Node
	nullable bool
	witness  *field

	nameHidden, fieldsHidden bool
	// lateralOnly is set until the item's FROM clause or join is complete.
	// lateralBarred then makes a reference to it an error.
	lateralOnly, lateralBarred bool
	// masks has what noteMask has recorded, and mask gives a Write that of each row.
	masks []string
	mask  *expr.Expr
}

// addItem records a FROM item, applying its alias. kind names it in errors.
func (b *binder) addItem(item *fromItem, alias *pg_query.Alias, kind string) *fromItem {
	if alias != nil {
		item.name, item.aliased = alias.Aliasname, true
		if len(alias.Colnames) > len(item.fields) {
			failAt(nowhere, pgerror.InvalidColumnReference, `%s "%s" has %d columns available but %d columns specified`,
				kind, item.name, len(item.fields), len(alias.Colnames))
		}
		for i, name := range parse.Names(alias.Colnames) {
			item.fields[i].name = name
		}
	}
	if !item.isJoin {
		for _, f := range slices.Concat(item.stored, item.fields) {
			b.columns[f.Column] = columnInfo{depth: b.scope.depth, item: item, name: f.name}
			if d, ok := b.collations[f.Column]; ok {
				b.collations[f.Column] = d.implicit()
			}
		}
	}
	b.scope.items, item.depth = append(b.scope.items, item), b.scope.depth
	return item
}

func restrictToLateral(items []*fromItem, only, barred bool) {
	for _, item := range items {
		item.lateralOnly, item.lateralBarred = only, barred
	}
}

func checkDistinctNames(left, right []*fromItem) {
	for _, r := range right {
		for _, l := range left {
			if l.name == r.name && !l.nameHidden && !r.nameHidden && !areDifferentTables(l, r) {
				failAt(nowhere, pgerror.DuplicateAlias, `table name "%s" specified more than once`, l.name)
			}
		}
	}
}

// areDifferentTables reports whether qualified names can tell two items apart.
func areDifferentTables(a, b *fromItem) bool {
	return a.table != nil && b.table != nil && !a.aliased && !b.aliased && a.table.OID != b.table.OID
}
