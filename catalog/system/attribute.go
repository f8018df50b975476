package system

import (
	"cmp"
	"fmt"
	"slices"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// attribute is a row of pg_attribute. That of a dropped column has no Type.
type attribute struct {
	*catalog.Column
	of     class
	number int
}

// systemAttributes are numbered from -6.
var systemAttributes = []catalog.Column{
	{Name: "tableoid", Type: types.OID}, {Name: "cmax", Type: types.CID}, {Name: "xmax", Type: types.XID},
	{Name: "cmin", Type: types.CID}, {Name: "xmin", Type: types.XID}, {Name: "ctid", Type: types.TID},
}

// liveAttributes returns the columns that SELECT * gives.
func liveAttributes(r class) []attribute {
	list := make([]attribute, len(r.Columns))
	for i := range list {
		list[i] = attribute{&r.Columns[i], r, int(r.Columns[i].ID)}
	}
	return list
}

func attributes(_ *Context, r class) (list []attribute) {
	if r.index != nil {
		for i, id := range slices.Concat(r.index.Columns, r.index.Include) {
			var column catalog.Column
			if id == 0 {
				column = r.KeyColumn(r.index, i)
			} else {
				column = r.Columns[r.Position(id)]
				column.Hints.Statistics, column.Hints.Options = nil, nil
			}
			column.NotNull, column.Default, column.Missing, column.Generated, column.Identity, column.ACL = false, nil, nil, nil, "", nil
			column.Collation = cmp.Or(r.index.OrderAt(i).Collation, column.Collation)
			list = append(list, attribute{&column, r, i + 1})
		}
		return list
	}
	if r.kind() != "v" && r.kind() != "c" {
		for i := range systemAttributes {
			list = append(list, attribute{&systemAttributes[i], r, i - len(systemAttributes)})
		}
	}
	live := liveAttributes(r)
	for number := 1; number <= int(r.LastColumn); number++ {
		if len(live) > 0 && live[0].number == number {
			list, live = append(list, live[0]), live[1:]
		} else {
			list = append(list, attribute{&catalog.Column{Name: fmt.Sprintf("........pg.dropped.%d........", number), Mod: types.NoMod}, r, number})
		}
	}
	return list
}

// droppedType stands for the type of a dropped column, which is not kept.
var droppedType = &typeRow{length: -1, align: "i", storage: "x"}

// declaredType returns the column's type, which for a system relation's may be a domain.
func (a attribute) declaredType(c *Context) *typeRow {
	switch {
	case a.Type == nil:
		return droppedType
	case a.of.System != nil && a.number > 0:
		return builtinTypes().byName[a.of.System.Declared[a.number-1]]
	}
	return c.typeRowOf(a.DeclaredType())
}

func (a attribute) modifier(c *Context) int32 {
	if a.number < 0 || a.Domain != nil || a.declaredType(c).base != 0 {
		return types.NoMod
	}
	return a.Mod
}

func (a attribute) collation(c *Context) catalog.OID {
	collation := a.declaredType(c).collation
	return choose(collation != 0 && a.of.System != nil, cCollation, collationOr(a.Collation, collation))
}

// expression returns what pg_attrdef holds for the column, or nil.
func (a attribute) expression() *expr.Expr {
	switch {
	case a.Identity != "":
		return nil
	case a.Generated != nil:
		return a.Generated
	}
	return a.Default
}

func defaults(_ *Context, r class) []attribute {
	return where(liveAttributes(r), func(a attribute) bool { return r.index == nil && a.expression() != nil })
}

func init() {
	define("pg_attribute", overClasses(attributes, classKeys{oid: "attrelid"}, size{12 * systemRelationCount, 16}, columns{
		"attrelid":       func(a attribute) any { return a.of.oid() },
		"attname":        func(a attribute) any { return a.Name },
		"atttypid":       func(c *Context, a attribute) any { return a.declaredType(c).oid },
		"attlen":         func(c *Context, a attribute) any { return a.declaredType(c).length },
		"attnum":         func(a attribute) any { return a.number },
		"attcacheoff":    -1,
		"atttypmod":      func(c *Context, a attribute) any { return a.modifier(c) },
		"attndims":       func(c *Context, a attribute) any { return choose(a.declaredType(c).isArray(), 1, 0) },
		"attbyval":       func(c *Context, a attribute) any { return a.declaredType(c).byValue },
		"attalign":       func(c *Context, a attribute) any { return a.declaredType(c).align },
		"attstorage":     func(c *Context, a attribute) any { return cmp.Or(a.Hints.Storage, a.declaredType(c).storage) },
		"attcompression": func(a attribute) any { return a.Hints.Compression },
		"attoptions":     func(a attribute) any { return choose[any](len(a.Hints.Options) > 0, a.Hints.Options, nil) },
		"attnotnull":     func(a attribute) any { return a.NotNull || a.number < 0 },
		"atthasdef":      func(a attribute) any { return a.expression() != nil },
		"atthasmissing":  func(a attribute) any { return a.hasMissing() },
		"attidentity":    func(a attribute) any { return a.Identity },
		"attgenerated":   func(a attribute) any { return choose(a.Generated != nil, "s", "") },
		"attisdropped":   func(a attribute) any { return a.Type == nil },
		"attislocal":     func(a attribute) any { return !a.isInherited() },
		"attinhcount":    func(a attribute) any { return choose(a.isInherited(), 1, 0) },
		"attstattarget": func(a attribute) any {
			return choose(a.Type == nil || a.number < 0, 0, statisticsTarget(a.Hints.Statistics))
		},
		"attcollation":  func(c *Context, a attribute) any { return a.collation(c) },
		"attacl":        func(a attribute) any { return choose(len(a.ACL) > 0, aclItems(a.ACL), nil) },
		"attmissingval": missingValue,
	}))
	define("pg_attrdef", overClasses(defaults, classKeys{oid: "adrelid"}, size{0, 1}, columns{
		"oid":     func(a attribute) any { return a.DefaultOID },
		"adrelid": func(a attribute) any { return a.of.OID },
		"adbin":   func(a attribute) any { return nodeTree(a.Form) },
		"adnum":   func(a attribute) any { return a.number },
	}))
}

func (a attribute) hasMissing() bool { return a.Missing != nil && !a.Missing.Value.IsNull() }

func missingValue(c *Context, a attribute) any {
	if !a.hasMissing() || a.Type.Array == nil {
		return nil
	}
	element := vector.New(a.Type.Kind)
	element.PushValue(a.Missing.Value)
	return vector.StringValue(a.Type.Array.Text(c.Env, vector.Value{Kind: vector.Bytes, Data: types.AppendList(nil, element, 0, 1)}))
}
