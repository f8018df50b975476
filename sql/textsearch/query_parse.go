package textsearch

import (
	"strings"
	"unicode/utf8"
)

const operatorCharacters = "!&|()<"

type queryParser struct {
	scanner
	// expand returns what stands for an operand as it is written.
	expand func(*Query) (*Query, error)
	steps  int
}

// ParseQuery reads the text form.
func ParseQuery(text string) (*Query, error) {
	return parseQuery(text, (*queryParser).whole, func(q *Query) (*Query, error) { return q, nil })
}

func parseQuery(text string, grammar func(*queryParser) *Query, expand func(*Query) (*Query, error)) (q *Query, _ error) {
	p := queryParser{scanner: scanner{text: text, typeName: "tsquery"}, expand: expand}
	if p.skipSpaces(); p.more() {
		q = grammar(&p)
	}
	if p.err == nil && len(q.Nodes()) > maxNodes {
		return nil, errTooManyNodes()
	}
	return q, p.err
}

func (p *queryParser) whole() *Query {
	q := p.binary(Or)
	if p.more() {
		p.fail("syntax error")
	}
	return q
}

// binary reads operands of the next higher precedence, with an operator between them.
func (p *queryParser) binary(operator Operator) *Query {
	operand := func() *Query {
		switch operator {
		case Or:
			return p.binary(And)
		case And:
			return p.binary(Phrase)
		}
		return p.unary()
	}
	for q := operand(); ; {
		distance, found := p.operator(operator)
		if !found {
			return q
		}
		q = &Query{Operator: operator, Left: q, Right: operand(), Distance: distance}
	}
}

func (p *queryParser) operator(wanted Operator) (distance int, found bool) {
	switch p.skipSpaces(); {
	case wanted != Phrase:
		return 0, wanted == Or && p.take("|") || wanted == And && p.take("&")
	case !p.take("<"):
		return 0, false
	}
	if distance, found = 1, p.take("-"); !found {
		distance, found = p.number()
	}
	if err := CheckDistance(distance); err != nil {
		p.stop(err)
	} else if !found || !p.take(">") || !p.more() {
		p.fail("syntax error")
	}
	return distance, true
}

// step counts an operand or a level of nesting.
func (p *queryParser) step() {
	if p.steps++; p.steps > maxNodes {
		p.stop(errTooManyNodes())
	}
}

func (p *queryParser) unary() *Query {
	p.step()
	switch p.skipSpaces(); {
	case !p.more():
		p.fail("no operand")
	case p.take("!"):
		return &Query{Operator: Not, Right: p.unary()}
	case p.take("("):
		q := p.binary(Or)
		if !p.take(")") {
			p.fail("syntax error")
		}
		return q
	case p.sees(operatorCharacters):
		p.fail("syntax error")
	}
	q := &Query{Lexeme: p.lexeme(operatorCharacters + ":")}
	if !p.take(":") {
		return p.expanded(q)
	}
	for ; p.sees("ABCDabcd*"); p.at++ {
		if p.sees("*") {
			q.IsPrefix = true
		} else {
			q.Weights |= 1 << WeightOf(p.text[p.at])
		}
	}
	return p.expanded(q)
}

func (p *queryParser) expanded(q *Query) *Query {
	q, err := p.expand(q)
	if err != nil {
		p.stop(err)
	}
	return q
}

// web reads what people type into a search box: words, phrases in quotes, "or" and "-". No text is an error.
func (p *queryParser) web() *Query {
	var alternatives *Query
	for all, isFirst := p.webOperand(), true; ; {
		for p.skipSpaces(); p.sees(operatorCharacters); p.skipSpaces() {
			p.at++
		}
		if p.more() && !p.seesOr() {
			all = &Query{Operator: And, Left: all, Right: p.webOperand()}
			continue
		} else if !isFirst {
			all = &Query{Operator: Or, Left: alternatives, Right: all}
		}
		if !p.more() {
			return all
		}
		p.at += len("or")
		alternatives, all, isFirst = all, p.webOperand(), false
	}
}

func (p *queryParser) seesOr() bool {
	rest := p.text[p.at:]
	if len(rest) <= len("or") || !strings.EqualFold(rest[:len("or")], "or") {
		return false
	}
	next, size := utf8.DecodeRuneInString(rest[len("or"):])
	return next != '-' && next != '_' && !isAlphanumeric(next) && strings.TrimLeftFunc(rest[len("or")+size:], isSpace) != ""
}

func (p *queryParser) webOperand() *Query {
	p.step()
	for p.skipSpaces(); p.sees(operatorCharacters); p.skipSpaces() {
		p.at++
	}
	switch start := p.at; {
	case !p.more():
		return nil
	case p.take("-"):
		return &Query{Operator: Not, Right: p.webOperand()}
	case p.take(`"`):
		phrase, _, _ := strings.Cut(p.text[p.at:], `"`)
		p.at += len(phrase)
		p.take(`"`)
		return p.expanded(&Query{Lexeme: []byte(phrase)})
	default:
		for p.at++; p.more() && !p.seesSpace() && !p.sees(operatorCharacters+`":`); {
			p.at++
		}
		return p.expanded(&Query{Lexeme: []byte(p.text[start:p.at])})
	}
}

// withoutStopWords removes nil operands. before and after are the places that the removed ones took at its ends.
func (q *Query) withoutStopWords() (_ *Query, before, after int) {
	if q == nil || q.Operator == 0 {
		return q, 0, 0
	}
	left, leftBefore, leftAfter := q.Left.withoutStopWords()
	right, rightBefore, rightAfter := q.Right.withoutStopWords()
	gap := leftAfter + q.Distance + rightBefore
	switch isPhrase := q.Operator == Phrase; {
	case q.Operator == Not:
		before, after = rightBefore, rightAfter
	case isPhrase && left == nil && right == nil:
		before, after = gap, gap
	case isPhrase && left == nil:
		before, after = gap, rightAfter
	case isPhrase && right == nil:
		before, after = leftBefore, gap
	case isPhrase:
		return Join(Phrase, left, right, gap), leftBefore, rightAfter
	case left == nil && (right != nil || leftBefore == rightBefore):
		before, after = rightBefore, rightAfter
	case left != nil && right == nil:
		before, after = leftBefore, leftAfter
	}
	return Join(q.Operator, left, right, 0), before, after
}
