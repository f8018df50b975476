package system

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

var relationNouns = map[string]string{"r": "table", "v": "view", "m": "materialized view", "i": "index", "S": "sequence",
	"p": "table", "I": "index", "c": "composite type"}

// listedNouns has the kinds of built-in object that only a name describes.
var listedNouns = map[catalog.OID]listing{
	languageClass:     {"pg_language", "lanname", "language"},
	extensionClass:    {"pg_extension", "extname", "extension"},
	accessMethodClass: {"pg_am", "amname", "access method"},
	databaseClass:     {"pg_database", "datname", "database"},
	namespaceClass:    {"pg_namespace", "nspname", "schema"},
	roleClass:         {"pg_roles", "rolname", "role"},
}

func init() {
	Declare("pg_describe_object", types.Text, func(c *Context, args Args) any {
		return c.describeObject(args.OID(0), args.OID(1), args.Int(2))
	}, types.OID, types.OID, types.Int4)
}

// describeObject gives NULL if there is no such object.
func (c *Context) describeObject(class, oid catalog.OID, column int64) any {
	switch class {
	case 0:
	case relationClass:
		if r, found := c.class(oid); found {
			return c.describeColumn(r, column)
		}
	case typeClass:
		if c.typeRow(oid) != nil {
			return "type " + c.typeName(oid)
		}
	case functionClass:
		if name := c.functionName(oid, true); name != "" {
			return "function " + name
		}
	case constraintClass:
		if found := c.constraintsWithOID(oid); len(found) > 0 {
			k := found[0]
			if k.domain != 0 {
				return "constraint " + k.name
			}
			return "constraint " + k.name + " on table " + c.relationName(k.table.OID)
		}
	case triggerClass:
		for _, t := range c.triggersWithOID(oid) {
			return "trigger " + t.Name + " on " + c.describeRelation(t.table)
		}
	case statisticsClass:
		for _, s := range c.statisticsWithOID(oid) {
			schema := c.schemasWithOID(s.Namespace)[0]
			return "statistics object " + qualified(schema, s.Name, slices.Contains(c.path(), schema))
		}
	case ruleClass:
		if view := c.Catalog.ViewWithRule(oid); view != nil && view.Database == c.Name {
			return "rule _RETURN on " + c.describeRelation(view)
		}
	case defaultClass:
		for _, d := range c.dependencyGraph().from[oid] {
			if r, found := c.class(d.on.object); found && d.from.class == class && d.kind != normal {
				return "default value for " + c.describeColumn(r, int64(d.on.column)).(string)
			}
		}
	default:
		l, known := listedNouns[class]
		if !known {
			return pgerror.Unsupported("describing an object of class %d", class)
		} else if name, found := c.listedName(l, oid); found {
			return l.noun + " " + name
		}
	}
	return nil
}

func (c *Context) describeRelation(table *catalog.Table) string {
	return relationNouns[class{Table: table}.kind()] + " " + c.relationName(table.OID)
}

// describeColumn describes the whole relation if number is 0.
func (c *Context) describeColumn(r class, number int64) any {
	whole := relationNouns[r.kind()] + " " + c.relationName(r.oid())
	if number == 0 {
		return whole
	}
	for _, a := range attributes(c, r) {
		if int64(a.number) == number {
			return "column " + a.Name + " of " + whole
		}
	}
	return nil
}
