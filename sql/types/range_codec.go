package types

import (
	"bytes"
	"encoding/binary"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// spanParser appends the spans of an external form to a list.
type spanParser func(env *Env, reader *RangeReader, list []Span, input []byte) ([]Span, error)

func (r *Range) parser(parse spanParser) parser {
	return func(env *Env, input []byte, _ int32, out *vector.Vector) error {
		reader := r.borrowReader()
		defer rangeReaders.Put(reader)
		spans, err := parse(env, reader, reader.spans, input)
		if err != nil {
			return err
		}
		reader.spans, reader.result = spans, AppendSpans(reader.result[:0], Normalize(spans))
		out.PushBytes(reader.result)
		return nil
	}
}

func (r *Range) printer(show func(*Env, *RangeReader, []byte, []Span) []byte) func(*Env, []byte, *vector.Vector, int) []byte {
	return func(env *Env, dst []byte, v *vector.Vector, row int) []byte {
		reader := r.borrowReader()
		defer rangeReaders.Put(reader)
		return show(env, reader, dst, reader.Decode(v.Bytes(row)))
	}
}

const emptyText = "empty"

func cutEmpty(text []byte) (rest []byte, found bool) {
	if len(text) >= len(emptyText) && bytes.EqualFold(text[:len(emptyText)], []byte(emptyText)) {
		return text[len(emptyText):], true
	}
	return text, false
}

func (r *Range) parseText(env *Env, reader *RangeReader, list []Span, text []byte) ([]Span, error) {
	malformed := func(detail string) ([]Span, error) {
		return nil, pgerror.New(pgerror.InvalidTextRepresentation, `malformed range literal: "%s"`, string(text)).WithDetail("%s", detail)
	}
	rest, isEmpty := cutEmpty(trimSpace(text))
	switch {
	case isEmpty && len(rest) > 0:
		return malformed(`Junk after "empty" key word.`)
	case isEmpty:
		return list, nil
	case len(rest) == 0 || rest[0] != '[' && rest[0] != '(':
		return malformed("Missing left parenthesis or bracket.")
	}
	s := Span{Bound{Inclusive: rest[0] == '['}, Bound{IsUpper: true}}
	var ends [3]int
	reader.text = reader.text[:0]
	for i, b := range s.bounds() {
		before := len(rest) - 1
		reader.text, rest = cutQuotable(reader.text, rest[1:], ",)]")
		switch ends[i+1], b.Infinite = len(reader.text), len(rest) == before; {
		case len(rest) == 0:
			return malformed("Unexpected end of input.")
		case !b.IsUpper && rest[0] != ',':
			return malformed("Missing comma after lower bound.")
		case b.IsUpper && rest[0] == ',':
			return malformed("Too many commas.")
		}
	}
	if s.Upper.Inclusive = rest[0] == ']'; len(rest) > 1 {
		return malformed("Junk after right parenthesis or bracket.")
	}
	for i, b := range s.bounds() {
		if reader.one.Reset(r.Subtype.Kind); b.Infinite {
			reader.one.PushNull()
		} else if err := r.Subtype.ParseText(env, reader.text[ends[i]:ends[i+1]], NoMod, &reader.one); err != nil {
			return nil, err
		}
		*b = reader.Bound(&reader.one, 0, b.Inclusive, b.IsUpper)
	}
	return reader.Add(list, s)
}

func (r *Range) appendText(env *Env, reader *RangeReader, dst []byte, spans []Span) []byte {
	if len(spans) == 0 {
		return append(dst, emptyText...)
	}
	end, flags := len(dst)+MaxValueBytes, spans[0].flags()
	dst = append(dst, "(["[flags/lowerInclusive&1])
	for _, b := range spans[0].bounds() {
		if b.IsUpper {
			dst = append(dst, ',')
		}
		if !b.Infinite {
			reader.text = r.Subtype.AppendText(env, reader.text[:0], reader.Value(b), 0)
			checkRoom(reader.text, end-len(dst))
			dst = appendQuotable(dst, reader.text, recordSpecials+"[]")
		}
	}
	return append(dst, ")]"[flags/upperInclusive&1])
}

func (r *Range) parseMultiText(env *Env, reader *RangeReader, list []Span, text []byte) (_ []Span, err error) {
	malformed := func(detail string) ([]Span, error) {
		return nil, pgerror.New(pgerror.InvalidTextRepresentation, `malformed multirange literal: "%s"`, string(text)).WithDetail("%s", detail)
	}
	const endedEarly = "Unexpected end of input."
	rest, ok := bytes.CutPrefix(trimSpace(text), []byte("{"))
	if !ok {
		return malformed("Missing left brace.")
	}
	for first := true; ; first, rest = false, rest[1:] {
		rest = trimSpace(rest)
		switch after, isEmpty := cutEmpty(rest); {
		case len(rest) == 0:
			return malformed(endedEarly)
		case isEmpty:
			rest = after
		case first && rest[0] == '}':
		case rest[0] != '[' && rest[0] != '(':
			return malformed("Expected range start.")
		default:
			if reader.text, after = cutQuotable(reader.text[:0], rest, ")]"); len(after) == 0 {
				return malformed(endedEarly)
			} else if list, err = r.parseText(env, reader, list, rest[:len(rest)-len(after)+1]); err != nil {
				return nil, err
			}
			rest = after[1:]
		}
		switch rest = trimSpace(rest); {
		case len(rest) == 0:
			return malformed(endedEarly)
		case rest[0] == '}' && len(rest) > 1:
			return malformed("Junk after closing right brace.")
		case rest[0] == '}':
			return list, nil
		case rest[0] != ',':
			return malformed("Expected comma or end of multirange.")
		}
	}
}

func (r *Range) appendMultiText(env *Env, reader *RangeReader, dst []byte, spans []Span) []byte {
	dst = append(dst, '{')
	for i := range spans {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = r.appendText(env, reader, dst, spans[i:i+1])
	}
	return append(dst, '}')
}

// sized reads bytes after their length.
func (in *binaryInput) sized() (data []byte) {
	if size := int(in.int32()); size < 0 || size > len(in.data) {
		in.fail(errBinarySize(nil, 1))
	} else if in.err == nil {
		data, in.data = in.data[:size], in.data[size:]
	}
	return data
}

func (r *Range) parseBinary(env *Env, reader *RangeReader, list []Span, data []byte) ([]Span, error) {
	if len(data) == 0 {
		return nil, errBinarySize(data, 1)
	}
	in, s := binaryInput{data: data[1:]}, spanWithFlags(data[0])
	if data[0]&emptyRange != 0 {
		return list, in.finish()
	}
	for _, b := range s.bounds() {
		if reader.one.Reset(r.Subtype.Kind); b.Infinite {
			reader.one.PushNull()
		} else if value := in.sized(); in.err != nil {
			return nil, in.err
		} else if err := r.Subtype.ParseBinary(env, value, NoMod, &reader.one); err != nil {
			return nil, err
		}
		*b = reader.Bound(&reader.one, 0, b.Inclusive, b.IsUpper)
	}
	if err := in.finish(); err != nil {
		return nil, err
	}
	return reader.Add(list, s)
}

func (r *Range) appendBinary(env *Env, reader *RangeReader, dst []byte, spans []Span) []byte {
	if len(spans) == 0 {
		return append(dst, emptyRange)
	}
	dst = append(dst, spans[0].flags())
	for _, b := range spans[0].bounds() {
		if !b.Infinite {
			dst = r.Subtype.appendSized(env, dst, reader.Value(b), 0)
		}
	}
	return dst
}

func (r *Range) parseMultiBinary(env *Env, reader *RangeReader, list []Span, data []byte) ([]Span, error) {
	in := binaryInput{data: data}
	for count := uint32(in.int32()); count > 0 && in.err == nil; count-- {
		if one := in.sized(); in.err == nil {
			list, in.err = r.parseBinary(env, reader, list, one)
		}
	}
	return list, in.finish()
}

func (r *Range) appendMultiBinary(env *Env, reader *RangeReader, dst []byte, spans []Span) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(spans)))
	for i := range spans {
		start := len(dst) + 4
		dst = r.appendBinary(env, reader, append(dst, 0, 0, 0, 0), spans[i:i+1])
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst
}
