package exec

import (
	"cmp"
	"sync"

	"pimento/engine/exec/hashtable"
	"pimento/engine/exec/spill"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/memory"
	"pimento/sql/vector"
)

const (
	// maxSearchingRounds is how many rounds look their keys up in a table before it is hashed once for all the rest.
	maxSearchingRounds = 16
	// maxSerialBatches is the size of the largest round that is not worth sharing among workers.
	maxSerialBatches = 2
)

// recursion is one run of a Recursion. It returns each row as soon as it has
// it, so a consumer that has had enough ends it.
//
// A round is ordinarily a run of the step. But if the step treats each row on
// its own, one pipeline serves any number of small rounds: its source moves on
// to the rows that its sink has just been given.
type recursion struct {
	run        *run
	node       *plan.Recursion
	emit       push
	last, next *generation
	rounds     int
	isLinear   bool
	// seen is nil for UNION ALL.
	seen  *hashtable.Groups
	held  memory.Reservation
	fresh vector.Batch
	joins map[*plan.Join]*steadyJoin
}

// generation is the rows of one round: whole batches, and then the rest.
type generation struct {
	full spill.Queue
	tail vector.Batch
}

// steadyJoin is a join in the step of which one side is the same in every round.
type steadyJoin struct {
	// node has that side on the right.
	node *plan.Join
	// from is the first round that does not run the join as it was planned.
	from int
	// build gives nil if the rows do not fit in memory.
	build func() (*builtSide, error)
	built *builtSide
}

func (r *run) recursion(n *plan.Recursion) *stream {
	return serialStream(n.Output, func(emit push) error {
		c := &recursion{run: r, node: n, emit: emit, last: r.newGeneration(), next: r.newGeneration(), held: r.memory.Reserve()}
		defer c.close()
		if n.Distinct {
			c.seen = hashtable.NewGroups(r.columns.Types(n.Output))
		}
		c.survey()
		if err := c.take(r, n.Seed, n.SeedColumns); err != nil {
			return err
		}
		for c.advance() {
			round := r.sibling()
			round.round, round.ctes = c, map[int]func() (*stream, error){n.ID: c.lastRound}
			if err := c.take(round, n.Step, n.StepColumns); err != nil {
				return err
			}
		}
		return nil
	})
}

// sibling returns a run with r's parameters and workers, and no state of its own yet.
func (r *run) sibling() *run {
	return &run{statementRun: r.statementRun, workers: r.workers, parent: r, outer: r.outer}
}

func (r *run) newGeneration() *generation {
	return &generation{full: spill.Queue{Space: &r.spill, Held: r.memory.Reserve()}}
}

func (c *recursion) close() {
	c.last.full.Close()
	c.next.full.Close()
	c.held.Release()
	for _, j := range c.joins {
		if j.built != nil {
			j.built.held.Release()
		}
	}
}

func (c *recursion) take(r *run, n plan.Node, columns []expr.ColumnID) error {
	s, err := r.stream(n)
	if err != nil {
		return err
	}
	return r.ordered(s.pick(columns), func(batch *vector.Batch) error {
		if c.seen == nil {
			return c.add(batch)
		}
		_, added := c.seen.Add(batch)
		if err := c.held.Hold(c.seen.Size(), "the rows of a recursive UNION"); err != nil {
			return err
		}
		return pushRows(c.add, batch, added, &c.fresh)
	})
}

func (c *recursion) add(batch *vector.Batch) error {
	g := c.next
	if g.tail.Rows+batch.Rows > vector.BatchRows {
		if err := g.full.Push(&g.tail); err != nil {
			return err
		}
		g.tail.Reset()
	}
	g.tail.Append(batch)
	return c.emit(batch)
}

// advance starts the next round, and reports whether it has any rows to read.
func (c *recursion) advance() bool {
	c.last, c.next = c.next, c.last
	c.next.full.Close()
	c.next.tail.Reset()
	c.rounds++
	return c.last.tail.Rows > 0
}

func (g *generation) batches() int { return g.full.Len() + 1 }

func (g *generation) read(i int) (*vector.Batch, error) {
	if i < g.full.Len() {
		return g.full.Read(i)
	}
	return &g.tail, nil
}

