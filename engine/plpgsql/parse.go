package plpgsql

import (
	"slices"
	"strings"

	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// maxNesting is how deep statements may lie within each other.
const maxNesting = 200

// typeCatalog is the part of a routine.Host that finds the types that declarations name.
type typeCatalog interface {
	Type(text string) (t *types.Type, mod int32, err error)
	ColumnType(name []string) (t *types.Type, mod int32, err error)
	RowType(name []string) (*types.Type, error)
}

// parser reads a body by recursive descent. It resolves variables as it goes, as the grammar depends on them.
type parser struct {
	fn     *function
	types  typeCatalog
	text   string
	tokens []parse.Token
	at     int
	scope  *names
	depth  int
	labels flow
	// checkSQL has each piece of SQL parsed at once, and not when it first runs.
	checkSQL bool
	// shadows is told of each variable that hides another, unless it is nil.
	shadows func(*pgerror.Error) error
	// lines is the count of line ends before the offset counted.
	lines, counted int
}

// bailout is the panic with which the parser leaves at its first error.
type bailout struct{ err *pgerror.Error }

// parseBody reads the function's options and its block. An error's position is in the body.
func (p *parser) parseBody() (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case bailout:
			err = r.err
		default:
			panic(r)
		}
	}()
	p.tokens = parse.Tokens(p.text)
	p.parameters()
	p.options()
	p.fn.body = []step{p.block(p.optionalLabel())}
	p.accept(";")
	if p.peek().Kind != parse.EndToken {
		p.syntaxError()
	}
	return nil
}

func (p *parser) options() {
	for p.accept("#") {
		switch p.oneOf("option", "print_strict_params", "variable_conflict") {
		case "option":
			p.expect("dump")
		case "print_strict_params":
			value := p.name()
			if value != "on" && value != "off" {
				p.check(pgerror.Internal("unrecognized print_strict_params option %s", value))
			}
			p.fn.printStrictParams = value == "on"
		default:
			p.fn.conflict = conflicts[p.oneOf("error", "use_variable", "use_column")]
		}
	}
}

func (p *parser) ahead(n int) parse.Token { return p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) peek() parse.Token { return p.tokens[p.at] }

func (p *parser) next() parse.Token {
	t := p.peek()
	p.at = min(p.at+1, len(p.tokens)-1)
	return t
}

// is reports whether t is one of some keywords or symbols.
func is(t parse.Token, words ...string) bool {
	return (t.Kind == parse.WordToken || t.Kind == parse.SymbolToken) && slices.Contains(words, t.Text)
}

func (p *parser) sees(words ...string) bool { return is(p.peek(), words...) }

func (p *parser) accept(words ...string) bool {
	found := p.sees(words...)
	if found {
		p.next()
	}
	return found
}

func (p *parser) oneOf(words ...string) string {
	if !p.sees(words...) {
		p.syntaxError()
	}
	return p.next().Text
}

// expect reads some keywords or symbols in a row.
func (p *parser) expect(words ...string) {
	for _, word := range words {
		p.oneOf(word)
	}
}

var reserved = strings.Fields("all begin by case declare else end execute for foreach from if in into loop not null or strict then to using when while")

func isName(t parse.Token) bool {
	return t.Kind == parse.QuotedToken || t.Kind == parse.ParamToken || t.Kind == parse.WordToken && !slices.Contains(reserved, t.Text)
}

func (p *parser) name() string {
	if !isName(p.peek()) {
		p.syntaxError()
	}
	return p.next().Text
}

// dottedName returns the parts, up to three, of the name that comes next, without reading it.
func (p *parser) dottedName() (parts []string) {
	for i := 0; len(parts) < 3 && (isName(p.ahead(i)) || i > 0 && p.ahead(i).Kind == parse.WordToken); i += 2 {
		if parts = append(parts, p.ahead(i).Text); !is(p.ahead(i+1), ".") {
			break
		}
	}
	return parts
}

// optionalPlace reads a variable or a field of one, if that comes next.
func (p *parser) optionalPlace() (target place, found bool) {
	parts := p.dottedName()
	if parts == nil {
		return target, false
	}
	v, used := p.scope.lookup(parts)
	if v == nil {
		return target, false
	}
	if target.variable = v; used < len(parts) {
		target.field = parts[used]
		used++
	}
	p.at += 2*used - 1
	return target, true
}

func (p *parser) place() place {
	target, found := p.optionalPlace()
	if !found {
		p.notVariable()
	}
	return target
}

func (p *parser) notVariable() {
	parts := p.dottedName()
	if parts == nil {
		p.syntaxError()
	}
	p.failAt(p.peek(), pgerror.SyntaxError, `"%s" is not a known variable`, strings.Join(parts, "."))
}

// assignable reads a place that a statement may change.
func (p *parser) assignable() place {
	first := p.peek()
	target := p.place()
	if target.constant {
		p.check(errConstant(target.variable).At(int32(first.Start)))
	}
	return target
}

func errConstant(v *variable) *pgerror.Error {
	return pgerror.New(codeErrorInAssignment, `variable "%s" is declared CONSTANT`, v.name)
}

func (t place) isWholeRow() bool { return t.field == "" && t.isRow() }

// placeList reads where a row goes: one record, or a scalar for each column.
func (p *parser) placeList() []place {
	first := p.peek()
	list := []place{p.assignable()}
	if list[0].isWholeRow() && p.sees(",") {
		p.failAt(first, pgerror.SyntaxError, "record variable cannot be part of multiple-item INTO list")
	}
	for p.accept(",") {
		next := p.peek()
		target := p.assignable()
		if target.isWholeRow() {
			p.failAt(next, pgerror.SyntaxError, `"%s" is not a scalar variable`, target.name)
		}
		list = append(list, target)
	}
	return list
}

// line returns the number of the line on which a token starts.
func (p *parser) line(t parse.Token) int {
	if t.Start < p.counted {
		p.lines, p.counted = 0, 0
	}
	p.lines += strings.Count(p.text[p.counted:t.Start], "\n")
	p.counted = t.Start
	return p.lines + 1
}

func (p *parser) check(err error) {
	if err != nil {
		panic(bailout{pgerror.From(err)})
	}
}

func (p *parser) failAt(t parse.Token, code pgerror.Code, format string, args ...any) {
	p.check(pgerror.New(code, format, args...).At(int32(t.Start)))
}

// failNear reports a syntax error that quotes the token.
func (p *parser) failNear(t parse.Token, message string) {
	if t.Kind != parse.EndToken {
		p.failAt(t, pgerror.SyntaxError, `%s at or near "%s"`, message, p.text[t.Start:t.End])
	}
	// The cause may be a quote or a comment that is not closed.
	last := p.tokens[max(len(p.tokens)-2, 0)].Start
	if _, err := parse.Parse("SELECT " + p.text[last:]); err != nil && strings.HasPrefix(err.Error(), "unterminated") {
		p.check(shifted(err, last-len("SELECT ")))
	}
	p.failAt(t, pgerror.SyntaxError, "%s at end of input", message)
}

func (p *parser) syntaxError() { p.failNear(p.peek(), "syntax error") }

// shifted moves an error's position, if it has one.
func shifted(err error, by int) *pgerror.Error {
	e := pgerror.From(err)
	if e.Offset > 0 {
		e.Offset = max(e.Offset+by, 1)
	}
	return e
}
