package vector

import "unsafe"

// InlineBytes is the longest value that a View holds in itself.
const InlineBytes = 12

// Heaps double up to maxHeapBytes, so that a growing vector never copies its strings.
const (
	minHeapBytes = 256
	maxHeapBytes = 1 << 20
)

// View is Arrow's 16-byte string view. A short value lies in the twelve bytes
// after Len, padded with zeros, so equal short values have equal views.
type View struct {
	Len, Prefix, Buffer, Offset uint32
}

// Bytes returns the value. A short one points into the view itself.
func (w *View) Bytes(buffers [][]byte) []byte {
	if w.Len <= InlineBytes {
		return unsafe.Slice((*byte)(unsafe.Pointer(&w.Prefix)), InlineBytes)[:w.Len:w.Len]
	}
	end := w.Offset + w.Len
	return buffers[w.Buffer][w.Offset:end:end]
}

// MakeView returns a view of value, which lies at offset in the given buffer if it is long.
func MakeView(value []byte, buffer, offset int) View {
	w := View{Len: uint32(len(value))}
	if len(value) <= InlineBytes {
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&w.Prefix)), InlineBytes), value)
		return w
	}
	w.Prefix, w.Buffer, w.Offset = *(*uint32)(unsafe.Pointer(&value[0])), uint32(buffer), uint32(offset)
	return w
}

// Bytes returns the read-only value of a row, in a vector of any shape that has views.
func (v *Vector) Bytes(row int) []byte {
	if v.Dictionary != nil {
		v, row = v.Dictionary, int(v.Codes()[row])
	}
	return Values[View](v)[row&v.Mask()].Bytes(v.Buffers)
}

// PushBytes appends a copy of value to a flat vector.
func (v *Vector) PushBytes(value []byte) { Push(v, v.Intern(value)) }

// PushOwned is PushBytes without the copy, for a value that nothing will change.
func (v *Vector) PushOwned(value []byte) {
	v.ownBuffers = append(append(v.ownBuffers[:0], v.Buffers...), value)
	v.Buffers = v.ownBuffers
	Push(v, MakeView(value, len(v.Buffers)-1, 0))
}

// PushString appends a copy of value to a flat vector.
func (v *Vector) PushString(value string) {
	v.PushBytes(unsafe.Slice(unsafe.StringData(value), len(value)))
}

// Intern copies value into v's buffers if it is long, and returns its view.
func (v *Vector) Intern(value []byte) View {
	if len(value) <= InlineBytes {
		return MakeView(value, 0, 0)
	}
	if len(v.heap)+len(value) > cap(v.heap) {
		v.heap = make([]byte, 0, max(len(value), min(max(2*cap(v.heap), minHeapBytes), maxHeapBytes)))
		v.heapIndex = 0
	}
	if v.heapIndex == 0 {
		v.ownBuffers = append(append(v.ownBuffers[:0], v.Buffers...), v.heap[:cap(v.heap)])
		v.Buffers, v.heapIndex = v.ownBuffers, len(v.ownBuffers)
	}
	offset := len(v.heap)
	v.heap = append(v.heap, value...)
	return MakeView(value, v.heapIndex-1, offset)
}
