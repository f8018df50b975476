package timefn

import (
	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, t := range function.Args(types.Timestamp, types.Timestamptz) {
		function.RegisterCast(function.Implicit, function.Strict1(t.Name, volatilityOf(t), types.Date, t,
			func(env *types.Env, date int32) (int64, error) { return datetime.DateToTimestamp(date, zoneOf(t, env)) }))
		function.RegisterCast(function.Assignment, function.Strict("date", volatilityOf(t), function.Args(t), types.Date, dateOfTimestamp))
		function.RegisterCast(function.Assignment, function.Strict("time", volatilityOf(t), function.Args(t), types.Time, timeOfTimestamp))
	}
	function.RegisterCast(function.Implicit, function.Strict1("timestamptz", stable, types.Timestamp, types.Timestamptz,
		func(env *types.Env, ts int64) (int64, error) { return datetime.FromLocal(ts, env.Zone) }))
	function.RegisterCast(function.Assignment, function.Strict1("timestamp", stable, types.Timestamptz, types.Timestamp,
		func(env *types.Env, ts int64) (int64, error) { return datetime.ToLocal(ts, env.Zone) }))
	function.RegisterCast(function.Implicit, function.Pure1("interval", types.Time, types.Interval,
		func(micros int64) (interval, error) { return interval{Micros: micros}, nil }))
	function.RegisterCast(function.Assignment, function.Pure1("time", types.Interval, types.Time,
		func(iv interval) (int64, error) { return iv.TimeOfDay(), nil }))

	for _, t := range function.Args(types.Time, types.Timestamp, types.Timestamptz) {
		function.RegisterModifier(function.Strict3(t.Name, immutable, t, types.Int4, types.Bool, t,
			func(_ *types.Env, micros int64, mod int32, _ bool) (int64, error) {
				return datetime.Round(micros, mod), nil
			}))
	}
	function.RegisterModifier(function.Strict3("interval", immutable, types.Interval, types.Int4, types.Bool, types.Interval,
		func(_ *types.Env, iv interval, mod int32, _ bool) (interval, error) { return iv.ApplyTypmod(mod) }))

	function.Register(
		function.Strict("timezone", immutable, function.Args(types.Text, types.Timestamptz), types.Timestamp, atNamedZone(datetime.ToLocal)),
		function.Strict("timezone", immutable, function.Args(types.Text, types.Timestamp), types.Timestamptz, atNamedZone(datetime.FromLocal)),
		function.Strict2("timezone", immutable, types.Interval, types.Timestamptz, types.Timestamp, atOffset(datetime.AddInterval)),
		function.Strict2("timezone", immutable, types.Interval, types.Timestamp, types.Timestamptz, atOffset(datetime.SubtractInterval)),
	)
}

func dateOfTimestamp(c *function.Call) error {
	timestamps := vector.Values[int64](c.Args[0])
	out := vector.Alloc[int32](c.Out, vector.Int32, c.Rows)
	converted := min(len(timestamps), c.Rows)
	datetime.TimestampsToDates(timestamps[:converted], zoneOf(c.ArgTypes[0], c.Env), out)
	for row := converted; row < c.Rows; row++ { // a constant has one slot
		out[row] = out[0]
	}
	return nil
}

// timeOfTimestamp gives NULL for an infinite timestamp.
func timeOfTimestamp(c *function.Call) error {
	zone := zoneOf(c.ArgTypes[0], c.Env)
	out := vector.Alloc[int64](c.Out, vector.Int64, c.Rows)
	for row := range out {
		if ts := function.Arg[int64](c, 0, row); datetime.TimestampIsFinite(ts) {
			out[row] = datetime.TimestampToTime(ts, zone)
		} else {
			out[row] = 0
			c.Out.SetNull(row)
		}
	}
	return nil
}

func atNamedZone(convert func(int64, *datetime.Zone) (int64, error)) function.Kernel {
	return function.PerRow(func(c *function.Call, row int) (int64, error) {
		ts := function.Arg[int64](c, 1, row)
		if !datetime.TimestampIsFinite(ts) {
			return ts, nil
		}
		zone, err := resolved(c, 0, row, datetime.ResolveZone)
		if err != nil {
			return 0, err
		}
		return convert(ts, zone)
	})
}

func atOffset(move shift) func(*types.Env, interval, int64) (int64, error) {
	return func(env *types.Env, zone interval, ts int64) (int64, error) {
		offset, err := zone.ZoneOffset(&env.Style)
		if err != nil && datetime.TimestampIsFinite(ts) {
			return 0, err
		}
		return move(ts, offset, datetime.UTC)
	}
}
