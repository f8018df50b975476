package form

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pimento/sql/expr"
	"pimento/sql/parse"
)

// Names says what objects are called now.
type Names interface {
	// Relation returns the zero Shape if there is no such relation.
	Relation(oid uint32) Shape
	// Routine returns a routine's name as a call must spell it.
	Routine(oid uint32) string
	// Type returns a type's name as a statement must spell it.
	Type(oid uint32, mod int32) string
	// Constant returns the text of a stored value.
	Constant(typeOID uint32, value []byte) string
	// Qualifier returns the schema and the dot that a member of an extension needs before its name, if any.
	Qualifier(extension string, isShadowed bool) string
}

// Shape is a relation's names.
type Shape struct {
	// Spelling is the name as a statement must spell it.
	Name, Spelling string
	IDs            []expr.ColumnID
	Columns        []string
}

// Style is the choices that pg_get_viewdef and its kin offer.
type Style struct {
	// Pretty leaves out needless parentheses.
	Pretty bool
	// WrapColumn is the width past which a select list or FROM list goes on in a new line. Negative is never.
	WrapColumn int
	// Flat puts everything on one line.
	Flat bool
}

// Print returns the form's text. owner is the table of an expression, or the view of a query.
func (f Form) Print(names Names, owner uint32, style Style) string {
	p := printer{names: names, style: style, items: map[int32]*item{0: {Shape: names.Relation(owner)}}, taken: map[string]bool{}}
	p.form(f)
	return string(p.out)
}

type printer struct {
	names  Names
	style  Style
	out    []byte
	indent int
	items  map[int32]*item
	// taken has the names of the items of the current level and those around it.
	taken map[string]bool
	list  listState
}

// listState is how far the current level's select list has got.
type listState struct{ started, lastWasMultiline bool }

// item is an Item under the names that it has in this printing.
type item struct {
	Shape
	showsName, showsColumns bool
}

func (i *item) column(id expr.ColumnID) string {
	if at := slices.Index(i.IDs, id); at >= 0 {
		return i.Columns[at]
	}
	return "?dropped?column?"
}

func (p *printer) write(text string) { p.out = append(p.out, text...) }

func (p *printer) form(f Form) {
	for i := range f {
		switch piece := &f[i]; piece.Kind {
		case Text:
			if p.style.Flat && i > 0 && f[i-1].Kind == Shift { // the space before a query is indentation
				p.write(strings.TrimPrefix(piece.Text, " "))
			} else {
				p.write(piece.Text)
			}
		case PlainText, PrettyText:
			if p.style.Pretty == (piece.Kind == PrettyText) {
				p.write(piece.Text)
			}
		case Line:
			p.line(piece.Text, piece.Indent)
		case Shift:
			p.indent += int(piece.Indent[0])
		case Query:
			p.query(piece)
		case Output:
			p.output(piece)
		case Wrapped:
			p.place(p.aside(piece.Body), true, false)
		case Relation:
			p.write(p.names.Relation(piece.OID).Spelling)
		case Routine:
			p.write(p.names.Routine(piece.OID))
		case Alias:
			p.alias(p.items[piece.Item])
		case ItemName:
			p.write(parse.QuoteIdentifier(p.items[piece.Item].Name))
		case Column:
			if piece.Flag {
				p.write(parse.QuoteIdentifier(p.items[piece.Item].Name) + ".")
			}
			p.write(parse.QuoteIdentifier(p.columnName(piece)))
		case Type:
			p.write(p.names.Type(piece.OID, piece.Mod))
		case MemberQualifier:
			p.write(p.names.Qualifier(piece.Extension, piece.Flag))
		case MemberOperator:
			if qualifier := p.names.Qualifier(piece.Extension, false); qualifier != "" {
				p.write("OPERATOR(" + qualifier + piece.Text + ")")
			} else {
				p.write(piece.Text)
			}
		case Quoted:
			p.write(Quote(p.names.Constant(piece.OID, piece.Value)))
		}
	}
}

// Quote returns text as a string constant.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// List returns names as SQL spells them, with commas between.
func List(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = parse.QuoteIdentifier(name)
	}
	return strings.Join(quoted, ", ")
}

// maxIndent is where indentation slows down and starts again, so that the text of a deep query is not mostly spaces.
const maxIndent = 40

