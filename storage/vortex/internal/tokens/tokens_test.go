package tokens

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

// randomStrings draws on few bytes, the extreme ones among them, so that
// tokens are long and share prefixes.
func randomStrings(rng *rand.Rand, rows, maxLen int, alphabet []byte) Strings {
	s := Strings{Data: make([]byte, 0, rows*maxLen+MaxLen), Offsets: []uint32{0}}
	for range rows {
		for range rng.IntN(maxLen) {
			s.Data = append(s.Data, alphabet[rng.IntN(1+rng.IntN(len(alphabet)))])
		}
		s.Offsets = append(s.Offsets, uint32(len(s.Data)))
	}
	return s
}

// checkGreedy verifies that each row is split into its longest tokens.
func checkGreedy(t *testing.T, s Strings, table *Table, codes []uint16, offsets []uint32) {
	t.Helper()
	ends, known := make([]uint32, len(offsets)), map[string]bool{}
	if err := table.Measure(ends, codes, offsets); err != nil {
		t.Fatal(err)
	}
	out := make([]byte, ends[len(ends)-1]+MaxLen)
	if !bytes.Equal(out[:table.Decode(out, codes)], s.Data) {
		t.Fatal("the strings do not survive")
	}
	for code, n := range table.lens {
		known[string(table.bytes[code][:n])] = true
	}
	for i := range s.len() {
		if ends[i+1] != s.Offsets[i+1] {
			t.Fatalf("row %d ends at %d, want %d", i, ends[i+1], s.Offsets[i+1])
		}
		rest := s.Data[s.Offsets[i]:s.Offsets[i+1]]
		for _, code := range codes[offsets[i]:offsets[i+1]] {
			for n := int(table.lens[code]) + 1; n <= min(len(rest), MaxLen); n++ {
				if known[string(rest[:n])] {
					t.Fatalf("row %d misses the token %q", i, rest[:n])
				}
			}
			rest = rest[table.lens[code]:]
		}
	}
}

func TestRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, alphabet := range [][]byte{{0}, {0xff, 0}, {0, 1, 0xff}, []byte("e taoinshrdlucmfw")} {
		for _, size := range [][2]int{{1, 1}, {3, 20000}, {3000, 3}, {3000, 40}} {
			s := randomStrings(rng, size[0], size[1], alphabet)
			o := EncodeOnPair(s)
			table, err := FromOffsets(o.Tokens, o.TokenOffsets)
			if err != nil {
				t.Fatal(err)
			}
			checkGreedy(t, s, table, o.Codes, o.Offsets)

			for _, f := range []FSST{EncodeFSST(s), EncodePairs(s)} {
				if table, err = FromFSST(f.Symbols, f.SymbolLens); err != nil {
					t.Fatal(err)
				}
				codes, err := UnescapeFSST(f.Codes, f.Offsets)
				if err != nil {
					t.Fatal(err)
				}
				checkGreedy(t, s, table, codes, f.Offsets)
			}
		}
	}
}

func TestNoiseHasNothingToTrainOn(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	hash := func(seed uint64) string { return fmt.Sprintf("%016x", rand.New(rand.NewPCG(seed, 0)).Uint64()) }
	for name, c := range map[string]struct {
		row     func(i int) string
		isNoise bool
	}{
		"hashes":            {func(int) string { return hash(rng.Uint64()) }, true},
		"repeated prefixes": {func(i int) string { return hash(uint64(i%200)) + hash(rng.Uint64())[:4] }, false},
		"serial numbers":    {func(i int) string { return fmt.Sprintf("%012d", i) }, false},
		"words":             {func(i int) string { return fmt.Sprint("order number ", i) }, false},
	} {
		s := Strings{Offsets: []uint32{0}}
		for i := range 20000 {
			s.Data = append(s.Data, c.row(i)...)
			s.Offsets = append(s.Offsets, uint32(len(s.Data)))
		}
		if IsNoise(s) != c.isNoise || c.isNoise && len(EncodePairs(s).Codes) > len(s.Data)*56/100 {
			t.Errorf("%s: noise is %t, and pairs take %d of %d bytes", name, IsNoise(s), len(EncodePairs(s).Codes), len(s.Data))
		}
	}
}
