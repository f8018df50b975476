package vector

import (
	"math"
	"unsafe"
)

// NoRow, in the rows given to GatherOuter, stands for a NULL.
const NoRow = math.MaxUint32

// Gather resets v to the given rows of src, in that order. It is shallow and keeps src's shape.
func (v *Vector) Gather(src *Vector, rows []uint32) {
	if src.constant {
		v.Share(src)
		v.rows = len(rows)
		return
	}
	v.resetLike(src, len(rows))
	gatherSlots(v.data, src.data, src.slotWidth(), rows)
	if src.Valid != nil {
		gatherBits(v.AllocValid(), src.Valid, rows)
	}
}

// GatherOuter is Gather where a row may be NoRow. scratch needs the length of rows.
func (v *Vector) GatherOuter(src *Vector, rows, scratch []uint32) {
	if src.rows == 0 {
		v.SetConstant(src.Kind, Value{}, len(rows))
		return
	}
	mask := uint32(src.Mask())
	scratch = scratch[:len(rows)]
	for i, row := range rows {
		if row == NoRow {
			row = 0
		}
		scratch[i] = row & mask
	}
	v.resetLike(src, len(rows))
	gatherSlots(v.data, src.data, src.slotWidth(), scratch)
	if src.Valid != nil {
		gatherBits(v.AllocValid(), src.Valid, scratch)
	}
	for i, row := range rows {
		if row == NoRow {
			v.SetNull(i)
		}
	}
}

// Slice resets v to rows from up to to of src. It is shallow and keeps src's shape.
func (v *Vector) Slice(src *Vector, from, to int) {
	v.Share(src)
	v.rows = to - from
	if src.constant {
		return
	}
	width := src.slotWidth()
	v.data = src.data[from*width : to*width]
	switch {
	case src.Valid == nil:
	case from&63 == 0:
		v.Valid = src.Valid[from>>6:]
	default:
		valid := v.AllocValid()
		for row := range v.rows {
			if !src.Valid.Has(from + row) {
				valid.Clear(row)
			}
		}
	}
}

// Flat returns v if it is flat, or else a shallow flat copy in scratch.
func (v *Vector) Flat(scratch *Vector) *Vector {
	if !v.constant {
		return v.Decoded(scratch)
	}
	scratch.resetLike(v, v.rows)
	for filled := copy(scratch.data, v.data); filled < len(scratch.data); {
		filled += copy(scratch.data[filled:], scratch.data[:filled])
	}
	if v.IsNull(0) {
		clear(scratch.AllocValid())
	}
	return scratch
}

// Decoded returns v if it is flat or constant, or else a shallow flat copy in scratch.
func (v *Vector) Decoded(scratch *Vector) *Vector {
	if v.Dictionary == nil {
		return v
	}
	scratch.Gather(v.Dictionary, v.Codes())
	scratch.Valid = v.Valid
	return scratch
}

func (v *Vector) slotWidth() int {
	if v.Dictionary != nil {
		return 4
	}
	return v.Kind.Width()
}

func (v *Vector) resetLike(src *Vector, rows int) {
	v.Reset(src.Kind)
	v.Scale, v.Buffers, v.Dictionary = src.Scale, src.Buffers, src.Dictionary
	v.extend(rows * src.slotWidth())
	v.rows = rows
}

func gatherSlots(dst, src []byte, width int, rows []uint32) {
	switch width {
	case 1:
		gather[uint8](dst, src, rows)
	case 2:
		gather[uint16](dst, src, rows)
	case 4:
		gather[uint32](dst, src, rows)
	case 8:
		gather[uint64](dst, src, rows)
	default:
		gather[[2]uint64](dst, src, rows)
	}
}

func gather[T any](dstBytes, srcBytes []byte, rows []uint32) {
	var slot T
	dst := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(dstBytes))), len(rows))
	src := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(srcBytes))), len(srcBytes)/int(unsafe.Sizeof(slot)))
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// gatherBits clears the bits of dst, which is all ones, whose row is clear in src.
func gatherBits(dst, src Bitmap, rows []uint32) {
	for i, row := range rows {
		dst[i>>6] &^= (^src[row>>6] >> (row & 63) & 1) << (uint(i) & 63)
	}
}
