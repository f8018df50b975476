package exec

import (
	"slices"

	"pimento/engine/exec/hashtable"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// prober is one worker's instance of a join's streaming side. For each batch it
// finds the pairs of rows with equal codes, a batch's worth at a time and in
// the left rows' order, and hands those that pass the residual to the join's kind.
type prober struct {
	*builtSide
	next     push
	keyExprs *expr.List
	coder    *hashtable.Coder
	tester   *expr.Program
	// tested assembles the residual's columns, and output the join's.
	tested, output pairing
	// anyMatch is set if one match settles a left row.
	anyMatch bool

	batch             *vector.Batch
	positions, firsts []uint32
	lefts, rights     []uint32
	// hasMatch marks the left rows of the batch that have one, for the kinds that return no pairs.
	hasMatch []bool
	// An outer join has returned the left rows before nextLeft, or holds them in outerLefts.
	nextLeft                uint32
	outerLefts, outerRights []uint32
	mark                    vector.Vector
}

// pairing gathers some columns of each side for a list of pairs.
type pairing struct {
	columns         []expr.ColumnID
	leftAt, rightAt []int
	gathered        []vector.Vector
	out             vector.Batch
	scratch         []uint32
}

func newPairing(wanted expr.ColumnSet, left, right []expr.ColumnID) pairing {
	var p pairing
	side := func(columns []expr.ColumnID) (positions []int) {
		for i, id := range columns {
			if wanted.Has(id) {
				p.columns, positions = append(p.columns, id), append(positions, i)
			}
		}
		return positions
	}
	p.leftAt = side(left)
	p.rightAt = side(right)
	p.gathered = make([]vector.Vector, len(p.columns))
	return p
}

// gather takes nil lefts to mean every left row once. If outer, rights may hold vector.NoRow.
func (p *pairing) gather(left, right *vector.Batch, lefts, rights []uint32, outer bool) *vector.Batch {
	p.out.Columns, p.out.Rows = p.out.Columns[:0], len(lefts)
	if lefts == nil {
		p.out.Rows = left.Rows
	}
	for i, position := range p.leftAt {
		column := left.Columns[position]
		if lefts != nil {
			p.gathered[i].Gather(column, lefts)
			column = &p.gathered[i]
		}
		p.out.Columns = append(p.out.Columns, column)
	}
	for i, position := range p.rightAt {
		column := &p.gathered[len(p.leftAt)+i]
		if outer {
			p.scratch = vector.Resize(p.scratch, len(rights))
			column.GatherOuter(right.Columns[position], rights, p.scratch)
		} else {
			column.Gather(right.Columns[position], rights)
		}
		p.out.Columns = append(p.out.Columns, column)
	}
	return &p.out
}

func (s *builtSide) newProber(left []expr.ColumnID, next push) *prober {
	p := &prober{builtSide: s, next: next, keyExprs: s.run.newEvaluator(s.keys.Left, left), coder: s.newCoder()}
	p.output = pairing{leftAt: positionsOf(s.leftOut, left), gathered: make([]vector.Vector, len(s.leftOut)+len(s.rightOut))}
	switch s.node.Kind {
	case plan.SemiJoin, plan.AntiJoin, plan.MarkJoin:
		p.anyMatch = true
	default:
		p.output.rightAt = positionsOf(s.rightOut, s.rightKept)
	}
	if s.residual != nil {
		p.tested = newPairing(s.residual.Columns(), left, s.rightKept)
		p.tester = expr.Compile(s.residual, s.run.scope(p.tested.columns))
	}
	return p
}

func (p *prober) push(batch *vector.Batch) error {
	p.batch, p.nextLeft = batch, 0
	if p.anyMatch {
		p.hasMatch = vector.Resize(p.hasMatch, batch.Rows)
		clear(p.hasMatch)
	}
	if p.rows.Rows > 0 {
		if err := p.findPairs(); err != nil {
			return err
		}
	}
	return p.finishBatch()
}

func (p *prober) findPairs() error {
	keys, err := p.keyExprs.Eval(p.batch)
	if err != nil {
		return err
	}
	rows := p.batch.Rows
	p.positions, p.firsts = p.table.Find(p.coder.Codes(keys.Columns, rows), vector.Resize(p.positions, rows), vector.Resize(p.firsts, rows))
	if p.hasNullKey(keys) {
		kept := 0
		for i, row := range p.positions {
			if p.positions[kept], p.firsts[kept] = row, p.firsts[i]; !anyNull(keys, int(row)) {
				kept++
			}
		}
		p.positions, p.firsts = p.positions[:kept], p.firsts[:kept]
	}
	if p.table.Unique || p.anyMatch && p.tester == nil {
		return p.candidates(p.positions, p.firsts, true)
	}
	return p.followChains()
}

func (p *prober) followChains() error {
	lefts, rights := p.lefts[:0], p.rights[:0]
	defer func() { p.lefts, p.rights = lefts, rights }()
	// Without a residual, a chain's rows are all matched at once.
	skipMatched := p.tester == nil && (p.node.Kind == plan.RightSemiJoin || p.node.Kind == plan.RightAntiJoin)
	for i, left := range p.positions {
		if skipMatched && p.isMatched(p.firsts[i]) {
			continue
		}
		for right := p.firsts[i]; right != vector.NoRow; right = p.table.Next(right) {
			if lefts, rights = append(lefts, left), append(rights, right); len(lefts) < vector.BatchRows {
				continue
			}
			if err := p.candidates(lefts, rights, false); err != nil {
				return err
			}
			if lefts, rights = lefts[:0], rights[:0]; p.anyMatch && p.hasMatch[left] {
				break
			}
		}
	}
	return p.candidates(lefts, rights, false)
}

// candidates takes pairs with equal codes, which it may overwrite. distinct says that no left row repeats.
func (p *prober) candidates(lefts, rights []uint32, distinct bool) error {
	if err := p.run.cancelled(); err != nil || len(lefts) == 0 {
		return err
	}
	if p.tester != nil {
		passed, err := p.tester.Select(p.tested.gather(p.batch, p.rows, p.orAll(lefts, distinct), rights, false))
		if err != nil || len(passed) == 0 {
			return err
		}
		for i, pair := range passed {
			lefts[i], rights[i] = lefts[pair], rights[pair]
		}
		lefts, rights = lefts[:len(passed)], rights[:len(passed)]
	}
	if p.matched != nil {
		p.markMatched(rights)
	}
	switch p.node.Kind {
	case plan.InnerJoin, plan.RightJoin:
		return p.next(p.output.gather(p.batch, p.rows, p.orAll(lefts, distinct), rights, false))
	case plan.LeftJoin, plan.FullJoin, plan.SingleJoin:
		return p.outerPairs(lefts, rights)
	case plan.SemiJoin, plan.AntiJoin, plan.MarkJoin:
		for _, left := range lefts {
			p.hasMatch[left] = true
		}
	}
	return nil
}

// orAll returns nil in place of a list that names each left row once.
func (p *prober) orAll(lefts []uint32, distinct bool) []uint32 {
	if distinct && len(lefts) == p.batch.Rows {
		return nil
	}
	return lefts
}

// outerPairs queues pairs together with the unmatched left rows between them.
func (p *prober) outerPairs(lefts, rights []uint32) error {
	for i, left := range lefts {
		if left < p.nextLeft && p.node.Kind == plan.SingleJoin {
			return errTooManyRows()
		}
		p.padUpTo(left)
		p.outerLefts, p.outerRights, p.nextLeft = append(p.outerLefts, left), append(p.outerRights, rights[i]), left+1
	}
	if len(p.outerLefts) < vector.BatchRows {
		return nil
	}
	return p.flushOuter()
}

func (p *prober) padUpTo(left uint32) {
	for ; p.nextLeft < left; p.nextLeft++ {
		p.outerLefts, p.outerRights = append(p.outerLefts, p.nextLeft), append(p.outerRights, vector.NoRow)
	}
}

func (p *prober) flushOuter() error {
	lefts, rights := p.outerLefts, p.outerRights
	p.outerLefts, p.outerRights = lefts[:0], rights[:0]
	return eachRange(0, len(lefts), func(from, to int) error {
		outer := slices.Contains(rights[from:to], vector.NoRow)
		return p.next(p.output.gather(p.batch, p.rows, lefts[from:to], rights[from:to], outer))
	})
}

func (p *prober) finishBatch() error {
	switch p.node.Kind {
	case plan.LeftJoin, plan.FullJoin, plan.SingleJoin:
		p.padUpTo(uint32(p.batch.Rows))
		return p.flushOuter()
	case plan.MarkJoin:
		vector.Borrow(&p.mark, vector.Bool, p.hasMatch)
		out := p.output.gather(p.batch, nil, nil, nil, false)
		out.Columns = append(out.Columns, &p.mark)
		return p.next(out)
	case plan.SemiJoin, plan.AntiJoin:
		rows, kept, wanted := vector.Resize(p.positions, p.batch.Rows), 0, p.node.Kind == plan.SemiJoin
		for row, hasMatch := range p.hasMatch {
			if rows[kept] = uint32(row); hasMatch == wanted {
				kept++
			}
		}
		if p.positions = rows; kept > 0 {
			return p.next(p.output.gather(p.batch, nil, p.orAll(rows[:kept], true), nil, false))
		}
	}
	return nil
}
