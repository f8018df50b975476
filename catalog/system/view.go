package system

import (
	"cmp"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/types"
)

func isUserView(r class) bool { return r.IsView() }

func hasRule(r class) bool { return r.index == nil && r.View != nil }

func isPopulated(r class) any { return !hasRule(r) || !r.View.Unpopulated }

// ruleClass is the OID of pg_rewrite.
const ruleClass catalog.OID = 2618

func init() {
	for _, args := range [][]*types.Type{{types.OID}, {types.OID, types.Bool}, {types.OID, types.Int4}, {types.Text}, {types.Text, types.Bool}} {
		Declare("pg_get_viewdef", types.Text, getViewDefinition, args...)
	}
	Declare("pg_get_ruledef", types.Text, getRuleDefinition, types.OID)
	Declare("pg_get_ruledef", types.Text, getRuleDefinition, types.OID, types.Bool)
	Declare("pg_relation_is_updatable", types.Int4, func(c *Context, args Args) any {
		table := c.reachableTable(args.OID(0))
		return c.changesAllowed(table, 0) | choose(args.Bool(1), c.changesByTriggers(table), 0)
	}, types.Regclass, types.Bool)
	Declare("pg_column_is_updatable", types.Bool, func(c *Context, args Args) any {
		table := c.reachableTable(args.OID(0))
		allowed := c.changesAllowed(table, expr.ColumnID(args.Int(1))) | choose(args.Bool(2), c.changesByTriggers(table), 0)
		return args.Int(1) > 0 && allowed&(updates|deletes) == updates|deletes
	}, types.Regclass, types.Int2, types.Bool)

	define("pg_rewrite", overClasses(classesThat(hasRule), classKeys{oid: "ev_class"}, size{0, 0.2}, columns{
		"oid":        func(r class) any { return r.View.Rule },
		"rulename":   "_RETURN",
		"ev_class":   classOID,
		"ev_type":    "1",
		"ev_enabled": "O",
		"is_instead": true,
		"ev_qual":    "<>",
		"ev_action":  func(r class) any { return nodeTree(r.View.Form) },
	}))
	define("pg_views", overClasses(classesThat(func(r class) bool { return r.kind() == "v" }), classKeys{name: "viewname", schema: "schemaname"}, size{140, 0.2}, columns{
		"schemaname": classSchema,
		"viewname":   className,
		"viewowner":  classOwnerName,
		"definition": func(c *Context, r class) any { return c.viewDefinition(r.Table, form.Style{}) },
	}))
	define("pg_matviews", overClasses(classesThat(func(r class) bool { return r.kind() == "m" }), classKeys{name: "matviewname", schema: "schemaname"}, size{0, 0.1}, columns{
		"schemaname":   classSchema,
		"matviewname":  className,
		"matviewowner": classOwnerName,
		"hasindexes":   func(r class) any { return len(r.Indexes) > 0 },
		"ispopulated":  isPopulated,
		"definition":   func(c *Context, r class) any { return c.viewDefinition(r.Table, form.Style{}) },
	}))
	defineStandardViews()
}

// defineStandardViews defines information_schema's relations about views.
func defineStandardViews() {
	database := func(c *Context, _ class) any { return c.Name }
	mayChange := func(wanted int) func(*Context, class) any {
		return func(c *Context, r class) any { return c.changesAllowed(r.Table, 0)&wanted == wanted }
	}
	define("information_schema.views", overClasses(func(c *Context, r class) []class {
		held, _ := c.Scope.Actor.Held(&r.Ownership, catalog.TableACL)
		return optional(r, r.kind() == "v" && (held != 0 || c.Scope.Actor.Owns(&r.Ownership) || r.System != nil))
	}, classKeys{name: "table_name", schema: "table_schema"}, size{140, 0.2},
		columns{
			"is_trigger_updatable":       func(r class) any { return r.HasTrigger(catalog.Instead | catalog.OnUpdate) },
			"is_trigger_deletable":       func(r class) any { return r.HasTrigger(catalog.Instead | catalog.OnDelete) },
			"is_trigger_insertable_into": func(r class) any { return r.HasTrigger(catalog.Instead | catalog.OnInsert) },
			"table_catalog":              database,
			"table_schema":               classSchema,
			"table_name":                 className,
			"view_definition": func(c *Context, r class) any {
				if !c.Scope.Actor.Owns(&r.Ownership) {
					return nil
				}
				return c.viewDefinition(r.Table, form.Style{})
			},
			"check_option": func(r class) any {
				if !r.IsView() {
					return "NONE"
				}
				return strings.ToUpper(cmp.Or(r.View.Option(catalog.CheckOption), "none"))
			},
			"is_updatable":       mayChange(updates | deletes),
			"is_insertable_into": mayChange(inserts),
		}))
	for name, byColumn := range map[string]bool{"information_schema.view_table_usage": false, "information_schema.view_column_usage": true} {
		DefineRows(name, func(c *Context) []Row {
			return flatMap(where(c.classes(), isUserView), func(r class) []Row { return c.usage(r.Table, byColumn) })
		})
	}
}

