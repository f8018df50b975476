package columnar

import (
	"bytes"
	"fmt"

	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// MaxNestedBytes bounds the text or the elements of one nested value.
const MaxNestedBytes = 256 << 20

// ErrNestedTooLarge reports a value past MaxNestedBytes.
func ErrNestedTooLarge() error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "a nested value is larger than %d MB", MaxNestedBytes>>20)
}

// Array describes a list of scalars, if it can be an array.
func Array(element Scalar) (_ Scalar, ok bool) {
	return Scalar{Type: element.Type.Array, Mod: element.Mod}, element.Type.Array != nil && element.Foreign == ""
}

// JSON builds the jsonb values that stand for structs, maps and lists of more than scalars.
type JSON struct {
	Text    []byte
	env     *types.Env
	scratch []byte
}

// NewJSON returns an empty builder.
func NewJSON() *JSON { return &JSON{env: types.DefaultEnv()} }

// Add appends punctuation or a keyword.
func (j *JSON) Add(text string) { j.Text = append(j.Text, text...) }

// Separate appends a comma, unless an array or an object has just begun.
func (j *JSON) Separate() {
	if last := j.Text[len(j.Text)-1]; last != '[' && last != '{' {
		j.Add(",")
	}
}

// Name begins an object's member.
func (j *JSON) Name(name string) {
	j.Separate()
	j.quote([]byte(name))
	j.Add(":")
}

// EndKey makes a member's name of the value that begins at start.
func (j *JSON) EndKey(start int) {
	if j.Text[start] != '"' {
		j.scratch, j.Text = append(j.scratch[:0], j.Text[start:]...), j.Text[:start]
		j.quote(j.scratch)
	}
	j.Add(":")
}

// Scalar appends a row of a vector of any shape.
func (j *JSON) Scalar(t *types.Type, v *vector.Vector, row int) {
	if v.IsNull(row) {
		j.Add("null")
		return
	} else if v.Dictionary != nil {
		v, row = v.Dictionary, int(v.Codes()[row])
	}
	j.scratch = t.AppendText(j.env, j.scratch[:0], v, row&v.Mask())
	switch text := j.scratch; {
	case t == types.Bool:
		j.Add(fmt.Sprint(text[0] == 't'))
	case t == types.JSON, t == types.JSONB, t.Category == types.CategoryNumeric && text[len(text)-1] <= '9': // not NaN or Infinity
		j.Text = append(j.Text, text...)
	case t == types.Timestamp, t == types.Timestamptz:
		j.quote(bytes.Replace(bytes.Replace(text, []byte(" "), []byte("T"), 1), []byte("+00"), []byte("+00:00"), 1))
	default:
		j.quote(text)
	}
}

func (j *JSON) quote(text []byte) {
	j.Add(`"`)
	for _, c := range text {
		if c < ' ' || c == '"' || c == '\\' {
			j.Text = fmt.Appendf(j.Text, `\u%04x`, c)
		} else {
			j.Text = append(j.Text, c)
		}
	}
	j.Add(`"`)
}

// Push appends the value to a vector of jsonb or of text, and starts the next.
func (j *JSON) Push(t *types.Type, out *vector.Vector) error {
	text := j.Text
	j.Text = text[:0]
	if err := types.CheckText(text); err != nil {
		return err
	}
	return t.ParseText(j.env, text, types.NoMod, out)
}
