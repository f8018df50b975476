package arrayfn

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	text := types.Text
	for _, args := range [][]*types.Type{{text}, {text, text}} {
		join := declare("array_to_string", text, joinElements, append(function.Args(types.AnyArray), args...)...)
		join.Volatility, join.Strict = function.Stable, len(args) == 1
		args = append(function.Args(text), args...)
		function.Register(join, declare("string_to_array", text.Array, splitToArray, args...),
			&function.Def{Name: "string_to_table", Args: args, Result: text, NewSeries: splitToTable})
	}
	identifiers := strict("parse_ident", text.Array, parseIdentifiers, text, types.Bool).WithArgNames("str", "strict")
	identifiers.Defaults = []vector.Value{vector.BoolValue(true)}
	function.Register(identifiers)
}

func joinElements(w *workspace, row int) error {
	if w.Args[0].IsNull(row) || w.Args[1].IsNull(row) {
		return w.emitNull()
	}
	elements, showsNulls := &w.read(0, row).Elements, len(w.Args) > 2 && !w.Args[2].IsNull(row)
	var delimiter []byte
	w.bytes = w.bytes[:0]
	for i := range elements.Len() {
		if !elements.IsNull(i) {
			w.bytes = w.ArgTypes[0].Element.AppendText(w.Env, append(w.bytes, delimiter...), elements, i)
		} else if showsNulls {
			w.bytes = append(append(w.bytes, delimiter...), w.Args[2].Bytes(row)...)
		} else {
			continue
		}
		if delimiter = w.Args[1].Bytes(row); len(w.bytes) > types.MaxValueBytes {
			return pgerror.New(pgerror.ProgramLimitExceeded, "out of memory").WithDetail("A string can have at most %d bytes.", types.MaxValueBytes)
		}
	}
	w.Out.PushBytes(w.bytes)
	return nil
}

// fields is what is left of a string that is being split. A NULL delimiter splits it into characters.
type fields struct {
	rest            []byte
	delimiter, null vector.Value
	done            bool
}

func newFields(text, delimiter vector.Value) fields {
	return fields{rest: text.Data, delimiter: delimiter, done: len(text.Data) == 0}
}

// Next implements function.Series.
func (f *fields) Next(out *vector.Vector, limit int) error {
	for ; limit > 0 && !f.done; limit-- {
		field, more := f.rest, false
		if f.delimiter.IsNull() {
			_, size := utf8.DecodeRune(f.rest)
			field, f.rest, more = f.rest[:size], f.rest[size:], size < len(f.rest)
		} else if len(f.delimiter.Data) > 0 {
			field, f.rest, more = bytes.Cut(f.rest, f.delimiter.Data)
		}
		if f.done = !more; !f.null.IsNull() && bytes.Equal(field, f.null.Data) {
			out.PushNull()
		} else {
			out.PushBytes(field)
		}
	}
	return nil
}

func splitToTable(_ *function.Call, args []vector.Value) (function.Series, error) {
	f := newFields(args[0].Clone(), args[1].Clone())
	if len(args) > 2 {
		f.null = args[2].Clone()
	}
	return &f, nil
}

func splitToArray(w *workspace, row int) error {
	if w.Args[0].IsNull(row) {
		return w.emitNull()
	}
	f := newFields(w.Args[0].Get(row), w.Args[1].Get(row))
	if len(w.Args) > 2 {
		f.null = w.Args[2].Get(row)
	}
	w.result.Reset(w.Result)
	if err := f.Next(&w.result.Elements, types.MaxArrayElements+1); err != nil {
		return err
	}
	return w.emitList()
}

const spaces = " \t\n\r\f"

func parseIdentifiers(w *workspace, row int) error {
	whole := function.String(w.Args[0], row)
	invalid := func(detail string) error {
		return pgerror.New(pgerror.InvalidParameterValue, `string is not a valid identifier: "%s"`, whole).WithDetail("%s", detail)
	}
	w.result.Reset(w.Result)
	rest := whole
	for more := true; more; rest, more = strings.CutPrefix(strings.TrimLeft(rest, spaces), ".") {
		var closed bool
		rest = strings.TrimLeft(rest, spaces)
		quoted := strings.HasPrefix(rest, `"`)
		if quoted {
			w.bytes, rest, closed = cutQuoted(w.bytes[:0], rest[1:])
		} else {
			w.bytes, rest = cutWord(w.bytes[:0], rest)
		}
		switch {
		case quoted && !closed:
			return invalid("String has unclosed double quotes.")
		case len(w.bytes) > 0:
			w.result.Elements.PushBytes(w.bytes)
		case quoted:
			return invalid("Quoted identifier must not be empty.")
		case strings.HasPrefix(rest, "."):
			return invalid(`No valid identifier before ".".`)
		case w.result.Elements.Len() > 0:
			return invalid(`No valid identifier after ".".`)
		default:
			return invalid("")
		}
	}
	if rest != "" && function.Arg[bool](w.Call, 1, row) {
		return invalid("")
	}
	return w.emitList()
}

// cutQuoted appends the name whose opening quote precedes text.
func cutQuoted(dst []byte, text string) (_ []byte, rest string, closed bool) {
	for {
		part, after, found := strings.Cut(text, `"`)
		if dst = append(dst, part...); !strings.HasPrefix(after, `"`) {
			return dst, after, found
		}
		dst, text = append(dst, '"'), after[1:]
	}
}

// cutWord appends, in lower case, the name without quotes that text starts with.
func cutWord(dst []byte, text string) (_ []byte, rest string) {
	for i, c := range []byte(text) {
		if c|0x20 >= 'a' && c|0x20 <= 'z' {
			c |= 0x20
		} else if c != '_' && c < utf8.RuneSelf && (i == 0 || c != '$' && c-'0' > 9) {
			return dst, text[i:]
		}
		dst = append(dst, c)
	}
	return dst, ""
}
