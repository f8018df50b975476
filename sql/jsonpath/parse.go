package jsonpath

import (
	"strings"

	"pimento/sql/decimal"
	"pimento/sql/json"
	"pimento/sql/pgerror"
	"pimento/sql/regex"
)

// Parse reads a path.
func Parse(text string) (*Path, error) {
	p := parser{lexer: lexer{text}}
	if p.advance(); p.kind == endToken && p.err == nil {
		return nil, pgerror.New(pgerror.InvalidTextRepresentation, `invalid input syntax for type jsonpath: "%s"`, text)
	}
	path := &Path{Strict: p.accept("strict")}
	if !path.Strict {
		p.accept("lax")
	}
	path.First = p.either()
	p.require(p.kind == endToken)
	if p.err == nil {
		p.err = p.misplaced
	}
	return path, p.err
}

// parser keeps its first error, after which it sees only the end of the text.
type parser struct {
	lexer
	token
	tokens int
	err    error
	// filters and subscripts count those that are open, inside which @ and last have a meaning.
	filters, subscripts int
	misplaced           error
}

func (p *parser) fail(err error) {
	if p.err == nil && err != nil {
		p.err, p.token, p.rest = err, token{}, ""
	}
}

// advance moves to the next token, and returns the text of the one that it leaves.
func (p *parser) advance() string {
	text := p.text
	var err error
	p.token, err = p.scan()
	p.fail(err)
	if p.tokens++; p.tokens > MaxTokens {
		p.fail(pgerror.New(pgerror.StatementTooComplex, "stack depth limit exceeded").
			WithDetail("A JSON path may have %d tokens.", MaxTokens))
	}
	return text
}

func (p *parser) require(ok bool) {
	if !ok {
		p.fail(errSyntax("syntax error", p.near))
	}
}

// at reports whether the token is a symbol or a keyword.
func (p *parser) at(text string) bool {
	if text[0] >= 'a' && text[0] <= 'z' {
		return p.kind == wordToken && strings.EqualFold(p.text, text)
	}
	return p.kind == symbolToken && p.text == text
}

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text string) { p.require(p.accept(text)) }

// among returns the operation from first to last that the token spells.
func (p *parser) among(first, last Op) (Op, bool) {
	for op := first; op <= last; op++ {
		if p.at(op.String()) {
			return op, true
		}
	}
	return 0, false
}

func (p *parser) stringLiteral() []byte {
	p.require(p.kind == stringToken)
	return append([]byte{}, p.advance()...)
}

func isPredicate(item *Item) bool { return item.Op.IsPredicate() && item.Next == nil }

// either reads an expression or a predicate.
func (p *parser) either() *Item {
	return p.connected(Or, func() *Item { return p.connected(And, p.comparison) })
}

func (p *parser) predicate() *Item {
	item := p.either()
	p.require(isPredicate(item))
	return item
}

func (p *parser) connected(op Op, operand func() *Item) *Item {
	left := operand()
	for isPredicate(left) && p.accept(op.String()) {
		left = &Item{Op: op, Left: left, Right: operand()}
		p.require(isPredicate(left.Right))
	}
	return left
}

// delimited reads a predicate in parentheses, or exists.
func (p *parser) delimited() (item *Item) {
	exists := p.accept("exists")
	if p.expect("("); exists {
		item = &Item{Op: Exists, Left: p.expression()}
	} else {
		item = p.predicate()
	}
	p.expect(")")
	return item
}

func (p *parser) comparison() *Item {
	if p.accept("!") {
		return &Item{Op: Not, Left: p.delimited()}
	} else if p.at("exists") {
		return p.delimited()
	}
	left := p.signed()
	if isPredicate(left) {
		if p.accept("is") {
			p.expect("unknown")
			return &Item{Op: IsUnknown, Left: left}
		}
		return left
	}
	left = p.sum(left)
	if op, ok := p.among(Equal, GreaterOrEqual); ok {
		p.advance()
		return &Item{Op: op, Left: left, Right: p.expression()}
	}
	switch {
	case p.accept("starts"):
		p.expect("with")
		p.require(p.kind == stringToken || p.kind == variableToken)
		return &Item{Op: StartsWith, Left: left, Right: p.primary()}
	case p.accept("like_regex"):
		return p.likeRegex(left)
	}
	return left
}

func (p *parser) likeRegex(subject *Item) *Item {
	item := &Item{Op: LikeRegex, Left: subject, Text: p.stringLiteral()}
	var given string
	if p.accept("flag") {
		given = string(p.stringLiteral())
	}
	const known = "ismxq"
	if unknown := []rune(strings.TrimLeft(given, known)); len(unknown) > 0 {
		p.fail(pgerror.New(pgerror.SyntaxError, "invalid input syntax for type jsonpath").
			WithDetail(`Unrecognized flag character "%c" in LIKE_REGEX predicate.`, unknown[0]))
	}
	for _, flag := range known {
		if strings.ContainsRune(given, flag) {
			item.Flags += string(flag)
		}
	}
	has := func(flag string) bool { return strings.Contains(given, flag) }
	var options regex.Options
	switch {
	case has("q"):
		options.Set('q')
	case has("x"):
		p.fail(pgerror.New(pgerror.FeatureNotSupported, `XQuery "x" flag (expanded regular expressions) is not implemented`))
	case has("s") && has("m"):
		options.Set('w')
	case has("m"):
		options.Set('n')
	case !has("s"):
		options.Set('p')
	}
	if has("i") {
		options.Set('i')
	}
	var err error
	item.Regex, err = regex.Compile(string(item.Text), options)
	p.fail(err)
	return item
}

