package document

import (
	"bytes"

	"pimento/sql/json"
	"pimento/sql/types"
)

// ParseJSON reads one JSON value. Numbers keep their digits, and strings stay strings.
func ParseJSON(text []byte) (Value, error) {
	if err := types.CheckText(text); err != nil {
		return Value{}, err
	} else if err := json.Check(text); err != nil {
		return Value{}, err
	} else if err := json.CheckEscapes(text); err != nil {
		return Value{}, err
	}
	p := jsonParser{rest: text}
	return p.value(), nil
}

// jsonParser reads text that has been checked.
type jsonParser struct{ rest, scratch []byte }

func (p *jsonParser) peek() byte {
	for json.IsSpace(p.rest[0]) || p.rest[0] == ',' || p.rest[0] == ':' {
		p.rest = p.rest[1:]
	}
	return p.rest[0]
}

func (p *jsonParser) take(n int) (token []byte) {
	token, p.rest = p.rest[:n], p.rest[n:]
	return token
}

func (p *jsonParser) value() Value {
	switch p.peek() {
	case '{':
		return p.container(Object, '}')
	case '[':
		return p.container(Array, ']')
	case '"':
		end := 1
		for ; p.rest[end] != '"'; end++ {
			if p.rest[end] == '\\' {
				end++
			}
		}
		return StringOf(string(json.Unquote(p.take(end+1), &p.scratch)))
	}
	end := bytes.IndexAny(p.rest, ",]} \t\r\n")
	if end < 0 {
		end = len(p.rest)
	}
	switch token := p.take(end); token[0] {
	case 'n':
		return Value{}
	case 't', 'f':
		return BoolOf(token[0] == 't')
	default:
		return NumberOf(string(token))
	}
}

func (p *jsonParser) container(kind Kind, closer byte) Value {
	v := Value{Kind: kind}
	for p.take(1); p.peek() != closer; {
		if kind == Object {
			v.Keys = append(v.Keys, p.value().Text)
		}
		v.Items = append(v.Items, p.value())
	}
	p.take(1)
	return v
}
