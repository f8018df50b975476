package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// triggerCommand returns nil unless the statement is about a trigger.
func triggerCommand(node *pg_query.Node) *Command {
	const kind = pg_query.ObjectType_OBJECT_TRIGGER
	switch {
	case node.GetCreateTrigStmt() != nil:
		return command("CREATE TRIGGER", (*Context).createTrigger, node.GetCreateTrigStmt())
	case node.GetDropStmt().GetRemoveType() == kind:
		return command("DROP TRIGGER", (*Context).dropTrigger, node.GetDropStmt())
	case node.GetRenameStmt().GetRenameType() == kind:
		return command("ALTER TRIGGER", (*Context).renameTrigger, node.GetRenameStmt())
	case node.GetCommentStmt().GetObjtype() == kind:
		return command("COMMENT", (*Context).commentOnTrigger, node.GetCommentStmt())
	}
	return nil
}

// triggerHolder finds a relation of a kind that may have triggers.
func (c *Context) triggerHolder(name catalog.Name) (*catalog.Table, error) {
	refuse := func(kinds string) error {
		return pgerror.New(pgerror.WrongObjectType, `relation "%s" cannot have triggers`, name.Object).WithDetail("This operation is not supported for %s.", kinds)
	}
	if c.Scope.Sequence(name) != nil {
		return nil, refuse("sequences")
	}
	switch table, err := c.findRelation(name, "relation"); {
	case err != nil:
		return nil, err
	case table.Name != name.Object:
		return nil, refuse("indexes")
	case table.Kind() != "table" && table.Kind() != "view":
		return nil, refuse(table.Kind() + "s")
	default:
		return table, nil
	}
}

func (c *Context) createTrigger(n *pg_query.CreateTrigStmt) error {
	table, err := c.triggerHolder(bind.TableName(n.Relation))
	if err != nil {
		return err
	}
	trigger := catalog.Trigger{Name: n.Trigname, Type: catalog.TriggerType(n.Timing | n.Events), Arguments: parse.Names(n.Args),
		Deferral: catalog.Deferral{Deferrable: n.Deferrable, InitiallyDeferred: n.Initdeferred}}
	if n.Row {
		trigger.Type |= catalog.ForEachRow
	}
	if err := cmp.Or(checkTriggerPlace(table, trigger.Type), c.ActorFor(table).Check(table, catalog.AddTriggers), checkTriggerClauses(n, trigger.Type)); err != nil {
		return err
	}
	t, err := c.edit(table, lock.ShareRowExclusive)
	if err != nil {
		return err
	}
	if err := runSteps(&[]step{
		func() error { return t.setTriggerSource(&trigger, n.Constrrel) },
		func() error { return t.setTransitions(&trigger, n) },
		func() error { return t.setTriggerCondition(&trigger, n.WhenClause) },
		func() error { return t.setTriggerFunction(&trigger, parse.Names(n.Funcname)) },
		func() error { return t.identifyTrigger(&trigger, n) },
		func() error { return t.setTriggerColumns(&trigger, parse.Names(n.Columns)) },
	}); err != nil {
		return err
	}
	for _, needed := range trigger.Needs() {
		if err := c.lock(t.Database, txn.Object(needed, lock.AccessShare)); err != nil {
			return err
		}
	}
	if t.putTrigger(trigger); n.Replace && n.Row {
		if err := t.displaceTriggersBelow(trigger.Name); err != nil {
			return err
		}
	}
	return c.save()
}

// putTrigger adds a trigger, in place of any with its OID.
func (t *draft) putTrigger(trigger catalog.Trigger) {
	t.removeTrigger(trigger.OID)
	t.Triggers = append(t.Triggers, trigger)
	slices.SortFunc(t.Triggers, func(a, b catalog.Trigger) int { return strings.Compare(a.Name, b.Name) })
}

func (t *draft) removeTrigger(oid catalog.OID) {
	t.Triggers = slices.DeleteFunc(t.Triggers, func(trigger catalog.Trigger) bool { return trigger.OID == oid })
}

func wrongHolder(table *catalog.Table, detail string) error {
	return pgerror.New(pgerror.WrongObjectType, `"%s" is a %s`, table.Name, table.Kind()).WithDetail("%s", detail)
}

