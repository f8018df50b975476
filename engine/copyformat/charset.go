package copyformat

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"pimento/sql/pgerror"
)

// charset is a single-byte encoding. Each extends ASCII, so records can be split
// before they are decoded.
type charset struct {
	table *charmap.Charmap
	// names holds PostgreSQL's name and then its aliases, in normal form.
	names string
}

var charsets = []charset{
	{charmap.ISO8859_1, "LATIN1 ISO88591"},
	{charmap.ISO8859_2, "LATIN2 ISO88592"},
	{charmap.ISO8859_3, "LATIN3 ISO88593"},
	{charmap.ISO8859_4, "LATIN4 ISO88594"},
	{charmap.ISO8859_9, "LATIN5 ISO88599"},
	{charmap.ISO8859_10, "LATIN6 ISO885910"},
	{charmap.ISO8859_13, "LATIN7 ISO885913"},
	{charmap.ISO8859_14, "LATIN8 ISO885914"},
	{charmap.ISO8859_15, "LATIN9 ISO885915"},
	{charmap.ISO8859_16, "LATIN10 ISO885916"},
	{charmap.ISO8859_5, "ISO_8859_5 ISO88595"},
	{charmap.ISO8859_6, "ISO_8859_6 ISO88596"},
	{charmap.ISO8859_7, "ISO_8859_7 ISO88597"},
	{charmap.ISO8859_8, "ISO_8859_8 ISO88598"},
	{charmap.KOI8R, "KOI8R KOI8"},
	{charmap.KOI8U, "KOI8U"},
	{charmap.CodePage866, "WIN866 WINDOWS866 ALT"},
	{charmap.Windows874, "WIN874 WINDOWS874"},
	{charmap.Windows1250, "WIN1250 WINDOWS1250"},
	{charmap.Windows1251, "WIN1251 WINDOWS1251 WIN"},
	{charmap.Windows1252, "WIN1252 WINDOWS1252"},
	{charmap.Windows1253, "WIN1253 WINDOWS1253"},
	{charmap.Windows1254, "WIN1254 WINDOWS1254"},
	{charmap.Windows1255, "WIN1255 WINDOWS1255"},
	{charmap.Windows1256, "WIN1256 WINDOWS1256"},
	{charmap.Windows1257, "WIN1257 WINDOWS1257"},
	{charmap.Windows1258, "WIN1258 WINDOWS1258 ABC TCVN TCVN5712 VSCII"},
}

const (
	unconvertedNames = "UTF8 UNICODE SQLASCII"
	multibyteNames   = "BIG5 EUCCN EUCJIS2004 EUCJP EUCKR EUCTW GB18030 GBK JOHAB MSKANJI MULEINTERNAL SHIFTJIS " +
		"SHIFTJIS2004 SJIS UHC WIN932 WIN936 WIN949 WIN950 WINDOWS932 WINDOWS936 WINDOWS949 WINDOWS950"
)

// findCharset returns nil for an encoding that needs no conversion.
func findCharset(name string) (*charset, error) {
	normal := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, name)
	among := func(names string) bool { return slices.Contains(strings.Fields(names), normal) }
	for i := range charsets {
		if among(charsets[i].names) {
			return &charsets[i], nil
		}
	}
	switch {
	case among(unconvertedNames):
		return nil, nil
	case among(multibyteNames):
		return nil, pgerror.Unsupported("COPY encoding %s", name).WithHint("Convert the data to UTF-8.")
	}
	return nil, pgerror.New(pgerror.InvalidParameterValue, `argument to option "encoding" must be a valid encoding name`)
}

func (c *charset) decode(dst, src []byte) ([]byte, error) {
	for i, b := range src {
		r := c.table.DecodeByte(b)
		if r == utf8.RuneError {
			return nil, untranslatable(src[i:i+1], c.name(), "UTF8")
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, nil
}

// encode converts UTF-8 text in place.
func (c *charset) encode(text []byte) ([]byte, error) {
	out := text[:0]
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		b, ok := c.table.EncodeRune(r)
		if !ok {
			return nil, untranslatable(text[:size], "UTF8", c.name())
		}
		out, text = append(out, b), text[size:]
	}
	return out, nil
}

func (c *charset) name() string { return strings.Fields(c.names)[0] }

func untranslatable(character []byte, from, to string) error {
	return pgerror.New(pgerror.UntranslatableCharacter,
		`character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`, character, from, to)
}
