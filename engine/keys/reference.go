package keys

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/txn"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// reference is a foreign key with its two tables.
type reference struct {
	*Checker
	key           *catalog.ForeignKey
	child, parent *catalog.Table
	// A reference is compared with its parent in parentTypes.
	childTypes, parentTypes []*types.Type
	// validating is set while existing rows are checked, which needs no locks on keys.
	validating bool
}

func (c *Checker) newReference(child *catalog.Table, key *catalog.ForeignKey, parent *catalog.Table) *reference {
	return &reference{Checker: c, key: key, child: child, parent: parent,
		childTypes: typesOf(child, key.Columns), parentTypes: typesOf(parent, key.References)}
}

// children returns a search of the referencing table for keys of the parent's types.
func (r *reference) children(contents scan.Table) search {
	return search{env: r.Env, table: r.child, contents: contents, columns: r.key.Columns, keyTypes: r.parentTypes}
}

// parents counts the rows of contents that have each key.
func (r *reference) parents(contents scan.Table, keys *vector.Batch) ([]int32, error) {
	return search{env: r.Env, table: r.parent, contents: contents, columns: r.key.References, keyTypes: r.parentTypes, enough: 1}.counts(keys)
}

// absent returns the rows of keys that the parent lacks at its latest.
func (r *reference) absent(keys *vector.Batch) ([]uint32, error) {
	latest, err := r.Txn.Latest(r.parent)
	if err != nil {
		return nil, err
	}
	counts, err := r.parents(latest, keys)
	nulls := nullCounts(keys)
	return rowsWhere(keys.Rows, func(row int) bool { return counts[row] == 0 || nulls[row] > 0 }), err
}

// Validate checks every row of a table against one of its foreign keys. The caller has locked both tables.
func (c *Checker) Validate(child *catalog.Table, key *catalog.ForeignKey) error {
	parent, err := c.table(child.Database, key.Table)
	if err != nil {
		return err
	}
	contents, err := c.Txn.Latest(child)
	if err != nil {
		return err
	}
	r := c.newReference(child, key, parent)
	r.validating = true
	chunks, keys := chunker{visit: r.checkReferences}, vector.NewBatch(types.Kinds(r.childTypes))
	err = eachBlock(contents, scan.Request{Env: c.Env, Columns: child.Positions(key.Columns)}, func(reader scan.Reader, rows []uint32) error {
		if err := readColumns(reader, 0, rows, keys); err != nil {
			return err
		}
		nulls := nullCounts(keys)
		return chunks.add(gather(keys, rowsWhere(keys.Rows, func(row int) bool { return int(nulls[row]) <= maxNulls(key) })))
	})
	if err != nil {
		return err
	}
	return chunks.flush()
}

// checkReferences fails on the first of some references that a row still has and that has no parent.
func (r *reference) checkReferences(rows *vector.Batch) error {
	if rows.Rows > 1 {
		_, first := distinct(r.childTypes, rows)
		rows = gather(rows, first)
	}
	keys, err := newConversion(r.Env, r.childTypes, r.parentTypes).apply(rows)
	if err != nil {
		return err
	}
	if !r.validating {
		if err := r.lockParents(r.parent, r.key, gather(keys, complete(keys)), txn.KeyShare); err != nil {
			return err
		}
	}
	absent, err := r.absent(keys)
	if err != nil || len(absent) == 0 {
		return err
	}
	latest, err := r.Txn.Latest(r.child)
	if err != nil {
		return err
	}
	orphans := r.children(latest)
	orphans.keyTypes, orphans.enough = r.childTypes, 1
	counts, err := orphans.counts(gather(leading(rows, len(r.childTypes)), absent))
	at := slices.IndexFunc(counts, func(count int32) bool { return count > 0 })
	if err != nil || at < 0 {
		return err
	}
	if err := r.checkStillSeen(gather(keys, absent[at:at+1])); err != nil {
		return err
	}
	return r.notPresent(rows, int(absent[at]))
}

// lockParents locks values of a foreign key's referenced columns, with which keys begins.
func (c *Checker) lockParents(parent *catalog.Table, key *catalog.ForeignKey, keys *vector.Batch, strength txn.Strength) error {
	index := &parent.Indexes[slices.IndexFunc(parent.Indexes, func(index catalog.Index) bool { return index.OID == key.Index })]
	return c.Txn.LockKeys(c.Env.Context, parent, index, pick(keys, keyOrder(index, key.References)), strength)
}

// checkStillSeen fails with 40001 if the transaction keeps a snapshot that has a key which is gone.
func (r *reference) checkStillSeen(key *vector.Batch) error {
	if !r.Txn.KeepsSnapshot() || r.validating || len(complete(key)) == 0 {
		return nil
	}
	snapshot, err := r.Txn.Contents(r.parent)
	if err != nil {
		return err
	}
	counts, err := r.parents(snapshot, key)
	if err == nil && counts[0] > 0 {
		return txn.TargetChanged()
	}
	return err
}

// checkRemoval returns the check that no row refers to keys which have left the
// parent. Unless the action is RESTRICT, it is enough that another row has the key now.
func (r *reference) checkRemoval(action catalog.Action) func(*vector.Batch) error {
	return func(rows *vector.Batch) error {
		if action != catalog.Restrict {
			absent, err := r.absent(leading(rows, len(r.parentTypes)))
			if err != nil || len(absent) == 0 {
				return err
			}
			rows = gather(rows, absent)
		}
		for {
			if err := r.checkUnreferenced(rows); !r.mayRetry(err) {
				return err
			}
		}
	}
}

func (r *reference) checkUnreferenced(rows *vector.Batch) error {
	latest, err := r.Txn.Latest(r.child)
	if err != nil {
		return err
	}
	s := r.children(latest)
	s.read, s.enough = []int{scan.RowID}, 1
	first, address := uint32(vector.NoRow), int64(0)
	err = s.find(leading(rows, len(r.parentTypes)), func(keys []uint32, found *vector.Batch) error {
		for i, key := range keys {
			if key < first {
				first, address = key, vector.Values[int64](found.Columns[0])[i]
			}
		}
		return nil
	})
	if err != nil || first == vector.NoRow {
		return err
	}
	// Another transaction may be deleting the row.
	if _, err := r.Txn.LockRows(r.Env.Context, r.child, latest, []int64{address}, txn.KeyShare, txn.WaitOnly); err != nil {
		return err
	}
	return r.stillReferenced(rows, int(first))
}
