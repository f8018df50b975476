package datetime

import "strings"

type keywordKind uint8

const (
	notKeyword      keywordKind = iota
	noiseKeyword                // at, on
	monthKeyword                // value: 1 to 12
	weekdayKeyword              // checked for repeats, but otherwise ignored
	meridiemKeyword             // value: the hour at which the half day begins
	eraKeyword                  // value: 1 for BC
	dstKeyword                  // adds an hour to the offset before it
	labelKeyword                // value: the label of the next token
	dayKeyword                  // value: days after today
	nowKeyword
	midnightKeyword
	constantKeyword // value: the timestamp
)

// A label says how to read the token after it.
const (
	noLabel     = iota
	julianLabel // J2451187
	timeLabel   // T040506
	unitLabel   // a unit's name, which no token may follow
)

type keyword struct {
	kind  keywordKind
	value int64
}

// keywords has the words of date and time input, other than zones.
var keywords = func() map[string]keyword {
	words := map[string]keyword{}
	add := func(kind keywordKind, value int64, spellings string) {
		for word := range strings.FieldsSeq(strings.ToLower(spellings)) {
			words[word] = keyword{kind, value}
		}
	}
	for i, name := range monthNames {
		add(monthKeyword, int64(i+1), name+" "+name[:3])
	}
	add(monthKeyword, 9, "sept")
	for _, name := range weekdayNames {
		add(weekdayKeyword, 0, name+" "+name[:3])
	}
	add(weekdayKeyword, 0, "tues weds thur thurs")
	add(noiseKeyword, 0, "at on")
	add(meridiemKeyword, 0, "am")
	add(meridiemKeyword, 12, "pm")
	add(eraKeyword, 0, "ad")
	add(eraKeyword, 1, "bc")
	add(dstKeyword, 0, "dst")
	add(labelKeyword, julianLabel, "j jd julian")
	add(labelKeyword, timeLabel, "t")
	add(labelKeyword, unitLabel, "y m d h mm s dow doy isodow isoyear")
	add(dayKeyword, -1, "yesterday")
	add(dayKeyword, 0, "today")
	add(dayKeyword, 1, "tomorrow")
	add(nowKeyword, 0, "now")
	add(midnightKeyword, 0, "allballs")
	add(constantKeyword, -UnixEpochMicros, "epoch")
	add(constantKeyword, TimestampInfinity, "infinity +infinity")
	add(constantKeyword, TimestampNegInfinity, "-infinity")
	return words
}()

// unit is a unit of time, or another field that can be extracted.
type unit uint8

// The units of length come first, from short to long.
const (
	noUnit unit = iota
	microsecondUnit
	millisecondUnit
	secondUnit
	minuteUnit
	hourUnit
	dayUnit
	weekUnit
	monthUnit
	quarterUnit
	yearUnit
	decadeUnit
	centuryUnit
	millenniumUnit
	zoneUnit
	zoneHourUnit
	zoneMinuteUnit
	dowUnit
	isoDowUnit
	doyUnit
	isoYearUnit
	julianUnit
	epochUnit
)

// significantUnitLetters is how much of a unit's name PostgreSQL compares.
const significantUnitLetters = 10

var unitsByName = func() map[string]unit {
	units := map[string]unit{}
	for u, spellings := range [...]string{
		microsecondUnit: "us usec usecs usecond useconds microsecon",
		millisecondUnit: "ms msec msecs msecond mseconds millisecon",
		secondUnit:      "s sec secs second seconds",
		minuteUnit:      "m min mins minute minutes",
		hourUnit:        "h hr hrs hour hours",
		dayUnit:         "d day days",
		weekUnit:        "w week weeks",
		monthUnit:       "mon mons month months",
		quarterUnit:     "qtr quarter",
		yearUnit:        "y yr yrs year years",
		decadeUnit:      "dec decs decade decades",
		centuryUnit:     "c cent century centuries",
		millenniumUnit:  "mil mils millennium millennia",
		zoneUnit:        "timezone",
		zoneHourUnit:    "timezone_h",
		zoneMinuteUnit:  "timezone_m",
	} {
		for name := range strings.FieldsSeq(spellings) {
			units[name] = unit(u)
		}
	}
	return units
}()

// extractOnlyUnits has the further names that extraction accepts.
var extractOnlyUnits = map[string]unit{
	"dow": dowUnit, "isodow": isoDowUnit, "doy": doyUnit, "isoyear": isoYearUnit,
	"j": julianUnit, "jd": julianUnit, "julian": julianUnit, "epoch": epochUnit, "mm": minuteUnit,
}

// findUnit returns the unit with a lowercase name, or noUnit.
func findUnit(name string) unit { return unitsByName[name[:min(len(name), significantUnitLetters)]] }

// unitMicros has the lengths of the units up to a day.
var unitMicros = [...]int64{
	microsecondUnit: 1, millisecondUnit: 1000, secondUnit: MicrosPerSecond,
	minuteUnit: MicrosPerMinute, hourUnit: MicrosPerHour, dayUnit: MicrosPerDay,
}

// unitMonths has the lengths of the units from a month up.
var unitMonths = [...]int64{
	monthUnit: 1, quarterUnit: 3, yearUnit: 12, decadeUnit: 120, centuryUnit: 1200, millenniumUnit: 12000,
}
