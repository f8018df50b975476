package vortex

import (
	"math"
	"slices"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/compress"
	"pimento/storage/vortex/internal/wire"
)

// checkShape reports a vector whose slices do not fit its type and n rows.
func checkShape(v *Vector, t DType, n int) error {
	stored := n
	switch {
	case v.Len != n || n < 0:
		return invalid("a vector has %d rows, not %d", v.Len, n)
	case v.Form == Constant:
		stored = 1
	case v.Form > Dictionary:
		return invalid("unknown form %d", v.Form)
	}
	if v.Validity != nil && len(v.Validity) < bitmap.Words(stored) {
		return invalid("a validity bitmap is too short")
	}
	if v.Form == Dictionary {
		if v.Dict == nil || len(v.Codes) < n {
			return invalid("a dictionary vector lacks entries or codes")
		}
		for i, code := range v.Codes[:n] {
			if uint64(code) >= uint64(v.Dict.Len) && v.Valid(i) {
				return invalid("code %d is outside its dictionary", code)
			}
		}
		return checkShape(v.Dict, t, v.Dict.Len)
	}
	if wide := t.Kind == Decimal && v.Width == 16; n > 0 && (v.Width != t.Width() && !wide || len(v.Data) < stored*v.Width) {
		return invalid("%d bytes of width %d are not %d values of type %s", len(v.Data), v.Width, stored, t)
	}
	return checkChildren(v, t, stored)
}

func checkChildren(v *Vector, t DType, n int) error {
	switch {
	case n == 0:
	case t.Kind == Struct && len(v.Children) != len(t.Fields), t.Kind.isList() && len(v.Children) != 1:
		return invalid("%d children do not suit type %s", len(v.Children), t)
	case t.Kind.isList():
		for i, s := range Values[Span](v)[:n] {
			if v.Valid(i) && (int64(s.Offset)+int64(s.Len) > int64(v.Children[0].Len) || t.Kind == FixedSizeList && int(s.Len) != t.Size) {
				return invalid("a list is outside its elements, or has the wrong size")
			}
		}
		return checkShape(&v.Children[0], *t.Elem, v.Children[0].Len)
	default:
		for i, f := range t.Fields {
			if err := checkShape(&v.Children[i], f.Type, n); err != nil {
				return err
			}
		}
	}
	return nil
}

// normalize returns a checked vector Flat throughout, and with the nulls of the
// structs around it, which are absent from present, as its own.
func normalize(source *Vector, t DType, present []uint64) (Vector, error) {
	if source.Len == 0 {
		return newBuilder(t, false).vector(), nil
	}
	v := source.flattened()
	v = v.slice(t, 0, v.Len)
	v.Validity = bitmap.And(v.Validity, present, v.Len)
	if t.Kind == Null {
		v.Validity = make([]uint64, bitmap.Words(v.Len))
	} else if !t.Nullable && bitmap.Count(v.Validity, 0, v.Len) != bitmap.Count(present, 0, v.Len) {
		return v, invalid("type %s has a null", t)
	}
	var err error
	if t.Kind.isList() {
		elements := &v.Children[0]
		v.Children = make([]Vector, 1)
		v.Children[0], err = normalize(elements, *t.Elem, nil)
	}
	for i := 0; i < len(t.Fields) && err == nil; i++ {
		v.Children[i], err = normalize(&v.Children[i], t.Fields[i].Type, v.Validity)
	}
	return v, err
}

// encoder turns normalized vectors into arrays.
type encoder struct{ zstd bool }

func (e encoder) encode(v *Vector, t DType) *wire.Node {
	valid := bitmap.Count(v.Validity, 0, v.Len)
	switch {
	case t.Kind == Null:
		return &wire.Node{Encoding: wire.Null}
	case valid == 0 && t.Nullable && v.Len > 0:
		return compress.Constant(wire.Message{}.AddUint(wire.ScalarNull, 0))
	}
	var mask []*wire.Node
	if t.Nullable && valid < v.Len {
		mask = []*wire.Node{compress.Bits(v.Validity, v.Len)}
	}
	masked := func(values *wire.Node) *wire.Node {
		if mask == nil {
			return values
		}
		return &wire.Node{Encoding: wire.Masked, Children: append([]*wire.Node{values}, mask...)}
	}
	switch k := t.Kind; {
	case k == Struct:
		for i, f := range t.Fields {
			mask = append(mask, e.encode(&v.Children[i], f.Type))
		}
		return &wire.Node{Encoding: wire.Struct, Children: mask}
	case k.isList():
		return e.list(v, t, mask)
	case k == UUID:
		ids := slices.Clone(Values[[uuidSize]byte](v))
		compress.FillNulls(ids, v.Validity)
		bytes := compress.Bytes(cast[byte](ids))
		return extension(&wire.Node{Encoding: wire.FixedSizeList, Children: append([]*wire.Node{bytes}, mask...)})
	case k == Bool:
		bits := make([]uint64, bitmap.Words(v.Len))
		flags := alloc(v.Len)
		for i, b := range v.Data {
			flags[i] = min(b, 1)
		}
		compress.FillNulls(flags, v.Validity)
		bitmap.FromBytes(bits, flags)
		return masked(compress.Bits(bits, v.Len))
	case k.isString():
		s := compress.Strings{Views: Values[compress.View](v), Buffers: v.Buffers, Validity: v.Validity, Scalar: wire.ScalarBytes, Zstd: e.zstd}
		if k == Utf8 {
			s.Scalar = wire.ScalarString
		}
		return masked(s.Compress())
	case k == Decimal:
		return masked(encodeDecimal(v, t))
	}
	ints := filledInts(v, t)
	node := compress.Numbers(ints, wire.PType(t.physical()))
	if !t.Kind.isExtended() {
		return masked(node)
	}
	if node = extension(node); t.Kind == Timestamp {
		node = compress.Smaller(node, compress.Timestamps(ints, t.Unit.perSecond()))
	}
	return masked(node)
}

