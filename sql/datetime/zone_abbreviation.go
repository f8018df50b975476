package datetime

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed zonedata/abbreviations.txt
var abbreviationList string

// abbreviations maps each lowercase abbreviation to its zone's loader.
var abbreviations = sync.OnceValue(func() map[string]func() *Zone {
	zones := map[string]func() *Zone{}
	for line := range strings.Lines(abbreviationList) {
		if line[0] == '#' {
			continue
		}
		words := strings.Fields(line)
		name, meaning, dst := words[0], words[1], len(words) > 2
		zones[strings.ToLower(name)] = sync.OnceValue(func() *Zone {
			if offset, err := strconv.ParseInt(meaning, 10, 64); err == nil {
				return &Zone{name: name, periods: []period{{offset, name, dst}}}
			}
			return historyOf(name, findZone(meaning))
		})
	}
	return zones
})

// historyOf returns the zone in which an abbreviation always means what it
// last meant in z. If z never used it, it means z itself.
func historyOf(abbreviation string, z *Zone) *Zone {
	if z == nil {
		return nil
	}
	history := &Zone{name: abbreviation, origin: z}
	for i, p := range z.periods {
		if p.abbreviation != abbreviation {
			continue
		}
		if len(history.periods) > 0 {
			history.changes = append(history.changes, z.changes[i-1])
		}
		history.periods = append(history.periods, p)
	}
	if len(history.periods) == 0 {
		history.changes, history.periods = z.changes, z.periods
	}
	return history
}

// findAbbreviation returns the zone for a lowercase abbreviation, or nil.
func findAbbreviation(name string) *Zone {
	if load, ok := abbreviations()[name]; ok {
		return load()
	}
	return nil
}

// ResolveZone returns the zone that AT TIME ZONE means by name: an
// abbreviation, or else an IANA name or a POSIX rule.
func ResolveZone(name string) (*Zone, error) {
	if z := findAbbreviation(strings.ToLower(name)); z != nil {
		return z, nil
	}
	if z := findZone(name); z != nil {
		return z, nil
	}
	return nil, zoneNotRecognized(name)
}

// ResolveCalendarZone is ResolveZone for the functions that step through the
// calendar. To them, an abbreviation such as MSK means its whole zone.
func ResolveCalendarZone(name string) (*Zone, error) {
	z, err := ResolveZone(name)
	if err == nil && z.origin != nil {
		return z.origin, nil
	}
	return z, err
}

// Abbreviations returns the abbreviations that ResolveZone knows, in order.
func Abbreviations() (names []string) {
	for name := range abbreviations() {
		names = append(names, strings.ToUpper(name))
	}
	slices.Sort(names)
	return names
}
