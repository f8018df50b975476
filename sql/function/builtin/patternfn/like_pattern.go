package patternfn

import (
	"bytes"
	"unicode/utf8"

	"pimento/sql/substring"
)

// likePattern is the segments between a pattern's % signs. The first must
// begin the text and the last must end it. Each of the others takes its
// leftmost match, which leaves the most for the rest, so nothing backtracks.
type likePattern struct {
	segments []segment
	// binary makes _ match a byte rather than a character.
	binary bool
	// dangling is set if the pattern ends in an escape. As in PostgreSQL, that
	// is an error only for a text that gets as far.
	dangling bool
	// check is asked after each false start of a search. Its error fails the match, and stays in err.
	check func(step int) error
	err   error
}

// segment is a literal, then pieces that each begin with underscores.
type segment struct {
	literal []byte
	rest    []piece
}

type piece struct {
	skip    int
	literal []byte
}

func compileLike(pattern []byte, binary bool, check func(step int) error) *likePattern {
	p := &likePattern{segments: make([]segment, 1), binary: binary, check: check}
	for i := 0; i < len(pattern); i++ {
		s := &p.segments[len(p.segments)-1]
		switch c := pattern[i]; {
		case c == '%':
			if len(p.segments) == 1 || !s.isEmpty() {
				p.segments = append(p.segments, segment{})
			}
		case c == '_':
			s.addUnderscore()
		case c != '\\':
			s.addByte(c)
		case i+1 < len(pattern):
			i++
			s.addByte(pattern[i])
		default:
			s.addUnderscore()
			p.segments, p.dangling = append(p.segments, segment{}), true
		}
	}
	return p
}

func (s *segment) isEmpty() bool { return len(s.literal)+len(s.rest) == 0 }

func (s *segment) addUnderscore() {
	if n := len(s.rest); n == 0 || len(s.rest[n-1].literal) > 0 {
		s.rest = append(s.rest, piece{})
	}
	s.rest[len(s.rest)-1].skip++
}

func (s *segment) addByte(c byte) {
	literal := &s.literal
	if n := len(s.rest); n > 0 {
		literal = &s.rest[n-1].literal
	}
	*literal = append(*literal, c)
}

// foldedClue returns a part of a lower-case pattern that a text must have in ASCII, if its lower case is to match.
// Two letters are also the lower case of characters beyond ASCII.
func (p *likePattern) foldedClue() (clue []byte) {
	for _, s := range p.segments {
		for part := range bytes.FieldsFuncSeq(s.literal, func(r rune) bool { return r >= utf8.RuneSelf || r == 'i' || r == 'k' }) {
			if len(part) > len(clue) {
				clue = part
			}
		}
	}
	return clue
}

func (p *likePattern) matches(text []byte) bool {
	last := len(p.segments) - 1
	ok := true
	if !p.segments[0].isEmpty() {
		text, ok = p.cutPrefix(text, &p.segments[0])
	}
	if last == 0 {
		return ok && len(text) == 0
	}
	if ok && !p.segments[last].isEmpty() {
		text, ok = p.cutSuffix(text, &p.segments[last])
	}
	for i := 1; i < last && ok; i++ {
		text, ok = p.cutThrough(text, &p.segments[i])
	}
	return ok
}

func (p *likePattern) cutPrefix(text []byte, s *segment) ([]byte, bool) {
	text, ok := bytes.CutPrefix(text, s.literal)
	for i := 0; i < len(s.rest) && ok; i++ {
		for range s.rest[i].skip {
			if len(text) == 0 {
				return nil, false
			}
			text = text[p.firstSize(text):]
		}
		text, ok = bytes.CutPrefix(text, s.rest[i].literal)
	}
	return text, ok
}

func (p *likePattern) cutSuffix(text []byte, s *segment) (_ []byte, ok bool) {
	for i := len(s.rest) - 1; i >= 0; i-- {
		if text, ok = bytes.CutSuffix(text, s.rest[i].literal); !ok {
			return nil, false
		}
		for range s.rest[i].skip {
			if len(text) == 0 {
				return nil, false
			}
			size := 1
			if !p.binary {
				_, size = utf8.DecodeLastRune(text)
			}
			text = text[:len(text)-size]
		}
	}
	return bytes.CutSuffix(text, s.literal)
}

// cutThrough returns what follows the leftmost match of a segment that is not empty.
func (p *likePattern) cutThrough(text []byte, s *segment) ([]byte, bool) {
	for step := 0; len(text) > 0 && p.err == nil; step++ {
		at := substring.Index(text, s.literal)
		if at < 0 {
			break
		}
		if rest, ok := p.cutPrefix(text[at:], s); ok {
			return rest, true
		}
		text, p.err = text[at+p.firstSize(text[at:]):], p.check(step)
	}
	return nil, false
}

func (p *likePattern) firstSize(text []byte) int {
	if p.binary {
		return 1
	}
	_, size := utf8.DecodeRune(text)
	return size
}
