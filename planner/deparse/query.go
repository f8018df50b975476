package deparse

import (
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/types"
)

// level is one query level.
type level struct {
	parent *level
	items  []*item
	// qualifies says that columns are printed with their items' names.
	qualifies bool
	// uses counts the references to the level's columns.
	uses    int
	targets []target
	// merged has the names in the level's USING lists. mergedBare says that one is printed without an item, so no other column may have it.
	merged     []string
	mergedBare bool
}

type target struct {
	*term
	name string
}

// outputs says how a query's output columns are used.
type outputs struct {
	// viewColumns is set if they are a view's.
	viewColumns []string
	// visible says that their names matter.
	visible bool
	// untyped says that literals stay so, for an INSERT to assign.
	untyped bool
	// fields, if set, has the types that a set operation gives its arm's untyped literals.
	fields []Field
}

func (d *deparser) query(n *pg_query.SelectStmt, out outputs) form.Form {
	l := &level{parent: d.level, qualifies: d.level != nil || len(n.FromClause) != 1 || n.FromClause[0].GetJoinExpr() != nil}
	d.level = l
	defer func() { d.level = l.parent }()
	if out.fields == nil {
		out.fields = d.Results[n]
	}
	f, key := d.with(n.WithClause), d.sortKey
	switch {
	case n.Larg != nil:
		f, key = extend(f, d.setOperation(n, out)), func(node *pg_query.Node) form.Form { return position(node, d.Results[n]) }
	case n.ValuesLists != nil:
		f = extend(f, shift(form.ClauseIndent), " ", d.values(n, out))
	default:
		f = extend(f, shift(form.ClauseIndent), " ", d.selectClauses(n, out))
	}
	if len(n.SortClause) > 0 {
		f = extend(f, clause(" ORDER BY ", 1), d.distinctKeys(n.SortClause, key))
	}
	f = extend(f, d.limit(n), d.locking(n.LockingClause))
	l.qualifySorted(f)
	return form.Form{{Kind: form.Query, Body: f, Items: lists.Map(l.items, func(i *item) form.Item { return i.Item })}}
}

func (d *deparser) with(n *pg_query.WithClause) form.Form {
	if n == nil {
		return nil
	}
	return cat(shift(form.ClauseIndent), " WITH ", when(n.Recursive, "RECURSIVE "), list(n.Ctes, ", ", d.cte), line("", -form.ClauseIndent, 0, 0))
}

func (d *deparser) cte(node *pg_query.Node) form.Form {
	n := node.GetCommonTableExpr()
	f := cat(parse.QuoteIdentifier(n.Ctename), when(len(n.Aliascolnames) > 0, "("+form.List(parse.Names(n.Aliascolnames))+")"), " AS ",
		when(n.Ctematerialized == pg_query.CTEMaterialize_CTEMaterializeNever, "NOT "),
		when(n.Ctematerialized > pg_query.CTEMaterialize_CTEMaterializeDefault, "MATERIALIZED "),
		"(", line("", 0, 0, 0), d.query(n.Ctequery.GetSelectStmt(), outputs{visible: true}), line(")", 0, 0, 0))
	if s := n.SearchClause; s != nil {
		f = extend(f, " SEARCH ", when(s.SearchBreadthFirst, "BREADTH"), when(!s.SearchBreadthFirst, "DEPTH"), " FIRST BY ",
			form.List(parse.Names(s.SearchColList)), " SET ", parse.QuoteIdentifier(s.SearchSeqColumn))
	}
	if c := n.CycleClause; c != nil {
		f = extend(f, " CYCLE ", form.List(parse.Names(c.CycleColList)), " SET ", parse.QuoteIdentifier(c.CycleMarkColumn))
		if !c.CycleMarkValue.GetAConst().GetBoolval().GetBoolval() {
			f = extend(f, " TO ", d.withoutCasts(c.CycleMarkValue), " DEFAULT ", d.withoutCasts(c.CycleMarkDefault))
		}
		f = extend(f, " USING ", parse.QuoteIdentifier(c.CyclePathColumn))
	}
	return f
}

func hasOwnClauses(n *pg_query.SelectStmt) bool {
	return n.WithClause != nil || n.SortClause != nil || n.LockingClause != nil || n.LimitCount != nil || n.LimitOffset != nil
}

