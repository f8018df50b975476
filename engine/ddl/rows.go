package ddl

import (
	"cmp"
	"errors"
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/rowcheck"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne"
)

// rewriteWith asks for every row to be written again, with a column computed from the old ones.
func (t *draft) rewriteWith(column expr.ColumnID, value *expr.Expr) {
	t.values[column], t.rewrites = value, true
}

// store puts an edited definition in place, and brings the rows in line with it.
func (t *draft) store() error {
	if t.IsPartitioned() { // its partitions have drafts of their own
		return t.Txn.Alter(t.Env.Context, t.old, t.Table)
	} else if t.rewrites {
		return t.describeDuplicate(t.rewrite())
	}
	if err := t.Txn.Alter(t.Env.Context, t.old, t.Table); err != nil {
		return t.describeDuplicate(err)
	}
	// The scan reads only what the new constraints need.
	unproven := t.unproven()
	unproven.Columns = slices.DeleteFunc(unproven.Columns, func(column catalog.Column) bool {
		return !column.NotNull && !slices.ContainsFunc(unproven.Checks, func(check catalog.Check) bool { return reads(check.Condition, column.ID) })
	})
	if len(unproven.Columns)+len(unproven.Checks) == 0 {
		return nil
	}
	rows, err := t.Txn.Latest(t.Table)
	if err != nil {
		return err
	}
	return t.scan(t.Table, rows, unproven, func(*vector.Batch) error { return nil })
}

// unproven returns the table with only the NOT NULL and CHECK constraints that its rows are not known to meet.
func (t *draft) unproven() *catalog.Table {
	table := t.Clone()
	isRewritten := func(id expr.ColumnID) bool { return t.rewrites && t.values[id] != nil }
	for i := range table.Columns {
		column := &table.Columns[i]
		if at := t.old.Position(column.ID); at >= 0 && t.old.Columns[at].NotNull && !isRewritten(column.ID) || at < 0 && column.Missing != nil {
			column.NotNull = false
		}
	}
	table.Checks = slices.DeleteFunc(table.Checks, func(check catalog.Check) bool {
		return check.NotValid || !slices.ContainsFunc(check.Condition.Columns().List(), isRewritten) &&
			slices.ContainsFunc(t.old.Checks, func(old catalog.Check) bool {
				return old.OID == check.OID && !old.NotValid && old.Condition == check.Condition
			})
	})
	return table
}

// latestRows is a view that gives a table's rows as of the latest commit, since
// DDL must not overlook those that the transaction's snapshot lacks.
type latestRows struct {
	catalog.View
	rows scan.Table
}

func (v latestRows) Contents(*catalog.Table) (scan.Table, error) { return v.rows, nil }

// scan streams a table's rows in the columns of wanted, and checks them against its constraints.
func (t *draft) scan(table *catalog.Table, rows scan.Table, wanted *catalog.Table, emit func(*vector.Batch) error) error {
	run := *t.Exec
	run.Catalog = latestRows{run.Catalog, rows}
	var values map[expr.ColumnID]*expr.Expr
	if t.rewrites {
		values = t.values
	}
	checker := rowcheck.New(wanted, t.Env)
	checker.Stored = true
	_, err := exec.Run(&run, bind.Rows(table, wanted.Columns, values), func(rows *vector.Batch) error {
		if _, err := checker.Check(rows); err != nil {
			return err
		}
		return emit(rows)
	})
	return err
}

// rewrite streams the old rows into an emptied table. Other transactions keep the old files.
func (t *draft) rewrite() error {
	rows, err := t.Txn.Latest(t.old)
	if err != nil {
		return err
	}
	unproven := t.unproven()
	for i := range t.Columns {
		column := &t.Columns[i]
		if t.old.Position(column.ID) < 0 && t.values[column.ID] == nil && column.Generated == nil {
			t.values[column.ID] = cmp.Or(column.Missing, expr.Null(column.Type))
		}
		column.Missing = nil
	}
	// Stored rows must meet even the keys whose checks can be deferred.
	strict := t.Clone()
	for i := range strict.Indexes {
		strict.Indexes[i].Deferral = catalog.Deferral{}
	}
	if err := t.Txn.Truncate(t.old); err != nil {
		return err
	}
	if err := t.Txn.Alter(t.Env.Context, t.old, strict); err != nil {
		return err
	}
	writer, err := t.Txn.OpenWriter(t.Env, strict)
	if err != nil {
		return err
	}
	if err := t.scan(t.old, rows, unproven, writer.Insert); err != nil {
		return err
	}
	if err := writer.Finish(); err != nil {
		return err
	}
	return t.Txn.Alter(t.Env.Context, strict, t.Table)
}

// describeDuplicate puts a duplicate among stored rows in PostgreSQL's words.
func (t *draft) describeDuplicate(err error) error {
	duplicate, ok := errors.AsType[*cayenne.DuplicateKeyError](err)
	if !ok {
		return err
	}
	return DescribeDuplicate(t.Env, t.Table, duplicate)
}

// DescribeDuplicate is the error for an index that cannot be built over a table's rows.
func DescribeDuplicate(env *types.Env, t *catalog.Table, duplicate *cayenne.DuplicateKeyError) error {
	e := pgerror.New(pgerror.UniqueViolation, `could not create unique index "%s"`, duplicate.Index.Name).
		WithDetail("Key %s is duplicated.", rowcheck.KeyText(t, t.Index(duplicate.Index.Name), duplicate.Values, env))
	e.Schema, e.Table, e.Constraint = t.Schema, t.Name, duplicate.Index.Name
	return e
}
