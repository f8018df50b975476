package deparse

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Notes is what the binder resolved for the nodes of a parse tree.
type Notes struct {
	// Routines has the calls of users' routines.
	Routines map[*pg_query.FuncCall]RoutineCall
	// Routine is set if the tree is in its body, and Parameters then has the names that stand for its parameters.
	Routine    *catalog.Routine
	Parameters map[*pg_query.ColumnRef]bool
	// Target is the table that the statement changes, and Returned what it returns.
	Target   Source
	Returned []Field

	Env     *types.Env
	Values  map[*pg_query.Node]*Value
	Stars   map[*pg_query.ColumnRef][]Field
	Sources map[*pg_query.Node]Source
	// Results has the output columns of each query level.
	Results map[*pg_query.SelectStmt][]Field
	// OneSet has the query levels whose GROUP BY comes to a single grouping set.
	OneSet map[*pg_query.SelectStmt]bool
	// Operands returns the types to which an operator converts arguments of the given types, or nil.
	Operands func(symbol string, args ...*types.Type) []*types.Type
	// MemberCalls and MemberOperators have what resolved to the functions of extensions.
	MemberCalls     map[*pg_query.FuncCall]*function.Def
	MemberOperators map[OperatorUse]*function.Def
	// RowTypes has the tables whose names the tree uses as types.
	RowTypes map[*types.Type]catalog.OID
	TypeOf   func(*pg_query.TypeName) (*types.Type, int32)
}

// Value is a bound expression.
type Value struct {
	*expr.Expr
	Mod int32
	// Domain is set if the value is declared with one.
	Domain *types.Type
	// Wanted is the type that the expression's place asked for, or nil.
	Wanted *types.Type
}

// Field is a column of a FROM item or of a query.
type Field struct {
	Value
	Name string
	// Number is the column's ID in its relation, or 0.
	Number expr.ColumnID
}

// Source is an item of a FROM clause.
type Source struct {
	Name   string
	Table  *catalog.Table
	Fields []Field
}

// Query returns the form of a view's query. names are those of the view's columns.
func Query(notes *Notes, n *pg_query.SelectStmt, names []string) (_ form.Form, err error) {
	defer catch(&err)
	return newDeparser(notes).finish(func(d *deparser) form.Form { return d.query(n, outputs{viewColumns: names, visible: true}) }), nil
}

// Expression returns the form of an expression that is stored with a table, whose
// columns it names by their IDs. It is converted to type t, which shows only in a literal.
func Expression(notes *Notes, n *pg_query.Node, t *types.Type) (_ form.Form, err error) {
	defer catch(&err)
	return newDeparser(notes).finish(func(d *deparser) form.Form { return d.coerce(d.term(n), t).withoutCasts() }), nil
}

type deparser struct {
	*Notes
	// level is nil in a stored expression.
	level *level
	// columns says how each column of a FROM item is named at the current place.
	columns   map[expr.ColumnID]column
	lastItem  int32
	sizeSoFar int
}

func newDeparser(notes *Notes) *deparser {
	return &deparser{Notes: notes, columns: map[expr.ColumnID]column{}}
}

func (d *deparser) finish(build func(*deparser) form.Form) form.Form { return d.compact(build(d)) }

// maxPieces bounds a form. Shorthand such as BETWEEN repeats its operand, so nesting it doubles the size.
const maxPieces = 1 << 20

// tooLarge is the panic for a form of more than maxPieces.
type tooLarge struct{}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case tooLarge:
		*err = pgerror.New(pgerror.StatementTooComplex, "the definition is too large to store")
	default:
		panic(r)
	}
}

// compact joins the texts that follow each other.
func (d *deparser) compact(f form.Form) (compacted form.Form) {
	if d.sizeSoFar += len(f); d.sizeSoFar > maxPieces {
		panic(tooLarge{})
	}
	for i := 0; i < len(f); i++ {
		piece := f[i]
		if piece.Kind == form.Text {
			var text strings.Builder
			for text.WriteString(piece.Text); i+1 < len(f) && f[i+1].Kind == form.Text; i++ {
				text.WriteString(f[i+1].Text)
			}
			piece.Text = text.String()
		}
		piece.Body = d.compact(piece.Body)
		compacted = append(compacted, piece)
	}
	return compacted
}

// cat puts together strings, pieces and forms.
func cat(parts ...any) form.Form { return extend(nil, parts...) }

// extend is cat that adds to a form which nothing else holds.
func extend(f form.Form, parts ...any) form.Form {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			if part != "" {
				f = append(f, form.Piece{Text: part})
			}
		case form.Piece:
			f = append(f, part)
		case form.Form:
			f = append(f, part...)
		}
		if len(f) > maxPieces {
			panic(tooLarge{})
		}
	}
	return f
}

// list returns the forms of some items, with a separator between them.
func list[T any](items []T, separator string, formOf func(T) form.Form) (f form.Form) {
	for i, item := range items {
		f = extend(f, when(i > 0, separator), formOf(item))
	}
	return f
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func line(text string, before, after, own int8) form.Piece {
	return form.Piece{Kind: form.Line, Text: text, Indent: [3]int8{before, after, own}}
}

// clause starts a line with a keyword, which is indented by own.
func clause(keyword string, own int8) form.Piece {
	return line(keyword, -form.ClauseIndent, form.ClauseIndent, own)
}

func shift(by int8) form.Piece { return form.Piece{Kind: form.Shift, Indent: [3]int8{by}} }

// enclosed puts a form in parentheses that are text of the given kind.
func enclosed(kind form.Kind, parts ...any) form.Form {
	return extend(extend(cat(form.Piece{Kind: kind, Text: "("}), parts...), form.Piece{Kind: kind, Text: ")"})
}

// typeName also knows the names of row types.
func (d *deparser) typeName(t *types.Type, mod int32) form.Piece {
	if table, ok := d.RowTypes[t]; ok {
		return form.Piece{Kind: form.Relation, OID: uint32(table)}
	}
	return typeName(t, mod)
}

func typeName(t *types.Type, mod int32) form.Piece {
	return form.Piece{Kind: form.Type, OID: t.OID, Mod: mod}
}
