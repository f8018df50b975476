package exec

import (
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
)

// stream runs what n's first row waits for, and returns the rest of the work.
func (r *run) stream(n plan.Node) (*stream, error) { return r.streamFor(n, nil) }

// streamFor is stream for a caller that reads only some columns; the others may
// be missing. Nil wanted means all.
func (r *run) streamFor(n plan.Node, wanted expr.ColumnSet) (s *stream, err error) {
	switch n := n.(type) {
	case *plan.Scan:
		if n.Pushed != nil && !r.remote(r.evaluate).CanRun(n.Pushed) {
			s, err = r.streamFor(n.Pushed, wanted)
		} else {
			s, err = r.scanOrLookUp(n)
		}
	case *plan.Maintained:
		s, err = r.maintained(n, wanted)
	case *plan.Gather:
		s = r.gather(n)
	case *plan.Shuffle:
		s = r.shuffle(n)
	case *plan.GroupScan:
		s = r.groups(n)
	case *plan.Values:
		s = r.values(n)
	case *plan.CTERef:
		s, err = r.cteRef(n)
	case *plan.With:
		s, err = r.with(n)
	case *plan.Filter:
		s, err = r.filter(n)
	case *plan.Project:
		s, err = r.project(n, wanted)
	case *plan.Expand:
		s, err = r.expand(n)
	case *plan.Aggregate:
		s, err = r.aggregate(n)
	case *plan.GroupingSets:
		s, err = r.groupingSets(n)
	case *plan.Window:
		s, err = r.window(n)
	case *plan.Sort:
		s, err = r.sort(n)
	case *plan.FirstOfRun:
		s, err = r.firstOfRun(n)
	case *plan.Limit:
		s, err = r.limit(n)
	case *plan.Join:
		if n.ByPartition {
			s, err = r.joinByPartition(n, wanted)
		} else {
			s, err = r.join(n, wanted)
		}
	case *plan.Apply:
		s, err = r.apply(n)
	case *plan.Union:
		s = r.union(n)
	case *plan.Recursion:
		s = r.recursion(n)
	case *plan.SetOp:
		s, err = r.setOp(n)
	case *plan.LockRows:
		s, err = r.lockRows(n)
	case *plan.OnConflict:
		s, err = r.onConflict(n)
	case *plan.Write:
		s, err = r.write(n)
	default:
		err = pgerror.Internal("cannot run a %T", n)
	}
	if err == nil && r.Profile != nil {
		s.then(s.columns, r.Profile.counter(n))
	}
	return s, err
}
