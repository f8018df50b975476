package system

import (
	"slices"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/lists"
	"pimento/sql/types"
)

func indexMethod(index *catalog.Index) catalog.OID {
	return methodNamed(index.Method)
}

// indexesOf returns a table's indexes.
func indexesOf(_ *Context, r class) (list []class) {
	for i := 0; r.index == nil && i < len(r.Indexes); i++ {
		list = append(list, class{r.Table, &r.Indexes[i]})
	}
	return list
}

// indexKeys makes a column that has a value for each of an index's keys.
func indexKeys[V any](value func(*Context, class, attribute, catalog.KeyOrder) V) func(*Context, class) any {
	return func(c *Context, r class) any {
		return lists.Map(attributes(c, r)[:len(r.index.Columns)], func(a attribute) V {
			return value(c, r, a, r.index.OrderAt(a.number-1))
		})
	}
}

func init() {
	pgIndex := overClasses(indexesOf, classKeys{oid: "indrelid"}, size{0, 1}, each(true, "indisready", "indislive"), columns{
		"indexrelid":          classOID,
		"indrelid":            func(r class) any { return r.OID },
		"indnatts":            attributeCount,
		"indnkeyatts":         func(r class) any { return len(r.index.Columns) },
		"indisvalid":          func(r class) any { return !r.index.Incomplete },
		"indisunique":         func(r class) any { return r.index.Unique },
		"indnullsnotdistinct": func(r class) any { return r.index.NullsNotDistinct },
		"indisprimary":        func(r class) any { return r.index.Primary },
		"indimmediate":        func(r class) any { return !r.index.Deferrable },
		"indkey":              func(r class) any { return slices.Concat(r.index.Columns, r.index.Include) },
		"indexprs":            func(r class) any { return expressionsTree(r.index.Expressions) },
		"indisclustered":      func(r class) any { return r.index.Clustered },
		"indisreplident":      func(r class) any { return r.index.IsReplicaIdentity },
		"indpred": func(r class) any {
			if r.index.Predicate == nil {
				return nil
			}
			return nodeTree(r.index.Predicate.Form)
		},
		"indcollation": indexKeys(func(c *Context, _ class, a attribute, _ catalog.KeyOrder) catalog.OID { return a.collation(c) }),
		"indclass": indexKeys(func(_ *Context, r class, a attribute, order catalog.KeyOrder) catalog.OID {
			return findOperatorClass(indexMethod(r.index), order.OperatorClass, a.Type).oid
		}),
		"indoption": indexKeys(func(_ *Context, _ class, _ attribute, order catalog.KeyOrder) int {
			return choose(order.Descending, 1, 0) | choose(order.NullsFirst, 2, 0)
		}),
	})
	pgIndex.keys = append(pgIndex.keys, byOID("indexrelid", func(c *Context, oid catalog.OID) []class { return where(c.classesWithOID(oid), isIndex) }))
	define("pg_index", pgIndex)
	define("pg_indexes", overClasses(indexesOf, classKeys{name: "tablename", schema: "schemaname"}, size{0, 1}, columns{
		"schemaname": classSchema,
		"tablename":  func(r class) any { return r.Name },
		"indexname":  className,
		"indexdef":   func(c *Context, r class) any { return c.indexDefinition(r, form.Style{}) },
	}))

	inCatalog := func(prefix string) columns {
		return columns{prefix + "namespace": func(c *Context, o operatorClass) any { return c.schemaOfMember(o.extension).OID },
			prefix + "owner": catalog.BootstrapRole}
	}
	define("pg_opclass", relation[operatorClass]{all: (*Context).operatorClasses, size: size{100, 0},
		columns: merge(inCatalog("opc"), columns{
			"oid":        func(o operatorClass) any { return o.oid },
			"opcmethod":  func(o operatorClass) any { return o.method },
			"opcname":    func(o operatorClass) any { return o.name },
			"opcfamily":  func(o operatorClass) any { return o.family },
			"opcintype":  func(o operatorClass) any { return o.input },
			"opcdefault": func(o operatorClass) any { return o.isDefault },
		})})
	define("pg_opfamily", relation[operatorClass]{all: operatorFamilies, size: size{100, 0}, columns: merge(inCatalog("opf"), columns{
		"oid":       func(o operatorClass) any { return o.family },
		"opfmethod": func(o operatorClass) any { return o.method },
		"opfname":   func(o operatorClass) any { return o.familyName },
	})})
}

// comparedAs returns the type whose operators compare values of t.
func comparedAs(t *types.Type) *types.Type {
	switch {
	case t == types.Varchar:
		return types.Text
	case t.Name == "cidr" && t.Category == types.CategoryNetwork:
		return types.ByName("inet")
	case t.Names != 0:
		return types.OID
	case t.IsRange():
		return types.AnyRange
	case t.IsMultirange():
		return types.AnyMultirange
	case t.Category == types.CategoryEnum:
		return types.AnyEnum
	case t.Element != nil && t != types.OIDVector:
		return types.AnyArray
	case t.IsRecord():
		return types.Record
	}
	return t
}
