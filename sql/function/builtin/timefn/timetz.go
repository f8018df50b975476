package timefn

import (
	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

type timeTZ = datetime.TimeTZ

func init() {
	t := types.Timetz
	function.RegisterCast(function.Implicit, function.Strict1("timetz", stable, types.Time, t,
		func(env *types.Env, micros int64) (timeTZ, error) {
			return datetime.TimeInZone(micros, env.Zone, env.Now()), nil
		}))
	function.RegisterCast(function.Assignment, function.Pure1("time", t, types.Time, func(x timeTZ) (int64, error) { return x.Time(), nil }))
	function.RegisterCast(function.Assignment, function.Strict("timetz", stable, function.Args(types.Timestamptz), t,
		function.EachRow(func(c *function.Call, row int) error {
			if ts := function.Arg[int64](c, 0, row); datetime.TimestampIsFinite(ts) {
				vector.Push(c.Out, datetime.TimestampToTimeTZ(ts, c.Env.Zone))
			} else {
				c.Out.PushNull()
			}
			return nil
		})))
	function.RegisterModifier(function.Strict3("timetz", immutable, t, types.Int4, types.Bool, t,
		func(_ *types.Env, x timeTZ, mod int32, _ bool) (timeTZ, error) { return x.Round(mod), nil }))

	registerCommutative("+", "timetz_pl_interval", "interval_pl_timetz", immutable, t, types.Interval, t,
		func(_ *types.Env, x timeTZ, iv interval) (timeTZ, error) { return x.Add(iv.Micros), nil })
	registerCommutative("+", "datetimetz_pl", "timetzdate_pl", immutable, types.Date, t, types.Timestamptz, dateAtTimeTZ)
	function.Register(
		function.Pure2("timetz_mi_interval", t, types.Interval, t,
			func(x timeTZ, iv interval) (timeTZ, error) { return x.Add(-iv.TimeOfDay()), nil }).As("-"),
		function.Strict2("timestamptz", immutable, types.Date, t, types.Timestamptz, dateAtTimeTZ),
		function.Strict("timezone", stable, function.Args(types.Text, t), t, function.PerRow(timeAtNamedZone)),
		function.Strict2("timezone", immutable, types.Interval, t, t, func(env *types.Env, zone interval, x timeTZ) (timeTZ, error) {
			offset, err := zone.ZoneOffset(&env.Style)
			if err != nil {
				return 0, err
			}
			return x.At(offset.Micros / datetime.MicrosPerSecond)
		}),
		&function.Def{Name: "overlaps", Args: function.Args(t, t, t, t), Result: types.Bool, Kernel: overlaps(nil)},
	)
}

func dateAtTimeTZ(env *types.Env, date int32, x timeTZ) (int64, error) {
	return dateAtTime(env, date, x.Epoch())
}

// timeAtNamedZone uses the offset that the zone has at the start of the transaction.
func timeAtNamedZone(c *function.Call, row int) (timeTZ, error) {
	zone, err := resolved(c, 0, row, datetime.ResolveZone)
	if err != nil {
		return 0, err
	}
	offset, _, _ := zone.At(c.Env.Now())
	return function.Arg[timeTZ](c, 1, row).At(offset)
}
