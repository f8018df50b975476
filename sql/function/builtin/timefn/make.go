package timefn

import (
	"slices"

	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	// withSeconds lists some integer arguments and then the seconds.
	withSeconds := func(integers int) []*types.Type {
		return append(slices.Repeat(function.Args(types.Int4), integers), types.Float8)
	}
	timestampNames := []string{"year", "month", "mday", "hour", "min", "sec", "timezone"}
	makeIntervalDef := function.Strict("make_interval", immutable, withSeconds(6), types.Interval, function.PerRow(makeInterval)).
		WithArgNames("years", "months", "weeks", "days", "hours", "mins", "secs")
	for _, t := range makeIntervalDef.Args {
		makeIntervalDef.Defaults = append(makeIntervalDef.Defaults, vector.Value{Kind: t.Kind})
	}
	function.Register(
		function.Strict3("make_date", immutable, types.Int4, types.Int4, types.Int4, types.Date,
			func(_ *types.Env, year, month, day int32) (int32, error) { return datetime.MakeDate(year, month, day) }).
			WithArgNames("year", "month", "day"),
		function.Strict3("make_time", immutable, types.Int4, types.Int4, types.Float8, types.Time,
			func(_ *types.Env, hour, minute int32, second float64) (int64, error) {
				return datetime.MakeTime(hour, minute, second)
			}).WithArgNames("hour", "min", "sec"),
		function.Strict("make_timestamp", immutable, withSeconds(5), types.Timestamp, function.PerRow(makeTimestamp)).
			WithArgNames(timestampNames[:6]...),
		function.Strict("make_timestamptz", stable, withSeconds(5), types.Timestamptz, function.PerRow(makeTimestamp)).
			WithArgNames(timestampNames[:6]...),
		function.Strict("make_timestamptz", stable, append(withSeconds(5), types.Text), types.Timestamptz, function.PerRow(makeTimestamp)).
			WithArgNames(timestampNames...),
		makeIntervalDef,
		function.Pure1("to_timestamp", types.Float8, types.Timestamptz, datetime.FromUnixSeconds),
	)
}

func makeTimestamp(c *function.Call, row int) (_ int64, err error) {
	const zoneArg = 6
	zone := zoneOf(c.Result, c.Env)
	if len(c.Args) > zoneArg {
		if zone, err = resolved(c, zoneArg, row, datetime.ResolveZoneOrOffset); err != nil {
			return 0, err
		}
	}
	field := func(i int) int32 { return function.Arg[int32](c, i, row) }
	return datetime.MakeTimestamp(field(0), field(1), field(2), field(3), field(4), function.Arg[float64](c, 5, row), zone)
}

func makeInterval(c *function.Call, row int) (interval, error) {
	field := func(i int) int32 { return function.Arg[int32](c, i, row) }
	return datetime.MakeInterval(field(0), field(1), field(2), field(3), field(4), field(5), function.Arg[float64](c, 6, row))
}
