package engine

import (
	"errors"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/keys"
	"pimento/engine/rowcheck"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne"
)

func (x *execution) lockForWrite(command string, table *catalog.Table) error {
	if err := x.checkWritableObject(command, table); err != nil {
		return err
	} else if table.TakesWrites() && x.settings.Values().IsReplica && !x.txn.Maintains() { // its trigger would not fire
		return pgerror.Unsupported("writing to a dataset with write_mode: write_back under session_replication_role = replica")
	}
	return x.txn.LockForWrite(x.env.Context, table)
}

// tableToLoad finds and locks a table into which a command without a plan inserts.
func (x *execution) tableToLoad(command string, name *pg_query.RangeVar) (table *catalog.Table, err error) {
	err = untilLocked(func() error {
		if table, err = x.view().Table(bind.TableName(name)); err != nil {
			return err
		} else if table.IsView() && !table.HasTrigger(catalog.Instead|catalog.OnInsert) {
			return pgerror.New(pgerror.WrongObjectType, `cannot copy to view "%s"`, table.Name).
				WithHint("To enable copying to a view, provide an INSTEAD OF INSERT trigger.")
		} else if table.IsMaterialized() {
			return pgerror.New(pgerror.WrongObjectType, `cannot copy to materialized view "%s"`, table.Name)
		}
		if table.Dataset != nil {
			table = x.view().ChooseDataset(table, true)
		}
		return x.lockForWrite(command, table)
	})
	return table, err
}

// openWriter starts the statement's changes to a table that it has locked. The
// writer enforces the table's constraints.
func (x *execution) openWriter(view catalog.View, table *catalog.Table) (exec.Writer, error) {
	if table.IsPartitioned() {
		contents, err := view.Contents(table)
		if err != nil {
			return nil, err
		}
		return x.openRoutedWriter(table, routing{contents: contents, keys: x.keys()})
	}
	if table.System != nil {
		return &validityWriter{execution: x, catalog: table, valid: map[catalog.OID]bool{}}, nil
	}
	w, err := x.openCheckedWriter(table, nil)
	if err != nil {
		return nil, err
	}
	return x.watchKeys(w)
}

// openLoadWriter is openWriter for rows that have passed a rowcheck.Interface.
func (x *execution) openLoadWriter(table *catalog.Table) (exec.Writer, error) {
	if table.IsPartitioned() {
		return x.openRoutedWriter(table, routing{keys: x.keys(), isChecked: true})
	}
	w, err := x.openCheckedWriter(table, nil)
	if err != nil {
		return nil, err
	}
	w.checker = nil
	return x.watchKeys(w)
}

func (x *execution) watchKeys(w *checkedWriter) (exec.Writer, error) {
	return x.keys().Watch(w, w.table, w.View())
}

// openCheckedWriter is openWriter without foreign and deferrable keys. contents is nil for the statement's snapshot.
func (x *execution) openCheckedWriter(table *catalog.Table, contents scan.Table) (*checkedWriter, error) {
	w, err := x.txn.OpenWriterOn(x.env, table, contents)
	if err != nil {
		return nil, err
	}
	checker, err := x.newRowChecker(table)
	return &checkedWriter{Writer: w, table: table, env: x.env, checker: checker}, err
}

type checkedWriter struct {
	*txn.Writer
	table   *catalog.Table
	env     *types.Env
	checker rowcheck.Interface
}

func (w *checkedWriter) Insert(rows *vector.Batch) error {
	if w.checker != nil {
		if _, err := w.checker.Check(rows); err != nil {
			return err
		}
	}
	return w.describe(w.Writer.Insert(rows))
}

func (w *checkedWriter) Finish() error { return w.describe(w.Writer.Finish()) }

// describe puts a duplicate key in PostgreSQL's words.
func (w *checkedWriter) describe(err error) error {
	duplicate, ok := errors.AsType[*cayenne.DuplicateKeyError](err)
	if !ok {
		return err
	}
	return keys.Duplicate(w.env, w.table, w.table.Index(duplicate.Index.Name), duplicate.Values).Because(duplicate)
}

// writeGroup is the exec.WriteGroup of a statement with data-modifying WITH queries, or with triggers.
type writeGroup struct {
	*execution
	snapshot catalog.View
	checker  *keys.Checker
}

func (x *execution) groupWrites(view catalog.View, tables []*catalog.Table) (exec.WriteGroup, error) {
	for _, table := range tables { // the view keeps them as they are before the first change
		if table.IsView() {
			continue
		} else if _, err := view.Contents(table); err != nil {
			return nil, err
		}
	}
	g := &writeGroup{execution: x, snapshot: view, checker: x.keys()}
	g.checker.Hold()
	return g, nil
}

func (g *writeGroup) OpenWriter(table *catalog.Table, contents scan.Table) (exec.Writer, error) {
	if table.IsPartitioned() {
		return g.openRoutedWriter(table, routing{contents: contents, keys: g.checker})
	}
	w, err := g.openCheckedWriter(table, contents)
	if err != nil {
		return nil, err
	}
	return g.checker.Watch(w, table, w.View())
}

func (g *writeGroup) OpenTriggered(target exec.Target) (exec.Triggered, error) {
	return g.checker.Triggers().Open(target)
}

func (g *writeGroup) FindHolders(node *plan.OnConflict, proposed *vector.Batch, columns []int) (*exec.Holders, error) {
	current, err := g.txn.Contents(node.Table)
	if err != nil {
		return nil, err
	}
	holders, err := g.findHolders(node, current, proposed, columns)
	if err != nil || node.Update == nil {
		return holders, err
	}
	before, err := g.snapshot.Contents(node.Table)
	if err != nil || before == current {
		return holders, err
	}
	return holders, g.checker.CheckUnwritten(node, before, proposed, holders)
}

func (g *writeGroup) Finish() error { return g.checker.Resume() }
