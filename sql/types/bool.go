package types

import (
	"strings"

	"pimento/sql/vector"
)

var boolCodec = Codec{
	ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
		value, ok := ParseBool(borrowString(trimSpace(text)))
		if !ok {
			return errSyntax("boolean", text)
		}
		vector.Push(out, value)
		return nil
	},
	ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
		if len(data) != 1 {
			return errBinarySize(data, 1)
		}
		vector.Push(out, data[0] != 0)
		return nil
	},
	AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		return append(dst, "ft"[v.Raw()[row&v.Mask()]&1])
	},
	AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		return append(dst, v.Raw()[row&v.Mask()])
	},
}

var boolWords = [...]struct {
	word     string
	shortest int
	value    bool
}{{"true", 1, true}, {"false", 1, false}, {"1", 1, true}, {"0", 1, false},
	{"yes", 1, true}, {"no", 1, false}, {"on", 2, true}, {"off", 2, false}}

// ParseBool reads any unambiguous prefix of PostgreSQL's words for true and false.
func ParseBool(text string) (value, ok bool) {
	for i := range boolWords {
		w := &boolWords[i]
		if len(text) >= w.shortest && len(text) <= len(w.word) && strings.EqualFold(text, w.word[:len(text)]) {
			return w.value, true
		}
	}
	return false, false
}
