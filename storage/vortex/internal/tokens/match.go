package tokens

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Strings are rows to encode. Row i is Data[Offsets[i]:Offsets[i+1]], and Data
// has room for MaxLen more bytes after the last row.
type Strings struct {
	Data    []byte
	Offsets []uint32
}

func (s Strings) len() int { return len(s.Offsets) - 1 }

// key is 16 bytes as a big-endian number, so that it orders as they do.
type key struct{ hi, lo uint64 }

func loadKey(b *[MaxLen]byte) key {
	return key{binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])}
}

// shared is the length of two keys' common prefix.
func (k key) shared(other key) int {
	hi := bits.LeadingZeros64(k.hi ^ other.hi)
	return (hi + hi>>6*bits.LeadingZeros64(k.lo^other.lo)) >> 3
}

// token is a byte string, padded with zeros.
type token struct {
	key
	len int
}

func singleByte(b int) token { return token{key{hi: uint64(b) << 56}, 1} }

func (t token) bytes() []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, MaxLen), t.hi), t.lo)[:t.len]
}

// join returns t followed by next, which together must fit.
func (t token) join(next token) token {
	shift := uint(8 * t.len)
	return token{key{t.hi | next.hi>>shift, t.lo | next.lo>>shift | next.hi<<(64-shift) | next.hi>>(shift-64)}, t.len + next.len}
}

func compareTokens(a, b token) int {
	if a.hi != b.hi {
		return cmp.Compare(a.hi, b.hi)
	}
	if a.lo != b.lo {
		return cmp.Compare(a.lo, b.lo)
	}
	return a.len - b.len
}

// maxTokens is the size of an OnPair table, whose codes then pack to 12 bits.
const maxTokens = 4096

// matcher splits strings greedily into their longest tokens, which is what the
// reference assumes when it compares a string with codes.
//
// Among sorted tokens, all that are a prefix of the input are also a prefix of
// the last one that is not above it. So a match is one binary search and one
// table lookup, with no branch that depends on the data.
type matcher struct {
	tokens []token // sorted, with every single byte; a code is an index
	spare  []token
	// keys are the tokens', then the greatest key, so that searches may overrun.
	keys [2 * maxTokens]key
	lens [maxTokens]uint8
	// first is where the search starts, by the input's first two bytes, and
	// stride is its first step.
	first  [1 << 16]uint16
	stride int
	// longest[c][n-1] is the longest token within the first n bytes of token c.
	longest [maxTokens][MaxLen]uint16
	// pending holds each row's codes at the offset of its bytes.
	pending []uint16
	// inputs and found are the state of a batch's searches.
	inputs [batchRows]key
	found  [batchRows]uint
}

// reset makes m match the given distinct tokens of several bytes, and all single bytes.
func (m *matcher) reset(long []token) {
	m.tokens = append(m.tokens[:0], long...)
	for b := range 256 {
		m.tokens = append(m.tokens, singleByte(b))
	}
	m.sortTokens()
	for code, t := range m.tokens {
		m.keys[code], m.lens[code] = t.key, uint8(t.len)
		row := &m.longest[code]
		if t.len > 1 { // its prefixes are those of the token before, as far as they agree
			*row = m.longest[code-1]
			for n := t.shared(m.keys[code-1]); n < t.len-1; n++ {
				row[n] = row[n-1]
			}
		}
		for n := t.len - 1; n < MaxLen; n++ {
			row[n] = uint16(code)
		}
	}
	widest, next := 0, 0
	for code := 0; code < len(m.tokens); {
		prefix, start := int(m.tokens[code].hi>>48), code
		fill(m.first[next:prefix+1], uint16(max(start-1, 0)))
		next = prefix + 1
		for code < len(m.tokens) && int(m.tokens[code].hi>>48) == prefix {
			code++
		}
		widest = max(widest, code-start)
	}
	fill(m.first[next:], uint16(len(m.tokens)-1))
	m.stride = 1 << bits.Len(uint(widest)) >> 1
	for i := len(m.tokens); i < min(len(m.tokens)+2*m.stride, len(m.keys)); i++ {
		m.keys[i] = key{math.MaxUint64, math.MaxUint64}
	}
}

