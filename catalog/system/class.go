package system

import (
	"cmp"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/sql/vector"
)

// class is a table, a view, a sequence or an index: a row of pg_class.
type class struct {
	// Table is an index's table, or how a query sees a sequence.
	*catalog.Table
	index *catalog.Index
}

func (r class) oid() catalog.OID {
	if r.index != nil {
		return r.index.OID
	}
	return r.OID
}

func (r class) name() string {
	if r.index != nil {
		return r.index.Name
	}
	return r.Name
}

// kind returns relkind.
func (r class) kind() string {
	switch {
	case r.index != nil:
		return choose(r.IsPartitioned(), "I", "i")
	case r.IsPartitioned():
		return "p"
	case r.Sequence != nil:
		return "S"
	case r.MembersOf != nil:
		return "c"
	case r.IsView() || r.System != nil && r.System.IsView:
		return "v"
	case r.IsMaterialized():
		return "m"
	}
	return "r"
}

func (r class) isTable() bool { return r.kind() == "r" || r.kind() == "p" }

// hasRows reports whether r is a table or a materialized view.
func (r class) hasRows() bool { return r.isTable() || r.kind() == "m" }

// isStandard reports whether r is a table or a view as information_schema knows them.
func (r class) isStandard() bool { return r.hasRowType() && !r.IsMaterialized() && r.MembersOf == nil }

// hasRowType reports whether r is a table or a view.
func (r class) hasRowType() bool { return r.index == nil && r.Sequence == nil }

// isStored reports whether r is a table in Cayenne, or an index of one.
func (r class) isStored() bool {
	return r.System == nil && r.Sequence == nil && r.MembersOf == nil && !r.IsView()
}

func (r class) comment() string {
	switch {
	case r.index != nil:
		return r.index.Comment
	case r.Sequence != nil:
		return r.Sequence.Comment
	}
	return r.Comment
}

// classOf returns the relation that an object is, if it is one that the database shows.
func (c *Context) classOf(object catalog.Object) (_ class, ok bool) {
	switch object := object.(type) {
	case *catalog.Table:
		return class{Table: object}, object.System != nil || object.Database == c.Name && c.Shows(object)
	case *catalog.Type:
		if object.Kind == catalog.CompositeKind {
			return class{Table: object.Members()}, object.Database == c.Name
		}
	case *catalog.Sequence:
		return class{Table: object.AsTable()}, object.Database == c.Name
	}
	return class{}, false
}

// class finds a relation of the database.
func (c *Context) class(oid catalog.OID) (_ class, found bool) {
	if oid < catalog.FirstOID {
		table := catalog.SystemRelation(oid)
		return class{Table: table}, table != nil
	} else if table, index := c.Catalog.IndexByOID(oid); table != nil {
		_, found = c.classOf(table)
		return class{table, index}, found
	}
	if t := c.Catalog.TypeWithMember(oid); t != nil {
		return c.classOf(t)
	} else if c.Catalog.UserType(oid) != nil {
		return class{}, false
	}
	return c.classOf(c.Catalog.Object(oid))
}

func (c *Context) classesWithOID(oid catalog.OID) []class {
	r, found := c.class(oid)
	return optional(r, found && !r.IsUnlisted())
}

// classIn finds a relation by its name in a schema.
func (c *Context) classIn(schema *catalog.Schema, name string) (_ class, found bool) {
	key := catalog.Key{Parent: schema.OID, Name: name}
	if schema.IsSystem() {
		table := catalog.SystemRelationNamed(key)
		return class{Table: table}, table != nil
	}
	r, found := c.classOf(c.Catalog.Holder(key))
	if t, ok := c.Catalog.Holder(catalog.TypeKey(schema.OID, name)).(*catalog.Type); ok && !found {
		return c.classOf(t)
	} else if found && r.Name != name {
		r.index = r.Index(name)
	}
	return r, found
}

func (c *Context) classesNamed(name string) []class {
	return flatMap(c.schemas(), func(schema *catalog.Schema) []class { return optional(c.classIn(schema, name)) })
}

// classesIn returns the relations of some schemas, oldest first.
func (c *Context) classesIn(schemas ...*catalog.Schema) (list []class) {
	for _, schema := range schemas {
		if schema.IsSystem() {
			for _, table := range catalog.SystemRelations() {
				if table.Namespace == schema.OID {
					list = append(list, class{Table: table})
				}
			}
			continue
		}
		for object := range c.Catalog.Children(schema.OID) {
			if r, ok := c.classOf(object); ok {
				list = append(list, r)
				for i := range r.Indexes {
					list = append(list, class{r.Table, &r.Indexes[i]})
				}
			}
		}
	}
	slices.SortFunc(list, func(a, b class) int { return cmp.Compare(a.oid(), b.oid()) })
	return list
}

func (c *Context) classes() []class { return c.classesIn(c.schemas()...) }

// classKeys names the columns in which a relation has a class's OID, its name and its schema's name. Any may be empty.
type classKeys struct{ oid, name, schema string }

