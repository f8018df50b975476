package system

import (
	"cmp"
	"slices"

	"pimento/catalog"
	"pimento/sql/extension"
	"pimento/sql/types"
)

// languageExtension stands for the one that every database has.
var languageExtension = &catalog.Extension{OID: plpgsqlExtension, Namespace: catalog.PgCatalog.OID, Version: "1.0",
	Comment: catalog.ProceduralLanguageComment, Ownership: catalog.Ownership{OwnerRole: catalog.BootstrapRole},
	Members: &extension.Extension{Name: catalog.ProceduralLanguage, Comment: catalog.ProceduralLanguageComment, Versions: []string{"1.0"}}}

func (c *Context) extensions() []*catalog.Extension {
	return append([]*catalog.Extension{languageExtension}, c.Extensions()...)
}

func init() {
	defineRows("pg_extension", func(c *Context) []Row {
		return mapList(c.extensions(), func(e *catalog.Extension) Row {
			return Row{"oid": e.OID, "extname": e.Members.Name, "extowner": e.OwnerRole, "extnamespace": e.Namespace,
				"extrelocatable": e != languageExtension, "extversion": e.Version}
		})
	})
	available := func(c *Context) []Row {
		return where(extensionVersions(c), func(r Row) bool { return r["version"] == r["default_version"] })
	}
	defineRows("pg_available_extensions", available)
	defineRows("pg_available_extension_versions", extensionVersions)
	declareRows("pg_available_extensions", fields("name", types.Name, "default_version", types.Text, "comment", types.Text), withoutArgs(available))
}

func extensionVersions(c *Context) []Row {
	return flatMap(slices.Concat(extension.All(), []*extension.Extension{languageExtension.Members}), func(e *extension.Extension) []Row {
		isLanguage := e == languageExtension.Members
		installed := choose(isLanguage, languageExtension, cmp.Or(c.Extension(e), &catalog.Extension{})).Version
		return mapList(e.Versions, func(version string) Row {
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
	}
	return list
}
