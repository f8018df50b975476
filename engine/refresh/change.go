package refresh

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// tableChange is what turns a dataset's table into the one that it should have.
type tableChange struct {
	// existing may be nil. state is nil if nothing changes.
	existing *catalog.Table
	wanted   *definition
	state    *catalog.DatasetState
	// empties is set if the table's rows go, and recreates if the table does.
	empties, recreates bool
	added, widened     []source.Column
	// ignored names the source's new columns that the table goes without.
	ignored []string
}

func (c *tableChange) isNeeded() bool { return c.state != nil }

// planChange decides how to follow the declaration and the source. It may take columns out of wanted.
func (j *job) planChange(existing *catalog.Table, wanted *definition) (*tableChange, error) {
	c := &tableChange{existing: existing, wanted: wanted}
	state := j.state(wanted)
	if existing == nil || existing.IsView() {
		c.state, c.empties, c.recreates = state, true, true
		return c, nil
	}
	had := existing.Dataset
	c.recreates = had.Storage != state.Storage
	c.empties = c.recreates || had.Site != state.Site || had.Embedded.Engine != state.Embedded.Engine || had.Contents != state.Contents || j.startsAfresh()
	// on_schema_change governs a dataset that is being served. Any other takes the source as it is.
	if err := j.compareColumns(c, c.empties || !j.isLoaded && !had.Loaded || j.followsReload); err != nil {
		return nil, err
	}
	state = j.state(wanted)
	if state.Loaded = had.Loaded && !c.empties; c.empties || *state != *had || len(c.added)+len(c.widened) > 0 {
		c.state = state
	}
	return c, nil
}

// startsAfresh reports whether mode: file_create has yet to drop the rows of an earlier run.
func (j *job) startsAfresh() bool {
	return !j.isLoaded && !j.hasCopiedSnapshot && j.Acceleration != nil && j.Acceleration.Mode == "file_create"
}

func (j *job) compareColumns(c *tableChange, isFree bool) error {
	var kept []source.Column
	var differences []string
	isCompatible := true
	for _, old := range c.existing.Columns {
		switch now := c.wanted.column(old.Name); {
		case now == nil:
			differences, isCompatible = append(differences, fmt.Sprintf(`column "%s" is gone`, old.Name)), false
		case now.Type.OID != old.Type.OID || now.Mod != old.Mod:
			differences = append(differences, fmt.Sprintf(`column "%s" has changed from %s to %s`, old.Name, old.Type.Format(old.Mod), now.Type.Format(now.Mod)))
			c.widened, isCompatible = append(c.widened, *now), isCompatible && widens(&old, now)
			fallthrough
		default:
			kept = append(kept, *now)
		}
	}
	for _, now := range c.wanted.columns {
		if c.existing.Column(now.Name) == nil {
			now.NotNull = now.NotNull && isFree && !j.hasPosition // the rows that there are have no value
			c.added, differences = append(c.added, now), append(differences, fmt.Sprintf(`column "%s" is new`, now.Name))
		}
	}
	inPlace := slices.Concat(kept, c.added)
	a, policy := j.Acceleration, j.OnSchemaChange
	mayRebuild := policy == "drop_and_recreate" && (a == nil || a.RefreshMode != "append" && !j.replays()) || a != nil && a.Mode == "file_update"
	if j.isPushed() && !c.empties { // only an edit of the pod changes its columns
		policy, mayRebuild, isFree = "sync_all_columns", true, false
	}
	if j.hasPosition && !c.empties && (!isCompatible || len(c.widened) > 0) { // a stream's history would make it again and again
		isFree = false
	}
	switch {
	case isFree && (!isCompatible || len(c.widened) > 0 || !slices.Equal(inPlace, c.wanted.columns)), !isCompatible && mayRebuild:
		c.recreates, c.empties = true, true
		return nil
	case isFree || len(differences) == 0:
	case isCompatible && len(c.widened) == 0 && policy == "block" && !mayRebuild:
		inPlace, c.added, c.ignored = kept, nil, lists.Map(c.added, func(added source.Column) string { return added.Name })
	case !isCompatible || policy == "fail" || len(c.widened) > 0 && policy != "sync_all_columns" && policy != "drop_and_recreate" && !mayRebuild:
		return pgerror.New(pgerror.DatatypeMismatch, "the source's columns have changed: %s", strings.Join(differences, ", ")).
			WithHint("on_schema_change is %s. Undo the change, or choose append_new_columns, sync_all_columns or drop_and_recreate.", policy)
	}
	c.wanted.columns = inPlace
	return nil
}

