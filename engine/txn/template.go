package txn

import (
	"context"
	"slices"
	"time"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/storage/cayenne"
)

// The databases that a new server has beside the default one, with PostgreSQL's OIDs.
const (
	template1OID, template0OID catalog.OID = 1, 4
	// DefaultTemplate is what CREATE DATABASE copies unless it names another.
	DefaultTemplate = "template1"
	emptyTemplate   = "template0"
)

// bootstrapTemplates adds the templates, unless either has ever been made and is still there.
func (m *Manager) bootstrapTemplates() error {
	const owner = catalog.BootstrapRole
	access := catalog.Ownership{OwnerRole: owner, ACL: catalog.ACL{{Grantee: catalog.Public, Grantor: owner, Privileges: catalog.Connect},
		{Grantee: owner, Grantor: owner, Privileges: catalog.DatabaseACL.All()}}}
	t := m.Begin(0)
	defer t.Rollback()
	for _, template := range []*catalog.Database{
		{OID: template1OID, Name: DefaultTemplate, Comment: "default template for new databases", DatabaseOptions: catalog.DatabaseOptions{IsTemplate: true}},
		{OID: template0OID, Name: emptyTemplate, Comment: "unmodifiable empty database", DatabaseOptions: catalog.DatabaseOptions{IsTemplate: true, RefusesConnections: true}},
	} {
		if c := m.Roles(); c.Object(template.OID) != nil || c.Database(template.Name) != nil || slices.Contains(m.names, template.Name) {
			return nil
		}
		template.Ownership = access
		if err := t.createDatabase(0, template); err != nil {
			return err
		}
	}
	return t.Commit()
}

// AwaitSolitude returns how many other sessions are still in a database after those that are closing have had their time.
func (t *Txn) AwaitSolitude(ctx context.Context, database *catalog.Database) (others int, err error) {
	const interval = 5 * time.Millisecond
	for deadline := time.Now().Add(disconnectGrace); ; {
		if others = t.manager.locks.Holders(t.manager.connections(database)); t.connection != nil && t.connection.oid == database.OID {
			others--
		}
		if others == 0 || time.Now().After(deadline) {
			return others, nil
		}
		select {
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		case <-time.After(interval):
		}
	}
}

// CopyDatabase adds a database with the objects of a template, which are listed without the template itself.
// Its tables are empty, and its sequences stand where the template's do.
func (t *Txn) CopyDatabase(database catalog.Database, template catalog.Mount, objects []catalog.Object) (_ catalog.Renumbering, err error) {
	part, err := t.change(catalog.DefaultDatabase, spicepod.ReadWriteCreate)
	if err != nil {
		return nil, err
	}
	if database.OID, err = t.NewOID(); err != nil {
		return nil, err
	}
	database.DefaultACLs = slices.Clone(template.DefaultACLs)
	for i := range database.DefaultACLs {
		if database.DefaultACLs[i].OID, err = t.NewOID(); err != nil {
			return nil, err
		}
	}
	if err := create(part, &database); err != nil {
		return nil, err
	}
	objects = slices.Clone(objects)
	for i, object := range objects {
		if s, ok := object.(*catalog.Sequence); ok {
			if current, counter := t.Sequence(s.OID); current != nil {
				moved := *s
				moved.Initial, _ = counter.Read(current)
				objects[i] = &moved
			}
		}
	}
	records, numbers, err := template.Catalog.Copy(objects, template.OID, database.OID, t.NewOID)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		part.Put(record.Key, record.Data)
	}
	copied, err := t.catalog(0)
	for i := 0; err == nil && i < len(objects); i++ {
		oid, _ := objects[i].Identity()
		if table, ok := copied.Object(numbers.Of(oid)).(*catalog.Table); ok && !table.IsView() {
			err = part.CreateTable(cayenne.TableID(table.OID), SchemaOf(table))
		}
	}
	return numbers, err
}
