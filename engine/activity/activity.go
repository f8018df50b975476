// Package activity is what a server's sessions know of each other: who each is,
// what it does, and how to stop it.
//
// A session reports to its own Backend, under a mutex that others take only to
// read pg_stat_activity, so tracking costs a statement no contention and no allocation.
package activity

import (
	"crypto/tls"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pimento/catalog"
)

// maxKeptQueryBytes keeps an idle session from holding on to a huge text. It is far more than is shown.
const maxKeptQueryBytes = 64 << 10

// State is what a session is doing, in pg_stat_activity's words.
type State string

// The states.
const (
	Active            State = "active"
	Idle              State = "idle"
	IdleInTransaction State = "idle in transaction"
	IdleInFailed      State = "idle in transaction (aborted)"
)

// Backend is one session. Its exported fields but Copy never change once it is registered.
type Backend struct {
	ProcessID      int32
	Database, Role catalog.OID
	DatabaseName   string
	// Principal is empty unless the client shares its role, as an API key does.
	Principal string
	// Protocol names its front end.
	Protocol string
	// Client and Server are the ends of its socket, or nil.
	Client, Server net.Addr
	TLS            *tls.ConnectionState
	Started        time.Time
	// Cancel stops its statement and Terminate ends it. They and ApplicationName may be called from any goroutine.
	Cancel, Terminate func()
	ApplicationName   func() string
	// Ended is closed once the session holds nothing.
	Ended chan struct{}

	// Copy is nil unless the session runs one.
	Copy atomic.Pointer[Copy]

	mu     sync.Mutex
	status Status
}

// Status is a session at one moment. Times are timestamps, and 0 for none.
type Status struct {
	State                                    State
	Query                                    string
	QueryStart, TransactionStart, StateStart int64
	// Transactions counts those that the session has begun. TransactionID is 0 until the current one needs one.
	Transactions, TransactionID uint64
	// Sleepers counts the calls of pg_sleep under way.
	Sleepers int
}

// Status returns what the session is doing.
func (b *Backend) Status() Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.status
}

// Run notes that the session works on a query.
func (b *Backend) Run(query string, at int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.status.State, b.status.Query, b.status.QueryStart, b.status.StateStart = Active, query, at, at
}

// Rest notes that the session waits for its client.
func (b *Backend) Rest(state State, at int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.status.State, b.status.StateStart = state, at
	if len(b.status.Query) > maxKeptQueryBytes {
		b.status.Query = strings.Clone(b.status.Query[:maxKeptQueryBytes])
	}
}

// Begin notes the start of a transaction.
func (b *Backend) Begin(at int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.status.TransactionStart = at
	b.status.Transactions++
}

// End notes the end of a transaction.
func (b *Backend) End() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.status.TransactionStart, b.status.TransactionID = 0, 0
}

// CountSleepers notes that a pg_sleep starts (1) or ends (-1).
func (b *Backend) CountSleepers(change int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.status.Sleepers += change
}

// Registry holds a server's sessions.
type Registry struct {
	mu                sync.Mutex
	backends          map[int32]*Backend
	lastTransactionID uint64
}

// transactionIDEpoch is the time from which IDs count.
var transactionIDEpoch = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// NewRegistry returns a registry without sessions. Its transaction IDs start at
// one for each microsecond so far, so they keep rising across restarts without being stored.
func NewRegistry() *Registry {
	return &Registry{backends: map[int32]*Backend{}, lastTransactionID: uint64(max(time.Since(transactionIDEpoch).Microseconds(), 1<<32))}
}

// Add registers a session.
func (r *Registry) Add(b *Backend) {
	b.Started, b.Ended = time.Now(), make(chan struct{})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.backends[b.ProcessID] = b
}

// Remove forgets a session that has ended.
func (r *Registry) Remove(b *Backend) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.backends[b.ProcessID] == b {
		delete(r.backends, b.ProcessID)
		close(b.Ended)
	}
}

// Find returns a session, or nil.
func (r *Registry) Find(processID int32) *Backend {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.backends[processID]
}

// All returns the sessions in the order of their process IDs.
func (r *Registry) All() []*Backend {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.backends), func(a, b *Backend) int { return int(a.ProcessID - b.ProcessID) })
}

// TransactionID returns the ID of a session's transaction, which gets one if it has none.
func (r *Registry) TransactionID(b *Backend) uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.status.TransactionID == 0 {
		r.lastTransactionID++
		b.status.TransactionID = r.lastTransactionID
	}
	return b.status.TransactionID
}