func (c *recursion) lastRound() (*stream, error) {
	if !c.isLinear || c.last.batches() > maxSerialBatches {
		return batchStream(c.node.Output, c.last.batches(), c.last.read), nil
	}
	return serialStream(c.node.Output, func(emit push) error {
		for {
			if err := c.last.full.Replay(emit); err != nil {
				return err
			}
			if err := cmp.Or(emit(&c.last.tail), c.run.cancelled()); err != nil {
				return err
			}
			if c.next.tail.Rows == 0 || c.next.batches() > maxSerialBatches {
				return nil
			}
			c.advance()
		}
	}), nil
}

// survey follows the step down to where it reads the last round.
func (c *recursion) survey() {
	varying := map[int]bool{c.node.ID: true}
	plan.Walk(c.node.Step, func(n plan.Node) {
		if with, ok := n.(*plan.With); ok {
			varying[with.ID] = true
		}
	})
	varies := func(n plan.Node) bool {
		return plan.Contains(n, func(n plan.Node) bool {
			ref, ok := n.(*plan.CTERef)
			return ok && varying[ref.ID]
		})
	}
	c.isLinear, c.joins = true, map[*plan.Join]*steadyJoin{}
	var follow func(plan.Node)
	follow = func(n plan.Node) {
		inputs := n.Inputs()
		switch n := n.(type) {
		case *plan.CTERef, *plan.Filter, *plan.Project, *plan.Expand:
		case *plan.Apply:
			c.isLinear, inputs = c.isLinear && !varies(n.Right), inputs[:1]
		case *plan.Join:
			c.isLinear = c.addJoin(n, varies(n.Left), varies(n.Right)) && c.isLinear
		default:
			c.isLinear = false
		}
		for _, input := range inputs {
			if varies(input) {
				follow(input)
			}
		}
	}
	follow(c.node.Step)
}

// streamedKinds gives, for the kinds of join that can treat each right row on its own, the kind with the sides swapped.
var streamedKinds = map[plan.JoinKind]plan.JoinKind{
	plan.InnerJoin: plan.InnerJoin, plan.RightJoin: plan.LeftJoin, plan.RightSemiJoin: plan.SemiJoin, plan.RightAntiJoin: plan.AntiJoin,
}

// addJoin notes a join whose steady side can be built once, and reports whether n is one.
func (c *recursion) addJoin(n *plan.Join, leftVaries, rightVaries bool) bool {
	j := &steadyJoin{node: n}
	if kind, ok := streamedKinds[n.Kind]; ok && rightVaries && !leftVaries {
		j.node = &plan.Join{Kind: kind, Left: n.Right, Right: n.Left, On: n.On}
		if plan.OnlyScan(n.Left) != nil {
			j.from = maxSearchingRounds
		}
	} else if rightVaries || n.Kind.KeepsUnmatchedRight() || n.Kind == plan.RightSemiJoin {
		return false
	}
	if plan.Volatility(j.node.Right) == function.Volatile || plan.ReadsCTE(&plan.Filter{Input: &plan.Values{}, Conditions: n.On}) {
		return false
	}
	c.joins[n] = j
	return true
}

// join returns the rows of a join in the step, or nil if this round must run it as planned.
func (c *recursion) join(round *run, n *plan.Join, wanted expr.ColumnSet) (*stream, error) {
	steady := c.joins[n]
	if steady == nil || c.rounds < steady.from {
		return nil, nil
	}
	if steady.build == nil {
		steady.build = sync.OnceValues(func() (*builtSide, error) {
			// A run of its own keeps this round's key filters away from the scans.
			j := c.run.sibling().newHashJoin(steady.node, wanted)
			side, _, err := j.buildRight()
			steady.built = side
			return side, err
		})
	}
	side, err := steady.build()
	if side == nil || err != nil {
		return nil, err
	}
	left, err := round.streamFor(side.node.Left, side.reads(side.keys.Left, side.leftOut))
	if err != nil {
		return nil, err
	}
	columns := left.columns
	return left.then(side.output, func(next push) push { return side.newProber(columns, next).push }), nil
}
