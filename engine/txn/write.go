package txn

import (
	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine/indexkey"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne"
	stored "pimento/storage/cayenne/table"
)

// allows fails if the spicepod gives less access to a store.
func (s *store) allows(access spicepod.Access) error {
	if declared := s.declaration; declared != nil && declared.Access < access {
		return pgerror.New(pgerror.InsufficientPrivilege, `permission denied for catalog "%s"`, declared.Name).
			WithDetail(`The spicepod gives it "access: %s".`, declared.Access).
			WithHint(`This statement needs "access: %s".`, access)
	}
	return nil
}

// mayWrite fails if the transaction cannot change a store.
func (t *Txn) mayWrite(store int, access spicepod.Access) error {
	if err := t.manager.stores[store].allows(access); err != nil {
		return err
	}
	if t.remoteWrites() > 0 {
		return errTwoSystems()
	} else if t.written != noStore && t.written != store {
		return pgerror.Unsupported("writing to two metastores in one transaction").
			WithDetail(`"%s" and "%s" have separate metastores, which cannot commit as one.`, t.manager.names[t.written], t.manager.names[store]).
			WithHint("Commit the writes to one before you write to the other.")
	}
	return nil
}

// change returns the part through which the transaction changes a database.
func (t *Txn) change(database string, access spicepod.Access) (*cayenne.Txn, error) {
	store := t.manager.storeOf(database)
	if err := t.mayWrite(store, access); err != nil {
		return nil, err
	}
	t.written = store
	return t.part(store), nil
}

// NewOID returns an identifier that no object has.
func (t *Txn) NewOID() (catalog.OID, error) { return t.manager.newOID() }

// Create adds an object to a database. The caller holds the locks on its names.
func (t *Txn) Create(database string, object catalog.Object) error {
	part, err := t.changeObject(database, object, spicepod.ReadWriteCreate)
	if err != nil {
		return err
	}
	t.trackCounter(object)
	return create(part, object)
}

func create(part *cayenne.Txn, object catalog.Object) error {
	record, err := catalog.Encode(object)
	if err != nil {
		return err
	}
	part.Put(catalog.RecordKey(object), record)
	if table, ok := object.(*catalog.Table); ok && !table.IsView() {
		return part.CreateTable(cayenne.TableID(table.OID), SchemaOf(table))
	}
	return nil
}

// createDatabase adds a database with its default schema. It gives it an OID unless it has one.
func (t *Txn) createDatabase(store int, database *catalog.Database) (err error) {
	schema := &catalog.Schema{Name: catalog.DefaultSchema, Comment: "standard public schema", Ownership: catalog.SharedSchema(catalog.DatabaseOwnerRole)}
	if database.OID == 0 {
		if database.OID, err = t.NewOID(); err != nil {
			return err
		}
	}
	if schema.OID, err = t.NewOID(); err != nil {
		return err
	}
	schema.Database = database.OID
	part, err := t.change(t.manager.names[store], spicepod.Read) // even a read-only catalog has its database
	if err != nil {
		return err
	}
	if err := create(part, database); err != nil {
		return err
	}
	return create(part, schema)
}

// Drop removes an object that has no children left. The caller holds ACCESS EXCLUSIVE on it.
func (t *Txn) Drop(database string, object catalog.Object) error {
	part, err := t.changeObject(database, object, spicepod.ReadWriteCreate)
	if err != nil {
		return err
	}
	t.trackCounter(object)
	part.Delete(catalog.RecordKey(object))
	if table, ok := object.(*catalog.Table); ok && !table.IsView() {
		return part.DropTable(cayenne.TableID(table.OID))
	}
	return nil
}

// Truncate empties a table. The caller holds ACCESS EXCLUSIVE on it.
func (t *Txn) Truncate(table *catalog.Table) error {
	part, err := t.changeObject(table.Database, table, spicepod.ReadWrite)
	if err != nil {
		return err
	}
	return part.TruncateTable(cayenne.TableID(table.OID))
}

// OpenWriter starts one statement's changes to a table, which is new or has been through
// LockForWrite. Finish locks the rows and keys that changed, and fails as TargetChanged
// does if a commit after the snapshot has changed one of the rows.
func (t *Txn) OpenWriter(env *types.Env, table *catalog.Table) (*Writer, error) {
	return t.OpenWriterOn(env, table, nil)
}

// OpenWriterOn is OpenWriter for addresses that come from contents, which Latest or a View
// returned. A transaction that keeps its snapshot must delete only rows that are in it.
func (t *Txn) OpenWriterOn(env *types.Env, table *catalog.Table, contents scan.Table) (*Writer, error) {
	t.flushInterleaved()
	t.writers++
	part, err := t.changeRows(table)
	if err != nil {
		return nil, err
	}
	version, _ := contents.(*stored.Version)
	ctx := env.Context
	w, err := part.OpenWriterOn(ctx, cayenne.TableID(table.OID), version)
	if err != nil {
		return nil, err
	}
	w.Lock = func(claim stored.Claim) error { return t.claim(ctx, table, claim, Block) }
	return &Writer{w, indexkey.Completer(env, table)}, nil
}

// Writer is storage's writer for rows that lack the hidden columns of indexes.
type Writer struct {
	*cayenne.Writer
	completer *indexkey.Maker
}

// Insert copies whole rows.
func (w *Writer) Insert(rows *vector.Batch) (err error) {
	if w.completer != nil {
		if rows, err = w.completer.Of(rows); err != nil {
			return err
		}
	}
	return w.Writer.Insert(rows)
}

// Latest returns a table as of the latest commit, with the changes of every writer of the
// transaction that has finished. Keys are checked against it, once they are locked.
func (t *Txn) Latest(table *catalog.Table) (scan.Table, error) {
	t.flushInterleaved()
	if table.IsPartitioned() {
		return t.openPartitioned(table, (*cayenne.Txn).LatestReader, nil)
	}
	version, err := t.part(t.manager.storeOf(table.Database)).LatestTable(cayenne.TableID(table.OID))
	if err != nil {
		return nil, err
	}
	return version, nil
}
