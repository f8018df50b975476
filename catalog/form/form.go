// Package form is how a query or an expression is shown: SQL text as PostgreSQL
// prints it, with holes for whatever can change after it is stored. Relations,
// columns and types are named by OID or ID, and constants by value, so renames,
// search_path and DateStyle show through.
//
// planner/deparse makes forms. Nothing is ever run from one.
package form

import "pimento/sql/expr"

// Form is a list of pieces. It is immutable.
type Form []Piece

// Kind says what a piece prints.
type Kind string

// The kinds of piece, with the fields that each uses.
const (
	Text       Kind = ""       // Text
	PlainText  Kind = "plain"  // Text, unless needless parentheses are left out
	PrettyText Kind = "pretty" // Text, only if they are
	// Line starts a line with Text. Indent is added to the indentation before
	// it, after it, and for this line alone.
	Line  Kind = "line"
	Shift Kind = "shift" // adds Indent[0] to the indentation
	// Query prints Body as a query level whose FROM items are Items.
	Query Kind = "query"
	// Output is an item of a select list: Body, and the name Text unless Body implies it. If
	// Column is set, the name is that of the view's column. Flag says that nothing reads the name.
	Output Kind = "output"
	// Wrapped prints Body, on a new line if it does not fit.
	Wrapped  Kind = "wrapped"
	Relation Kind = "relation" // the name of relation OID
	Routine  Kind = "routine"  // the name of routine OID
	// Alias prints Item's alias and column aliases, if it needs them.
	Alias    Kind = "alias"
	ItemName Kind = "item" // the name by which a query refers to Item
	// Column prints a column of Item, qualified if Flag is set. A relation's is
	// Column, and any other is called Text. Item 0 is the table of a stored expression.
	Column Kind = "column"
	Type   Kind = "type"     // type OID with modifier Mod
	Quoted Kind = "constant" // Value, of type OID, in quotes
	// MemberQualifier prints the schema of Extension, if the search path lacks it or Flag is set.
	MemberQualifier Kind = "member"
	MemberOperator  Kind = "member operator" // the operator Text of Extension
)

// Piece is one part of a form.
type Piece struct {
	Kind   Kind          `json:"kind,omitempty"`
	Text   string        `json:"text,omitempty"`
	Indent [3]int8       `json:"indent,omitzero"`
	Flag   bool          `json:"flag,omitempty"`
	OID    uint32        `json:"oid,omitempty"`
	Mod    int32         `json:"mod,omitempty"`
	Item   int32         `json:"item,omitempty"`
	Column expr.ColumnID `json:"column,omitempty"`
	Value  []byte        `json:"value,omitempty"`
	Items  []Item        `json:"items,omitempty"`
	Body   Form          `json:"body,omitempty"`

	Extension string `json:"extension,omitempty"`
}

// Item is an item of a FROM clause.
type Item struct {
	// ID is unique in the form, and not 0.
	ID int32 `json:"id"`
	// Name is the item's alias or own name. It is empty for a relation without an alias.
	Name     string `json:"name,omitempty"`
	Relation uint32 `json:"relation,omitempty"`
	// Aliased says that the name is printed even if it is the item's own.
	Aliased bool `json:"aliased,omitempty"`
	// Columns, if set, is printed after the name of an item that is no relation.
	Columns []string `json:"columns,omitempty"`
	// Fixed has those columns of a relation that keep a name in the query, whatever they are called.
	Fixed map[expr.ColumnID]string `json:"fixed,omitempty"`
	// Reserved lists the names that the relation's other columns must keep clear of, since a join merges them.
	Reserved []string `json:"reserved,omitempty"`
}

// The steps of indentation.
const (
	ClauseIndent = 8
	ItemIndent   = 4
)

// WithColumns returns the form of a table's expression with other IDs for its columns.
func (f Form) WithColumns(replace func(expr.ColumnID) expr.ColumnID) Form {
	var replaced Form
	for _, piece := range f {
		if piece.Kind == Column && piece.Column > 0 {
			piece.Column = replace(piece.Column)
		}
		replaced = append(replaced, piece)
	}
	return replaced
}
