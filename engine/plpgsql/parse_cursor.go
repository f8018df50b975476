package plpgsql

import (
	"slices"

	"pimento/engine/cursor"
	"pimento/engine/routine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func (p *parser) cursorVariable() *variable {
	first := p.peek()
	target := p.place()
	if target.isRow() || p.sees("[") {
		p.failAt(first, pgerror.DatatypeMismatch, "cursor variable must be a simple variable")
	}
	if target.typ != types.Refcursor {
		p.failAt(first, pgerror.DatatypeMismatch, `variable "%s" must be of type cursor or refcursor`, target.name)
	}
	return target.variable
}

func (p *parser) open() *openCursor {
	s := &openCursor{cursor: p.cursorVariable()}
	if s.cursor.cursor != nil {
		s.args = p.cursorArguments(s.cursor)
		return terminated(p, s)
	}
	if s.scrolling = p.scrolling(); !p.accept("for") {
		p.failNear(p.peek(), `syntax error, expected "FOR"`)
	}
	s.source = p.source(";")
	return terminated(p, s)
}

// cursorArguments reads a bound cursor's arguments, and returns them in the order of its parameters.
func (p *parser) cursorArguments(v *variable) []*query {
	params := v.cursor.params
	if params == nil {
		if p.sees("(") {
			p.failAt(p.peek(), pgerror.SyntaxError, `cursor "%s" has no arguments`, v.name)
		}
		return nil
	}
	if !p.accept("(") {
		p.failAt(p.peek(), pgerror.SyntaxError, `cursor "%s" has arguments`, v.name)
	}
	args := make([]*query, len(params))
	for i := range params {
		first, position := p.peek(), i
		if isName(first) && is(p.ahead(1), ":=") {
			if position = slices.IndexFunc(params, func(param *variable) bool { return param.name == first.Text }); position < 0 {
				p.failAt(first, pgerror.SyntaxError, `cursor "%s" has no argument named "%s"`, v.name, first.Text)
			}
			p.at += 2
		}
		if args[position] != nil {
			p.failAt(first, pgerror.SyntaxError, `value for parameter "%s" of cursor "%s" specified more than once`, params[position].name, v.name)
		}
		args[position] = p.sql(routine.Expression, `," or ")`, ",", ")")
		if end, isLast := p.next(), i == len(params)-1; is(end, ")") && !isLast {
			p.failAt(end, pgerror.SyntaxError, `not enough arguments for cursor "%s"`, v.name)
		} else if is(end, ",") && isLast {
			p.failAt(end, pgerror.SyntaxError, `too many arguments for cursor "%s"`, v.name)
		}
	}
	return args
}

func (p *parser) fetch() *fetch {
	keyword := p.next()
	s := &fetch{count: 1}
	manyRows := p.direction(s)
	if s.cursor = p.cursorVariable(); is(keyword, "fetch") {
		p.expect("into")
		if s.into = p.placeList(); manyRows {
			p.failAt(keyword, pgerror.FeatureNotSupported, "FETCH statement cannot return multiple rows")
		}
	}
	return terminated(p, s)
}

// direction reads up to the cursor's name, and reports whether it may pass several rows.
func (p *parser) direction(s *fetch) (manyRows bool) {
	count := func() { s.countBy = p.sql(routine.Expression, "FROM or IN", "from", "in") }
	if parts := p.dottedName(); parts != nil {
		if v, _ := p.scope.lookup(parts); v != nil {
			return false
		}
	}
	switch {
	case p.accept("next"), p.sees("from", "in"):
	case p.accept("prior"):
		s.direction = cursor.Backward
	case p.accept("first"):
		s.direction = cursor.Absolute
	case p.accept("last"):
		s.direction, s.count = cursor.Absolute, -1
	case p.accept("absolute"):
		s.direction = cursor.Absolute
		count()
	case p.accept("relative"):
		s.direction = cursor.Relative
		count()
	default:
		if !p.accept("forward") && p.accept("backward") {
			s.direction = cursor.Backward
		}
		if manyRows = !p.sees("from", "in"); p.accept("all") {
			s.count = cursor.All
		} else if manyRows {
			count()
		}
	}
	if !p.accept("from", "in") {
		p.failNear(p.peek(), "expected FROM or IN")
	}
	return manyRows
}
