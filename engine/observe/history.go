package observe

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pimento/catalog/spicepod"
	"pimento/engine/cache"
	"pimento/sql/pgerror"
)

// The bounds of the history. Past either, the oldest tasks go.
const (
	MaxTasks        = 1 << 14
	MaxHistoryBytes = 16 << 20
)

// The kinds of task: a statement, and a refresh of a dataset.
const SQLQuery, Refresh = "sql_query", "acceleration_refresh"

// Task is a piece of work that has ended.
type Task struct {
	Kind     string
	Owner    *Owner
	FrontEnd FrontEnd
	// Input may have passwords, and must not point into a longer text. Error may have none.
	Input, Output, Error string
	// Code is empty unless the task has failed.
	Code     pgerror.Code
	Start    time.Time
	Duration time.Duration
	Rows     int64
	Cache    cache.Status
}

func (t *Task) textBytes() int64 { return int64(len(t.Input) + len(t.Output) + len(t.Error)) }

// History is a ring of the latest tasks.
type History struct {
	spicepod.TaskHistory
	slots []slot
	// last is the number of the newest task, from 1. No task up to dropped is kept.
	last, dropped atomic.Uint64
	bytes         atomic.Int64
	// salt keeps IDs from repeating after a restart, and from telling how many tasks others have run.
	salt   string
	closed chan struct{}
}

type slot struct {
	mu sync.Mutex
	// number is 0 if the slot is empty.
	number uint64
	task   Task
}

func newHistory(config spicepod.TaskHistory) *History {
	h := &History{TaskHistory: config, salt: rand.Text(), closed: make(chan struct{})}
	if !config.Disabled {
		h.slots = make([]slot, MaxTasks)
		go h.expire()
	}
	return h
}

func (h *History) close() {
	select {
	case <-h.closed:
	default:
		close(h.closed)
	}
}

// Add keeps a copy of a task, with its texts cut to MaxTextBytes.
func (h *History) Add(t *Task) {
	if h.Disabled {
		return
	}
	t.Input, t.Output, t.Error = cut(t.Input), cut(t.Output), cut(t.Error)
	number := h.last.Add(1)
	s := &h.slots[number%MaxTasks]
	s.mu.Lock()
	growth := t.textBytes() - s.task.textBytes()
	s.number, s.task = number, *t
	s.mu.Unlock()
	if growth != 0 && h.bytes.Add(growth) > MaxHistoryBytes {
		h.shrink(number)
	}
}

// shrink drops the oldest tasks until the texts fit.
func (h *History) shrink(newest uint64) {
	for h.bytes.Load() > MaxHistoryBytes {
		dropped := h.dropped.Load()
		oldest := max(dropped, newest-min(newest, MaxTasks)) + 1
		if oldest >= newest {
			return
		} else if h.dropped.CompareAndSwap(dropped, oldest) {
			h.dropIf(&h.slots[oldest%MaxTasks], func(s *slot) bool { return s.number <= oldest })
		}
	}
}

func (h *History) dropIf(s *slot, isOld func(*slot) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.number != 0 && isOld(s) {
		h.bytes.Add(-s.task.textBytes())
		s.number, s.task = 0, Task{}
	}
}

func (h *History) isExpired(t *Task, now time.Time) bool {
	return now.Sub(t.Start)-t.Duration > h.Retention()
}

// expire frees the tasks that are past the retention period. Readers skip them before that.
func (h *History) expire() {
	ticker := time.NewTicker(h.CheckInterval())
	defer ticker.Stop()
	for {
		select {
		case <-h.closed:
			return
		case now := <-ticker.C:
			for i := range h.slots {
				h.dropIf(&h.slots[i], func(s *slot) bool { return h.isExpired(&s.task, now) })
			}
		}
	}
}

// Entry is a task as it is read. Its Input is empty.
type Entry struct {
	Task
	input, salt string
	number      uint64
}

// Entries returns the tasks of some owners, in the order in which they ended.
func (h *History) Entries(isShown func(*Owner) bool) (entries []*Entry) {
	now := time.Now()
	for i := range h.slots {
		s := &h.slots[i]
		s.mu.Lock()
		if s.number != 0 && !h.isExpired(&s.task, now) && isShown(s.task.Owner) {
			e := &Entry{Task: s.task, input: s.task.Input, salt: h.salt, number: s.number}
			e.Input, e.Error, e.Output = "", valid(e.Error), valid(e.Output)
			entries = append(entries, e)
		}
		s.mu.Unlock()
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.number, b.number) })
	return entries
}

// ShownInput returns the input without its passwords.
func (e *Entry) ShownInput() string { return shown(e.input) }

// IDs returns the task's trace and span, in the form of W3C Trace Context.
func (e *Entry) IDs() (trace, span string) {
	sum := sha256.Sum256(fmt.Append(nil, e.salt, e.number))
	return hex.EncodeToString(sum[:16]), hex.EncodeToString(sum[16:24])
}
