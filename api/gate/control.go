package gate

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"pimento/engine/cache"
	"pimento/sql/pgerror"
)

const maxCacheKeyBytes = 128

// Control reads the headers Cache-Control and Spice-Cache-Key. As RFC 9111 asks, it passes over directives that it does not know.
func (p *Principal) Control(cacheControl, key string) (c cache.Control, err error) {
	if len(key) > maxCacheKeyBytes || strings.ContainsFunc(key, isOutsideKeys) {
		return c, pgerror.New(pgerror.InvalidParameterValue, "Spice-Cache-Key may have up to %d of the characters A-Z, a-z, 0-9, _ and -", maxCacheKeyBytes)
	}
	c.Key = p.CacheKey(key)
	for cacheControl != "" && err == nil {
		var directive string
		directive, cacheControl, _ = strings.Cut(cacheControl, ",")
		name, argument, hasArgument := strings.Cut(directive, "=")
		switch name = strings.ToLower(strings.TrimSpace(name)); name {
		case "no-cache":
			c.NoCache = true
		case "no-store":
			c.NoStore = true
		case "only-if-cached":
			c.OnlyIfCached = true
		case "min-fresh":
			c.MinFresh, err = seconds(name, argument)
		case "max-stale":
			if c.HasMaxStale = hasArgument; hasArgument {
				c.MaxStale, err = seconds(name, argument)
			}
		case "max-age":
			var age time.Duration
			age, err = seconds(name, argument)
			c.NoCache = c.NoCache || age == 0
		}
	}
	return c, err
}

func isOutsideKeys(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}

// seconds takes a number that is too large for the largest.
func seconds(directive, argument string) (time.Duration, error) {
	n, err := strconv.ParseUint(strings.Trim(argument, `" `), 10, 31)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, pgerror.New(pgerror.InvalidParameterValue, "%s in Cache-Control needs a whole number of seconds, not %q", directive, argument)
	}
	return time.Duration(n) * time.Second, nil
}
