package tokens

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// IsNoise reports whether strings look drawn at random from a small alphabet, as hashes and UUIDs
// do. Training would find nothing longer than pairs in them.
func IsNoise(s Strings) bool {
	const sampleSize, maxAlphabet = 8 << 10, 18
	data := sample(s, sampleSize, 0).Data
	if len(data) < sampleSize {
		return false
	}
	var counts [256]float64
	grams := make([]uint32, len(data)-3)
	for i := range grams {
		grams[i] = binary.LittleEndian.Uint32(data[i:])
		counts[data[i]]++
	}
	// same is the chance that two bytes are equal.
	same, n := 0.0, float64(len(grams))
	for _, count := range counts {
		same += count * count / (n * n)
	}
	if same*maxAlphabet < 1 {
		return false
	}
	slices.Sort(grams)
	collisions, run := 0, 0
	for i := 1; i < len(grams); i++ {
		if run++; grams[i] != grams[i-1] {
			run = 0
		}
		collisions += run
	}
	return same < 0.125 && float64(collisions) < 1.5*n*n/2*same*same*same*same
}

// EncodePairs is EncodeFSST with symbols of one or two bytes, which needs no search.
func EncodePairs(s Strings) FSST {
	data := sample(s, 16<<10, 0).Data
	counts := map[token]int{}
	for i, b := range data {
		if counts[singleByte(int(b))] += len(data); i > 0 { // no byte that occurs goes without a symbol
			counts[singleByte(int(data[i-1])).join(singleByte(int(b)))]++
		}
	}
	ranked := make([]candidate, 0, len(counts))
	for token, count := range counts {
		ranked = append(ranked, candidate{token, count})
	}
	slices.SortFunc(ranked, func(a, b candidate) int { return cmp.Or(b.gain-a.gain, compareTokens(a.token, b.token)) })
	symbols := chooseSymbols(ranked)
	slices.SortStableFunc(symbols, func(a, b token) int { return b.len - a.len })

	// An entry has a code, and above it the length of its symbol.
	out, singles, pairs := FSST{Offsets: make([]uint32, len(s.Offsets))}, [256]uint16{}, make([]uint16, 1<<16)
	fill(singles[:], 1<<8|fsstEscape)
	for code, symbol := range symbols {
		out.Symbols, out.SymbolLens = binary.BigEndian.AppendUint64(out.Symbols, symbol.hi), append(out.SymbolLens, byte(symbol.len))
		if symbol.len == 1 {
			singles[symbol.hi>>56] = 1<<8 | uint16(code)
		}
	}
	for first, entry := range singles {
		fill(pairs[first<<8:][:256], entry)
	}
	for code, symbol := range symbols {
		if symbol.len == 2 {
			pairs[symbol.hi>>48] = 2<<8 | uint16(code)
		}
	}
	out.Codes = make([]byte, 0, len(s.Data)*5/8)
	for i, end := range s.Offsets[1:] {
		out.Codes = appendPairs(out.Codes, s.Data[s.Offsets[i]:end], &singles, (*[1 << 16]uint16)(pairs))
		out.Offsets[i+1] = uint32(len(out.Codes))
	}
	return out
}

func appendPairs(codes, row []byte, singles *[256]uint16, pairs *[1 << 16]uint16) []byte {
	for at := 0; at < len(row); {
		entry := singles[row[at]]
		if at+1 < len(row) {
			entry = pairs[uint16(row[at])<<8|uint16(row[at+1])]
		}
		if codes = append(codes, byte(entry)); byte(entry) == fsstEscape {
			codes = append(codes, row[at])
		}
		at += int(entry >> 8)
	}
	return codes
}
