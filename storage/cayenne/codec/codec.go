// Package codec has the parts that Cayenne's own byte formats share: integers,
// byte strings, values and batches of rows. docs/storage.md gives the bytes.
package codec

import (
	"encoding/binary"
	"errors"
	"math"

	"pimento/sql/decimal"
	"pimento/sql/vector"
)

// ErrMalformed reports bytes that break a format or fail a checksum.
var ErrMalformed = errors.New("malformed data")

// AppendInt appends a number that is not negative, as a varint.
func AppendInt(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendBytes appends b after its length.
func AppendBytes(dst, b []byte) []byte { return append(AppendInt(dst, len(b)), b...) }

// AppendValue appends a value, which may be NULL.
func AppendValue(dst []byte, value vector.Value) []byte {
	dst = append(dst, byte(value.Kind))
	switch {
	case value.IsNull():
		return dst
	case value.Kind.HasViews():
		return AppendBytes(dst, value.Data)
	}
	dst = AppendInt(dst, int(value.Scale))
	end := len(dst) + value.Kind.Width()
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, value.Bits[0]), value.Bits[1])[:end]
}

// Reader decodes bytes. After a fault it returns zeros, and Finish reports it.
type Reader struct {
	data   []byte
	at     int
	failed bool
}

// NewReader returns a Reader of data. What it returns may point into data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Require records a fault unless ok. It reports whether there has been none.
func (r *Reader) Require(ok bool) bool {
	if !ok {
		r.failed, r.at = true, len(r.data)
	}
	return !r.failed
}

// Left returns how many bytes are unread.
func (r *Reader) Left() int { return len(r.data) - r.at }

// Finish returns ErrMalformed if there was a fault or bytes are left.
func (r *Reader) Finish() error {
	if !r.Require(r.Left() == 0) {
		return ErrMalformed
	}
	return nil
}

// Int reads a number from 0 to limit.
func (r *Reader) Int(limit int) int {
	x, size := binary.Uvarint(r.data[r.at:])
	if !r.Require(size > 0 && limit >= 0 && x <= uint64(limit)) {
		return 0
	}
	r.at += size
	return int(x)
}

// Count reads the number of items that follow, each of at least one byte.
func (r *Reader) Count() int { return r.Int(r.Left()) }

// Take reads n bytes, or none.
func (r *Reader) Take(n int) []byte {
	if !r.Require(n <= r.Left()) {
		return nil
	}
	r.at += n
	return r.data[r.at-n : r.at : r.at]
}

// Bytes reads what AppendBytes wrote.
func (r *Reader) Bytes() []byte { return r.Take(r.Count()) }

// Value reads what AppendValue wrote.
func (r *Reader) Value() vector.Value {
	value := vector.Value{Kind: vector.Kind(r.Int(int(vector.DecimalWide)))}
	switch {
	case value.IsNull():
	case value.Kind.HasViews():
		value.Data = r.Bytes()
		r.Require(value.Kind != vector.DecimalWide || isWideDecimal(value.Data))
	default:
		value.Scale = int16(r.Int(math.MaxInt16))
		var slot [16]byte
		copy(slot[:], r.Take(value.Kind.Width()))
		value.Bits = [2]uint64{binary.LittleEndian.Uint64(slot[:]), binary.LittleEndian.Uint64(slot[8:])}
	}
	if r.failed {
		return vector.Value{}
	}
	return value
}

func isWideDecimal(b []byte) bool {
	const header, signBit = 3, 0x80
	return len(b) >= header && decimal.Class(b[0]&^signBit) <= decimal.NegativeInfinity
}