var widenings = [][]*types.Type{{types.Int2, types.Int4, types.Int8}, {types.Float4, types.Float8}, {types.Int2, types.Int4, types.Float8}}

// widens reports whether a new type holds every value of a column's.
func widens(old *catalog.Column, now *source.Column) bool {
	switch isInteger := slices.Contains(widenings[0], old.Type); {
	case now.Mod == types.NoMod && (old.Type == now.Type || old.Type == types.Varchar && now.Type == types.Text || isInteger && now.Type == types.Numeric):
		return true
	case old.Type == types.Numeric && now.Type == types.Numeric && old.Mod != types.NoMod:
		oldPrecision, oldScale := types.SplitNumericMod(old.Mod)
		precision, scale := types.SplitNumericMod(now.Mod)
		return scale >= oldScale && precision-scale >= oldPrecision-oldScale
	case old.Type == now.Type && old.Mod != types.NoMod:
		return now.Mod > old.Mod && slices.Contains([]*types.Type{types.Varchar, types.Timestamp, types.Timestamptz, types.Time}, old.Type)
	}
	return slices.ContainsFunc(widenings, func(order []*types.Type) bool {
		from := slices.Index(order, old.Type)
		return from >= 0 && slices.Index(order, now.Type) > from
	})
}

func (t *definition) columnSQL(c source.Column) string {
	if c.Domain != nil {
		return quoteName(c.Name) + " " + qualifiedType(*c.Domain)
	}
	return quoteName(c.Name) + " " + t.typeSQL(c.Type, c.Mod)
}

// apply makes a change in the job's transaction.
func (j *job) apply(c *tableChange) error {
	if !c.isNeeded() {
		return nil
	}
	j.Overlay(nil)
	table, t := qualified(j.name), c.wanted
	var statements []string
	if c.recreates {
		create := "CREATE TABLE " + table + " (" + list(t.columns, t.columnSQL) + ")"
		if t.partitionBy != "" {
			create += " PARTITION BY " + enclosed(t.partitionBy)
		}
		statements = append(j.dropStatements(c.existing), create)
	} else {
		statements = alterStatements(table, c)
	}
	if c.recreates || c.state.Layout != c.existing.Dataset.Layout {
		statements = slices.Concat(statements, layoutStatements(table, t), writeBackStatements(table, t))
	}
	for _, statement := range statements {
		if err := j.exec(statement); err != nil {
			return err
		}
	}
	if err := j.maintainAggregates(t); err != nil {
		return err
	} else if err := j.mark(c.existing, c.state); err != nil {
		return err
	}
	return j.applyEmbedded(c)
}

// mark gives the dataset's relation its state, and the privileges of the one that it replaces, if any.
func (j *job) mark(replaced *catalog.Table, state *catalog.DatasetState) error {
	return j.Edit(j.ctx, j.name, func(table *catalog.Table) {
		if table.Dataset = state; replaced == nil || replaced.OID == table.OID {
			return
		}
		table.Ownership = replaced.Ownership
		for i := range table.Columns {
			if old := replaced.Column(table.Columns[i].Name); old != nil {
				table.Columns[i].ACL = old.ACL
			}
		}
	})
}

// dropStatements drops a relation, which may be nil, after the pod's views that read it. They come back when it does.
func (j *job) dropStatements(relation *catalog.Table) (statements []string) {
	if relation == nil {
		return nil
	}
	name := catalog.Name{Schema: relation.Schema, Object: relation.Name}
	for _, d := range j.manager.all() {
		if view := j.Relation(d.name); d.isPlainView() && slices.Contains(d.parents, name) && view != nil && view.Dataset != nil && view.IsView() {
			d.droppedView.Store(view)
			statements = append(statements, j.dropStatements(view)...)
		}
	}
	statements = append(statements, dropStatement(relation))
	var distinct []string
	for _, statement := range statements {
		if !slices.Contains(distinct, statement) {
			distinct = append(distinct, statement)
		}
	}
	return distinct
}

