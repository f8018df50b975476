package plpgsql

import (
	"strconv"

	"pimento/engine/routine"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func (p *parser) loop(label string) (s statement, what string) {
	exit := p.enter(label, true)
	var common *loop
	switch {
	case p.accept("for"):
		s, common, what = p.forLoop()
	case p.accept("foreach"):
		l := p.arrayLoop()
		s, common, what = l, &l.loop, "FOREACH over array"
	default:
		l := &whileLoop{}
		s, common, what = l, &l.loop, "LOOP"
		if p.accept("while") {
			l.condition, what = p.expression("loop"), "WHILE"
		}
	}
	p.expect("loop")
	*common = loop{exit, p.statements()}
	p.expect("end", "loop")
	p.endLabel(label)
	p.leave()
	return terminated(p, s), what
}

// loopTarget is what stands before IN. What follows decides whether it names variables or declares one.
type loopTarget struct {
	first int
	name  string
	// count is how many known variables it lists.
	count int
}

func (p *parser) loopTarget() loopTarget {
	target := loopTarget{first: p.at, name: dotted(p.dottedName())}
	if _, found := p.optionalPlace(); found {
		for target.count = 1; p.accept(","); target.count++ {
			p.place()
		}
	} else if is(p.ahead(1), ",", ".") {
		p.notVariable()
	} else {
		p.name()
	}
	return target
}

// places goes back to read the target as variables.
func (p *parser) places(target loopTarget, code pgerror.Code, otherwise string) []place {
	if target.count == 0 {
		p.failAt(p.tokens[target.first], code, "%s", otherwise)
	}
	resume := p.at
	p.at = target.first
	list := p.placeList()
	p.at = resume
	return list
}

func (p *parser) loopVariable(target loopTarget, kind string, t *types.Type) *variable {
	if target.count > 1 {
		p.failAt(p.tokens[target.first], pgerror.SyntaxError, "%s FOR loop must have only one target variable", kind)
	}
	return p.declare(target.name, plain(t))
}

func (p *parser) forLoop() (statement, *loop, string) {
	const badTarget = "loop variable of loop over rows must be a record variable or list of scalar variables"
	target := p.loopTarget()
	p.expect("in")
	if p.sees("execute") {
		l := &queryLoop{source: p.source("loop"), into: p.places(target, pgerror.DatatypeMismatch, badTarget)}
		return l, &l.loop, "FOR over EXECUTE statement"
	}
	start, first := p.at, p.peek()
	if cursor, found := p.optionalPlace(); found && cursor.typ == types.Refcursor {
		if cursor.cursor == nil {
			p.failAt(first, pgerror.SyntaxError, "cursor FOR loop must use a bound cursor variable")
		}
		l := &cursorLoop{cursor: cursor.variable, args: p.cursorArguments(cursor.variable)}
		l.row = p.loopVariable(target, "cursor", types.Record)
		return l, &l.loop, "FOR over cursor"
	}
	p.at = start
	reverse := p.accept("reverse")
	start = p.skipSQL(routine.Expression, "LOOP", "..", "loop")
	if p.sees("loop") {
		if reverse {
			p.failAt(first, pgerror.SyntaxError, "cannot specify REVERSE in query FOR loop")
		}
		l := &queryLoop{source: source{query: p.newQuery(routine.Statements, start)}, into: p.places(target, pgerror.SyntaxError, badTarget)}
		return l, &l.loop, "FOR over SELECT rows"
	}
	l := &integerLoop{from: p.newQuery(routine.Expression, start), reverse: reverse}
	p.next()
	if l.to = p.expression("loop", "by"); p.accept("by") {
		l.by = p.expression("loop")
	}
	l.counter = p.loopVariable(target, "integer", types.Int4)
	return l, &l.loop, "FOR with integer loop variable"
}

func (p *parser) arrayLoop() *arrayLoop {
	l := &arrayLoop{into: p.places(p.loopTarget(), pgerror.SyntaxError, "loop variable of FOREACH must be a known variable or list of variables")}
	if p.accept("slice") {
		var err error
		if l.slice, err = strconv.Atoi(p.peek().Text); err != nil || p.peek().Kind != parse.NumberToken {
			p.syntaxError()
		}
		p.next()
	}
	p.expect("in", "array")
	l.array = p.expression("loop")
	return l
}
