package types

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

func (t *Type) appendArrayText(env *Env, dst []byte, v *vector.Vector, row int) []byte {
	return t.withArray(v.Bytes(row), func(a *arrayScratch) []byte {
		if len(a.Dims) == 0 {
			return append(dst, "{}"...)
		}
		if slices.ContainsFunc(a.Dims, func(d Dimension) bool { return d.Lower != 1 }) {
			dst = append(AppendDims(dst, a.Dims), '=')
		}
		dst, _ = t.appendLevel(env, dst, a, a.Dims, 0, len(dst)+MaxValueBytes)
		return dst
	})
}

// AppendDims appends bounds as in "[1:2][0:4]".
func AppendDims(dst []byte, dims []Dimension) []byte {
	for _, d := range dims {
		dst = strconv.AppendInt(append(dst, '['), int64(d.Lower), 10)
		dst = append(strconv.AppendInt(append(dst, ':'), int64(d.Upper()), 10), ']')
	}
	return dst
}

// appendLevel appends one pair of braces, which starts at element next, and returns the element after it.
func (t *Type) appendLevel(env *Env, dst []byte, a *arrayScratch, dims []Dimension, next, end int) ([]byte, int) {
	dst = append(dst, '{')
	for i := range dims[0].Length {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch {
		case len(dims) > 1:
			dst, next = t.appendLevel(env, dst, a, dims[1:], next, end)
			continue
		case a.Elements.IsNull(next):
			dst = append(dst, "NULL"...)
		default:
			a.bytes = t.Element.AppendText(env, a.bytes[:0], &a.Elements, next)
			checkRoom(a.bytes, end-len(dst))
			dst = appendArrayElement(dst, a.bytes)
		}
		next++
	}
	return append(dst, '}'), next
}

func isNullWord(text []byte) bool { return len(text) == 4 && bytes.EqualFold(text, []byte("NULL")) }

