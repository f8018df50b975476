package system

import (
	"cmp"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// triggerClass is the OID of pg_trigger.
const triggerClass catalog.OID = 2620

// trigger is a row of pg_trigger. It has a Duty only if it is internal.
type trigger struct {
	catalog.KeyTrigger
	table *catalog.Table
}

func userTriggers(_ *Context, r class) []trigger {
	if r.index != nil {
		return nil
	}
	return lists.Map(r.Triggers, func(t catalog.Trigger) trigger { return trigger{catalog.KeyTrigger{Trigger: t}, r.Table} })
}

func triggersOf(c *Context, r class) []trigger {
	if r.index != nil || r.System != nil {
		return nil
	}
	return append(lists.Map(c.Catalog.KeyTriggers(r.Table), func(t catalog.KeyTrigger) trigger { return trigger{t, r.Table} }), userTriggers(c, r)...)
}

func (c *Context) triggersWithOID(oid catalog.OID) []trigger {
	tables := c.Catalog.Triggered(oid)
	if table := c.Catalog.TableWithConstraint(catalog.ConstraintOfKeyTrigger(oid)); table != nil {
		tables = []*catalog.Table{table}
		for _, key := range table.ForeignKeys {
			if parent, ok := c.Catalog.Object(key.Table).(*catalog.Table); ok && !slices.Contains(tables, parent) {
				tables = append(tables, parent)
			}
		}
	}
	return where(flatMap(flatMap(tables, func(table *catalog.Table) []class { return c.classesWithOID(table.OID) }),
		func(r class) []trigger { return triggersOf(c, r) }), func(t trigger) bool { return t.OID == oid })
}

func init() {
	pgTrigger := overClasses(triggersOf, classKeys{oid: "tgrelid"}, size{0, 2}, columns{
		"oid":            func(t trigger) any { return t.OID },
		"tgrelid":        func(t trigger) any { return t.table.OID },
		"tgparentid":     func(t trigger) any { return t.Parent },
		"tgname":         func(t trigger) any { return t.Name },
		"tgfoid":         func(t trigger) any { return t.Function },
		"tgtype":         func(t trigger) any { return int(t.Type) },
		"tgenabled":      func(t trigger) any { return cmp.Or(string(t.Firing), "O") },
		"tgisinternal":   func(t trigger) any { return t.Duty != 0 },
		"tgconstrrelid":  func(t trigger) any { return t.From },
		"tgconstrindid":  func(t trigger) any { return t.Index },
		"tgconstraint":   func(t trigger) any { return t.Constraint },
		"tgdeferrable":   func(t trigger) any { return t.Deferrable },
		"tginitdeferred": func(t trigger) any { return t.InitiallyDeferred },
		"tgnargs":        func(t trigger) any { return len(t.Arguments) },
		"tgattr":         func(t trigger) any { return append([]expr.ColumnID{}, t.Columns...) },
		"tgargs": func(t trigger) any {
			return vector.StringValue(strings.Join(append(slices.Clip(t.Arguments), ""), "\x00"))
		},
		"tgqual":     func(t trigger) any { return choose(t.When != nil, nodeTree(t.Form), nil) },
		"tgoldtable": func(t trigger) any { return orNull(t.OldTable) },
		"tgnewtable": func(t trigger) any { return orNull(t.NewTable) },
	})
	pgTrigger.keys = append(pgTrigger.keys, byOID("oid", (*Context).triggersWithOID))
	define("pg_trigger", pgTrigger)

	for _, args := range [][]*types.Type{{types.OID}, {types.OID, types.Bool}} {
		Declare("pg_get_triggerdef", types.Text, func(c *Context, args Args) any {
			for _, t := range c.triggersWithOID(args.OID(0)) {
				return c.triggerDefinition(t, styleAt(args, 1))
			}
			return nil
		}, args...)
	}
	Declare("pg_trigger_depth", types.Int4, func(c *Context, _ Args) any { return c.Session.TriggerDepth() })
	// These are listed for the triggers that name them. The engine does their work without calling them.
	for _, name := range []string{"suppress_redundant_updates_trigger", "tsvector_update_trigger", "tsvector_update_trigger_column",
		"unique_key_recheck", "RI_FKey_check_ins", "RI_FKey_check_upd",
		"RI_FKey_cascade_del", "RI_FKey_cascade_upd", "RI_FKey_restrict_del", "RI_FKey_restrict_upd", "RI_FKey_setnull_del", "RI_FKey_setnull_upd",
		"RI_FKey_setdefault_del", "RI_FKey_setdefault_upd", "RI_FKey_noaction_del", "RI_FKey_noaction_upd"} {
		Declare(name, types.Trigger, func(*Context, Args) any {
			return pgerror.New(pgerror.TriggerProtocolViolated, `function "%s" was not called by trigger manager`, name)
		}).Volatility = function.Volatile
	}
	DefineRows("information_schema.triggers", func(c *Context) []Row { return flatMap(c.classes(), c.standardTriggers) })
	DefineRows("information_schema.triggered_update_columns", func(c *Context) []Row { return flatMap(c.classes(), c.triggeredColumns) })
}

func (c *Context) triggerDefinition(t trigger, style form.Style) string {
	operations := t.Type.Operations()
	if at := slices.Index(operations, "UPDATE"); len(t.Columns) > 0 {
		list := columnList(t.table, t.Columns)
		operations[at] += " OF " + list[1:len(list)-1]
	}
	var constraint, referencing, when string
	if t.Constraint != 0 {
		if from, ok := c.Catalog.Object(t.From).(*catalog.Table); ok {
			constraint = "FROM " + c.spelling(from, true)
		}
		constraint = words(constraint, choose(t.Deferrable, "", "NOT"), "DEFERRABLE INITIALLY", choose(t.InitiallyDeferred, "DEFERRED", "IMMEDIATE"))
	}
	if t.OldTable != "" || t.NewTable != "" {
		referencing = words("REFERENCING", choose(t.OldTable != "", "OLD TABLE AS "+parse.QuoteIdentifier(t.OldTable), ""),
			choose(t.NewTable != "", "NEW TABLE AS "+parse.QuoteIdentifier(t.NewTable), ""))
	}
	if t.When != nil {
		when = "WHEN (" + c.Scope.Show(c.Env, t.Form, t.table, style) + ")"
	}
	return words("CREATE", choose(t.Constraint != 0, "CONSTRAINT", ""), "TRIGGER", parse.QuoteIdentifier(t.Name), t.Type.Timing(), strings.Join(operations, " OR "),
		"ON", c.spelling(t.table, style.Pretty), constraint, referencing, "FOR EACH", t.Type.Level(), when, c.triggerAction(t))
}

func (c *Context) triggerAction(t trigger) string {
	return "EXECUTE FUNCTION " + c.functionName(t.Function, false) + "(" + strings.Join(lists.Map(t.Arguments, form.Quote), ", ") + ")"
}

func (c *Context) triggerNames(t trigger) Row {
	return Row{"trigger_catalog": c.Name, "trigger_schema": t.table.Schema, "trigger_name": t.Name,
		"event_object_catalog": c.Name, "event_object_schema": t.table.Schema, "event_object_table": t.table.Name}
}

// standardTriggers returns a relation's rows of information_schema.triggers, which knows no TRUNCATE.
func (c *Context) standardTriggers(r class) (rows []Row) {
	if len(r.Triggers) == 0 || !c.holds(r, changeable) {
		return nil
	}
	counts := map[[3]string]int{}
	for _, t := range userTriggers(c, r) {
		for _, operation := range (t.Type &^ catalog.OnTruncate).Operations() {
			row, kind := c.triggerNames(t), [...]string{operation, t.Type.Level(), t.Type.Timing()}
			counts[kind]++
			row["event_manipulation"], row["action_orientation"], row["action_timing"], row["action_order"] = kind[0], kind[1], kind[2], counts[kind]
			row["action_statement"], row["action_reference_old_table"], row["action_reference_new_table"] = c.triggerAction(t), orNull(t.OldTable), orNull(t.NewTable)
			if t.When != nil && c.Actor().Owns(&r.Ownership) {
				row["action_condition"] = c.Scope.Show(c.Env, t.Form, t.table, form.Style{})
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func (c *Context) triggeredColumns(r class) (rows []Row) {
	for _, t := range userTriggers(c, r) {
		for _, id := range t.Columns {
			if column := &r.Columns[r.Position(id)]; !c.isOthers(r.Schema) && c.holdsColumn(attribute{Column: column, of: r}, changeable&catalog.ColumnPrivileges) {
				row := c.triggerNames(t)
				row["event_object_column"] = column.Name
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func describeTrigger(t trigger) []description { return described(t.OID, triggerClass, t.Comment) }

func (list *dependencies) addTrigger(t trigger) {
	self, constraint := address{class: triggerClass, object: t.OID}, address{class: constraintClass, object: t.Constraint}
	if t.Duty != 0 {
		list.add(self, internal, constraint)
		return
	}
	list.add(self, normal, address{class: functionClass, object: t.Function})
	list.add(self, automatic, address{class: relationClass, object: t.table.OID})
	list.add(self, automatic, address{class: relationClass, object: t.From})
	list.addColumns(self, normal, t.table.OID, slices.Concat(t.Columns, t.WhenColumns()))
	if t.Parent != 0 {
		list.add(self, "P", address{class: triggerClass, object: t.Parent})
		list.add(self, "S", address{class: relationClass, object: t.table.OID})
	}
	if t.Constraint != 0 {
		list.add(constraint, internal, self)
	}
	list.addNamed(self, t.When)
	for _, used := range catalog.TypesOf(t.When) {
		list.add(self, normal, address{class: typeClass, object: used})
	}
}
