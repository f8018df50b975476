package partitioned

import (
	"context"
	"maps"
	"slices"
	"sync"

	"pimento/catalog"
	"pimento/catalog/partition"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne"
	stored "pimento/storage/cayenne/table"
)

// Table is the contents of a partitioned table. It is a scan.Indexed.
type Table struct {
	tree       *partition.Tree
	open       cayenne.Reader
	statistics func() *scan.Statistics
	noteRead   func(*catalog.Table)

	mu sync.Mutex
	// leaves has the contents of those that have been needed, so that a statement does not pay for the others.
	leaves map[catalog.OID]*stored.Version
	// owners has the leaf of each segment, for the leaves that have given out addresses.
	owners map[int64]*partition.Node
}

// Open takes the contents of leaves from open. It tells noteRead, unless that is nil, of each that is read.
func Open(tree *partition.Tree, open cayenne.Reader, noteRead func(*catalog.Table)) *Table {
	t := &Table{tree: tree, open: open, noteRead: noteRead, leaves: map[catalog.OID]*stored.Version{}, owners: map[int64]*partition.Node{}}
	t.statistics = sync.OnceValue(t.estimate)
	return t
}

// Tree returns the table's partitions.
func (t *Table) Tree() *partition.Tree { return t.tree }

// Of returns the contents of a leaf.
func (t *Table) Of(leaf *partition.Node) (*stored.Version, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.of(leaf)
}

func (t *Table) of(leaf *partition.Node) (_ *stored.Version, err error) {
	oid := leaf.Table.OID
	if t.leaves[oid] == nil {
		t.leaves[oid], err = t.open(cayenne.TableID(oid))
	}
	return t.leaves[oid], err
}

// Statistics implements scan.Table.
func (t *Table) Statistics() *scan.Statistics { return t.statistics() }

// maxSampledLeaves bounds the leaves whose columns' statistics a plan waits for.
const maxSampledLeaves = 64

func (t *Table) estimate() *scan.Statistics {
	root := t.tree.Root.Table
	s := &scan.Statistics{Columns: make([]scan.ColumnStatistics, len(root.Columns))}
	var filled []*partition.Node
	var versions []*stored.Version
	for _, leaf := range t.tree.Leaves {
		if v, err := t.open(cayenne.TableID(leaf.Table.OID)); err == nil && v.LiveRows() > 0 { // a scan reports the error
			s.Rows, filled, versions = s.Rows+float64(v.LiveRows()), append(filled, leaf), append(versions, v)
		}
	}
	samples, sampledRows := min(len(filled), maxSampledLeaves), 0.0
	// A column whose values differ from leaf to leaf has the sum of their distinct values.
	sums, apart := make([]float64, len(s.Columns)), make([]bool, len(s.Columns))
	for i := range samples {
		sample := i * (len(filled) - 1) / max(samples-1, 1)
		leaf, own := filled[sample], versions[sample].Statistics()
		sampledRows += own.Rows
		for at, position := range leaf.Positions {
			all, one := &s.Columns[at], own.Columns[position]
			all.Nulls, all.Distinct, sums[at] = all.Nulls+one.Nulls, max(all.Distinct, one.Distinct), sums[at]+one.Distinct
			apart[at] = apart[at] || slices.Contains(t.tree.KeyColumns, at) || 2*one.Distinct > own.Rows
			widen(root.Columns[at].Type, all, one)
		}
	}
	for at := range s.Columns {
		scale := s.Rows / max(sampledRows, 1)
		if s.Columns[at].Nulls *= scale; apart[at] {
			s.Columns[at].Distinct = sums[at] * scale
		}
	}
	return s
}

func widen(t *types.Type, all *scan.ColumnStatistics, one scan.ColumnStatistics) {
	if !one.Min.IsNull() && (all.Min.IsNull() || t.Compare(one.Min, all.Min) < 0) {
		all.Min = one.Min
	}
	if !one.Max.IsNull() && (all.Max.IsNull() || t.Compare(one.Max, all.Max) > 0) {
		all.Max = one.Max
	}
}