// isInlined reports whether an arm of a set operation is one itself, and on the same level.
func isInlined(arm *pg_query.SelectStmt) bool { return arm.Larg != nil && !hasOwnClauses(arm) }

func (d *deparser) setOperation(n *pg_query.SelectStmt, out outputs) form.Form {
	if fields := d.Results[n]; fields != nil {
		out.fields = fields
	} else if out.fields == nil { // a recursive query has the types of its first arm
		out.fields = d.Results[n.Larg]
	}
	f := d.arm(n.Larg, out)
	if isInlined(n.Larg) && (n.Larg.Op != n.Op || n.Larg.All != n.All) {
		f = cat("(", line("", form.ClauseIndent, 0, 0), f, line(") ", -form.ClauseIndent, 0, 0))
	} else {
		f = extend(f, line("", 0, 0, 0))
	}
	f, out.visible = extend(f, strings.TrimPrefix(n.Op.String(), "SETOP_"), when(n.All, " ALL"), " "), false
	if isInlined(n.Rarg) {
		return extend(f, "(", line("", form.ClauseIndent, 0, 0), d.arm(n.Rarg, out), line(")", -form.ClauseIndent, 0, 0))
	}
	return extend(f, line("", 0, 0, 0), d.arm(n.Rarg, out))
}

func (d *deparser) arm(n *pg_query.SelectStmt, out outputs) form.Form {
	if isInlined(n) {
		return d.setOperation(n, out)
	} else if hasOwnClauses(n) {
		return enclosed(form.Text, d.query(n, out))
	}
	return d.query(n, out)
}

// position returns an item of a set operation's ORDER BY.
func position(node *pg_query.Node, fields []Field) form.Form {
	if ref := node.GetColumnRef(); ref != nil {
		return cat(strconv.Itoa(1 + slices.IndexFunc(fields, func(f Field) bool { return f.Name == parse.LastName(ref.Fields) })))
	}
	return cat(strconv.Itoa(int(node.GetAConst().GetIval().GetIval())))
}

func (d *deparser) values(n *pg_query.SelectStmt, out outputs) form.Form {
	fields := d.Results[n]
	f := cat("VALUES ", list(n.ValuesLists, ", ", func(row *pg_query.Node) form.Form {
		terms := d.terms(row.GetList().Items)
		for i := range min(len(terms), len(fields)) {
			terms[i] = d.coerce(terms[i], fields[i].Type)
		}
		return enclosed(form.Text, list(terms, ",", func(t *term) form.Form {
			if t.isWholeRow {
				return listed(t)
			}
			return t.withoutCasts()
		}))
	}))
	values := d.addItem(form.Item{Name: "*VALUES*", Aliased: true}, Source{Fields: fields})
	d.level.qualifies = d.level.parent != nil
	for _, f := range fields {
		d.level.targets = append(d.level.targets, target{d.field(f), f.Name})
	}
	if out.viewColumns == nil || slices.Equal(out.viewColumns, fieldNames(fields)) {
		return f
	}
	return cat("SELECT", d.selectList(out), clause(" FROM ", 2), "(", f, ")", values.alias())
}

func fieldNames(fields []Field) []string {
	return lists.Map(fields, func(f Field) string { return f.Name })
}

func (d *deparser) selectClauses(n *pg_query.SelectStmt, out outputs) form.Form {
	from := d.sources(" FROM ", n.FromClause)
	d.readTargets(n, out)
	f := cat("SELECT", when(len(n.DistinctClause) > 0, " DISTINCT"))
	if len(n.DistinctClause) > 0 && n.DistinctClause[0].GetNode() != nil {
		f = extend(f, " ON (", list(n.DistinctClause, ", ", d.sortKey), ")")
	}
	f = extend(f, d.selectList(out), from, d.where(n.WhereClause))
	if len(n.GroupClause) > 0 {
		f = extend(f, clause(" GROUP BY ", 1), when(n.GroupDistinct, "DISTINCT "), d.groupBy(n))
	}
	if n.HavingClause != nil {
		f = extend(f, clause(" HAVING ", 0), d.condition(n.HavingClause).withoutCasts())
	}
	if len(n.WindowClause) > 0 {
		f = extend(f, clause(" WINDOW ", 1), list(n.WindowClause, ", ", func(node *pg_query.Node) form.Form {
			return cat(parse.QuoteIdentifier(node.GetWindowDef().Name), " AS ", d.window(node.GetWindowDef()))
		}))
	}
	return f
}

