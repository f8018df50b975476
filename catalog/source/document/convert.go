package document

import (
	"errors"
	"math"
	"strconv"
	"time"

	"pimento/catalog/source"
	"pimento/sql/decimal"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var errMisfit = errors.New("the value is not of the column's type")

// converter turns one column's values into its type.
type converter struct {
	source.Column
	isDeclared bool
	holds      kinds
	env        *types.Env
	scratch    []byte
}

// takes reports whether a value is of a kind that the column has. Text and jsonb have all.
func (c *converter) takes(v *Value) bool {
	switch {
	case c.isDeclared || c.Type == types.Text || kindsOf(v)&^c.holds == 0:
		return true
	case c.Type == types.Int8 && v.isNumber():
		_, isWhole := wholeNumber(v)
		return isWhole
	}
	return false
}

func wholeNumber(v *Value) (int64, bool) {
	n, err := decimal.Parse(v.Text)
	if err != nil || v.Kind == Float && !(math.Abs(n.Float64()) <= largestExactInteger) || v.Text == "NaN" || n.IsInfinite() || !n.IsInteger() {
		return 0, false
	}
	return n.Int64()
}

func (c *converter) push(v *Value, out *vector.Vector) error {
	if v != nil && v.Kind != Null && !c.takes(v) {
		return errMisfit
	}
	return c.pushAs(c.Type, v, out)
}

func (c *converter) pushAs(t *types.Type, v *Value, out *vector.Vector) error {
	text := c.scratch[:0]
	switch {
	case v == nil || v.Kind == Null:
		out.PushNull()
		return nil
	case t == types.JSONB || t == types.JSON:
		text = v.appendJSON(text)
	case t.Category == types.CategoryArray && v.Kind == Array:
		elements := vector.New(t.Element.Kind)
		for i := range v.Items {
			if err := c.pushAs(t.Element, &v.Items[i], elements); err != nil {
				return err
			}
		}
		out.PushBytes(types.AppendList(nil, elements, 0, len(v.Items)))
		return nil
	case t.Category == types.CategoryString:
		text = v.appendText(text)
	case t == types.Bytea && (v.Kind == Binary || v.Kind == String):
		out.PushString(v.Text)
		return nil
	case v.Kind == Array || v.Kind == Object || v.Kind == Binary:
		return errMisfit
	case t.Category == types.CategoryDatetime && v.Kind == Time:
		text = appendTime(text, v.Micros)
	case t.Category == types.CategoryDatetime && (v.Kind != String || types.RefersToClock([]byte(v.Text))):
		return errMisfit
	case (t == types.Int8 || t == types.Int4 || t == types.Int2) && (v.Kind == Float || v.Kind == Decimal):
		n, isWhole := wholeNumber(v)
		if !isWhole {
			return errMisfit
		}
		text = strconv.AppendInt(text, n, 10)
	default:
		text = append(text, v.Text...)
	}
	c.scratch = text
	if err := types.CheckText(text); err != nil {
		return err
	}
	return t.ParseText(c.env, text, c.Mod, out)
}

// appendTime writes a moment as SQL reads it, in any year.
func appendTime(dst []byte, micros int64) []byte {
	t := time.UnixMicro(micros).UTC()
	year, era := t.Year(), ""
	if year < 1 {
		year, era = 1-year, " BC"
	}
	for limit := 1000; year < limit; limit /= 10 {
		dst = append(dst, '0')
	}
	return append(t.AppendFormat(strconv.AppendInt(dst, int64(year), 10), "-01-02 15:04:05.999999+00"), era...)
}