func (p *parser) expression() *Item { return p.sum(p.operand()) }

// sum reads the rest of an expression that starts with left.
func (p *parser) sum(left *Item) *Item {
	left = p.product(left)
	for op, ok := p.among(Add, Subtract); ok; op, ok = p.among(Add, Subtract) {
		p.advance()
		left = &Item{Op: op, Left: left, Right: p.product(p.operand())}
	}
	return left
}

func (p *parser) product(left *Item) *Item {
	for op, ok := p.among(Multiply, Modulo); ok; op, ok = p.among(Multiply, Modulo) {
		p.advance()
		left = &Item{Op: op, Left: left, Right: p.operand()}
	}
	return left
}

func (p *parser) operand() *Item {
	item := p.signed()
	p.require(!isPredicate(item))
	return item
}

// signed reads an operand, or a predicate in parentheses.
func (p *parser) signed() *Item {
	op, ok := p.among(Plus, Minus)
	if !ok {
		return p.accessed()
	}
	p.advance()
	item := p.operand()
	switch {
	case item.Op != Literal || item.Next != nil || item.Value.Kind() != json.Number:
		return &Item{Op: op, Left: item}
	case op == Minus:
		item.Value = json.NumberValue(item.Value.Number().Neg())
	}
	return item
}

func (p *parser) accessed() (first *Item) {
	if p.accept("(") {
		first = p.either()
		p.expect(")")
	} else {
		first = p.primary()
	}
	for last := first; last != nil; last = last.Next {
		if last.Next == nil {
			last.Next = p.accessor()
		}
	}
	return first
}

func (p *parser) primary() *Item {
	item := &Item{Op: Literal, Value: json.NullValue}
	switch {
	case p.kind == stringToken:
		item.Value = json.StringValue([]byte(p.text))
	case p.kind == integerToken || p.kind == numberToken:
		item.Value = json.NumberValue(p.numberValue())
	case p.kind == variableToken:
		item.Op, item.Text = Variable, []byte(p.text)
	case p.kind == wordToken && (p.text == "true" || p.text == "false"):
		item.Value = json.BoolValue(p.text == "true")
	case p.kind != wordToken || p.text != "null":
		var ok bool
		item.Op, ok = p.among(Root, Last)
		p.require(ok)
	}
	switch {
	case p.misplaced != nil:
	case item.Op == Current && p.filters == 0:
		p.misplaced = pgerror.New(pgerror.SyntaxError, "@ is not allowed in root expressions")
	case item.Op == Last && p.subscripts == 0:
		p.misplaced = pgerror.New(pgerror.SyntaxError, "LAST is allowed only in array subscripts")
	}
	p.advance()
	return item
}

func (p *parser) numberValue() decimal.Number {
	n, err := decimal.Parse(p.text)
	if p.fail(err); err != nil {
		return decimal.New(0, 0)
	}
	return n
}

// accessor returns nil if none comes next.
func (p *parser) accessor() (item *Item) {
	switch {
	case p.accept("."):
		return p.member()
	case p.accept("["):
		p.subscripts++
		item = p.elements()
		p.subscripts--
		p.expect("]")
	case p.accept("?"):
		p.expect("(")
		p.filters++
		item = &Item{Op: Filter, Left: p.predicate()}
		p.filters--
		p.expect(")")
	}
	return item
}

func (p *parser) elements() *Item {
	if p.accept("*") {
		return &Item{Op: AnyElement}
	}
	item := &Item{Op: Elements}
	for more := true; more; more = p.accept(",") {
		s := Subscript{From: p.expression()}
		if p.accept("to") {
			s.To = p.expression()
		}
		item.Subscripts = append(item.Subscripts, s)
	}
	return item
}

// member reads what follows a dot.
func (p *parser) member() *Item {
	if p.accept("*") {
		return &Item{Op: AnyKey}
	} else if p.accept("**") {
		return p.descendants()
	}
	p.require(p.kind == wordToken || p.kind == stringToken)
	method, isMethod := p.among(Type, Datetime)
	if name := p.advance(); !isMethod || !p.accept("(") {
		return &Item{Op: Key, Text: []byte(name)}
	}
	item := &Item{Op: method}
	if method == Datetime && p.kind == stringToken {
		item.Text = p.stringLiteral()
	}
	p.expect(")")
	return item
}

func (p *parser) descendants() *Item {
	item := &Item{Op: Descendants, LastLevel: Deepest}
	if p.accept("{") {
		item.FirstLevel = p.level()
		if item.LastLevel = item.FirstLevel; p.accept("to") {
			item.LastLevel = p.level()
		}
		p.expect("}")
	}
	return item
}

func (p *parser) level() int {
	if p.accept("last") {
		return Deepest
	}
	p.require(p.kind == integerToken)
	level, ok := p.numberValue().Int64()
	if !ok || level != int64(int32(level)) {
		p.fail(pgerror.New(pgerror.NumericValueOutOfRange, `value "%s" is out of range for type integer`, p.text))
	}
	p.advance()
	return int(level)
}
