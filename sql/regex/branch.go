package regex

import (
	"regexp/syntax"
	"unicode/utf8"
)

// ways says which sides of a branch can go on with some next byte.
type ways uint8

const (
	firstWay ways = 1 << iota
	secondWay
	bothWays = firstWay | secondWay
	// loops is set with firstWay alone if that takes the byte and comes back to the branch.
	loops = bothWays + 1
)

// atEnd stands for the next byte at the end of the text.
const atEnd = 256

// outlook has the ways of one branch for each next byte.
type outlook [atEnd + 1]ways

const (
	// A matcher works out outlooks once it has taken warmSteps, which a pattern that is used for one row seldom does.
	warmSteps = 2048
	// maxOutlookProgram bounds that work, which is quadratic.
	maxOutlookProgram = 1024
)

func (m *matcher) warmUp() {
	m.outlooks = make([]*outlook, len(m.program.Inst))
	m.start = &outlook{}
	m.markOpen(m.start, firstWay, uint32(m.program.Start), make([]bool, len(m.program.Inst)))
}

func (m *matcher) outlookOf(pc int) *outlook {
	if m.outlooks[pc] != nil {
		return m.outlooks[pc]
	}
	o, branch := &outlook{}, &m.program.Inst[pc]
	m.markOpen(o, firstWay, branch.Out, make([]bool, len(m.program.Inst)))
	m.markOpen(o, secondWay, branch.Arg, make([]bool, len(m.program.Inst)))
	if body := &m.program.Inst[branch.Out]; body.Op >= syntax.InstRune && int(body.Out) == pc {
		_, takesAll := beyondASCII(body)
		for next := range atEnd {
			if o[next] == firstWay && (next < utf8.RuneSelf || takesAll) {
				o[next] |= loops
			}
		}
	}
	m.outlooks[pc] = o
	return o
}

// markOpen adds a way to the bytes with which a path from an instruction may go on. It may add too many.
func (m *matcher) markOpen(o *outlook, way ways, pc uint32, seen []bool) {
	if seen[pc] {
		return
	}
	seen[pc] = true
	switch inst := &m.program.Inst[pc]; {
	case inst.Op == syntax.InstFail:
	case inst.Op == syntax.InstMatch, inst.Op == syntax.InstCapture && m.roles[inst.Arg/2].constraint != nil:
		for next := range o {
			o[next] |= way
		}
	case inst.Op == syntax.InstAlt, inst.Op == syntax.InstAltMatch:
		m.markOpen(o, way, inst.Out, seen)
		m.markOpen(o, way, inst.Arg, seen)
	case inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&syntax.EmptyEndText != 0:
		o[atEnd] |= way
	case inst.Op >= syntax.InstRune:
		takesSome, _ := beyondASCII(inst)
		for next := range atEnd {
			if next >= utf8.RuneSelf && takesSome || next < utf8.RuneSelf && inst.MatchRune(rune(next)) {
				o[next] |= way
			}
		}
	default:
		m.markOpen(o, way, inst.Out, seen)
	}
}

// beyondASCII says which of the other characters an instruction takes.
func beyondASCII(inst *syntax.Inst) (some, all bool) {
	n := len(inst.Rune)
	return n > 0 && inst.Rune[n-1] >= utf8.RuneSelf || syntax.Flags(inst.Arg)&syntax.FoldCase != 0, n > 1 && inst.Rune[n-2] <= utf8.RuneSelf && inst.Rune[n-1] == utf8.MaxRune
}

func (m *matcher) nextByte(pos int) int {
	if pos < len(m.text) {
		return int(m.text[pos])
	}
	return atEnd
}

// lookAhead passes over the bytes for which a branch can only loop, and returns the ways that are open then.
// A branch with one way is not recorded as visited, which could make a search quadratic. So it has an allowance.
func (m *matcher) lookAhead(pc, pos int) (_ ways, next int) {
	if m.allowance <= 0 {
		return bothWays, pos
	}
	o, text := m.outlookOf(pc), m.text
	for next = pos; next < len(text) && o[text[next]]&loops != 0; {
		next++
	}
	m.allowance -= 1 + next - pos
	return o[m.nextByte(next)], next
}

// allowancePerByte is how often, on average, a search may pass over a byte without a record.
const allowancePerByte = 8
