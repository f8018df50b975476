package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"

	"pimento/sql/vector"
)

// The decoders panic on damaged data; see catch.

func uvarint(data *[]byte) uint64 {
	x, size := binary.Uvarint(*data)
	if size <= 0 {
		panic("a page ends early")
	}
	*data = (*data)[size:]
	return x
}

func zigzag(data *[]byte) uint64 {
	x := uvarint(data)
	return x>>1 ^ -(x & 1)
}

func take(data *[]byte, n int) []byte {
	taken, rest := (*data)[:n:n], (*data)[n:]
	*data = rest
	return taken
}

// takeSized takes bytes that follow their 32-bit length.
func takeSized(data *[]byte) []byte {
	return take(data, int(binary.LittleEndian.Uint32(take(data, 4))))
}

// bitsAt reads a value of up to 64 bits.
func bitsAt(data []byte, bit, width uint) uint64 {
	if bit+width > 8*uint(len(data)) {
		panic("a page ends early")
	}
	var window [9]byte
	copy(window[:], data[bit/8:])
	return (binary.LittleEndian.Uint64(window[:])>>(bit%8) | uint64(window[8])<<(64-bit%8)) & (1<<width - 1)
}

// hybrid decodes runs of one value and runs of bit-packed values.
type hybrid struct {
	data  []byte
	width uint
	// left counts the run's values. They are packed from bit on, or all are value if packed is nil.
	left   int
	value  uint32
	packed []byte
	bit    uint
}

func (h *hybrid) nextRun() {
	header := uint32(uvarint(&h.data))
	h.left, h.value, h.packed, h.bit = int(header>>1), 0, nil, 0
	if header&1 == 0 {
		h.value = uint32(bitsAt(take(&h.data, int(h.width+7)/8), 0, (h.width+7)&^7))
		return
	} else if h.width > 0 {
		h.packed = h.data // with what follows, so that whole words can be read
		take(&h.data, min(h.left*int(h.width), len(h.data)))
	}
	h.left *= 8
}

// skipRun consumes n values, if they are in one run of the given value.
func (h *hybrid) skipRun(value uint32, n int) bool {
	if h.left == 0 {
		h.nextRun()
	}
	if h.packed != nil || h.value != value || h.left < n {
		return false
	}
	h.left -= n
	return true
}

func (h *hybrid) read(out []uint32) {
	for len(out) > 0 {
		if h.left == 0 {
			h.nextRun()
		}
		run := out[:min(len(out), h.left)]
		out, h.left = out[len(run):], h.left-len(run)
		if h.packed != nil {
			h.bit = unpack(run, h.packed, h.bit, h.width)
			continue
		}
		for i := range run {
			run[i] = h.value
		}
	}
}

func unpack(out []uint32, data []byte, bit, width uint) (end uint) {
	mask, i := uint64(1)<<width-1, 0
	if width <= 14 { // a word then has four values at any offset
		for shift := width & 63; i+4 <= len(out) && bit/8+8 <= uint(len(data)); i, bit = i+4, bit+4*width {
			word, four := binary.LittleEndian.Uint64(data[bit/8:])>>(bit%8), out[i:i+4:i+4]
			four[0], four[1], four[2], four[3] = uint32(word&mask), uint32(word>>shift&mask), uint32(word>>shift>>shift&mask), uint32(word>>shift>>shift>>shift&mask)
		}
	}
	for ; i < len(out) && bit/8+8 <= uint(len(data)); i, bit = i+1, bit+width {
		out[i] = uint32(binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8) & mask)
	}
	for ; i < len(out); i, bit = i+1, bit+width {
		out[i] = uint32(bitsAt(data, bit, width))
	}
	return bit
}

// plain decodes values that lie one after another.
type plain struct {
	data  []byte
	kind  vector.Kind
	width int
	// at is the offset of the next value: in bits for booleans, and else in bytes.
	at int
}

func allocRaw(v *vector.Vector, kind vector.Kind, n int) []byte {
	switch kind.Width() {
	case 1:
		vector.Alloc[uint8](v, kind, n)
	case 4:
		vector.Alloc[uint32](v, kind, n)
	default:
		vector.Alloc[uint64](v, kind, n)
	}
	return v.Raw()
}

