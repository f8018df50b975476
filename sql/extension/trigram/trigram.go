// Package trigram is the extension pg_trgm, which measures how alike two
// strings are by the groups of three characters that they share.
package trigram

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"pimento/sql/function"
	"pimento/sql/textsearch"
)

// trigram is three bytes, each with its top bit inverted, since they sort as signed ones.
type trigram uint32

const signBits = 0x808080

// trigramOf takes three characters. Those that need more bytes are hashed as
// in PostgreSQL, since show_trgm prints the hash, and its collisions count.
func trigramOf(text []byte) trigram {
	if len(text) > 3 {
		crc := textsearch.Checksum(text)
		text = []byte{byte(crc), byte(crc >> 8), byte(crc >> 16)}
	}
	return (trigram(text[0])<<16 | trigram(text[1])<<8 | trigram(text[2])) ^ signBits
}

func (t trigram) String() string {
	t ^= signBits
	text := []byte{byte(t >> 16), byte(t >> 8), byte(t)}
	if slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf || b != ' ' && !isInWord(rune(b)) }) {
		return fmt.Sprintf("0x%06x", uint32(t))
	}
	return string(text)
}

func isInWord(r rune) bool { return unicode.IsDigit(r) || textsearch.IsLetter(r) }

// sequence is the trigrams of a string, in its order. It is reused from row to row.
type sequence struct {
	trigrams []trigram
	// startsWord has one more element, for the end.
	startsWord []bool
}

// read takes each word in lower case, with two spaces before it and one after.
func (s *sequence) read(text string) {
	s.trigrams, s.startsWord = s.trigrams[:0], s.startsWord[:0]
	var buffer [3 * utf8.UTFMax]byte
	first, second := ' ', ' '
	add := func(third rune) {
		s.trigrams = append(s.trigrams, trigramOf(utf8.AppendRune(utf8.AppendRune(utf8.AppendRune(buffer[:0], first), second), third)))
		s.startsWord, first, second = append(s.startsWord, second == ' '), second, third
	}
	endWord := func() {
		if second != ' ' {
			add(' ')
			first = ' '
		}
	}
	for _, r := range text {
		if isInWord(r) {
			add(unicode.ToLower(r))
		} else {
			endWord()
		}
	}
	endWord()
	s.startsWord = append(s.startsWord, true)
}

// set returns the distinct trigrams of a string, sorted.
func (s *sequence) set(text string) []trigram {
	s.read(text)
	slices.Sort(s.trigrams)
	return slices.Compact(s.trigrams)
}

// overlap counts the distinct trigrams of a string or a part of it, and those of them that another has too.
type overlap struct{ size, shared int }

func (o overlap) similarity(otherSize int) float32 {
	if o.shared == 0 {
		return 0
	}
	return float32(o.shared) / float32(o.size+otherSize-o.shared)
}

func (o *overlap) change(by int, isShared bool) {
	if o.size += by; isShared {
		o.shared += by
	}
}

// measurer holds the memory of one call.
type measurer struct {
	left, right sequence
	isShared    []bool
	// last has the latest place of each trigram.
	last map[trigram]int
	// next has the place at which a trigram comes again.
	next []int
}

func (m *measurer) similarity(_ *function.Call, a, b string) (float32, error) {
	left, right := m.left.set(a), m.right.set(b)
	o := overlap{size: len(right)}
	for _, t := range right {
		if _, found := slices.BinarySearch(left, t); found {
			o.shared++
		}
	}
	return o.similarity(len(left)), nil
}

// bestExtent returns the greatest similarity of a to a run of b's trigrams, or of its whole words. As in
// PostgreSQL the search is greedy: the run's start moves up whenever that helps, and never back.
func (m *measurer) bestExtent(c *function.Call, a, b string, wholeWords bool) (best float32, _ error) {
	wanted := m.left.set(a)
	m.right.read(b)
	if m.last == nil {
		m.last = map[trigram]int{}
	}
	clear(m.last)
	m.isShared, m.next = m.isShared[:0], m.next[:0]
	var start int
	var run overlap
	for end, t := range m.right.trigrams {
		_, isShared := slices.BinarySearch(wanted, t)
		m.isShared, m.next = append(m.isShared, isShared), append(m.next, len(m.right.trigrams))
		if before, seen := m.last[t]; seen && before >= start {
			m.next[before] = end
		} else {
			run.change(1, isShared)
		}
		m.last[t] = end
		if err := c.CheckCancelled(end); err != nil {
			return 0, err
		} else if wholeWords && !m.right.startsWord[end+1] || !wholeWords && !isShared {
			continue
		}
		for from, shorter := start, run; from <= end; from++ {
			if (!wholeWords || m.right.startsWord[from]) && shorter.similarity(len(wanted)) > run.similarity(len(wanted)) {
				start, run = from, shorter
			}
			if m.next[from] > end {
				shorter.change(-1, m.isShared[from])
			}
		}
		best = max(best, run.similarity(len(wanted)))
	}
	return best, nil
}
