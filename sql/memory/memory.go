package memory

import (
	"sync"
	"sync/atomic"

	"pimento/sql/pgerror"
)

const (
	// untracked is how much a reservation may hold before it touches shared counters.
	untracked = 64 << 10
	// An operator may always hold 1/guaranteedShare of the budget without
	// spilling, so that it makes progress while others hold the rest.
	guaranteedShare = 32
)

// Budget is the memory that statements may hold together. A nil Budget has no limit.
type Budget struct {
	limit int64
	used  atomic.Int64
	// borrower may be nil. loan is what it was last told, and lending orders those calls.
	borrower func(loan int64)
	loan     atomic.Int64
	lending  sync.Mutex
}

// A loan is up to loanSteps of the budget's steps.
const budgetSteps, loanSteps = 16, 12

// Lend has a cache told, now and whenever that changes, how much of the budget it may fill while statements do not. It precedes any reservation.
func (b *Budget) Lend(borrower func(loan int64)) {
	b.borrower = borrower
	b.add(0)
}

func (b *Budget) add(bytes int64) {
	if used := b.used.Add(bytes); b.borrower == nil || b.loanAt(used) == b.loan.Load() {
		return
	}
	b.lending.Lock()
	defer b.lending.Unlock()
	b.loan.Store(b.loanAt(b.used.Load()))
	b.borrower(b.loan.Load())
}

func (b *Budget) loanAt(used int64) int64 {
	step := max(b.limit/budgetSteps, 1)
	return max(loanSteps-used/step, 0) * step
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Used returns the bytes that are reserved.
func (b *Budget) Used() int64 { return b.used.Load() }

// Limit returns the bytes that may be reserved.
func (b *Budget) Limit() int64 { return b.limit }

// Account is one statement's part of a budget. It is safe for concurrent use.
type Account struct {
	Budget *Budget
	held   atomic.Int64
}

// Close returns whatever the statement's reservations still hold. None may be used afterwards.
func (a *Account) Close() {
	if a.Budget != nil {
		a.Budget.add(-a.held.Swap(0))
	}
}

// Reserve returns an empty reservation.
func (a *Account) Reserve() Reservation { return Reservation{account: a} }

// Reservation is what one operator holds, on one goroutine.
type Reservation struct {
	account *Account
	held    int64
}

// set records the bytes held, and returns the budget if they are enough to count against one.
func (r *Reservation) set(bytes int) *Budget {
	budget := r.account.Budget
	if budget == nil || r.held == 0 && bytes < untracked {
		return nil
	}
	if change := int64(bytes) - r.held; change != 0 {
		r.held += change
		r.account.held.Add(change)
		budget.add(change)
	}
	return budget
}

// ShouldSpill records that the operator holds so many bytes, and reports whether it should stop growing.
func (r *Reservation) ShouldSpill(bytes int) bool {
	budget := r.set(bytes)
	return budget != nil && budget.Used() > budget.limit/2 && r.held > budget.limit/guaranteedShare
}

// Hold records that an operator which cannot spill holds so many bytes, and
// fails with 53200 if that is too much. what names the operator.
func (r *Reservation) Hold(bytes int, what string) error {
	if budget := r.set(bytes); budget != nil && budget.Used() > budget.limit && r.held > budget.limit/guaranteedShare {
		return pgerror.New(pgerror.OutOfMemory, "out of memory").
			WithDetail("Holding %s takes %d bytes, and all statements together may hold %d.", what, bytes, budget.limit).
			WithHint("Raise --memory-limit, or make the statement keep fewer rows at once.")
	}
	return nil
}

// Record counts bytes that the operator was allowed to take and must now keep.
func (r *Reservation) Record(bytes int) { r.set(bytes) }

// Release gives everything back.
func (r *Reservation) Release() { r.set(0) }