// read resets out to n values. Strings point into the page.
func (p *plain) read(n int, out *vector.Vector) {
	switch data, at := p.data, p.at; p.kind {
	case vector.Bool:
		slots := vector.Alloc[bool](out, p.kind, n)
		for i := range slots {
			slots[i] = data[(at+i)/8]>>((at+i)%8)&1 == 1
		}
		p.at += n
	case vector.Bytes:
		views := vector.Alloc[vector.View](out, p.kind, n)
		for i := range views {
			length := p.width
			if length == 0 {
				length, at = int(binary.LittleEndian.Uint32(data[at:])), at+4
			}
			views[i], at = vector.MakeView(data[at:at+length], 0, at), at+length
		}
		out.Buffers, p.at = [][]byte{data}, at
	default:
		p.at += copy(allocRaw(out, p.kind, n), data[at:at+n*p.width])
	}
}

// deltas decodes DELTA_BINARY_PACKED, of which a page has at most limit values.
func deltas(data *[]byte, limit int) []uint64 {
	block, miniblocks, count, last := uvarint(data), uvarint(data), uvarint(data), zigzag(data)
	if count > uint64(min(limit, maxPageBytes/8)) || block > maxPageBytes || miniblocks == 0 || block < miniblocks {
		panic("a page has a damaged header")
	}
	values := append(make([]uint64, 0, min(count, 1<<16)), last)
	for uint64(len(values)) < count {
		least := zigzag(data)
		for _, width := range take(data, int(miniblocks)) {
			n := min(block/miniblocks, count-uint64(len(values)))
			if n == 0 {
				break
			}
			packed := take(data, min(int(block/miniblocks)*int(width)/8, len(*data)))
			for i := range uint(n) {
				last += least + bitsAt(packed, i*uint(width), uint(width))
				values = append(values, last)
			}
		}
	}
	return values[:count]
}

// recode rewrites up to limit values of one of the rarer encodings as plain ones.
func (p *plain) recode(encoding parquet.Encoding, limit int) (known bool) {
	data, out := p.data, []byte{}
	isInteger, isString := p.kind == vector.Int32 || p.kind == vector.Int64, p.kind == vector.Bytes
	switch {
	case encoding == parquet.Encodings.Plain:
		return true
	case encoding == parquet.Encodings.ByteStreamSplit && p.width > 0:
		n := len(data) / p.width
		out = make([]byte, n*p.width)
		for stream := range p.width {
			for i, b := range data[stream*n:][:n] {
				out[i*p.width+stream] = b
			}
		}
	case encoding == parquet.Encodings.DeltaBinaryPacked && isInteger:
		for _, x := range deltas(&data, limit) {
			out = binary.LittleEndian.AppendUint64(out, x)[:len(out)+p.width]
		}
	case encoding == parquet.Encodings.DeltaLengthByteArray && isString:
		lengths := deltas(&data, limit)
		out = p.joinStrings(make([]uint64, len(lengths)), lengths, data)
	case encoding == parquet.Encodings.DeltaByteArray && isString:
		prefixes := deltas(&data, limit)
		lengths := deltas(&data, limit)
		out = p.joinStrings(prefixes, lengths, data)
	default:
		return false
	}
	p.data = slices.Clip(out)
	return true
}

// joinStrings makes each string of a prefix of the one before and its own suffix.
func (p *plain) joinStrings(prefixes, lengths []uint64, suffixes []byte) (out []byte) {
	var last []byte
	for i, length := range lengths {
		prefix, suffix := slices.Clip(last)[:uint32(prefixes[i])], take(&suffixes, int(uint32(length)))
		size := len(prefix) + len(suffix)
		if len(out)+size > maxPageBytes || p.width > 0 && size != p.width {
			panic("a page has a damaged length, or is too large")
		} else if p.width == 0 {
			out = binary.LittleEndian.AppendUint32(out, uint32(size))
		}
		out = append(append(out, prefix...), suffix...)
		last = out[len(out)-size:]
	}
	return out
}
