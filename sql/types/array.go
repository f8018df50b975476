package types

import (
	"encoding/binary"
	"math"
	"sync"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// PostgreSQL's limits on arrays.
const (
	MaxDimensions    = 6
	MaxArrayElements = 1<<27 - 1
)

// Dimension is the extent of an array along one axis.
type Dimension struct{ Length, Lower int32 }

// Upper returns the greatest subscript.
func (d Dimension) Upper() int32 { return d.Lower + d.Length - 1 }

// ArrayValue is an array taken apart. It is meant to be reused from row to row.
type ArrayValue struct {
	// Dims is empty if there are no elements.
	Dims []Dimension
	// Elements is flat, with the last subscript varying fastest.
	Elements vector.Vector
}

// hasNullsFlag is set in an array's first byte, its number of dimensions, if a bitmap of NULLs precedes the elements.
const hasNullsFlag = 0x80

// ArrayDims appends the dimensions of an array to dst, without a look at its elements.
func ArrayDims(dst []Dimension, data []byte) []Dimension {
	dst, _, _, _ = cutArray(dst, data)
	return dst
}

func cutArray(dims []Dimension, data []byte) (_ []Dimension, count int, nulls, elements []byte) {
	first := data[0]
	data, count = data[1:], int(min(first, 1))
	for range first &^ hasNullsFlag {
		length, size := binary.Uvarint(data)
		lower, more := binary.Varint(data[size:])
		dims, data, count = append(dims, Dimension{int32(length), int32(lower)}), data[size+more:], count*int(length)
	}
	if first&hasNullsFlag != 0 {
		nulls, data = data[:(count+7)/8], data[(count+7)/8:]
	}
	return dims, count, nulls, data
}

func isMarked(bitmap []byte, i int) bool { return len(bitmap) > 0 && bitmap[i/8]&(1<<(i%8)) != 0 }

// Reset makes a the empty array of type t.
func (a *ArrayValue) Reset(t *Type) {
	a.Dims = a.Dims[:0]
	a.Elements.Reset(t.Element.Kind)
}

// Decode makes a a copy of a value of the array type t.
func (a *ArrayValue) Decode(t *Type, data []byte) {
	a.Reset(t)
	a.Dims = t.PushElements(a.Dims, data, &a.Elements)
}

// PushElements pushes the elements of an array of type t onto out, and appends its dimensions to dims.
func (t *Type) PushElements(dims []Dimension, data []byte, out *vector.Vector) []Dimension {
	dims, count, nulls, data := cutArray(dims, data)
	for i := range count {
		var element []byte
		if element, data = cutNested(data, t.Element.Kind); isMarked(nulls, i) {
			out.PushNull()
		} else {
			pushNested(out, t.Element.Kind, element)
		}
	}
	return dims
}

// PushElement pushes the element at some subscripts of an array of type t, or NULL if it has none there.
func (t *Type) PushElement(data []byte, subscripts []int32, out *vector.Vector) {
	var room [MaxDimensions]Dimension
	dims, _, nulls, data := cutArray(room[:0], data)
	place, kind := Offset(dims, subscripts), t.Element.Kind
	if place < 0 || isMarked(nulls, place) {
		out.PushNull()
		return
	}
	if hasFixedWidth(kind) {
		data, place = data[place*kind.Width():], 0
	}
	var element []byte
	for range place + 1 {
		element, data = cutNested(data, kind)
	}
	pushNested(out, kind, element)
}

// AppendWithElement appends an array of type t in which a row of v is the element at a subscript, without taking the array apart.
// It reports false unless the array has one dimension and no NULL, and that subscript is in it or the next after it.
func (t *Type) AppendWithElement(dst, data []byte, subscript int32, v *vector.Vector, row int) (_ []byte, done bool) {
	if data[0] != 1 || v.IsNull(row) {
		return dst, false
	}
	var room [1]Dimension
	dims, count, _, elements := cutArray(room[:0], data)
	place, kind := int(subscript)-int(dims[0].Lower), t.Element.Kind
	if place < 0 || place > count || count == MaxArrayElements || subscript == math.MaxInt32 {
		return dst, false
	}
	before, after := elements, []byte(nil)
	if place < count {
		rest := elements
		if hasFixedWidth(kind) {
			rest = rest[place*kind.Width():]
		} else {
			for range place {
				_, rest = cutNested(rest, kind)
			}
		}
		before = elements[:len(elements)-len(rest)]
		_, after = cutNested(rest, kind)
	}
	dst = binary.AppendVarint(binary.AppendUvarint(append(dst, 1), uint64(max(count, place+1))), int64(dims[0].Lower))
	dst = append(appendNested(append(dst, before...), v, row), after...)
	return dst, len(dst) <= MaxValueBytes
}

// Offset returns the place among an array's elements of the one at some subscripts, or -1.
func Offset(dims []Dimension, subscripts []int32) (place int) {
	if len(dims) != len(subscripts) {
		return -1
	}
	for i, d := range dims {
		if subscripts[i] < d.Lower || subscripts[i] > d.Upper() {
			return -1
		}
		place = place*int(d.Length) + int(subscripts[i]-d.Lower)
	}
	return place
}

// Append appends a's serialised form.
func (a *ArrayValue) Append(dst []byte) []byte {
	return AppendArray(dst, a.Dims, &a.Elements, 0, a.Elements.Len())
}

// AppendList appends the array, with one dimension from 1, of some rows of a vector of any shape.
func AppendList(dst []byte, elements *vector.Vector, from, to int) []byte {
	return AppendArray(dst, []Dimension{{int32(to - from), 1}}, elements, from, to)
}

// AppendArray is AppendList for any dimensions that have that many elements.
func AppendArray(dst []byte, dims []Dimension, elements *vector.Vector, from, to int) []byte {
	if from == to {
		return append(dst, 0)
	}
	first := len(dst)
	dst = append(dst, byte(len(dims)))
	for _, d := range dims {
		dst = binary.AppendVarint(binary.AppendUvarint(dst, uint64(d.Length)), int64(d.Lower))
	}
	for bitmap, row := len(dst), from; elements.Valid != nil && row < to; row++ {
		if !elements.IsNull(row) {
			continue
		}
		if len(dst) == bitmap {
			dst = append(dst, make([]byte, (to-from+7)/8)...)
			dst[first] |= hasNullsFlag
		}
		dst[bitmap+(row-from)/8] |= 1 << ((row - from) % 8)
	}
	for row := from; row < to; row++ {
		dst = appendNested(dst, elements, row)
	}
	return dst
}

// List returns the array of some values of the element type of t. One of int2vector or oidvector counts from 0.
func (t *Type) List(values ...vector.Value) vector.Value {
	elements := vector.New(t.Element.Kind)
	for _, value := range values {
		elements.PushValue(value)
	}
	dims := []Dimension{{int32(len(values)), 1}}
	if !t.IsPlainArray() {
		dims[0].Lower = 0
	}
	return vector.Value{Kind: vector.Bytes, Data: AppendArray(nil, dims, elements, 0, len(values))}
}

// Elements returns the elements of an array of type t. NULL has none.
func (t *Type) Elements(array vector.Value) []vector.Value {
	elements := vector.New(t.Element.Kind)
	if !array.IsNull() {
		t.PushElements(nil, array.Data, elements)
	}
	values := make([]vector.Value, elements.Len())
	for i := range values {
		values[i] = elements.Get(i)
	}
	return values
}

// StringList returns the array of some strings, for any element type of kind Bytes.
func StringList(list ...string) vector.Value {
	elements := vector.New(vector.Bytes)
	for _, s := range list {
		elements.PushString(s)
	}
	return vector.Value{Kind: vector.Bytes, Data: AppendList(nil, elements, 0, len(list))}
}

// IsPlainArray reports whether t is the array type of its elements, which int2vector and oidvector are not.
func (t *Type) IsPlainArray() bool { return t.Element != nil && t.Element.Array == t }

// CheckDims returns how many elements an array of some dimensions has, or fails if there can be none such.
func CheckDims(dims []Dimension) (int, error) {
	if len(dims) > MaxDimensions {
		return 0, ErrTooManyDimensions(len(dims))
	}
	count := min(len(dims), 1)
	for _, d := range dims {
		if count *= int(d.Length); d.Length < 0 || count > MaxArrayElements {
			return 0, ErrArrayTooLarge()
		}
	}
	for _, d := range dims {
		if int64(d.Lower)+int64(d.Length) > math.MaxInt32 {
			return 0, pgerror.New(pgerror.ProgramLimitExceeded, "array lower bound is too large: %d", d.Lower)
		}
	}
	return count, nil
}

// ErrTooManyDimensions is the error for more than MaxDimensions.
func ErrTooManyDimensions(count int) *pgerror.Error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", count, MaxDimensions)
}