// read returns a leaf's contents, and its positions for some of the root's columns, which are about to be read.
func (t *Table) read(leaf *partition.Node, columns []int) (_ *stored.Version, own []int, err error) {
	if t.noteRead != nil {
		t.noteRead(leaf.Table)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	own = slices.Clone(columns)
	for i, position := range columns {
		if position != scan.RowID {
			own[i] = leaf.Positions[position]
		} else if err := t.register(leaf); err != nil {
			return nil, nil, err
		}
	}
	contents, err := t.of(leaf)
	return contents, own, err
}

func (t *Table) register(leaves ...*partition.Node) error {
	for _, leaf := range leaves {
		contents, err := t.of(leaf)
		if err != nil {
			return err
		}
		for segment := range contents.Segments {
			t.owners[segment.ID] = leaf
		}
	}
	return nil
}

// Owners returns the leaf of each address, and nil for the address 0.
func (t *Table) Owners(addresses []int64) ([]*partition.Node, error) {
	if len(addresses) == 0 {
		return nil, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	owners := make([]*partition.Node, len(addresses))
	for i, address := range addresses {
		segment := stored.Address(address).Segment()
		if address == 0 {
			continue
		} else if i > 0 && owners[i-1] != nil && segment == stored.Address(addresses[i-1]).Segment() {
			owners[i] = owners[i-1]
			continue
		} else if t.owners[segment] == nil { // the same rows have been opened twice
			if err := t.register(t.tree.Leaves...); err != nil {
				return nil, err
			}
		}
		if owners[i] = t.owners[segment]; owners[i] == nil {
			return nil, pgerror.Internal("no partition has a row at address %d", address)
		}
	}
	return owners, nil
}

// Fetch implements scan.Indexed.
func (t *Table) Fetch(addresses []int64, columns []int) (*vector.Batch, error) {
	owners, err := t.Owners(addresses)
	if err != nil {
		return nil, err
	}
	rows, order := make([]uint32, len(addresses)), slices.Repeat([]uint32{vector.NoRow}, len(addresses))
	for i := range rows {
		rows[i] = uint32(i)
	}
	var fetched vector.Batch
	leaves, members := partition.Split(owners, rows)
	for i, leaf := range leaves {
		if leaf == nil {
			continue
		}
		own := make([]int64, len(members[i]))
		for j, row := range members[i] {
			own[j], order[row] = addresses[row], uint32(fetched.Rows+j)
		}
		contents, positions, err := t.read(leaf, columns)
		if err != nil {
			return nil, err
		}
		part, err := contents.Fetch(own, positions)
		if err != nil {
			return nil, err
		}
		fetched.Append(part)
	}
	out := &vector.Batch{Rows: len(addresses)}
	for _, v := range fetched.Columns {
		ordered := &vector.Vector{}
		ordered.GatherOuter(v, order, rows)
		out.Columns = append(out.Columns, ordered)
	}
	return out, nil
}

// Probe implements scan.Indexed.
func (t *Table) Probe(ctx context.Context, probe scan.Probe, visit func(keys []uint32, rows *vector.Batch) error) error {
	var numbers []uint32
	return ByKey(ctx, t.tree, catalog.OID(probe.Index), probe.Keys, func(leaf *partition.Node, index *catalog.Index, keys *vector.Batch, chosen []uint32) error {
		contents, columns, err := t.read(leaf, probe.Columns)
		if err != nil {
			return err
		}
		own := scan.Probe{Index: uint32(index.OID), Keys: keys, Columns: columns, Enough: probe.Enough}
		return contents.Probe(ctx, own, func(found []uint32, rows *vector.Batch) error {
			if chosen == nil {
				return visit(found, rows)
			}
			numbers = numbers[:0]
			for _, key := range found {
				numbers = append(numbers, chosen[key])
			}
			return visit(numbers, rows)
		})
	})
}

// KeyVisitor takes a leaf, its part of an index, and the keys that it may have. chosen numbers them among all keys, or is nil if they are all.
type KeyVisitor = func(leaf *partition.Node, index *catalog.Index, keys *vector.Batch, chosen []uint32) error

// ByKey visits the leaves that may have some keys, which are the leading columns of an index of the root.
func ByKey(ctx context.Context, tree *partition.Tree, index catalog.OID, keys *vector.Batch, visit KeyVisitor) error {
	chosen, routed, err := routeKeys(ctx, tree, tree.Root.Index(index), keys)
	if err != nil {
		return err
	}
	leaves := tree.Leaves
	if routed {
		leaves = slices.SortedFunc(maps.Keys(chosen), partition.CompareLeaves)
	}
	for _, leaf := range leaves {
		own := keys
		if routed {
			own = &vector.Batch{}
			own.Gather(keys, chosen[leaf])
		}
		part := leaf.Index(index)
		if part == nil {
			return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `index "%s" does not cover partition "%s"`, tree.Root.Index(index).Name, leaf.Table.Name)
		} else if err := visit(leaf, part, own, chosen[leaf]); err != nil {
			return err
		}
	}
	return nil
}

// routeKeys returns the keys of each leaf, if they have all the columns that decide it.
func routeKeys(ctx context.Context, tree *partition.Tree, index *catalog.Index, keys *vector.Batch) (_ map[*partition.Node][]uint32, routed bool, _ error) {
	deciding := vector.Batch{Rows: keys.Rows}
	for _, position := range tree.KeyColumns {
		at := slices.Index(index.Columns[:min(len(keys.Columns), len(index.Columns))], tree.Root.Table.Columns[position].ID)
		if at < 0 {
			return nil, false, nil
		}
		deciding.Columns = append(deciding.Columns, keys.Columns[at])
	}
	env := *types.DefaultEnv()
	env.Context = ctx
	router, chosen := tree.NewRouter(&env), map[*partition.Node][]uint32{}
	var part vector.Batch
	for from := 0; from < keys.Rows; from += vector.BatchRows {
		part.Slice(&deciding, from, min(from+vector.BatchRows, keys.Rows))
		groups, err := router.Route(&part)
		if err != nil {
			return nil, false, err
		}
		for _, g := range groups {
			if g.IsStray() {
				continue
			}
			rows := chosen[g.Node]
			for _, row := range g.Rows {
				rows = append(rows, uint32(from)+row)
			}
			chosen[g.Node] = rows
		}
	}
	return chosen, true, nil
}
