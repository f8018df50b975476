package settings

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

//go:embed settings.txt
var declarations string

// use is how far a parameter is built.
type use string

const (
	applied use = "applied"
	hint    use = "hint"
	fixed   use = "fixed"
	server  use = "server"
)

var descriptions = map[use]string{
	applied: "Takes effect.",
	hint:    "Accepted as a hint.",
	fixed:   "Accepts only its default.",
	server:  "Cannot be changed by a session.",
}

// parameter is one line of settings.txt, or a custom parameter.
type parameter struct {
	name string
	use  use
	// context and category are as in pg_settings.
	context, category string
	// kind is bool, integer, real, enum or string.
	kind         string
	defaultValue string
	unit         string
	min, max     float64
	choices      []string

	report, list, quote, hidden, kept, restricted, octal bool
	// synonym, if set, is what a fixed parameter accepts besides its default.
	synonym string
}

var (
	// parameters is in the order of SHOW ALL.
	parameters []*parameter
	byName     = map[string]*parameter{}
	reported   []*parameter
	defaults   = &Values{}
)

func init() {
	for line := range strings.Lines(declarations) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		p, err := declare(strings.Split(strings.TrimSpace(line), "|"))
		if err != nil {
			panic(fmt.Sprintf("settings.txt: %s: %v", line, err))
		}
		parameters, byName[strings.ToLower(p.name)] = append(parameters, p), p
		if p.report {
			reported = append(reported, p)
		}
	}
}

func declare(fields []string) (*parameter, error) {
	flags := strings.Split(fields[7], ",")
	has := func(flag string) bool { return slices.Contains(flags, flag) }
	p := &parameter{name: fields[0], use: use(fields[1]), context: fields[2], kind: fields[3], defaultValue: fields[4], unit: fields[5], category: fields[8],
		report: has("report"), list: has("list"), quote: has("quote"), hidden: has("hidden"), kept: has("kept"),
		restricted: has("restricted"), octal: has("octal")}
	_, p.synonym, _ = strings.Cut(flags[len(flags)-1], "or=")
	var err error
	if low, high, isRange := strings.Cut(fields[6], ".."); isRange {
		if p.min, err = strconv.ParseFloat(low, 64); err == nil {
			p.max, err = strconv.ParseFloat(high, 64)
		}
	} else if p.kind == "enum" {
		p.choices = strings.Split(fields[6], ",")
	}
	if apply := effects[p.name]; err == nil && apply != nil {
		_, err = apply(defaults, p.defaultValue)
	}
	return p, err
}