func extension(storage *wire.Node) *wire.Node {
	return &wire.Node{Encoding: wire.Extension, Children: []*wire.Node{storage}}
}

// filledInts returns integers, or floats' bits, with cheap values under nulls.
// They may be the vector's own memory.
func filledInts(v *Vector, t DType) []int64 {
	if v.Width == 8 && v.Validity == nil {
		return Values[int64](v)
	}
	ints := make([]int64, v.Len)
	loadInts(ints, v.Data, v.Width, t.isSigned())
	compress.FillNulls(ints, v.Validity)
	return ints
}

func encodeDecimal(v *Vector, t DType) *wire.Node {
	if v.Width == 16 {
		wide, narrow := slices.Clone(Values[Int128](v)), make([]int64, v.Len)
		compress.FillNulls(wide, v.Validity)
		for i, d := range wide {
			if narrow[i] = int64(d.Lo); d.Hi != narrow[i]>>63 {
				const widthLog2 = 4
				return &wire.Node{
					Encoding: wire.Decimal, Metadata: wire.Message{}.AddInt(1, widthLog2),
					Buffers: []wire.Buffer{{Data: cast[byte](wide), Align: 16}},
				}
			}
		}
		v = new(NewVector(narrow, nil))
	}
	child, part := compress.Signed(filledInts(v, t))
	return &wire.Node{Encoding: wire.DecimalByteParts, Metadata: wire.Message{}.AddInt(1, int(part)), Children: []*wire.Node{child}}
}

// elementRows returns the rows of a list vector's elements in order, and where
// each list starts among them. A null fixed-size list repeats element 0.
func elementRows(v *Vector, t DType) (rows []uint32, offsets []int64) {
	offsets = make([]int64, 1, v.Len+1)
	for i, s := range Values[Span](v) {
		if !v.Valid(i) {
			rows = append(rows, make([]uint32, t.Size)...)
		} else {
			for j := range s.Len {
				rows = append(rows, s.Offset+j)
			}
		}
		offsets = append(offsets, int64(len(rows)))
	}
	return rows, offsets
}

func (e encoder) list(v *Vector, t DType, mask []*wire.Node) *wire.Node {
	rows, offsets := elementRows(v, t)
	elements := e.encode(new(v.Children[0].pick(rows)), *t.Elem)
	if t.Kind == FixedSizeList {
		return &wire.Node{Encoding: wire.FixedSizeList, Children: append([]*wire.Node{elements}, mask...)}
	}
	starts, startType := compress.Indexes(offsets)
	return &wire.Node{
		Encoding: wire.List, Metadata: wire.Message{}.AddInt(1, len(rows)).AddInt(2, int(startType)),
		Children: append([]*wire.Node{elements, starts}, mask...),
	}
}

const (
	// A column's chunk is split into segments of at most segmentTarget bytes
	// before compression, which keeps each within the reader's budget.
	segmentTarget = 8 << 20
	// maxRowBytes bounds a single value, which cannot be split.
	maxRowBytes = math.MaxInt32 / 2
)

// rawSize is about the size of a normalized vector's rows, in bytes.
func rawSize(v *Vector, t DType) (size int64) {
	switch {
	case t.Kind.isString():
		for i, view := range Values[View](v) {
			if v.Valid(i) {
				size += int64(view.Len)
			}
		}
	case t.Kind.isList():
		rows, _ := elementRows(v, t)
		size = int64(len(rows))*8 + rawSize(new(v.Children[0].pick(rows)), *t.Elem)
	}
	for i, f := range t.Fields {
		size += rawSize(&v.Children[i], f.Type)
	}
	return size + int64(len(v.Data))
}

// piece is a segment and its row count.
type piece struct {
	wire.Buffer
	rows     int
	checksum uint32
}

func (e encoder) piece(v *Vector, t DType) piece {
	segment := e.encode(v, t).Marshal()
	return piece{segment, v.Len, checksum(segment.Data)}
}

func checkValueSize(size int64, t DType) error {
	if size > maxRowBytes || !t.Kind.isString() && size > baseBudget/8 {
		return invalid("a value of %d bytes is too large", size)
	}
	return nil
}

// pieces encodes a column's chunk.
func (e encoder) pieces(v *Vector, t DType) ([]piece, error) {
	switch size := rawSize(v, t); {
	case v.Len == 1 && size > segmentTarget:
		if err := checkValueSize(size, t); err != nil {
			return nil, err
		}
		return []piece{encoder{}.piece(v, t)}, nil // Zstandard could expand beyond the budget
	case size <= segmentTarget:
		return []piece{e.piece(v, t)}, nil
	}
	half := v.Len / 2
	if v.Len > ZoneRows {
		half = (half + ZoneRows - 1) / ZoneRows * ZoneRows
	}
	first, err := e.pieces(new(v.slice(t, 0, half)), t)
	if err != nil {
		return nil, err
	}
	second, err := e.pieces(new(v.slice(t, half, v.Len-half)), t)
	return append(first, second...), err
}
