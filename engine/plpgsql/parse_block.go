package plpgsql

import (
	"slices"

	"pimento/engine/routine"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func (p *parser) optionalLabel() string {
	if !p.accept("<<") {
		return ""
	}
	label := p.name()
	p.expect(">>")
	return label
}

// enter opens the scope of a block, a loop or a cursor's parameters.
func (p *parser) enter(label string, isLoop bool) flow {
	exit := firstLabel + p.labels
	p.labels++
	p.scope = &names{outer: p.scope, name: label, exit: exit, isLoop: isLoop}
	return exit
}

func (p *parser) leave() {
	for p.scope.variable != nil {
		p.scope = p.scope.outer
	}
	p.scope = p.scope.outer
}

func (p *parser) alias(name string, v *variable) {
	p.scope = &names{outer: p.scope, name: name, variable: v}
}

func (p *parser) declare(name string, t dataType) *variable {
	v := &variable{name: name, slot: len(p.fn.variables), dataType: t}
	p.fn.variables = append(p.fn.variables, v)
	p.alias(name, v)
	return v
}

func (p *parser) endLabel(label string) {
	t := p.peek()
	if !isName(t) {
		return
	}
	if p.next(); label == "" {
		p.failAt(t, pgerror.SyntaxError, `end label "%s" specified for unlabeled block`, t.Text)
	} else if label != t.Text {
		p.failAt(t, pgerror.SyntaxError, `end label "%s" differs from block's label "%s"`, t.Text, label)
	}
}

func (p *parser) block(label string) step {
	b := &block{exit: p.enter(label, false)}
	if p.accept("declare") {
		for !p.sees("begin") {
			if p.sees("<<") {
				p.failAt(p.peek(), pgerror.SyntaxError, "block label must be placed before DECLARE, not after")
			}
			if !p.accept("declare") {
				p.declaration(b)
			}
		}
	}
	line := p.line(p.peek())
	p.expect("begin")
	b.body = p.statements()
	if p.accept("exception") {
		b.sqlState, b.message = p.declare("sqlstate", plain(types.Text)), p.declare("sqlerrm", plain(types.Text))
		b.sqlState.constant, b.message.constant = true, true
		for b.handlers == nil || p.sees("when") {
			b.handlers = append(b.handlers, p.handler())
		}
	}
	p.expect("end")
	p.endLabel(label)
	p.leave()
	return step{b, line, "statement block"}
}

func (p *parser) handler() (h handler) {
	p.expect("when")
	for more := true; more; more = p.accept("or") {
		switch name := p.name(); name {
		case "others":
			h.others = true
		case "sqlstate":
			h.codes = append(h.codes, p.sqlState())
		default:
			codes, err := conditionNamed(name)
			p.check(err)
			h.codes = append(h.codes, codes...)
		}
	}
	p.expect("then")
	h.body = p.statements()
	return h
}

func (p *parser) sqlState() pgerror.Code {
	t := p.peek()
	code := p.stringConstant()
	if !isSQLState(code) {
		p.failNear(t, "invalid SQLSTATE code")
	}
	return pgerror.Code(code)
}

// newName reads the name that a declaration gives.
func (p *parser) newName() string {
	t := p.peek()
	if p.scope.declares(p.name()) {
		p.failNear(t, "duplicate declaration")
	}
	if hidden, _ := p.scope.lookup([]string{t.Text}); hidden != nil && p.shadows != nil {
		p.check(p.shadows(pgerror.New(pgerror.DuplicateAlias, `variable "%s" shadows a previously defined variable`, t.Text).At(int32(t.Start))))
	}
	return t.Text
}

func (p *parser) declaration(b *block) {
	line := p.line(p.peek())
	name := p.newName()
	var v *variable
	switch {
	case p.accept("alias"):
		p.aliasDeclaration(name)
		return
	case p.sees("no", "scroll", "cursor"):
		cursor := p.boundCursor(name)
		v = p.declare(name, plain(types.Refcursor))
		v.cursor = cursor
	default:
		v = p.variableDeclaration(name)
	}
	v.line = line
	b.variables = append(b.variables, v)
}

func (p *parser) aliasDeclaration(name string) {
	p.expect("for")
	first, parts := p.peek(), p.dottedName()
	if parts == nil {
		p.syntaxError()
	}
	target, found := p.optionalPlace()
	if !found || target.field != "" {
		p.failAt(first, pgerror.UndefinedObject, `variable "%s" does not exist`, dotted(parts))
	}
	p.expect(";")
	p.alias(name, target.variable)
}

func (p *parser) variableDeclaration(name string) *variable {
	constant := p.accept("constant")
	t := p.dataType()
	if isPseudo(t.typ) {
		p.check(pgerror.New(pgerror.FeatureNotSupported, `variable "%s" has pseudo-type %s`, name, t.typ))
	}
	if p.sees("collate") {
		p.check(pgerror.Unsupported("COLLATE in the declaration of a variable").At(int32(p.peek().Start)))
	}
	not := p.peek()
	notNull := p.accept("not")
	if notNull {
		p.expect("null")
	}
	var initial *query
	if p.accept(":=", "=", "default") {
		initial = p.expression(";")
	}
	if p.expect(";"); notNull && initial == nil {
		p.failAt(not, pgerror.NullValueNotAllowed, `variable "%s" must have a default value, since it's declared NOT NULL`, name)
	}
	v := p.declare(name, t)
	v.constant, v.notNull, v.initial = constant, notNull, initial
	return v
}

func (p *parser) scrolling() routine.Scrolling {
	if p.accept("no") {
		p.expect("scroll")
		return routine.NoScroll
	} else if p.accept("scroll") {
		return routine.Scroll
	}
	return routine.MayScroll
}

func (p *parser) boundCursor(name string) *boundCursor {
	c := &boundCursor{scrolling: p.scrolling()}
	p.expect("cursor")
	p.enter(name, false)
	if p.accept("(") {
		for more := true; more; more = p.accept(",") {
			param := p.newName()
			c.params = append(c.params, p.declare(param, p.dataType()))
		}
		p.expect(")")
	}
	p.oneOf("is", "for")
	c.query = p.sql(routine.Statements, ";", ";")
	p.next()
	p.leave()
	return c
}

func (p *parser) dataType() dataType {
	if parts := p.dottedName(); parts != nil && is(p.ahead(2*len(parts)-1), "%") && is(p.ahead(2*len(parts)), "type", "rowtype") {
		return p.borrowedType(parts)
	}
	first := p.at
	for depth := 0; !p.sees("collate", "not", "=", ":=", "default", ";") && (depth > 0 || !p.sees(",", ")")); p.next() {
		switch t := p.peek(); {
		case t.Kind == parse.EndToken && depth > 0:
			p.failNear(t, "mismatched parentheses")
		case t.Kind == parse.EndToken:
			p.failNear(t, "incomplete data type declaration")
		case is(t, "("):
			depth++
		case is(t, ")"):
			depth--
		}
	}
	if p.at == first {
		p.failNear(p.peek(), "missing data type declaration")
	}
	t, mod, err := p.types.Type(p.textSince(first))
	if err != nil {
		p.check(pgerror.From(err).At(int32(p.tokens[first].Start)))
	}
	return dataType{t, mod}
}

// borrowedType reads a name with %TYPE or %ROWTYPE.
func (p *parser) borrowedType(parts []string) dataType {
	p.at += 2 * len(parts)
	if p.next().Text == "rowtype" {
		t, err := p.types.RowType(parts)
		p.check(err)
		return plain(t)
	}
	switch v, used := p.scope.lookup(parts); {
	case v == nil && len(parts) == 1:
		p.check(pgerror.New(pgerror.SyntaxError, `invalid type name "%s%%TYPE"`, parts[0]))
	case v == nil:
	case used == len(parts):
		return v.dataType
	case used == len(parts)-1:
		if i := fieldIndex(v.typ, parts[used]); i >= 0 {
			return fieldType(v.typ.Fields[i])
		}
	}
	t, mod, err := p.types.ColumnType(parts)
	p.check(err)
	return dataType{t, mod}
}

func fieldIndex(t *types.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == name })
}
