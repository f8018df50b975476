package refresh

import (
	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/source/embedded"
	"pimento/engine"
)

// job is one attempt's session.
type job struct {
	*dataset
	engine.Maintainer
	override Override
	// schema is the source's, without the columns that are left out.
	schema *source.Schema
	// guessed, if set, stands for what the source would say of itself. hasPosition says that the table's rows go on from where they are in a stream.
	guessed     *source.Schema
	hasPosition bool
	// snapshot, if set, is read in place of the source.
	snapshot source.Source
	// embedded is its transaction in another engine, if it has one. replaced is the copy there that its commit makes needless.
	embedded *embedded.Transaction
	replaced catalog.EmbeddedCopy
}

func (j *job) exec(sql string) error { return j.Exec(j.ctx, sql) }

// own returns the dataset's copy, as a table for Overlay.
func (j *job) own() (*catalog.Table, error) {
	table := j.Relation(j.name)
	if table.Dataset.Embedded.Engine == "" {
		return table, nil
	}
	return j.asEmbedded(table, j.embedded)
}

// overlayOwn makes the dataset's name mean its copy.
func (j *job) overlayOwn() error {
	own, err := j.own()
	j.Overlay(map[catalog.Name]*catalog.Table{j.name: own, {Object: j.Name}: own})
	return err
}

func (j *job) truncate(t *definition) error {
	j.Overlay(nil)
	if err := j.beginEmbedded(); err != nil {
		return err
	} else if j.embedded == nil {
		return j.exec("TRUNCATE " + qualified(j.name))
	}
	return j.embedded.Create(j.ctx, j.Relation(j.name).Dataset.Embedded.Table, t.embedded())
}

// commit ends the job's transaction. The rows come first, so that the catalog never names a table that is not there.
func (j *job) commit() error {
	if t := j.embedded; t != nil {
		defer j.manager.engine.NoteSourceChange()
		j.embedded = nil
		if err := t.Commit(); err != nil {
			return err
		}
	}
	if err := j.exec("COMMIT"); err != nil {
		return err
	}
	j.manager.databases.retire(j.replaced)
	j.replaced = catalog.EmbeddedCopy{}
	return nil
}

// work runs a job in a session of its own, whose end rolls back whatever is left open.
func (d *dataset) work(override Override, run func(*job) error) error {
	return d.manager.maintain(func(s engine.Maintainer) error {
		j := &job{dataset: d, Maintainer: s, override: override}
		defer func() {
			if j.embedded != nil {
				j.embedded.Rollback()
			}
		}()
		return run(j)
	})
}
