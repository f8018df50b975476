package deparse

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/types"
)

func (d *deparser) operatorExpr(n *pg_query.A_Expr) *term {
	symbol := parse.LastName(n.Name)
	if n.Lexpr == nil {
		given := d.term(n.Rexpr)
		arg := d.converted(symbol, given)[0]
		return infix(operation, nil, d.operatorName(symbol, given.typ), " ", arg.operand(arg.form))
	}
	switch n.Kind {
	case pg_query.A_Expr_Kind_AEXPR_OP_ANY, pg_query.A_Expr_Kind_AEXPR_OP_ALL:
		return d.quantified(symbol, n.Kind == pg_query.A_Expr_Kind_AEXPR_OP_ALL, d.term(n.Lexpr), d.term(n.Rexpr))
	case pg_query.A_Expr_Kind_AEXPR_DISTINCT, pg_query.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return d.distinctTest(n)
	case pg_query.A_Expr_Kind_AEXPR_NULLIF:
		left, right := d.operands("=", d.term(n.Lexpr), d.term(n.Rexpr))
		return newTerm(bracketed, left.typ, "NULLIF(", left.form, ", ", right.form, ")")
	case pg_query.A_Expr_Kind_AEXPR_IN:
		return d.inList(n, symbol)
	case pg_query.A_Expr_Kind_AEXPR_BETWEEN, pg_query.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		pg_query.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg_query.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return d.between(n)
	}
	if link := n.Rexpr.GetSubLink(); n.Lexpr.GetRowExpr() != nil && link.GetSubLinkType() == pg_query.SubLinkType_EXPR_SUBLINK {
		return d.subqueryTest(n.Lexpr, symbol, " "+symbol+" ", link)
	}
	return d.compare(symbol, d.side(n.Lexpr), d.side(n.Rexpr))
}

// converted returns an operator's arguments in the types that it takes.
func (d *deparser) converted(symbol string, args ...*term) []*term {
	if given := typesOf(args); !slices.Contains(given, nil) {
		for i, t := range d.Operands(symbol, given...) {
			args[i] = d.coerce(args[i], t)
		}
	}
	return args
}

func (d *deparser) operands(symbol string, left, right *term) (_, _ *term) {
	args := d.converted(symbol, left, right)
	return args[0], args[1]
}

// operator applies an infix operator. Where the binder has not noted its type, it is a comparison.
func (d *deparser) operator(symbol string, left, right *term) *term {
	name := d.operatorName(symbol, left.typ, right.typ)
	left, right = d.operands(symbol, left, right)
	t := infix(operation, types.Bool, left.operandOf(symbol, true), " ", name, " ", right.operandOf(symbol, false))
	t.symbol = symbol
	return t
}

// side is an operand of a comparison. row is set for a row constructor.
type side struct {
	*term
	row []*term
}

func (d *deparser) side(node *pg_query.Node) side {
	if n := node.GetRowExpr(); n != nil {
		row := d.terms(n.Args)
		return side{newTerm(bracketed, nil, "ROW(", list(row, ", ", shown), ")"), row}
	}
	return side{term: d.term(node)}
}

// pairwise applies f to the members of two rows, or else to the two values.
func pairwise(left, right side, f func(left, right *term) *term) []*term {
	if left.row == nil || len(left.row) != len(right.row) {
		return []*term{f(left.term, right.term)}
	}
	terms := make([]*term, len(left.row))
	for i := range terms {
		terms[i] = f(left.row[i], right.row[i])
	}
	return terms
}

func (d *deparser) compare(symbol string, left, right side) *term {
	if len(left.row) < 2 || len(left.row) != len(right.row) || symbol == "=" || symbol == "<>" {
		return connect(quantifier(symbol != "<>"), pairwise(left, right, func(l, r *term) *term { return d.operator(symbol, l, r) })...)
	}
	lefts, rights := make([]*term, len(left.row)), make([]*term, len(left.row))
	for i := range lefts {
		lefts[i], rights[i] = d.operands(symbol, left.row[i], right.row[i])
	}
	return newTerm(loose, types.Bool, "(ROW(", list(lefts, ", ", shown), ") "+symbol+" ROW(", list(rights, ", ", shown), "))")
}

func quantifier(isAll bool) class {
	if isAll {
		return conjunction
	}
	return disjunction
}

func (d *deparser) between(n *pg_query.A_Expr) *term {
	bounds := lists.Map(n.Rexpr.GetList().Items, d.side)
	subject, from, to := d.side(n.Lexpr), ">=", "<="
	inside := n.Kind == pg_query.A_Expr_Kind_AEXPR_BETWEEN || n.Kind == pg_query.A_Expr_Kind_AEXPR_BETWEEN_SYM
	if !inside {
		from, to = "<", ">"
	}
	within := func(low, high side) *term {
		return connect(quantifier(inside), d.compare(from, subject, low), d.compare(to, subject, high))
	}
	if n.Kind == pg_query.A_Expr_Kind_AEXPR_BETWEEN || n.Kind == pg_query.A_Expr_Kind_AEXPR_NOT_BETWEEN {
		return within(bounds[0], bounds[1])
	}
	return connect(quantifier(!inside), within(bounds[0], bounds[1]), within(bounds[1], bounds[0]))
}

// distinctFromNull shows as IS NULL, except of a row, whose fields that would test.
func distinctFromNull(arg *term, isDistinct bool) *term {
	if arg.typ == nil || !arg.typ.IsRecord() {
		return nullTest(arg, isDistinct)
	}
	return infix(test, types.Bool, arg.operand(arg.form), " IS ", when(!isDistinct, "NOT "), "DISTINCT FROM NULL")
}

