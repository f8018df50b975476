package arrayfn

import (
	"bytes"
	"slices"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	declareTest := func(name, symbol string, holds func(left, right *elementSet) bool) {
		args := function.Args(types.AnyArray, types.AnyArray)
		function.Register(function.Strict(name, function.Immutable, args, types.Bool, setTest(holds)).As(symbol))
	}
	declareTest("arraycontains", "@>", (*elementSet).contains)
	declareTest("arraycontained", "<@", func(left, right *elementSet) bool { return right.contains(left) })
	declareTest("arrayoverlap", "&&", (*elementSet).overlaps)
}

func setTest(holds func(left, right *elementSet) bool) function.Kernel {
	return func(c *function.Call) error {
		if err := checkEquality(c.ArgTypes[0].Element); err != nil {
			return err
		}
		sets := function.State[[2]elementSet](c)
		out := vector.Alloc[bool](c.Out, vector.Bool, c.Rows)
		for row := range out {
			for i, arg := range c.Args {
				if row == 0 || !arg.IsConstant() {
					sets[i].load(c.ArgTypes[i], arg.Bytes(row))
				}
			}
			out[row] = holds(&sets[0], &sets[1])
			if err := c.CheckCancelled(row); err != nil {
				return err
			}
		}
		return nil
	}
}

// elementSet is the keys of an array's elements.
type elementSet struct {
	array   types.ArrayValue
	keys    [][]byte
	memory  []byte
	sorted  bool
	hasNull bool
}

func (s *elementSet) load(t *types.Type, data []byte) {
	s.array.Decode(t, data)
	elements := &s.array.Elements
	s.keys, s.memory, s.sorted, s.hasNull = s.keys[:0], s.memory[:0], false, elements.Valid != nil
	for i := range elements.Len() {
		if start := len(s.memory); !elements.IsNull(i) {
			s.memory = t.Element.AppendKey(s.memory, elements, i)
			s.keys = append(s.keys, s.memory[start:])
		}
	}
}

// fewSearches is how many searches of a set cost less than sorting it.
const fewSearches = 4

// has is one of some searches for a key.
func (s *elementSet) has(key []byte, searches int) bool {
	if !s.sorted && searches <= fewSearches {
		return slices.ContainsFunc(s.keys, func(own []byte) bool { return bytes.Equal(own, key) })
	} else if !s.sorted {
		slices.SortFunc(s.keys, bytes.Compare)
		s.sorted = true
	}
	_, found := slices.BinarySearchFunc(s.keys, key, bytes.Compare)
	return found
}

func (s *elementSet) contains(other *elementSet) bool {
	return !other.hasNull && !slices.ContainsFunc(other.keys, func(key []byte) bool { return !s.has(key, len(other.keys)) })
}

func (s *elementSet) overlaps(other *elementSet) bool {
	if len(other.keys) > len(s.keys) {
		s, other = other, s
	}
	return slices.ContainsFunc(other.keys, func(key []byte) bool { return s.has(key, len(other.keys)) })
}
