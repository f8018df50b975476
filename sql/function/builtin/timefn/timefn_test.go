package timefn

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// column reads values separated by commas.
func column(t *testing.T, env *types.Env, typ *types.Type, values string) *vector.Vector {
	t.Helper()
	v := vector.New(typ.Kind)
	for text := range strings.SplitSeq(values, ",") {
		if err := typ.ParseText(env, []byte(text), types.NoMod, v); err != nil {
			t.Fatal(err)
		}
	}
	return v
}

func newCall(env *types.Env, d *function.Def, args ...*vector.Vector) *function.Call {
	c := &function.Call{Env: env, Args: args, ArgTypes: d.Args, Result: d.Result, Out: vector.New(d.Result.Kind)}
	for _, v := range args {
		c.Rows = max(c.Rows, v.Len())
	}
	for _, v := range args {
		if v.Len() == 1 {
			v.MakeConstant(c.Rows)
		}
	}
	return c
}

func TestKernels(t *testing.T) {
	env := types.DefaultEnv()
	if err := env.SetTimeZone("Asia/Tokyo"); err != nil {
		t.Fatal(err)
	}
	text, date, ts, tz := types.Text, types.Date, types.Timestamp, types.Timestamptz
	for _, test := range []struct {
		name   string
		types  []*types.Type
		values []string
		want   string
	}{
		{"year", function.Args(date), []string{"2024-12-31,0001-01-01 BC"}, "2024,-1"},
		{"year", function.Args(tz), []string{"2024-12-31 15:00Z,2024-12-31 14:59Z"}, "2025,2024"},
		{"quarter", function.Args(ts), []string{"2024-03-31,2024-04-01"}, "1,2"},
		{"month", function.Args(date), []string{"2024-02-29,infinity,2024-03-01"}, "2,NULL,3"},
		{"week", function.Args(date), []string{"2021-01-03,2021-01-04"}, "53,1"},
		{"day", function.Args(ts), []string{"1969-12-31 23:59:59.9"}, "31"},
		{"hour", function.Args(types.Time), []string{"13:14:15,24:00"}, "13,24"},
		{"minute", function.Args(ts), []string{"1969-12-31 13:14:15"}, "14"},
		{"second", function.Args(ts), []string{"1969-12-31 13:14:15.9"}, "15"},
		{"extract", function.Args(text, date), []string{"year", "2024-01-01,-infinity,1999-01-01"}, "2024,-Infinity,1999"},
		{"extract", function.Args(text, ts), []string{"day,second,year", "2024-01-02 03:04:05.6"}, "2,5.600000,2024"},
		{"date_part", function.Args(text, date), []string{"doy", "2024-12-31,infinity"}, "366,NULL"},
		{"timestamp_gt_date", function.Args(ts, date), []string{"2024-01-02", "2024-01-01,2024-01-02,5000000-01-01"}, "t,f,f"},
	} {
		d := function.Find(test.name, test.types...)
		var args []*vector.Vector
		for i, values := range test.values {
			args = append(args, column(t, env, test.types[i], values))
		}
		c := newCall(env, d, args...)
		for range 2 { // the second run reuses the call's state
			c.Out.Reset(d.Result.Kind)
			if err := d.Kernel(c); err != nil {
				t.Fatal(err)
			}
			var got []string
			for row := range c.Out.Len() {
				if got = append(got, "NULL"); !c.Out.IsNull(row) {
					got[row] = d.Result.Text(env, c.Out.Get(row))
				}
			}
			if strings.Join(got, ",") != test.want {
				t.Errorf("%s%q = %v, want %s", test.name, test.values, got, test.want)
			}
		}
	}
}

func TestBinaryForms(t *testing.T) {
	env := types.DefaultEnv()
	for _, test := range []struct {
		typ          *types.Type
		text, binary string
	}{
		{types.Date, "1999-12-31", "\xff\xff\xff\xff"},
		{types.Time, "00:00:00.000258", "\x00\x00\x00\x00\x00\x00\x01\x02"},
		{types.Timestamp, "infinity", "\x7f\xff\xff\xff\xff\xff\xff\xff"},
		{types.Timestamptz, "2000-01-01 00:00:00.000001+00", "\x00\x00\x00\x00\x00\x00\x00\x01"},
		{types.Interval, "3 mons 2 days 00:00:00.000001", "\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x02\x00\x00\x00\x03"},
	} {
		v := column(t, env, test.typ, test.text)
		if got := test.typ.AppendBinary(env, nil, v, 0); string(got) != test.binary {
			t.Errorf("%s is sent as %x", test.text, got)
		}
		if err := test.typ.ParseBinary(env, []byte(test.binary), types.NoMod, v); err != nil || test.typ.Text(env, v.Get(1)) != test.text {
			t.Errorf("%s does not read back: %v", test.text, err)
		}
		bad := []string{test.binary[1:], test.binary + "\x00"}
		if test.typ != types.Interval {
			bad = append(bad, "\x80"+strings.Repeat("\x01", len(test.binary)-1))
		}
		for _, data := range bad {
			if test.typ.ParseBinary(env, []byte(data), types.NoMod, v) == nil || v.Len() != 2 {
				t.Errorf("%s accepts %x", test.typ, data)
			}
		}
	}
}

func TestSleepEndsWhenCancelled(t *testing.T) {
	env, cause := types.DefaultEnv(), errors.New("timeout")
	ctx, cancel := context.WithCancelCause(t.Context())
	env.Context = ctx
	cancel(cause)
	if _, err := sleep(env, math.Inf(1)); !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkExtractYear(b *testing.B) {
	const rows = 2048
	for _, t := range function.Args(types.Date, types.Timestamp) {
		b.Run(t.Name, func(b *testing.B) {
			unit, values := vector.New(vector.Bytes), vector.New(t.Kind)
			unit.PushString("year")
			for day := range int64(rows) {
				if t == types.Date {
					vector.Push(values, int32(day))
				} else {
					vector.Push(values, day*datetime.MicrosPerDay)
				}
			}
			d := function.Find("extract", types.Text, t)
			c := newCall(types.DefaultEnv(), d, unit, values)
			for b.Loop() {
				if err := d.Kernel(c); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
