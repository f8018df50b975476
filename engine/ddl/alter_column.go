package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func (t *draft) alterAddColumn(cmd *pg_query.AlterTableCmd) error {
	definition := cmd.Def.GetColumnDef()
	if t.Column(definition.Colname) != nil {
		return t.skipExisting(t.duplicateColumn(definition.Colname), cmd.MissingOk)
	}
	if err := t.defineColumn(definition); err != nil {
		return err
	}
	t.scheduleKeys()
	switch column := t.Column(definition.Colname); {
	case column.Generated != nil:
		t.rewrites = true
	case column.Domain != nil && (column.Domain.Domain.NewCheck != nil || column.Default == nil):
		if value := column.DefaultOrNull(); !value.IsNullConst() { // only a table with rows must meet the constraints
			t.rewriteWith(column.ID, value)
		}
	case column.Default == nil:
	case column.Default.IsVolatile():
		t.rewriteWith(column.ID, column.Default)
	default:
		value, err := expr.Evaluate(column.Default, &expr.Scope{Env: t.Env})
		if !value.IsNull() {
			column.Missing = expr.Const(column.Type, value)
		}
		return err
	}
	return nil
}

func (t *draft) duplicateColumn(name string) *pgerror.Error {
	return pgerror.New(pgerror.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, t.Name)
}

func (t *draft) dropColumn(cmd *pg_query.AlterTableCmd) error {
	column, err := t.existingColumn(cmd.Name, "drop")
	if err != nil {
		return t.skipAbsent(pgerror.From(err), cmd.MissingOk && pgerror.Is(err, pgerror.UndefinedColumn))
	}
	gone := removal{objects: []string{t.describeColumn(column)}}
	if err := t.removeColumn(*column, &gone); err != nil {
		return err
	}
	t.rewrites = t.rewrites || len(t.Columns) == 0 // a file cannot hold rows without columns
	return t.permit(gone, cmd.Behavior == pg_query.DropBehavior_DROP_CASCADE)
}

func (t *draft) describeColumn(column *catalog.Column) string {
	return "column " + column.Name + " of " + t.describeRelation(t.old)
}

// removeColumn takes out a column and all that needs it.
func (t *draft) removeColumn(column catalog.Column, gone *removal) error {
	id, object := column.ID, t.describeColumn(&column)
	if err := t.checkNotInKey("drop", &column); err != nil {
		return err
	} else if reads(t.PartitionBy, id) {
		return pgerror.New(pgerror.InvalidTableDefinition, `cannot drop column "%s" because it is part of the partition key of relation "%s"`, column.Name, t.Name)
	}
	t.Columns = slices.DeleteFunc(t.Columns, func(c catalog.Column) bool { return c.ID == id })
	t.ClusterBy = slices.DeleteFunc(t.ClusterBy, func(c expr.ColumnID) bool { return c == id })
	t.Checks = slices.DeleteFunc(t.Checks, func(check catalog.Check) bool { return reads(check.Condition, id) })
	for _, other := range slices.Clone(t.Columns) {
		if reads(other.Generated, id) {
			gone.dependents = append(gone.dependents, dependent{t.describeColumn(&other), object})
			if err := t.removeColumn(other, gone); err != nil {
				return err
			}
		}
	}
	for _, key := range slices.Clone(t.ForeignKeys) {
		if slices.Contains(key.Columns, id) {
			if err := t.removeForeignKey(key); err != nil {
				return err
			}
		}
	}
	t.removeTriggers(gone, object, func(trigger *catalog.Trigger) bool { return trigger.Uses(id) })
	if err := t.removeNeeding(gone, t.Database, t.OID, id, object); err != nil {
		return err
	}
	if err := t.releaseDefaults(column.Name); err != nil {
		return err
	}
	if err := t.removeOwned(gone, t.Table, func(owner catalog.Owner) bool { return owner.Column == id }); err != nil {
		return err
	}
	err := t.removeReferences(gone, object, func(key *catalog.ForeignKey) bool { return slices.Contains(key.References, id) })
	for _, index := range slices.Clone(t.Indexes) {
		if err == nil && index.Covers(id) {
			err = t.removeIndex(index, gone)
		}
	}
	return err
}

// reads reports whether a stored expression, which may be nil, reads a column.
func reads(e *expr.Expr, column expr.ColumnID) bool { return e != nil && e.Columns().Has(column) }

func (t *draft) alterDefault(cmd *pg_query.AlterTableCmd) error {
	column, err := t.existingColumn(cmd.Name, "alter")
	if err != nil {
		return err
	}
	refuse := func(kind, instead string) error {
		err := pgerror.New(pgerror.SyntaxError, `column "%s" of relation "%s" is %s column`, column.Name, t.Name, kind)
		if cmd.Def == nil {
			return err.WithHint("Use ALTER TABLE ... ALTER COLUMN ... %s instead.", instead)
		}
		return err
	}
	switch {
	case column.Identity != "":
		return refuse("an identity", "DROP IDENTITY")
	case column.Generated != nil:
		return refuse("a generated", "DROP EXPRESSION")
	case cmd.Def == nil:
		column.Default = nil
		return nil
	}
	return pgerror.Unplaced(t.bindDefault(column, cmd.Def))
}

// bindDefault gives a column a default. As in PostgreSQL, a plain NULL is the same as none, unless a domain or a modifier applies to it.
func (t *draft) bindDefault(column *catalog.Column, node *pg_query.Node) (err error) {
	column.Default, column.Form, err = bind.Default(t.Env, node, column)
	if err != nil || column.Domain != nil || column.Mod != types.NoMod && column.Type != types.Interval || !column.Default.IsNullConst() {
		return err
	}
	for node.GetTypeCast() != nil {
		if named, mod, _ := bind.DeclaredType(t.Env, node.GetTypeCast().TypeName); named != column.Type || mod != types.NoMod {
			return nil
		}
		node = node.GetTypeCast().Arg
	}
	if node.GetAConst() != nil {
		column.Default = nil
	}
	return nil
}

func (t *draft) setNotNull(cmd *pg_query.AlterTableCmd) error {
	column, err := t.existingColumn(cmd.Name, "alter")
	if err == nil {
		column.NotNull = true
	}
	return err
}

func (t *draft) dropNotNull(cmd *pg_query.AlterTableCmd) error {
	switch column, err := t.existingColumn(cmd.Name, "alter"); {
	case err != nil:
		return err
	case column.Identity != "":
		return pgerror.New(pgerror.SyntaxError, `column "%s" of relation "%s" is an identity column`, column.Name, t.Name)
	case t.PrimaryKey() != nil && slices.Contains(t.PrimaryKey().Columns, column.ID):
		return pgerror.New(pgerror.InvalidTableDefinition, `column "%s" is in a primary key`, column.Name)
	case slices.ContainsFunc(t.Indexes, func(i catalog.Index) bool { return i.IsReplicaIdentity && slices.Contains(i.Columns, column.ID) }):
		return pgerror.New(pgerror.InvalidTableDefinition, `column "%s" is in index used as replica identity`, column.Name)
	default:
		column.NotNull = false
		return nil
	}
}
