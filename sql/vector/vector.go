package vector

import (
	"unsafe"

	"pimento/sql/memory"
)

// Kind is the physical layout of a vector's values.
type Kind uint8

// The kinds, each with the Go type of its slots.
const (
	Bool        Kind = iota + 1 // bool
	Int16                       // int16
	Int32                       // int32
	Int64                       // int64
	Float32                     // float32
	Float64                     // float64
	Fixed16                     // any pointer-free type of 16 bytes
	Bytes                       // View
	Decimal64                   // int64, scaled
	Decimal128                  // decimal.Int128, scaled
	DecimalWide                 // View of decimal's wide form
)

var kindWidths = [...]uint8{Bool: 1, Int16: 2, Int32: 4, Int64: 8, Float32: 4, Float64: 8,
	Fixed16: 16, Bytes: 16, Decimal64: 8, Decimal128: 16, DecimalWide: 16}

// Width returns the size of one slot in bytes.
func (k Kind) Width() int { return int(kindWidths[k]) }

// HasViews reports whether slots are Views.
func (k Kind) HasViews() bool { return k == Bytes || k == DecimalWide }

// IsDecimal reports whether k is one of the forms of numeric.
func (k Kind) IsDecimal() bool { return k >= Decimal64 }

// Vector is a column of values. Reset, Alloc or Borrow makes the zero Vector usable.
// It must not be copied; see Share.
type Vector struct {
	Kind Kind
	// Scale is the count of fractional digits of a Decimal64 or Decimal128.
	Scale int16
	// Valid has a set bit for each slot that is not NULL, or is nil if none is.
	Valid Bitmap
	// Buffers holds the bytes that Views point to.
	Buffers [][]byte
	// Dictionary is set if the slots are Codes into it.
	Dictionary *Vector

	rows     int
	constant bool
	data     []byte

	// Memory that the vector owns and reuses after Reset.
	ownData    []byte
	ownValid   Bitmap
	ownBuffers [][]byte
	heap       []byte // the buffer that PushBytes fills
	heapIndex  int    // one more than heap's place in Buffers; 0 if not there
}

// New returns an empty flat vector.
func New(kind Kind) *Vector { return &Vector{Kind: kind} }

// Len returns the number of rows.
func (v *Vector) Len() int { return v.rows }

// IsConstant reports whether one slot stands for every row.
func (v *Vector) IsConstant() bool { return v.constant }

// IsFlat reports whether each row has its own value slot.
func (v *Vector) IsFlat() bool { return !v.constant && v.Dictionary == nil }

// Mask turns a row into its slot as row&Mask, for flat and constant vectors alike.
func (v *Vector) Mask() int {
	if v.constant {
		return 0
	}
	return -1
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return v.Valid != nil && !v.Valid.Has(row&v.Mask()) }

// NullCount returns how many rows are NULL.
func (v *Vector) NullCount() int {
	switch {
	case v.Valid == nil:
		return 0
	case !v.constant:
		return v.rows - v.Valid.Count(v.rows)
	case v.Valid.Has(0):
		return 0
	}
	return v.rows
}

// Reset makes v empty and flat, keeping its memory.
func (v *Vector) Reset(kind Kind) {
	v.Kind, v.Scale, v.rows, v.constant = kind, 0, 0, false
	v.Valid, v.Dictionary = nil, nil
	v.data, v.Buffers = v.ownData[:0], v.ownBuffers[:0]
	v.heap, v.heapIndex = v.heap[:0], 0
}

// MakeConstant makes the single row of a flat v stand for the given number of rows.
// On a constant it only sets the number.
func (v *Vector) MakeConstant(rows int) { v.constant, v.rows = true, rows }

// Values returns the slots of a flat or constant vector.
func Values[T any](v *Vector) []T {
	var slot T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.data))), len(v.data)/int(unsafe.Sizeof(slot)))
}

// Codes returns the slots of a dictionary vector.
func (v *Vector) Codes() []uint32 { return Values[uint32](v) }

// Raw returns the slots as bytes.
func (v *Vector) Raw() []byte { return v.data }

// Alloc resets v to n rows, none NULL, and returns the slots for the caller to fill.
func Alloc[T any](v *Vector, kind Kind, n int) []T {
	var slot T
	v.Reset(kind)
	v.extend(n * int(unsafe.Sizeof(slot)))
	v.rows = n
	return Values[T](v)
}

