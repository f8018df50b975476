package regex

import (
	"bytes"
	"context"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"pimento/sql/pgerror"
)

const (
	// maxSearchWords bounds each of the matcher's two tables.
	maxSearchWords = 1 << 25
	// stepsPerCheck is how often the matcher looks for cancellation.
	stepsPerCheck = 1 << 16
)

type constraintKind uint8

const (
	wordStart constraintKind = iota
	wordEnd
	wordEdge
	lookahead
	lookbehind
	backReference
)

// constraint is a test that Go's programs have no instruction for.
type constraint struct {
	kind    constraintKind
	negated bool
	group   int
	inner   *matcher
	// bounded is set if inner has no loop, so that its size bounds its matches' length.
	bounded bool
}

// capture is what one of the program's groups stands for.
type capture struct {
	group      int
	constraint *constraint
}

// job is work to take up after backtracking.
type job struct {
	kind       jobKind
	index, pos int
}

type jobKind uint8

const (
	explore jobKind = iota // run instruction index at pos
	restore                // set captures[index] back to pos
	passed                 // nothing: the current path took branch index at pos
)

// goal says when a run may stop.
type goal uint8

const (
	anyMatch  goal = iota // at the first acceptable end
	bestMatch             // when no better end is possible
	everyPath             // when it is also known whether the best match is ambiguous
)

// matcher backtracks over a program, and takes each branch at most once at each
// position. Back references make the outcome of a branch depend on the path to
// it, so with them a visit is remembered only while on that path.
type matcher struct {
	program *syntax.Prog
	roles   []capture
	// Every match begins with prefix, and contains clue.
	prefix, clue                                       []byte
	shortest, foldCase, refersBack, isAnchored, isFlat bool

	ctx            context.Context
	text           []byte
	err            error
	captures, best []int
	jobs           []job
	// visited has a bit for each instruction at each position from origin on.
	visited       []uint64
	origin, steps int
	// ambiguous is set if two paths of the last run met, and the later may be the better. found is set once it has a match.
	ambiguous, found bool

	// outlooks is by instruction, and start that of the program. Both are nil until the matcher is warm.
	outlooks  []*outlook
	start     *outlook
	allowance int
}

func (m *matcher) begin(ctx context.Context, text []byte, origin int) {
	m.ctx, m.text, m.origin, m.err, m.visited = ctx, text, origin, nil, m.visited[:0]
	if m.outlooks == nil && m.steps >= warmSteps && !m.refersBack && len(m.program.Inst) <= maxOutlookProgram {
		m.warmUp()
	}
	if m.allowance = 0; m.outlooks != nil {
		m.allowance = allowancePerByte * (1 + len(text) - origin)
	}
}

func (m *matcher) find(ctx context.Context, text []byte, from int, goal goal) ([]int, error) {
	m.begin(ctx, text, from)
	for start := from; start <= len(text) && m.err == nil && (start == 0 || !m.isAnchored); {
		if len(m.prefix) > 0 {
			skipped := bytes.Index(text[start:], m.prefix)
			if skipped < 0 {
				break
			}
			start += skipped
		}
		for m.start != nil && start < len(text) && m.start[text[start]] == 0 { // no character is ruled out in part
			start++
		}
		if len(m.visited)*64 <= (start-m.origin)*len(m.program.Inst) { // nothing ahead has been visited
			m.origin, m.visited = start, m.visited[:0]
		}
		if m.run(start, len(text), func(int) bool { return true }, goal) && m.err == nil {
			return m.best, nil
		}
		_, size := utf8.DecodeRune(text[start:])
		start += max(size, 1)
	}
	return nil, m.err
}

// run looks for the best match that begins at start and has an acceptable end, up to limit.
func (m *matcher) run(start, limit int, acceptable func(end int) bool, goal goal) (found bool) {
	for i := range m.captures {
		m.captures[i] = -1
	}
	m.captures[0], m.ambiguous, m.found = start, false, false
	m.jobs = append(m.jobs[:0], job{explore, m.program.Start, start})
	for len(m.jobs) > 0 && m.err == nil {
		j := m.jobs[len(m.jobs)-1]
		m.jobs = m.jobs[:len(m.jobs)-1]
		switch j.kind {
		case restore:
			m.captures[j.index] = j.pos
		case explore:
			end, ok := m.follow(j.index, j.pos, limit)
			if !ok || !acceptable(end) {
				continue
			}
			if found && (end == m.best[1] || end < m.best[1] && !m.shortest) {
				m.ambiguous = m.ambiguous || end == m.best[1] && m.mayWin()
				continue
			}
			m.captures[1] = end
			m.best, found, m.found = append(m.best[:0], m.captures...), true, true
			if m.shortest {
				limit = end
			}
			if goal == anyMatch || goal == bestMatch && !m.shortest && end == len(m.text) {
				return true
			}
		}
	}
	return found
}

// mayWin reports whether the current path could divide a match better than the best one does.
func (m *matcher) mayWin() bool {
	if !m.isFlat || m.refersBack || !m.found {
		return !m.isFlat || m.refersBack
	}
	for slot := 2; slot < len(m.captures); slot++ {
		if own := m.captures[slot]; own != m.best[slot] {
			return own < 0 || own > m.best[slot]
		}
	}
	return false
}

