package datetime

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestCalendarMatchesTimePackage(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	dates := []int64{minDate, endDate - 1, -1, 0, 59, 60}
	for range 20000 {
		dates = append(dates, minDate+random.Int64N(endDate-minDate)>>random.IntN(12))
	}
	for _, date := range dates {
		want := time.Unix((date+UnixEpochDays)*secondsPerDay, 0).UTC()
		year, month, day := Civil(int32(date))
		isoYear, week := isoWeek(date)
		wantISOYear, wantWeek := want.ISOWeek()
		if year != want.Year() || month != int(want.Month()) || day != want.Day() ||
			weekday(date) != int(want.Weekday()) || isoYear != wantISOYear || week != wantWeek {
			t.Fatalf("%d is %d-%d-%d in week %d-%d, want %v", date, year, month, day, isoYear, week, want)
		}
		if daysFromCivil(year, month, day) != date || isoWeekStart(isoYear, week)+int64(isoWeekday(date)-1) != date {
			t.Fatalf("%v does not convert back to %d", want, date)
		}
	}
}

func TestZonesMatchTimePackage(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, name := range ZoneNames() {
		zone := mustZone(t, lowerASCII(name))
		location, err := time.LoadLocation(name)
		if err != nil || zone.Name() != name {
			t.Fatalf("%s loads as %s, %v", name, zone.Name(), err)
		}
		for range 50 {
			ts := (random.Int64N(2000*365*secondsPerDay)>>random.IntN(4) - 150*365*secondsPerDay) * MicrosPerSecond
			offset, abbreviation, _ := zone.At(ts)
			wantAbbreviation, wantOffset := ToTime(ts).In(location).Zone()
			if offset != int64(wantOffset) || abbreviation != wantAbbreviation {
				t.Fatalf("%s at %v is %s %d, want %s %d", name, ToTime(ts), abbreviation, offset, wantAbbreviation, wantOffset)
			}
			// A repeated wall-clock time reads as its later instant.
			local := ts + offset*MicrosPerSecond
			back := zone.instant(local)
			if again, _ := ToLocal(back, zone); back < ts || again != local {
				t.Fatalf("%s at %v converts back to %v", name, ToTime(ts), ToTime(back))
			}
		}
	}
}

func TestEveryAbbreviationResolves(t *testing.T) {
	for name := range abbreviations() {
		if findAbbreviation(name) == nil {
			t.Errorf("%s has no zone", name)
		}
	}
}

func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"UTC+3", "<+03>-3", "CET-1CEST,M3.5.0,M10.5.0/3", "-5.5", "INTERVAL '2:30'", "German, ymd"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		var style, again Style
		checkClientError(t, style.SetDateStyle(value))
		checkClientError(t, style.SetTimeZone(value))
		if err := again.SetDateStyle(style.DateStyleSetting()); err != nil || again.DateStyleSetting() != style.DateStyleSetting() {
			t.Fatalf("%s reads back as %s, %v", style.DateStyleSetting(), again.DateStyleSetting(), err)
		}
		offset, _, _ := style.Zone.At(testNow)
		if got, _, _ := mustZone(t, style.Zone.Name()).At(testNow); got != offset {
			t.Fatalf("%s reads back with offset %d, want %d", style.Zone.Name(), got, offset)
		}
	})
}
