package bind

import (
	"slices"
	"strings"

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

// clause is a place for expressions, with what it allows.
type clause struct {
	// name is as in "not allowed in WHERE".
	name               string
	aggregates, series bool
	// inWindow marks the parts of a window's definition.
	inWindow bool
	// standalone, if set, is the name in "cannot use subquery in DEFAULT expression".
	standalone string
}

var (
	inSelectList   = &clause{name: "SELECT", aggregates: true, series: true}
	inOrderBy      = &clause{name: "ORDER BY", aggregates: true, series: true}
	inDistinctOn   = &clause{name: "DISTINCT ON", aggregates: true, series: true}
	inWindowKey    = &clause{name: "window definitions", aggregates: true, series: true, inWindow: true}
	inGroupBy      = &clause{name: "GROUP BY", series: true}
	inHaving       = &clause{name: "HAVING", aggregates: true}
	inWhere        = &clause{name: "WHERE"}
	inFilter       = &clause{name: "FILTER"}
	inLimit        = &clause{name: "LIMIT"}
	inOffset       = &clause{name: "OFFSET"}
	inJoin         = &clause{name: "JOIN conditions"}
	inFromQuery    = &clause{name: "FROM clause of their own query level"}
	inFromFunction = &clause{name: "functions in FROM", series: true}
	inSample       = &clause{name: "functions in FROM"}
	inValues       = &clause{name: "VALUES"}
	inInsertRow    = &clause{name: "VALUES", series: true}
	inUpdate       = &clause{name: "UPDATE"}
	inReturning    = &clause{name: "RETURNING"}
	inMergeWhen    = &clause{name: "MERGE WHEN conditions"}
	inIndexKey     = &clause{name: "index expressions", standalone: "index expression"}
	inIndexFilter  = &clause{name: "index predicates", standalone: "index predicate"}
	inDefault      = &clause{name: "DEFAULT expressions", standalone: "DEFAULT expression"}
	inPartitionKey = &clause{name: "partition key expressions", standalone: "partition key expression"}
	inCopyFilter   = &clause{name: "COPY FROM WHERE conditions", standalone: "COPY FROM WHERE condition"}
	inArgument     = &clause{name: "EXECUTE parameters", standalone: "EXECUTE parameter"}
)

// enter makes c the current clause, until the function that it returns is called.
func (b *binder) enter(c *clause) (leave func()) {
	s, outer := b.scope, b.scope.clause
	s.clause = c
	return func() { s.clause = outer }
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

func (s *scope) sees(item *fromItem) bool { return !item.lateralOnly || s.lateral }

// noteUse checks and counts a reference to an item of level s.
func (b *binder) noteUse(s *scope, item *fromItem, at int32) {
	if item.lateralOnly && item.lateralBarred {
		err := pgerror.New(pgerror.InvalidColumnReference, invalidReference, item.name).At(at)
		if item.isTarget {
			fail(err.WithHint(unreachableEntry, item.name))
		}
		fail(err.WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference."))
	}
	if s != b.scope || item.lateralOnly {
		b.correlations++
	}
}

// use returns a field's value as it is written at one place.
func (b *binder) use(f field, at int32) field {
	if use := b.views.onUse[f.Expr]; use != nil {
		f.Expr = use()
	}
	b.notes.column(f.value)
	e := *f.Expr
	f.Expr, f.at = &e, at
	b.references = append(b.references, reference{use: &e, at: at})
	return f
}

// locate returns the place where a column was used.
func (b *binder) locate(use *expr.Expr) int32 {
	for _, r := range b.references {
		if r.use == use || r.use.Any(func(e *expr.Expr) bool { return e == use }) {
			return r.at
		}
	}
	return nowhere
}

func (b *binder) columnRef(n *pg_query.ColumnRef) value {
	at, names := n.Location, parse.Names(n.Fields)
	if b.scope.clause == inDefault {
		failAt(at, pgerror.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	}
	qualifier, name := names[:len(names)-1], names[len(names)-1]
	if len(qualifier) > 0 {
		item := b.qualifiedItem(qualifier, name, at)
		if isStar(n) {
			return b.wholeRow(item, at)
		}
		if f := b.column(item, name, at); f != nil {
			return b.use(*f, at).value
		}
		if call, ok := b.attributeCall(name, b.wholeRow(item, at)); ok {
			return call
		}
		fail(b.missingColumn(qualifier[len(qualifier)-1], name).At(at))
	}
	for s := b.scope; s != nil; s = s.parent {
		if f := b.findColumn(s, name, at); f != nil {
			return b.use(*f, at).value
		}
	}
	item := b.findItem(names, at)
	if item == nil {
		fail(b.missingColumn("", name).At(at))
	}
	return b.wholeRow(item, at)
}

func isStar(n *pg_query.ColumnRef) bool {
	return n != nil && n.Fields[len(n.Fields)-1].GetAStar() != nil
}

// findColumn looks for an unqualified name on one level.
func (b *binder) findColumn(s *scope, name string, at int32) *field {
	if f := b.findOnce(s, name, at, b.spelledColumn); f != nil {
		return f
	}
	return b.findOnce(s, name, at, b.column)
}

func (b *binder) findOnce(s *scope, name string, at int32, column func(*fromItem, string, int32) *field) (found *field) {
	for _, item := range s.visible {
		if item.fieldsHidden || !s.sees(item) {
			continue
		}
		if f := column(item, name, at); f != nil {
			if found != nil {
				failAt(at, pgerror.AmbiguousColumn, ambiguousColumn, name)
			}
			b.noteUse(s, item, at)
			found = f
		}
	}
	return found
}

// respell returns the name of the only dataset's column that name means in another case, or else name.
func respell(fields []field, name string) string {
	spelled := name
	for i := range fields {
		if f := &fields[i]; f.name == name {
			return name
		} else if f.anyCase && f.name != spelled && strings.EqualFold(f.name, name) {
			if spelled != name {
				return name
			}
			spelled = f.name
		}
	}
	return spelled
}

func (item *fromItem) find(name string, at int32) (found *field) {
	for i := range item.fields {
		if item.fields[i].name == name {
			if found != nil {
				failAt(at, pgerror.AmbiguousColumn, ambiguousColumn, name)
			}
			found = &item.fields[i]
		}
	}
	return found
}

// qualifiedItem returns the item that the qualifier of a column, or of a star if column is empty, names.
func (b *binder) qualifiedItem(qualifier []string, column string, at int32) *fromItem {
	if len(qualifier) > 3 {
		if column == "" {
			column = "*"
		}
		failAt(at, pgerror.SyntaxError, tooManyNames, strings.Join(qualifier, ".")+"."+column)
	}
	item := b.findItem(qualifier, at)
	if item == nil {
		fail(b.missingItem(qualifier).At(at))
	}
	return item
}

// findItem resolves a name of one to three parts on the nearest level that has it.
func (b *binder) findItem(names []string, at int32) (found *fromItem) {
	name := names[len(names)-1]
	matches := func(item *fromItem) bool { return item.name == name }
	if len(names) > 1 {
		table := b.tableOrNil(names)
		matches = func(item *fromItem) bool { return item.isTable(table) && !item.aliased }
	}
	for s := b.scope; s != nil && found == nil; s = s.parent {
		for _, item := range s.visible {
			if item.nameHidden || !s.sees(item) || !matches(item) {
				continue
			}
			if found != nil {
				failAt(at, pgerror.AmbiguousAlias, `table reference "%s" is ambiguous`, name)
			}
			b.noteUse(s, item, at)
			found = item
		}
	}
	return found
}

func (item *fromItem) isTable(t *catalog.Table) bool {
	return t != nil && item.table != nil && item.table.OID == t.OID
}

func (b *binder) tableOrNil(names []string) *catalog.Table {
	if b.Catalog == nil {
		return nil
	}
	var parts [3]string
	copy(parts[len(parts)-len(names):], names)
	table, err := b.lookUp(catalog.Name{Database: parts[0], Schema: parts[1], Object: parts[2]})
	if err != nil {
		return nil
	}
	return table
}

// expandStar returns the columns that * or name.* stands for.
func (b *binder) expandStar(n *pg_query.ColumnRef) (fields []field) {
	items := slices.DeleteFunc(slices.Clone(b.scope.visible), func(item *fromItem) bool { return item.fieldsHidden })
	if qualifier := parse.Names(n.Fields[:len(n.Fields)-1]); len(qualifier) > 0 {
		items = []*fromItem{b.qualifiedItem(qualifier, "", n.Location)}
	} else if len(items) == 0 {
		failAt(n.Location, pgerror.SyntaxError, "SELECT * with no tables specified is not valid")
	}
	for _, item := range items {
		for _, f := range item.fields {
			if !f.onlyByName {
				fields = append(fields, b.use(f, n.Location))
			}
		}
	}
	return b.notes.star(n, fields)
}
