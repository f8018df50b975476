package exec

import (
	"bytes"
	"errors"
	"math"

	"pimento/engine/exec/rowsort"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// bound evaluates a LIMIT or an OFFSET. NULL is the same as its absence.
func (r *run) bound(e *expr.Expr, absent int64) (int64, error) {
	if e == nil {
		return absent, nil
	}
	value, err := r.evaluate(e)
	if err != nil || value.IsNull() {
		return absent, err
	}
	return value.Int(), nil
}

func (r *run) limit(n *plan.Limit) (*stream, error) {
	skip, err := r.bound(n.Offset, 0)
	if err != nil {
		return nil, err
	}
	if skip < 0 {
		return nil, pgerror.New(pgerror.InvalidRowCountInOffset, "OFFSET must not be negative")
	}
	left, err := r.bound(n.Count, math.MaxInt64)
	switch {
	case err != nil:
		return nil, err
	case left < 0:
		return nil, pgerror.New(pgerror.InvalidRowCountInLimit, "LIMIT must not be negative")
	case left == 0:
		return &stream{columns: n.Columns()}, nil
	}
	s, err := r.stream(n.Input)
	if err != nil {
		return nil, err
	}
	ties := runDetector{keys: r.equalityKeys(n.Ties, s.columns)}
	return serialStream(s.columns, func(emit push) error {
		var part vector.Batch
		return r.untilEnough(s, func(batch *vector.Batch) (bool, error) {
			from := int(min(skip, int64(batch.Rows)))
			to := from + int(min(left, int64(batch.Rows-from)))
			skip, left = skip-int64(from), left-int64(to-from)
			enough := left == 0
			if enough && len(ties.keys) > 0 {
				if to > from {
					ties.startsRun(batch, to-1)
				}
				for to < batch.Rows && !ties.startsRun(batch, to) {
					to++
				}
				enough = to < batch.Rows
			}
			if from == to {
				return enough, nil
			}
			part.Slice(batch, from, to)
			return enough, emit(&part)
		})
	}), nil
}

// untilEnough drains s in order until consume reports that it has had enough.
func (r *run) untilEnough(s *stream, consume func(*vector.Batch) (bool, error)) error {
	// The error is this call's own, so that it passes through the limits inside s.
	errEnough := errors.New("enough rows")
	err := r.ordered(s, func(batch *vector.Batch) error {
		enough, err := consume(batch)
		if enough && err == nil {
			return errEnough
		}
		return err
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// runDetector finds where the keys of consecutive rows change.
type runDetector struct {
	keys          []rowsort.Key
	last, current []byte
}

func (r *run) equalityKeys(keys, columns []expr.ColumnID) []rowsort.Key {
	order := make([]plan.SortKey, len(keys))
	for i, id := range keys {
		order[i].Column = id
	}
	return r.sortKeys(order, columns)
}

// startsRun reports whether a row differs from the one that it was last given.
func (d *runDetector) startsRun(batch *vector.Batch, row int) bool {
	// The leading byte makes the first row differ even if there are no keys.
	d.last, d.current = d.current, rowsort.AppendKey(append(d.last[:0], 0), d.keys, batch, row)
	return !bytes.Equal(d.last, d.current)
}

func (r *run) firstOfRun(n *plan.FirstOfRun) (*stream, error) {
	s, err := r.stream(n.Input)
	if err != nil {
		return nil, err
	}
	runs := runDetector{keys: r.equalityKeys(n.Keys, s.columns)}
	return serialStream(s.columns, func(emit push) error {
		var firsts []uint32
		var kept vector.Batch
		return r.ordered(s, func(batch *vector.Batch) error {
			firsts = firsts[:0]
			for row := range batch.Rows {
				if runs.startsRun(batch, row) {
					firsts = append(firsts, uint32(row))
				}
			}
			return pushRows(emit, batch, firsts, &kept)
		})
	}), nil
}
