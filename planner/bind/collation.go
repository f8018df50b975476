package bind

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/bind/colname"
	"pimento/planner/plan"
	"pimento/sql/collation"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// derivation is the collation of an expression. It is zero for the default one, unless that is explicit.
type derivation struct {
	*collation.Collation
	// clash is set if two implicit collations met, which leaves none.
	clash    *collation.Collation
	explicit bool
	at       int32
}

const ownCollation = "You can choose the collation by applying the COLLATE clause to one or both expressions."

func isCollatable(t *types.Type) bool {
	return t.Category == types.CategoryString || t == types.Unknown || t.Element != nil && isCollatable(t.Element)
}

// Collation resolves the name in a COLLATE on a value of type t.
func Collation(name []*pg_query.Node, t *types.Type, at int32) (_ string, err error) {
	defer catch(&err)
	return findCollation(name, t, at).Name, nil
}

func findCollation(names []*pg_query.Node, t *types.Type, at int32) *collation.Collation {
	if !isCollatable(t) {
		failAt(at, pgerror.DatatypeMismatch, "collations are not supported by type %s", t)
	}
	name, isBuiltin := builtinName(names, at)
	c := collation.Named(name)
	if c == nil || !isBuiltin {
		fail(collation.NotFound(dotted(names)).At(at))
	}
	return c
}

func (b *binder) collate(n *pg_query.CollateClause) value {
	v := b.expr(n.Arg)
	b.checkSchema(n.Collname, n.Location)
	c := findCollation(n.Collname, v.Type, n.Location)
	b.noteCollation(0, derivation{})
	v.Expr, v.table, v.number = &expr.Expr{Op: expr.OpCast, Type: v.Type, Collation: c.OID, Args: []*expr.Expr{v.Expr}}, 0, 0
	b.references = append(b.references, reference{use: v.Expr, at: n.Location})
	return v
}

// noteCollation records a column's collation. Until it has been called, every expression has the default one.
func (b *binder) noteCollation(id expr.ColumnID, d derivation) {
	if b.collations == nil {
		b.collations = map[expr.ColumnID]derivation{}
	}
	b.collations[id] = d
}

// declareCollation gives a column the collation that its definition names, if any.
func (b *binder) declareCollation(column *expr.Expr, name string) *expr.Expr {
	if name != "" && name != collation.Default.Name {
		b.noteCollation(column.Column, derivation{Collation: collation.Named(name)})
	}
	return column
}

// derivedColumn is newColumn for a column that is computed from inputs, and takes their collation.
func (b *binder) derivedColumn(name string, t *types.Type, inputs ...*expr.Expr) *expr.Expr {
	column := b.newColumn(name, t)
	if d := b.collationOf(inputs...); d.Collation != nil && isCollatable(t) {
		b.noteCollation(column.Column, d)
	}
	return column
}

// implicit returns the collation as it comes out of a subquery.
func (d derivation) implicit() derivation {
	if d.explicit = false; d.Collation == collation.Default {
		return derivation{}
	}
	return d
}

func (d derivation) name() string { return cmp.Or(d.Collation, collation.Default).Name }

// collationOf combines the collations of an operation's inputs by the rules of the SQL standard.
func (b *binder) collationOf(inputs ...*expr.Expr) (d derivation) {
	if b.collations == nil {
		return d
	}
	for _, e := range inputs {
		switch next := b.derive(e); {
		case next.Collation == nil, d.explicit && !next.explicit:
		case d.Collation == nil, next.explicit && !d.explicit:
			d = next
		case next.explicit && next.Collation != d.Collation:
			failAt(next.at, pgerror.CollationMismatch, `collation mismatch between explicit collations "%s" and "%s"`, d.Name, next.Name)
		case d.clash != nil:
		case next.clash != nil:
			d = next
		case next.Collation != d.Collation:
			d.clash, d.at = next.Collation, next.at
		}
	}
	return d
}

