package timefn

import (
	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	function.Register(
		function.Strict("date_trunc", immutable, function.Args(types.Text, types.Timestamp), types.Timestamp, truncateTimestamps),
		function.Strict("date_trunc", stable, function.Args(types.Text, types.Timestamptz), types.Timestamptz, truncateTimestamps),
		function.Strict("date_trunc", immutable, function.Args(types.Text, types.Timestamptz, types.Text), types.Timestamptz, truncateTimestamps),
		function.Strict("date_trunc", immutable, function.Args(types.Text, types.Interval), types.Interval, function.PerRow(truncateInterval)),
	)
}

func truncateTimestamps(c *function.Call) (err error) {
	memos := function.State[struct {
		unit memo[datetime.Truncation]
		zone memo[*datetime.Zone]
	}](c)
	find := func(name string) (datetime.Truncation, error) { return datetime.FindTruncation(name, kindOf(c.Result)) }
	var truncation datetime.Truncation
	zone := zoneOf(c.Result, c.Env)
	out := vector.Alloc[int64](c.Out, vector.Int64, c.Rows)
	for row := range out {
		if row == 0 || !c.Args[0].IsConstant() {
			if truncation, err = memos.unit.get(c.Args[0], row, find); err != nil {
				return err
			}
		}
		if len(c.Args) > 2 {
			if zone, err = memos.zone.get(c.Args[2], row, datetime.ResolveCalendarZone); err != nil {
				return err
			}
		}
		if out[row], err = truncation.OfTimestamp(function.Arg[int64](c, 1, row), zone); err != nil {
			return err
		}
	}
	return nil
}

func truncateInterval(c *function.Call, row int) (interval, error) {
	truncation, err := resolved(c, 0, row, func(name string) (datetime.Truncation, error) {
		return datetime.FindTruncation(name, datetime.IntervalKind)
	})
	if err != nil {
		return interval{}, err
	}
	return truncation.OfInterval(function.Arg[interval](c, 1, row)), nil
}
