package text

import (
	"bytes"
	stdjson "encoding/json"
	"io"
	"strconv"
	"strings"

	"pimento/catalog/spicepod"
	"pimento/sql/json"
	"pimento/sql/pgerror"
)

// maxFlattenDepth bounds how deep flatten_json goes. What lies deeper stays jsonb.
const maxFlattenDepth = 16

type jsonOptions struct {
	// pointer has the steps from each document to its rows.
	pointer  []string
	flattens bool
}

func readJSONOptions(params *spicepod.ParamReader) *jsonOptions {
	// The text itself tells these apart.
	params.OneOf("json_format", "auto", "json", "jsonl", "ndjson", "ldjson", "array", "object")
	o := &jsonOptions{flattens: params.Bool("flatten_json", false)}
	if pointer := params.Text("json_pointer", params.Text("json_path", "")); pointer != "" && pointer != "/" {
		for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
			o.pointer = append(o.pointer, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return o
}

func (o *jsonOptions) open(in *input) (records, error) {
	return &jsonRecords{input: in, jsonOptions: o, positions: map[string]int{}}, nil
}

// jsonRecords reads a series of documents, each an object or an array of them, and holds only one object at a time.
type jsonRecords struct {
	*input
	*jsonOptions
	header
	// open has the containers that have been entered.
	open []container
	// found is set once the pointer has led somewhere in the current document.
	found bool
	// keys are those of the columns, as they are in the file, and positions is their inverse.
	keys      []string
	positions map[string]int
	fields    []field
}

type container struct {
	closer byte
	items  int
}

func (r *jsonRecords) syntaxError(what string) error {
	return malformed("line %d: invalid JSON: %s", r.nextLine, what)
}

// peek skips white space and returns the next byte, or io.EOF between documents.
func (r *jsonRecords) peek() (byte, error) {
	for {
		n := skipSpace(r.unread, 0)
		if r.take(n, bytes.Count(r.unread[:n], []byte("\n"))); len(r.unread) > 0 {
			return r.unread[0], nil
		} else if r.atEnd && len(r.open) == 0 {
			return 0, io.EOF
		} else if r.atEnd {
			return 0, r.syntaxError("the file ends too early")
		} else if err := r.more(); err != nil {
			return 0, err
		}
	}
}

func (r *jsonRecords) expect(punctuation byte) error {
	c, err := r.peek()
	if err == nil && c != punctuation {
		return r.syntaxError("expected " + strconv.QuoteRune(rune(punctuation)))
	} else if err == nil {
		r.take(1, 0)
	}
	return err
}

// value takes the next value, and checks it.
func (r *jsonRecords) value() ([]byte, error) {
	if _, err := r.peek(); err != nil {
		return nil, err
	}
	end := valueEnd(r.unread, 0)
	for ; end == len(r.unread) && !r.atEnd; end = valueEnd(r.unread, 0) {
		if err := r.more(); err != nil {
			return nil, err
		}
	}
	text := r.unread[:end]
	r.take(end, bytes.Count(text, []byte("\n")))
	text, err := r.decode(text)
	if err != nil {
		return nil, err
	} else if err := json.Check(text); err != nil {
		failure := pgerror.From(err)
		return nil, malformed("line %d: invalid JSON", r.line).WithDetail("%s", clip(failure.Detail+failure.Hint, 200)).Because(err)
	}
	return text, nil
}

// step moves to the next item of the innermost container and returns its key or index, or else leaves the container.
func (r *jsonRecords) step() (key string, ok bool, _ error) {
	inner := &r.open[len(r.open)-1]
	if c, err := r.peek(); err != nil {
		return "", false, err
	} else if c == inner.closer {
		r.take(1, 0)
		r.open = r.open[:len(r.open)-1]
		return "", false, nil
	} else if inner.items > 0 {
		if err := r.expect(','); err != nil {
			return "", false, err
		}
	}
	if inner.items++; inner.closer == ']' {
		return strconv.Itoa(inner.items - 1), true, nil
	}
	text, err := r.value()
	if err != nil {
		return "", false, err
	} else if text[0] != '"' {
		return "", false, r.syntaxError("expected a key")
	} else if text, err = r.unquote(text); err != nil {
		return "", false, err
	}
	key = string(text)
	return key, true, r.expect(':')
}

func (r *jsonRecords) next() ([]field, error) {
	for {
		depth, isWanted := len(r.open), true
		if depth > 0 {
			key, ok, err := r.step()
			if err != nil {
				return nil, err
			} else if !ok && depth == 1 && !r.found {
				return nil, r.pointerError()
			} else if !ok {
				continue
			}
			isWanted = depth > len(r.pointer) || key == r.pointer[depth-1]
		}
		c, err := r.peek()
		if err != nil {
			return nil, err
		}
		r.found = r.found && depth > 0 || isWanted && depth == len(r.pointer)
		if isWanted && (c == '[' && depth <= len(r.pointer) || c == '{' && depth < len(r.pointer)) {
			r.take(1, 0)
			r.open = append(r.open, container{closer: c + 2}) // in ASCII, each closer is two after its opener
			continue
		}
		text, err := r.value()
		switch {
		case err != nil:
			return nil, err
		case !isWanted:
		case depth < len(r.pointer):
			return nil, r.pointerError()
		case c == '{':
			clear(r.fields)
			err := r.members(text, nil, 0)
			return r.fields, err
		case c != 'n' || depth != len(r.pointer) || depth == 0: // null in place of the rows is none
			return nil, malformed("line %d: expected an object for a row, but found %s", r.line, clip(string(text), shownBytes)).
				WithHint("Set json_pointer to where the objects are.")
		}
	}
}

func (r *jsonRecords) pointerError() error {
	return malformed(`line %d: the document has nothing at the json_pointer "/%s"`, r.line, strings.Join(r.pointer, "/"))
}

// members sets the fields of an object that has been checked.
func (r *jsonRecords) members(object, prefix []byte, depth int) error {
	position := -1
	for at := skipSpace(object, 1); object[at] != '}'; {
		end := valueEnd(object, at)
		key, err := r.unquote(object[at:end])
		if err != nil {
			return err
		} else if prefix != nil {
			key = append(bytes.Clone(prefix), key...)
		}
		at = skipSpace(object, skipSpace(object, end)+1)
		end = valueEnd(object, at)
		value := object[at:end]
		if at = skipSpace(object, end); object[at] == ',' {
			at = skipSpace(object, at+1)
		}
		if value[0] == '{' && r.flattens && depth < maxFlattenDepth {
			if err := r.members(value, append(bytes.Clone(key), '.'), depth+1); err != nil {
				return err
			}
			continue
		}
		// Most objects have their keys in the same order.
		if position++; position >= len(r.keys) || r.keys[position] != string(key) {
			if position, err = r.position(key); err != nil {
				return err
			}
		}
		f := field{value, literal}
		switch value[0] {
		case 'n':
			f.form = null
		case '{', '[':
			f.form = nested
		case '"':
			f.form = quoted
			if f.text, err = r.unquote(value); err != nil {
				return err
			}
		}
		r.fields[position] = f
	}
	return nil
}

func (r *jsonRecords) position(key []byte) (int, error) {
	position, isKnown := r.positions[string(key)]
	if isKnown {
		return position, nil
	} else if position = len(r.keys); position == maxColumns {
		return 0, pgerror.New(pgerror.TooManyColumns, "line %d: the objects have more than %d different keys", r.line, maxColumns)
	}
	name := string(key)
	r.positions[name], r.keys, r.fields = position, append(r.keys, name), append(r.fields, field{})
	if name == "" {
		name = "column_" + strconv.Itoa(position+1)
	}
	r.add(name)
	return position, nil
}

func (r *jsonRecords) unquote(text []byte) ([]byte, error) {
	if bytes.IndexByte(text, '\\') < 0 {
		return text[1 : len(text)-1], nil
	}
	var plain string
	if err := stdjson.Unmarshal(text, &plain); err != nil {
		return nil, malformed("line %d: invalid JSON: %s", r.line, err)
	} else if strings.IndexByte(plain, 0) >= 0 {
		return nil, malformed(`line %d: a string has \u0000, which text cannot hold`, r.line)
	}
	return []byte(plain), nil
}

func skipSpace(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t') {
		at++
	}
	return at
}

// valueEnd returns where the value that starts at a place ends, if it is valid, or else some later place.
func valueEnd(text []byte, start int) int {
	depth := 0
	for at := start; at < len(text); at++ {
		switch text[at] {
		case '"':
			for at++; at < len(text) && text[at] != '"' && text[at] != '\n'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
			if depth == 0 || at >= len(text) || text[at] == '\n' {
				return min(at+1, len(text))
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return max(at, start+1)
			} else if depth--; depth == 0 {
				return at + 1
			}
		case ',', ' ', '\n', '\r', '\t':
			if depth == 0 {
				return max(at, start+1)
			}
		}
	}
	return len(text)
}