// AllocCodes resets v to n rows of a dictionary and returns the codes to fill.
func (v *Vector) AllocCodes(dictionary *Vector, n int) []uint32 {
	codes := Alloc[uint32](v, dictionary.Kind, n)
	v.Dictionary, v.Scale = dictionary, dictionary.Scale
	return codes
}

// Borrow resets v to a flat view of the caller's slots, without a copy.
func Borrow[T any](v *Vector, kind Kind, slots []T) {
	var slot T
	v.Reset(kind)
	v.data = unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(slots))), len(slots)*int(unsafe.Sizeof(slot)))
	v.rows = len(slots)
}

// BorrowRaw is Borrow for slots given as bytes, which must be aligned for the kind.
func (v *Vector) BorrowRaw(kind Kind, slots []byte, rows int) {
	v.Reset(kind)
	v.data, v.rows = slots[:rows*kind.Width()], rows
}

// Share makes v a shallow alias of src.
func (v *Vector) Share(src *Vector) {
	v.Reset(src.Kind)
	v.Scale, v.rows, v.constant = src.Scale, src.rows, src.constant
	v.Valid, v.Buffers, v.Dictionary, v.data = src.Valid, src.Buffers, src.Dictionary, src.data
}

// extend adds size unspecified bytes to slots that v owns, and returns them.
func (v *Vector) extend(size int) []byte {
	used := len(v.data)
	if used+size > cap(v.ownData) {
		// Allocating words keeps every kind of slot aligned.
		count := (max(used+size, 2*cap(v.ownData), 16) + 7) / 8
		words := memory.Make[uint64](count, count)
		v.ownData = unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
		copy(v.ownData, v.data)
	}
	v.data = v.ownData[:used+size]
	return v.data[used:]
}

// AllocValid gives v a bitmap of its own with every row valid, and returns it.
func (v *Vector) AllocValid() Bitmap {
	v.ownValid = Resize(v.ownValid, Words(v.rows))
	for w := range v.ownValid {
		v.ownValid[w] = ^uint64(0)
	}
	v.Valid = v.ownValid
	return v.Valid
}

// SetNull makes a row of a vector that the caller is filling NULL.
func (v *Vector) SetNull(row int) {
	if v.Valid == nil {
		v.AllocValid()
	}
	v.Valid.Clear(row)
}

// addRows counts n new valid rows. A bitmap that v owns has ones past its last row.
func (v *Vector) addRows(n int) {
	v.rows += n
	for v.Valid != nil && len(v.Valid) < Words(v.rows) {
		v.Valid = append(v.Valid, ^uint64(0))
		v.ownValid = v.Valid
	}
}

// Push appends a value to a flat vector of a fixed-width kind.
func Push[T any](v *Vector, value T) {
	*(*T)(unsafe.Pointer(unsafe.SliceData(v.extend(int(unsafe.Sizeof(value)))))) = value
	v.addRows(1)
}

// PushNull appends a NULL to a flat vector.
func (v *Vector) PushNull() {
	clear(v.extend(v.Kind.Width()))
	v.addRows(1)
	v.SetNull(v.rows - 1)
}

// Size returns the bytes of memory that v holds on to, its dictionary aside.
func (v *Vector) Size() int {
	size := max(len(v.data), cap(v.ownData)) + 8*len(v.Valid)
	for _, buffer := range v.Buffers {
		size += cap(buffer)
	}
	return size
}

// Integers returns the slots of a boolean or integer vector as int64, in scratch if they are narrower.
func (v *Vector) Integers(scratch *[]int64) []int64 {
	switch v.Kind {
	case Bool:
		return widen(Values[uint8](v), scratch)
	case Int16:
		return widen(Values[int16](v), scratch)
	case Int32:
		return widen(Values[int32](v), scratch)
	}
	return Values[int64](v)
}

func widen[T uint8 | int16 | int32](narrow []T, scratch *[]int64) []int64 {
	*scratch = Resize(*scratch, len(narrow))
	wide := (*scratch)[:len(narrow)]
	for i, x := range narrow {
		wide[i] = int64(x)
	}
	return wide
}
