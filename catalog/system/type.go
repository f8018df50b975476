package system

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"pimento/catalog"
	"pimento/sql/extension"
	"pimento/sql/parse"
	"pimento/sql/types"
)

// typeRow is a row of pg_type.
type typeRow struct {
	oid    catalog.OID
	schema *catalog.Schema
	catalog.Ownership
	// sqlName is set on a type of pg_catalog that is neither an array nor a row type.
	name, sqlName, comment string
	// kind is typtype.
	kind, category, delimiter, align, storage string
	length, modifier                          int
	byValue, preferred                        bool
	relation, element, array, base, collation catalog.OID
	// defined is set on a user's type, and not on those that it implies.
	defined *catalog.Type
	// The rest are functions.
	subscript, input, output, receive, send, modIn, modOut, analyze catalog.OID
}

// isArray reports whether SQL spells the type as its element's name and brackets.
func (t *typeRow) isArray() bool { return t.element != 0 && t.storage != "p" }

type typeSet struct {
	list  []*typeRow
	byOID map[catalog.OID]*typeRow
	// byName holds those of both system schemas, which share no name.
	byName map[string]*typeRow
	// The models are what the types that users define have in common.
	rowModel, arrayModel, enumModel typeRow
}

var builtinTypes = sync.OnceValue(func() *typeSet {
	set := &typeSet{byOID: map[catalog.OID]*typeRow{}, byName: map[string]*typeRow{}}
	add := func(t *typeRow) { set.list, set.byOID[t.oid], set.byName[t.name] = append(set.list, t), t, t }
	for f := range facts("types.txt") {
		const firstInInformationSchema = 12000
		add(&typeRow{oid: f.oid(0), schema: choose(f.oid(0) < firstInInformationSchema, catalog.PgCatalog, catalog.InformationSchema),
			Ownership: catalog.Ownership{OwnerRole: catalog.BootstrapRole}, name: f[1], sqlName: f[2], length: f.int(3), byValue: f.bool(4),
			kind: f[5], category: f[6], preferred: f.bool(7), delimiter: f[8], subscript: f.oid(9), element: f.oid(10), array: f.oid(11),
			input: f.oid(12), output: f.oid(13), receive: f.oid(14), send: f.oid(15), modIn: f.oid(16), modOut: f.oid(17), analyze: f.oid(18),
			align: f[19], storage: f[20], base: f.oid(21), modifier: f.int(22), collation: f.oid(23)})
	}
	set.rowModel, set.arrayModel, set.enumModel = *set.byName["record"], *set.byName["_int4"], *set.byName["anyenum"]
	set.rowModel.kind, set.rowModel.category, set.rowModel.sqlName = "c", "C", ""
	enum := &set.enumModel
	enum.kind, enum.category, enum.sqlName = "e", "E", ""
	enum.input, enum.output, enum.receive, enum.send = 3506, 3507, 3532, 3533 // enum_in and so on
	for _, table := range catalog.SystemRelations() {
		t := set.rowType(table, choose(table.Namespace == catalog.PgCatalog.OID, catalog.PgCatalog, catalog.InformationSchema))
		add(t)
		add(set.arrayOf(t))
	}
	slices.SortFunc(set.list, compareTypes)
	return set
})

func compareTypes(a, b *typeRow) int { return cmp.Compare(a.oid, b.oid) }

func (s *typeSet) rowType(table *catalog.Table, schema *catalog.Schema) *typeRow {
	t := s.rowModel
	t.oid, t.array, t.relation, t.name, t.schema, t.OwnerRole = table.RowTypeOID(), table.RowArrayOID(), table.OID, table.Name, schema, table.OwnerRole
	return &t
}

func (s *typeSet) arrayOf(element *typeRow) *typeRow {
	t := s.arrayModel
	t.oid, t.element, t.name, t.schema, t.OwnerRole = element.array, element.oid, catalog.ArrayName(element.name), element.schema, element.OwnerRole
	t.align, t.collation = choose(element.align == "d", "d", "i"), element.collation
	return &t
}

// typesOf returns the type that a stored object is or implies and its array type, or nothing.
func (c *Context) typesOf(object catalog.Object) []*typeRow {
	var t *typeRow
	if r, ok := c.classOf(object); ok && r.hasRowType() && r.MembersOf == nil {
		t = builtinTypes().rowType(r.Table, c.schema(r.Namespace))
	} else if e, ok := object.(*catalog.Extension); ok && e.Members.Type != nil && e.Database == c.Name {
		t = c.extensionType(e)
	} else if defined, ok := object.(*catalog.Type); ok && defined.Database == c.Name {
		return c.definedTypes(defined)
	} else {
		return nil
	}
	return []*typeRow{t, builtinTypes().arrayOf(t)}
}

func (c *Context) types() []*typeRow {
	var stored []*typeRow
	for _, schema := range c.schemas() {
		for object := range c.Catalog.Children(schema.OID) {
			stored = append(stored, c.typesOf(object)...)
		}
	}
	slices.SortFunc(stored, compareTypes)
	return slices.Concat(builtinTypes().list, stored)
}

