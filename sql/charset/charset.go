// Package charset converts text between UTF-8, in which the server keeps it, and a client's encoding.
package charset

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"pimento/sql/pgerror"
)

// Encoding is UTF8, SQL_ASCII, or an encoding with one byte for each character.
type Encoding struct {
	Name string
	// table is nil if text passes unchanged.
	table *charmap.Charmap
}

// The encodings under which nothing is converted.
var (
	UTF8     = &Encoding{Name: "UTF8"}
	SQLASCII = &Encoding{Name: "SQL_ASCII"}
)

var (
	notAlphanumeric = regexp.MustCompile(`[^a-z0-9]`)
	unbuilt         = regexp.MustCompile(`^(euc(cn|jp|kr|tw|jis2004)|sjis|shiftjis(2004)?|mskanji|big5|gbk|gb18030|uhc|johab|muleinternal|win(dows)?9(32|36|49|50))$`)
	byName          = map[string]*Encoding{"utf8": UTF8, "unicode": UTF8, "sqlascii": SQLASCII}
)

func init() {
	for names, table := range map[string]*charmap.Charmap{
		"LATIN1 iso88591": charmap.ISO8859_1, "LATIN2 iso88592": charmap.ISO8859_2, "LATIN3 iso88593": charmap.ISO8859_3,
		"LATIN4 iso88594": charmap.ISO8859_4, "LATIN5 iso88599": charmap.ISO8859_9, "LATIN6 iso885910": charmap.ISO8859_10,
		"LATIN7 iso885913": charmap.ISO8859_13, "LATIN8 iso885914": charmap.ISO8859_14, "LATIN9 iso885915": charmap.ISO8859_15,
		"LATIN10 iso885916": charmap.ISO8859_16, "ISO_8859_5": charmap.ISO8859_5, "ISO_8859_6": charmap.ISO8859_6,
		"ISO_8859_7": charmap.ISO8859_7, "ISO_8859_8": charmap.ISO8859_8, "KOI8R koi8": charmap.KOI8R, "KOI8U": charmap.KOI8U,
		"WIN866 windows866 alt": charmap.CodePage866, "WIN874 windows874": charmap.Windows874, "WIN1250 windows1250": charmap.Windows1250,
		"WIN1251 windows1251 win": charmap.Windows1251, "WIN1252 windows1252": charmap.Windows1252, "WIN1253 windows1253": charmap.Windows1253,
		"WIN1254 windows1254": charmap.Windows1254, "WIN1255 windows1255": charmap.Windows1255, "WIN1256 windows1256": charmap.Windows1256,
		"WIN1257 windows1257": charmap.Windows1257, "WIN1258 windows1258 abc tcvn tcvn5712 vscii": charmap.Windows1258,
	} {
		e := &Encoding{Name: strings.Fields(names)[0], table: table}
		for name := range strings.FieldsSeq(names) {
			byName[simplify(name)] = e
		}
	}
}

func simplify(name string) string { return notAlphanumeric.ReplaceAllString(strings.ToLower(name), "") }

// Find returns an encoding by any of its spellings, or nil if the name is no
// encoding's. It fails for those with several bytes to a character, which are not built.
func Find(name string) (*Encoding, error) {
	if unbuilt.MatchString(simplify(name)) {
		return nil, pgerror.Unsupported(`encoding "%s"`, name).WithHint("Use UTF8.")
	}
	return byName[simplify(name)], nil
}

// Converts reports whether text differs between the encoding and UTF-8. A nil Encoding does not convert.
func (e *Encoding) Converts() bool { return e != nil && e.table != nil }

// Decode appends the UTF-8 of a client's text. The encoding must be one that converts.
func (e *Encoding) Decode(dst, text []byte) ([]byte, error) {
	for _, c := range text {
		r := e.table.DecodeByte(c)
		if r == utf8.RuneError {
			return dst, untranslatable([]byte{c}, e, UTF8)
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, nil
}

// Encode appends the client's form of a text in UTF-8. The encoding must be one that converts.
// It goes on after an error, with a question mark for each character that it lacks.
func (e *Encoding) Encode(dst, text []byte) (_ []byte, err error) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		c, ok := e.table.EncodeRune(r)
		if !ok {
			if c = '?'; err == nil {
				err = untranslatable(text[:size], UTF8, e)
			}
		}
		dst, text = append(dst, c), text[size:]
	}
	return dst, err
}

func untranslatable(character []byte, from, to *Encoding) error {
	return pgerror.New(pgerror.UntranslatableCharacter, `character with byte sequence %s in encoding "%s" has no equivalent in encoding "%s"`,
		fmt.Sprintf("% #x", character), from.Name, to.Name)
}
