package vortex

import (
	"math"
	"sync"

	"github.com/klauspost/compress/zstd"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/tokens"
	"pimento/storage/vortex/internal/wire"
)

const viewWidth = 16

// newStrings makes a string array, and returns its views to fill in.
func (p *parser) newStrings(nd node, buffers ...[]byte) (*array, []View) {
	nd.expect(nd.typ.Kind.isString())
	data := p.alloc(nd.n, viewWidth)
	a := (&plain{data, viewWidth}).array()
	a.buffers = buffers
	return a, cast[View](data)
}

func (p *parser) varBin(nd node) *array {
	data := nd.buffer(0)
	a, views := p.newStrings(nd, data)
	makeViews(views, data, p.offsets(nd, 0, nd.metadata().intType(1), nd.n+1, len(data)), 0)
	return p.withValidity(a, nd, 1)
}

func (p *parser) varBinView(nd node) *array {
	stored := cast[View](p.sized(nd.buffer(len(nd.Buffers)-1), nd.n, viewWidth))
	a, views := p.newStrings(nd)
	for _, buffer := range nd.Buffers[:len(nd.Buffers)-1] {
		a.buffers = append(a.buffers, buffer.Data)
	}
	p.withValidity(a, nd, 0)
	for i := range stored {
		if v := &stored[i]; a.validity == nil || bitmap.Get(a.validity, i) {
			require(v.Len <= maxInline || uint64(v.Buffer) < uint64(len(a.buffers)) &&
				uint64(v.Offset)+uint64(v.Len) <= uint64(len(a.buffers[v.Buffer])), "a string is out of range")
			views[i] = makeView(v.Bytes(a.buffers), int(v.Buffer), int(v.Offset))
		}
	}
	return a
}

func (p *parser) fsst(nd node) *array {
	nd.expect(nd.typ.Kind.isString())
	table, err := tokens.FromFSST(nd.buffer(0), nd.buffer(1))
	must(err)
	// The codes end their node's buffers, and their offsets precede its validity.
	offsetsChild, typeField := 1, wire.FieldNumber(2)
	if len(nd.Buffers) == 2 { // older files keep them in a child
		require(len(nd.Children) > 0 && nd.Children[0].Encoding == wire.VarBin, "FSST codes are missing")
		nd.Node, offsetsChild, typeField = nd.Children[0], 0, 1
	}
	stored := nd.buffer(len(nd.Buffers) - 1)
	offsets := p.offsets(nd, offsetsChild, nd.metadata().intType(typeField), nd.n+1, len(stored))
	p.charge(len(stored), 2)
	codes, err := tokens.UnescapeFSST(stored, offsets)
	must(err)
	return p.withValidity(p.text(nd, table, codes, offsets), nd, offsetsChild+1)
}

func (p *parser) onPair(nd node) *array {
	nd.expect(nd.typ.Kind.isString())
	m := nd.metadata()
	p.charge(m.count(3), tokens.MaxLen)
	table, err := tokens.FromOffsets(nd.buffer(0), p.offsets(nd, 0, m.intType(5), m.count(3)+1, len(nd.buffer(0))))
	must(err)
	stored := p.child(nd, 1, m.intType(6), m.count(4))
	var codes []uint16
	if stored.width <= 2 {
		codes = cast[uint16](p.bytes(p.widen(stored, m.intType(6), 2)))
	} else {
		codes = cast[uint16](p.alloc(stored.n, 2))
		convert(codes, p.indexes(nd, 1, m.intType(6), stored.n, 0, math.MaxUint16))
	}
	return p.withValidity(p.text(nd, table, codes, p.offsets(nd, 2, m.intType(7), nd.n+1, len(codes))), nd, 4)
}

// text makes an array of tokenized strings. Their lengths are recomputed and
// not read, which validates every code.
func (p *parser) text(nd node, table *tokens.Table, codes []uint16, offsets []uint32) *array {
	ends := cast[uint32](p.alloc(len(offsets), 4))
	must(table.Measure(ends, codes, offsets))
	return &array{n: nd.n, width: viewWidth, text: &text{table, codes, offsets, ends}}
}

var zstdOptions = []zstd.DOption{zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0)}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstdOptions...) })

// inflate returns the concatenation of a zstd node's frames.
func (p *parser) inflate(nd node) []byte {
	m, first := nd.metadata(), 0
	decoder, err := zstdDecoder()
	if m.count(1) != 0 {
		decoder, err = zstd.NewReader(nil, append([]zstd.DOption{zstd.WithDecoderDicts(nd.buffer(0))}, zstdOptions...)...)
		must(err)
		defer decoder.Close()
		first = 1
	}
	must(err)
	total := 0
	for _, frame := range m.All(2) {
		size := parseFields(frame.Bytes).Get(1).Uint
		require(size <= uint64(math.MaxInt32-total), "a frame is too large")
		total += int(size)
	}
	out := p.alloc(total, 1)[:0:total]
	for i := range m.All(2) {
		out, err = decoder.DecodeAll(nd.buffer(first+i), out)
		must(err)
	}
	require(len(out) == total, "a frame has the wrong size")
	return out
}

