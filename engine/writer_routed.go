package engine

import (
	"pimento/catalog"
	"pimento/catalog/partition"
	"pimento/engine/exec"
	"pimento/engine/keys"
	"pimento/engine/lock"
	"pimento/engine/partitioned"
	"pimento/engine/rowcheck"
	"pimento/sql/scan"
)

func (x *execution) newRowChecker(table *catalog.Table) (rowcheck.Interface, error) {
	if table.Bound == nil && !table.IsPartitioned() {
		return rowcheck.New(table, x.env), nil
	}
	return partitioned.NewChecker(&x.view().Scope, table, x.env)
}

// routing is how a write to a partitioned table reaches its leaves.
type routing struct {
	// contents has the rows that it may change. It is nil for the statement's snapshot.
	contents scan.Table
	keys     *keys.Checker
	// isChecked says that the new rows have passed a rowcheck.Interface.
	isChecked bool
}

// openRoutedWriter is openWriter for a partitioned table.
func (x *execution) openRoutedWriter(table *catalog.Table, r routing) (_ exec.Writer, err error) {
	if r.contents == nil {
		if r.contents, err = x.txn.Contents(table); err != nil {
			return nil, err
		}
	}
	checker, err := partitioned.NewChecker(&x.view().Scope, table, x.env)
	if err != nil {
		return nil, err
	}
	contents := r.contents.(*partitioned.Table)
	w := partitioned.NewWriter(checker, contents, func(leaf *partition.Node) (exec.Writer, error) {
		if err := x.txn.LockLeaf(x.env.Context, leaf, lock.RowExclusive); err != nil {
			return nil, err
		}
		own, err := contents.Of(leaf)
		if err != nil {
			return nil, err
		}
		stored, err := x.txn.OpenWriterOn(x.env, leaf.Table, own)
		if err != nil {
			return nil, err
		}
		w := &checkedWriter{Writer: stored, table: leaf.Table, env: x.env}
		return r.keys.WatchLeaf(w, leaf.Table, w.View(), table)
	})
	w.IsChecked = r.isChecked
	return r.keys.WatchRouted(w, table, contents)
}
