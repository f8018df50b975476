package refresh

import (
	"context"
	"slices"
	"time"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// sourceWrite is a client's transaction at the source of some datasets.
type sourceWrite struct {
	source.Transaction
	manager *Manager
	link    string
	// written has the keys that have changed in each dataset that it may write.
	written map[*dataset]*writtenKeys
	writes  int
}

// checkWritable refuses the settings under which a dataset could not take writes, or would not show them.
func (d *dataset) checkWritable() error {
	a := d.Acceleration
	_, isWritable := d.source.(source.Writable)
	switch {
	case a != nil && a.WritesBack && (!d.isWritable() || !d.Replicates):
		return pgerror.New(pgerror.InvalidParameterValue, "write_mode: write_back needs access: read_write, and replication: {enabled: true}")
	case !d.isWritable():
	case !isWritable:
		return pgerror.Unsupported(`access: read_write on the connector "%s"`, d.Connector)
	case a == nil:
	case a.WritesBack && (a.Engine != "cayenne" || a.Mode != "file" || !d.FollowsChanges() || a.RetentionSQL != ""):
		return pgerror.Unsupported("write_mode: write_back on this acceleration").WithHint("It needs engine: cayenne, mode: file, refresh_mode: changes and no retention.")
	case a.RefreshSQL != "" && !selectsAllRows(a.RefreshSQL):
		return pgerror.Unsupported("access: read_write with a refresh_sql that does more than choose columns")
	case a.RefreshMode == "append" && (a.OnConflict == nil || a.OnConflict[0].Rule == "drop"):
		return pgerror.New(pgerror.InvalidParameterValue, "access: read_write with refresh_mode: append needs a primary key, and on_conflict: upsert")
	}
	return nil
}

// BeginWrite implements txn.Sources.
func (m *Manager) BeginWrite(table *catalog.Table, isolation string) (txn.Remote, error) {
	d, writable, err := m.writableOf(table)
	if err != nil {
		return nil, err
	}
	return &sourceWrite{Transaction: writable.Begin(isolation), manager: m, link: writable.Link(), written: map[*dataset]*writtenKeys{d: {}}}, nil
}

func (m *Manager) writableOf(table *catalog.Table) (*dataset, source.Writable, error) {
	d, err := m.datasetOf(table)
	if err != nil {
		return nil, nil, err
	} else if d.fault != nil {
		return nil, nil, d.fault
	} else if !d.isWritable() {
		return nil, nil, pgerror.New(pgerror.InsufficientPrivilege, `permission denied: "%s" is a read-only dataset`, table.Name)
	}
	return d, d.source.(source.Writable), nil
}

func (w *sourceWrite) Add(table *catalog.Table) error {
	d, writable, err := w.manager.writableOf(table)
	if err != nil {
		return err
	} else if writable.Link() != w.link {
		return pgerror.Unsupported("writing to datasets of two sources in one transaction").WithHint("Commit the writes to one before you write to the other.")
	} else if w.written[d] == nil {
		w.written[d] = &writtenKeys{}
	}
	return nil
}

func (w *sourceWrite) Has(table *catalog.Table) bool {
	d, _ := w.manager.datasetOf(table)
	return w.written[d] != nil
}

func (w *sourceWrite) Writes() int { return w.writes }

func (w *sourceWrite) Contents(table *catalog.Table) (scan.Table, error) {
	d, err := w.manager.datasetOf(table)
	if err != nil {
		return nil, err
	}
	rows, err := d.contents(table)
	if err != nil {
		return nil, err
	} else if writable, ok := rows.Source.(source.Writable); ok && writable.Link() == w.link {
		rows.Source = w.Join(rows.Source)
	}
	if !rows.IsTarget {
		return rows, nil
	} else if w.written[d] == nil {
		return nil, pgerror.New(pgerror.SerializationFailure, `dataset "%s" has been reloaded`, table.Name).WithHint("The transaction might succeed if retried.")
	}
	rows.Wrote = func(change *source.Write, stored *vector.Batch) error {
		switch w.writes++; {
		case d.Acceleration == nil:
		case d.seat != nil: // its stream brings them
			w.written[d].everything = true
		case !hidesOldKeys(change, primaryKeyOf(table)):
			w.written[d].note(d, table, change.Old, stored)
		case d.Acceleration.RefreshMode == "full":
			w.written[d].add(&writtenKeys{everything: true})
		default:
			return pgerror.Unsupported("ON CONFLICT DO UPDATE of the primary key of a dataset with refresh_mode: append").WithHint("Use MERGE.")
		}
		return nil
	}
	return rows, nil
}

// hidesOldKeys reports whether an upsert may change a row's key. The source tells only the new one.
func hidesOldKeys(change *source.Write, key []string) bool {
	c := change.Conflict
	return c != nil && slices.ContainsFunc(c.Set, func(set source.Assignment) bool {
		name := change.Columns[set.Column].Name
		return slices.Contains(key, name) && (set.Value != "" || !slices.Contains(c.Key, name))
	})
}

func (w *sourceWrite) Commit() error {
	defer w.manager.engine.NoteSourceChange()
	err := w.Transaction.Commit(context.Background())
	for d, keys := range w.written { // also after a failure, whose outcome may be unknown
		if !keys.isEmpty() {
			if keys.copier = d.successor(); keys.copier.seat == nil {
				keys.copier.addWritten(keys)
				keys.copied = keys.copier.requestPatch()
			}
		}
	}
	return err
}

// successor returns the dataset that has the name by now, which an edit of the pod may have changed.
func (d *dataset) successor() *dataset {
	if now := d.manager.find(d.name); now != nil && now.Acceleration != nil {
		return now
	}
	return d
}

func (w *sourceWrite) AwaitCopies(ctx context.Context) error {
	for _, keys := range w.written {
		if keys.copier == nil {
			continue
		} else if err := keys.copier.awaitWritten(ctx, keys); err != nil {
			return err
		}
	}
	return nil
}

// echoTime is how long a commit waits for its changes to come back through a stream.
const echoTime = 30 * time.Second

func (d *dataset) awaitWritten(ctx context.Context, keys *writtenKeys) error {
	if d.seat == nil {
		return d.awaitRequest(ctx, keys.copied)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, echoTime, pgerror.New(pgerror.QueryCanceled, "its stream is more than %v behind", echoTime))
	defer cancel()
	if err := d.seat.AwaitWrites(ctx); err != nil {
		return d.explain(err)
	}
	return nil
}

func selectsAllRows(sql string) bool {
	if !selectsPlainly(sql) {
		return false
	}
	statement, _ := loneSelect("", sql)
	query := statement.Node.GetSelectStmt()
	return !slices.Contains([]bool{query.WhereClause == nil, query.LimitCount == nil, query.LimitOffset == nil, query.DistinctClause == nil}, false)
}