// alterStatements changes a table in place, so that the views on it stay. If its layout changes, they take the old one away.
func alterStatements(table string, c *tableChange) (statements []string) {
	alter := func(action string) { statements = append(statements, "ALTER TABLE "+table+" "+action) }
	if c.empties {
		statements = append(statements, "TRUNCATE "+table)
	}
	if c.state.Layout != c.existing.Dataset.Layout {
		statements = append(statements, undoWriteBack(c.existing)...)
		for _, index := range c.existing.Indexes {
			if index.Primary {
				alter("DROP CONSTRAINT " + quoteName(index.Name))
			} else {
				statements = append(statements, "DROP INDEX "+qualified(catalog.Name{Schema: c.existing.Schema, Object: index.Name}))
			}
		}
		for _, column := range c.existing.Columns {
			if column.NotNull {
				alter("ALTER " + quoteName(column.Name) + " DROP NOT NULL")
			}
			if column.Comment != "" {
				statements = append(statements, "COMMENT ON COLUMN "+table+"."+quoteName(column.Name)+" IS NULL")
			}
		}
		alter("CLUSTER BY NONE")
	}
	for _, column := range c.widened {
		alter("ALTER " + quoteName(column.Name) + " TYPE " + c.wanted.typeSQL(column.Type, column.Mod))
	}
	for _, column := range c.added {
		alter("ADD " + c.wanted.columnSQL(column))
	}
	return statements
}

func layoutStatements(table string, t *definition) (statements []string) {
	var actions []string
	for _, c := range t.columns {
		if c.NotNull {
			actions = append(actions, "ALTER "+quoteName(c.Name)+" SET NOT NULL")
		}
	}
	if t.primaryKey != nil {
		actions = append(actions, "ADD PRIMARY KEY ("+list(t.primaryKey, quoteName)+")")
	}
	if actions != nil {
		statements = append(statements, "ALTER TABLE "+table+" "+strings.Join(actions, ", "))
	}
	for _, index := range t.indexes {
		// As in Spice, a unique index is enforced only where on_conflict says what to do.
		kind := "INDEX"
		if index.Rule == "unique" && t.onConflict != nil {
			kind = "UNIQUE INDEX"
		}
		if !slices.Equal(index.Columns, t.primaryKey) {
			statements = append(statements, "CREATE "+kind+" ON "+table+" ("+list(index.Columns, quoteName)+")")
		}
	}
	// Clustering on one column is sorting by it. Compaction keeps that much of a longer order.
	if order := t.clusterBy; order != nil || t.sortBy != nil {
		if order == nil {
			order = t.sortBy[:1]
		}
		statements = append(statements, "ALTER TABLE "+table+" CLUSTER BY ("+list(order, quoteName)+")")
	}
	statements = append(statements, "COMMENT ON TABLE "+table+" IS "+quoteText(t.comment))
	for _, c := range t.columns {
		if c.Comment != "" {
			statements = append(statements, "COMMENT ON COLUMN "+table+"."+quoteName(c.Name)+" IS "+quoteText(c.Comment))
		}
	}
	return statements
}

// defineView gives a view that is not accelerated its query, anew whenever what it reads has been redefined.
func (j *job) defineView(existing *catalog.Table) (changed bool, _ error) {
	dropped := j.droppedView.Swap(nil)
	statement, err := loneSelect("a view's sql", j.SQL)
	if err != nil {
		return false, err
	} else if err := j.begin(); err != nil {
		return false, err
	}
	view := qualified(j.name)
	create := "CREATE OR REPLACE VIEW " + view + " AS " + statement.Text + "\n;COMMENT ON VIEW " + view + " IS " + quoteText(j.Description)
	if err := j.exec("SAVEPOINT replacing; " + create); err != nil { // its columns have changed, or it was a table
		if err := j.exec("ROLLBACK TO replacing"); err != nil {
			return false, err
		} else if err := j.exec(strings.Join(append(j.dropStatements(existing), create), "; ")); err != nil {
			return false, err
		}
	}
	if err := j.mark(cmp.Or(existing, dropped), &catalog.DatasetState{}); err != nil {
		return false, err
	}
	if existing != nil {
		j.replaced = existing.Dataset.Embedded
	}
	return true, j.commit()
}
