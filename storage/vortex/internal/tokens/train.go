package tokens

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// trainer finds tokens in generations, as FSST does: it splits a sample with
// the current tokens, and keeps the tokens and adjacent pairs that cover most.
type trainer struct {
	matcher
	pairs      []pairCount
	candidates []candidate
}

var trainers = sync.Pool{New: func() any { return new(trainer) }}

type pairCount struct{ pair, count uint32 }

type candidate struct {
	token
	gain int
}

// sample returns about size bytes from all over s. Each seed gives other ones.
func sample(s Strings, size, seed int) Strings {
	if len(s.Data) <= size {
		return s
	}
	const maxPiece = 512
	out := Strings{make([]byte, 0, size+maxPiece+MaxLen), []uint32{0}}
	for i := uint32(seed) << 20; len(out.Data) < size; i++ {
		// The golden ratio spreads positions evenly. A piece is the rows, or the
		// part of a long one, from a position.
		at := uint32(uint64(i*0x9e3779b9) * uint64(len(s.Data)) >> 32)
		next, _ := slices.BinarySearch(s.Offsets, at+1)
		start := max(s.Offsets[next-1], at-min(at, maxPiece/2))
		for limit := start + maxPiece; next < len(s.Offsets) && start < limit-maxPiece/2; next++ {
			end := min(s.Offsets[next], limit)
			if end > start {
				out.Data = append(out.Data, s.Data[start:end]...)
				out.Offsets = append(out.Offsets, uint32(len(out.Data)))
			}
			start = end
		}
	}
	return out
}

// rank splits a sample, and returns the candidates for the next generation
// that occur at least minCount times, best first.
func (t *trainer) rank(s Strings, maxLen, minCount, singleWeight int) []candidate {
	codes, offsets := t.encode(s)
	shift := 32 - bits.Len(uint(min(len(codes), len(t.tokens)*len(t.tokens))*5/4+1))
	t.pairs = slices.Grow(t.pairs[:0], 1<<(32-shift))[:1<<(32-shift)]
	clear(t.pairs)
	var counts [maxTokens]int
	for i, end := range offsets[1:] {
		row := codes[offsets[i]:end]
		for j, code := range row {
			if counts[code]++; j > 0 && int(t.lens[row[j-1]]+t.lens[code]) <= maxLen {
				t.countPair(uint32(row[j-1])<<16|uint32(code), shift)
			}
		}
	}
	// These are distinct: a greedy split never cuts a token in two, nor one
	// string at two different places.
	t.candidates = t.candidates[:0]
	for code, token := range t.tokens {
		if token.len == 1 && counts[code] > 0 && singleWeight > 0 {
			t.candidates = append(t.candidates, candidate{token, counts[code] * singleWeight})
		} else if token.len > 1 && counts[code] >= max(minCount-1, 1) {
			t.candidates = append(t.candidates, candidate{token, counts[code] * token.len})
		}
	}
	for _, p := range t.pairs {
		if int(p.count) >= minCount {
			joined := t.tokens[p.pair>>16].join(t.tokens[uint16(p.pair)])
			t.candidates = append(t.candidates, candidate{joined, int(p.count) * joined.len})
		}
	}
	return byGain(t.candidates)
}

func (t *trainer) countPair(pair uint32, shift int) {
	for slot := pair * 0x9e3779b9 >> shift; ; slot = (slot + 1) & uint32(len(t.pairs)-1) {
		if p := &t.pairs[slot]; p.pair == pair || p.count == 0 {
			p.pair, p.count = pair, p.count+1
			return
		}
	}
}

