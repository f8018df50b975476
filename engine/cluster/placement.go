package cluster

import (
	"cmp"
	"maps"
	"slices"
)

// Partition is one of all the tables that have some catalog.Table.Distribution.
type Partition struct{ Distribution, Key string }

// placement assigns partitions to the executors that are up, by their addresses.
type placement struct {
	// most is how many one executor may have.
	most   int
	owners map[Partition]string
	// loads has a key for each executor that is up, and counts its partitions of each distribution. totals has their sums.
	loads  map[string]map[string]int
	totals map[string]int
	// isChanged is set by each assignment.
	isChanged bool
}

func newPlacement(most int) *placement {
	return &placement{most: most, owners: map[Partition]string{}, loads: map[string]map[string]int{}, totals: map[string]int{}}
}

func (p *placement) add(executor string) {
	if p.loads[executor] == nil {
		p.loads[executor] = map[string]int{}
	}
}

// remove gives an executor's partitions to the others.
func (p *placement) remove(executor string) {
	var orphans []Partition
	for _, partition := range p.sorted() {
		if p.owners[partition] == executor {
			p.assign(partition, "")
			orphans = append(orphans, partition)
		}
	}
	delete(p.loads, executor)
	delete(p.totals, executor)
	for _, partition := range orphans {
		p.ownerOf(partition)
	}
}

func (p *placement) sorted() []Partition {
	return slices.SortedFunc(maps.Keys(p.owners), func(a, b Partition) int {
		return cmp.Or(cmp.Compare(a.Distribution, b.Distribution), cmp.Compare(a.Key, b.Key))
	})
}

// assign takes "" for no executor.
func (p *placement) assign(partition Partition, executor string) {
	if former := p.owners[partition]; former != "" {
		if p.loads[former][partition.Distribution]--; p.loads[former][partition.Distribution] == 0 {
			delete(p.loads[former], partition.Distribution)
		}
		p.totals[former]--
	}
	if delete(p.owners, partition); executor != "" {
		p.owners[partition] = executor
		p.loads[executor][partition.Distribution]++
		p.totals[executor]++
	}
	p.isChanged = true
}

// lightest returns the executor with room that has the least of a distribution, or "".
func (p *placement) lightest(distribution string) (best string) {
	for executor, load := range p.loads {
		if p.totals[executor] < p.most && (best == "" ||
			cmp.Or(load[distribution]-p.loads[best][distribution], p.totals[executor]-p.totals[best], cmp.Compare(executor, best)) < 0) {
			best = executor
		}
	}
	return best
}

// ownerOf assigns a partition that is new. It returns "" if no executor has room.
func (p *placement) ownerOf(partition Partition) string {
	if p.owners[partition] == "" {
		if executor := p.lightest(partition.Distribution); executor != "" {
			p.assign(partition, executor)
		}
	}
	return p.owners[partition]
}

// keep forgets all partitions but some, and assigns those.
func (p *placement) keep(partitions []Partition) {
	exists := map[Partition]bool{}
	for _, partition := range partitions {
		exists[partition] = true
	}
	for partition := range p.owners {
		if !exists[partition] {
			p.assign(partition, "")
		}
	}
	for _, partition := range partitions {
		p.ownerOf(partition)
	}
}

// balance makes up to some moves, each of which evens out a distribution, or else the totals without unevening one.
func (p *placement) balance(moves int) {
	for _, partition := range p.sorted() {
		from, to := p.owners[partition], p.lightest(partition.Distribution)
		if to == "" || moves == 0 {
			return
		} else if gap := p.loads[from][partition.Distribution] - p.loads[to][partition.Distribution]; gap > 1 || gap == 1 && p.totals[from]-p.totals[to] > 1 {
			p.assign(partition, to)
			moves--
		}
	}
}
