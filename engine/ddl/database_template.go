package ddl

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// template finds a database that the user may copy.
func (c *Context) template(name string) (catalog.Mount, error) {
	switch m, err := c.Scope.Open(name); {
	case pgerror.Is(err, pgerror.InvalidCatalogName):
		return m, pgerror.New(pgerror.InvalidCatalogName, `template database "%s" does not exist`, name)
	case err != nil:
		return m, err
	case !m.IsTemplate && !c.ActorFor(m.Database).Owns(&m.Ownership):
		return m, pgerror.New(pgerror.InsufficientPrivilege, `permission denied to copy database "%s"`, name)
	case m.Declaration != nil:
		return m, pgerror.Unsupported("a spicepod's catalog as a TEMPLATE")
	default:
		return m, nil
	}
}

// copyDatabase creates a database with what the statement's snapshot has in a template.
func (c *Context) copyDatabase(database catalog.Database, template catalog.Mount) error {
	objects := slices.DeleteFunc(withDescendants(template.Catalog, template.Database)[1:], catalog.IsTemporary)
	numbers, err := c.Txn.CopyDatabase(database, template, objects)
	if err != nil {
		return err
	}
	m, err := c.Scope.Open(database.Name)
	for i := 0; err == nil && i < len(objects); i++ {
		if table, ok := objects[i].(*catalog.Table); ok && !table.IsView() {
			err = c.copyRows(table, m.Catalog.Object(numbers.Of(table.OID)).(*catalog.Table), numbers)
		}
	}
	return err
}

func (c *Context) copyRows(from, to *catalog.Table, numbers catalog.Renumbering) error {
	rows, err := c.Txn.Contents(from)
	if err != nil || rows.Statistics().Rows == 0 {
		return err
	}
	writer, err := c.Txn.OpenWriter(c.Env, to)
	if err != nil {
		return err
	}
	run := *c.Exec
	run.Catalog = latestRows{run.Catalog, rows}
	if _, err = exec.Run(&run, bind.Rows(from, from.Columns, nil), func(batch *vector.Batch) error {
		return writer.Insert(renumbered(batch, to.Columns, numbers))
	}); err != nil {
		return err
	}
	if err := writer.Finish(); err != nil {
		return err
	}
	return c.Txn.EndStatement(c.Env.Context)
}

// renumbered returns rows in which the columns of regclass and its like name the copies of their objects.
func renumbered(rows *vector.Batch, columns []catalog.Column, numbers catalog.Renumbering) *vector.Batch {
	changed := *rows
	for i, column := range columns {
		if column.Type.Names == 0 {
			continue
		}
		oids := vector.New(column.Type.Kind)
		for row := range rows.Rows {
			value := rows.Columns[i].Get(row)
			if !value.IsNull() {
				value = vector.ValueOf(value.Kind, int64(numbers.Of(catalog.OID(value.Int()))))
			}
			oids.PushValue(value)
		}
		changed.Columns = slices.Clone(changed.Columns)
		changed.Columns[i] = oids
	}
	return &changed
}
