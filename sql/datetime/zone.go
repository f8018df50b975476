package datetime

import (
	"slices"
	"time"
)

// Zone is a time zone. It is immutable and safe to share. A nil *Zone is UTC.
type Zone struct {
	name string
	// periods[i] lasts until changes[i], in seconds since 2000-01-01 UTC. The
	// last period has no end, so a fixed zone has one period and no changes.
	changes []int64
	periods []period
	// timeless says that the zone has one yearly rule for all time. Its past is
	// read from the table's end, as the time package misapplies rules before 1970.
	timeless bool
	// origin is set for an abbreviation whose meaning comes from a zone's history.
	origin *Zone
}

// period is a stretch of time during which a zone keeps one offset.
type period struct {
	offset       int64 // seconds east of Greenwich
	abbreviation string
	dst          bool
}

// UTC is the default zone.
var UTC = &Zone{name: "UTC", periods: []period{{abbreviation: "UTC"}}}

// A zone's changes are tabulated for these years. Beyond them its yearly rule
// repeats with the calendar, every 400 years.
const (
	firstTabulatedYear = 1600
	lastTabulatedYear  = 2500
	secondsPerEra      = daysPerEra * secondsPerDay
)

var (
	tableStart = daysFromCivil(firstTabulatedYear, 1, 1) * secondsPerDay
	tableEnd   = daysFromCivil(lastTabulatedYear, 1, 1) * secondsPerDay
)

// tabulate copies a location's changes, because the time package parses the
// yearly rule anew on each lookup past its own table.
func tabulate(name string, location *time.Location) *Zone {
	z := &Zone{name: name}
	for at := tableStart; at < tableEnd+366*secondsPerDay; {
		t := time.Unix(at+unixEpochSeconds, 0).In(location)
		abbreviation, offset := t.Zone()
		p := period{int64(offset), abbreviation, t.IsDST()}
		if len(z.periods) == 0 {
			z.periods = append(z.periods, p)
		} else if p != z.periods[len(z.periods)-1] {
			z.changes, z.periods = append(z.changes, at), append(z.periods, p)
		}
		_, end := t.ZoneBounds()
		if end.IsZero() {
			break
		}
		if next := end.Unix() - unixEpochSeconds; next > at {
			at = next
		} else { // ZoneBounds ends a leap year one day early
			at += secondsPerDay
		}
	}
	return z
}

// Name returns the zone's name as SHOW TimeZone prints it.
func (z *Zone) Name() string {
	if z == nil {
		return UTC.name
	}
	return z.name
}

// FixedOffset returns the zone's offset in seconds east of Greenwich, if it
// has always had the same one.
func (z *Zone) FixedOffset() (seconds int64, fixed bool) {
	if z == nil {
		return 0, true
	}
	return z.periods[0].offset, len(z.changes) == 0
}

// At returns the zone's offset in seconds east of Greenwich at a finite
// timestamptz, the offset's abbreviation, and whether it is daylight saving time.
func (z *Zone) At(ts int64) (seconds int64, abbreviation string, dst bool) {
	p := z.periodAt(ts)
	return p.offset, p.abbreviation, p.dst
}

func (z *Zone) periodAt(ts int64) *period {
	if z == nil {
		z = UTC
	}
	if len(z.changes) == 0 {
		return &z.periods[0]
	}
	seconds := FloorDiv(ts, MicrosPerSecond)
	return &z.periods[z.search(z.fold(seconds))]
}

// fold moves a time by whole eras into the tabulated years.
func (z *Zone) fold(seconds int64) int64 {
	if seconds >= tableEnd || z.timeless && seconds < 0 {
		_, sinceEra := floorDivMod(seconds-tableEnd, secondsPerEra)
		return tableEnd - secondsPerEra + sinceEra
	}
	return seconds
}

// search returns the index of the period that holds a folded time.
func (z *Zone) search(seconds int64) int {
	i, _ := slices.BinarySearch(z.changes, seconds+1)
	return i
}

// offsetOfLocal returns the offset that applies to a wall-clock time, given in
// seconds since 2000-01-01. A time that a change skips takes the offset from
// before the change, and a time that it repeats takes the offset from after.
func (z *Zone) offsetOfLocal(local int64) int64 {
	if offset, fixed := z.FixedOffset(); fixed {
		return offset
	}
	if z.origin != nil { // an abbreviation means what it does at the instant that its zone finds
		return z.periods[z.search(z.fold(local-z.origin.offsetOfLocal(local)))].offset
	}
	local = z.fold(local)
	// Offsets are under a day and changes are over two days apart, so only
	// the first change after the day before can matter.
	i := z.search(local - secondsPerDay)
	if i < len(z.changes) && local-z.periods[i+1].offset >= z.changes[i] {
		i++
	}
	return z.periods[i].offset
}
