package aggfn

import (
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	declareBits := func(name, verb string, combine func(x, y byte) byte) {
		declare(name, types.Bit, func(*function.Call) function.Aggregate { return &combinedBits{verb: verb, combine: combine} }, types.Bit)
	}
	declareBits("bit_and", "AND", func(x, y byte) byte { return x & y })
	declareBits("bit_or", "OR", func(x, y byte) byte { return x | y })
	declareBits("bit_xor", "XOR", func(x, y byte) byte { return x ^ y })
}

// combinedBits is a bitwise aggregate of bit strings, which have one length.
type combinedBits struct {
	arena
	verb    string
	combine func(x, y byte) byte
}

func (a *combinedBits) add(group uint32, digits []byte) error {
	s := &a.states[group]
	if !s.seen {
		a.set(s, digits)
		return nil
	} else if int(s.length) != len(digits) {
		return pgerror.New(pgerror.StringDataLengthMismatch, "cannot %s bit strings of different sizes", a.verb)
	}
	for i, state := 0, a.get(s); i < len(state); i++ {
		state[i] = '0' | a.combine(state[i], digits[i])
	}
	return nil
}

func (a *combinedBits) Update(groups []uint32, args []*vector.Vector, rows int) error {
	for row, group := range everyRow(groups, rows) {
		if err := a.add(group, args[0].Bytes(row)); err != nil {
			return err
		}
	}
	return nil
}

func (a *combinedBits) Merge(other function.Aggregate, from, to []uint32) error {
	return other.(*combinedBits).mergeInto(from, to, a.add)
}
