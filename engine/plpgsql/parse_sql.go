package plpgsql

import (
	"strings"

	"pimento/engine/routine"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// selectPrefix makes a statement of an expression, which may have the clauses of a SELECT.
const selectPrefix = "SELECT "

func dotted(parts []string) string { return strings.Join(parts, ".") }

// textSince returns the text from a token to the end of the last one read.
func (p *parser) textSince(first int) string {
	return p.text[p.tokens[first].Start:p.tokens[p.at-1].End]
}

// expression reads up to one of some tokens, the first of which an error names.
func (p *parser) expression(ends ...string) *query {
	return p.sql(routine.Expression, strings.ToUpper(ends[0]), ends...)
}

// sql reads a piece of SQL up to one of some tokens outside parentheses.
func (p *parser) sql(form routine.Form, expected string, ends ...string) *query {
	return p.newQuery(form, p.skipSQL(form, expected, ends...))
}

// skipSQL moves to the token that ends a piece of SQL, and returns the number of its first.
func (p *parser) skipSQL(form routine.Form, expected string, ends ...string) (first int) {
	first, noun := p.at, "expression"
	if form == routine.Statements {
		noun = "statement"
	}
	for depth := 0; depth > 0 || !p.sees(ends...); p.next() {
		t := p.peek()
		stops := t.Kind == parse.EndToken || is(t, ";")
		switch {
		case is(t, "(", "["):
			depth++
		case is(t, ")", "]") && depth > 0:
			depth--
		case is(t, ")", "]"), stops && depth > 0:
			p.failNear(t, "mismatched parentheses")
		case stops:
			p.failAt(t, pgerror.SyntaxError, `missing "%s" at end of SQL %s`, expected, noun)
		}
	}
	if p.at == first {
		if form == routine.Statements {
			noun = "SQL statement"
		}
		p.failNear(p.peek(), "missing "+noun)
	}
	return first
}

// newQuery makes a query of the tokens read since first.
func (p *parser) newQuery(form routine.Form, first int) *query {
	q := &query{form: form, text: p.textSince(first)}
	if t := p.tokens[first]; form != routine.Statements && p.at == first+1 && isName(t) {
		// A word such as current_user means that, whatever the variables are called.
		if v, _ := p.scope.lookup([]string{t.Text}); v != nil && (t.Kind != parse.WordToken || parse.QuoteIdentifier(t.Text) == t.Text) {
			q.variable = v
		}
	}
	return p.placed(q, p.tokens[first].Start)
}

// placed gives a query, whose text begins at start in the body, its scope.
func (p *parser) placed(q *query, start int) *query {
	q.fn, q.scope = p.fn, p.scope
	if p.checkSQL {
		prefix := ""
		if q.form == routine.Expression {
			prefix = selectPrefix
		}
		if _, err := parse.Parse(prefix + q.text); err != nil {
			p.check(shifted(err, start-len(prefix)))
		}
	}
	return q
}

// command reads any SQL statement, and takes its INTO clause out of it.
func (p *parser) command() *command {
	c := &command{}
	first, intoStart, intoEnd := p.at, 0, 0
	definesRoutine := p.sees("create") && (is(p.ahead(1), "function", "procedure") || is(p.ahead(1), "or") && is(p.ahead(3), "function", "procedure"))
	for parens, blocks := 0, 0; parens > 0 || blocks > 0 || !p.sees(";"); {
		previous := p.ahead(-1)
		switch t := p.next(); {
		case t.Kind == parse.EndToken:
			p.failNear(t, "unexpected end of function definition")
		case is(t, "("):
			parens++
		case is(t, ")") && parens > 0:
			parens--
		case definesRoutine && parens == 0 && (is(t, "begin") || blocks > 0 && is(t, "case")):
			blocks++
		case parens == 0 && blocks > 0 && is(t, "end"):
			blocks--
		case !is(t, "into"), is(previous, "insert", "merge", "."), is(p.tokens[first], "import"):
		case c.into != nil:
			p.failNear(t, "INTO specified more than once")
		default:
			p.into(c)
			intoStart, intoEnd = t.Start, p.peek().Start
		}
	}
	start, end := p.tokens[first].Start, p.next().Start
	text := p.text[start:end]
	if c.into != nil {
		text = p.text[start:intoStart] + strings.Repeat(" ", intoEnd-intoStart) + p.text[intoEnd:end]
	}
	c.query = p.placed(&query{text: strings.TrimRight(text, " \t\n\r\f")}, start)
	return c
}

func (p *parser) into(c *command) {
	c.strict = p.accept("strict")
	c.into = p.placeList()
}

func (p *parser) execute() *command {
	c := &command{source: source{query: p.sql(routine.Expression, "INTO or USING or ;", "into", "using", ";"), dynamic: true}}
	for !p.accept(";") {
		switch {
		case c.into == nil && p.accept("into"):
			p.into(c)
		case c.using == nil && p.accept("using"):
			c.using = p.expressionList(", or ; or INTO", ";", "into")
		default:
			p.syntaxError()
		}
	}
	return c
}

func (p *parser) expressionList(expected string, ends ...string) (list []*query) {
	for more := true; more; more = p.accept(",") {
		list = append(list, p.sql(routine.Expression, expected, append(ends, ",")...))
	}
	return list
}

// source reads a statement, or EXECUTE with its USING, up to a token.
func (p *parser) source(end string) source {
	expected := strings.ToUpper(end)
	if !p.accept("execute") {
		return source{query: p.sql(routine.Statements, expected, end)}
	}
	s := source{query: p.sql(routine.Expression, expected+" or USING", end, "using"), dynamic: true}
	if p.accept("using") {
		s.using = p.expressionList(", or "+expected, end)
	}
	return s
}

func (p *parser) perform() *perform {
	first := p.skipSQL(routine.Statements, ";", ";")
	q := &query{text: "SELECT" + p.textSince(first)[len("perform"):]}
	p.next()
	return &perform{p.placed(q, p.tokens[first].Start+len("perform")-len("SELECT"))}
}

// stringConstant reads a string in any of SQL's forms.
func (p *parser) stringConstant() string {
	t := p.peek()
	if t.Kind != parse.StringToken {
		p.syntaxError()
	}
	node, err := parse.Expr(t.Text)
	if err != nil {
		p.check(shifted(err, t.Start))
	}
	value := node.GetAConst().GetSval()
	if value == nil {
		p.syntaxError()
	}
	p.next()
	return value.Sval
}
