package cache

import (
	"encoding/binary"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"
)

// A flood of quick queries that never repeat, such as lookups of random keys, would pay more for being stored
// than its few hits save. Each shape of query runs up a debt for the quick results that it stores, which
// its hits pay off. Past coldDebt, a result is stored only when its key comes a second time.
const (
	quickQuery = time.Millisecond
	coldDebt   = 2048
	maxDebt    = 2 * coldDebt
	hitCredit  = 4
)

type admission struct {
	// debts is indexed by shape. Shapes that collide share one, and updates may be lost.
	debts [1024]atomic.Int32
	// seen has parts of the hashes of keys that cold shapes have missed.
	seen [1 << 15]atomic.Uint32
}

// debt takes a query's identity, which starts with a digest of its shape.
func (a *admission) debt(identity []byte) *atomic.Int32 {
	return &a.debts[int(binary.LittleEndian.Uint16(identity))%len(a.debts)]
}

// Admits reports whether the result of a miss is worth recording.
func (c *Cache) Admits(identity, key []byte) bool {
	if c.admission.debt(identity).Load() < coldDebt {
		return true
	}
	hash := xxh3.Hash(key)
	return c.admission.seen[hash%uint64(len(c.admission.seen))].Swap(uint32(hash>>32)) == uint32(hash>>32)
}

// NoteRun notes how long a query that missed took.
func (c *Cache) NoteRun(identity []byte, took time.Duration) {
	debt := c.admission.debt(identity)
	if owed := debt.Load(); took > quickQuery {
		// One slow run may be the machine's doing, so it takes a long one, or many, to warm a shape.
		debt.Store(max(owed-int32(min(took/quickQuery, maxDebt))*hitCredit, 0))
	} else if owed < maxDebt {
		debt.Store(owed + 1)
	}
}

// NoteHit credits an entry's shape.
func (c *Cache) NoteHit(e *Entry) {
	if debt := c.admission.debt([]byte(e.Identity[:2])); debt.Load() > 0 {
		debt.Store(max(debt.Load()-hitCredit, 0))
	}
}

// frequencies estimates how often keys have been asked for lately: a count-min sketch whose counts fade.
type frequencies struct {
	counts [4][1 << 16]uint8
	added  int
}

func (f *frequencies) add(key string) {
	hash := xxh3.HashString(key)
	for row := range f.counts {
		count := &f.counts[row][uint16(hash>>(16*row))]
		*count = min(*count+1, 15)
	}
	if f.added++; f.added%(4*len(f.counts[0])) == 0 {
		for row := range f.counts {
			for i := range f.counts[row] {
				f.counts[row][i] /= 2
			}
		}
	}
}

func (f *frequencies) of(key string) uint8 {
	hash, least := xxh3.HashString(key), uint8(255)
	for row := range f.counts {
		least = min(least, f.counts[row][uint16(hash>>(16*row))])
	}
	return least
}