func (d *deparser) distinctTest(n *pg_query.A_Expr) *term {
	isDistinct := n.Kind == pg_query.A_Expr_Kind_AEXPR_DISTINCT
	if n.Rexpr.GetAConst().GetIsnull() {
		return distinctFromNull(d.term(n.Lexpr), isDistinct)
	} else if n.Lexpr.GetAConst().GetIsnull() {
		return distinctFromNull(d.term(n.Rexpr), isDistinct)
	}
	t := chain(disjunction, pairwise(d.side(n.Lexpr), d.side(n.Rexpr), func(left, right *term) *term {
		left, right = d.operands("=", left, right)
		return infix(test, types.Bool, left.operand(left.form), " IS DISTINCT FROM ", right.operand(right.form))
	}))
	if isDistinct {
		return t
	}
	return connect(negation, t)
}

// chain connects terms two at a time, from the left.
func chain(c class, terms []*term) *term {
	if len(terms) == 1 {
		return terms[0]
	}
	t := connect(c, terms[:2]...)
	opening := slices.Repeat(form.Form{{Kind: form.PlainText, Text: "("}}, len(terms)-2)
	t.form = extend(opening, t.form)
	for _, next := range terms[2:] {
		t.form = extend(t.form, connect(c, newTerm(variable, nil), next).form[1:])
	}
	return t
}

// inList follows the binder: the items that read no column of this level become an array if they have a common type.
func (d *deparser) inList(n *pg_query.A_Expr, symbol string) *term {
	left, isAll := d.side(n.Lexpr), symbol == "<>"
	var items, others []side
	fixed := []*term{left.term}
	for _, node := range n.Rexpr.GetList().Items {
		before := d.columnUses()
		item := d.side(node)
		if items = append(items, item); d.readsRow(item.term, before) {
			others = append(others, item)
		} else {
			fixed = append(fixed, item.term)
		}
	}
	var terms []*term
	if t := sharedType(fixed); len(fixed) > 2 && t != nil && t.Array != nil && t.Fields == nil {
		terms, items = append(terms, d.quantified(symbol, isAll, left.term, array(t.Array, d.coerceAll(fixed[1:], t)))), others
	}
	for _, item := range items {
		if left.row != nil {
			terms = append(terms, d.compare(symbol, left, item))
		} else {
			terms = append(terms, d.operator(symbol, left.term, item.term))
		}
	}
	return chain(quantifier(isAll), terms)
}

func (d *deparser) columnUses() int {
	if d.level == nil {
		return 0
	}
	return d.level.uses
}

// readsRow reports whether t reads a column of the current level, whose columnUses were before without it.
func (d *deparser) readsRow(t *term, before int) bool {
	if d.level == nil {
		return slices.ContainsFunc(t.form, func(p form.Piece) bool { return p.Kind == form.Column })
	}
	return d.level.uses != before
}

func (d *deparser) quantified(symbol string, isAll bool, left, right *term) *term {
	element := right.typ
	if element != nil && element != types.Unknown {
		element = element.Element
	}
	name := d.operatorName(symbol, left.typ, element)
	if left.typ != nil && element != nil {
		if taken := d.Operands(symbol, left.typ, element); taken != nil {
			left, right = d.coerce(left, taken[0]), d.coerce(right, taken[1].Array)
		}
	}
	return infix(loose, types.Bool, left.operand(left.form), " ", name, anyOrAll(isAll), "(", right.operand(right.form), ")")
}

func anyOrAll(isAll bool) string {
	if isAll {
		return " ALL "
	}
	return " ANY "
}

func (d *deparser) sublink(n *pg_query.SubLink) *term {
	switch n.SubLinkType {
	case pg_query.SubLinkType_EXISTS_SUBLINK:
		return newTerm(test, types.Bool, "(EXISTS ", d.subquery(n), ")")
	case pg_query.SubLinkType_EXPR_SUBLINK:
		return newTerm(test, nil, d.subquery(n))
	case pg_query.SubLinkType_ARRAY_SUBLINK:
		return newTerm(test, nil, "ARRAY", d.subquery(n))
	}
	symbol, isAll := "=", n.SubLinkType == pg_query.SubLinkType_ALL_SUBLINK
	if len(n.OperName) > 0 {
		symbol = parse.LastName(n.OperName)
	}
	if symbol == "=" && !isAll {
		return d.subqueryTest(n.Testexpr, symbol, " IN ", n)
	}
	return d.subqueryTest(n.Testexpr, symbol, " "+symbol+anyOrAll(isAll), n)
}

func (d *deparser) subquery(n *pg_query.SubLink) form.Form {
	return enclosed(form.Text, d.query(n.Subselect.GetSelectStmt(), outputs{}))
}

func (d *deparser) subqueryTest(node *pg_query.Node, symbol, words string, n *pg_query.SubLink) *term {
	left := d.side(node)
	values := left.row
	if values == nil {
		values = []*term{left.term}
	}
	for i, f := range d.Results[n.Subselect.GetSelectStmt()] {
		if i < len(values) {
			values[i], _ = d.operands(symbol, values[i], newTerm(variable, f.Type))
		}
	}
	f := list(values, ", ", shown)
	if len(values) > 1 {
		f = enclosed(form.Text, f)
	}
	return newTerm(test, types.Bool, "(", f, words, d.subquery(n), ")")
}