func checkTriggerPlace(table *catalog.Table, kind catalog.TriggerType) error {
	switch {
	case !table.IsView() && kind.Has(catalog.Instead):
		return wrongHolder(table, "Tables cannot have INSTEAD OF triggers.")
	case table.IsView() && kind.Has(catalog.ForEachRow) && !kind.Has(catalog.Instead):
		return wrongHolder(table, "Views cannot have row-level BEFORE or AFTER triggers.")
	case table.IsView() && kind.Has(catalog.OnTruncate):
		return wrongHolder(table, "Views cannot have TRUNCATE triggers.")
	}
	return nil
}

func checkTriggerClauses(n *pg_query.CreateTrigStmt, kind catalog.TriggerType) error {
	switch {
	case n.Row && kind.Has(catalog.OnTruncate):
		return pgerror.New(pgerror.FeatureNotSupported, "TRUNCATE FOR EACH ROW triggers are not supported")
	case !kind.Has(catalog.Instead):
	case !n.Row:
		return pgerror.New(pgerror.FeatureNotSupported, "INSTEAD OF triggers must be FOR EACH ROW")
	case n.WhenClause != nil:
		return pgerror.New(pgerror.FeatureNotSupported, "INSTEAD OF triggers cannot have WHEN conditions")
	case len(n.Columns) > 0:
		return pgerror.New(pgerror.FeatureNotSupported, "INSTEAD OF triggers cannot have column lists")
	}
	return nil
}

// setTriggerSource takes a constraint trigger's FROM, which may be nil.
func (t *draft) setTriggerSource(trigger *catalog.Trigger, from *pg_query.RangeVar) error {
	if from == nil {
		return nil
	}
	table, err := t.findRelation(bind.TableName(from), "relation")
	if err != nil {
		return err
	} else if table.Database != t.Database {
		return pgerror.Unsupported("a constraint trigger FROM a table of another database")
	}
	trigger.From = table.OID
	return t.ActorFor(table).Check(table, catalog.AddTriggers)
}

func (t *draft) setTransitions(trigger *catalog.Trigger, n *pg_query.CreateTrigStmt) error {
	for _, node := range n.TransitionRels {
		relation := node.GetTriggerTransition()
		name, word, other, operations := &trigger.OldTable, "OLD", "a DELETE", catalog.OnDelete|catalog.OnUpdate
		if relation.IsNew {
			name, word, other, operations = &trigger.NewTable, "NEW", "an INSERT", catalog.OnInsert|catalog.OnUpdate
		}
		switch kind := trigger.Type; {
		case !relation.IsTable:
			return pgerror.New(pgerror.FeatureNotSupported, "ROW variable naming in the REFERENCING clause is not supported").
				WithHint("Use OLD TABLE or NEW TABLE for naming transition tables.")
		case t.IsView():
			return wrongHolder(t.Table, "Triggers on views cannot have transition tables.")
		case n.Row && t.IsPartitioned():
			return pgerror.New(pgerror.FeatureNotSupported, `"%s" is a partitioned table`, t.Name).
				WithDetail("ROW triggers with transition tables are not supported on partitioned tables.")
		case n.Row && t.Bound != nil:
			return pgerror.New(pgerror.FeatureNotSupported, "ROW triggers with transition tables are not supported on partitions")
		case kind.Has(catalog.Before):
			return pgerror.New(pgerror.InvalidObjectDefinition, "transition table name can only be specified for an AFTER trigger")
		case kind.Has(catalog.OnTruncate):
			return pgerror.New(pgerror.FeatureNotSupported, "TRUNCATE triggers with transition tables are not supported")
		case len(kind.Operations()) > 1:
			return pgerror.New(pgerror.FeatureNotSupported, "transition tables cannot be specified for triggers with more than one event")
		case len(n.Columns) > 0:
			return pgerror.New(pgerror.FeatureNotSupported, "transition tables cannot be specified for triggers with column lists")
		case !kind.Has(operations):
			return pgerror.New(pgerror.InvalidObjectDefinition, "%s TABLE can only be specified for %s or UPDATE trigger", word, other)
		case *name != "":
			return pgerror.New(pgerror.InvalidObjectDefinition, "%s TABLE cannot be specified multiple times", word)
		}
		*name = relation.Name
	}
	if trigger.OldTable != "" && trigger.OldTable == trigger.NewTable {
		return pgerror.New(pgerror.InvalidObjectDefinition, "OLD TABLE name and NEW TABLE name cannot be the same")
	}
	return nil
}

func (t *draft) setTriggerCondition(trigger *catalog.Trigger, when *pg_query.Node) (err error) {
	if when != nil {
		trigger.When, trigger.Form, err = bind.TriggerCondition(t.Env, when, t.Table, trigger.Type)
	}
	return err
}