// ErrArrayTooLarge is the error for more than MaxArrayElements.
func ErrArrayTooLarge() *pgerror.Error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", MaxArrayElements)
}

// arrayScratch serves the functions of a Codec, which have no state of their own.
type arrayScratch struct {
	ArrayValue
	bytes []byte
}

var arrayScratches = sync.Pool{New: func() any { return new(arrayScratch) }}

// withArray lends f a value of type t, taken apart.
func (t *Type) withArray(data []byte, f func(*arrayScratch) []byte) []byte {
	s := arrayScratches.Get().(*arrayScratch)
	defer arrayScratches.Put(s)
	s.Decode(t, data)
	return f(s)
}

// buildArray pushes the array that fill makes.
func (t *Type) buildArray(out *vector.Vector, fill func(*arrayScratch) error) error {
	s := arrayScratches.Get().(*arrayScratch)
	defer arrayScratches.Put(s)
	s.Reset(t)
	if err := fill(s); err != nil {
		return err
	}
	s.bytes = s.Append(s.bytes[:0])
	out.PushBytes(s.bytes)
	return nil
}

// newArrayType returns a type whose values are arrays of element.
func newArrayType(element *Type, oid uint32, name string) *Type {
	t := &Type{OID: oid, Name: name, SQLName: element.SQLName + "[]", Size: -1, Category: CategoryArray,
		Kind: vector.Bytes, Unordered: element.Unordered, Element: element}
	if element.Category == CategoryPseudo && element.IsRecord() {
		t.Category = CategoryPseudo
	}
	t.SortForm = t.arraySortForm
	t.Codec = Codec{ParseText: t.parseArrayText, AppendText: t.appendArrayText,
		ParseBinary: t.parseArrayBinary, AppendBinary: t.appendArrayBinary, ParseMod: element.ParseMod}
	if element.FormatMod != nil {
		t.FormatMod = func(mod int32) string { return element.FormatMod(mod) + "[]" }
	}
	return t
}

// arraySortForm orders by elements, and then by shape.
func (t *Type) arraySortForm(dst, value []byte) []byte {
	return t.withArray(value, func(a *arrayScratch) []byte {
		for i := range a.Elements.Len() {
			dst = t.Element.appendNestedKey(dst, &a.Elements, i)
		}
		dst = append(dst, 0, byte(len(a.Dims)))
		for _, d := range a.Dims {
			dst = binary.BigEndian.AppendUint32(dst, uint32(d.Length))
		}
		for _, d := range a.Dims {
			dst = binary.BigEndian.AppendUint32(dst, uint32(d.Lower)^1<<31)
		}
		return dst
	})
}

// AppendElement appends a row of a vector of any shape as an array holds it.
func AppendElement(dst []byte, v *vector.Vector, row int) []byte { return appendNested(dst, v, row) }

// PushPacked pushes the first element of what AppendElement wrote, as NULL if it was, and returns the rest.
func (t *Type) PushPacked(data []byte, isNull bool, out *vector.Vector) (rest []byte) {
	element, rest := cutNested(data, t.Kind)
	if isNull {
		out.PushNull()
	} else {
		pushNested(out, t.Kind, element)
	}
	return rest
}
