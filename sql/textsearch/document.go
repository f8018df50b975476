package textsearch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"pimento/sql/pgerror"
)

// PostgreSQL's limits on a document.
const (
	MaxLexemeBytes   = 2046
	MaxPosition      = 1<<weightShift - 1
	maxPositions     = 256
	maxDocumentBytes = 1<<20 - 1
)

// Position is a word's number, with its weight in the top two bits.
type Position uint16

const weightShift = 14

// Weights has the letters of the weights, lightest first.
const Weights = "DCBA"

// Number counts from 1.
func (p Position) Number() int { return int(p & MaxPosition) }

// Weight is a place in Weights.
func (p Position) Weight() int { return int(p >> weightShift) }

// NewPosition takes a number beyond the greatest as that.
func NewPosition(number, weight int) Position {
	return Position(min(number, MaxPosition) | weight<<weightShift)
}

// Entry is a lexeme and its positions, which it may lack.
type Entry struct {
	Lexeme    []byte
	Positions []Position
}

// Document is entries in the order of their lexemes.
type Document []Entry

// Normalize sorts entries, and merges those of one lexeme. Of equal positions the heaviest stays.
func (d Document) Normalize() (merged Document) {
	slices.SortStableFunc(d, func(a, b Entry) int { return bytes.Compare(a.Lexeme, b.Lexeme) })
	for _, e := range d {
		if len(merged) == 0 || !bytes.Equal(merged[len(merged)-1].Lexeme, e.Lexeme) {
			merged = append(merged, Entry{Lexeme: e.Lexeme})
		}
		last := &merged[len(merged)-1]
		last.Positions = append(last.Positions, e.Positions...)
	}
	for i, e := range merged {
		slices.SortFunc(e.Positions, func(a, b Position) int { return cmp.Or(cmp.Compare(a.Number(), b.Number()), cmp.Compare(b, a)) })
		distinct := slices.CompactFunc(e.Positions, func(a, b Position) bool { return a.Number() == b.Number() })
		merged[i].Positions = distinct[:min(len(distinct), maxPositions)]
	}
	return merged
}

// Followed returns d and then other, whose positions it moves up in place.
func (d Document) Followed(other Document) Document {
	last := 0
	for _, e := range d {
		if n := len(e.Positions); n > 0 {
			last = max(last, e.Positions[n-1].Number())
		}
	}
	for _, e := range other {
		for i, p := range e.Positions {
			if e.Positions[i] = NewPosition(p.Number()+last, p.Weight()); e.Positions[i].Number() == MaxPosition {
				for rest := range e.Positions[i:] {
					e.Positions[i+rest] = e.Positions[i]
				}
				break
			}
		}
	}
	return slices.Concat(d, other).Normalize()
}

// Find returns the entry of a lexeme, or all whose lexemes start with it.
func (d Document) Find(lexeme []byte, isPrefix bool) Document {
	from, found := slices.BinarySearchFunc(d, lexeme, func(e Entry, lexeme []byte) int { return bytes.Compare(e.Lexeme, lexeme) })
	to := from
	for to < len(d) && (isPrefix && bytes.HasPrefix(d[to].Lexeme, lexeme) || found && to == from) {
		to++
	}
	return d[from:to]
}

// size is the bytes that PostgreSQL needs for the lexemes and positions.
func (d Document) size() (size int) {
	for _, e := range d {
		if size += len(e.Lexeme); len(e.Positions) > 0 {
			size += size%2 + 2 + 2*len(e.Positions)
		}
	}
	return size
}