// visit records a branch at a position, and reports whether it is worth taking.
func (m *matcher) visit(pc, pos int) bool {
	if m.refersBack {
		// A path may leave a loop and enter it again on the spot. A third time, it is going in circles.
		visits := 0
		for i := len(m.jobs) - 1; i >= 0 && (m.jobs[i].kind != passed || m.jobs[i].pos == pos); i-- {
			if m.jobs[i] == (job{passed, pc, pos}) {
				visits++
			}
		}
		m.jobs = append(m.jobs, job{passed, pc, pos})
		return visits < 2
	}
	index := (pos-m.origin)*len(m.program.Inst) + pc
	if used := len(m.visited); index/64 >= used {
		m.visited = slices.Grow(m.visited, index/64+1-used)[:index/64+1]
		clear(m.visited[used:])
	}
	fresh := m.visited[index/64]>>(index%64)&1 == 0
	m.visited[index/64] |= 1 << (index % 64)
	return fresh
}

// follow runs one path, up to limit, until it matches or fails. It leaves the branches not taken as jobs.
func (m *matcher) follow(pc, pos, limit int) (end int, ok bool) {
	for ok = true; ok && pos <= limit && m.step(); {
		inst := &m.program.Inst[pc]
		switch inst.Op {
		case syntax.InstMatch:
			return pos, true
		case syntax.InstFail:
			return 0, false
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			var open ways
			if open, pos = m.lookAhead(pc, pos); open == secondWay {
				pc = int(inst.Arg)
				continue
			} else if ok = open != 0; open != bothWays {
				break
			} else if !m.visit(pc, pos) {
				m.ambiguous = m.ambiguous || m.mayWin()
				return 0, false
			}
			m.jobs = append(m.jobs, job{explore, int(inst.Arg), pos})
		case syntax.InstEmptyWidth:
			ok = inst.MatchEmptyWidth(m.around(pos))
		case syntax.InstCapture:
			role, closing := m.roles[inst.Arg/2], int(inst.Arg%2)
			if slot := 2*role.group + closing; role.constraint == nil {
				m.jobs = append(m.jobs, job{restore, slot, m.captures[slot]})
				m.captures[slot] = pos
				ok = !m.found || m.best[1] < len(m.text) || m.mayWin()
			} else if closing == 0 {
				pos, ok = m.test(role.constraint, pos)
			}
		default:
			if inst.Op == syntax.InstRune1 && pos < len(m.text) && m.text[pos] < utf8.RuneSelf {
				ok, pos = rune(m.text[pos]) == inst.Rune[0], pos+1
				break
			}
			r, size := utf8.DecodeRune(m.text[pos:])
			ok, pos = size > 0 && inst.MatchRune(r), pos+size
		}
		pc = int(inst.Out)
	}
	return 0, false
}

// step reports whether the search may go on.
func (m *matcher) step() bool {
	if m.steps++; m.steps%stepsPerCheck != 0 {
		return true
	}
	if max(len(m.visited), len(m.jobs)) > maxSearchWords {
		m.err = pgerror.New(pgerror.InvalidRegularExpression, "regular expression failed: out of memory")
	} else if m.err == nil {
		m.err = context.Cause(m.ctx)
	}
	return m.err == nil
}

// around returns the characters on either side of pos, or -1 at an end of the text.
func (m *matcher) around(pos int) (before, after rune) {
	before, after = -1, -1
	if pos > 0 {
		before, _ = utf8.DecodeLastRune(m.text[:pos])
	}
	if pos < len(m.text) {
		after, _ = utf8.DecodeRune(m.text[pos:])
	}
	return before, after
}

// test returns whether a constraint holds at pos, and the position after it.
func (m *matcher) test(c *constraint, pos int) (next int, holds bool) {
	switch c.kind {
	case backReference:
		return m.repeats(c.group, pos)
	case lookahead, lookbehind:
		holds = m.looks(c, pos)
	default:
		before, after := m.around(pos)
		inWord := isWordCharacter(after)
		holds = isWordCharacter(before) != inWord && (c.kind == wordEdge || inWord == (c.kind == wordStart))
	}
	return pos, holds != c.negated
}

func (m *matcher) repeats(group, pos int) (next int, holds bool) {
	from, to := m.captures[2*group], m.captures[2*group+1]
	if next = pos + to - from; from < 0 || to < from || next > len(m.text) {
		return pos, false
	}
	if m.foldCase {
		return next, bytes.EqualFold(m.text[from:to], m.text[pos:next])
	}
	return next, bytes.Equal(m.text[from:to], m.text[pos:next])
}

func (m *matcher) looks(c *constraint, pos int) (holds bool) {
	first, limit := pos, len(m.text)
	if c.kind == lookbehind {
		if first, limit = 0, pos; c.bounded {
			first = max(pos-utf8.UTFMax*len(c.inner.program.Inst), 0)
		}
	}
	c.inner.begin(m.ctx, m.text, first)
	for start := pos; start >= first && !holds && c.inner.err == nil; start-- {
		if start == len(m.text) || utf8.RuneStart(m.text[start]) {
			holds = c.inner.run(start, limit, func(end int) bool { return c.kind == lookahead || end == pos }, anyMatch)
		}
	}
	if c.inner.err != nil {
		m.err = c.inner.err
	}
	return holds
}
