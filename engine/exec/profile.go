package exec

import (
	"sync"
	"time"

	"pimento/engine/exec/spill"
	"pimento/engine/parallel"
	"pimento/planner/explain"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// Profile is the work done by each node of a plan. The zero Profile is ready for a Run.
type Profile struct {
	mu    sync.Mutex
	start time.Time
	spill *spill.Space
	nodes map[plan.Node]*nodeProfile
}

type nodeProfile struct {
	explain.Actual
	// counters holds the sum over a node's runs before the latest, which is still open.
	counters scan.Counters
	latest   scan.Scan
}

// node needs the lock.
func (p *Profile) node(n plan.Node) *nodeProfile {
	if p.nodes == nil {
		p.nodes = map[plan.Node]*nodeProfile{}
	}
	if p.nodes[n] == nil {
		p.nodes[n] = &nodeProfile{}
	}
	return p.nodes[n]
}

// counter returns the operator that counts the rows of one run of n.
func (p *Profile) counter(n plan.Node) operator {
	p.mu.Lock()
	defer p.mu.Unlock()
	node := p.node(n)
	node.Loops++
	return func(next push) push {
		return func(batch *vector.Batch) error {
			p.mu.Lock()
			if node.Last = time.Since(p.start); node.Rows == 0 {
				node.First = node.Last
			}
			node.Rows += int64(batch.Rows)
			p.mu.Unlock()
			return next(batch)
		}
	}
}

// noteRanOn does nothing to nil.
func (p *Profile) noteRanOn(n plan.Node, where string) {
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.node(n).RanOn = where
	}
}

func (p *Profile) addScan(n *plan.Scan, s scan.Scan) {
	p.mu.Lock()
	defer p.mu.Unlock()
	node := p.node(n)
	node.counters, node.latest = node.total(), s
}

func (n *nodeProfile) total() scan.Counters {
	if n.latest == nil {
		return n.counters
	}
	total := n.latest.Counters()
	add := func(sum *scan.Count, earlier scan.Count) {
		sum.Read, sum.Skipped = sum.Read+earlier.Read, sum.Skipped+earlier.Skipped
	}
	add(&total.Partitions, n.counters.Partitions)
	add(&total.Files, n.counters.Files)
	add(&total.Zones, n.counters.Zones)
	return total
}

// Explain describes a plan, with what its Run did if ctx has a Profile. Without
// one it runs nothing, and shows what scans can skip before they start.
func Explain(ctx *Context, statement *plan.Statement, options explain.Options) (lines []string, err error) {
	defer parallel.RecoverInto(&err)
	r := newRun(ctx, statement)
	options.Planned = func(n *plan.Scan) (scan.Counters, error) {
		if n.Pushed != nil && !r.remote(r.evaluate).CanRun(n.Pushed) {
			return scan.Counters{Remote: "only a plain scan, with these parameters"}, nil
		}
		s, err := r.openScan(n, func(e *expr.Expr) (vector.Value, error) {
			if e.HasSubquery() {
				return vector.Value{}, pgerror.Internal("EXPLAIN runs no subquery")
			}
			return r.evaluate(e)
		}, false)
		if err != nil {
			return scan.Counters{}, err
		}
		return s.scan.Counters(), nil
	}
	options.Counters = options.Planned
	if p := ctx.Profile; p != nil {
		options.Actual = func(n plan.Node) explain.Actual { return p.node(n).Actual }
		options.Counters = func(n *plan.Scan) (scan.Counters, error) { return p.node(n).total(), nil }
		options.SpilledBytes = p.spill.Written.Load()
	}
	return explain.Rows(statement, options)
}