// usage returns a row for each relation, or each column, that a view reads and the user owns.
func (c *Context) usage(view *catalog.Table, byColumn bool) (rows []Row) {
	var seen []catalog.OID
	for _, need := range view.References() {
		table, ok := c.Catalog.Object(need.OID).(*catalog.Table)
		if !ok || table.IsMaterialized() || !c.Scope.Actor.Owns(&table.Ownership) || choose(byColumn, need.Column == 0, slices.Contains(seen, need.OID)) {
			continue
		}
		row := Row{"view_catalog": c.Name, "view_schema": view.Schema, "view_name": view.Name,
			"table_catalog": c.Name, "table_schema": table.Schema, "table_name": table.Name}
		if byColumn {
			row["column_name"] = table.Columns[table.Position(need.Column)].Name
		}
		rows, seen = append(rows, row), append(seen, need.OID)
	}
	return rows
}

// viewDefinition is NULL unless the relation, which may be nil, is a view that SQL defines.
func (c *Context) viewDefinition(view *catalog.Table, style form.Style) any {
	if view == nil || view.View == nil {
		return nil
	}
	return c.Scope.Show(c.Env, view.View.Form, view, style) + ";"
}

func getViewDefinition(c *Context, args Args) any {
	var style form.Style
	if args.Len() > 1 && args.ArgTypes[1] == types.Int4 {
		style = form.Style{Pretty: true, WrapColumn: int(args.Int(1))}
	} else {
		style = styleAt(args, 1)
	}
	if args.ArgTypes[0] != types.Text {
		return c.viewDefinition(c.reachableTable(args.OID(0)), style)
	}
	oid, err := ObjectID(c.Session, types.Relations, args.Text(0))
	if err != nil {
		return err
	}
	return c.viewDefinition(c.Scope.TableByOID(c.Name, oid), style)
}

func getRuleDefinition(c *Context, args Args) any {
	view, style := c.Catalog.ViewWithRule(args.OID(0)), styleAt(args, 1)
	if view == nil || !c.reaches(view.Database) {
		return nil
	}
	return "CREATE RULE \"_RETURN\" AS\n    ON SELECT TO " + c.spelling(view, style.Pretty) + " DO INSTEAD " + c.Scope.Show(c.Env, view.View.Form, view, style) + ";"
}

// The bits of pg_relation_is_updatable.
const (
	updates, inserts, deletes = 4, 8, 16
	allChanges                = updates | inserts | deletes
)

// changesAllowed returns the changes that a relation, which may be nil, takes. Unless column is 0, only changes to that one count.
func (c *Context) changesAllowed(table *catalog.Table, column expr.ColumnID) int {
	if table == nil {
		return 0
	}
	assignable := choose(column == 0, table.ColumnIDs(), []expr.ColumnID{column})
	for seen := map[catalog.OID]bool{}; table.IsView(); table = c.Scope.TableByOID(c.Name, table.View.Base) {
		if table.View.ReadOnly != "" || seen[table.OID] {
			return 0
		}
		seen[table.OID], assignable = true, flatMap(assignable, func(id expr.ColumnID) []expr.ColumnID {
			if at := table.Position(id); at >= 0 && table.View.BaseColumns[at] > 0 {
				return table.View.BaseColumns[at : at+1]
			}
			return nil
		})
	}
	if table.Sequence != nil || table.IsMaterialized() || table.System != nil && table.System.IsView {
		return 0
	}
	return choose(len(assignable) > 0 || len(table.Columns) == 0, allChanges, deletes)
}

// changesByTriggers returns the changes that INSTEAD OF triggers take from a relation, which may be nil, or from the views below it.
func (c *Context) changesByTriggers(view *catalog.Table) (changes int) {
	for seen := map[catalog.OID]bool{}; view != nil && view.IsView() && !seen[view.OID]; view = c.Scope.TableByOID(c.Name, view.View.Base) {
		seen[view.OID] = true
		for change, operation := range map[int]catalog.TriggerType{updates: catalog.OnUpdate, inserts: catalog.OnInsert, deletes: catalog.OnDelete} {
			changes |= choose(view.HasTrigger(catalog.Instead|operation), change, 0)
		}
	}
	return changes
}

var referenceClasses = map[catalog.ReferenceClass]catalog.OID{
	catalog.ExtensionClass: extensionClass, catalog.RoutineClass: functionClass,
	catalog.RelationClass: relationClass, catalog.TypeClass: typeClass, catalog.ConstraintClass: constraintClass,
}

// addRule adds what a view's query depends on.
func (list *dependencies) addRule(view *catalog.Table) {
	rule := address{class: ruleClass, object: view.View.Rule}
	list.add(rule, internal, address{class: relationClass, object: view.OID})
	for _, need := range view.References() {
		list.add(rule, normal, address{referenceClasses[need.Class], need.OID, need.Column})
	}
}
