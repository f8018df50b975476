package system

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/sql/extension"
	"pimento/sql/lists"
	"pimento/sql/types"
)

// The catalogs that list the members of extensions.
const (
	operatorClassClass  catalog.OID = 2616
	operatorFamilyClass catalog.OID = 2753
)

// firstMemberOID follows those of the extensions' types. Each catalog numbers its members from it.
const firstMemberOID catalog.OID = extension.FirstOID + 16

// languageExtension stands for the one that every database has.
var languageExtension = &catalog.Extension{OID: plpgsqlExtension, Namespace: catalog.PgCatalog.OID, Version: "1.0",
	Comment: catalog.ProceduralLanguageComment, Ownership: catalog.Ownership{OwnerRole: catalog.BootstrapRole},
	Members: &extension.Extension{Name: catalog.ProceduralLanguage, Comment: catalog.ProceduralLanguageComment, Versions: []string{"1.0"}}}

func (c *Context) extensions() []*catalog.Extension {
	return append([]*catalog.Extension{languageExtension}, c.Extensions()...)
}

func init() {
	DefineRows("pg_extension", func(c *Context) []Row {
		return lists.Map(c.extensions(), func(e *catalog.Extension) Row {
			return Row{"oid": e.OID, "extname": e.Members.Name, "extowner": e.OwnerRole, "extnamespace": e.Namespace,
				"extrelocatable": e != languageExtension, "extversion": e.Version}
		})
	})
	available := func(c *Context) []Row {
		return where(extensionVersions(c), func(r Row) bool { return r["version"] == r["default_version"] })
	}
	DefineRows("pg_available_extensions", available)
	DefineRows("pg_available_extension_versions", extensionVersions)
	declareRows("pg_available_extensions", fields("name", types.Name, "default_version", types.Text, "comment", types.Text), withoutArgs(available))
}

func extensionVersions(c *Context) []Row {
	return flatMap(slices.Concat(extension.All(), []*extension.Extension{languageExtension.Members}), func(e *extension.Extension) []Row {
		isLanguage := e == languageExtension.Members
		installed := choose(isLanguage, languageExtension, cmp.Or(c.Extension(e), &catalog.Extension{})).Version
		return lists.Map(e.Versions, func(version string) Row {
			return Row{"name": e.Name, "default_version": e.DefaultVersion(), "installed_version": orNull(installed), "version": version,
				"installed": version == installed, "superuser": true, "trusted": true, "relocatable": !isLanguage,
				"schema": choose[any](isLanguage, catalog.PgCatalog.Name, nil), "comment": e.Comment}
		})
	})
}

func (c *Context) extensionDescriptions() []description {
	return flatMap(c.Extensions(), func(e *catalog.Extension) []description { return described(e.OID, extensionClass, e.Comment) })
}

// extensionType returns the row of the type that an extension has.
func (c *Context) extensionType(e *catalog.Extension) *typeRow {
	t, sql := *builtinTypes().byName[types.Text.Name], e.Members.Type
	t.oid, t.array, t.name, t.sqlName, t.schema = typeOID(sql), typeOID(sql.Array), sql.Name, "", c.schema(e.Namespace)
	t.category, t.preferred, t.collation = string(sql.Category), false, choose(sql.Category == types.CategoryString, defaultCollation, 0)
	return &t
}

// extensionTypeRow returns a type or an array type of an installed extension, or nil.
func (c *Context) extensionTypeRow(oid catalog.OID) *typeRow {
	for _, e := range c.Extensions() {
		for _, t := range c.typesOf(e) {
			if t.oid == oid {
				return t
			}
		}
	}
	return nil
}

// extensionDependencies tie each extension to its schema, and its members to it.
func (c *Context) extensionDependencies() []dependency {
	var list dependencies
	for _, e := range c.Extensions() {
		self := address{class: extensionClass, object: e.OID}
		list.add(self, normal, address{class: namespaceClass, object: e.Namespace})
		for _, t := range c.typesOf(e) {
			list.add(address{class: typeClass, object: t.oid}, "e", self)
		}
		for _, o := range where(operatorClasses(), func(o operatorClass) bool { return o.extension == e.Members }) {
			list.add(address{class: operatorClassClass, object: o.oid}, "e", self)
			list.add(address{class: operatorFamilyClass, object: o.family}, "e", self)
		}
	}
	return list
}

// hasMembersOf is true for nil, which stands for pg_catalog.
func (c *Context) hasMembersOf(e *extension.Extension) bool { return e == nil || c.Extension(e) != nil }

// schemaOfMember returns where an extension is installed, or pg_catalog for nil.
func (c *Context) schemaOfMember(e *extension.Extension) *catalog.Schema {
	if e == nil {
		return catalog.PgCatalog
	}
	return c.schema(c.Extension(e).Namespace)
}

// extensionOperatorClasses returns those of all extensions. Each has a family of its own.
func extensionOperatorClasses() (list []operatorClass) {
	for _, e := range extension.All() {
		for _, o := range e.OperatorClasses {
			oid := firstMemberOID + catalog.OID(len(list))
			list = append(list, operatorClass{oid: oid, family: oid, name: o.Name, familyName: o.Name, method: methodNamed(o.Method),
				input: typeOID(o.Input), isDefault: o.Default, extension: e})
		}
	}
	return list
}

func (c *Context) operatorClasses() []operatorClass {
	return where(operatorClasses(), func(o operatorClass) bool { return c.hasMembersOf(o.extension) })
}

// operatorClassName returns a class's name as a statement must spell it.
func (c *Context) operatorClassName(name string) string {
	return c.Scope.MemberQualifier(extension.OfOperatorClass(name), false) + name
}

func (list *dependencies) addOperatorClasses(self address, r class) {
	for place := range r.index.Columns {
		class := findOperatorClass(indexMethod(r.index), r.index.OrderAt(place).OperatorClass, r.KeyColumn(r.index, place).Type)
		list.add(self, normal, address{class: operatorClassClass, object: class.oid})
	}
}
