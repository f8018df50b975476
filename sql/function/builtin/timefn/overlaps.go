package timefn

import (
	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, t := range function.Args(types.Time, types.Timestamp, types.Timestamptz) {
		add := addToTime
		if t != types.Time {
			add = shift(datetime.AddInterval).timestamp(t)
		}
		for _, firstEnd := range function.Args(t, types.Interval) {
			for _, secondEnd := range function.Args(t, types.Interval) {
				def := &function.Def{Name: "overlaps", Args: function.Args(t, firstEnd, t, secondEnd), Result: types.Bool, Kernel: overlaps(add)}
				if firstEnd != t || secondEnd != t {
					def.Volatility = volatilityOf(t)
				}
				function.Register(def)
			}
		}
	}
}

// period is one side of OVERLAPS, with its ends in order. If only one end is
// known, it is start.
type period struct {
	start, end int64
	knownEnds  int
}

type addFunc = func(*types.Env, int64, interval) (int64, error)

// periodAt reads arguments i and i+1: a start, and an end or a length.
func periodAt(c *function.Call, i, row int, add addFunc) (_ period, err error) {
	hasStart, hasEnd := !c.Args[i].IsNull(row), !c.Args[i+1].IsNull(row)
	var start, end int64
	if hasStart {
		start = function.Arg[int64](c, i, row)
	}
	if c.ArgTypes[i+1] != types.Interval {
		end = function.Arg[int64](c, i+1, row)
	} else if hasEnd = hasEnd && hasStart; hasEnd {
		end, err = add(c.Env, start, function.Arg[interval](c, i+1, row))
	}
	switch {
	case hasStart && hasEnd:
		return period{min(start, end), max(start, end), 2}, err
	case hasStart:
		return period{start: start, knownEnds: 1}, nil
	case hasEnd:
		return period{start: end, knownEnds: 1}, nil
	}
	return period{}, nil
}

func overlaps(add addFunc) function.Kernel {
	return func(c *function.Call) error {
		for row := range c.Rows {
			early, err := periodAt(c, 0, row, add)
			if err != nil {
				return err
			}
			late, err := periodAt(c, 2, row, add)
			if err != nil {
				return err
			}
			if early.start > late.start {
				early, late = late, early
			}
			switch {
			case early.knownEnds == 2 && late.knownEnds > 0 && early.start < late.start && late.start < early.end:
				vector.Push(c.Out, true)
			case early.knownEnds == 2 && late.knownEnds == 2:
				vector.Push(c.Out, early.start == late.start)
			default:
				c.Out.PushNull()
			}
		}
		return nil
	}
}
