package txn

import (
	"context"

	"pimento/catalog"
	"pimento/catalog/partition"
	"pimento/engine/lock"
	"pimento/engine/partitioned"
	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne"
)

func (t *Txn) tree(table *catalog.Table) (*partition.Tree, error) {
	c, err := t.catalog(t.manager.storeOf(table.Database))
	if err != nil {
		return nil, err
	}
	return partition.TreeOf(c, table)
}

// openPartitioned takes the contents of leaves from the reader that open makes. It tells noteRead, unless that is nil, of those that are read.
func (t *Txn) openPartitioned(table *catalog.Table, open func(*cayenne.Txn) cayenne.Reader, noteRead func(*catalog.Table)) (scan.Table, error) {
	tree, err := t.tree(table)
	if err != nil {
		return nil, err
	}
	return partitioned.Open(tree, open(t.part(t.manager.storeOf(table.Database))), noteRead), nil
}

// LockLeaf locks a leaf, and the partitions above it, once a running statement
// turns out to need it. The snapshot stays, since scans are reading it. If
// one of them has been redefined since, the error is TargetChanged.
func (t *Txn) LockLeaf(ctx context.Context, leaf *partition.Node, mode lock.Mode) error {
	if leaf.Parent == nil {
		return nil
	} else if err := t.LockLeaf(ctx, leaf.Parent, mode); err != nil {
		return err
	}
	request := Request{t.manager.tableTarget(objectTarget, leaf.Table), mode}
	isNew, err := t.acquire(ctx, request)
	if isNew && t.outdated(request) {
		return TargetChanged()
	}
	return err
}

func (t *Txn) lockLeafKeys(ctx context.Context, table *catalog.Table, index *catalog.Index, keys *vector.Batch, strength Strength) error {
	tree, err := t.tree(table)
	if err != nil {
		return err
	}
	return partitioned.ByKey(ctx, tree, index.OID, keys, func(leaf *partition.Node, own *catalog.Index, keys *vector.Batch, _ []uint32) error {
		if err := t.LockLeaf(ctx, leaf, lock.RowShare); err != nil {
			return err
		}
		return t.LockKeys(ctx, leaf.Table, own, keys, strength)
	})
}

func (t *Txn) lockLeafRows(ctx context.Context, contents *partitioned.Table, addresses []int64, strength Strength, wait WaitPolicy) (bool, error) {
	owners, err := contents.Owners(addresses)
	if err != nil {
		return false, err
	}
	leaves, members := partition.Split(owners, addresses)
	for i, leaf := range leaves {
		if err := t.LockLeaf(ctx, leaf, lock.RowShare); err != nil {
			return false, err
		}
		own, err := contents.Of(leaf)
		if err != nil {
			return false, err
		}
		if locked, err := t.LockRows(ctx, leaf.Table, own, members[i], strength, wait); !locked {
			return false, err
		}
	}
	return true, nil
}