func (b *binder) derive(e *expr.Expr) (d derivation) {
	switch {
	case !isCollatable(e.Type):
	case e.Collation != 0:
		d = derivation{Collation: collation.ByOID(e.Collation), explicit: true, at: b.locate(e)}
	case e.Op == expr.OpColumn:
		if d = b.collations[e.Column]; d.Collation != nil && !d.explicit {
			d.at = b.locate(e)
		}
	case e.Op == expr.OpSubquery:
		d = b.collations[e.Subquery.(*plan.Subquery).Output].implicit()
	case e.Op == expr.OpLet:
		d = b.derive(e.Args[1])
	case e.Func == collation.Value:
		d = b.collations[e.Args[0].Unlabelled().Column]
	default:
		d = b.collationOf(e.Args...)
	}
	return d
}

// requireCollation returns the collation that an operation applies.
func (b *binder) requireCollation(operation string, inputs ...*expr.Expr) *collation.Collation {
	d := b.collationOf(inputs...)
	if d.clash != nil {
		fail(pgerror.New(pgerror.IndeterminateCollation, "could not determine which collation to use for %s", operation).
			WithHint("Use the COLLATE clause to set the collation explicitly."))
	}
	return cmp.Or(d.Collation, collation.Default)
}

// checkCollation fails if a value that is sorted or grouped on has no collation.
func (b *binder) checkCollation(e *expr.Expr) {
	if d := b.collationOf(e); d.clash != nil {
		fail(pgerror.New(pgerror.CollationMismatch, `collation mismatch between implicit collations "%s" and "%s"`, d.Name, d.clash.Name).
			WithHint(ownCollation).At(d.at))
	}
}

func textConst(s string) *expr.Expr { return expr.Const(types.Text, vector.StringValue(s)) }

func relabel(e *expr.Expr, t *types.Type) *expr.Expr {
	return &expr.Expr{Op: expr.OpCast, Type: t, Args: []*expr.Expr{e}}
}

// keyOf returns what compares as e does under a linguistic collation.
func (b *binder) keyOf(e *expr.Expr, c *collation.Collation) *expr.Expr {
	if e.Type.Element != nil {
		unsupported(nowhere, `ordering arrays by collation "%s"`, c.Name)
	}
	return expr.Call(collation.Key, b.cast(computed(e, nowhere), types.Text).Expr, textConst(c.Name))
}

// sortValue returns what to sort on in order to sort on e.
func (b *binder) sortValue(e *expr.Expr) *expr.Expr {
	if c := b.requireCollation("string comparison", e); c.Linguistic {
		return b.keyOf(e, c)
	}
	return e
}

// sort orders input by keys, each under its collation.
func (b *binder) sort(input plan.Node, keys []plan.SortKey) plan.Node {
	if b.collations == nil {
		return &plan.Sort{Input: input, Keys: keys}
	}
	p := b.extend(input)
	for i, key := range keys {
		keys[i].Column = p.share(b.statement.Columns.Name(key.Column), b.sortValue(b.statement.Columns.Ref(key.Column))).Column
	}
	return &plan.Sort{Input: p.node(), Keys: keys}
}

func (b *binder) comparison(c function.Comparison, left, right *expr.Expr) *expr.Expr {
	if by := b.requireCollation("string comparison", left, right); by.Linguistic && c != function.Equal && c != function.NotEqual {
		left, right = b.keyOf(left, by), b.keyOf(right, by)
	}
	return expr.Compare(c, left, right)
}

