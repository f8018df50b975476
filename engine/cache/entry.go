package cache

import (
	"sync/atomic"
	"time"
	"unsafe"

	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/planner/plan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Query describes what an entry answers.
type Query struct {
	// QueryID is the fingerprint of its text, or 0.
	QueryID uint64
	// Identity is that of its parse.Statement.
	Identity string
	Params   []*types.Type
	Fields   []plan.Field
	// ReadSettings is its plan's.
	ReadSettings bool
	// Origin is nil unless the entry may be served stale.
	Origin *Origin
}

// Origin is what it takes to run a query again.
type Origin struct {
	User, Database, SQL string
	Settings            *settings.Values
	Params              []vector.Value
	// Key is that of the request's Control.
	Key string
}

// Entry is a query and its result. Its exported fields never change.
type Entry struct {
	Query
	Rows    int64
	stamp   txn.Stamp
	created time.Duration
	// raw is nil while the rows are only in packed.
	raw      atomic.Pointer[Result]
	renewing atomic.Bool

	// The rest is under the cache's lock. next is nil unless the entry is stored. keys has the key, then the aliases.
	next, previous *Entry
	keys           []string
	size           int64
	packed         *packed
	reads          int
}

// Stamp returns what the result was computed from.
func (e *Entry) Stamp() txn.Stamp { return e.stamp }

// StartRenewal reports whether the caller is the one to renew the entry. If so, it must call EndRenewal.
func (e *Entry) StartRenewal() bool { return e.renewing.CompareAndSwap(false, true) }

// EndRenewal lets another renewal start, if the entry is still stored.
func (e *Entry) EndRenewal() { e.renewing.Store(false) }

func (e *Entry) age() time.Duration { return clock() - e.created }

func (e *Entry) linkAfter(other *Entry) {
	e.previous, e.next = other, other.next
	other.next.previous, other.next = e, e
}

func (e *Entry) unlink() {
	e.previous.next, e.next.previous = e.next, e.previous
	e.next, e.previous = nil, nil
}

// overhead returns the bytes that an entry holds besides its rows and aliases.
func (e *Entry) overhead() int64 {
	size := int(unsafe.Sizeof(*e)+unsafe.Sizeof(Result{})) + len(e.Identity) + 8*len(e.Params) + cap(e.stamp)*int(unsafe.Sizeof(e.stamp[0]))
	for i := range e.Fields {
		size += int(unsafe.Sizeof(e.Fields[i])) + len(e.Fields[i].Name)
	}
	if e.Origin != nil {
		size += int(unsafe.Sizeof(*e.Origin)) + len(e.Origin.SQL) + len(e.keys[0]) // the key has the parameters too
	}
	return int64(size) + keySize(e.keys[0])
}

// Result is an entry's rows, which no reader may change.
type Result struct {
	Batches []*vector.Batch
	bytes   int64
	forms   atomic.Pointer[form]
	// formTooLarge is under the cache's lock.
	formTooLarge bool
}

// form is a result as one front end sends it, in a list.
type form struct {
	name  string
	value any
	next  *form
}

// columnOverhead covers the pointers to a vector and its buffers, and the rounding of its allocations.
const columnOverhead = 96

func batchSize(batch *vector.Batch) int64 {
	return int64(batch.Size() + int(unsafe.Sizeof(*batch)) + len(batch.Columns)*(int(unsafe.Sizeof(vector.Vector{}))+columnOverhead))
}

// Form returns what KeepForm was given under a name, or nil.
func (e *Entry) Form(name string) any {
	if raw := e.raw.Load(); raw != nil {
		for f := raw.forms.Load(); f != nil; f = f.next {
			if f.name == name {
				return f.value
			}
		}
	}
	return nil
}

// MayKeepForm reports whether another form of an entry would probably fit.
func (c *Cache) MayKeepForm(e *Entry) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	raw := e.raw.Load()
	return raw != nil && e.next != nil && !raw.formTooLarge && e.size+raw.bytes <= c.budget/largestShare*2
}

// KeepForm stores the encoded form of a result beside it, if there is room.
func (c *Cache) KeepForm(e *Entry, name string, value any, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	raw := e.raw.Load()
	if raw == nil || e.Form(name) != nil {
		return
	} else if c.resize(e, int64(size)+keySize(name)) {
		raw.forms.Store(&form{name, value, raw.forms.Load()})
	} else {
		raw.formTooLarge = true
	}
}

// Read returns an entry's rows. The second read of a compressed entry makes it raw, if that fits.
func (c *Cache) Read(e *Entry) (*Result, error) {
	if raw := e.raw.Load(); raw != nil {
		return raw, nil
	}
	c.mu.Lock()
	e.reads++
	p, promotes := e.packed, e.reads > 1
	c.mu.Unlock()
	if p == nil {
		return e.raw.Load(), nil
	}
	raw, err := p.unpack()
	if err != nil || !promotes {
		return raw, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.packed != nil && c.resize(e, raw.bytes-p.size()) {
		e.packed = nil
		e.raw.Store(raw)
	}
	return raw, nil
}
