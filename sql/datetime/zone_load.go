package datetime

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines without a zone database

	"pimento/sql/pgerror"
)

// zoneNameList has the names of the IANA database, which the time package can
// neither list nor match without regard to case.
//
//go:embed zonedata/names.txt
var zoneNameList string

// ZoneNames returns the names of the IANA zones in order.
func ZoneNames() []string { return strings.Fields(zoneNameList) }

// namedZones maps each lowercase IANA name to the zone's loader.
var namedZones = sync.OnceValue(func() map[string]func() *Zone {
	zones := map[string]func() *Zone{}
	for _, name := range ZoneNames() {
		zones[strings.ToLower(name)] = sync.OnceValue(func() *Zone {
			location, err := time.LoadLocation(name)
			if err != nil {
				return nil
			}
			return tabulate(name, location)
		})
	}
	zones["utc"] = func() *Zone { return UTC }
	return zones
})

const (
	// maxZoneHours bounds the offset of a POSIX zone: less than a week.
	maxZoneHours      = 7*24 - 1
	maxZoneNameLength = 255
	// maxCachedPOSIXZones bounds the memory that made-up names can take.
	maxCachedPOSIXZones = 256
)

// LoadZone returns the zone for a value of the TimeZone setting: an IANA name
// in any letter case, a POSIX rule such as "EST5EDT" or "UTC+3" (whose sign is
// positive to the west), or an offset east of Greenwich, as a number of hours
// or as INTERVAL '...'.
func LoadZone(value string) (*Zone, error) {
	if quoted, ok := strings.CutPrefix(strings.ToLower(value), "interval"); ok {
		return settingFromInterval(value, strings.TrimLeft(quoted, " "))
	}
	if hours, err := strconv.ParseFloat(strings.TrimLeft(value, " "), 64); err == nil {
		return settingFromOffset(value, hours*secondsPerHour)
	}
	if z := findZone(value); z != nil {
		return z, nil
	}
	return nil, invalidSetting("TimeZone", value)
}

func settingFromInterval(value, quoted string) (*Zone, error) {
	if strings.Count(quoted, "'") != 2 || quoted[0] != '\'' || quoted[len(quoted)-1] != '\'' {
		return nil, invalidSetting("TimeZone", value)
	}
	iv, err := ParseInterval([]byte(strings.Trim(quoted, "'")), -1, &Style{})
	switch {
	case err != nil:
		return nil, err
	case iv.Months != 0:
		return nil, invalidSetting("TimeZone", value).WithDetail("Cannot specify months in time zone interval.")
	case iv.Days != 0:
		return nil, invalidSetting("TimeZone", value).WithDetail("Cannot specify days in time zone interval.")
	}
	return settingFromOffset(value, float64(iv.Micros/MicrosPerSecond))
}

func settingFromOffset(value string, seconds float64) (*Zone, error) {
	if !(math.Abs(seconds) < (maxZoneHours+1)*secondsPerHour) {
		return nil, invalidSetting("TimeZone", value).WithDetail("UTC timezone offset is out of range.")
	}
	return FixedZone(int64(seconds)), nil
}

// FixedZone returns the zone that is always the given seconds east of Greenwich.
func FixedZone(seconds int64) *Zone {
	east, west := "+", "-"
	if seconds < 0 {
		east, west = west, east
	}
	c := splitClock(max(seconds, -seconds) * MicrosPerSecond)
	digits := fmt.Sprintf("%02d:%02d:%02d", c.hour, c.minute, c.second)
	digits = strings.TrimSuffix(strings.TrimSuffix(digits, ":00"), ":00")
	return &Zone{
		name:    "<" + east + digits + ">" + west + digits,
		periods: []period{{offset: seconds, abbreviation: east + digits}},
	}
}

// findZone returns the zone for an IANA name or a POSIX rule, or nil.
func findZone(name string) *Zone {
	if len(name) > maxZoneNameLength {
		return nil
	}
	if load, ok := namedZones()[strings.ToLower(name)]; ok {
		return load()
	}
	name = strings.ToUpper(name)
	posixZones.Lock()
	defer posixZones.Unlock()
	z, ok := posixZones.byName[name]
	if !ok {
		if len(posixZones.byName) >= maxCachedPOSIXZones {
			clear(posixZones.byName)
		}
		z = parsePOSIXZone(name)
		posixZones.byName[name] = z
	}
	return z
}

var posixZones = struct {
	sync.Mutex
	byName map[string]*Zone
}{byName: map[string]*Zone{}}

var posixZonePattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		name   = `<[^>]*>|[^-+,0-9<:][^-+,0-9]*`
		offset = `[-+]?\d+(?::\d+){0,2}`
		change = `,(?:J?\d+|M\d+\.\d\.\d)(?:/` + offset + `)?`
	)
	return regexp.MustCompile(`^(` + name + `)?(` + offset + `)(?:(` + name + `)(` + offset + `)?(` + change + change + `)?)?$`)
})

// parsePOSIXZone reads "std offset [dst [offset] [,start,end]]". It accepts
// the short and empty abbreviations that the time package refuses.
func parsePOSIXZone(spec string) *Zone {
	match := posixZonePattern().FindStringSubmatch(spec)
	if match == nil {
		return nil
	}
	standard, offset, daylight, daylightOffset, rules := match[1], match[2], match[3], match[4], match[5]
	west, ok := parsePOSIXOffset(offset)
	if !ok {
		return nil
	}
	standard = strings.Trim(standard, "<>")
	if daylight == "" {
		return &Zone{name: spec, periods: []period{{offset: -west, abbreviation: standard}}}
	}
	location, err := time.LoadLocationFromTZData(spec, ruleOnlyTZif("STD"+offset+"DST"+daylightOffset+rules))
	if err != nil {
		return nil
	}
	z := tabulate(spec, location)
	if z.periods[0].abbreviation == "" { // the time package refused the rule
		return nil
	}
	z.timeless = true
	for i := range z.periods {
		z.periods[i].abbreviation = standard
		if z.periods[i].dst {
			z.periods[i].abbreviation = strings.Trim(daylight, "<>")
		}
	}
	return z
}

func parsePOSIXOffset(text string) (west int64, ok bool) {
	limits := [...]int64{maxZoneHours, 59, 60}
	scales := [...]int64{secondsPerHour, 60, 1}
	for i, digits := range strings.Split(strings.TrimLeft(text, "+-"), ":") {
		n, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || n > limits[i] {
			return 0, false
		}
		west += n * scales[i]
	}
	if text[0] == '-' {
		west = -west
	}
	return west, true
}

// ruleOnlyTZif builds a zone file (RFC 8536) with one nameless offset, no
// transitions and a yearly rule, the only way to hand the time package a rule.
func ruleOnlyTZif(rule string) []byte {
	block := append([]byte("TZif2"), make([]byte, 15+4*4)...)
	block = binary.BigEndian.AppendUint32(block, 1) // offsets
	block = binary.BigEndian.AppendUint32(block, 1) // bytes of abbreviations
	block = append(block, make([]byte, 6+1)...)
	return fmt.Appendf(nil, "%s%s\n%s\n", block, block, rule)
}

func zoneNotRecognized(name string) *pgerror.Error {
	return pgerror.New(pgerror.InvalidParameterValue, "time zone \"%s\" not recognized", name)
}