// where takes a condition that may be nil.
func (d *deparser) where(condition *pg_query.Node) form.Form {
	if condition == nil {
		return nil
	}
	return cat(clause(" WHERE ", 1), d.condition(condition).withoutCasts())
}

func (d *deparser) readTargets(n *pg_query.SelectStmt, out outputs) {
	var terms []*term
	for _, node := range n.TargetList {
		terms = append(terms, d.spread(node.GetResTarget().Val)...)
	}
	own := d.Results[n]
	for i, t := range terms[:min(len(terms), len(own))] {
		wanted := types.Text
		if out.untyped {
			wanted = types.Unknown
		}
		if i < len(out.fields) && out.fields[i].Type != types.Unknown {
			wanted = out.fields[i].Type
		}
		d.level.targets = append(d.level.targets, target{d.resolved(t, wanted), own[i].Name})
	}
}

// spread returns the columns that an item of a select list stands for.
func (d *deparser) spread(node *pg_query.Node) []*term {
	steps := node.GetAIndirection().GetIndirection()
	if len(steps) == 0 || steps[len(steps)-1].GetAStar() == nil {
		return d.terms([]*pg_query.Node{node})
	}
	record := d.indirection(&pg_query.A_Indirection{Arg: node.GetAIndirection().Arg, Indirection: steps[:len(steps)-1]})
	if record.typ == nil {
		return []*term{d.term(node)}
	}
	return lists.Map(record.typ.Fields, func(f types.Field) *term { return d.member(record, f.Name) })
}

func (d *deparser) selectList(out outputs) (f form.Form) {
	for i, t := range d.level.targets {
		output := form.Piece{Kind: form.Output, Text: t.name, Body: listed(t.term), Flag: !out.visible}
		if out.viewColumns != nil {
			output.Text, output.Column = "", expr.ColumnID(i+1)
		}
		f = extend(f, when(i > 0, ","), " ", output)
	}
	return f
}

func (d *deparser) limit(n *pg_query.SelectStmt) (f form.Form) {
	count := func(node *pg_query.Node) form.Form { return d.coerce(d.term(node), types.Int8).withoutCasts() }
	if n.LimitOffset != nil {
		f = cat(clause(" OFFSET ", 0), count(n.LimitOffset))
	}
	switch {
	case n.LimitCount == nil:
		return f
	case n.LimitOption == pg_query.LimitOption_LIMIT_OPTION_WITH_TIES:
		return extend(f, clause(" FETCH FIRST ", 0), "(", count(n.LimitCount), ") ROWS WITH TIES")
	case n.LimitCount.GetAConst().GetIsnull():
		return extend(f, clause(" LIMIT ", 0), "ALL")
	}
	return extend(f, clause(" LIMIT ", 0), count(n.LimitCount))
}

var (
	strengths = map[pg_query.LockClauseStrength]string{
		pg_query.LockClauseStrength_LCS_FORKEYSHARE: " FOR KEY SHARE", pg_query.LockClauseStrength_LCS_FORSHARE: " FOR SHARE",
		pg_query.LockClauseStrength_LCS_FORNOKEYUPDATE: " FOR NO KEY UPDATE", pg_query.LockClauseStrength_LCS_FORUPDATE: " FOR UPDATE",
	}
	waitPolicies = map[pg_query.LockWaitPolicy]string{
		pg_query.LockWaitPolicy_LockWaitSkip: " SKIP LOCKED", pg_query.LockWaitPolicy_LockWaitError: " NOWAIT",
	}
)

// locking gives each locked item a clause of its own.
func (d *deparser) locking(clauses []*pg_query.Node) (f form.Form) {
	for _, i := range d.level.items {
		var strength pg_query.LockClauseStrength
		var wait pg_query.LockWaitPolicy
		for _, node := range clauses {
			c := node.GetLockingClause()
			if i.lockable && (len(c.LockedRels) == 0 || slices.ContainsFunc(c.LockedRels, func(n *pg_query.Node) bool { return n.GetRangeVar().Relname == i.written })) {
				strength, wait = max(strength, c.Strength), max(wait, c.WaitPolicy)
			}
		}
		if strength != 0 {
			f = extend(f, clause(strengths[strength], 0), " OF ", form.Piece{Kind: form.ItemName, Item: i.ID}, waitPolicies[wait])
		}
	}
	return f
}