// byGain is a counting sort, best first, that does not order large gains finely.
func byGain(candidates []candidate) []candidate {
	const exact = 512
	var starts [2*exact + 1]int
	bucket := func(c candidate) int { return 2*exact - 1 - min(c.gain, exact+c.gain/exact, 2*exact-1) }
	for _, c := range candidates {
		starts[bucket(c)+1]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	sorted := make([]candidate, len(candidates))
	for _, c := range candidates {
		sorted[starts[bucket(c)]] = c
		starts[bucket(c)]++
	}
	return sorted
}

// OnPair is strings in the OnPair encoding.
type OnPair struct {
	// Tokens are sorted, include every single byte, and are followed by MaxLen
	// bytes of padding. TokenOffsets cut them up.
	Tokens       []byte
	TokenOffsets []uint32
	Codes        []uint16
	// Offsets are the rows' places in Codes.
	Offsets []uint32
}

// onPairSamples are the sizes of each generation's sample, in KiB. Tokens can
// double in length in a generation, and rare ones matter only in the last few.
var onPairSamples = []int{2, 4, 8, 24, 64, 128}

// EncodeOnPair trains a table on s and encodes it.
func EncodeOnPair(s Strings) OnPair {
	t := trainers.Get().(*trainer)
	defer trainers.Put(t)
	t.reset(nil)
	var long []token
	for generation, size := range onPairSamples {
		// A token must recur enough in s to pay for its place in the table.
		const minUses = 6
		part := sample(s, min(size<<10, len(s.Data)*size/128), generation)
		ranked := t.rank(part, MaxLen, max(2, minUses*len(part.Data)/max(len(s.Data), 1)), 0)
		long = long[:0]
		for _, c := range ranked[:min(len(ranked), maxTokens-256)] {
			long = append(long, c.token)
		}
		t.reset(long)
	}
	out := OnPair{TokenOffsets: []uint32{0}}
	for _, token := range t.tokens {
		out.Tokens = append(out.Tokens, token.bytes()...)
		out.TokenOffsets = append(out.TokenOffsets, uint32(len(out.Tokens)))
	}
	out.Tokens = append(out.Tokens, make([]byte, MaxLen)...)
	out.Codes, out.Offsets = t.encode(s)
	return out
}

// FSST is strings in the FSST encoding.
type FSST struct {
	// Symbols have 8 bytes each, of which SymbolLens count.
	Symbols, SymbolLens []byte
	Codes               []byte
	// Offsets are the rows' places in Codes.
	Offsets []uint32
}

var fsstSamples = []int{2, 4, 8, 16, 16}

// EncodeFSST trains a symbol table on s and encodes it.
func EncodeFSST(s Strings) FSST {
	t := trainers.Get().(*trainer)
	defer trainers.Put(t)
	t.reset(nil)
	var symbols []token
	for generation, size := range fsstSamples {
		// A byte without a symbol takes two, so single bytes are favoured.
		const minCount, singleWeight = 2, 8
		symbols = chooseSymbols(t.rank(sample(s, size<<10, generation), fsstSymbolLen, minCount, singleWeight))
		t.reset(slices.DeleteFunc(slices.Clone(symbols), func(s token) bool { return s.len == 1 }))
	}
	// The format orders symbols by length, with single bytes last.
	slices.SortStableFunc(symbols, func(a, b token) int { return (a.len+6)%8 - (b.len+6)%8 })
	var out FSST
	symbolOf := bytes.Repeat([]byte{fsstEscape}, len(t.tokens))
	for i, symbol := range symbols {
		code, _ := slices.BinarySearchFunc(t.tokens, symbol, compareTokens)
		symbolOf[code] = byte(i)
		out.Symbols, out.SymbolLens = binary.BigEndian.AppendUint64(out.Symbols, symbol.hi), append(out.SymbolLens, byte(symbol.len))
	}
	codes, offsets := t.encode(s)
	out.Codes, out.Offsets = make([]byte, 0, len(codes)+len(codes)/16), make([]uint32, len(offsets))
	for i, end := range offsets[1:] {
		for _, code := range codes[offsets[i]:end] {
			if out.Codes = append(out.Codes, symbolOf[code]); symbolOf[code] == fsstEscape {
				out.Codes = append(out.Codes, byte(t.keys[code].hi>>56))
			}
		}
		out.Offsets[i+1] = uint32(len(out.Codes))
	}
	return out
}

// chooseSymbols takes the best candidates that the reference's compressor can
// also find. It holds one symbol of three or more bytes per slot of a hash
// table, and pads its input with zeros.
func chooseSymbols(ranked []candidate) (symbols []token) {
	const slots, prime = 2048, 2971215073
	var taken [slots]bool
	for _, c := range ranked {
		prefix := bits.ReverseBytes64(c.hi) & 0xffffff
		slot := &taken[(prefix*prime^prefix>>15)%slots]
		if c.len > 2 && *slot || c.len > 1 && bytes.IndexByte(c.bytes(), 0) >= 0 {
			continue
		}
		*slot = *slot || c.len > 2
		if symbols = append(symbols, c.token); len(symbols) == fsstEscape {
			break
		}
	}
	return symbols
}