func (p *parser) zstd(nd node) *array {
	data := p.inflate(nd)
	if !nd.typ.Kind.isString() {
		nd.expect(nd.typ.Kind <= Float64)
		width := nd.typ.Width()
		out := p.alloc(nd.n, width)
		a := p.withValidity((&plain{out, width}).array(), nd, 0)
		require(len(data) == bitmap.Count(a.validity, 0, a.n)*width, "frames do not match their array")
		for i := range nd.n {
			if a.validity == nil || bitmap.Get(a.validity, i) {
				data = data[copy(out[i*width:][:width], data):]
			}
		}
		return a
	}
	a, views := p.newStrings(nd, data)
	p.withValidity(a, nd, 0)
	for i, at := 0, 0; i < nd.n; i++ {
		if a.validity == nil || bitmap.Get(a.validity, i) {
			require(at+4 <= len(data) && uint64(le.Uint32(data[at:])) <= uint64(len(data)-at-4), "a string is out of range")
			views[i] = makeView(data[at+4:][:le.Uint32(data[at:])], 0, at+4)
			at += 4 + int(views[i].Len)
		}
	}
	return a
}

// text is strings that are sequences of tokens. Row i has the codes from
// offsets[i] to offsets[i+1], which decode to ends[i+1]-ends[i] bytes.
type text struct {
	table         *tokens.Table
	codes         []uint16
	offsets, ends []uint32
}

func (t *text) measure(m *meter) {
	m.size += t.table.Size()
	m.add(cast[byte](t.codes), cast[byte](t.offsets), cast[byte](t.ends))
}

// size returns the decoded size of some rows.
func (t *text) size(sel selection) (size int) {
	if sel.rows == nil {
		return int(t.ends[sel.start+sel.n] - t.ends[sel.start])
	}
	for _, row := range sel.rows {
		size += int(t.ends[sel.start+int(row)+1] - t.ends[sel.start+int(row)])
	}
	return size
}

func (t *text) read(sel selection, dst *Vector) {
	s := dst.scratch()
	size := t.size(sel)
	if cap(s.heap[0]) < size+tokens.MaxLen {
		s.heap[0] = make([]byte, size+size/8+tokens.MaxLen)
	}
	heap := s.heap[0][:size+tokens.MaxLen]
	dst.Data, dst.Buffers, dst.StableBuffers = reuse(&s.data, sel.n*viewWidth), s.heap[:], false
	views := Values[View](dst)
	if sel.rows == nil {
		t.table.Decode(heap, t.codes[t.offsets[sel.start]:t.offsets[sel.start+sel.n]])
		makeViews(views, heap, t.ends[sel.start:], t.ends[sel.start])
	} else {
		at := 0
		for i, row := range sel.rows {
			row := sel.start + int(row)
			n := t.table.Decode(heap[at:], t.codes[t.offsets[row]:t.offsets[row+1]])
			views[i].setPadded((*[viewWidth]byte)(heap[at:]), uint32(n), uint32(at))
			at += n
		}
	}
	s.heap[0] = heap[:size]
}

// makeViews points views at data, buffer 0, which offsets less base cut up.
func makeViews(views []View, data []byte, offsets []uint32, base uint32) {
	offsets = offsets[:len(views)+1]
	for i := range views {
		at, n := offsets[i]-base, offsets[i+1]-offsets[i]
		if rest := data[at:]; len(rest) >= viewWidth {
			views[i].setPadded((*[viewWidth]byte)(rest), n, at)
		} else {
			views[i] = makeView(rest[:n], 0, int(at))
		}
	}
}

// viewMasks selects, for a length, the bytes after a view's length that come
// from the string; the last entry is for all that are not inline.
var viewMasks = func() (masks [16][3]uint32) {
	for n := range maxInline + 1 {
		for i := range n {
			masks[n][i/4] |= 0xff << (i % 4 * 8)
		}
	}
	masks[maxInline+1][0] = math.MaxUint32
	return masks
}()

// setPadded is makeView for n bytes at offset in buffer 0, without a branch.
// It reads head, the bytes from the string's start, whatever its length.
func (v *View) setPadded(head *[viewWidth]byte, n, offset uint32) {
	mask := &viewMasks[min(n, maxInline+1)&15]
	outside := uint32((maxInline - int64(n)) >> 63)
	*v = View{n, le.Uint32(head[:]) & mask[0], le.Uint32(head[4:]) & mask[1], le.Uint32(head[8:])&mask[2] | offset&outside}
}