// collatedCall returns what does a call's work under the collation of its arguments.
func (b *binder) collatedCall(call *expr.Expr, at int32) *expr.Expr {
	def := call.Func
	if b.collationOf(call.Args...).Collation == nil {
		return call
	}
	switch {
	case collation.CaseFunctions[def.Name] != nil:
		if c := b.requireCollation(def.Name+"() function", call.Args...); c.HasOwnCase() {
			return expr.Call(collation.CaseFunctions[def.Name], call.Args[0], textConst(c.Name))
		}
	case strings.HasSuffix(def.Symbol, "~~*"):
		if c := b.requireCollation("ILIKE", call.Args...); c.HasOwnCase() {
			return expr.Call(function.FindOperator(strings.TrimSuffix(def.Symbol, "*"), types.Text, types.Text), lists.Map(call.Args, func(e *expr.Expr) *expr.Expr {
				return expr.Call(collation.CaseFunctions["lower"], relabel(e, types.Text), textConst(c.Name))
			})...)
		}
	case strings.HasSuffix(def.Symbol, "~*"):
		if c := b.requireCollation("regular expression", call.Args...); c.OnlyASCII {
			unsupported(at, `operator %s under collation "%s"`, def.Symbol, c.Name)
		}
	case strings.HasSuffix(def.Name, "cmp") || strings.HasSuffix(def.Name, "_larger") || strings.HasSuffix(def.Name, "_smaller"):
		if c := b.requireCollation("string comparison", call.Args...); c.Linguistic {
			unsupported(at, `function %s under collation "%s"`, def.Name, c.Name)
		}
	}
	return call
}

// collatedExtreme makes GREATEST or LEAST choose by the collation of its arguments.
func (b *binder) collatedExtreme(e *expr.Expr) *expr.Expr {
	c := b.requireCollation("string comparison", e.Args...)
	if !c.Linguistic {
		return e
	}
	key := e.WithArgs(lists.Map(e.Args, func(arg *expr.Expr) *expr.Expr { return b.wholeKeyOf(arg, c) }))
	key.Type = types.Bytea
	chosen := b.newColumn(colname.Anonymous, types.Bytea)
	b.noteCollation(chosen.Column, b.collationOf(e.Args...))
	return &expr.Expr{Op: expr.OpLet, Type: e.Type, Column: chosen.Column, Args: []*expr.Expr{key, relabel(expr.Call(collation.Value, chosen), e.Type)}}
}

// wholeKeyOf is keyOf with the padding of a char(n) kept, for a key that is turned back into its string.
func (b *binder) wholeKeyOf(e *expr.Expr, c *collation.Collation) *expr.Expr {
	if e.Type == types.Bpchar {
		e = relabel(e, types.Text)
	}
	return b.keyOf(e, c)
}

// collateAggregate makes a call of min or max choose among sort keys. It returns what turns the result back into a string.
func (b *binder) collateAggregate(call *value) func(value) value {
	if b.collations == nil || call.Op != expr.OpCall || !slices.Contains([]string{"min", "max"}, call.Func.Name) {
		return plan.Same
	}
	c, d, t := b.requireCollation("string comparison", call.Args...), b.collationOf(call.Args...), call.Type
	if !c.Linguistic || call.Args[0].Columns().IsEmpty() {
		return plan.Same
	}
	call.Expr = expr.Call(function.Find(call.Func.Name, types.Text), relabel(b.wholeKeyOf(call.Args[0], c), types.Text))
	return func(result value) value {
		b.noteCollation(result.Column, d)
		result.Expr = relabel(expr.Call(collation.Value, relabel(result.Expr, types.Bytea)), t)
		return result
	}
}

// collationFor binds COLLATION FOR.
func (b *binder) collationFor(v value) value {
	if !isCollatable(v.Type) {
		failAt(nowhere, pgerror.DatatypeMismatch, "collations are not supported by type %s", v.Type)
	}
	switch d := b.collationOf(v.Expr); {
	case d.clash != nil, d.Collation == nil && v.Type == types.Unknown:
		return computed(expr.Null(types.Text), v.at)
	case d.Collation == nil && v.Type == types.Name:
		return computed(textConst(`"C"`), v.at)
	default:
		return computed(textConst(parse.QuoteIdentifier(d.name())), v.at)
	}
}

// fieldCollation returns the name of the collation that a table's column takes from a query's, or nothing.
func (b *binder) fieldCollation(f field) string {
	if d := b.collationOf(f.Expr).implicit(); d.Collation != nil && d.clash == nil {
		return d.Name
	}
	return ""
}