// refitTriggers binds each WHEN again if the columns have changed, since a whole row stands for all of them.
func (t *draft) refitTriggers() error {
	if len(t.Triggers) == 0 || t.old == nil ||
		slices.EqualFunc(t.old.Columns, t.Columns, func(a, b catalog.Column) bool { return a.ID == b.ID && a.Name == b.Name && a.Type == b.Type }) {
		return nil
	}
	for i := range t.Triggers {
		if err := t.rebindWhen(&t.Triggers[i]); err != nil {
			return err
		}
	}
	return nil
}

// rebindWhen makes a trigger's condition, if it has one, from the text that shows it.
func (t *draft) rebindWhen(trigger *catalog.Trigger) error {
	if trigger.When == nil {
		return nil
	}
	node, err := parse.Expr(t.Scope.Show(t.Env, trigger.Form, t.Table, form.Style{}))
	if err == nil { // what the type rules out was checked when the trigger was made
		trigger.When, _, err = bind.TriggerCondition(t.Env, node, t.Table, catalog.ForEachRow)
	}
	return pgerror.Unplaced(err)
}

func (t *draft) setTriggerFunction(trigger *catalog.Trigger, parts []string) error {
	name, err := catalog.NameOf(parts)
	if err != nil {
		return err
	}
	isBuiltin := name.Schema == "" || name.Schema == catalog.PgCatalog.Name
	if oid := catalog.BuiltinTriggerFunctions[name.Object]; isBuiltin && oid != 0 {
		trigger.Function = oid
		return nil
	}
	routines, err := t.Scope.Routines(name)
	if err != nil {
		return err
	}
	spelled := strings.Join(parts, ".")
	i := slices.IndexFunc(routines, func(r *catalog.Routine) bool { return len(r.InputTypes()) == 0 && r.Kind != catalog.ProcedureKind })
	switch {
	case i >= 0 && routines[i].Database != t.Database:
		return pgerror.Unsupported("a trigger with a function of another database")
	case i >= 0 && routines[i].Result == catalog.OID(types.Trigger.OID):
		trigger.Function = routines[i].OID
		return t.ActorFor(routines[i]).Check(routines[i], catalog.Execute)
	case i >= 0 || isBuiltin && slices.ContainsFunc(function.Named(name.Object), func(d *function.Def) bool { return len(d.Args) == 0 }):
		return pgerror.New(pgerror.InvalidObjectDefinition, "function %s must return type trigger", spelled)
	}
	return pgerror.New(pgerror.UndefinedFunction, "function %s() does not exist", spelled)
}

// identifyTrigger gives a trigger its OIDs, or those of the one that it replaces.
func (t *draft) identifyTrigger(trigger *catalog.Trigger, n *pg_query.CreateTrigStmt) error {
	switch old := t.Trigger(trigger.Name); {
	case old != nil && !n.Replace:
		return t.duplicateTrigger(trigger.Name)
	case old != nil && old.Parent != 0:
		return pgerror.New(pgerror.DuplicateObject, `trigger "%s" for relation "%s" is an internal or a child trigger`, old.Name, t.Name)
	case old != nil && old.Constraint != 0:
		return pgerror.New(pgerror.DuplicateObject, `trigger "%s" for relation "%s" is a constraint trigger`, old.Name, t.Name)
	case old != nil:
		trigger.OID, trigger.Comment = old.OID, old.Comment
		return nil
	case n.Isconstraint && t.HasConstraint(trigger.Name):
		return t.duplicateConstraint(trigger.Name)
	}
	return t.numberTrigger(trigger, n.Isconstraint)
}

func (t *draft) numberTrigger(trigger *catalog.Trigger, isConstraint bool) (err error) {
	if trigger.OID, err = t.Txn.NewOID(); err == nil && isConstraint {
		trigger.Constraint, err = t.Txn.NewOID()
	}
	return err
}

func (t *draft) duplicateTrigger(name string) error {
	return pgerror.New(pgerror.DuplicateObject, `trigger "%s" for relation "%s" already exists`, name, t.Name)
}

func (t *draft) setTriggerColumns(trigger *catalog.Trigger, names []string) error {
	for _, name := range names {
		column := t.Column(name)
		if column == nil {
			return t.noSuchColumn(name)
		} else if slices.Contains(trigger.Columns, column.ID) {
			return pgerror.New(pgerror.DuplicateColumn, `column "%s" specified more than once`, name)
		}
		trigger.Columns = append(trigger.Columns, column.ID)
	}
	return nil
}
