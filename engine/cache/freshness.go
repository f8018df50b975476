package cache

import (
	"cmp"
	"time"

	"pimento/catalog/spicepod"
	"pimento/engine/txn"
)

// Status is the cache's part in an answer, as Results-Cache-Status spells it. It is empty if the cache had none.
type Status string

// The statuses.
const (
	Hit    Status = "HIT"
	Miss   Status = "MISS"
	Bypass Status = "BYPASS"
	Stale  Status = "STALE"
)

// Control is what one request asks of the cache.
type Control struct {
	// NoCache skips the lookup, and NoStore the storing.
	NoCache, NoStore, OnlyIfCached bool
	// MinFresh is how long an entry must have left.
	MinFresh time.Duration
	// MaxStale, if HasMaxStale, is how long ago it may have expired, within the stale window.
	MaxStale    time.Duration
	HasMaxStale bool
	// Key, unless empty, stands in for the query and its parameters.
	Key string
}

var start = time.Now()

// clock never goes back.
func clock() time.Duration { return time.Since(start) }

// Judge says whether an entry, which may be nil, is a Hit, Stale or a Miss for a snapshot.
// A reader that takesStale needs no consistency with other statements.
func (c *Cache) Judge(e *Entry, snapshot Versions, control *Control, takesStale bool) Status {
	if e == nil {
		return Miss
	}
	validity := snapshot.Compare(e.stamp)
	if ttl := c.ttl(e); validity == txn.Same && (ttl == 0 || ttl-e.age() > control.MinFresh) {
		return Hit
	}
	window := c.StaleWindow
	if control.HasMaxStale {
		window = min(window, control.MaxStale)
	}
	if takesStale && control.MinFresh == 0 && validity != txn.DefinitionsChanged && c.isWithin(e, window) {
		return Stale
	}
	if c.isSpent(e) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if e.next != nil {
			c.remove(e, c.whyOutdated(e))
		}
	}
	return Miss
}

// isWithin reports whether an entry can be renewed, and is no older than its TTL and a stale window.
func (c *Cache) isWithin(e *Entry, window time.Duration) bool {
	return window > 0 && e.Origin != nil && e.age() < cmp.Or(c.ItemTTL, spicepod.DefaultItemTTL)+window
}

// isSpent reports whether no new snapshot can be served an entry.
func (c *Cache) isSpent(e *Entry) bool {
	validity := c.latest.Compare(e.stamp)
	return validity == txn.DefinitionsChanged || (validity != txn.Same || c.hasExpired(e)) && !c.isWithin(e, c.StaleWindow)
}

// ttl is 0 for an entry that does not expire.
func (c *Cache) ttl(e *Entry) time.Duration {
	if c.ItemTTL == 0 && e.stamp.IsRemote() {
		return spicepod.DefaultItemTTL
	}
	return c.ItemTTL
}

func (c *Cache) hasExpired(e *Entry) bool { return c.ttl(e) != 0 && e.age() >= c.ttl(e) }

func (c *Cache) whyOutdated(e *Entry) reason {
	if c.latest.Compare(e.stamp) != txn.Same {
		return invalidated
	} else if c.hasExpired(e) {
		return expired
	}
	return replaced
}
