package catalog

import (
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/benbjohnson/immutable"
)

// PartitionSummary is an immutable digest of the bounds of one table's partitions.
type PartitionSummary interface {
	With(partition *Table) (PartitionSummary, error)
}

// summaries has those that have been asked for, by table. Unlike what is Derived, they pass to the
// next catalog if that only adds a partition or something that no bound can depend on.
type summaries = atomic.Pointer[immutable.SortedMap[OID, PartitionSummary]]

// PartitionSummary returns empty with each of a table's partitions.
func (c *Catalog) PartitionSummary(table OID, empty PartitionSummary) (summary PartitionSummary, err error) {
	known := c.summaries.Load()
	if known == nil {
		known = immutable.NewSortedMap[OID, PartitionSummary](oidOrder{})
	} else if summary, found := known.Get(table); found {
		return summary, nil
	}
	summary = empty
	for _, partition := range c.Partitions(table) {
		if summary, err = summary.With(partition); err != nil {
			return nil, err
		}
	}
	c.summaries.Store(known.Set(table, summary))
	return summary, nil
}

// summariesWith returns the summaries that hold once an object takes the place of old, which may be nil.
func (c *Catalog) summariesWith(old, object Object) *summaries {
	next, known := new(summaries), c.summaries.Load()
	before, _ := old.(*Table)
	table, isTable := object.(*Table)
	switch {
	case known == nil:
	case !isTable:
		if old == nil {
			next.Store(known)
		}
	case before != nil && (before.IsPartitioned() || !slices.EqualFunc(before.Columns, table.Columns, isSameType)): // a key's type may have changed
	case before != nil && before.Bound != nil:
		if reflect.DeepEqual(before.Bound, table.Bound) {
			next.Store(known)
		}
	case table.Bound == nil:
		next.Store(known)
	default:
		if summary, found := known.Get(table.Bound.Parent); !found {
			next.Store(known)
		} else if summary, err := summary.With(table); err == nil {
			next.Store(known.Set(table.Bound.Parent, summary))
		}
	}
	return next
}

func isSameType(a, b Column) bool { return a.ID == b.ID && a.Type.OID == b.Type.OID }
