package exec

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"pimento/engine/exec/hashtable"
	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/memory"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// tableBytesPerRow is what a join's table takes for each row.
const tableBytesPerRow = 24

// builtSide is a join's right rows, or one partition of them, ready to be probed.
type builtSide struct {
	*hashJoin
	rows  *vector.Batch
	table *hashtable.JoinTable
	// matched has a bit for each row, if the join's kind needs to know.
	matched []atomic.Uint32
	// listed holds the values of each key, if they are few and scans have been told of them.
	listed [][]vector.Value
	held   memory.Reservation
}

// withCodes narrows s to the given columns and adds one that holds each row's
// code, or NULL if its key can match nothing.
func (j *hashJoin) withCodes(s *stream, keyExprs []*expr.Expr, columns []expr.ColumnID) *stream {
	input := s.columns
	positions := positionsOf(columns, input)
	return s.then(append(slices.Clip(columns), 0), func(next push) push {
		keys, coder := j.run.newEvaluator(keyExprs, input), j.newCoder()
		var out vector.Batch
		var codes vector.Vector
		return func(batch *vector.Batch) error {
			values, err := keys.Eval(batch)
			if err != nil {
				return err
			}
			vector.Borrow(&codes, vector.Int64, coder.Codes(values.Columns, batch.Rows))
			if j.hasNullKey(values) {
				for row := range batch.Rows {
					if anyNull(values, row) {
						codes.SetNull(row)
					}
				}
			}
			pickColumns(&out, batch, positions)
			out.Columns = append(out.Columns, &codes)
			return next(&out)
		}
	})
}

// buildPart is the right rows that one worker met, with their codes as the last column.
type buildPart struct {
	// pieces have them in order. Each has pieceRows, so that none is copied to grow, unless there are strings, which copying would move too.
	pieces []*vector.Batch
	// rows counts them all, and fullSize is that of all pieces but the last.
	rows, fullSize int
	held           memory.Reservation
	writer         *codedWriter
}

const pieceRows = 1 << 18

// add returns the memory that the rows will need.
func (p *buildPart) add(batch *vector.Batch) int {
	if n := len(p.pieces); n == 0 {
		p.pieces = append(p.pieces, &vector.Batch{})
	} else if last := p.pieces[n-1]; last.Rows+batch.Rows > pieceRows && !slices.ContainsFunc(last.Columns, func(v *vector.Vector) bool { return v.Kind.HasViews() }) {
		next := &vector.Batch{}
		for _, column := range last.Columns {
			next.Columns = append(next.Columns, vector.New(min(column.Kind, vector.Decimal64)))
			next.Columns[len(next.Columns)-1].Reserve(pieceRows)
		}
		p.pieces, p.fullSize = append(p.pieces, next), p.fullSize+last.Size()
	}
	last := p.pieces[len(p.pieces)-1]
	last.Append(batch)
	p.rows += batch.Rows
	return p.fullSize + last.Size() + tableBytesPerRow*p.rows
}

// build takes in a stream from withCodes. It returns the rows in a table or,
// if they are too many, in partitions.
func (j *hashJoin) build(s *stream, depth int) (*builtSide, *spill.Partitions, error) {
	r := j.run
	var overflowed atomic.Bool
	partitions := sync.OnceValue(func() *spill.Partitions { return r.spill.NewPartitions(depth) })
	parts := make([]*buildPart, r.workers)
	err := r.parallel(s, func(worker int) push {
		part := &buildPart{held: r.memory.Reserve()}
		parts[worker] = part
		return func(batch *vector.Batch) error {
			if overflowed.Load() {
				return part.spill(partitions(), batch)
			}
			size := part.add(batch)
			// Rows that all have one code cannot be divided.
			if depth == spill.MaxDepth || len(j.keys.Left) == 0 {
				return part.held.Hold(size, "the rows of a join that share a key")
			}
			if part.held.ShouldSpill(size) {
				overflowed.Store(true)
			}
			return nil
		}
	})
	parts = slices.DeleteFunc(parts, func(p *buildPart) bool { return p == nil })
	if err != nil {
		return nil, nil, err
	}
	if !overflowed.Load() {
		side, err := j.index(parts)
		return side, nil, err
	}
	return nil, partitions(), r.each(len(parts), func(i int) error {
		if err := parts[i].spill(partitions(), &vector.Batch{}); err != nil {
			return err
		}
		return parts[i].writer.Flush()
	})
}