// Encode returns the binary form: a count, and for each entry its lexeme, a zero byte, a count and its positions.
func (d Document) Encode() ([]byte, error) {
	size := d.size()
	if size > maxDocumentBytes {
		return nil, pgerror.New(pgerror.ProgramLimitExceeded, "string is too long for tsvector (%d bytes, max %d bytes)", size, maxDocumentBytes)
	}
	data := binary.BigEndian.AppendUint32(make([]byte, 0, size+4+3*len(d)), uint32(len(d)))
	for _, e := range d {
		if len(e.Lexeme) > MaxLexemeBytes {
			return nil, pgerror.New(pgerror.ProgramLimitExceeded, "word is too long (%d bytes, max %d bytes)", len(e.Lexeme), MaxLexemeBytes)
		}
		data = binary.BigEndian.AppendUint16(append(append(data, e.Lexeme...), 0), uint16(len(e.Positions)))
		for _, p := range e.Positions {
			data = binary.BigEndian.AppendUint16(data, uint16(p))
		}
	}
	return data, nil
}

// DecodeDocument reads what Encode returned. The lexemes are parts of data.
func DecodeDocument(data []byte) Document { return (&reader{data: data}).document() }

func (r *reader) document() Document {
	count := r.number(4)
	d, positions := make(Document, 0, min(count, len(r.data)/3)), make([]Position, 0, len(r.data)/2)
	for len(d) < count && !r.failed {
		lexeme, start := r.lexeme(), len(positions)
		for n := r.number(2); n > 0 && !r.failed; n-- {
			positions = append(positions, Position(r.number(2)))
		}
		d = append(d, Entry{lexeme, slices.Clip(positions[start:])})
	}
	return d
}

// ReceiveDocument reads a client's binary form.
func ReceiveDocument(data []byte) (Document, error) {
	r := reader{data: data, checks: true}
	d := r.document()
	for _, e := range d {
		r.failed = r.failed || slices.ContainsFunc(e.Positions, func(p Position) bool { return p.Number() == 0 })
	}
	return d.Normalize(), r.finish()
}

// AppendSortForm gives PostgreSQL's order, which is by size first.
func (d Document) AppendSortForm(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(4*len(d)+d.size())), uint32(len(d)))
	for _, e := range d {
		dst = append(append(append(dst, ^byte(min(len(e.Positions), 1))), e.Lexeme...), 0)
		dst = binary.BigEndian.AppendUint16(dst, ^uint16(len(e.Positions)))
		for _, p := range e.Positions {
			dst = binary.BigEndian.AppendUint16(dst, ^uint16(p.Number()<<2|p.Weight()))
		}
	}
	return dst
}

// AppendText appends the text form.
func (d Document) AppendText(dst []byte) []byte {
	for i, e := range d {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = appendLexeme(dst, e.Lexeme)
		for i, p := range e.Positions {
			if dst = strconv.AppendInt(append(dst, ":,"[min(i, 1)]), int64(p.Number()), 10); p.Weight() > 0 {
				dst = append(dst, Weights[p.Weight()])
			}
		}
	}
	return dst
}

// ParseDocument reads the text form.
func ParseDocument(text string) (Document, error) {
	var d Document
	s := scanner{text: text, typeName: "tsvector"}
	for s.skipSpaces(); s.more(); s.skipSpaces() {
		e := Entry{Lexeme: s.lexeme(":")}
		for more := s.take(":"); more; more = s.take(",") {
			e.Positions = append(e.Positions, s.position())
		}
		if len(e.Positions) > 0 && s.more() && !s.seesSpace() {
			s.fail("syntax error")
		}
		d = append(d, e)
	}
	return d.Normalize(), s.err
}

func (s *scanner) position() Position {
	number, found := s.number()
	if !found {
		s.fail("syntax error")
	} else if number == 0 {
		s.fail("wrong position info")
	}
	weight := 0
	for weight == 0 && s.sees("ABCDabcd*") {
		weight = WeightOf(s.text[s.at])
		if s.take("*") {
			weight = len(Weights) - 1
		} else {
			s.at++
		}
		s.number() // PostgreSQL passes over digits here
	}
	return NewPosition(number, weight)
}

// WeightOf returns the weight that a letter of either case stands for, or -1.
func WeightOf(letter byte) int { return strings.IndexByte(Weights, letter&^('a'-'A')) }
