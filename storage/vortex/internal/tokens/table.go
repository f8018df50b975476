// Package tokens compresses strings as sequences of codes into a table of
// short byte strings, so that each string decodes on its own. It has the
// format's two such encodings: FSST, with 255 symbols of up to 8 bytes, and
// OnPair, with thousands of tokens of up to 16. Both decode through a Table.
package tokens

import (
	"errors"
	"math"
	"unsafe"
)

// MaxLen is the length of the longest token.
const MaxLen = 16

// Table maps codes to tokens.
type Table struct {
	bytes [][MaxLen]byte
	lens  []uint8 // 0 for a code that is not in use
}

var (
	errTable = errors.New("malformed string token table")
	errCodes = errors.New("malformed string token codes")
)

func newTable(n int) *Table { return &Table{make([][MaxLen]byte, n), make([]uint8, n)} }

func (t *Table) set(code int, token []byte) { t.lens[code] = uint8(copy(t.bytes[code][:], token)) }

// Size is the memory that the table holds, in bytes.
func (t *Table) Size() int { return len(t.lens) * (MaxLen + 1) }

// FromOffsets returns the table of the tokens that sorted offsets cut data into.
func FromOffsets(data []byte, offsets []uint32) (*Table, error) {
	t := newTable(len(offsets) - 1)
	for code := range t.lens {
		token := data[offsets[code]:offsets[code+1]]
		if len(token) > MaxLen {
			return nil, errTable
		}
		t.set(code, token)
	}
	return t, nil
}

const (
	fsstSymbolLen = 8
	// fsstEscape precedes a literal byte, which a Table has as code fsstLiterals+byte.
	fsstEscape   = 255
	fsstLiterals = 256
)

// FromFSST returns the table for the codes of UnescapeFSST.
func FromFSST(symbols, lens []byte) (*Table, error) {
	if len(lens) > fsstEscape || len(symbols) != len(lens)*fsstSymbolLen {
		return nil, errTable
	}
	t := newTable(fsstLiterals + 256)
	for code, n := range lens {
		if n > fsstSymbolLen {
			return nil, errTable
		}
		t.set(code, symbols[code*fsstSymbolLen:][:n])
	}
	for b := range 256 {
		t.set(fsstLiterals+b, []byte{byte(b)})
	}
	return t, nil
}

// UnescapeFSST turns FSST's bytes into one code per token, and changes the
// rows' sorted offsets to match.
func UnescapeFSST(stored []byte, offsets []uint32) ([]uint16, error) {
	codes := make([]uint16, 0, len(stored))
	at := offsets[0]
	for i, end := range offsets {
		for ; at < end; at++ {
			code := uint16(stored[at])
			if code == fsstEscape {
				if at++; at == end {
					return nil, errCodes
				}
				code = fsstLiterals + uint16(stored[at])
			}
			codes = append(codes, code)
		}
		offsets[i] = uint32(len(codes))
	}
	return codes, nil
}

// Measure checks the codes of the rows that sorted offsets delimit, and sets
// ends[i] to the decoded size of the rows before row i.
func (t *Table) Measure(ends []uint32, codes []uint16, offsets []uint32) error {
	// Sums are taken over a window of codes, with no branch at the rows' ends.
	var sums [4096]uint32
	total, row := uint64(0), 0
	for at, last := int(offsets[0]), int(offsets[len(offsets)-1]); at < last; at += len(sums) {
		window := codes[at:min(at+len(sums), last)]
		for i, code := range window {
			if int(code) >= len(t.lens) || t.lens[code] == 0 {
				return errCodes
			}
			sums[i] = uint32(total)
			total += uint64(t.lens[code])
		}
		for ; int(offsets[row]) < at+len(window); row++ {
			ends[row] = sums[int(offsets[row])-at]
		}
	}
	if total > math.MaxInt32 {
		return errCodes
	}
	for ; row < len(offsets); row++ {
		ends[row] = uint32(total)
	}
	return nil
}

// Decode writes the tokens of codes to dst and returns their size. The codes
// must have passed Measure, and dst must have MaxLen bytes to spare, since
// every token is copied at full length and without a bounds check.
func (t *Table) Decode(dst []byte, codes []uint16) (size int) {
	out := unsafe.Pointer(unsafe.SliceData(dst))
	tokens, lens := unsafe.Pointer(unsafe.SliceData(t.bytes)), unsafe.Pointer(unsafe.SliceData(t.lens))
	for _, code := range codes {
		*(*[MaxLen]byte)(unsafe.Add(out, size)) = *(*[MaxLen]byte)(unsafe.Add(tokens, int(code)*MaxLen))
		size += int(*(*uint8)(unsafe.Add(lens, code)))
	}
	return size
}
