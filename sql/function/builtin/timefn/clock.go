package timefn

import (
	"context"
	"time"

	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
)

// longestSleep keeps a sleep, even an infinite one, within a time.Duration.
const longestSleep = 100 * 365 * 24 * time.Hour

var processStart = clockTime()

func init() {
	transactionTime := function.PerRow(func(c *function.Call, _ int) (int64, error) { return c.Env.TransactionTime, nil })
	startTime := function.PerRow(func(*function.Call, int) (int64, error) { return processStart, nil })
	function.Register(
		function.Strict("now", stable, nil, types.Timestamptz, transactionTime),
		function.Strict("transaction_timestamp", stable, nil, types.Timestamptz, transactionTime),
		function.Strict("statement_timestamp", stable, nil, types.Timestamptz,
			function.PerRow(func(c *function.Call, _ int) (int64, error) { return c.Env.StatementTime, nil })),
		function.Strict("clock_timestamp", function.Volatile, nil, types.Timestamptz,
			function.PerRow(func(*function.Call, int) (int64, error) { return clockTime(), nil })),
		function.Strict("pg_postmaster_start_time", stable, nil, types.Timestamptz, startTime),
		function.Strict("pg_conf_load_time", stable, nil, types.Timestamptz, startTime),
		function.Strict("timeofday", function.Volatile, nil, types.Text, timeOfDay),
		function.Strict1("pg_sleep", function.Volatile, types.Float8, types.Void, sleep),
		function.Strict1("pg_sleep_until", function.Volatile, types.Timestamptz, types.Void, sleepUntil),
		function.Strict1("pg_sleep_for", function.Volatile, types.Interval, types.Void, func(env *types.Env, iv interval) (string, error) {
			end, err := datetime.AddInterval(clockTime(), iv, env.Zone)
			if err != nil {
				return "", err
			}
			return sleepUntil(env, end)
		}),
	)
}

func clockTime() int64 { return datetime.FromTime(time.Now()) }

func timeOfDay(c *function.Call) error {
	for range c.Rows {
		now := time.Now()
		offset, abbreviation, _ := c.Env.Zone.At(datetime.FromTime(now))
		c.Out.PushString(now.In(time.FixedZone(abbreviation, int(offset))).Format("Mon Jan 02 15:04:05.000000 2006 MST"))
	}
	return nil
}

func sleepUntil(env *types.Env, end int64) (string, error) {
	return sleep(env, (float64(end)-float64(clockTime()))/datetime.MicrosPerSecond)
}

func sleep(env *types.Env, seconds float64) (void string, err error) {
	if !(seconds > 0) {
		return "", nil
	}
	if session, ok := env.Session.(interface{ CountSleepers(change int) }); ok { // for pg_stat_activity
		session.CountSleepers(1)
		defer session.CountSleepers(-1)
	}
	timer := time.NewTimer(time.Duration(min(seconds*float64(time.Second), float64(longestSleep))))
	defer timer.Stop()
	select {
	case <-timer.C:
		return "", nil
	case <-env.Context.Done():
		return "", context.Cause(env.Context)
	}
}
