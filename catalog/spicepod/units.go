package spicepod

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func (d *decoder) boolean(v value) bool {
	if v.kind == scalar && strings.EqualFold(v.text, "true") {
		return true
	} else if v.kind != scalar || !strings.EqualFold(v.text, "false") {
		d.oneOf(v, "true", "false")
	}
	return false
}

// quantity matches a number and its unit at the start of a text.
var quantity = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)\s*([A-Za-zµ]*)\s*`)

var durationUnits = map[string]time.Duration{"ns": time.Nanosecond, "Ms": time.Microsecond, "us": time.Microsecond, "µs": time.Microsecond,
	"ms": time.Millisecond, "": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}

// ParseDuration reads a duration as a spicepod writes it: 10s, 1.5h, 1h30m, or a bare number of seconds.
func ParseDuration(text string) (_ time.Duration, ok bool) {
	var total float64
	for rest := text; rest != ""; {
		match := quantity.FindStringSubmatch(rest)
		if match == nil || durationUnits[match[2]] == 0 || match[2] == "" && match[0] != text {
			return 0, false
		}
		number, _ := strconv.ParseFloat(match[1], 64) // infinite if too large
		total, rest = total+number*float64(durationUnits[match[2]]), rest[len(match[0]):]
	}
	if text == "" || total > math.MaxInt64/2 {
		return 0, false
	}
	return time.Duration(math.Round(total)), true
}

func (d *decoder) duration(v value) time.Duration {
	text, isText := d.text(v)
	duration, ok := ParseDuration(text)
	if isText && !ok {
		d.fail(v, "%q is not a duration, such as 500ms, 10s or 1.5h", text)
	}
	return duration
}

var byteUnits = map[string]float64{"": 1, "b": 1, "k": 1e3, "kb": 1e3, "m": 1e6, "mb": 1e6, "g": 1e9, "gb": 1e9, "t": 1e12, "tb": 1e12,
	"ki": 1 << 10, "kib": 1 << 10, "mi": 1 << 20, "mib": 1 << 20, "gi": 1 << 30, "gib": 1 << 30, "ti": 1 << 40, "tib": 1 << 40}

// bytes reads a positive size.
func (d *decoder) bytes(v value) int64 {
	text, isText := d.text(v)
	if match := quantity.FindStringSubmatch(text); match != nil && match[0] == text {
		number, _ := strconv.ParseFloat(match[1], 64) // infinite if too large
		if size := number * byteUnits[strings.ToLower(match[2])]; size >= 1 && size < math.MaxInt64/2 {
			return int64(size)
		}
	}
	if isText {
		d.fail(v, "%q is not a size, such as 128MiB or 1GB", text)
	}
	return 0
}