// spill writes batch, after the rows that the part still holds.
func (p *buildPart) spill(partitions *spill.Partitions, batch *vector.Batch) error {
	if p.writer == nil {
		p.writer = &codedWriter{Writer: partitions.NewWriter()}
		for _, piece := range p.pieces {
			if err := eachBatch(piece, p.writer.push); err != nil {
				return err
			}
		}
		p.pieces = nil
		p.held.Release()
	}
	return eachBatch(batch, p.writer.push)
}

// codedWriter partitions batches from withCodes.
type codedWriter struct {
	*spill.Writer
	hashes []uint64
	// unmatchable spreads the rows without a code evenly.
	unmatchable int64
}

func (w *codedWriter) push(batch *vector.Batch) error {
	codes := batch.Columns[len(batch.Columns)-1]
	w.hashes = vector.Resize(w.hashes, batch.Rows)
	for row, code := range vector.Values[int64](codes) {
		if codes.IsNull(row) {
			w.unmatchable++
			code = w.unmatchable
		}
		w.hashes[row] = hashtable.HashCode(code)
	}
	return w.Write(batch, vector.Identity(batch.Rows), w.hashes)
}

func (j *hashJoin) index(parts []*buildPart) (*builtSide, error) {
	r := j.run
	side := &builtSide{hashJoin: j, rows: r.newBatch(j.rightKept), held: r.memory.Reserve()}
	codes, matchable := vector.New(vector.Int64), []uint32(nil)
	if parts = slices.DeleteFunc(parts, func(p *buildPart) bool { return p.rows == 0 }); len(parts) > 0 {
		all, numbers, err := r.concatenate(parts)
		if matchable = numbers; err != nil {
			return nil, err
		}
		side.rows, codes = &vector.Batch{Columns: all.Columns[:len(j.rightKept)], Rows: all.Rows}, all.Columns[len(j.rightKept)]
		side.held.Record(all.Size() + tableBytesPerRow*all.Rows)
	}
	if codes.Valid != nil {
		matchable = codes.Valid.Select(codes.Len(), nil)
	}
	if kind := j.node.Kind; kind.KeepsUnmatchedRight() || kind == plan.RightSemiJoin {
		side.matched = make([]atomic.Uint32, side.rows.Rows/32+1)
	}
	return side, r.withWorkers(func(parallel func(int, func(int))) {
		side.table = hashtable.NewJoinTable(vector.Values[int64](codes), matchable, r.workers, parallel)
	})
}

// concatenate moves the parts' rows into one batch, and releases their reservations. It also lists the rows' numbers.
func (r *run) concatenate(parts []*buildPart) (_ *vector.Batch, numbers []uint32, err error) {
	var pieces []*vector.Batch
	rows := 0
	for _, part := range parts {
		part.held.Release()
		pieces, rows, part.pieces = append(pieces, part.pieces...), rows+part.rows, nil
	}
	all := pieces[0]
	if all.Rows = rows; rows >= math.MaxInt32 {
		return nil, nil, pgerror.New(pgerror.ProgramLimitExceeded, "the smaller side of a join has more than %d rows", math.MaxInt32)
	} else if len(pieces) == 1 {
		return all, vector.Identity(rows), nil
	}
	err = r.each(len(all.Columns)+1, func(column int) error {
		if column == len(all.Columns) {
			numbers = vector.Identity(rows)
			return nil
		}
		all.Columns[column].Reserve(rows - all.Columns[column].Len())
		for _, piece := range pieces[1:] {
			all.Columns[column].Append(piece.Columns[column])
			piece.Columns[column] = nil
		}
		return nil
	})
	return all, numbers, err
}

func (s *builtSide) isMatched(row uint32) bool { return s.matched[row>>5].Load()>>(row&31)&1 != 0 }

func (s *builtSide) markMatched(rows []uint32) {
	for _, row := range rows {
		if !s.isMatched(row) {
			s.matched[row>>5].Or(1 << (row & 31))
		}
	}
}

// remaining is the right rows that the join returns once every left row has been seen.
func (s *builtSide) remaining() (source, error) {
	positions, wantMatched := positionsOf(s.rightOut, s.rightKept), s.node.Kind == plan.RightSemiJoin
	return rangeSource(s.rows.Rows, func() func(from, to int) (*vector.Batch, error) {
		var rows []uint32
		var picked, right, out vector.Batch
		pickColumns(&picked, s.rows, positions)
		return func(from, to int) (*vector.Batch, error) {
			rows = rows[:0]
			for row := uint32(from); row < uint32(to); row++ {
				if s.isMatched(row) == wantMatched {
					rows = append(rows, row)
				}
			}
			right.Gather(&picked, rows)
			return sideBySide(&out, s.run.nulls(s.leftOut, len(rows)), &right), nil
		}
	}), nil
}
