package system

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Storage is what a table takes up.
type Storage struct {
	// DeadRows are deleted, and stay until compaction.
	Rows, DeadRows int64
	// Bytes counts the data files, and the write buffers with their keys.
	Bytes int64
	// IndexBytes counts the files of each index.
	IndexBytes map[catalog.OID]int64
}

func (s Storage) allIndexBytes() (sum int64) {
	for _, bytes := range s.IndexBytes {
		sum += bytes
	}
	return sum
}

func (s Storage) totalBytes() int64 { return s.Bytes + s.allIndexBytes() }

// measured makes a column of a figure of a relation's storage. An index has its table's rows and its own bytes.
func measured(figure func(Storage) int64) func(*Context, class) any {
	return func(c *Context, r class) any {
		if !r.isStored() {
			return 0
		}
		storage, err := c.Session.Storage(r.Table)
		if err != nil {
			return err
		} else if r.index != nil {
			storage.Bytes, storage.IndexBytes = storage.IndexBytes[r.index.OID], nil
		}
		return figure(storage)
	}
}

// pageBytes is the unit of relpages.
const pageBytes = 8192

var (
	liveRows = measured(func(s Storage) int64 { return s.Rows })
	pages    = measured(func(s Storage) int64 { return (s.Bytes + pageBytes - 1) / pageBytes })
	ownBytes = measured(func(s Storage) int64 { return s.Bytes })
)

// tuples is reltuples, in which -1 means that the count is not known.
func tuples(c *Context, r class) any {
	if r.isStored() {
		return liveRows(c, r)
	}
	return choose(r.Sequence != nil, 1, -1)
}

// classAnywhere is class for a regclass, which may name a relation of another database.
func (c *Context) classAnywhere(oid catalog.OID) (r class, found bool) {
	if r, found = c.class(oid); !found {
		for _, m := range c.Session.Databases() {
			if r, found = c.in(m).class(oid); found {
				return r, c.reaches(m.Name)
			}
		}
	}
	return r, found
}

// in returns the context of another database.
func (c *Context) in(m catalog.Mount) *Context {
	return &Context{Mount: m, Scope: c.Scope, Env: c.Env, Session: c.Session}
}

// ofClass makes a function of a relation, which gives NULL if there is none.
func ofClass(compute func(*Context, class) any) func(*Context, Args) any {
	return func(c *Context, args Args) any {
		if r, found := c.classAnywhere(args.OID(0)); found {
			return compute(c, r)
		}
		return nil
	}
}

func init() {
	declareSize := func(name string, compute func(*Context, Args) any, args ...*types.Type) {
		Declare(name, types.Int8, compute, args...).Volatility = function.Volatile
	}
	declareSize("pg_table_size", ofClass(ownBytes), types.Regclass)
	declareSize("pg_relation_size", ofClass(ownBytes), types.Regclass)
	declareSize("pg_relation_size", forkSize, types.Regclass, types.Text)
	declareSize("pg_indexes_size", ofClass(measured(Storage.allIndexBytes)), types.Regclass)
	declareSize("pg_total_relation_size", ofClass(measured(Storage.totalBytes)), types.Regclass)
	declareSize("pg_database_size", func(c *Context, args Args) any {
		return c.databaseSize(func(d *catalog.Database) bool { return d.OID == args.OID(0) }, nil)
	}, types.OID)
	declareSize("pg_database_size", func(c *Context, args Args) any {
		return c.databaseSize(func(d *catalog.Database) bool { return d.Name == args.Text(0) }, catalog.NoSuchDatabase(args.Text(0)))
	}, types.Name)
	declareSize("pg_tablespace_size", func(c *Context, args Args) any { return c.tablespaceSize(args.OID(0)) }, types.OID)
	declareSize("pg_tablespace_size", func(c *Context, args Args) any {
		if oid := map[string]catalog.OID{"pg_default": defaultTablespace, "pg_global": globalTablespace}[args.Text(0)]; oid != 0 {
			return c.tablespaceSize(oid)
		}
		return pgerror.New(pgerror.UndefinedObject, `tablespace "%s" does not exist`, args.Text(0))
	}, types.Name)
	Declare("pg_relation_filenode", types.OID, ofClass(func(_ *Context, r class) any { return choose[any](r.kind() == "v", nil, r.oid()) }), types.Regclass)
}

func forkSize(c *Context, args Args) any {
	switch args.Text(1) {
	case "main":
		return ofClass(ownBytes)(c, args)
	case "fsm", "vm", "init":
		return ofClass(func(*Context, class) any { return 0 })(c, args)
	}
	return pgerror.New(pgerror.InvalidParameterValue, "invalid fork name").WithHint(`Valid fork names are "main", "fsm", "vm", and "init".`)
}

func (c *Context) databaseSize(wanted func(*catalog.Database) bool, missing any) any {
	list := c.databases()
	i := slices.IndexFunc(list, wanted)
	if i < 0 {
		return missing
	} else if actor := c.Actor(); !actor.Has(&list[i].Ownership, catalog.DatabaseACL, catalog.Connect) && !actor.HasPrivilegesOf(catalog.ReadAllStatsRole) {
		return catalog.Denied("database", list[i].Name)
	}
	return c.bytesIn(where(c.Session.Databases(), func(m catalog.Mount) bool { return m.OID == list[i].OID }))
}

func (c *Context) tablespaceSize(oid catalog.OID) any {
	if oid == defaultTablespace {
		return c.bytesIn(c.Session.Databases())
	}
	return choose[any](oid == globalTablespace, 0, nil)
}

func (c *Context) bytesIn(databases []catalog.Mount) any {
	var sum int64
	for _, m := range databases {
		for _, r := range where(c.in(m).classes(), isStoredTable) {
			storage, err := c.Session.Storage(r.Table)
			if err != nil {
				return err
			}
			sum += storage.totalBytes()
		}
	}
	return sum
}

func isStoredTable(r class) bool { return r.index == nil && r.isStored() }

func noSuchTablespace(oid catalog.OID) error {
	return pgerror.New(pgerror.UndefinedObject, "tablespace with OID %d does not exist", oid)
}

func noRelationWithOID(oid catalog.OID) error {
	return pgerror.New(pgerror.UndefinedTable, "could not open relation with OID %d", oid)
}
