package exec

import (
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// likelyRows is how far into an ordering SKIP LOCKED under a limit looks before it sorts all rows.
const likelyRows = 1024

// locker passes on the rows whose locks it gets.
type locker struct {
	run   *run
	node  *plan.LockRows
	emit  push
	rowID []int
	// oneByOne is set if a limit may stop the stream, as the rows past it must stay free.
	oneByOne  bool
	addresses []int64
	row       vector.Batch
}

func (r *run) lockRows(n *plan.LockRows) (*stream, error) {
	columns := n.Columns()
	return serialStream(columns, func(emit push) error {
		l := &locker{run: r, node: n, emit: emit, rowID: positionsOf(n.RowIDs(), columns)}
		plan.Walk(r.root, func(n plan.Node) {
			_, isLimit := n.(*plan.Limit)
			l.oneByOne = l.oneByOne || isLimit
		})
		if sort, ok := n.Input.(*plan.Sort); ok && l.oneByOne && n.Skips() && plan.OnlyScan(sort.Input) != nil && r.Profile == nil {
			return l.drainQueue(sort)
		}
		return l.drain(n.Input, l.push)
	}), nil
}

func (l *locker) drain(input plan.Node, consume push) error {
	s, err := l.run.stream(input)
	if err != nil {
		return err
	}
	return l.run.ordered(s.pick(l.node.Columns()), consume)
}

// drainQueue takes a table's rows in order. The free ones are likely near the head, which is cheap to find.
func (l *locker) drainQueue(sort *plan.Sort) error {
	seen := map[int64]bool{}
	consume := func(batch *vector.Batch) error {
		for row := range batch.Rows {
			if address := slot[int64](batch.Columns[l.rowID[0]], row); !seen[address] {
				if len(seen) < likelyRows {
					seen[address] = true
				}
				if err := l.pushRow(batch, row); err != nil {
					return err
				}
			}
		}
		return nil
	}
	head := &plan.Sort{Input: sort.Input, Keys: sort.Keys, Bounds: []*expr.Expr{expr.Int8(likelyRows)}}
	if err := l.drain(&plan.Limit{Input: head, Count: head.Bounds[0]}, consume); err != nil || len(seen) < likelyRows {
		return err
	}
	return l.drain(sort, consume)
}

func (l *locker) push(batch *vector.Batch) error {
	if !l.oneByOne && (len(l.node.Marks) == 1 || !l.node.Skips()) {
		if locked, err := l.lock(batch); err != nil {
			return err
		} else if locked {
			return l.emit(batch)
		}
	}
	for row := range batch.Rows {
		if err := l.pushRow(batch, row); err != nil {
			return err
		}
	}
	return nil
}

func (l *locker) pushRow(batch *vector.Batch, row int) error {
	l.row.Slice(batch, row, row+1)
	if locked, err := l.lock(&l.row); !locked {
		return err
	}
	return l.emit(&l.row)
}

// lock reports false if one of the rows is to be skipped.
func (l *locker) lock(batch *vector.Batch) (bool, error) {
	if err := l.run.cancelled(); err != nil {
		return false, err
	}
	for i, mark := range l.node.Marks {
		l.addresses = l.addresses[:0]
		for row := range batch.Rows {
			l.addresses = append(l.addresses, slot[int64](batch.Columns[l.rowID[i]], row))
		}
		contents, err := l.run.Catalog.Contents(mark.Table)
		if err != nil {
			return false, err
		}
		if locked, err := l.run.LockRows(mark, contents, l.addresses); !locked {
			return false, err
		}
	}
	return true, nil
}
