package datetime

import (
	"errors"
	"math/rand/v2"
	"testing"

	"pimento/sql/pgerror"
)

// testNow is 2024-03-10 03:00:00 UTC, still the day before in America.
const testNow = 8835*MicrosPerDay + 3*MicrosPerHour

func mustZone(t testing.TB, name string) *Zone {
	t.Helper()
	z, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func TestTimestampTZInput(t *testing.T) {
	style := &Style{Zone: mustZone(t, "america/new_york")}
	for input, want := range map[string]string{
		"2024-03-10 02:30:00":            "2024-03-10 03:30:00-04",
		"2024-11-03 01:30:00":            "2024-11-03 01:30:00-05",
		"2024-07-01T12:00:00.25Z":        "2024-07-01 08:00:00.25-04",
		"3024-07-01 12:00 Europe/London": "3024-07-01 07:00:00-04",
		"Fri Jan 8 04:05:06 1999 PST":    "1999-01-08 07:05:06-05",
		"19990108T040506-0330":           "1999-01-08 02:35:06-05",
		"March 15, 44 BC":                "0044-03-15 00:00:00-04:56:02 BC",
		"J2451187.5":                     "1999-01-08 12:00:00-05",
		"now":                            "2024-03-09 22:00:00-05",
		"tomorrow":                       "2024-03-10 00:00:00-05",
		"-infinity":                      "-infinity",
		"2023-02-29":                     "22008",
		"294277-01-01 UTC":               "22008",
		"2024-01-01 00:00:00+16":         "22009",
		"2024-01-01 Mars/Olympus":        "22023",
		"2024-01-01 noon":                "22007",
		"":                               "22007",
	} {
		ts, err := ParseTimestampTZ([]byte(input), style, testNow)
		got := string(AppendTimestampTZ(nil, ts, style))
		if err != nil {
			got = string(pgerror.From(err).Code)
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", input, got, want)
		}
	}
}

func TestTextRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sometimes := func(n int64) int64 { return n * random.Int64N(2) }
	zone := mustZone(t, "Australia/Lord_Howe")
	for range 5000 {
		style := &Style{zone, DateStyle(random.IntN(4)), DateOrder(random.IntN(2)), IntervalStyle(random.IntN(4))}
		if style.DateStyle == DateGerman {
			style.DateOrder = DMY
		}
		date := int32(minDate + random.Int64N(endDate-minDate)>>random.IntN(12))
		text := AppendDate(nil, date, style)
		if got, err := ParseDate(text, style, 0); got != date || err != nil {
			t.Fatalf("date %d is %q, which reads as %d, %v", date, text, got, err)
		}
		ts := minTimestamp + random.Int64N(endTimestamp)>>random.IntN(8)
		text = AppendTimestamp(nil, ts, style)
		if got, err := ParseTimestamp(text, style, 0); got != ts || err != nil {
			t.Fatalf("timestamp %d is %q, which reads as %d, %v", ts, text, got, err)
		}
		style.DateStyle = DateISO // the only style whose offsets are exact
		text = AppendTimestampTZ(nil, ts, style)
		if got, err := ParseTimestampTZ(text, style, 0); got != ts || err != nil {
			t.Fatalf("timestamptz %d is %q, which reads as %d, %v", ts, text, got, err)
		}
		iv := Interval{
			Micros: sometimes(int64(random.Uint64()) >> random.IntN(64)),
			Days:   int32(sometimes(random.Int64N(200) - 100)),
			Months: int32(sometimes(random.Int64N(200) - 100)),
		}
		text = AppendInterval(nil, iv, style)
		if got, err := ParseInterval(text, -1, style); got != iv || err != nil {
			t.Fatalf("interval %v is %q, which reads as %v, %v", iv, text, got, err)
		}
	}
}

