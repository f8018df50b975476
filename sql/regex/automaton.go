package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	// An automaton gives up at maxStates, or at maxWideMoves moves on characters past ASCII.
	maxStates, maxWideMoves = 1024, 1 << 14
	// warmBytes is how much text a pattern sees before it gets an automaton, which would not pay for one row.
	warmBytes = 2048
)

// A state is the offset of its row in automaton.moves. These have no use for theirs.
const (
	unknown state = iota * utf8.RuneSelf
	matched
	failed
	firstState
)

type state = int32

// automaton tells whether a text matches with one lookup for each character. It makes its states as they are reached.
type automaton struct {
	program *syntax.Prog
	moves   []state
	// wideMoves is by state and character.
	wideMoves map[[2]int32]state
	// waiting has the instructions of each state that wait for a character or for the end.
	waiting [][]uint32
	byKey   map[string]state
	start   state
	// endsWell says of each state whether the text may end there.
	endsWell []bool
}

// newAutomaton returns nil for a program that tests for more than the ends of the text.
func newAutomaton(program *syntax.Prog) *automaton {
	if len(program.Inst) > maxOutlookProgram || slices.ContainsFunc(program.Inst, func(inst syntax.Inst) bool {
		return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^(syntax.EmptyBeginText|syntax.EmptyEndText) != 0
	}) {
		return nil
	}
	const special = firstState / utf8.RuneSelf
	a := &automaton{program: program, moves: make([]state, firstState), wideMoves: map[[2]int32]state{}, byKey: map[string]state{},
		waiting: make([][]uint32, special), endsWell: make([]bool, special)}
	a.start = a.stateOf([]uint32{uint32(program.Start)}, syntax.EmptyBeginText)
	return a
}

// reach follows the instructions that take no character, where some conditions hold.
func (a *automaton) reach(from []uint32, holds syntax.EmptyOp) (waiting []uint32, isMatch bool) {
	seen := make([]bool, len(a.program.Inst))
	for pending := slices.Clone(from); len(pending) > 0; {
		pc := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.program.Inst[pc]; {
		case inst.Op == syntax.InstMatch:
			return nil, true
		case inst.Op == syntax.InstAlt, inst.Op == syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case inst.Op >= syntax.InstRune, inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^holds == syntax.EmptyEndText:
			waiting = append(waiting, pc)
		case inst.Op == syntax.InstFail, inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^holds != 0:
		default:
			pending = append(pending, inst.Out)
		}
	}
	slices.Sort(waiting)
	return waiting, false
}

// stateOf returns unknown if there are too many.
func (a *automaton) stateOf(from []uint32, holds syntax.EmptyOp) state {
	waiting, isMatch := a.reach(from, holds)
	if isMatch {
		return matched
	} else if waiting == nil {
		return failed
	}
	key := []byte{byte(holds)}
	for _, pc := range waiting {
		key = binary.LittleEndian.AppendUint16(key, uint16(pc))
	}
	s := a.byKey[string(key)]
	if s == unknown && len(a.waiting) < maxStates {
		_, endsWell := a.reach(waiting, holds|syntax.EmptyEndText)
		s, a.byKey[string(key)] = state(len(a.moves)), state(len(a.moves))
		a.moves, a.waiting, a.endsWell = append(a.moves, make([]state, utf8.RuneSelf)...), append(a.waiting, waiting), append(a.endsWell, endsWell)
	}
	return s
}

func (a *automaton) move(from state, r rune) state {
	if known := a.wideMoves[[2]int32{from, r}]; known != unknown || len(a.wideMoves) == maxWideMoves {
		return known
	}
	next := []uint32{uint32(a.program.Start)} // a match may begin anywhere
	for _, pc := range a.waiting[from/utf8.RuneSelf] {
		if inst := &a.program.Inst[pc]; inst.Op >= syntax.InstRune && inst.MatchRune(r) {
			next = append(next, inst.Out)
		}
	}
	to := a.stateOf(next, 0)
	if r < utf8.RuneSelf {
		a.moves[from+r] = to
	} else {
		a.wideMoves[[2]int32{from, r}] = to
	}
	return to
}

// matches reports false for isSure if the automaton has grown too large.
func (a *automaton) matches(text []byte) (isMatch, isSure bool) {
	s, moves := a.start, a.moves
	for pos := 0; s >= firstState; {
		for ; pos < len(text) && text[pos] < utf8.RuneSelf; pos++ {
			next := moves[int(s)+int(text[pos])]
			if next < firstState {
				break
			}
			s = next
		}
		if pos == len(text) {
			return a.endsWell[s/utf8.RuneSelf], true
		}
		r, size := utf8.DecodeRune(text[pos:])
		if pos += size; r < utf8.RuneSelf && moves[s+r] != unknown {
			s = moves[s+r]
		} else {
			s = a.move(s, r)
			moves = a.moves
		}
	}
	return s == matched, s != unknown
}
