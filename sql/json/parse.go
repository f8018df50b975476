package json

import (
	"bytes"
	"iter"
)

// Check fails unless text is JSON. Like the type json, it takes any four digits after \u.
func Check(text []byte) error { return (&parser{lexer: lexer{text: text}}).document() }

// CheckEscapes fails if JSON text has a \u escape that stands for no character of a string.
func CheckEscapes(text []byte) error {
	if !bytes.Contains(text, []byte(`\u`)) {
		return nil
	}
	return (&parser{lexer: lexer{text: text, decode: true}}).document()
}

// FromText resets b and returns the value of JSON text, as Finish does.
func (b *Builder) FromText(text []byte) (Value, error) {
	b.Reset()
	p := parser{lexer: lexer{text: text, decode: true, scratch: b.unescaped}, out: b}
	err := p.document()
	if b.unescaped = p.scratch; err != nil {
		return nil, err
	}
	return b.Finish()
}

// Unquote returns the characters of a string token that passes CheckEscapes.
// They lie in the token, or else in scratch.
func Unquote(token []byte, scratch *[]byte) []byte {
	l := lexer{text: token, decode: true, scratch: *scratch}
	_ = l.scanString() // the token is valid
	*scratch = l.scratch
	return l.content
}

type parser struct {
	lexer
	out *Builder // nil to check only
}

func (p *parser) document() error {
	if err := p.next(); err != nil {
		return err
	}
	if err := p.value(0); err != nil {
		return err
	}
	if p.token != tokenEnd {
		return p.expected("end of input")
	}
	return nil
}

func (p *parser) expected(what string) error {
	if p.token == tokenEnd {
		return p.fail(p.end, "The input string ended unexpectedly.")
	}
	return p.fail(p.end, `Expected %s, but found "%s".`, what, p.text[p.start:p.end])
}

// value reads the value that starts with the current token, and moves past it.
func (p *parser) value(depth int) error {
	switch p.token {
	case '[':
		return p.container(Array, ']', depth)
	case '{':
		return p.container(Object, '}', depth)
	case tokenEnd, ']', '}', ',', ':':
		return p.expected("JSON value")
	}
	switch {
	case p.out == nil:
	case p.token == tokenString:
		p.out.String(p.content)
	case p.token == tokenNumber:
		p.out.Number(p.text[p.start:p.end])
	case p.token == tokenNull:
		p.out.Value(NullValue)
	default:
		p.out.Value(BoolValue(p.token == tokenTrue))
	}
	return p.next()
}

func (p *parser) container(kind Kind, closer byte, depth int) error {
	if depth >= MaxDepth {
		return ErrTooDeep()
	}
	if p.out != nil {
		p.out.Begin(kind)
	}
	for first := true; first || p.token == ','; first = false {
		if err := p.next(); err != nil {
			return err
		}
		if first && p.token == closer {
			break
		}
		if kind == Object {
			if err := p.key(first); err != nil {
				return err
			}
		}
		if err := p.value(depth + 1); err != nil {
			return err
		}
	}
	if p.token != closer {
		return p.expected(`"," or "` + string(closer) + `"`)
	}
	if p.out != nil {
		p.out.End()
	}
	return p.next()
}

// key reads a key and its colon.
func (p *parser) key(first bool) error {
	switch {
	case p.token != tokenString && first:
		return p.expected(`string or "}"`)
	case p.token != tokenString:
		return p.expected("string")
	case p.out != nil:
		p.out.Key(p.content)
	}
	if err := p.next(); err != nil {
		return err
	}
	if p.token != ':' {
		return p.expected(`":"`)
	}
	return p.next()
}

// Scalars yields the scalars and the keys of text that passes Check and CheckEscapes, in order.
// A key has the kind Object. Strings and keys come as their characters, and are valid until the next.
func Scalars(text []byte) iter.Seq2[Kind, []byte] {
	return func(yield func(Kind, []byte) bool) {
		for l := (lexer{text: text, decode: true}); l.next() == nil && l.token != tokenEnd; {
			kind, content := Bool, text[l.start:l.end]
			switch l.token {
			case '{', '}', '[', ']', ',', ':':
				continue
			case tokenString:
				if kind, content = String, l.content; bytes.HasPrefix(text[skip(text, l.end, IsSpace):], []byte(":")) {
					kind = Object
				}
			case tokenNumber:
				kind = Number
			case tokenNull:
				kind = Null
			}
			if !yield(kind, content) {
				return
			}
		}
	}
}
