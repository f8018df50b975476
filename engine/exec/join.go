package exec

import (
	"math"
	"slices"
	"sync/atomic"

	"pimento/engine/exec/hashtable"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// hashJoin is a join whose right side has been built. Without equalities all
// rows share one code, which makes it a nested loop.
type hashJoin struct {
	run  *run
	node *plan.Join
	keys plan.Keys
	// residual is what pairs with equal codes must still satisfy, or nil.
	residual *expr.Expr
	// leftOut and rightOut are the columns that the join returns of each side.
	leftOut, rightOut []expr.ColumnID
	right             table
	table             *hashtable.JoinTable
	// matched has a bit for each right row, if the join's kind needs to know.
	matched []atomic.Uint32
}

func (r *run) join(n *plan.Join, wanted expr.ColumnSet) (*stream, error) {
	j := r.newHashJoin(n, wanted)
	if err := j.build(); err != nil {
		return nil, err
	}
	output := slices.Concat(j.leftOut, j.rightOut)
	if n.Kind == plan.MarkJoin {
		output = append(output, n.Mark)
	}
	if !n.Kind.KeepsUnmatchedLeft() {
		if j.right.rows.Rows == 0 {
			return &stream{columns: output}, nil
		}
		j.publishKeyFilters()
	}
	s, err := r.streamFor(n.Left, j.reads(j.keys.Left, j.leftOut))
	if err != nil {
		return nil, err
	}
	left := s.columns
	s.then(output, func(next push) push { return j.newProber(left, next).push })
	if j.matched != nil {
		s.stages = append(s.stages, stage{open: j.remainingRight})
	}
	return s, nil
}

func (r *run) newHashJoin(n *plan.Join, wanted expr.ColumnSet) *hashJoin {
	left, right := plan.ColumnSet(n.Left), plan.ColumnSet(n.Right)
	keys, rest := plan.SplitEqualities(n.On, left, right)
	j := &hashJoin{run: r, node: n, keys: keys}
	if !j.newCoder().Exact() {
		rest = slices.Concat(keys.Conditions, rest)
	}
	if len(rest) > 0 {
		j.residual = expr.And(rest...)
	}
	for _, id := range n.Columns() {
		switch {
		case wanted != nil && !wanted.Has(id):
		case left.Has(id):
			j.leftOut = append(j.leftOut, id)
		case right.Has(id):
			j.rightOut = append(j.rightOut, id)
		}
	}
	return j
}

func (j *hashJoin) newCoder() *hashtable.Coder {
	return hashtable.NewCoder(j.keys.Types(), j.keys.NullsMatch)
}

// reads returns the columns of keys, of the residual condition and of output.
func (j *hashJoin) reads(keys []*expr.Expr, output []expr.ColumnID) expr.ColumnSet {
	set := expr.ColumnSet{}
	set.Add(output...)
	for _, key := range keys {
		key.AddColumns(&set)
	}
	if j.residual != nil {
		j.residual.AddColumns(&set)
	}
	return set
}

// buildPart is the right rows that one worker met.
type buildPart struct {
	rows  *vector.Batch
	codes []int64
	// unmatchable lists the rows with a NULL key.
	unmatchable []uint32
}

func (j *hashJoin) build() error {
	r := j.run
	s, err := r.streamFor(j.node.Right, j.reads(j.keys.Right, j.rightOut))
	if err != nil {
		return err
	}
	kept := j.reads(nil, j.rightOut)
	j.right.columns = slices.DeleteFunc(slices.Clone(s.columns), func(id expr.ColumnID) bool { return !kept.Has(id) })
	parts := make([]*buildPart, r.workers)
	err = r.parallel(s, func(worker int) push {
		parts[worker] = &buildPart{rows: r.newBatch(j.right.columns)}
		return j.collector(parts[worker], s.columns)
	})
	if err != nil {
		return err
	}
	all, err := j.concatenate(slices.DeleteFunc(parts, func(p *buildPart) bool { return p == nil }))
	if err != nil {
		return err
	}
	j.right.rows = all.rows
	if kind := j.node.Kind; kind.KeepsUnmatchedRight() || kind == plan.RightSemiJoin {
		j.matched = make([]atomic.Uint32, all.rows.Rows/32+1)
	}
	return r.withWorkers(func(parallel func(int, func(int))) {
		j.table = hashtable.NewJoinTable(all.codes, complement(all.unmatchable, all.rows.Rows), r.workers, parallel)
	})
}

func (j *hashJoin) collector(part *buildPart, columns []expr.ColumnID) push {
	keys, coder, positions := j.run.newEvaluator(j.keys.Right, columns), j.newCoder(), positionsOf(j.right.columns, columns)
	var kept vector.Batch
	return func(batch *vector.Batch) error {
		values, err := keys.eval(batch)
		if err != nil {
			return err
		}
		if j.hasNullKey(values) {
			for row := range batch.Rows {
				if anyNull(values, row) {
					part.unmatchable = append(part.unmatchable, uint32(part.rows.Rows+row))
				}
			}
		}
		part.codes = append(growDoubling(part.codes, batch.Rows), coder.Codes(values.Columns, batch.Rows)...)
		part.rows.Append(pickColumns(&kept, batch, positions))
		return nil
	}
}

// growDoubling makes room for n more items. append alone grows a long slice by a quarter at a time.
func growDoubling[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

func (j *hashJoin) hasNullKey(keys *vector.Batch) bool {
	return !j.keys.NullsMatch && slices.ContainsFunc(keys.Columns, func(v *vector.Vector) bool { return v.Valid != nil })
}

func anyNull(batch *vector.Batch, row int) bool {
	for _, column := range batch.Columns {
		if column.IsNull(row) {
			return true
		}
	}
	return false
}

func (j *hashJoin) concatenate(parts []*buildPart) (*buildPart, error) {
	if len(parts) == 0 {
		return &buildPart{rows: j.run.newBatch(j.right.columns)}, nil
	}
	all, added := parts[0], 0
	for _, part := range parts[1:] {
		for _, row := range part.unmatchable {
			all.unmatchable = append(all.unmatchable, row+uint32(len(all.codes)))
		}
		all.codes, added = append(all.codes, part.codes...), added+len(part.codes)
	}
	if all.rows.Rows += added; all.rows.Rows >= math.MaxInt32 {
		return nil, pgerror.New(pgerror.ProgramLimitExceeded, "the build side of a join has more than %d rows", math.MaxInt32)
	}
	if added == 0 {
		return all, nil
	}
	return all, j.run.each(len(all.rows.Columns), func(column int) error {
		for _, part := range parts[1:] {
			all.rows.Columns[column].Append(part.rows.Columns[column])
		}
		return nil
	})
}

// complement returns the numbers below n that are not in the ascending list.
func complement(list []uint32, n int) []uint32 {
	if len(list) == 0 {
		return vector.Identity(n)
	}
	rest := make([]uint32, 0, n-len(list))
	for row := range uint32(n) {
		if len(list) > 0 && list[0] == row {
			list = list[1:]
		} else {
			rest = append(rest, row)
		}
	}
	return rest
}

func (j *hashJoin) isMatched(row uint32) bool { return j.matched[row>>5].Load()>>(row&31)&1 != 0 }

func (j *hashJoin) markMatched(rows []uint32) {
	for _, row := range rows {
		if !j.isMatched(row) {
			j.matched[row>>5].Or(1 << (row & 31))
		}
	}
}

// remainingRight is the right rows that the join returns once every left row has been seen.
func (j *hashJoin) remainingRight() (source, error) {
	positions, wantMatched := positionsOf(j.rightOut, j.right.columns), j.node.Kind == plan.RightSemiJoin
	return rangeSource(j.right.rows.Rows, func() func(from, to int) (*vector.Batch, error) {
		var rows []uint32
		var picked, right, out vector.Batch
		pickColumns(&picked, j.right.rows, positions)
		return func(from, to int) (*vector.Batch, error) {
			rows = rows[:0]
			for row := uint32(from); row < uint32(to); row++ {
				if j.isMatched(row) == wantMatched {
					rows = append(rows, row)
				}
			}
			right.Gather(&picked, rows)
			return sideBySide(&out, j.run.nulls(j.leftOut, len(rows)), &right), nil
		}
	}), nil
}