func fill(dst []uint16, v uint16) {
	for done := copy(dst, []uint16{v, v, v, v, v, v, v, v}); done < len(dst); {
		done += copy(dst[done:], dst[:done])
	}
}

// sortTokens is a radix sort on the leading bytes, which leaves only small
// groups to be compared.
func (m *matcher) sortTokens() {
	const radixBytes = 6
	m.spare = append(m.spare[:0], m.tokens...)
	for shift := 64 - 8*radixBytes; shift < 64; shift += 8 {
		var starts [257]int
		for i := range m.tokens {
			starts[int(byte(m.tokens[i].hi>>shift))+1]++
		}
		for i := range 256 {
			starts[i+1] += starts[i]
		}
		for _, t := range m.tokens {
			m.spare[starts[byte(t.hi>>shift)]] = t
			starts[byte(t.hi>>shift)]++
		}
		m.tokens, m.spare = m.spare, m.tokens
	}
	for i, j := 0, 0; i < len(m.tokens); i = j {
		for j < len(m.tokens) && (m.tokens[i].hi^m.tokens[j].hi)>>(64-8*radixBytes) == 0 {
			j++
		}
		slices.SortFunc(m.tokens[i:j], compareTokens)
	}
}

// batchRows is how many rows advance together. Taking one token from each in
// turn lets the processor overlap their searches.
const batchRows = 64

type cursor struct{ at, end, out, row uint32 }

// encode returns the codes of s, and the offsets of its rows among them.
func (m *matcher) encode(s Strings) (codes []uint16, offsets []uint32) {
	codes, offsets = make([]uint16, 0, len(s.Data)/4), make([]uint32, s.len()+1)
	data := s.Data[:len(s.Data)+MaxLen]
	var cursors [batchRows]cursor
	var ends [batchRows]uint32
	for first := 0; first < s.len(); first += batchRows {
		batch := s.Offsets[first:min(first+batchRows+1, len(s.Offsets))]
		base, size, active := batch[0], int(batch[len(batch)-1]-batch[0]), cursors[:0]
		m.pending = slices.Grow(m.pending[:0], size)[:size]
		for i, end := range batch[1:] {
			if ends[i] = batch[i] - base; batch[i] < end {
				active = append(active, cursor{batch[i], end, batch[i] - base, uint32(i)})
			}
		}
		for len(active) > 0 {
			active = m.advance(active, data, &ends)
		}
		for i, start := range batch[:len(batch)-1] {
			codes = append(codes, m.pending[start-base:ends[i]]...)
			offsets[first+i+1] = uint32(len(codes))
		}
	}
	return codes, offsets
}

// advance takes one token from each cursor, and returns those with more input.
func (m *matcher) advance(active []cursor, data []byte, ends *[batchRows]uint32) []cursor {
	inputs, found := &m.inputs, &m.found
	for i := range active {
		input := loadKey((*[MaxLen]byte)(data[active[i].at:]))
		inputs[i], found[i] = input, uint(m.first[input.hi>>48])
	}
	for stride := uint(m.stride); stride > 0; stride >>= 1 {
		m.narrow(found[:len(active)], inputs, stride)
	}
	kept := 0
	for i := range active {
		at, end, out, row := active[i].at, active[i].end, active[i].out, active[i].row
		near := min(found[i], uint(len(m.tokens)-1)) % maxTokens
		code := m.longest[near][(min(inputs[i].shared(m.keys[near]), int(end-at))-1)&(MaxLen-1)]
		m.pending[out], ends[row%batchRows] = code, out+1
		at += uint32(m.lens[code%maxTokens])
		next := &active[kept]
		next.at, next.end, next.out, next.row = at, end, out+1, row
		kept += int((at - end) >> 31)
	}
	return active[:kept]
}

// narrow is one step of every input's binary search.
func (m *matcher) narrow(found []uint, inputs *[batchRows]key, stride uint) {
	for i, at := range found {
		input, probe := &inputs[i%batchRows], &m.keys[(at+stride)%uint(len(m.keys))]
		_, below := bits.Sub64(input.lo, probe.lo, 0)
		_, below = bits.Sub64(input.hi, probe.hi, below)
		found[i] = at + stride&^uint(-below)
	}
}
