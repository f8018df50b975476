package refresh

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/engine"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// describeTimeout bounds the wait for a source's columns. Inferring those of files reads them.
const describeTimeout = 10 * time.Minute

// outcome is what an attempt has done.
type outcome struct {
	// patched is set in place of copied if only the rows that clients had written were read again.
	redefined, copied, patched bool
	// rows is how many the copy has, or -1, and written how many the attempt gave it.
	rows, written int64
	// newest is the copy's latest time, or zero.
	newest time.Time
	// notice is what the dataset's status must show although the attempt has succeeded.
	notice error
}

// load brings the dataset's table up to date. Unless it isAsked, it may keep the rows that a restart has found.
func (d *dataset) load(override Override, isAsked bool) (o outcome, err error) {
	o.rows = -1
	err = d.work(override, func(j *job) error {
		existing := j.Relation(d.name)
		if err := j.Sync(); err != nil {
			return err
		} else if existing != nil && existing.Dataset == nil {
			return pgerror.New(pgerror.DuplicateTable, `relation "%s" already exists`, d.Name).WithHint("Rename or drop it, or give the dataset another name.")
		}
		if d.isPlainView() {
			o.redefined, err = j.defineView(existing)
			return err
		}
		if err := j.loadTable(existing, isAsked, &o); err != nil {
			return err
		}
		return j.noteStrandedWrites(&o)
	})
	return o, err
}

func (j *job) loadTable(existing *catalog.Table, isAsked bool, o *outcome) (err error) {
	if err := j.attachSite(); err != nil {
		return err
	} else if existing, err = j.unloadIfLost(existing); err != nil {
		return err
	}
	hasRows := existing != nil && existing.Dataset.Loaded
	if hasRows && !j.isLoaded {
		if o.rows, err = j.countRows(); err != nil {
			return err
		}
		j.update(func(s *Status) { s.Queryable, s.Rows = true, o.rows })
	}
	if j.seat != nil {
		return j.followTable(o)
	}
	wanted, err := j.define()
	if err != nil {
		return err
	}
	change, err := j.planChange(existing, wanted)
	if err != nil {
		return err
	}
	o.redefined = change.isNeeded()
	// A table without rows has none to show meanwhile, so it can be listed at once.
	if !hasRows || j.Acceleration == nil {
		if err := j.commitChange(change); err != nil || j.Acceleration == nil {
			return err
		}
		change = &tableChange{wanted: change.wanted}
		j.update(func(s *Status) { s.Queryable = j.ReadsSourceUntilLoaded })
	} else if !isAsked && !change.empties && len(change.added) == 0 && !j.refreshesAtStart() {
		return j.commitChange(change)
	}
	return j.refresh(change, hasRows && !change.empties, o)
}

// unloadIfLost empties a copy whose rows are not all there any more.
func (j *job) unloadIfLost(existing *catalog.Table) (*catalog.Table, error) {
	if existing == nil || !existing.Dataset.Loaded || j.isLoaded {
		return existing, nil
	} else if isLost, err := j.hasLostRows(existing); err != nil || !isLost {
		return existing, err
	}
	j.log.Warn().Msg("the files of a dataset are gone, so it is loaded again")
	if err := j.exec("BEGIN; TRUNCATE " + qualified(j.name)); err != nil {
		return nil, err
	} else if err := j.setLoaded(false); err != nil {
		return nil, err
	}
	return j.Relation(j.name), j.exec("COMMIT")
}

// refreshesAtStart reports whether a copy that has outlived a restart is refreshed at once.
func (d *dataset) refreshesAtStart() bool {
	a := d.Acceleration
	return a.RefreshesOnStartup || a.CheckInterval > 0 || a.RefreshMode == "append" || d.copy.watchesFiles || len(d.parents) > 0 || d.isWritable()
}

func (j *job) commitChange(change *tableChange) error {
	if !change.isNeeded() {
		return nil
	} else if err := j.begin(); err != nil {
		return err
	} else if err := j.apply(change); err != nil {
		return err
	}
	return j.commit()
}

// begin starts the transaction of a change. The schema comes first, in one of its own, so that others need not wait for it.
func (j *job) begin() error {
	if j.Relation(j.name) == nil {
		j.manager.defining.Lock()
		defer j.manager.defining.Unlock()
		if err := j.exec("CREATE SCHEMA IF NOT EXISTS " + quoteName(j.Schema)); err != nil {
			return err
		}
	}
	return j.exec("BEGIN")
}

func (j *job) describeSource() (err error) {
	ctx, cancel := context.WithTimeout(j.ctx, describeTimeout)
	defer cancel()
	described := j.guessed
	if described == nil {
		if described, err = j.source.Describe(ctx); err != nil {
			return err
		}
	}
	schema := *described
	if schema.Columns, err = j.supportedColumns(described.Columns); err != nil {
		return err
	}
	if err := j.carryTypes(schema.Columns); err != nil {
		return err
	}
	renamed := renameColumns(&schema)
	j.sourceNames.Store(&renamed)
	j.estimatedRows.Store(int64(schema.Rows))
	j.described.Store(described)
	j.schema = &schema
	j.overlay(nil, false)
	return nil
}

func (j *job) supportedColumns(described []source.Column) (columns []source.Column, _ error) {
	action := j.UnsupportedTypeAction
	if action == "" {
		action = j.copy.unsupportedTypeAction
	}
	for _, c := range described {
		switch {
		case slices.ContainsFunc(columns, func(other source.Column) bool { return other.Name == c.Name }):
			return nil, pgerror.New(pgerror.DuplicateColumn, `the source has two columns named "%s"`, c.Name)
		case c.Foreign == "" || action == "string":
			columns = append(columns, c)
		case action == "warn" && !j.isLoaded:
			j.log.Warn().Str("column", c.Name).Str("type", c.Foreign).Msg("left out a column of an unsupported type")
		case action != "warn" && action != "ignore":
			return nil, pgerror.Unsupported(`the type %s of column "%s"`, c.Foreign, c.Name).
				WithHint("Set unsupported_type_action to string to read it as text, or to warn or ignore to leave it out.")
		}
	}
	return columns, nil
}

// copyName is how a job's queries name the dataset's own table. No dataset can be in that schema.
var copyName = catalog.Name{Schema: "pg_catalog", Object: "accelerated copy"}

// overlay makes the dataset's name mean its source, and copyName a table, unless that is nil.
func (j *job) overlay(own *catalog.Table, inKeyOrder bool) {
	rows := j.sourceTable(j.schema.Columns)
	rows.InKeyOrder, rows.Source = inKeyOrder, cmp.Or(j.snapshot, rows.Source)
	rows.Count = func(batch *vector.Batch) {
		j.rowsRead.Add(int64(batch.Rows))
		j.bytesRead.Add(int64(batch.Size()))
	}
	columns := make([]catalog.Column, len(j.schema.Columns))
	for i, c := range j.schema.Columns {
		columns[i] = catalog.Column{ID: expr.ColumnID(i + 1), Name: c.Name, Type: c.Type, Mod: c.Mod}
	}
	remote := engine.RemoteTable(j.name, columns, rows)
	j.Overlay(map[catalog.Name]*catalog.Table{j.name: remote, {Object: j.Name}: remote, copyName: own})
}