func TestISOTextDoesNotAllocate(t *testing.T) {
	style := &Style{Zone: mustZone(t, "Europe/Paris")}
	text, buffer := []byte("2024-05-06 07:08:09.123"), make([]byte, 0, 64)
	allocations := testing.AllocsPerRun(10, func() {
		date, dateErr := ParseDate(text[:isoDateLength], style, 0)
		ts, err := ParseTimestampTZ(text, style, 0)
		if err != nil || dateErr != nil {
			t.Fatal(errors.Join(err, dateErr))
		}
		buffer = AppendTimestampTZ(AppendDate(buffer[:0], date, style), ts, style)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// checkClientError fails on an error that is not worded for a client.
func checkClientError(t *testing.T, err error) {
	t.Helper()
	if pgerror.Is(err, pgerror.InternalError) {
		t.Fatalf("internal error: %v", err)
	}
}

// FuzzParse checks that the direct ISO path and the general one agree.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"2024-02-29", "23:59:59.999999", "2024-03-10T02:30:00.5+05:30", "2024-03-10 02:30:00Z", "2024-03-10 02:30:00.-08",
		"Jan 8 1999 4:05 pm EST", "J2451187-08", "1999.008 utc+3", "990108 040506-08 bc", "today allballs",
	} {
		f.Add(seed, uint8(0))
	}
	zone := mustZone(f, "America/New_York")
	f.Fuzz(func(t *testing.T, text string, order uint8) {
		style := &Style{Zone: zone, DateOrder: DateOrder(order % 3)}
		agree := func(kind Kind, got int64, err error, want int64, wantErr, rangeErr error) {
			checkClientError(t, err)
			if got != want || (err == nil) != (wantErr == nil) || rangeErr != nil {
				t.Fatalf("%s: got %d, %v; the general path gives %d, %v; range: %v", kind, got, err, want, wantErr, rangeErr)
			}
		}
		date, err := ParseDate([]byte(text), style, testNow)
		wantDate, wantErr := decodeDate(text, style, testNow)
		agree(DateKind, int64(date), err, int64(wantDate), wantErr, CheckDate(date))
		got, err := ParseTime([]byte(text), style, testNow)
		want, wantErr := decodeTime(text, style, testNow)
		agree(TimeKind, got, err, want, wantErr, CheckTime(got))
		got, err = ParseTimestamp([]byte(text), style, testNow)
		want, wantErr = decodeTimestamp(text, style, testNow, false)
		agree(TimestampKind, got, err, want, wantErr, CheckTimestamp(got))
		got, err = ParseTimestampTZ([]byte(text), style, testNow)
		want, wantErr = decodeTimestamp(text, style, testNow, true)
		agree(TimestampTZKind, got, err, want, wantErr, CheckTimestamp(got))
	})
}

func FuzzParseInterval(f *testing.F) {
	for _, seed := range []string{"1 year 2.5 mons -3 days 04:05:06.7 ago", "-1-2 3 4:05", "P1Y2M3DT4H5M6.7S", "P0001-02-03T040506"} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, styleNumber uint8) {
		iv, err := ParseInterval([]byte(text), -1, &Style{IntervalStyle: IntervalStyle(styleNumber % 4)})
		checkClientError(t, err)
		iso := &Style{IntervalStyle: IntervalISO8601}
		if again, err := ParseInterval(AppendInterval(nil, iv, iso), -1, iso); again != iv || err != nil {
			t.Fatalf("%v reads back as %v, %v", iv, again, err)
		}
	})
}

func FuzzTemplate(f *testing.F) {
	f.Add(`YYYY-MM-DD"T"HH24:MI:SS.FF3TZH:TZM`, "2024-05-06T07:08:09.123-05:30", int64(0))
	f.Add("FMDay, DDth Month Y,YYY b.c. HH12 pm", "Monday, 1st May 1,999 a.d. 3 pm", int64(-1))
	f.Add("FXIYYY IW ID J RM CC", "2020 53 7", int64(endTimestamp-1))
	f.Fuzz(func(t *testing.T, source, text string, micros int64) {
		template := CompileTemplate(source)
		if timestampInRange(micros) {
			template.AppendTimestampTZ(nil, micros, UTC)
		}
		_, err := template.AppendInterval(nil, Interval{micros, int32(micros), int32(micros >> 32)})
		checkClientError(t, err)
		date, err := template.ParseDate(text)
		checkClientError(t, err)
		ts, tsErr := template.ParseTimestampTZ(text, UTC)
		checkClientError(t, tsErr)
		if err == nil && !dateInRange(int64(date)) || tsErr == nil && !timestampInRange(ts) {
			t.Fatalf("out of range: %d, %d", date, ts)
		}
	})
}

func BenchmarkParseDate(b *testing.B) {
	text, style := []byte("1996-03-13"), &Style{}
	for b.Loop() {
		if _, err := ParseDate(text, style, 0); err != nil {
			b.Fatal(err)
		}
	}
}
