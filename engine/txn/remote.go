package txn

import (
	"context"

	"pimento/catalog"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
)

// Remote is the part of a transaction that changes datasets at their source.
type Remote interface {
	// Add fails unless it can change a dataset too.
	Add(table *catalog.Table) error
	Has(table *catalog.Table) bool
	// Contents is that of Sources, with the transaction's changes.
	Contents(table *catalog.Table) (scan.Table, error)
	// Writes counts the changes that it has sent.
	Writes() int
	Mark() int
	RollbackTo(mark int)
	Release(mark int)
	Commit() error
	Rollback()
	// AwaitCopies follows Commit, and returns once the datasets' copies have its changes.
	AwaitCopies(ctx context.Context) error
}

func errTwoSystems() error {
	return pgerror.Unsupported("writing to a dataset and to a local table in one transaction").
		WithDetail("They are in separate systems, which cannot commit as one.").WithHint("Commit the writes to one before you write to the other.")
}

// beginRemote is LockForWrite for a dataset, whose rows its source locks.
func (t *Txn) beginRemote(table *catalog.Table) error {
	sources := t.manager.sources.Load()
	switch {
	case t.written != noStore:
		return errTwoSystems()
	case t.remote != nil:
		return t.remote.Add(table)
	case sources == nil:
		return table.CheckNotDataset()
	}
	isolation := "read committed"
	if t.serializable {
		isolation = "serializable"
	} else if t.keepsSnapshot {
		isolation = "repeatable read"
	}
	remote, err := (*sources).BeginWrite(table, isolation)
	if err == nil {
		t.remote = remote
	}
	return err
}

func (t *Txn) remoteWrites() int {
	if t.remote == nil {
		return 0
	}
	return t.remote.Writes()
}

func (t *Txn) markRemote() int {
	if t.remote == nil {
		return 0
	}
	return t.remote.Mark()
}

func (t *Txn) returnRemoteTo(mark int) {
	if t.remote != nil && mark == 0 {
		t.remote.Rollback()
		t.remote = nil
	} else if t.remote != nil {
		t.remote.RollbackTo(mark)
	}
}

// Remote returns the transaction's part in another system, or nil.
func (t *Txn) Remote() Remote { return t.remote }

// ChooseDataset sends to a dataset's source the statements that change it, and those that follow in their transaction.
func (v *View) ChooseDataset(table *catalog.Table, isTarget bool) *catalog.Table {
	if t := v.txn; table.Dataset.Writable && !table.TakesWrites() && !t.Maintains() && (isTarget || t.remote != nil && t.remote.Has(table)) {
		return table.AtSource(isTarget)
	}
	return table
}
