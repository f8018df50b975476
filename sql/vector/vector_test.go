package vector

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"pimento/sql/decimal"
)

func drawValue(t *rapid.T, kind Kind) Value {
	if rapid.IntRange(0, 4).Draw(t, "null") == 0 {
		return Value{}
	}
	switch kind {
	case Int32:
		return ValueOf(kind, rapid.Int32().Draw(t, "int"))
	case Bytes:
		return StringValue(rapid.StringN(0, 30, -1).Draw(t, "string"))
	}
	coefficient := new(big.Int).Lsh(big.NewInt(rapid.Int64().Draw(t, "digits")), rapid.SampledFrom([]uint{0, 0, 0, 40, 100}).Draw(t, "shift"))
	number := decimal.Number{Coefficient: coefficient, Scale: rapid.SampledFrom([]int{2, 2, 2, 5}).Draw(t, "scale")}
	return Value{Kind: DecimalWide, Data: number.AppendWide(nil)}
}

// drawVector returns a vector of any shape and the values that it holds.
func drawVector(t *rapid.T, kind Kind) (*Vector, []Value) {
	v, values := New(kind), make([]Value, rapid.IntRange(1, 140).Draw(t, "rows"))
	switch rapid.IntRange(0, 2).Draw(t, "shape") {
	case 0:
		value := drawValue(t, kind)
		v.SetConstant(kind, value, len(values))
		for i := range values {
			values[i] = value
		}
	case 1:
		dictionary := New(kind)
		for dictionary.Len() < 3 {
			if value := drawValue(t, kind); !value.IsNull() {
				dictionary.PushValue(value)
			}
		}
		codes := v.AllocCodes(dictionary, len(values))
		for i := range codes {
			codes[i] = uint32(i % 3)
			if values[i] = dictionary.Get(i % 3); i%7 == 6 {
				values[i] = Value{}
				v.SetNull(i)
			}
		}
	default:
		for i := range values {
			values[i] = drawValue(t, kind)
			v.PushValue(values[i])
		}
	}
	return v, values
}

func expect(t *rapid.T, what string, v *Vector, want []Value) {
	if v.Len() != len(want) {
		t.Fatalf("%s: %d rows, want %d", what, v.Len(), len(want))
	}
	for row, value := range want {
		got := v.Get(row)
		if got.Kind.IsDecimal() && value.Kind.IsDecimal() {
			got, value = Value{Data: got.Number().AppendWide(nil)}, Value{Data: value.Number().AppendWide(nil)}
		}
		if !got.Identical(value) {
			t.Fatalf("%s: row %d is %v, want %v", what, row, got, value)
		}
	}
}

func TestOperationsKeepValuesInEveryShapeAndForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom([]Kind{Int32, Bytes, Decimal64}).Draw(t, "kind")
		kept, scratch := New(kind), &Vector{}
		var keptValues []Value
		for range 3 {
			v, values := drawVector(t, kind)
			expect(t, "Flat", v.Flat(scratch), values)

			from := rapid.IntRange(0, len(values)).Draw(t, "from")
			scratch.Slice(v, from, len(values))
			expect(t, "Slice", scratch, values[from:])

			rows := rapid.SliceOf(rapid.Uint32Range(0, uint32(len(values)-1))).Draw(t, "picked")
			var picked []Value
			for _, row := range rows {
				picked = append(picked, values[row])
			}
			scratch.Gather(v, rows)
			expect(t, "Gather", scratch, picked)
			scratch.GatherOuter(v, append(rows[:len(rows):len(rows)], NoRow), make([]uint32, len(rows)+1))
			expect(t, "GatherOuter", scratch, append(picked[:len(picked):len(picked)], Value{}))

			kept.Append(v)
			kept.AppendRows(v, rows)
			keptValues = append(append(keptValues, values...), picked...)
		}
		expect(t, "Append", kept, keptValues)
	})
}

func TestAppendSurvivesReuseOfItsSource(t *testing.T) {
	source, kept := New(Bytes), New(Bytes)
	source.PushString("longer than twelve bytes")
	kept.Append(source)
	source.Reset(Bytes)
	source.PushString("something else entirely!")
	if got := string(kept.Bytes(0)); got != "longer than twelve bytes" {
		t.Fatalf("kept %q", got)
	}
}
