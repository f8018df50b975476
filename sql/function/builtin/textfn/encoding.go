package textfn

import (
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"pimento/sql/charset"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	declare("encode", text, building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		format, err := findFormat(function.String(c.Args[1], row))
		if err != nil {
			return nil, err
		}
		return format.encode(dst, c.Args[0].Bytes(row)), nil
	}), bytea, text)
	declare("decode", bytea, building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		format, err := findFormat(function.String(c.Args[1], row))
		if err != nil {
			return nil, err
		}
		return format.decode(dst, c.Args[0].Bytes(row))
	}), text, text)
	declare("convert_to", bytea, building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		return convertTo(dst, c.Args[0].Bytes(row), function.String(c.Args[1], row))
	}), text, types.Name).Volatility = function.Stable
	declare("convert_from", text, building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		return convertFrom(dst, c.Args[0].Bytes(row), function.String(c.Args[1], row))
	}), bytea, types.Name).Volatility = function.Stable
	declare("convert", bytea, building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		s, err := convertFrom(nil, c.Args[0].Bytes(row), function.String(c.Args[1], row))
		if err != nil {
			return nil, err
		}
		return convertTo(dst, s, function.String(c.Args[2], row))
	}), bytea, types.Name, types.Name).Volatility = function.Stable
	declare("length", int4, function.PerRow(func(c *function.Call, row int) (int32, error) {
		s, err := convertFrom(nil, c.Args[0].Bytes(row), function.String(c.Args[1], row))
		return int32(types.CharCount(s)), err
	}), bytea, types.Name).Volatility = function.Stable
	// PostgreSQL too converts from a few encodings alone, and UTF-8 is not one of them.
	declare("to_ascii", text, func(*function.Call) error {
		return pgerror.New(pgerror.FeatureNotSupported, "encoding conversion from UTF8 to ASCII not supported")
	}, text)
	declare("unistr", text, building(unistr), text)
}

// textFormat is a way to write bytes as text.
type textFormat struct {
	name   string
	encode func(dst, data []byte) []byte
	decode func(dst, text []byte) ([]byte, error)
}

var textFormats = []textFormat{
	{"hex", hex.AppendEncode, types.DecodeHex},
	{"base64", encodeBase64, decodeBase64},
	{"escape", func(dst, data []byte) []byte {
		return types.AppendEscapes(dst, data, func(c byte) bool { return c == 0 || c >= utf8.RuneSelf })
	}, types.DecodeEscapes},
}

func findFormat(name string) (*textFormat, error) {
	for i := range textFormats {
		if strings.EqualFold(name, textFormats[i].name) {
			return &textFormats[i], nil
		}
	}
	return nil, pgerror.New(pgerror.InvalidParameterValue, `unrecognized encoding: "%s"`, name)
}

func encodeBase64(dst, data []byte) []byte {
	const lineBytes = 57 // 76 characters
	for ; len(data) >= lineBytes; data = data[lineBytes:] {
		dst = append(base64.StdEncoding.AppendEncode(dst, data[:lineBytes]), '\n')
	}
	return base64.StdEncoding.AppendEncode(dst, data)
}

// decodeBase64 is more lenient than encoding/base64, and words its errors as PostgreSQL does.
func decodeBase64(dst, s []byte) ([]byte, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	group, count, keep := 0, 0, 3
	for _, r := range string(s) {
		digit := strings.IndexRune(alphabet, r)
		switch {
		case digit >= 0:
		case r == ' ' || r == '\t' || r == '\n' || r == '\r':
			continue
		case r != '=':
			return nil, pgerror.New(pgerror.InvalidParameterValue, `invalid symbol "%c" found while decoding base64 sequence`, r)
		case keep == 3 && count < 2:
			return nil, pgerror.New(pgerror.InvalidParameterValue, `unexpected "=" while decoding base64 sequence`)
		case keep == 3:
			keep = count - 1
		}
		if group, count = group<<6|max(digit, 0), count+1; count == 4 {
			dst = append(dst, byte(group>>16), byte(group>>8), byte(group))[:len(dst)+keep]
			group, count = 0, 0
		}
	}
	if count != 0 {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "invalid base64 end sequence").
			WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
	}
	return dst, nil
}

// findCharset finds an encoding in its role as a conversion's source or destination.
func findCharset(name, role string) (*charset.Encoding, error) {
	e, err := charset.Find(name)
	if e == nil && err == nil {
		return nil, pgerror.New(pgerror.InvalidParameterValue, `invalid %s encoding name "%s"`, role, name)
	}
	return e, err
}

func convertTo(dst, s []byte, name string) ([]byte, error) {
	e, err := findCharset(name, "destination")
	if !e.Converts() {
		return append(dst, s...), err
	}
	return e.Encode(dst, s)
}

func convertFrom(dst, data []byte, name string) ([]byte, error) {
	e, err := findCharset(name, "source")
	if e.Converts() {
		dst, err = e.Decode(dst, data)
	} else {
		dst = append(dst, data...)
	}
	if err != nil {
		return nil, err
	}
	return dst, types.CheckText(dst)
}

func unistr(c *function.Call, row int, dst []byte) ([]byte, error) {
	for s := function.String(c.Args[0], row); s != ""; {
		switch {
		case s[0] != '\\':
			dst, s = append(dst, s[0]), s[1:]
		case strings.HasPrefix(s, `\\`):
			dst, s = append(dst, '\\'), s[2:]
		default:
			r, rest, err := cutUnicodeEscape(s)
			if err == nil && utf16.IsSurrogate(r) {
				var second rune
				if strings.HasPrefix(rest, `\`) && !strings.HasPrefix(rest, `\\`) {
					second, rest, err = cutUnicodeEscape(rest)
				}
				if r = utf16.DecodeRune(r, second); r == utf8.RuneError && err == nil {
					err = pgerror.New(pgerror.SyntaxError, "invalid Unicode surrogate pair")
				}
			}
			if err != nil {
				return nil, err
			}
			dst, s = utf8.AppendRune(dst, r), rest
		}
	}
	return dst, nil
}

var unicodeEscapes = []struct {
	prefix string
	digits int
}{{`\`, 4}, {`\u`, 4}, {`\+`, 6}, {`\U`, 8}}

func cutUnicodeEscape(s string) (r rune, rest string, err error) {
	for _, form := range unicodeEscapes {
		if rest, ok := strings.CutPrefix(s, form.prefix); ok && len(rest) >= form.digits {
			code, err := strconv.ParseUint(rest[:form.digits], 16, 32)
			if err != nil {
				continue
			}
			if code == 0 || code > utf8.MaxRune {
				return 0, "", pgerror.New(pgerror.InvalidParameterValue, "invalid Unicode code point: %04X", code)
			}
			return rune(code), rest[form.digits:], nil
		}
	}
	return 0, "", pgerror.New(pgerror.SyntaxError, "invalid Unicode escape").
		WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
}