func (p *printer) line(text string, indent [3]int8) {
	if p.style.Flat {
		if len(p.out) > 0 && !strings.HasPrefix(text, " ") && !strings.HasPrefix(text, ")") && !bytes.ContainsAny(p.out[len(p.out)-1:], " (") {
			p.write(" ")
		}
		p.write(text)
		return
	}
	p.indent += int(indent[0])
	spaces := max(p.indent, 0)
	if spaces >= maxIndent {
		spaces = (spaces - maxIndent) / (ClauseIndent / 2) % maxIndent
	}
	p.out = bytes.TrimRight(p.out, " ")
	p.write("\n" + strings.Repeat(" ", spaces+int(indent[2])) + text)
	p.indent = max(p.indent+int(indent[1]), 0)
}

func (p *printer) query(q *Piece) {
	indent, list := p.indent, p.list
	p.list = listState{}
	for _, i := range q.Items {
		p.items[i.ID] = p.name(i)
	}
	own := make([]string, len(q.Items))
	for at, i := range q.Items {
		own[at] = p.items[i.ID].Name
	}
	p.form(q.Body)
	for _, name := range own {
		delete(p.taken, name)
	}
	p.indent, p.list = indent, list
}

func (p *printer) name(i Item) *item {
	named := &item{Shape: Shape{Columns: i.Columns}, showsColumns: i.Columns != nil}
	if i.Relation != 0 {
		named.Shape = p.names.Relation(i.Relation)
		named.showsColumns = named.fixColumns(i)
	}
	if i.Name != "" {
		named.Name = i.Name
	}
	unique := Unique(named.Name, p.taken)
	named.Name, named.showsName = unique, i.Aliased || named.showsColumns || unique != named.Name
	return named
}

// fixColumns gives a relation's columns the names that the query knows them by, and reports whether any is not its own.
func (i *item) fixColumns(of Item) bool {
	own, taken := i.Columns, map[string]bool{}
	for _, name := range of.Reserved {
		taken[name] = true
	}
	for _, name := range of.Fixed {
		taken[name] = true
	}
	i.Columns = make([]string, len(own))
	for at, id := range i.IDs {
		if i.Columns[at] = of.Fixed[id]; i.Columns[at] == "" {
			i.Columns[at] = Unique(own[at], taken)
		}
	}
	return !slices.Equal(own, i.Columns)
}

// Unique takes and returns the first of name, name_1, name_2 and so on that is not taken.
func Unique(name string, taken map[string]bool) string {
	unique := name
	for n := 1; taken[unique]; n++ {
		suffix := "_" + strconv.Itoa(n)
		unique = parse.Clip(name, parse.MaxIdentifierBytes-len(suffix)) + suffix
	}
	taken[unique] = true
	return unique
}

func (p *printer) alias(i *item) {
	if i.showsName {
		p.write(" " + parse.QuoteIdentifier(i.Name))
	}
	if i.showsColumns && len(i.Columns) > 0 {
		p.out = fmt.Appendf(p.out, "(%s)", List(i.Columns))
	}
}

func (p *printer) columnName(column *Piece) string {
	if column.Column == 0 {
		return column.Text
	}
	return p.items[column.Item].column(column.Column)
}

func (p *printer) output(o *Piece) {
	name, implied := o.Text, ""
	if o.Column != 0 {
		name = p.items[0].column(o.Column)
	}
	if len(o.Body) == 1 && o.Body[0].Kind == Column {
		implied = p.columnName(&o.Body[0])
	} else if o.Flag {
		implied = "?column?"
	}
	text := p.aside(o.Body)
	if name != implied {
		text = append(text, " AS "+parse.QuoteIdentifier(name)...)
	}
	p.place(text, p.list.started, p.list.lastWasMultiline)
	p.list = listState{started: true, lastWasMultiline: bytes.Contains(bytes.TrimPrefix(text, []byte("\n")), []byte("\n"))}
}

// aside returns a form's text without adding it to the output.
func (p *printer) aside(f Form) []byte {
	out := p.out
	p.out = nil
	p.form(f)
	out, p.out = p.out, out
	return out
}

// place adds an item of a list.
func (p *printer) place(text []byte, mayWrap, mustWrap bool) {
	column := len(p.out) - 1 - bytes.LastIndexByte(p.out, '\n')
	switch {
	case p.style.WrapColumn < 0 || p.style.Flat:
	case bytes.HasPrefix(text, []byte("\n")):
		p.out = bytes.TrimRight(p.out, " ")
	case mayWrap && (mustWrap || column+len(text) > p.style.WrapColumn):
		p.line("", [3]int8{-ClauseIndent, ClauseIndent, ItemIndent})
	}
	p.out = append(p.out, text...)
}
