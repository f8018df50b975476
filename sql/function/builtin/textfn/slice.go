package textfn

import (
	"bytes"
	"math"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	for _, u := range []unit{characters, octets} {
		for _, name := range []string{"substring", "substr"} {
			declare(name, u.t, slicing(u.substring), u.t, int4)
			declare(name, u.t, slicing(u.substring), u.t, int4, int4)
		}
		declare("overlay", u.t, building(u.overlay), u.t, u.t, int4)
		declare("overlay", u.t, building(u.overlay), u.t, u.t, int4, int4)
		declare("position", int4, function.PerRow(u.position), u.t, u.t).AsTotal()
		declare("length", int4, measuring(u.count), u.t).AsTotal()
		declare("octet_length", int4, measuring(octets.count), u.t).AsTotal()
		declare("bit_length", int4, measuring(func(s []byte) int { return 8 * len(s) }), u.t).AsTotal()
	}
	unpaddedLength := measuring(func(s []byte) int { return types.CharCount(unpadded(s)) })
	declare("length", int4, unpaddedLength, types.Bpchar).AsTotal()
	declare("octet_length", int4, measuring(octets.count), types.Bpchar).AsTotal()
	for _, name := range []string{"char_length", "character_length"} {
		declare(name, int4, measuring(types.CharCount), text).AsTotal()
		declare(name, int4, unpaddedLength, types.Bpchar).AsTotal()
	}
	for name, sides := range map[string]trimmer{"btrim": {true, true}, "ltrim": {left: true}, "rtrim": {right: true}} {
		declare(name, text, slicing(sides.trimCharacters), text).AsTotal()
		declare(name, text, slicing(sides.trimCharacters), text, text).AsTotal()
		declare(name, bytea, slicing(sides.trimBytes), bytea, bytea).AsTotal()
	}
	declare("strpos", int4, function.PerRow(characters.position), text, text).AsTotal()
	declare("left", text, slicing(left), text, int4).AsTotal()
	declare("right", text, slicing(right), text, int4).AsTotal()
	declare("split_part", text, slicing(splitPart), text, text, int4)
	function.Register(function.Strict("starts_with", function.Immutable, function.Args(text, text), types.Bool, function.PerRow(func(c *function.Call, row int) (bool, error) {
		return bytes.HasPrefix(c.Args[0].Bytes(row), c.Args[1].Bytes(row)), nil
	})).As("^@").AsTotal())
}

func errNegativeLength() error {
	return pgerror.New(pgerror.SubstringError, "negative substring length not allowed")
}

func (u unit) substring(c *function.Call, row int, s []byte) (from, to int, err error) {
	start := intArg(c, 1, row) - 1
	from = u.offset(s, max(start, 0))
	if len(c.Args) == 2 {
		return from, len(s), nil
	}
	length := intArg(c, 2, row)
	if length < 0 {
		return 0, 0, errNegativeLength()
	}
	return from, from + u.offset(s[from:], max(length+min(start, 0), 0)), nil
}

func (u unit) overlay(c *function.Call, row int, dst []byte) ([]byte, error) {
	s, inserted, start := c.Args[0].Bytes(row), c.Args[1].Bytes(row), intArg(c, 2, row)
	length := u.count(inserted)
	if len(c.Args) > 3 {
		length = intArg(c, 3, row)
	}
	switch {
	case start <= 0:
		return nil, errNegativeLength()
	case start+length > math.MaxInt32:
		return nil, pgerror.New(pgerror.NumericValueOutOfRange, "integer out of range")
	}
	dst = append(append(dst, s[:u.offset(s, start-1)]...), inserted...)
	return append(dst, s[u.offset(s, max(start+length-1, 0)):]...), nil
}

func (u unit) position(c *function.Call, row int) (int32, error) {
	s := c.Args[0].Bytes(row)
	at := bytes.Index(s, c.Args[1].Bytes(row))
	if at < 0 {
		return 0, nil
	}
	return int32(u.count(s[:at]) + 1), nil
}

func left(c *function.Call, row int, s []byte) (from, to int, err error) {
	n := intArg(c, 1, row)
	if n < 0 {
		n = max(types.CharCount(s)+n, 0)
	}
	return 0, types.CharOffset(s, n), nil
}

func right(c *function.Call, row int, s []byte) (from, to int, err error) {
	skipped := -intArg(c, 1, row)
	if skipped <= 0 {
		skipped = max(types.CharCount(s)+skipped, 0)
	}
	return types.CharOffset(s, skipped), len(s), nil
}

func splitPart(c *function.Call, row int, s []byte) (from, to int, err error) {
	delimiter, field := c.Args[1].Bytes(row), intArg(c, 2, row)
	switch {
	case field == 0:
		return 0, 0, pgerror.New(pgerror.InvalidParameterValue, "field position must not be zero")
	case len(delimiter) == 0 && (field == 1 || field == -1):
		return 0, len(s), nil
	case len(delimiter) == 0:
		return 0, 0, nil
	case field < 0:
		field += bytes.Count(s, delimiter) + 2
	}
	for ; field > 0; field-- {
		at := bytes.Index(s[from:], delimiter)
		switch {
		case field == 1 && at < 0:
			return from, len(s), nil
		case field == 1:
			return from, from + at, nil
		case at < 0:
			return 0, 0, nil
		}
		from += at + len(delimiter)
	}
	return 0, 0, nil
}

// trimmer says which ends of a string to trim.
type trimmer struct{ left, right bool }

func (t trimmer) trimCharacters(c *function.Call, row int, s []byte) (from, to int, err error) {
	set := " "
	if len(c.Args) > 1 {
		set = function.String(c.Args[1], row)
	}
	if t.right {
		s = bytes.TrimRight(s, set)
	}
	if t.left {
		from = len(s) - len(bytes.TrimLeft(s, set))
	}
	return from, len(s), nil
}

func (t trimmer) trimBytes(c *function.Call, row int, s []byte) (from, to int, err error) {
	set, to := c.Args[1].Bytes(row), len(s)
	for t.right && to > 0 && bytes.IndexByte(set, s[to-1]) >= 0 {
		to--
	}
	for t.left && from < to && bytes.IndexByte(set, s[from]) >= 0 {
		from++
	}
	return from, to, nil
}
