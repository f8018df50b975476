package jsonfn

import (
	"bytes"
	"iter"

	"pimento/sql/json"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// node is a json value without white space around it, or a jsonb value. Without data, it is no value.
type node struct {
	data   []byte
	binary bool
}

// rootOf returns a whole document of type t.
func rootOf(t *types.Type, data []byte) node {
	if t == jsonb {
		return node{data, true}
	}
	return node{data: bytes.Trim(data, " \t\n\r")}
}

// decodableRoot is rootOf for a function that reads strings. As in PostgreSQL, it fails if any string is no text.
func decodableRoot(t *types.Type, data []byte) (node, error) {
	if t == jsonb {
		return node{data, true}, nil
	}
	return rootOf(t, data), json.CheckEscapes(data)
}

func (n node) kind() json.Kind {
	if n.binary {
		return json.Value(n.data).Kind()
	}
	switch n.data[0] {
	case '{':
		return json.Object
	case '[':
		return json.Array
	case '"':
		return json.String
	case 't', 'f':
		return json.Bool
	case 'n':
		return json.Null
	}
	return json.Number
}

// all yields a container's values, and an object's keys in the form that decodeKey takes.
func (n node) all() iter.Seq2[[]byte, node] {
	return func(yield func([]byte, node) bool) {
		for c := (cursor{container: n}); c.next() && yield(c.key, c.value); {
		}
	}
}

// cursor steps through a container.
type cursor struct {
	container node
	// position is an index in jsonb, and an offset in json.
	position int
	key      []byte
	value    node
}

func (c *cursor) next() bool {
	data := c.container.data
	if v := json.Value(data); c.container.binary {
		if c.position == v.Len() {
			return false
		}
		if c.value = (node{v.At(c.position), true}); v.Kind() == json.Object {
			c.key = v.Key(c.position)
		}
		c.position++
		return true
	}
	// take passes the bracket, comma or colon at the position, and returns the value after it.
	take := func() []byte {
		start := skipSpace(data, c.position+1)
		end := skipValue(data, start)
		c.position = skipSpace(data, end)
		return data[start:end]
	}
	if skipSpace(data, c.position+1) >= len(data)-1 {
		return false
	}
	if data[0] == '{' {
		c.key = take()
	}
	c.value = node{data: take()}
	return true
}

func skipSpace(text []byte, i int) int {
	for i < len(text) && json.IsSpace(text[i]) {
		i++
	}
	return i
}

// skipValue returns the end of the value at i, which is inside a container.
func skipValue(text []byte, i int) int {
	for depth := 0; ; i++ {
		switch c := text[i]; {
		case c == '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case c == '[' || c == '{':
			depth++
		case depth == 0 && (c == ',' || c == ':' || c == ']' || c == '}' || c <= ' '):
			return i
		case c == ']' || c == '}':
			depth--
		}
	}
}

// decodeKey returns the characters of one of n's keys, which may lie in scratch.
func (n node) decodeKey(key []byte, scratch *[]byte) []byte {
	if n.binary {
		return key
	}
	return json.Unquote(key, scratch)
}

func (n node) length() (count int) {
	if n.binary {
		return json.Value(n.data).Len()
	}
	for range n.all() {
		count++
	}
	return count
}

// field finds the value of a key and follows the rest of a path from there. If
// json has the key twice, the last value that leads anywhere counts.
func (n node) field(key []byte, rest []step, scratch *[]byte) (found node) {
	if n.binary {
		return node{json.Value(n.data).Field(key), true}.follow(rest, scratch)
	}
	if n.kind() != json.Object {
		return node{}
	}
	for c := (cursor{container: n}); c.next(); {
		if !bytes.Equal(json.Unquote(c.key, scratch), key) {
			continue
		}
		if end := c.value.follow(rest, scratch); end.data != nil {
			found = end
		}
	}
	return found
}

// element counts from the end if index is negative.
func (n node) element(index int) node {
	if n.binary {
		return node{json.Value(n.data).Element(index), true}
	}
	if n.kind() != json.Array {
		return node{}
	}
	if index < 0 {
		index += n.length()
	}
	for _, value := range n.all() {
		if index--; index == -1 {
			return value
		}
	}
	return node{}
}

func (n node) follow(path []step, scratch *[]byte) node {
	switch {
	case len(path) == 0 || n.data == nil:
		return n
	case path[0].isNull:
		return node{}
	case path[0].isIndex && n.kind() == json.Array:
		return n.element(path[0].index).follow(path[1:], scratch)
	}
	return n.field(path[0].key, path[1:], scratch)
}

// source returns n as JSON text, which may lie in scratch.
func (n node) source(scratch *[]byte) []byte {
	if !n.binary {
		return n.data
	}
	*scratch = json.Value(n.data).AppendText((*scratch)[:0])
	return *scratch
}

// content is source, except that a string gives its characters.
func (n node) content(scratch *[]byte) []byte {
	switch {
	case n.kind() != json.String:
		return n.source(scratch)
	case n.binary:
		return json.Value(n.data).Content()
	}
	return json.Unquote(n.data, scratch)
}

// push adds n to a vector of its own format, or of type text, in which JSON's null is NULL.
func (n node) push(as *types.Type, out *vector.Vector, scratch *[]byte) {
	switch {
	case n.data == nil || as == text && n.kind() == json.Null:
		out.PushNull()
	case as == text:
		out.PushBytes(n.content(scratch))
	default:
		out.PushBytes(n.data)
	}
}
