package system

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/lists"
	"pimento/sql/types"
)

type enumRow struct {
	types.EnumLabel
	enum catalog.OID
}

func init() {
	define("pg_enum", relation[enumRow]{all: (*Context).labels, size: size{0, 1},
		keys: []key[enumRow]{byOID("enumtypid", func(c *Context, oid catalog.OID) []enumRow { return labelsOf(c.Catalog.Object(oid)) })},
		columns: columns{
			"oid":           func(r enumRow) any { return r.OID },
			"enumtypid":     func(r enumRow) any { return r.enum },
			"enumsortorder": func(r enumRow) any { return r.Order },
			"enumlabel":     func(r enumRow) any { return r.Name },
		}})
}

func (c *Context) labels() []enumRow {
	return flatMap(c.schemas(), func(schema *catalog.Schema) []enumRow {
		return flatMap(slices.Collect(c.Catalog.Children(schema.OID)), labelsOf)
	})
}

// labelsOf lists an enum's labels in its order, on which some clients rely.
func labelsOf(object catalog.Object) []enumRow {
	t, ok := object.(*catalog.Type)
	if !ok {
		return nil
	}
	return lists.Map(t.Labels, func(label types.EnumLabel) enumRow { return enumRow{label, t.OID} })
}
