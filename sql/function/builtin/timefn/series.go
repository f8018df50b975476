package timefn

import (
	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	declare := func(volatility function.Volatility, t *types.Type, more ...*types.Type) *function.Def {
		return &function.Def{
			Name: "generate_series", Args: append(function.Args(t, t, types.Interval), more...), Result: t,
			Volatility: volatility, Strict: true,
			NewSeries: func(c *function.Call, args []vector.Value) (function.Series, error) {
				return newSeries(zoneOf(t, c.Env), args)
			},
		}
	}
	function.Register(
		declare(immutable, types.Timestamp),
		declare(stable, types.Timestamptz),
		declare(immutable, types.Timestamptz, types.Text),
	)
}

// series steps from each value to the next, so a day lost to a short month stays lost.
type series struct {
	next, last int64
	step       interval
	ascending  bool
	zone       *datetime.Zone
}

func newSeries(zone *datetime.Zone, args []vector.Value) (_ function.Series, err error) {
	if len(args) > 3 {
		if zone, err = datetime.ResolveCalendarZone(string(args[3].Data)); err != nil {
			return nil, err
		}
	}
	step := vector.As[interval](args[2])
	direction := step.Compare(interval{})
	if direction == 0 {
		return nil, pgerror.New(pgerror.InvalidParameterValue, "step size cannot equal zero")
	}
	return &series{next: args[0].Int(), last: args[1].Int(), step: step, ascending: direction > 0, zone: zone}, nil
}

func (s *series) Next(out *vector.Vector, limit int) (err error) {
	for ; limit > 0 && (s.next == s.last || s.next < s.last == s.ascending); limit-- {
		vector.Push(out, s.next)
		if s.next, err = datetime.AddInterval(s.next, s.step, s.zone); err != nil {
			return err
		}
	}
	return nil
}
