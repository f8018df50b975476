package exec

import (
	"pimento/engine/exec/hashtable"
	"pimento/planner/plan"
	"pimento/sql/function"
	"pimento/sql/memory"
	"pimento/sql/vector"
)

// grouping is a set of groups and the state of each aggregate call for each.
type grouping struct {
	run  *run
	node *plan.Aggregate
	// groups is nil if there are no keys, and so one group.
	groups *hashtable.Groups
	states []function.Aggregate
	held   memory.Reservation
	// merged, unless it is nil, marks the groups that another grouping has taken.
	merged vector.Bitmap
	// scattered, unless it is nil, has rows that are yet to be grouped.
	scattered *scatter
}

func (r *run) newGrouping(n *plan.Aggregate) *grouping {
	g := &grouping{run: r, node: n, held: r.memory.Reserve(), states: make([]function.Aggregate, len(n.Calls))}
	if len(n.Keys) > 0 {
		g.groups = hashtable.NewGroups(r.columns.Types(n.Keys))
	}
	for i, call := range n.Calls {
		g.states[i] = call.Func.NewAggregate(&function.Call{Env: r.Env, ArgTypes: r.columns.Types(call.Args), Result: r.columns.Type(call.Output)})
		g.states[i].Grow(g.len())
	}
	return g
}

func (g *grouping) len() int {
	if g.groups == nil {
		return 1
	}
	return g.groups.Len()
}

// groupsOf returns the group of each row of keys, adding the new ones.
func (g *grouping) groupsOf(keys *vector.Batch) []uint32 {
	groups, added := g.groups.Add(keys)
	if len(added) > 0 {
		for _, states := range g.states {
			states.Grow(g.len())
		}
	}
	return groups
}

// absorb merges some groups of other into g.
func (g *grouping) absorb(other *grouping, groups []uint32) error {
	var keys vector.Batch
	return eachRange(0, len(groups), func(from, to int) error {
		targets := groups
		if g.groups != nil {
			keys.Gather(other.groups.Keys, groups[from:to])
			targets = g.groupsOf(&keys)
		}
		return g.merge(other, groups[from:to], targets)
	})
}

// merge adds the states of other's group from[i] to those of to[i].
func (g *grouping) merge(other *grouping, from, to []uint32) error {
	for i, states := range g.states {
		if err := states.Merge(other.states[i], from, to); err != nil {
			return err
		}
	}
	return g.run.cancelled()
}

func (g *grouping) size() (size int) {
	if g.groups != nil {
		size = g.groups.Size()
	}
	if g.scattered != nil {
		size += g.scattered.size()
	}
	for _, states := range g.states {
		size += states.Size()
	}
	return size
}
