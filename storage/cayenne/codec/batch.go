package codec

import (
	"encoding/binary"
	"math"
	"unsafe"

	"pimento/sql/vector"
)

// maxBatchRows bounds what a damaged row count can make a caller do.
const maxBatchRows = 1 << 26

// AppendBatch appends a batch of flat vectors, column by column.
func AppendBatch(dst []byte, batch *vector.Batch) []byte {
	dst = AppendInt(AppendInt(dst, batch.Rows), len(batch.Columns))
	for _, v := range batch.Columns {
		dst = AppendInt(append(dst, byte(v.Kind)), int(v.Scale))
		dst = appendValidity(dst, v)
		if !v.Kind.HasViews() {
			dst = append(dst, v.Raw()...)
			continue
		}
		views := vector.Values[vector.View](v)
		for i := range views {
			dst = AppendBytes(dst, views[i].Bytes(v.Buffers))
		}
	}
	return dst
}

func appendValidity(dst []byte, v *vector.Vector) []byte {
	if v.NullCount() == 0 {
		return append(dst, 0)
	}
	dst = append(dst, 1)
	end := len(dst) + (v.Len()+7)/8
	for _, word := range v.Valid[:vector.Words(v.Len())] {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	dst[end-1] |= ^byte(0) << ((v.Len()-1)%8 + 1)
	return dst[:end]
}

// Batch resets out to what AppendBatch wrote. Its strings point into the Reader's data.
func (r *Reader) Batch(out *vector.Batch) {
	out.Rows = r.Int(maxBatchRows)
	columns := r.Count()
	for len(out.Columns) < columns {
		out.Columns = append(out.Columns, &vector.Vector{})
	}
	out.Columns = out.Columns[:columns]
	for _, v := range out.Columns {
		r.vector(v, out.Rows)
	}
}

func (r *Reader) vector(v *vector.Vector, rows int) {
	kind, scale := vector.Kind(r.Int(int(vector.DecimalWide))), r.Int(math.MaxInt16)
	validity := r.Take(r.Int(1) * ((rows + 7) / 8))
	if !r.Require(kind != 0 && rows <= r.Left()) {
		return
	}
	// The slots are v's own memory, which is aligned, seen as rows of the right width.
	Borrow(v, kind, vector.Alloc[byte](v, kind, rows*kind.Width()), rows)
	v.Scale = int16(scale)
	if len(validity) > 0 {
		valid := v.AllocValid()
		for i, b := range validity {
			valid[i/8] &^= uint64(^b) << (i % 8 * 8)
		}
	}
	if !kind.HasViews() {
		copy(v.Raw(), r.Take(rows*kind.Width()))
		return
	}
	v.Buffers = [][]byte{r.data[r.at:]}
	start, views := r.at, vector.Values[vector.View](v)
	for i := range views {
		value := r.Bytes()
		views[i] = vector.MakeView(value, 0, r.at-len(value)-start)
		r.Require(kind != vector.DecimalWide || v.IsNull(i) || isWideDecimal(value))
	}
}

// BatchBytes estimates the memory that a deep copy of a batch takes.
func BatchBytes(batch *vector.Batch) int {
	size := 0
	for _, v := range batch.Columns {
		size += batch.Rows * v.Kind.Width()
		switch {
		case !v.Kind.HasViews() || batch.Rows == 0:
		case v.Dictionary != nil:
			views := vector.Values[vector.View](v.Dictionary)
			for _, code := range v.Codes() {
				size += heapBytes(views[code])
			}
		case v.IsConstant():
			size += batch.Rows * heapBytes(vector.Values[vector.View](v)[0])
		default:
			for _, view := range vector.Values[vector.View](v) {
				size += heapBytes(view)
			}
		}
	}
	return size
}

func heapBytes(view vector.View) int {
	if view.Len <= vector.InlineBytes {
		return 0
	}
	return int(view.Len)
}

// Borrow resets v to a flat view of the first rows in aligned slots of any kind.
func Borrow(v *vector.Vector, kind vector.Kind, slots []byte, rows int) {
	first := unsafe.Pointer(unsafe.SliceData(slots[:rows*kind.Width()]))
	switch kind.Width() {
	case 1:
		vector.Borrow(v, kind, slots[:rows])
	case 2:
		vector.Borrow(v, kind, unsafe.Slice((*uint16)(first), rows))
	case 4:
		vector.Borrow(v, kind, unsafe.Slice((*uint32)(first), rows))
	case 8:
		vector.Borrow(v, kind, unsafe.Slice((*uint64)(first), rows))
	default:
		vector.Borrow(v, kind, unsafe.Slice((*vector.View)(first), rows))
	}
}
