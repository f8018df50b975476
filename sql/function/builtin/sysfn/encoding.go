package sysfn

import (
	"cmp"
	"slices"
	"strings"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	function.Register(
		function.Pure1("pg_encoding_to_char", types.Int4, types.Name, func(number int32) (string, error) {
			if number < 0 || int(number) >= len(encodings) {
				return "", nil
			}
			return encodings[number], nil
		}),
		function.Pure1("pg_char_to_encoding", types.Name, types.Int4, func(name string) (int32, error) { return encodingNumber(name), nil }),
		function.Strict("pg_encoding_max_length", function.Immutable, function.Args(types.Int4), types.Int4, function.EachRow(func(call *function.Call, row int) error {
			if number := function.Arg[int32](call, 0, row); number < 0 || int(number) >= len(encodings) {
				call.Out.PushNull()
			} else {
				vector.Push(call.Out, max(multibyteLengths[encodings[number]], 1))
			}
			return nil
		})),
	)
}

// encodings is in the order of PostgreSQL's numbers for them.
var encodings = strings.Fields(`SQL_ASCII EUC_JP EUC_CN EUC_KR EUC_TW EUC_JIS_2004 UTF8 MULE_INTERNAL LATIN1 LATIN2 LATIN3 LATIN4 LATIN5
	LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 WIN1256 WIN1258 WIN866 WIN874 KOI8R WIN1251 WIN1252 ISO_8859_5 ISO_8859_6 ISO_8859_7 ISO_8859_8
	WIN1250 WIN1253 WIN1254 WIN1255 WIN1257 KOI8U SJIS BIG5 GBK UHC GB18030 JOHAB SHIFT_JIS_2004`)

var multibyteLengths = map[string]int32{"EUC_JP": 3, "EUC_CN": 3, "EUC_KR": 3, "EUC_TW": 4, "EUC_JIS_2004": 3, "UTF8": 4, "MULE_INTERNAL": 4,
	"SJIS": 2, "BIG5": 2, "GBK": 2, "UHC": 2, "GB18030": 4, "JOHAB": 3, "SHIFT_JIS_2004": 2}

var withoutPunctuation = strings.NewReplacer("_", "", "-", "", " ", "")

// encodingNumber returns -1 for a name that is no encoding's.
func encodingNumber(name string) int32 {
	name = withoutPunctuation.Replace(strings.ToUpper(name))
	name = cmp.Or(map[string]string{"UNICODE": "UTF8", "ISO88591": "LATIN1", "ISO88592": "LATIN2", "ISO885915": "LATIN9"}[name], name)
	name = strings.Replace(name, "WINDOWS", "WIN", 1)
	return int32(slices.IndexFunc(encodings, func(known string) bool { return withoutPunctuation.Replace(known) == name }))
}
