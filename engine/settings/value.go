package settings

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// normalize checks text against p's type and returns the form in which it is
// kept: on or off, a choice as declared, or a number in p's own unit.
func (p *parameter) normalize(text string) (string, error) {
	switch p.kind {
	case "bool":
		if b, ok := types.ParseBool(text); ok {
			return onOff(b), nil
		}
		return "", pgerror.New(pgerror.InvalidParameterValue, `parameter "%s" requires a Boolean value`, p.name)
	case "enum":
		return p.normalizeChoice(text)
	case "integer", "real":
		return p.normalizeNumber(text)
	}
	return text, nil
}

func onOff(b bool) string {
	if b {
		return "on"
	}
	return "off"
}

func (p *parameter) normalizeChoice(text string) (string, error) {
	choice := strings.ToLower(text)
	if b, ok := types.ParseBool(choice); ok && slices.Contains(p.choices, "on") {
		choice = onOff(b)
	}
	if slices.Contains(p.choices, "debug2") {
		switch choice {
		case "debug":
			return "debug2", nil
		case "info", "fatal", "panic": // accepted but not advertised
			return choice, nil
		}
	}
	if !slices.Contains(p.choices, choice) {
		return "", invalidValue(p.name, text).WithHint("Available values: %s.", strings.Join(p.choices, ", "))
	}
	return choice, nil
}

type unit struct {
	name string
	size float64
}

// The units, largest first.
var (
	memoryUnits = []unit{{"TB", 1 << 40}, {"GB", 1 << 30}, {"MB", 1 << 20}, {"kB", 1 << 10}, {"B", 1}}
	timeUnits   = []unit{{"d", 86400e6}, {"h", 3600e6}, {"min", 60e6}, {"s", 1e6}, {"ms", 1e3}, {"us", 1}}
)

// units returns the units that p accepts, and the size of its own among them.
func (p *parameter) units() ([]unit, float64) {
	if p.unit == "8kB" {
		return memoryUnits, 8 << 10
	}
	for _, family := range [][]unit{memoryUnits, timeUnits} {
		for _, u := range family {
			if u.name == p.unit {
				return family, u.size
			}
		}
	}
	return nil, 1
}

var numberWithUnit = regexp.MustCompile(`^\s*([-+]?(?:0[xX][0-9a-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?))\s*(.*?)\s*$`)

func (p *parameter) normalizeNumber(text string) (string, error) {
	parts := numberWithUnit.FindStringSubmatch(text)
	if parts == nil || parts[2] != "" && p.unit == "" {
		return "", invalidValue(p.name, text)
	}
	x, err := strconv.ParseFloat(parts[1], 64)
	if n, intErr := strconv.ParseInt(parts[1], 0, 64); intErr == nil && p.kind == "integer" {
		x, err = float64(n), nil // octal and hexadecimal too
	}
	if err != nil {
		return "", invalidValue(p.name, text)
	}
	if parts[2] != "" {
		family, own := p.units()
		i := slices.IndexFunc(family, func(u unit) bool { return u.name == parts[2] })
		if i < 0 {
			return "", invalidValue(p.name, text).WithHint("Valid units for this parameter are %s.", listUnits(family))
		}
		x *= family[i].size / own
	}
	if p.kind == "integer" {
		if x = math.RoundToEven(x); x < math.MinInt32 || x > math.MaxInt32 {
			return "", invalidValue(p.name, text).WithHint("Value exceeds integer range.")
		}
	}
	if x < p.min || x > p.max {
		return "", pgerror.New(pgerror.InvalidParameterValue, `%s is outside the valid range for parameter "%s" (%s .. %s)`,
			strings.TrimSpace(p.formatNumber(x)+" "+p.unit), p.name, p.formatNumber(p.min), p.formatNumber(p.max))
	}
	return p.formatNumber(x), nil
}

func listUnits(family []unit) string {
	var list strings.Builder
	for _, u := range slices.Backward(family[1:]) {
		list.WriteString(`"` + u.name + `", `)
	}
	return list.String() + `and "` + family[0].name + `"`
}

func (p *parameter) formatNumber(x float64) string {
	if p.kind == "integer" {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// display returns a kept value as SHOW prints it, in the largest unit that divides it.
func (p *parameter) display(value string) string {
	if n, err := strconv.Atoi(value); p.octal && err == nil {
		return fmt.Sprintf("%04o", n)
	}
	if p.unit == "" {
		return value
	}
	family, own := p.units()
	if x, err := strconv.ParseFloat(value, 64); err == nil && x > 0 {
		for _, u := range family {
			if math.Mod(x*own, u.size) == 0 {
				return p.formatNumber(x*own/u.size) + u.name
			}
		}
	}
	return value
}

func invalidValue(name, text string) *pgerror.Error {
	return pgerror.New(pgerror.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, name, text)
}
