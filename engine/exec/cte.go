package exec

import (
	"iter"
	"sync"

	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

func (r *run) with(n *plan.With) (*stream, error) {
	if n.Runs == plan.WhenRead && plan.Contains(n.Definition, plan.Is[*plan.Recursion]) {
		return r.withLazy(n)
	}
	load := sync.OnceValues(func() (*sharedRows, error) { return r.materialize(n.Definition) })
	r.define(n.ID, func() (*stream, error) {
		rows, err := load()
		if err != nil {
			return nil, err
		}
		return rows.stream(), nil
	})
	if n.Runs == plan.BeforeBody {
		if _, err := load(); err != nil {
			return nil, err
		}
	}
	s, err := r.stream(n.Body)
	if err == nil && n.Runs == plan.AfterBody {
		s.stages = append(s.stages, stage{open: func() (source, error) {
			_, err := load()
			return source{}, err
		}})
	}
	return s, err
}

func (r *run) define(id int, open func() (*stream, error)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctes == nil {
		r.ctes = map[int]func() (*stream, error){}
	}
	r.ctes[id] = open
}

func (r *run) cteRef(n *plan.CTERef) (*stream, error) {
	for owner := r; owner != nil; owner = owner.parent {
		owner.mu.Lock()
		open := owner.ctes[n.ID]
		owner.mu.Unlock()
		if open == nil {
			continue
		}
		s, err := open()
		if err != nil {
			return nil, err
		}
		s = s.pick(n.Source)
		s.columns = n.Output
		return s, nil
	}
	return nil, pgerror.Internal("WITH query %q is out of reach", n.Name)
}

// A lazy query that has given many rows runs ahead of its readers by this share of them, so that its batches fill.
const (
	minRowsToRunAhead = 1024
	runAheadShare     = 8
)

// lazyRows is the rows of a query that may have no end. It runs only as far as they are read.
type lazyRows struct {
	mu    sync.Mutex
	queue spill.Queue
	rows  int
	pull  func() (*vector.Batch, bool)
	stop  func()
	// err is how the query ended. A reader meets it after the last row.
	err error
}

func (r *run) withLazy(n *plan.With) (*stream, error) {
	l := &lazyRows{queue: spill.Queue{Space: &r.spill, Held: r.memory.Reserve()}}
	columns := n.Definition.Columns()
	l.pull, l.stop = iter.Pull(func(yield func(*vector.Batch) bool) {
		var s *stream
		if s, l.err = r.stream(n.Definition); l.err == nil {
			l.err = r.untilEnough(s.pick(columns), func(batch *vector.Batch) (bool, error) { return !yield(batch), nil })
		}
	})
	r.lazy.Store(l, nil)
	r.define(n.ID, func() (*stream, error) { return serialStream(columns, l.replay), nil })
	s, err := r.stream(n.Body)
	if err != nil {
		return nil, err
	}
	return s.afterwards(func() {
		l.close()
		r.lazy.Delete(l)
	}), nil
}

// closeLazy ends the lazy queries whose readers were never drained.
func (r *statementRun) closeLazy() {
	r.lazy.Range(func(l, _ any) bool {
		l.(*lazyRows).close()
		return true
	})
}

func (l *lazyRows) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stop()
	l.queue.Close()
}

func (l *lazyRows) replay(emit push) error {
	for i := 0; ; i++ {
		batch, err := l.read(i)
		if batch == nil || err != nil {
			return err
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
}

// read returns batch i, or nil after the last.
func (l *lazyRows) read(i int) (*vector.Batch, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i < l.queue.Len() {
		return l.queue.Read(i)
	}
	wanted := 1
	if l.rows >= minRowsToRunAhead {
		wanted = min(l.rows/runAheadShare, vector.BatchRows)
	}
	var gathered vector.Batch
	for gathered.Rows < wanted {
		batch, ok := l.pull()
		if !ok {
			break
		}
		gathered.Append(batch)
	}
	if l.rows += gathered.Rows; gathered.Rows == 0 {
		return nil, l.err
	}
	if err := eachBatch(&gathered, l.queue.Push); err != nil {
		return nil, err
	}
	return l.queue.Read(i)
}
