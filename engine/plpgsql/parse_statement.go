package plpgsql

import (
	"fmt"
	"strings"

	"pimento/engine/routine"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// statements reads up to the word that ends a list of them.
func (p *parser) statements() []step {
	if p.depth++; p.depth > maxNesting {
		p.failAt(p.peek(), pgerror.StatementTooComplex, "statements are nested more than %d deep", maxNesting)
	}
	list := []step{}
	for p.startsAssignment() || !p.sees("end", "else", "elsif", "elseif", "when", "exception") {
		if p.accept("null") {
			p.expect(";")
		} else {
			list = append(list, p.statement())
		}
	}
	p.depth--
	return list
}

// startsAssignment reports whether a name is followed by what only a variable can be, whatever keyword it is.
func (p *parser) startsAssignment() bool {
	return isName(p.peek()) && is(p.ahead(1), ":=", "=", "[", ".")
}

func (p *parser) statement() step {
	label := p.optionalLabel()
	if p.sees("declare", "begin") {
		s := p.block(label)
		p.expect(";")
		return s
	}
	s := step{line: p.line(p.peek())}
	switch {
	case label != "" || p.sees("loop", "while", "for", "foreach"):
		s.statement, s.what = p.loop(label)
	case p.startsAssignment():
		s.statement, s.what = p.assignment(), "assignment"
	default:
		s.statement, s.what = p.keywordStatement()
	}
	return s
}

func (p *parser) keywordStatement() (statement, string) {
	first := p.peek()
	what := strings.ToUpper(first.Text)
	switch {
	case p.accept("if"):
		return p.ifStatement(), what
	case p.accept("case"):
		return p.caseStatement(), what
	case p.sees("exit", "continue"):
		return p.jump(), what
	case p.sees("return"):
		return p.returnStatement()
	case p.accept("raise"):
		return p.raise(), what
	case p.accept("assert"):
		return p.assert(), what
	case p.sees("get"):
		return p.getDiagnostics()
	case p.accept("execute"):
		return p.execute(), what
	case p.sees("perform"):
		return p.perform(), what
	case p.sees("call", "do"):
		return &call{terminated(p, p.sql(routine.Statements, ";", ";"))}, what
	case p.accept("open"):
		return p.open(), what
	case p.sees("fetch", "move"):
		return p.fetch(), what
	case p.accept("close"):
		return terminated(p, &closeCursor{p.cursorVariable()}), what
	case p.accept("commit", "rollback"):
		s := &endTransaction{commit: is(first, "commit")}
		if p.accept("and") {
			s.chain = !p.accept("no")
			p.expect("chain")
		}
		return terminated(p, s), what
	case !isName(first):
		p.syntaxError()
	}
	return p.command(), "SQL statement"
}

// terminated reads the semicolon after a statement.
func terminated[T any](p *parser, s T) T {
	p.expect(";")
	return s
}

func (p *parser) assignment() *assignment {
	first := p.at
	a := &assignment{target: p.assignable()}
	isPart := p.sees("[", ".")
	if isPart {
		p.skipSQL(routine.Expression, ":=", ":=", "=")
		p.newQuery(routine.Expression, first)
	}
	p.oneOf(":=", "=")
	// A whole row takes any shape, and is converted field by field when it is stored.
	if a.value = p.expression(";"); isPart || !a.target.isWholeRow() && a.value.variable == nil {
		a.value = &query{form: routine.Assignment, text: p.textSince(first), fn: p.fn, scope: p.scope}
	}
	return terminated(p, a)
}

func (p *parser) branch() branch {
	condition := p.expression("then")
	p.next()
	return branch{condition, p.statements()}
}

func (p *parser) ifStatement() *choice {
	c := &choice{}
	for more := true; more; more = p.accept("elsif", "elseif") {
		c.branches = append(c.branches, p.branch())
	}
	if p.accept("else") {
		c.otherwise = p.statements()
	}
	p.expect("end", "if", ";")
	return c
}

func (p *parser) caseStatement() *choice {
	c := &choice{}
	if !p.sees("when") {
		c.subject = p.expression("when")
		c.holder = p.declare(fmt.Sprintf("__Case__Variable_%d__", len(p.fn.variables)), plain(types.Int4))
	}
	for p.accept("when") {
		b := p.branch()
		if c.holder != nil {
			b.condition.text, b.condition.variable = fmt.Sprintf(`"%s" IN (%s)`, c.holder.name, b.condition.text), nil
		}
		c.branches = append(c.branches, b)
	}
	if c.mustMatch = !p.accept("else"); !c.mustMatch {
		c.otherwise = p.statements()
	}
	p.expect("end", "case", ";")
	return c
}

func (p *parser) jump() *jump {
	keyword := p.next()
	exits, at, name := is(keyword, "exit"), p.peek(), ""
	if isName(at) {
		name = p.name()
	}
	j := &jump{}
	if p.accept("when") {
		j.condition = p.expression(";")
	}
	p.expect(";")
	label := p.scope.label(name)
	switch {
	case label == nil && name != "":
		p.failAt(at, pgerror.SyntaxError, `there is no label "%s" attached to any block or loop enclosing this statement`, name)
	case label == nil && exits:
		p.failAt(keyword, pgerror.SyntaxError, "EXIT cannot be used outside a loop, unless it has a label")
	case label == nil:
		p.failAt(keyword, pgerror.SyntaxError, "CONTINUE cannot be used outside a loop")
	case exits:
		j.to = label.exit
	case !label.isLoop:
		p.failAt(at, pgerror.SyntaxError, `block label "%s" cannot be used in CONTINUE`, name)
	default:
		j.to = -label.exit
	}
	return j
}

func (p *parser) returnStatement() (statement, string) {
	keyword := p.next()
	if p.sees("next", "query") && !is(p.ahead(1), ".") { // even if a variable has the name
		what := "RETURN " + strings.ToUpper(p.next().Text)
		if !p.fn.ReturnsSet {
			p.failAt(keyword, pgerror.DatatypeMismatch, "cannot use %s in a non-SETOF function", what)
		}
		if what == "RETURN QUERY" {
			return terminated(p, &returnQuery{p.source(";")}), what
		}
		return &returnNext{p.returned(what)}, what
	}
	switch t := p.peek(); {
	case !p.fn.ReturnsSet && p.fn.Returns != types.Void && !p.fn.isProcedure():
		return &returnValue{p.returned("RETURN")}, "RETURN"
	case p.accept(";"):
	case p.fn.ReturnsSet:
		p.check(pgerror.New(pgerror.DatatypeMismatch, "RETURN cannot have a parameter in function returning set").
			WithHint("Use RETURN NEXT or RETURN QUERY.").At(int32(t.Start)))
	case p.fn.isProcedure() && p.fn.outputs == nil:
		p.failAt(t, pgerror.SyntaxError, "RETURN cannot have a parameter in a procedure")
	case p.fn.outputs == nil:
		p.failAt(t, pgerror.DatatypeMismatch, "RETURN cannot have a parameter in function returning void")
	default:
		p.returned("RETURN")
	}
	return &returnValue{}, "RETURN"
}

// returned reads the operand of RETURN or RETURN NEXT, which a function with OUT parameters omits.
func (p *parser) returned(what string) *query {
	if p.fn.outputs == nil {
		return terminated(p, p.expression(";"))
	}
	if !p.accept(";") {
		p.failAt(p.peek(), pgerror.DatatypeMismatch, "%s cannot have a parameter in function with OUT parameters", what)
	}
	return nil
}

func (p *parser) assert() *assert {
	a := &assert{condition: p.sql(routine.Expression, ", or ;", ",", ";")}
	if p.accept(",") {
		a.message = p.expression(";")
	}
	return terminated(p, a)
}

func (p *parser) raise() statement {
	if p.accept(";") {
		return reraise{}
	}
	r := &raise{}
	if !p.accept("exception") && p.sees("warning", "notice", "info", "log", "debug") {
		r.severity = strings.ToUpper(p.next().Text)
	}
	switch {
	case p.sees(";") && r.severity == "":
		return terminated(p, reraise{})
	case p.sees("using"):
	case p.peek().Kind == parse.StringToken:
		r.format = splitFormat(p.stringConstant())
		if p.accept(",") {
			r.args = p.expressionList(", or ; or USING", ";", "using")
		}
	case p.accept("sqlstate"):
		r.code = p.sqlState()
		r.condition = string(r.code)
	default:
		r.condition = p.name()
		codes, err := conditionNamed(r.condition)
		p.check(err)
		r.code = codes[0]
	}
	for more := p.accept("using"); more; more = p.accept(",") {
		r.options = append(r.options, p.raiseOption())
	}
	if p.expect(";"); len(r.args) < len(r.format)-1 {
		p.check(pgerror.New(pgerror.SyntaxError, "too few parameters specified for RAISE"))
	} else if r.format != nil && len(r.args) >= len(r.format) {
		p.check(pgerror.New(pgerror.SyntaxError, "too many parameters specified for RAISE"))
	}
	return r
}

// splitFormat returns the text around the placeholders of a message.
func splitFormat(format string) []string {
	parts := []string{""}
	for {
		text, rest, found := strings.Cut(format, "%")
		parts[len(parts)-1] += text
		switch {
		case !found:
			return parts
		case strings.HasPrefix(rest, "%"):
			parts[len(parts)-1] += "%"
			format = rest[1:]
		default:
			parts, format = append(parts, ""), rest
		}
	}
}

func (p *parser) raiseOption() raiseOption {
	t := p.next()
	if t.Kind != parse.WordToken || raiseField(&pgerror.Error{}, t.Text) == nil {
		p.failNear(t, "unrecognized RAISE statement option")
	}
	if !p.accept("=", ":=") {
		p.failNear(p.peek(), `syntax error, expected "="`)
	}
	return raiseOption{t.Text, p.sql(routine.Expression, ", or ;", ",", ";")}
}

func (p *parser) getDiagnostics() (statement, string) {
	keyword := p.next()
	g := &getDiagnostics{stacked: !p.accept("current") && p.accept("stacked")}
	p.expect("diagnostics")
	area, what := "CURRENT", "GET DIAGNOSTICS"
	if g.stacked {
		area, what = "STACKED", "GET STACKED DIAGNOSTICS"
	}
	for more := true; more; more = p.accept(",") {
		first := p.peek()
		target := p.assignable()
		if target.isWholeRow() || p.sees("[") {
			p.failAt(first, pgerror.SyntaxError, `"%s" is not a scalar variable`, target.name)
		}
		p.oneOf("=", ":=")
		t := p.next()
		item, known := diagnosticItems[t.Text]
		if !known || t.Kind != parse.WordToken {
			p.failNear(t, "unrecognized GET DIAGNOSTICS item")
		}
		if g.stacked && item.area == currentArea || !g.stacked && item.area == stackedArea {
			p.failAt(keyword, pgerror.SyntaxError, "diagnostics item %s is not allowed in GET %s DIAGNOSTICS", strings.ToUpper(t.Text), area)
		}
		g.items = append(g.items, diagnostic{target, item})
	}
	return terminated(p, g), what
}