// typeRow returns a type, or nil.
func (c *Context) typeRow(oid catalog.OID) *typeRow {
	if oid < extension.FirstOID {
		return builtinTypes().byOID[oid]
	} else if oid < catalog.FirstOID {
		return c.extensionTypeRow(oid)
	}
	object := c.Catalog.Object(oid - oid%catalog.OIDStep)
	if defined := c.Catalog.UserType(oid); defined != nil {
		object = defined
	}
	for _, t := range c.typesOf(object) {
		if t.oid == oid {
			return t
		}
	}
	return nil
}

func (c *Context) typeRowOf(t *types.Type) *typeRow {
	return cmp.Or(c.typeRow(catalog.OID(t.OID)), droppedType)
}

// typeRelation returns the relation whose row type has an OID, or 0.
func (c *Context) typeRelation(oid catalog.OID) catalog.OID {
	return cmp.Or(c.typeRow(oid), droppedType).relation
}

// typesIn returns the types of a schema that have a name. An array type comes last.
func (c *Context) typesIn(schema *catalog.Schema, name string) []*typeRow {
	if schema.IsSystem() {
		t := builtinTypes().byName[name]
		return optional(t, t != nil && t.schema == schema)
	}
	holder := func(name string) catalog.Object { return c.Catalog.Holder(catalog.TypeKey(schema.OID, name)) }
	found := c.typesOf(holder(name))
	if element, ok := strings.CutPrefix(name, "_"); ok && len(name) < parse.MaxIdentifierBytes {
		found = append(found, c.typesOf(holder(element))...)
	} else if ok { // the element's name may be cut short in it
		found = append(found, where(c.types(), func(t *typeRow) bool { return t.schema == schema && t.isArray() })...)
	}
	return where(found, func(t *typeRow) bool { return t.name == name })
}

func init() {
	define("pg_type", relation[*typeRow]{all: (*Context).types, size: size{3 * systemRelationCount, 2},
		keys: []key[*typeRow]{
			byOID("oid", func(c *Context, oid catalog.OID) []*typeRow {
				t := c.typeRow(oid)
				return optional(t, t != nil)
			}),
			byName("typname", func(c *Context, name string) []*typeRow {
				return flatMap(c.schemas(), func(schema *catalog.Schema) []*typeRow { return c.typesIn(schema, name) })
			}),
			byOID("typrelid", func(c *Context, oid catalog.OID) []*typeRow {
				if r, found := c.class(oid); found && r.hasRowType() {
					return []*typeRow{c.typeRow(r.RowTypeOID())}
				} else if oid == 0 {
					return where(c.types(), func(t *typeRow) bool { return t.relation == 0 })
				}
				return nil
			}),
		},
		columns: columns{
			"oid":            func(t *typeRow) any { return t.oid },
			"typname":        func(t *typeRow) any { return t.name },
			"typnamespace":   func(t *typeRow) any { return t.schema.OID },
			"typowner":       func(t *typeRow) any { return t.OwnerRole },
			"typlen":         func(t *typeRow) any { return t.length },
			"typbyval":       func(t *typeRow) any { return t.byValue },
			"typtype":        func(t *typeRow) any { return t.kind },
			"typcategory":    func(t *typeRow) any { return t.category },
			"typispreferred": func(t *typeRow) any { return t.preferred },
			"typisdefined":   true,
			"typdelim":       func(t *typeRow) any { return t.delimiter },
			"typrelid":       func(t *typeRow) any { return t.relation },
			"typsubscript":   func(t *typeRow) any { return t.subscript },
			"typelem":        func(t *typeRow) any { return t.element },
			"typarray":       func(t *typeRow) any { return t.array },
			"typinput":       func(t *typeRow) any { return t.input },
			"typoutput":      func(t *typeRow) any { return t.output },
			"typreceive":     func(t *typeRow) any { return t.receive },
			"typsend":        func(t *typeRow) any { return t.send },
			"typmodin":       func(t *typeRow) any { return t.modIn },
			"typmodout":      func(t *typeRow) any { return t.modOut },
			"typanalyze":     func(t *typeRow) any { return t.analyze },
			"typalign":       func(t *typeRow) any { return t.align },
			"typstorage":     func(t *typeRow) any { return t.storage },
			"typbasetype":    func(t *typeRow) any { return t.base },
			"typtypmod":      func(t *typeRow) any { return t.modifier },
			"typcollation":   func(t *typeRow) any { return t.collation },
			"typnotnull":     func(t *typeRow) any { return t.notNull() },
			"typndims": func(t *typeRow) any {
				return choose(t.isDomain() && t.defined.Value().DeclaredType().IsPlainArray(), 1, 0)
			},
			"typdefault":    typeDefault,
			"typdefaultbin": func(t *typeRow) any { return choose(t.shownDefault() != nil, nodeTree(t.shownDefault()), nil) },
			"typacl":        func(t *typeRow) any { return aclItems(t.ACL) },
		}})
}
