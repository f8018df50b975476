package cluster

import (
	"fmt"
	"maps"
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/planner/plan"
	"pimento/sql/lists"
	"pimento/storage/cayenne/guest"
	"pimento/storage/cayenne/table"
)

// job is a fragment that is ready to be cut into tasks.
type job struct {
	*Scheduler
	fragment *exec.Fragment
	program  *program
	// tables and versions are in the program's order. A table that is only written has no version.
	tables   []*catalog.Table
	versions []*table.Version
	// keys has the partitions that the fragment may read. If no table has any, it has the largest table's only key.
	distribution string
	keys         []string
}

// part is some of a job's partitions. Its executor is "" if none has room for them.
type part struct {
	executor string
	keys     []string
}

// newJob returns nil if executors cannot run a fragment, or have nothing to read.
func (s *Scheduler) newJob(f *exec.Fragment) (_ *job, err error) {
	j, keys, mostRows := &job{Scheduler: s, fragment: f}, map[string]bool{}, -1.0
	isPartitioned := slices.ContainsFunc(plan.Scans(f.Root), func(n *plan.Scan) bool { return n.Table.PartitionBy != nil })
	for _, n := range plan.Scans(f.Root) {
		v, ok := f.Contents[n.Table].(*table.Version)
		if !ok || !s.sharer.CanShare(v) {
			return nil, nil
		} else if n.Table.PartitionBy != nil {
			j.distribution = n.Table.Distribution()
			for _, key := range v.ReachableKeys(f.Env.Context, f.Requests[n]) {
				keys[key] = true
			}
		} else if rows := v.Statistics().Rows; !isPartitioned && rows > mostRows {
			j.distribution, keys[""], mostRows = n.Table.Distribution(), true, rows
		}
	}
	j.keys = slices.Sorted(maps.Keys(keys))
	if !slices.ContainsFunc(j.divide(j.keys), func(p part) bool { return p.executor != "" }) {
		return nil, nil
	} else if j.program, j.tables, err = encode(f); err != nil {
		return nil, err
	}
	j.versions = lists.MapOrNil(j.tables, func(t *catalog.Table) *table.Version {
		v, _ := f.Contents[t].(*table.Version)
		return v
	})
	return j, nil
}

// divide groups keys, which are in order, by their executors.
func (j *job) divide(keys []string) (parts []part) {
	places := map[string]int{}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, key := range keys {
		executor := j.placement.ownerOf(Partition{j.distribution, key})
		if _, isListed := places[executor]; !isListed {
			places[executor], parts = len(parts), append(parts, part{executor: executor})
		}
		parts[places[executor]].keys = append(parts[places[executor]].keys, key)
	}
	return parts
}

// parts divides the whole job, and says so in its fragment.
func (j *job) parts() []part {
	parts := j.divide(j.keys)
	executors := len(slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.executor == "" }))
	if j.fragment.RanOn = countOfExecutors(executors); executors < len(parts) {
		j.fragment.RanOn += " and the scheduler"
	}
	return parts
}

func countOfExecutors(count int) string {
	if count == 1 {
		return "1 executor"
	}
	return fmt.Sprint(count, " executors")
}

func (j *job) task(keys []string) *task {
	t := &task{Program: j.program, Run: j.run, Shares: make([]guest.Share, len(j.tables))}
	for i, v := range j.versions {
		if v == nil {
			continue
		}
		partitions := keys
		if v.Schema.PartitionBy == nil {
			partitions = v.PartitionKeys()
		}
		t.Shares[i] = j.sharer.Share(v, partitions, v.Schema.Project(j.program.Tables[i].Read))
	}
	return t
}
