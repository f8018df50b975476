package ddl

import (
	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/pgerror"
)

// checkStillFits refuses the edits of a partition that take it out of step with its parent.
func (t *draft) checkStillFits(parent *catalog.Table) error {
	for _, old := range t.old.Columns {
		at, wanted := t.Position(old.ID), parent.Column(old.Name)
		switch {
		case wanted == nil:
		case at < 0 && t.Column(old.Name) == nil:
			return invalidTable(`cannot drop inherited column "%s"`, old.Name)
		case at < 0:
		case t.Columns[at].Name != old.Name:
			return invalidTable(`cannot rename inherited column "%s"`, old.Name)
		case t.values[old.ID] != nil && parent == t.mount.Catalog.Parent(t.Table):
			return invalidTable(`cannot alter inherited column "%s"`, old.Name)
		case wanted.NotNull && !t.Columns[at].NotNull:
			return invalidTable(`column "%s" is marked NOT NULL in parent table`, old.Name)
		case wanted.Generated != nil && t.Columns[at].Generated == nil:
			return invalidTable("cannot drop generation expression from inherited column")
		}
	}
	if len(t.Columns) != len(parent.Columns) || t.LastColumn != t.old.LastColumn && parent == t.mount.Catalog.Parent(t.Table) {
		return wrongObject("cannot add column to a partition")
	}
	return t.checkKeepsConstraints(parent)
}

func (t *draft) checkKeepsConstraints(parent *catalog.Table) error {
	dropped := func(name string) error {
		return invalidTable(`cannot drop inherited constraint "%s" of relation "%s"`, name, t.Name)
	}
	for _, old := range t.old.Checks {
		switch now := checkByOID(t.Table, old.OID); {
		case parent.Check(old.Name) == nil:
		case now == nil && checkByOID(parent, t.mount.Catalog.Parent(t.Table).Check(old.Name).OID) != nil:
			return dropped(old.Name)
		case now != nil && now.Name != old.Name:
			return invalidTable(`cannot rename inherited constraint "%s"`, old.Name)
		}
	}
	for _, old := range t.old.Indexes {
		if hasIndex(t.Table, old.OID) || !hasIndex(parent, old.Parent) {
			continue
		} else if old.IsConstraint() {
			return dropped(old.Name)
		}
		table, whole := t.mount.Catalog.IndexByOID(old.Parent)
		return requiredBy(t.describeIndex(t.old, &old), t.describeIndex(table, whole))
	}
	for _, old := range t.old.ForeignKeys {
		if !hasForeignKey(t.Table, old.OID) && hasForeignKey(parent, old.Parent) {
			return dropped(old.Name)
		}
	}
	return nil
}

// checkFits fails unless a table has the columns and the checks of the parent that it is to join.
func (t *draft) checkFits(parent *catalog.Table) error {
	mismatch := func(format string, args ...any) *pgerror.Error {
		return pgerror.New(pgerror.DatatypeMismatch, format, args...)
	}
	for _, column := range t.Columns {
		if parent.Column(column.Name) == nil {
			return mismatch(`table "%s" contains column "%s" not found in parent "%s"`, t.Name, column.Name, parent.Name).
				WithDetail("The new partition may contain only the columns present in parent.")
		}
	}
	for _, wanted := range parent.Columns {
		switch own := t.Column(wanted.Name); {
		case own == nil:
			return mismatch(`child table is missing column "%s"`, wanted.Name)
		case own.DeclaredType().OID != wanted.DeclaredType().OID || own.Mod != wanted.Mod:
			return mismatch(`child table "%s" has different type for column "%s"`, t.Name, own.Name)
		case own.Collation != wanted.Collation:
			return pgerror.New(pgerror.CollationMismatch, `child table "%s" has different collation for column "%s"`, t.Name, own.Name)
		case wanted.NotNull && !own.NotNull:
			return mismatch(`column "%s" in child table must be marked NOT NULL`, own.Name)
		case wanted.Generated != nil && own.Generated == nil:
			return mismatch(`column "%s" in child table must be a generated column`, own.Name)
		case wanted.Generated == nil && own.Generated != nil:
			return mismatch(`column "%s" in child table must not be a generated column`, own.Name)
		}
	}
	for _, wanted := range parent.Checks {
		switch own := t.Check(wanted.Name); {
		case own == nil:
			return mismatch(`child table is missing constraint "%s"`, wanted.Name)
		case !t.isSameCheck(own, parent, &wanted):
			return mismatch(`child table "%s" has different definition for check constraint "%s"`, t.Name, own.Name)
		case own.NotValid && !wanted.NotValid:
			return invalidDefinition(`constraint "%s" conflicts with NOT VALID constraint on child table "%s"`, own.Name, t.Name)
		}
	}
	return nil
}

// checkGeneratesAlike refuses a generation expression of a partition's own, since a write through the parent computes the parent's.
func (t *draft) checkGeneratesAlike(parent *catalog.Table) error {
	for _, wanted := range parent.Columns {
		if own := t.Column(wanted.Name); wanted.Generated != nil &&
			t.Scope.Show(t.Env, own.Form, t.Table, form.Style{}) != t.Scope.Show(t.Env, wanted.Form, parent, form.Style{}) {
			return pgerror.Unsupported(`generating column "%s" of a partition by another expression than its parent's`, own.Name)
		}
	}
	return nil
}
