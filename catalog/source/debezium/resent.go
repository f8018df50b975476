package debezium

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"pimento/catalog/source/document"
)

// restartTime is less than Debezium takes to start again.
const restartTime = time.Second

// place is where an event of PostgreSQL's stands in the order of commits. It is zero for any other.
type place struct {
	// priorCommit is the LSN of the commit before its transaction's, and committedAt the time of its own, in milliseconds.
	priorCommit, lsn, transaction, committedAt uint64
}

func placeOf(origin document.Value) (p place) {
	var sequence [2]string
	if json.Unmarshal([]byte(member(origin, "sequence").Text), &sequence) != nil {
		return p
	}
	number := func(text string) uint64 {
		n, _ := strconv.ParseUint(text, 10, 64) // the first transaction has no prior commit
		return n
	}
	return place{number(sequence[0]), number(sequence[1]), number(member(origin, "txId").Text), number(member(origin, "ts_ms").Text)}
}

// Resends tells which of one partition's events Debezium has sent before. After a crash it goes back to
// the last offset that it has stored, and sends all that follow in the same order.
type Resends struct {
	// last is that of the last new event, but with the latest time of any.
	last place
	// Some events share a place: those of a key's change, or of a page that COPY has written.
	// count is how many have the last, firstHash and firstOrder describe the first of those, and repeated says how many have come again.
	count, repeated, firstHash uint64
	firstOrder                 int64
	isRepeating                bool
}

const resendsForm = "%x.%x.%x.%x.%x.%x.%x.%x.%t"

// ParseResends undoes String. Any other text stands for no event.
func ParseResends(text string) (r Resends) {
	if _, err := fmt.Sscanf(text, resendsForm, &r.last.priorCommit, &r.last.lsn, &r.last.transaction, &r.last.committedAt,
		&r.count, &r.repeated, &r.firstHash, &r.firstOrder, &r.isRepeating); err != nil {
		return Resends{}
	}
	return r
}

// String is empty before the first event that has a place.
func (r *Resends) String() string {
	if r.count == 0 {
		return ""
	}
	return fmt.Sprintf(resendsForm, r.last.priorCommit, r.last.lsn, r.last.transaction, r.last.committedAt, r.count, r.repeated, r.firstHash, r.firstOrder, r.isRepeating)
}

// IsRepeating reports whether more events are known to come again.
func (r *Resends) IsRepeating() bool { return r.isRepeating }

// Has takes the next event that changes a row, and reports whether it has come before.
func (r *Resends) Has(e *Event) bool {
	p := e.place
	if p.lsn == 0 || e.Op == Read {
		*r = Resends{}
		return false
	}
	isLastTransaction := p.transaction == r.last.transaction && p.committedAt <= r.last.committedAt
	// The time tells a source that has been restored, whose log has gone back too.
	if isLastTransaction && p.lsn < r.last.lsn || !isLastTransaction && p.priorCommit < r.last.priorCommit && p.committedAt <= r.last.committedAt {
		r.isRepeating, r.repeated = true, 0
		return true
	}
	hash := hashOf(hashOf(uint64(e.Op), e.before.value), e.after.value)
	if !isLastTransaction || p.lsn > r.last.lsn {
		p.committedAt = max(p.committedAt, r.last.committedAt)
		*r = Resends{last: p, count: 1, firstHash: hash, firstOrder: e.Order}
		return false
	}
	// Only COPY writes equal rows at one place, and Debezium reads the first two of them at once.
	if !r.isRepeating && hash == r.firstHash && (e.Op != Create || r.count == 1 && e.Order-r.firstOrder > int64(restartTime)) {
		r.isRepeating, r.repeated = true, 0
	}
	if !r.isRepeating {
		r.count++
		return false
	}
	r.repeated++
	r.isRepeating = r.repeated < r.count
	return true
}

func hashOf(seed uint64, v document.Value) uint64 {
	seed = xxh3.HashStringSeed(v.Text, seed+uint64(v.Kind))
	for _, item := range v.Items {
		seed = hashOf(seed, item)
	}
	return seed
}
