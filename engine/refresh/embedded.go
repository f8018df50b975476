package refresh

import (
	"path/filepath"
	"slices"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/source/embedded"
	"pimento/engine"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
)

func (d *dataset) isEmbedded() bool {
	return d.Acceleration != nil && embedded.IsEngine(d.Acceleration.Engine)
}

func (t *definition) embedded() embedded.Definition {
	e := embedded.Definition{Columns: t.columns, PrimaryKey: t.primaryKey}
	for _, index := range t.indexes {
		switch {
		case slices.Equal(index.Columns, t.primaryKey):
		case index.Rule == "unique":
			e.Unique = append(e.Unique, index.Columns)
		default:
			e.Indexes = append(e.Indexes, index.Columns)
		}
	}
	return e
}

// checkEmbeddedKeys refuses a key that the engine would have to enforce, and cannot. The source enforces its own.
func (j *job) checkEmbeddedKeys(t *definition) error {
	keys := t.embedded().Unique
	if j.Acceleration.PrimaryKey != nil || t.onConflict != nil && j.seat == nil {
		keys = append(keys, t.primaryKey)
	}
	for _, name := range slices.Concat(keys...) {
		if c := t.column(name); !embedded.EqualsAlike(*c) {
			return pgerror.Unsupported(`a key of the type %s, as "%s" has, on the engine %s`, c.Type, name, j.Acceleration.Engine).WithHint("Use engine: cayenne.")
		}
	}
	return nil
}

// embeddedCopy names a table after all that decides its contents and columns. A new one so fills beside the one that queries read.
func (d *dataset) embeddedCopy(t *definition, state *catalog.DatasetState) catalog.EmbeddedCopy {
	shape := list(t.columns, t.columnSQL)
	c := catalog.EmbeddedCopy{Engine: d.Acceleration.Engine, File: d.copy.file}
	name := d.name
	if d.manager.database != catalog.DefaultDatabase {
		name.Database = d.manager.database
	}
	version := digest(name, c, state.Contents, state.Layout, shape)[:12]
	if c.Table = "copy_" + d.Name + "_" + version; c.File == "" && !state.InMemory {
		c.File = filepath.Join(version, "copy."+c.Engine)
	}
	return c
}

// embeddedRows reads the copy of a table that has one in another engine, through a transaction unless that is nil.
func (d *dataset) embeddedRows(table *catalog.Table, t *embedded.Transaction) (*source.Table, error) {
	c := table.Dataset.Embedded
	rows := &source.Table{Columns: sourceColumns(table), Rows: float64(d.Status().Rows), Explain: d.explain}
	if t != nil {
		var keys [][]string
		for _, index := range table.Indexes {
			if index.Unique {
				keys = append(keys, lists.Map(index.Columns, func(id expr.ColumnID) string { return table.Columns[table.Position(id)].Name }))
			}
		}
		rows.Source, rows.IsTarget = t.Table(c.Table, keys), true
		return rows, nil
	}
	db, err := d.manager.databases.of(c)
	if err != nil {
		return nil, d.explain(err)
	}
	rows.Source = db.Table(c.Table)
	return rows, nil
}

// asEmbedded returns a table for Overlay that has embeddedRows.
func (j *job) asEmbedded(table *catalog.Table, t *embedded.Transaction) (*catalog.Table, error) {
	rows, err := j.embeddedRows(table, t)
	if err != nil {
		return nil, err
	}
	return engine.RemoteTable(j.name, table.Columns, rows), nil
}

// beginEmbedded starts the job's transaction in the database of the dataset's copy, if that is another engine's.
func (j *job) beginEmbedded() error {
	c := j.Relation(j.name).Dataset.Embedded
	if c.Engine == "" || j.embedded != nil {
		return nil
	}
	j.manager.databases.revive(c)
	db, err := j.manager.databases.of(c)
	if err == nil {
		j.embedded, err = db.Begin(j.ctx)
	}
	return err
}

// applyEmbedded follows apply. If the copy needs another table, it makes that and fills it from the old one.
func (j *job) applyEmbedded(c *tableChange) error {
	var had catalog.EmbeddedCopy
	if c.existing != nil {
		had = c.existing.Dataset.Embedded
	}
	if had != c.state.Embedded {
		j.replaced = had
	}
	if c.state.Embedded.Engine == "" || had == c.state.Embedded && !c.empties {
		return nil
	} else if err := j.truncate(c.wanted); err != nil || !c.state.Loaded && (!j.hasPosition || c.empties) {
		return err
	}
	old, err := j.asEmbedded(c.existing, nil)
	if err != nil {
		return err
	}
	own, err := j.own()
	if err != nil {
		return err
	}
	j.Overlay(map[catalog.Name]*catalog.Table{j.name: old, copyName: own})
	columns := list(c.existing.Columns, func(c catalog.Column) string { return quoteName(c.Name) })
	if err := j.exec("INSERT INTO " + qualified(copyName) + " (" + columns + ") SELECT " + columns + " FROM " + qualified(j.name)); err != nil || j.seat == nil {
		return err
	}
	return j.storeBookmark(j.seat.Standing().Bookmark)
}

// hasLostRows reports whether a restart has found a copy without some of its rows.
func (j *job) hasLostRows(table *catalog.Table) (bool, error) {
	c := table.Dataset.Embedded
	if c.Engine == "" {
		return j.manager.engine.HasLostFiles(table), nil
	}
	db, err := j.manager.databases.of(c)
	if err != nil {
		return false, err
	}
	found, err := db.Has(j.ctx, c.Table)
	return !found, err
}
