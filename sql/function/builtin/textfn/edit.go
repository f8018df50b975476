package textfn

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	for name, onLeft := range map[string]bool{"lpad": true, "rpad": false} {
		declare(name, text, padding(onLeft), text, int4)
		declare(name, text, padding(onLeft), text, int4, text)
	}
	declare("repeat", text, building(repeat), text, int4)
	declare("replace", text, building(replace), text, text, text)
	declare("translate", text, building(translate), text, text, text)
	declare("reverse", text, transforming(appendReversed), text)
	declare("chr", text, building(chr), int4)
	declare("ascii", int4, measuring(func(s []byte) int {
		r, size := utf8.DecodeRune(s)
		return int(r) * min(size, 1)
	}), text).AsTotal()
	declare("to_hex", text, building(toHex[uint32]), int4)
	declare("to_hex", text, building(toHex[uint64]), types.Int8)
	for _, args := range [][]*types.Type{{text}, {text, text}} {
		declare("normalize", text, building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
			form, err := normalForm(c, row)
			return form.Append(dst, c.Args[0].Bytes(row)...), err
		}), args...)
		declare("is_normalized", types.Bool, function.PerRow(func(c *function.Call, row int) (bool, error) {
			form, err := normalForm(c, row)
			return form.IsNormal(c.Args[0].Bytes(row)), err
		}), args...)
	}
}

func padding(onLeft bool) function.Kernel {
	space := []byte(" ")
	return building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		s, length, fill := c.Args[0].Bytes(row), max(intArg(c, 1, row), 0), space
		if len(c.Args) > 2 {
			fill = c.Args[2].Bytes(row)
		}
		missing := length - types.CharCount(s)
		if missing <= 0 || len(fill) == 0 {
			return append(dst, s[:types.CharOffset(s, length)]...), nil
		}
		if err := CheckSize(utf8.UTFMax * length); err != nil {
			return nil, err
		}
		if !onLeft {
			dst = append(dst, s...)
		}
		fillLength := types.CharCount(fill)
		dst = append(appendRepeated(dst, fill, missing/fillLength), fill[:types.CharOffset(fill, missing%fillLength)]...)
		if onLeft {
			dst = append(dst, s...)
		}
		return dst, nil
	})
}

func appendRepeated(dst, s []byte, count int) []byte {
	start, size := len(dst), len(s)*count
	dst = slices.Grow(dst, size)[:start+size]
	for filled := copy(dst[start:], s); filled < size; {
		filled += copy(dst[start+filled:], dst[start:start+filled])
	}
	return dst
}

func repeat(c *function.Call, row int, dst []byte) ([]byte, error) {
	s, count := c.Args[0].Bytes(row), max(intArg(c, 1, row), 0)
	if err := CheckSize(len(s) * count); err != nil {
		return nil, err
	}
	return appendRepeated(dst, s, count), nil
}

func replace(c *function.Call, row int, dst []byte) ([]byte, error) {
	s, old, replacement := c.Args[0].Bytes(row), c.Args[1].Bytes(row), c.Args[2].Bytes(row)
	for len(old) > 0 {
		before, after, found := bytes.Cut(s, old)
		if !found {
			break
		}
		dst, s = append(append(dst, before...), replacement...), after
		if err := CheckSize(len(dst)); err != nil {
			return nil, err
		}
	}
	return append(dst, s...), nil
}

func translate(c *function.Call, row int, dst []byte) ([]byte, error) {
	from, to := c.Args[1].Bytes(row), c.Args[2].Bytes(row)
	steps := 0
	for _, r := range function.String(c.Args[0], row) {
		if err := c.CheckCancelled(steps); err != nil {
			return nil, err
		}
		steps++
		if at := bytes.Index(from, utf8.AppendRune(make([]byte, 0, utf8.UTFMax), r)); at >= 0 {
			rest := to[types.CharOffset(to, types.CharCount(from[:at])):]
			dst = append(dst, rest[:types.CharOffset(rest, 1)]...)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst, nil
}

func appendReversed(dst, s []byte) []byte {
	for len(s) > 0 {
		_, size := utf8.DecodeLastRune(s)
		dst, s = append(dst, s[len(s)-size:]...), s[:len(s)-size]
	}
	return dst
}

func chr(c *function.Call, row int, dst []byte) ([]byte, error) {
	switch r := function.Arg[rune](c, 0, row); {
	case r < 0:
		return nil, pgerror.New(pgerror.InvalidParameterValue, "character number must be positive")
	case r == 0:
		return nil, pgerror.New(pgerror.ProgramLimitExceeded, "null character not permitted")
	case r > utf8.MaxRune:
		return nil, pgerror.New(pgerror.ProgramLimitExceeded, "requested character too large for encoding: %d", r)
	case !utf8.ValidRune(r):
		return nil, pgerror.New(pgerror.ProgramLimitExceeded, "requested character not valid for encoding: %d", r)
	default:
		return utf8.AppendRune(dst, r), nil
	}
}

func toHex[T uint32 | uint64](c *function.Call, row int, dst []byte) ([]byte, error) {
	return strconv.AppendUint(dst, uint64(function.Arg[T](c, 0, row)), 16), nil
}

func normalForm(c *function.Call, row int) (norm.Form, error) {
	if len(c.Args) == 1 {
		return norm.NFC, nil
	}
	name := c.Args[1].Bytes(row)
	for form, known := range [...]string{norm.NFC: "NFC", norm.NFD: "NFD", norm.NFKC: "NFKC", norm.NFKD: "NFKD"} {
		if bytes.EqualFold(name, []byte(known)) {
			return norm.Form(form), nil
		}
	}
	return norm.NFC, pgerror.New(pgerror.InvalidParameterValue, "invalid normalization form: %s", name)
}
