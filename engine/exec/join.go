package exec

import (
	"slices"

	"pimento/engine/exec/hashtable"
	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// hashJoin builds a table of its right side and streams its left past it.
// Without equalities all rows share one code, which makes it a nested loop.
// If the right side does not fit in memory, both sides are partitioned by
// code and each pair of partitions is joined in the same way.
type hashJoin struct {
	run  *run
	node *plan.Join
	keys plan.Keys
	// residual is what pairs with equal codes must still satisfy, or nil.
	residual *expr.Expr
	// leftOut and rightOut are the columns that the join returns of each side.
	leftOut, rightOut, output []expr.ColumnID
	// rightKept is rightOut and the right columns that the residual reads.
	rightKept []expr.ColumnID
}

func (r *run) join(n *plan.Join, wanted expr.ColumnSet) (*stream, error) {
	if r.round != nil {
		if s, err := r.round.join(r, n, wanted); s != nil || err != nil {
			return s, err
		}
	}
	j := r.newHashJoin(n, wanted)
	var left *stream
	if n.LeftFirst && len(j.keys.Left) > 0 {
		var err error
		if left, err = j.narrowRight(); err != nil {
			return nil, err
		}
	}
	side, partitions, err := j.buildRight()
	if err != nil {
		return nil, err
	}
	if side != nil && !n.Kind.KeepsUnmatchedLeft() {
		if side.rows.Rows == 0 {
			return &stream{columns: j.output}, nil
		}
		if err := side.publishKeyFilters(); err != nil {
			return nil, err
		}
	}
	if left == nil {
		if left, err = r.streamFor(n.Left, j.reads(j.keys.Left, j.leftOut)); err != nil {
			return nil, err
		}
	}
	if side != nil {
		return side.probe(left), nil
	}
	return j.joinPartitions(j.withCodes(left, j.keys.Left, left.columns), partitions, 0), nil
}

func (j *hashJoin) buildRight() (*builtSide, *spill.Partitions, error) {
	right, err := j.run.streamFor(j.node.Right, j.reads(j.keys.Right, j.rightOut))
	if err != nil {
		return nil, nil, err
	}
	return j.build(j.withCodes(right, j.keys.Right, j.rightKept), 0)
}

// narrowRight reads the left side, hands its keys to the scans on the right, and returns its rows.
// They and the keys count against the budget until the stream has been drained.
func (j *hashJoin) narrowRight() (*stream, error) {
	r := j.run
	rows, err := r.materialize(j.node.Left)
	if err != nil {
		return nil, err
	}
	mirror := r.newHashJoin(&plan.Join{Kind: plan.SemiJoin, Left: j.node.Right, Right: j.node.Left, On: j.keys.Conditions}, nil)
	side, _, err := mirror.build(mirror.withCodes(rows.stream(), mirror.keys.Right, mirror.rightKept), 0)
	left := rows.stream().afterwards(rows.Held.Release)
	if side == nil || err != nil {
		return left, err
	}
	return left.afterwards(side.held.Release), side.publishKeyFilters()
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
		case wanted != nil && !wanted.Has(id) && id != n.Mark:
			continue
		case left.Has(id):
			j.leftOut = append(j.leftOut, id)
		case right.Has(id):
			j.rightOut = append(j.rightOut, id)
		}
		j.output = append(j.output, id)
	}
	kept := j.reads(nil, j.rightOut)
	j.rightKept = slices.DeleteFunc(slices.Clone(n.Right.Columns()), func(id expr.ColumnID) bool { return !kept.Has(id) })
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

// probe returns the join of left with the built rows.
func (s *builtSide) probe(left *stream) *stream {
	columns := left.columns
	left.then(s.output, func(next push) push { return s.newProber(columns, next).push })
	if s.matched != nil {
		left.stages = append(left.stages, stage{open: s.remaining})
	}
	return left.afterwards(s.held.Release)
}

// joinPartitions returns the join of left, a stream from withCodes, with a right side that is on disk.
func (j *hashJoin) joinPartitions(left *stream, rights *spill.Partitions, depth int) *stream {
	r := j.run
	return serialStream(j.output, func(emit push) error {
		lefts, writers := r.spill.NewPartitions(depth), make([]*codedWriter, r.workers)
		err := r.parallel(left, func(worker int) push {
			writers[worker] = &codedWriter{Writer: lefts.NewWriter()}
			return writers[worker].push
		})
		for _, writer := range writers {
			if writer != nil && err == nil {
				err = writer.Flush()
			}
		}
		for i := 0; i < spill.FanOut && err == nil; i++ {
			err = j.joinPartition(fileStream(left.columns, lefts.Files[i]), fileStream(nil, rights.Files[i]), depth+1, emit)
		}
		return err
	})
}

func (j *hashJoin) joinPartition(left, right *stream, depth int, emit push) error {
	side, partitions, err := j.build(right, depth)
	switch {
	case err != nil:
		return err
	case side != nil:
		return j.run.ordered(side.probe(left), emit)
	}
	return j.run.ordered(j.joinPartitions(left, partitions, depth), emit)
}