// overClasses returns a relation that has some rows for each class.
func overClasses[T any](rowsOf func(*Context, class) []T, keys classKeys, rows size, cols ...columns) relation[T] {
	expand := func(c *Context, list []class) []T {
		return flatMap(list, func(r class) []T { return rowsOf(c, r) })
	}
	all := []key[T]{
		byOID(keys.oid, func(c *Context, oid catalog.OID) []T { return expand(c, c.classesWithOID(oid)) }),
		byName(keys.name, func(c *Context, name string) []T { return expand(c, c.classesNamed(name)) }),
		{keys.schema, func(c *Context, name vector.Value) []T {
			return expand(c, c.classesIn(c.schemasNamed(string(name.Data))...))
		}},
	}
	return relation[T]{all: func(c *Context) []T { return expand(c, c.classes()) }, size: rows, columns: merge(cols...),
		keys: slices.DeleteFunc(all, func(k key[T]) bool { return k.column == "" })}
}

// classesThat makes a row of each class that passes a test.
func classesThat(test func(class) bool) func(*Context, class) []class {
	return func(_ *Context, r class) []class { return optional(r, test(r)) }
}

func isIndex(r class) bool    { return r.index != nil }
func isSequence(r class) bool { return r.Sequence != nil }

func classOID(r class) any    { return r.oid() }
func className(r class) any   { return r.name() }
func classSchema(r class) any { return r.Schema }

func classOwnerName(c *Context, r class) any { return c.roleName(r.OwnerRole) }

// systemRelationCount is about how many system relations there are.
const systemRelationCount = 200

func init() {
	pgClass := overClasses(classesThat(func(class) bool { return true }), classKeys{oid: "oid", name: "relname"}, size{systemRelationCount, 2}, columns{
		"oid":            classOID,
		"relname":        className,
		"relnamespace":   func(r class) any { return r.Namespace },
		"reltype":        func(r class) any { return choose(r.hasRowType(), r.RowTypeOID(), 0) },
		"relowner":       func(r class) any { return r.OwnerRole },
		"relam":          accessMethod,
		"relfilenode":    func(r class) any { return choose(r.kind() == "v" || r.kind() == "c" || r.IsPartitioned(), 0, r.oid()) },
		"reltablespace":  func(r class) any { return choose(r.isShared(), globalTablespace, 0) },
		"relpages":       pages,
		"reltuples":      tuples,
		"relhasindex":    func(r class) any { return r.hasRows() && len(r.Indexes) > 0 },
		"relisshared":    func(r class) any { return r.isShared() },
		"relpersistence": persistence,
		"relkind":        func(r class) any { return r.kind() },
		"relnatts":       attributeCount,
		"relchecks":      func(r class) any { return choose(r.isTable(), len(r.Checks), 0) },
		"relhasrules":    func(r class) any { return r.kind() == "v" || r.kind() == "m" },
		"relhastriggers": hasTriggers,
		"relispopulated": isPopulated,
		"relhassubclass": func(c *Context, r class) any { return r.IsPartitioned() && len(c.partitionsOf(r)) > 0 },
		"relispartition": func(r class) any { return isPartition(r) },
		"relpartbound":   partitionBound,
		"relreplident":   func(r class) any { return choose(r.hasRows() && r.System == nil, cmp.Or(r.ReplicaIdentity, "d"), "n") },
		"relacl":         func(r class) any { return choose(r.index == nil, aclItems(r.ACL), nil) },
		"reloptions":     relationOptions,
	})
	pgClass.keys = append(pgClass.keys, byOID("reltype", func(c *Context, oid catalog.OID) []class {
		if oid == 0 {
			return where(c.classes(), func(r class) bool { return !r.hasRowType() })
		}
		return c.classesWithOID(c.typeRelation(oid))
	}))
	define("pg_class", pgClass)
	define("pg_tables", overClasses(classesThat(class.isTable), classKeys{name: "tablename", schema: "schemaname"}, size{systemRelationCount / 3, 1}, columns{
		"schemaname":  classSchema,
		"tablename":   className,
		"tableowner":  classOwnerName,
		"tablespace":  func(r class) any { return choose[any](r.isShared(), "pg_global", nil) },
		"hasindexes":  func(r class) any { return len(r.Indexes) > 0 },
		"hasrules":    false,
		"hastriggers": hasTriggers,
		"rowsecurity": false,
	}))
}

func (r class) isShared() bool { return r.System != nil && r.System.Shared }

func persistence(r class) any {
	if r.Sequence != nil {
		return r.Sequence.Persistence()
	}
	return r.Persistence()
}

func accessMethod(r class) any {
	if r.index != nil {
		return indexMethod(r.index)
	}
	return choose(r.hasRows() && !r.IsPartitioned(), heapMethod, 0)
}

func attributeCount(r class) any {
	if r.index != nil {
		return len(r.index.Columns) + len(r.index.Include)
	}
	return r.LastColumn
}

// hasTriggers counts those that enforce keys: psql looks for foreign keys only if it is true.
func hasTriggers(c *Context, r class) any {
	return len(triggersOf(c, r)) > 0 || r.index == nil && slices.ContainsFunc(c.Catalog.Lineage(r.Table), func(t *catalog.Table) bool { return len(c.Catalog.Referencing(t.OID)) > 0 })
}

func relationOptions(r class) any {
	// Those of a TOAST table belong to a row that there is not.
	options := where(r.Parameters, func(pair string) bool { return !strings.HasPrefix(pair, "toast.") })
	if r.index != nil {
		options = r.index.Parameters
	} else if r.IsView() {
		options = r.View.Options
	}
	return choose[any](len(options) > 0, options, nil)
}
