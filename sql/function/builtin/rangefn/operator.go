// Package rangefn is the functions, operators and aggregates of ranges and multiranges.
//
// Both are lists of spans (types.Range), so each operation is written once, for lists.
package rangefn

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

type spans = []types.Span

var single, multi = types.AnyRange, types.AnyMultirange

// noun is how the names in pg_proc spell each kind of argument.
var noun = map[*types.Type]string{single: "range", multi: "multirange"}

// scratch is the state of each kernel.
type scratch struct {
	types.RangeReader
	result spans
	bytes  []byte
}

// start readies a call's state for a row with values of a range or multirange type.
func start(c *function.Call, of *types.Type) *scratch {
	s := function.State[scratch](c)
	s.Reset(of.Range)
	return s
}

func (s *scratch) arg(c *function.Call, i, row int) spans { return s.Decode(c.Args[i].Bytes(row)) }

func (s *scratch) push(c *function.Call, result spans) error {
	if s.bytes = types.AppendSpans(s.bytes[:0], result); len(s.bytes) > types.MaxValueBytes {
		return errTooLarge()
	}
	c.Out.PushBytes(s.bytes)
	return nil
}

func errTooLarge() error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "multirange size exceeds the maximum allowed (%d)", types.MaxValueBytes)
}

func declare(name string, result *types.Type, kernel function.Kernel, args ...*types.Type) *function.Def {
	return function.Strict(name, function.Immutable, args, result, kernel)
}

func init() {
	for _, op := range []struct {
		symbol, name string
		test         func(a, b spans) bool
	}{
		{"&&", "overlaps", overlaps},
		{"@>", "contains", contains},
		{"<@", "contained_by", func(a, b spans) bool { return contains(b, a) }},
		{"<<", "before", ofHulls(func(a, b types.Span) bool { return a.Upper.Compare(&b.Lower) < 0 })},
		{">>", "after", ofHulls(func(a, b types.Span) bool { return a.Lower.Compare(&b.Upper) > 0 })},
		{"&<", "overleft", ofHulls(func(a, b types.Span) bool { return a.Upper.Compare(&b.Upper) <= 0 })},
		{"&>", "overright", ofHulls(func(a, b types.Span) bool { return a.Lower.Compare(&b.Lower) >= 0 })},
		{"-|-", "adjacent", ofHulls(func(a, b types.Span) bool { return a.Upper.Meets(&b.Lower) || b.Upper.Meets(&a.Lower) })},
	} {
		kernel := function.PerRow(func(c *function.Call, row int) (bool, error) {
			s := start(c, c.ArgTypes[0])
			return op.test(s.arg(c, 0, row), s.arg(c, 1, row)), nil
		})
		function.Register(declare("range_"+op.name, types.Bool, kernel, single, single).As(op.symbol))
		for _, pair := range [][]*types.Type{{single, multi}, {multi, single}, {multi, multi}} {
			function.Register(declare(noun[pair[0]]+"_"+op.name+"_"+noun[pair[1]], types.Bool, kernel, pair...).As(op.symbol))
		}
	}
	for _, t := range function.Args(single, multi) {
		function.Register(
			declare(noun[t]+"_contains_elem", types.Bool, holdsElement(0, 1), t, types.AnyElement).As("@>"),
			declare("elem_contained_by_"+noun[t], types.Bool, holdsElement(1, 0), types.AnyElement, t).As("<@"),
			declare(noun[t]+"_union", t, combine("union", union), t, t).As("+"),
			declare(noun[t]+"_minus", t, combine("difference", difference), t, t).As("-"),
			declare(noun[t]+"_intersect", t, combine("intersection", intersection), t, t).As("*"),
		)
	}
	function.Register(declare("range_merge", single, combine("merge", func(dst, a, b spans) spans { return hull(union(dst, a, b)) }), single, single))
}

// hull returns the least single span that holds a list, in the list's place.
func hull(list spans) spans {
	if len(list) > 1 {
		list[0].Upper = list[len(list)-1].Upper
	}
	return list[:min(len(list), 1)]
}

func ofHulls(test func(a, b types.Span) bool) func(a, b spans) bool {
	return func(a, b spans) bool { return len(a) > 0 && len(b) > 0 && test(hull(a)[0], hull(b)[0]) }
}

// reaching leaves out the spans that end before a bound.
func reaching(list spans, bound *types.Bound) spans {
	for len(list) > 0 && list[0].Upper.Compare(bound) < 0 {
		list = list[1:]
	}
	return list
}

func overlaps(a, b spans) bool {
	for i := range b {
		if a = reaching(a, &b[i].Lower); len(a) > 0 && a[0].Lower.Compare(&b[i].Upper) <= 0 {
			return true
		}
	}
	return false
}

func contains(a, b spans) bool {
	for i := range b {
		if a = reaching(a, &b[i].Upper); len(a) == 0 || a[0].Lower.Compare(&b[i].Lower) > 0 {
			return false
		}
	}
	return true
}

func holdsElement(holder, element int) function.Kernel {
	return function.PerRow(func(c *function.Call, row int) (bool, error) {
		s := start(c, c.ArgTypes[holder])
		point := s.Bound(c.Args[element], row, true, false)
		list := reaching(s.arg(c, holder, row), &point)
		return len(list) > 0 && list[0].Lower.Compare(&point) <= 0, nil
	})
}

// combine makes the kernel of an operation, which appends its result to an empty list.
func combine(name string, operation func(dst, a, b spans) spans) function.Kernel {
	return function.EachRow(func(c *function.Call, row int) error {
		s := start(c, c.Result)
		if s.result = operation(s.result[:0], s.arg(c, 0, row), s.arg(c, 1, row)); len(s.result) > 1 && c.Result.IsRange() {
			return pgerror.New(pgerror.DataException, "result of range %s would not be contiguous", name)
		}
		return s.push(c, s.result)
	})
}

func union(dst, a, b spans) spans { return types.Normalize(append(append(dst, a...), b...)) }

func intersection(dst, a, b spans) spans {
	for len(a) > 0 && len(b) > 0 {
		common := a[0]
		if common.Lower.Compare(&b[0].Lower) < 0 {
			common.Lower = b[0].Lower
		}
		if common.Upper.Compare(&b[0].Upper) <= 0 {
			a = a[1:]
		} else {
			common.Upper, b = b[0].Upper, b[1:]
		}
		dst = append(dst, common)
	}
	return slices.DeleteFunc(dst, func(s types.Span) bool { return s.IsEmpty() })
}

func difference(dst, a, b spans) spans {
next:
	for _, rest := range a {
		for b = reaching(b, &rest.Lower); len(b) > 0 && b[0].Lower.Compare(&rest.Upper) <= 0; b = b[1:] {
			if rest.Lower.Compare(&b[0].Lower) < 0 {
				dst = append(dst, types.Span{Lower: rest.Lower, Upper: b[0].Lower.Flipped()})
			}
			if b[0].Upper.Compare(&rest.Upper) >= 0 {
				continue next
			}
			rest.Lower = b[0].Upper.Flipped()
		}
		dst = append(dst, rest)
	}
	return dst
}