// checkRoom checks that a field or element has room with its escapes, which double at each level of nesting.
// If not it panics with the statement's error, since AppendText returns none.
func checkRoom(text []byte, room int) {
	if 2*len(text) > room && len(text)+bytes.Count(text, []byte(`"`))+bytes.Count(text, []byte(`\`)) > room {
		panic(pgerror.New(pgerror.ProgramLimitExceeded, "out of memory").WithDetail("A string can have at most %d bytes.", MaxValueBytes))
	}
}

func appendArrayElement(dst, text []byte) []byte {
	if len(text) > 0 && !isNullWord(text) && !bytes.ContainsAny(text, "\"\\{}, \t\n\r\v\f") {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

// arrayParser reads an array's text twice: for its shape, whose errors come first, and then for its elements.
type arrayParser struct {
	whole, rest []byte
	// lengths has the extent of each level, or 0 until one of its lists has ended.
	lengths [MaxDimensions]int32
	// depth is the level of the elements, from 1, or 0 until one is met.
	depth int
	// element takes each element's text, or nil for NULL. It is nil in the first reading.
	element func(text []byte) error
	text    []byte
}

func (p *arrayParser) malformed(format string, args ...any) error {
	return pgerror.New(pgerror.InvalidTextRepresentation, `malformed array literal: "%s"`, string(p.whole)).WithDetail(format, args...)
}

func (p *arrayParser) unexpected() error {
	switch {
	case len(p.rest) == 0:
		return p.malformed("Unexpected end of input.")
	case bytes.IndexByte([]byte(`{},\`), p.rest[0]) >= 0:
		return p.malformed(`Unexpected "%c" character.`, p.rest[0])
	}
	return p.malformed("Unexpected array element.")
}

func (p *arrayParser) skipSpace() {
	for len(p.rest) > 0 && isSpace(p.rest[0]) {
		p.rest = p.rest[1:]
	}
}

func (p *arrayParser) at(c byte) bool { return len(p.rest) > 0 && p.rest[0] == c }

func (p *arrayParser) take(c byte) bool {
	found := p.at(c)
	if found {
		p.rest = p.rest[1:]
	}
	return found
}

func (t *Type) parseArrayText(env *Env, text []byte, mod int32, out *vector.Vector) error {
	return t.buildArray(out, func(a *arrayScratch) (err error) {
		p := arrayParser{whole: text, rest: text, text: a.bytes}
		if a.Dims, err = p.shape(a.Dims); err != nil || len(a.Dims) == 0 {
			return err
		}
		p.element = func(text []byte) error {
			if text == nil {
				a.Elements.PushNull()
				return t.Element.CheckNull(env)
			}
			return t.Element.ParseText(env, text, mod, &a.Elements)
		}
		return p.list(0)
	})
}

// shape checks the whole text, and returns to its first brace.
func (p *arrayParser) shape(dims []Dimension) (_ []Dimension, err error) {
	if dims, err = p.bounds(dims); err != nil {
		return nil, err
	}
	declared, contents := len(dims) > 0, p.rest
	if err := p.list(0); err != nil {
		return nil, err
	}
	if p.skipSpace(); len(p.rest) > 0 {
		return nil, p.malformed("Junk after closing right brace.")
	}
	p.rest = contents
	lengths := p.lengths[:p.depth]
	if declared && !slices.EqualFunc(dims, lengths, func(d Dimension, length int32) bool { return d.Length == length }) {
		return nil, p.malformed("Specified array dimensions do not match array contents.")
	}
	for i := 0; i < len(lengths) && !declared; i++ {
		dims = append(dims, Dimension{lengths[i], 1})
	}
	_, err = CheckDims(dims)
	return dims, err
}

// bounds reads what precedes the first brace.
func (p *arrayParser) bounds(dims []Dimension) ([]Dimension, error) {
	for p.skipSpace(); p.take('['); p.skipSpace() {
		if len(dims) == MaxDimensions {
			return nil, ErrTooManyDimensions(MaxDimensions + 1)
		}
		lower, upper := int64(1), int64(0)
		if !p.bound(&upper) {
			return nil, p.malformed(`"[" must introduce explicitly-specified array dimensions.`)
		}
		if p.take(':') {
			if lower = upper; !p.bound(&upper) {
				return nil, p.malformed("Missing array dimension value.")
			}
		}
		switch {
		case !p.take(']'):
			return nil, p.malformed(`Missing "]" after array dimensions.`)
		case upper < lower:
			return nil, pgerror.New(pgerror.ArraySubscriptError, "upper bound cannot be less than lower bound")
		case lower < math.MinInt32 || upper > math.MaxInt32 || upper-lower >= math.MaxInt32:
			return nil, ErrArrayTooLarge()
		}
		dims = append(dims, Dimension{int32(upper - lower + 1), int32(lower)})
	}
	if len(dims) > 0 && !p.take('=') {
		return nil, p.malformed(`Missing "=" after array dimensions.`)
	}
	if p.skipSpace(); p.at('{') {
		return dims, nil
	} else if len(dims) > 0 {
		return nil, p.malformed(`Array contents must start with "{".`)
	}
	return nil, p.malformed(`Array value must start with "{" or dimension information.`)
}

func (p *arrayParser) bound(x *int64) bool {
	rest := bytes.TrimLeft(p.rest, "0123456789+-")
	parsed, err := strconv.ParseInt(string(p.rest[:len(p.rest)-len(rest)]), 10, 40)
	*x, p.rest = parsed, rest
	return err == nil
}

// list reads a pair of braces, inside level others.
func (p *arrayParser) list(level int) error {
	if level == MaxDimensions {
		return ErrTooManyDimensions(MaxDimensions + 1)
	}
	p.take('{')
	if p.skipSpace(); level == 0 && p.take('}') {
		return nil
	}
	nested, count := p.at('{'), int32(0)
	for more := true; more; more = p.take(',') {
		var err error
		switch p.skipSpace(); {
		case p.at('{') != nested:
			err = p.unexpected()
		case nested:
			err = p.list(level + 1)
		default:
			err = p.item()
		}
		if err != nil {
			return err
		}
		p.skipSpace()
		count++
	}
	if !p.take('}') {
		return p.unexpected()
	}
	if !nested && p.depth == 0 {
		p.depth = level + 1
	}
	if p.lengths[level] == 0 {
		p.lengths[level] = count
	}
	if p.lengths[level] != count || !nested && p.depth != level+1 {
		return p.malformed("Multidimensional arrays must have sub-arrays with matching dimensions.")
	}
	return nil
}

// item reads one element.
func (p *arrayParser) item() error {
	quoted, escaped := p.take('"'), false
	// kept is the length without the unescaped spaces at the end.
	text, kept := slices.Grow(p.text[:0], 1), 0
	for !quoted || !p.take('"') {
		if !quoted && kept > 0 && (p.at(',') || p.at('}')) {
			break
		}
		literal := p.take('\\')
		if len(p.rest) == 0 || !literal && !quoted && bytes.IndexByte([]byte(`{},"`), p.rest[0]) >= 0 {
			return p.unexpected()
		}
		if text, escaped = append(text, p.rest[0]), escaped || literal; literal || quoted || !isSpace(p.rest[0]) {
			kept = len(text)
		}
		p.rest = p.rest[1:]
	}
	p.text = text
	switch {
	case p.element == nil:
		return nil
	case !quoted && !escaped && isNullWord(text[:kept]):
		return p.element(nil)
	}
	return p.element(text[:kept])
}

// vectorType describes int2vector or oidvector: a list that counts from 0, written with spaces between.
func vectorType(element *Type, oid, arrayOID uint32, name string) *Type {
	t := newArrayType(element, oid, name)
	t.SQLName, t.ArrayOID = name, arrayOID
	t.ParseText = func(env *Env, text []byte, _ int32, out *vector.Vector) error {
		return t.buildArray(out, func(a *arrayScratch) error {
			for word := range bytes.FieldsSeq(text) {
				if err := element.ParseText(env, word, NoMod, &a.Elements); err != nil {
					return err
				}
			}
			a.Dims = append(a.Dims, Dimension{Length: int32(a.Elements.Len())})
			return nil
		})
	}
	t.AppendText = func(env *Env, dst []byte, v *vector.Vector, row int) []byte {
		return t.withArray(v.Bytes(row), func(a *arrayScratch) []byte {
			for i := range a.Elements.Len() {
				if i > 0 {
					dst = append(dst, ' ')
				}
				dst = element.AppendText(env, dst, &a.Elements, i)
			}
			return dst
		})
	}
	return add(t)
}
