package system

import (
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/types"
)

const statisticsClass catalog.OID = 3381

func (c *Context) statisticsObjects() (list []*catalog.Statistics) {
	for _, schema := range c.schemas() {
		for object := range c.Catalog.Children(schema.OID) {
			if s, ok := object.(*catalog.Statistics); ok {
				list = append(list, s)
			}
		}
	}
	return list
}

func (c *Context) statisticsWithOID(oid catalog.OID) []*catalog.Statistics {
	s, ok := c.Catalog.Object(oid).(*catalog.Statistics)
	return optional(s, ok && len(c.schemasWithOID(s.Namespace)) > 0)
}

func describeStatistics(s *catalog.Statistics) []description {
	return described(s.OID, statisticsClass, s.Comment)
}

func statisticsDependencies(s *catalog.Statistics) []dependency {
	var list dependencies
	self := address{class: statisticsClass, object: s.OID}
	for _, need := range s.Needs {
		class := choose(need.Class == catalog.TypeClass, typeClass, relationClass)
		list.add(self, choose(need.OID == s.Table, automatic, normal), address{class, need.OID, need.Column})
	}
	list.add(self, normal, address{class: namespaceClass, object: s.Namespace})
	return list
}

// statisticsColumns returns what follows ON in the definition.
func (c *Context) statisticsColumns(s *catalog.Statistics, table *catalog.Table) string {
	var items []string
	for _, id := range s.Columns {
		items = append(items, parse.QuoteIdentifier(table.Columns[table.Position(id)].Name))
	}
	for _, key := range s.Expressions {
		text := c.Scope.Show(c.Env, key.Form, table, form.Style{Pretty: true})
		items = append(items, choose(key.IsCall, text, "("+text+")"))
	}
	return strings.Join(items, ", ")
}

// StatisticsKinds names the kinds that can be asked for, whose letters are StatisticsLetters.
var StatisticsKinds = []string{"ndistinct", "dependencies", "mcv"}

// StatisticsLetters has a letter for each of StatisticsKinds.
const StatisticsLetters = "dfm"

func (c *Context) statisticsDefinition(s *catalog.Statistics, table *catalog.Table) any {
	var kinds []string
	for i, kind := range StatisticsKinds {
		kinds = append(kinds, optional(kind, strings.Contains(s.Kinds, StatisticsLetters[i:i+1]))...)
	}
	name := catalog.Name{Schema: s.Schema, Object: s.Name}
	return words("CREATE STATISTICS", name.Quoted(), choose(len(kinds)%len(StatisticsKinds) > 0, "("+strings.Join(kinds, ", ")+")", ""),
		"ON", c.statisticsColumns(s, table), "FROM", c.spelling(table, true))
}

// statisticsTarget returns a target as the catalogs show it.
func statisticsTarget(target *int32) int32 {
	if target == nil {
		return -1
	}
	return *target
}

func expressionsTree(keys []catalog.IndexExpr) any {
	return choose(len(keys) > 0, nodeTree(catalog.ExpressionList(keys)), nil)
}

func init() {
	type object = *catalog.Statistics
	define("pg_statistic_ext", relation[object]{all: (*Context).statisticsObjects, keys: []key[object]{
		byOID("oid", (*Context).statisticsWithOID),
		byOID("stxrelid", func(c *Context, oid catalog.OID) []object {
			return flatMap(c.classesWithOID(oid), func(class) []object { return c.Catalog.StatisticsOn(oid) })
		}),
	}, columns: columns{
		"oid":           func(s object) any { return s.OID },
		"stxrelid":      func(s object) any { return s.Table },
		"stxname":       func(s object) any { return s.Name },
		"stxnamespace":  func(s object) any { return s.Namespace },
		"stxowner":      func(s object) any { return s.OwnerRole },
		"stxstattarget": func(s object) any { return statisticsTarget(s.Target) },
		"stxkeys":       func(s object) any { return s.Columns },
		"stxkind":       func(s object) any { return strings.Split(s.Kinds, "") },
		"stxexprs":      func(s object) any { return expressionsTree(s.Expressions) },
	}})
	show := func(name string, result *types.Type, compute func(*Context, object, *catalog.Table) any) {
		Declare(name, result, func(c *Context, args Args) any {
			for _, s := range c.statisticsWithOID(args.OID(0)) {
				return compute(c, s, c.Catalog.Object(s.Table).(*catalog.Table))
			}
			return nil
		}, types.OID)
	}
	show("pg_get_statisticsobjdef", types.Text, (*Context).statisticsDefinition)
	show("pg_get_statisticsobjdef_columns", types.Text, func(c *Context, s object, table *catalog.Table) any { return c.statisticsColumns(s, table) })
	show("pg_get_statisticsobjdef_expressions", types.Text.Array, func(c *Context, s object, table *catalog.Table) any {
		return choose[any](len(s.Expressions) > 0, lists.Map(s.Expressions, func(key catalog.IndexExpr) string { return c.Scope.Show(c.Env, key.Form, table, form.Style{}) }), nil)
	})
	show("pg_statistics_obj_is_visible", types.Bool, func(c *Context, s object, _ *catalog.Table) any {
		found, _, _ := c.Scope.Statistics(catalog.Name{Object: s.Name})
		return found == s
	})
}
