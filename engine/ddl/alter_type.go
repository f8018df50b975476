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

func (t *draft) alterType(cmd *pg_query.AlterTableCmd) error {
	column, err := t.existingColumn(cmd.Name, "alter")
	if err != nil {
		return err
	}
	old, definition := t.old.Column(cmd.Name), cmd.Def.GetColumnDef()
	switch {
	case column.Type != old.Type || column.Mod != old.Mod || column.Domain != old.Domain:
		return pgerror.New(pgerror.FeatureNotSupported, `cannot alter type of column "%s" twice`, column.Name)
	case column.Generated != nil && definition.RawDefault != nil:
		return pgerror.New(pgerror.InvalidColumnDefinition, "cannot specify USING when altering type of generated column").
			WithDetail(`Column "%s" is a generated column.`, column.Name)
	}
	if err := t.checkNotInKey("alter", column); err != nil {
		return err
	}
	t.retyped = append(t.retyped, cmd)
	if err := t.checkRetypable(column); err != nil {
		return err
	} else if err := t.checkNotInTrigger(column); err != nil {
		return err
	}
	for _, other := range t.Columns {
		if reads(other.Generated, column.ID) {
			return pgerror.New(pgerror.FeatureNotSupported, "cannot alter type of a column used by a generated column").
				WithDetail(`Column "%s" is used by generated column "%s".`, column.Name, other.Name)
		}
	}
	if err := t.declareType(column, definition.TypeName); err != nil {
		return pgerror.Unplaced(err)
	} else if err := collate(column, definition.CollClause); err != nil {
		return pgerror.Unplaced(err)
	} else if err := checkColumnType(column); err != nil {
		return err
	}
	column.Hints.Storage, column.Hints.Compression = "", ""
	if column.Identity != "" {
		if err := t.editIdentity(column, func(s *sequenceDraft) error { return s.configure(nil, column.Type) }); err != nil {
			return err
		}
	}
	conversion, err := bind.Conversion(t.Env, definition.RawDefault, t.old, column)
	if err != nil {
		return err
	}
	if t.values[column.ID] = conversion; !keepsValues(conversion, old) {
		t.rewrites = true
	} else if column.Missing != nil {
		column.Missing = expr.Const(column.Type, column.Missing.Value)
	}
	if column.Default != nil {
		column.Default, err = bind.Refit(t.Env, column.Default, column, "default")
	} else if column.Generated != nil {
		column.Generated, err = bind.Refit(t.Env, column.Generated, column, "generation expression")
	}
	id := column.ID
	t.during(passRetype, func() error { return t.retypeReferences(id) })
	if column.Collation != old.Collation && reads(t.PartitionBy, id) {
		t.rewrites = true
	}
	if column.DeclaredType() != old.DeclaredType() || column.Collation != old.Collation {
		t.during(passRetype, func() error { return t.followType(id) })
	}
	return err
}

// followType fits what reads a column to its new type or collation.
func (t *draft) followType(id expr.ColumnID) (err error) {
	for i := range t.Indexes {
		if t.Indexes[i].Reads(id) {
			if err := t.rebindIndex(&t.Indexes[i]); err != nil {
				return err
			}
		}
		if err := t.checkKeyTypes(&t.Indexes[i]); err != nil {
			return err
		}
	}
	for i := range t.Checks {
		if check := &t.Checks[i]; reads(check.Condition, id) {
			if err := t.rebindCheck(check); err != nil {
				return err
			}
		}
	}
	if !reads(t.PartitionBy, id) {
		return nil
	}
	key, err := bind.RetypePartitionKey(t.Env, t.PartitionBy, t.Table)
	if err != nil {
		return err
	}
	return t.setPartitionKey(key)
}

// keepsValues reports whether a conversion gives every value of a column as it is stored.
func keepsValues(conversion *expr.Expr, column *catalog.Column) bool {
	_, kept := modifierIfKept(conversion, column)
	return kept
}

// modifierIfKept also returns the type modifier that the values are known to fit.
func modifierIfKept(e *expr.Expr, column *catalog.Column) (mod int32, kept bool) {
	if e.Op != expr.OpCast {
		return column.Mod, e.Op == expr.OpColumn && e.Column == column.ID
	}
	if mod, kept = modifierIfKept(e.Args[0], column); len(e.Args) == 1 {
		return types.NoMod, kept && isText(e.Type) && isText(e.Args[0].Type)
	}
	to := int32(e.Args[1].Value.Int())
	return to, kept && mod != types.NoMod && widens(e.Type, mod, to)
}

// widens reports whether one modifier of a type admits, unchanged, all that another does.
func widens(t *types.Type, from, to int32) bool {
	if t == types.Numeric {
		oldPrecision, oldScale := types.SplitNumericMod(from)
		precision, scale := types.SplitNumericMod(to)
		return scale == oldScale && precision >= oldPrecision
	}
	return to >= from && slices.Contains([]*types.Type{types.Varchar, types.Time, types.Timestamp, types.Timestamptz}, t)
}
