package timefn

import (
	"cmp"

	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Comparisons across types have their own operators because a cast could fail:
// dates reach further than timestamps do.
func init() {
	for _, pair := range [][2]*types.Type{
		{types.Date, types.Timestamp}, {types.Date, types.Timestamptz}, {types.Timestamp, types.Timestamptz},
	} {
		narrow, wide := pair[0], pair[1]
		for _, c := range function.ComparisonSuffixes {
			declare := func(left, right *types.Type, kernel function.Kernel) *function.Def {
				return function.Strict(left.Name+"_"+c.Suffix+"_"+right.Name, volatilityOf(wide),
					function.Args(left, right), types.Bool, kernel).As(c.Comparison.String()).AsTotal()
			}
			function.Register(
				declare(narrow, wide, compareAcross(c.Comparison, 0, 1)),
				declare(wide, narrow, compareAcross(c.Comparison.Mirrored(), 1, 0)),
			)
		}
	}
}

// compareAcross compares the argument at narrow, seen in the other's type, with the one at wide.
func compareAcross(comparison function.Comparison, narrow, wide int) function.Kernel {
	return func(c *function.Call) error {
		scratch := function.State[[]int64](c)
		*scratch = instants(*scratch, c.Args[narrow], zoneOf(c.ArgTypes[wide], c.Env))
		left, leftMask := *scratch, c.Args[narrow].Mask()
		right, rightMask := vector.Values[int64](c.Args[wide]), c.Args[wide].Mask()
		out := vector.Alloc[bool](c.Out, vector.Bool, c.Rows)
		for row := range out {
			out[row] = comparison.Holds(cmp.Compare(left[row&leftMask], right[row&rightMask]))
		}
		return nil
	}
}

// instants fills dst with the instant in zone of each slot of a vector of dates or timestamps.
func instants(dst []int64, v *vector.Vector, zone *datetime.Zone) []int64 {
	if v.Kind == vector.Int32 {
		dates := vector.Values[int32](v)
		dst = vector.Resize(dst, len(dates))
		datetime.DateInstants(dates, zone, dst)
		return dst
	}
	dst = dst[:0]
	for _, local := range vector.Values[int64](v) {
		dst = append(dst, datetime.LocalInstant(local, zone))
	}
	return dst
}
