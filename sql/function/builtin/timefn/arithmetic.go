package timefn

import (
	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
)

// shift moves a timestamp by an interval, forwards or backwards.
type shift func(ts int64, iv interval, zone *datetime.Zone) (int64, error)

func init() {
	registerDateArithmetic()
	registerTimeArithmetic()
	registerTimestampArithmetic(types.Timestamp)
	registerTimestampArithmetic(types.Timestamptz)
	registerIntervalArithmetic()
	for name, move := range map[string]shift{"date_add": datetime.AddInterval, "date_subtract": datetime.SubtractInterval} {
		function.Register(
			function.Strict2(name, stable, types.Timestamptz, types.Interval, types.Timestamptz, move.timestamp(types.Timestamptz)),
			function.Strict(name, immutable, function.Args(types.Timestamptz, types.Interval, types.Text), types.Timestamptz,
				function.PerRow(move.inNamedZone)),
		)
	}
}

// registerCommutative adds an operator and its twin with the operands swapped.
func registerCommutative[A, B, R any](symbol, name, swappedName string, volatility function.Volatility,
	a, b, result *types.Type, f func(*types.Env, A, B) (R, error)) {
	function.Register(
		function.Strict2(name, volatility, a, b, result, f).As(symbol),
		function.Strict2(swappedName, volatility, b, a, result,
			func(env *types.Env, y B, x A) (R, error) { return f(env, x, y) }).As(symbol),
	)
}

func registerDateArithmetic() {
	registerCommutative("+", "date_pli", "integer_pl_date", immutable, types.Date, types.Int4, types.Date,
		func(_ *types.Env, date, days int32) (int32, error) { return datetime.AddDays(date, int64(days)) })
	registerCommutative("+", "date_pl_interval", "interval_pl_date", immutable, types.Date, types.Interval, types.Timestamp,
		shift(datetime.AddInterval).date)
	registerCommutative("+", "datetime_pl", "timedate_pl", immutable, types.Date, types.Time, types.Timestamp, dateAtTime)
	function.Register(
		function.Pure2("date_mii", types.Date, types.Int4, types.Date,
			func(date, days int32) (int32, error) { return datetime.AddDays(date, -int64(days)) }).As("-"),
		function.Pure2("date_mi", types.Date, types.Date, types.Int4, datetime.SubtractDates).As("-"),
		function.Strict2("date_mi_interval", immutable, types.Date, types.Interval, types.Timestamp,
			shift(datetime.SubtractInterval).date).As("-"),
		function.Strict2("timestamp", immutable, types.Date, types.Time, types.Timestamp, dateAtTime),
		function.Strict2("timestamptz", stable, types.Date, types.Time, types.Timestamptz,
			func(env *types.Env, date int32, micros int64) (int64, error) {
				local, err := dateAtTime(env, date, micros)
				if err != nil {
					return 0, err
				}
				return datetime.FromLocal(local, env.Zone)
			}),
		function.Pure1("isfinite", types.Date, types.Bool, func(date int32) (bool, error) { return datetime.DateIsFinite(date), nil }),
	)
}

func dateAtTime(env *types.Env, date int32, micros int64) (int64, error) {
	return shift(datetime.AddInterval).date(env, date, interval{Micros: micros})
}

func registerTimeArithmetic() {
	registerCommutative("+", "time_pl_interval", "interval_pl_time", immutable, types.Time, types.Interval, types.Time, addToTime)
	function.Register(
		function.Pure2("time_mi_interval", types.Time, types.Interval, types.Time,
			func(micros int64, iv interval) (int64, error) {
				return datetime.AddToTime(micros, -iv.TimeOfDay()), nil
			}).As("-"),
		function.Pure2("time_mi_time", types.Time, types.Time, types.Interval,
			func(a, b int64) (interval, error) { return interval{Micros: a - b}, nil }).As("-"),
	)
}

func addToTime(_ *types.Env, micros int64, iv interval) (int64, error) {
	return datetime.AddToTime(micros, iv.Micros), nil
}

func registerTimestampArithmetic(t *types.Type) {
	registerCommutative("+", t.Name+"_pl_interval", "interval_pl_"+t.Name, volatilityOf(t), t, types.Interval, t,
		shift(datetime.AddInterval).timestamp(t))
	function.Register(
		function.Strict2(t.Name+"_mi_interval", volatilityOf(t), t, types.Interval, t, shift(datetime.SubtractInterval).timestamp(t)).As("-"),
		function.Pure2(t.Name+"_mi", t, t, types.Interval, datetime.SubtractTimestamps).As("-"),
		function.Strict2("age", immutable, t, t, types.Interval,
			func(env *types.Env, a, b int64) (interval, error) { return datetime.Age(a, b, zoneOf(t, env)) }),
		function.Strict1("age", stable, t, types.Interval, func(env *types.Env, ts int64) (interval, error) {
			today := datetime.TimestampToDate(env.Now(), env.Zone)
			return datetime.Age(datetime.DateInstant(today, zoneOf(t, env)), ts, zoneOf(t, env))
		}),
		function.Strict3("date_bin", immutable, types.Interval, t, t, t,
			func(_ *types.Env, stride interval, ts, origin int64) (int64, error) {
				return datetime.Bin(stride, ts, origin)
			}),
		function.Pure1("isfinite", t, types.Bool, func(ts int64) (bool, error) { return datetime.TimestampIsFinite(ts), nil }),
	)
}

func registerIntervalArithmetic() {
	t := types.Interval
	registerCommutative("*", "interval_mul", "mul_d_interval", immutable, t, types.Float8, t,
		func(_ *types.Env, iv interval, factor float64) (interval, error) { return iv.Mul(factor) })
	function.Register(
		function.Pure2("interval_pl", t, t, t, interval.Add).As("+"),
		function.Pure2("interval_mi", t, t, t, interval.Sub).As("-"),
		function.Pure2("interval_div", t, types.Float8, t, interval.Div).As("/"),
		function.Pure1("interval_um", t, t, interval.Neg).As("-"),
		function.Pure1("justify_hours", t, t, interval.JustifyHours),
		function.Pure1("justify_days", t, t, interval.JustifyDays),
		function.Pure1("justify_interval", t, t, interval.Justify),
		function.Pure1("isfinite", t, types.Bool, func(interval) (bool, error) { return true, nil }),
	)
}

func (move shift) date(_ *types.Env, date int32, iv interval) (int64, error) {
	ts, err := datetime.DateToTimestamp(date, datetime.UTC)
	if err != nil {
		return 0, err
	}
	return move(ts, iv, datetime.UTC)
}

func (move shift) timestamp(t *types.Type) func(*types.Env, int64, interval) (int64, error) {
	return func(env *types.Env, ts int64, iv interval) (int64, error) { return move(ts, iv, zoneOf(t, env)) }
}

func (move shift) inNamedZone(c *function.Call, row int) (int64, error) {
	zone, err := resolved(c, 2, row, datetime.ResolveCalendarZone)
	if err != nil {
		return 0, err
	}
	return move(function.Arg[int64](c, 0, row), function.Arg[interval](c, 1, row), zone)
}
