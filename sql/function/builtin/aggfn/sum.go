package aggfn

import (
	"math"

	"pimento/sql/datetime"
	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/function/builtin/mathfn"
	"pimento/sql/function/builtin/moneyfn"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var exactTypes = function.Args(types.Int2, types.Int4, types.Int8, types.Numeric)

func init() {
	declare("sum", types.Money, folding(moneyfn.Add).start, types.Money)
	for _, t := range exactTypes {
		result := types.Numeric
		if t == types.Int2 || t == types.Int4 {
			result = types.Int8
		}
		declare("sum", result, func(*function.Call) function.Aggregate { return &exactAggregate{} }, t)
		declare("avg", types.Numeric, func(*function.Call) function.Aggregate { return &exactAggregate{average: true} }, t)
	}
	declare("sum", types.Float4, floatSums[float32, float32](false).start, types.Float4)
	declare("sum", types.Float8, floatSums[float64, float64](false).start, types.Float8)
	declare("avg", types.Float8, floatSums[float32, float64](true).start, types.Float4)
	declare("avg", types.Float8, floatSums[float64, float64](true).start, types.Float8)
	declare("sum", types.Interval, folding(datetime.Interval.Add).start, types.Interval)
	declare("avg", types.Interval, intervalAverage.start, types.Interval)
}

// exactAggregate is sum or avg of integers or numerics.
type exactAggregate struct {
	exactSums
	average bool
}

func (a *exactAggregate) Merge(other function.Aggregate, from, to []uint32) error {
	a.merge(&other.(*exactAggregate).exactSums, from, to)
	return nil
}

func (a *exactAggregate) Finish(from, to int, out *vector.Vector) error {
	for group := from; group < to; group++ {
		s := &a.states[group]
		small, fits := s.sum.Int64()
		_, wide := a.wide.get(uint32(group))
		switch {
		case s.count() == 0:
			out.PushNull()
		case out.Kind == vector.Int64 && !fits:
			return pgerror.New(pgerror.NumericValueOutOfRange, "bigint out of range")
		case out.Kind == vector.Int64:
			vector.Push(out, small)
		case !wide && !a.average && fits:
			out.PushDecimal64(small, s.scale())
		case !wide && !a.average:
			out.PushDecimal128(s.sum, s.scale())
		default:
			if x, scale, ok := s.sum.Div(s.scale(), decimal.From64(s.count()), 0); ok && !wide {
				out.PushDecimal128(x, scale)
			} else if err := a.finishWide(group, out); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *exactAggregate) finishWide(group int, out *vector.Vector) error {
	n, err := a.total(group).Checked()
	if err == nil && a.average {
		n, err = n.Div(decimal.New(a.states[group].count(), 0))
	}
	if err == nil {
		out.PushNumber(n)
	}
	return err
}

// counted is a running sum and the number of its terms.
type counted[T any] struct {
	sum   T
	count int64
}

type float interface{ float32 | float64 }

// overflowed reports whether finite floats gave an infinite result.
func overflowed[T float](result, x, y T) bool {
	return math.IsInf(float64(result), 0) && !math.IsInf(float64(x), 0) && !math.IsInf(float64(y), 0)
}

func floatSums[In, Sum float](average bool) rules[counted[Sum]] {
	r := rules[counted[Sum]]{
		update: addFloats[In, Sum],
		merge: func(into, from *counted[Sum]) error {
			if overflowed(into.sum+from.sum, into.sum, from.sum) {
				return mathfn.ErrFloatOverflow()
			}
			into.sum, into.count = into.sum+from.sum, into.count+from.count
			return nil
		},
		finish: func(s *counted[Sum], out *vector.Vector) error {
			result := optional[Sum]{s.sum, s.count > 0}
			if average {
				result.value /= Sum(s.count)
			}
			return result.push(out)
		},
	}
	if !average {
		r.empty.sum = Sum(math.Copysign(0, -1)) // the identity of addition, even for -0
	}
	return r
}

func addFloats[In, Sum float](states []counted[Sum], groups []uint32, args []*vector.Vector) error {
	for i, x := range vector.Values[In](args[0])[:len(groups)] {
		s := &states[groups[i]]
		sum := s.sum + Sum(x)
		if sum*0 != 0 && overflowed(sum, s.sum, Sum(x)) {
			return mathfn.ErrFloatOverflow()
		}
		s.sum = sum
		s.count++
	}
	return nil
}

type intervalSum = counted[datetime.Interval]

func addIntervals(into, from *intervalSum) (err error) {
	into.sum, err = into.sum.Add(from.sum)
	into.count += from.count
	return err
}

var intervalAverage = rules[intervalSum]{
	update: func(states []intervalSum, groups []uint32, args []*vector.Vector) error {
		for i, x := range vector.Values[datetime.Interval](args[0])[:len(groups)] {
			if err := addIntervals(&states[groups[i]], &intervalSum{x, 1}); err != nil {
				return err
			}
		}
		return nil
	},
	merge: addIntervals,
	finish: func(s *intervalSum, out *vector.Vector) error {
		if s.count == 0 {
			out.PushNull()
			return nil
		}
		average, err := s.sum.Div(float64(s.count))
		vector.Push(out, average)
		return err
	},
}
