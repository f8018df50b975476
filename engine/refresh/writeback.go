package refresh

import (
	"cmp"

	"pimento/catalog"
	"pimento/engine/changes"
	"pimento/sql/pgerror"
)

// writeBack is what a copy that clients change needs besides its columns.
type writeBack struct {
	// dataset is its name in the outbox. names has the source's name of each column, and defaults is as in source.Schema.
	dataset         string
	names, defaults map[string]string
}

const outboxTrigger = "pimento_write_back"

// defineWriteBack follows the choice of the primary key.
func (j *job) defineWriteBack(t *definition) error {
	if t.primaryKey == nil {
		return pgerror.New(pgerror.InvalidParameterValue, "write_mode: write_back needs a primary key")
	}
	t.writeBack = writeBack{dataset: j.FullName(), names: map[string]string{}, defaults: j.schema.Defaults}
	for i, original := range j.sourceTable(t.columns).Columns {
		t.writeBack.names[t.columns[i].Name] = original.Name
	}
	return nil
}

// createOutbox makes what all such copies share, in a transaction of its own.
func (j *job) createOutbox() error {
	j.manager.defining.Lock()
	defer j.manager.defining.Unlock()
	exists := j.Relation(changes.Outbox) != nil
	if err := j.Sync(); err != nil || exists {
		return err
	}
	schema := quoteName(changes.Outbox.Schema)
	return j.exec("CREATE SCHEMA IF NOT EXISTS " + schema + "; CREATE TABLE " + qualified(changes.Outbox) + " (" + changes.OutboxColumns + ");" +
		"CREATE OR REPLACE FUNCTION " + schema + `.source_default(name text) RETURNS text LANGUAGE plpgsql AS $$BEGIN
			RAISE feature_not_supported USING MESSAGE = format('the default of column "%s" can be computed only at the source', name),
				HINT = 'Give the column a value, or use write_mode: write_through.'; END$$`)
}

// noteStrandedWrites has a dataset that no longer writes back show what it has left in the outbox.
func (j *job) noteStrandedWrites(o *outcome) error {
	if j.manager.database != changes.Outbox.Database || j.Acceleration != nil && j.Acceleration.WritesBack {
		return nil
	}
	j.Overlay(nil)
	exists := j.Relation(changes.Outbox) != nil
	if err := j.Sync(); err != nil || !exists {
		return err
	}
	rows := "FROM " + qualified(changes.Outbox) + " WHERE dataset = " + quoteText(j.FullName())
	count, _, err := j.queryText("SELECT count(*)::text " + rows)
	if err == nil && count != "0" {
		o.notice = pgerror.New(pgerror.ObjectNotInPrerequisiteState, "writes that were made under write_mode: write_back have not reached the source (%s)", count).
			WithHint("Set it again to send them, or give them up: DELETE %s;", rows)
	}
	return err
}

// undoWriteBack returns the statements that take from a table what writeBackStatements has given it.
func undoWriteBack(table *catalog.Table) (statements []string) {
	if !table.Dataset.WritesBack {
		return nil
	}
	name := qualified(catalog.Name{Schema: table.Schema, Object: table.Name})
	for _, c := range table.Columns {
		statements = append(statements, "ALTER TABLE "+name+" ALTER "+quoteName(c.Name)+" DROP DEFAULT")
	}
	return append(statements, "DROP TRIGGER "+outboxTrigger+" ON "+name)
}

// writeBackStatements gives a table its source's defaults, and the trigger that puts its changes in the outbox.
func writeBackStatements(table string, t *definition) (statements []string) {
	w, schema := t.writeBack, quoteName(changes.Outbox.Schema)
	if w.dataset == "" {
		return nil
	}
	for _, c := range t.columns {
		if expression, has := w.defaults[w.names[c.Name]]; has {
			refusal := schema + ".source_default(" + quoteText(c.Name) + ")::" + t.typeSQL(c.Type, c.Mod)
			statements = append(statements, "ALTER TABLE "+table+" ALTER "+quoteName(c.Name)+" SET DEFAULT "+cmp.Or(expression, refusal))
		}
	}
	object := func(row string, names []string) string {
		return "json_object(ARRAY[" + list(names, func(name string) string { return quoteText(w.names[name]) }) + "], ARRAY[" +
			list(names, func(name string) string { return row + "." + quoteName(name) + "::text" }) + "])::text"
	}
	insert := "INSERT INTO " + qualified(changes.Outbox) + " (dataset, key, new_row) VALUES (" + quoteText(w.dataset) + ", "
	body := "BEGIN IF TG_OP = 'DELETE' THEN " + insert + object("OLD", t.primaryKey) + ", NULL); RETURN NULL; END IF;" +
		" IF TG_OP = 'UPDATE' AND " + object("OLD", t.primaryKey) + " <> " + object("NEW", t.primaryKey) + " THEN" +
		" RAISE feature_not_supported USING MESSAGE = 'changing the primary key of a dataset with write_mode: write_back is not supported'; END IF; " +
		insert + object("NEW", t.primaryKey) + ", " + object("NEW", t.names()) + "); RETURN NULL; END"
	function := schema + "." + quoteName("write_back_"+digest(w.dataset)) + "()"
	return append(statements, "CREATE OR REPLACE FUNCTION "+function+" RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog"+
		" SET DateStyle = ISO SET IntervalStyle = postgres SET TimeZone = 'UTC' SET extra_float_digits = 1 SET bytea_output = hex AS "+quoteText(body),
		"REVOKE ALL ON FUNCTION "+function+" FROM PUBLIC",
		"CREATE TRIGGER "+outboxTrigger+" AFTER INSERT OR UPDATE OR DELETE ON "+table+" FOR EACH ROW EXECUTE FUNCTION "+function)
}
