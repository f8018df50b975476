package textfn

import (
	"bytes"
	"math"
	"unicode/utf8"

	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	declare("quote_ident", text, transforming(appendIdentifier), text)
	for t, volatility := range map[*types.Type]function.Volatility{text: function.Immutable, types.AnyElement: function.Stable} {
		quote := building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
			if c.Args[0].IsNull(row) {
				return append(dst, "NULL"...), nil
			}
			return rewriteTail(appendAsText(c, 0, row, dst), 0, appendLiteral), nil
		})
		declare("quote_literal", text, quote, t).Volatility = volatility
		function.Register(&function.Def{Name: "quote_nullable", Args: function.Args(t), Result: text, Volatility: volatility, Kernel: quote})
	}
	alone := variadic("format", strictInFirst(format), text)
	alone.Variadic = false
	function.Register(alone, variadic("format", strictInFirst(format), text, types.Any))
}

func appendIdentifier(dst, s []byte) []byte { return append(dst, parse.QuoteIdentifier(string(s))...) }

func appendLiteral(dst, s []byte) []byte {
	if bytes.IndexByte(s, '\\') >= 0 {
		dst = append(dst, 'E')
	}
	dst = append(dst, '\'')
	for _, c := range s {
		if c == '\'' || c == '\\' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '\'')
}

// rewriteTail replaces dst[start:] with what transform makes of it.
func rewriteTail(dst []byte, start int, transform func(dst, s []byte) []byte) []byte {
	end := len(dst)
	dst = transform(dst, dst[start:])
	return append(dst[:start], dst[end:]...)
}

const percentHint = `For a single "%%" use "%%%%".`

// formatter reads the specifiers of one row: %[position$][-][width]type.
type formatter struct {
	call *function.Call
	row  int
	rest []byte
	// last is the argument that was taken last.
	last int
	err  error
}

func format(c *function.Call, row int, dst []byte) ([]byte, error) {
	f := formatter{call: c, row: row, rest: c.Args[0].Bytes(row)}
	for f.err == nil {
		literal, rest, found := bytes.Cut(f.rest, []byte("%"))
		if dst, f.rest = append(dst, literal...), rest; !found {
			break
		}
		if f.take('%') {
			dst = append(dst, '%')
		} else {
			dst = f.specifier(dst)
		}
	}
	return dst, f.err
}

func (f *formatter) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *formatter) take(c byte) bool {
	if len(f.rest) == 0 {
		f.fail(pgerror.New(pgerror.InvalidParameterValue, "unterminated format() type specifier").WithHint(percentHint))
	}
	if f.err != nil || f.rest[0] != c {
		return false
	}
	f.rest = f.rest[1:]
	return true
}

func errNumberRange() error {
	return pgerror.New(pgerror.NumericValueOutOfRange, "number is out of range")
}

func (f *formatter) number() (n int, found bool) {
	for ; len(f.rest) > 0 && f.rest[0]-'0' <= 9; f.rest = f.rest[1:] {
		if n, found = n*10+int(f.rest[0]-'0'), true; n > math.MaxInt32 {
			f.fail(errNumberRange())
		}
	}
	return n, found
}

func (f *formatter) checkPosition(position int) {
	if position == 0 {
		f.fail(pgerror.New(pgerror.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1"))
	}
}

// argument takes the argument at a position, or the next one for 0.
func (f *formatter) argument(position int) int {
	if f.last++; position > 0 {
		f.last = position
	}
	if f.last >= len(f.call.Args) {
		f.fail(pgerror.New(pgerror.InvalidParameterValue, "too few arguments for format()"))
	}
	return f.last
}

func (f *formatter) specifier(dst []byte) []byte {
	position, left := 0, false
	width, found := f.number()
	if !found || f.take('$') {
		if found {
			position = width
			f.checkPosition(position)
		}
		for f.take('-') {
			left = true
		}
		if f.take('*') {
			width = f.indirectWidth()
		} else {
			width, _ = f.number()
		}
	}
	kind, _ := utf8.DecodeRune(f.rest)
	if !f.take('s') && !f.take('I') && !f.take('L') {
		f.fail(pgerror.New(pgerror.InvalidParameterValue, `unrecognized format() type specifier "%c"`, kind).WithHint(percentHint))
	}
	i, start := f.argument(position), len(dst)
	if f.err != nil {
		return dst
	}
	dst = f.appendValue(dst, i, kind)
	end, missing := len(dst), max(width, -width)-types.CharCount(dst[start:])
	if f.fail(CheckSize(end + missing)); f.err != nil || missing <= 0 {
		return dst
	}
	if dst = appendRepeated(dst, []byte(" "), missing); !left && width > 0 {
		copy(dst[start+missing:], dst[start:end])
		appendRepeated(dst[:start], []byte(" "), missing)
	}
	return dst
}

func (f *formatter) indirectWidth() int {
	position, found := f.number()
	if found {
		if !f.take('$') {
			f.fail(pgerror.New(pgerror.InvalidParameterValue, `width argument position must be ended by "$"`))
		}
		f.checkPosition(position)
	}
	i := f.argument(position)
	if f.err != nil || f.call.Args[i].IsNull(f.row) {
		return 0
	}
	width, err := int4.Parse(f.call.Env, string(appendOutput(f.call, i, f.row, nil)), types.NoMod)
	if f.fail(err); vector.As[int32](width) == math.MinInt32 {
		f.fail(errNumberRange())
	}
	return int(vector.As[int32](width))
}

func (f *formatter) appendValue(dst []byte, i int, kind rune) []byte {
	switch null := f.call.Args[i].IsNull(f.row); {
	case !null && kind == 'I':
		return rewriteTail(appendOutput(f.call, i, f.row, dst), len(dst), appendIdentifier)
	case !null && kind == 'L':
		return rewriteTail(appendOutput(f.call, i, f.row, dst), len(dst), appendLiteral)
	case !null:
		return appendOutput(f.call, i, f.row, dst)
	case kind == 'I':
		f.fail(pgerror.New(pgerror.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier"))
	case kind == 'L':
		return append(dst, "NULL"...)
	}
	return dst
}
