package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/partition"
	"pimento/engine/exec"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// maxPartitionDepth bounds the levels of partitions below a table.
const maxPartitionDepth = 64

// createAsPartition is PARTITION OF. It gives a new table its parent's columns, constraints and indexes.
func (t *draft) createAsPartition(statement *pg_query.CreateStmt) error {
	name := bind.TableName(statement.InhRelations[0].GetRangeVar())
	parent, err := t.findRelation(name, "relation")
	switch {
	case err != nil:
		return err
	case parent.Name != name.Object || parent.IsView():
		return wrongObject(`inherited relation "%s" is not a table or foreign table`, name.Object)
	case !parent.IsPartitioned():
		return invalidDefinition(`"%s" is not partitioned`, parent.Name)
	}
	if err := t.CheckOwner("table", parent); err != nil {
		return err
	} else if err := t.join(parent, statement.Partbound, "create"); err != nil {
		return err
	} else if err := t.checkIdle("CREATE TABLE .. PARTITION OF", parent); err != nil {
		return err
	}
	for _, column := range parent.Columns {
		if err := t.addColumn(catalog.Column{Name: column.Name, Type: column.Type, Mod: column.Mod, Domain: column.Domain, Collation: column.Collation}); err != nil {
			return err
		}
	}
	for i := range parent.Columns {
		t.inheritValues(&t.Columns[i], parent, &parent.Columns[i])
	}
	var named []string
	for _, element := range statement.TableElts {
		definition := element.GetColumnDef()
		if definition == nil {
			err = t.addElement(element)
		} else if slices.Contains(named, definition.Colname) {
			err = pgerror.New(pgerror.DuplicateColumn, `column "%s" specified more than once`, definition.Colname)
		} else {
			named, err = append(named, definition.Colname), t.refineColumn(definition)
		}
		if err != nil {
			return err
		}
	}
	t.during(passAdoptIndex, func() error { return t.inheritConstraints(parent, &catalog.Table{}) })
	t.during(passLast, func() error { return t.inheritTriggers(parent) })
	t.during(passLast, func() error { return t.checkGeneratesAlike(parent) })
	return nil
}

// refineColumn applies the options that a new partition gives to one of its parent's columns.
func (t *draft) refineColumn(definition *pg_query.ColumnDef) error {
	column := t.Column(definition.Colname)
	if column == nil {
		return pgerror.New(pgerror.UndefinedColumn, `column "%s" does not exist`, definition.Colname)
	}
	constraints, err := columnConstraints(column.Name, definition.Constraints)
	if err != nil {
		return err
	}
	wasNotNull := column.NotNull
	values, err := t.constrainColumn(column, constraints)
	if column.NotNull = column.NotNull || wasNotNull; values == nil {
		return err
	}
	switch generates := values.Contype == pg_query.ConstrType_CONSTR_GENERATED; {
	case values.Contype == pg_query.ConstrType_CONSTR_IDENTITY:
		return pgerror.New(pgerror.FeatureNotSupported, "identity columns are not supported on partitions")
	case generates && column.Generated == nil:
		return pgerror.New(pgerror.InvalidColumnDefinition, `child column "%s" specifies generation expression`, column.Name).
			WithHint("A child table column cannot be generated unless its parent column is.")
	case !generates && column.Generated != nil:
		return pgerror.New(pgerror.InvalidColumnDefinition, `column "%s" inherits from generated column but specifies default`, column.Name)
	}
	return t.giveValues(column, values)
}

// join gives a table its bound. The default partition must have no row within it.
func (t *draft) join(parent *catalog.Table, spec *pg_query.PartitionBoundSpec, verb string) (err error) {
	persistence := map[bool]string{true: "temporary", false: "permanent"}
	switch {
	case parent.Database != t.Database:
		return pgerror.Unsupported("a partition in another database")
	case t.IsTemporary() != parent.IsTemporary():
		return wrongObject(`cannot %s a %s relation as partition of %s relation "%s"`, verb, persistence[t.IsTemporary()], persistence[parent.IsTemporary()], parent.Name)
	}
	lineage := t.mount.Catalog.Lineage(parent)
	family := t.mount.Catalog.Family(t.Table)
	if len(lineage)+len(t.mount.Catalog.Lineage(family[len(family)-1])) > maxPartitionDepth {
		return pgerror.New(pgerror.StatementTooComplex, "partitions can be nested at most %d deep", maxPartitionDepth)
	}
	// Writers of the parent hold a list of its partitions, and the ancestors' DDL must reach this one.
	for _, ancestor := range slices.Backward(lineage[1:]) {
		if err := t.lock(t.Database, txn.Object(ancestor.OID, lock.ShareUpdateExclusive)); err != nil {
			return err
		}
	}
	if err := t.lock(t.Database, txn.Object(parent.OID, lock.AccessExclusive)); err != nil {
		return err
	}
	if t.Bound, err = t.newBound(parent, spec); err != nil {
		return err
	}
	fallback, err := partition.DefaultOf(t.mount.Catalog, parent)
	if fallback == nil {
		return err
	}
	return t.checkBoundsAfterwards(fallback, `updated partition constraint for default partition "%s" would be violated by some row`)
}

// checkBoundsAfterwards locks a partition, and fails if a leaf's row is out of bounds once the statement's definitions are stored.
func (t *draft) checkBoundsAfterwards(table *catalog.Table, message string) error {
	for _, member := range t.mount.Catalog.Family(table) {
		if err := t.lock(t.Database, txn.Object(member.OID, lock.AccessExclusive)); err != nil {
			return err
		}
		if !member.IsPartitioned() {
			t.afterwards(func() error { return t.checkBounds(member.OID, message) })
		}
	}
	return nil
}

func (t *draft) checkBounds(oid catalog.OID, message string) error {
	m, err := t.Scope.Open(t.Database)
	if err != nil {
		return err
	}
	leaf := m.Catalog.Object(oid).(*catalog.Table)
	rows, err := t.Txn.Latest(leaf)
	if err != nil || rows.Statistics().Rows == 0 {
		return err
	}
	ancestors := m.Catalog.Lineage(leaf)[1:]
	columns := slices.DeleteFunc(slices.Clone(leaf.Columns), func(column catalog.Column) bool {
		return !slices.ContainsFunc(ancestors, func(a *catalog.Table) bool { return a.PartitionKey.Columns().Has(a.Column(column.Name).ID) })
	})
	guard, err := partition.NewGuard(m.Catalog, leaf, t.Env, columns)
	if err != nil {
		return err
	}
	run := *t.Exec
	run.Catalog = latestRows{run.Catalog, rows}
	_, err = exec.Run(&run, bind.Rows(leaf, columns, nil), func(rows *vector.Batch) error {
		if row, err := guard.Outsider(rows); row == partition.None {
			return err
		}
		e := pgerror.New(pgerror.CheckViolation, message, leaf.Name)
		e.Schema, e.Table = leaf.Schema, leaf.Name
		return e
	})
	return err
}

// namedPartition returns a draft of the table that ATTACH or DETACH PARTITION names.
func (t *draft) namedPartition(cmd *pg_query.AlterTableCmd, action string) (*draft, error) {
	name := bind.TableName(cmd.Def.GetPartitionCmd().Name)
	if !t.IsPartitioned() {
		return nil, invalidDefinition(`table "%s" is not partitioned`, t.Name)
	}
	table, err := t.findRelation(name, "relation")
	if err != nil {
		return nil, err
	} else if table.Name != name.Object {
		return nil, notTable(name)
	} else if table.IsView() {
		return nil, wrongObject(`ALTER action %s PARTITION cannot be performed on relation "%s"`, action, table.Name).WithDetail(notForViews)
	} else if err := t.checkIdle("ALTER TABLE", table); err != nil {
		return nil, err
	}
	return t.edit(table, lock.AccessExclusive)
}

func (t *draft) attachPartition(cmd *pg_query.AlterTableCmd) error {
	child, err := t.namedPartition(cmd, "ATTACH")
	switch {
	case err != nil:
		return err
	case child.Bound != nil:
		return wrongObject(`"%s" is already a partition`, child.Name)
	case slices.Contains(t.mount.Catalog.Lineage(t.old), child.old):
		return pgerror.New(pgerror.DuplicateTable, "circular inheritance not allowed").WithDetail(`"%s" is already a child of "%s".`, t.Name, child.Name)
	}
	return runSteps(&[]step{
		func() error { return t.CheckOwner("table", child.old) },
		func() error { return child.checkFits(t.Table) },
		func() error { return child.checkGeneratesAlike(t.Table) },
		func() error { return child.join(t.old, cmd.Def.GetPartitionCmd().Bound, "attach") },
		func() error { return child.inheritConstraints(t.Table, &catalog.Table{}) },
		func() error { return child.inheritTriggers(t.Table) },
		func() error {
			return child.checkBoundsAfterwards(child.old, `partition constraint of relation "%s" is violated by some row`)
		},
	})
}

func (t *draft) detachPartition(cmd *pg_query.AlterTableCmd) error {
	child, err := t.namedPartition(cmd, "DETACH")
	if err != nil {
		return err
	} else if child.Bound == nil || child.Bound.Parent != t.OID {
		return pgerror.New(pgerror.UndefinedTable, `relation "%s" is not a partition of relation "%s"`, child.Name, t.Name)
	} else if cmd.Subtype == pg_query.AlterTableType_AT_DetachPartitionFinalize {
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `cannot complete detaching partition "%s"`, child.Name).
			WithDetail("There's no pending concurrent detach.")
	}
	if cmd.Def.GetPartitionCmd().Concurrent && slices.ContainsFunc(t.mount.Catalog.Partitions(t.OID), func(p *catalog.Table) bool { return p.Bound.IsDefault }) {
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, "cannot detach partitions concurrently when a default partition exists")
	}
	child.Bound = nil
	child.Triggers = slices.DeleteFunc(child.Triggers, func(trigger catalog.Trigger) bool { return trigger.Parent != 0 })
	for i := range child.Indexes {
		child.Indexes[i].Parent = 0
	}
	for i := range child.ForeignKeys {
		child.ForeignKeys[i].Parent = 0
	}
	return t.checkUnreferencedAfterwards(child.old)
}

// checkUnreferencedAfterwards fails if a foreign key has lost its rows with a partition.
func (t *draft) checkUnreferencedAfterwards(leaving *catalog.Table) error {
	for _, ancestor := range t.mount.Catalog.Lineage(t.old) {
		for _, holder := range t.mount.Catalog.Referencing(ancestor.OID) {
			for _, key := range holder.ForeignKeys {
				if key.Table != ancestor.OID || key.Parent != 0 {
					continue
				}
				if err := t.lock(t.Database, txn.Object(ancestor.OID, lock.Exclusive), txn.Object(holder.OID, lock.Share)); err != nil {
					return err
				}
				t.afterwards(func() error { return t.Keys.ValidateWithout(leaving, holder, &key) })
			}
		}
	}
	return nil
}

// detachesConcurrently reports whether a statement is ALTER TABLE ... DETACH PARTITION ... CONCURRENTLY.
func detachesConcurrently(statement *pg_query.AlterTableStmt) bool {
	return len(statement.Cmds) == 1 && statement.Cmds[0].GetAlterTableCmd().GetDef().GetPartitionCmd().GetConcurrent()
}

// withPartitions returns some tables, each followed by all that is below it.
func (c *Context) withPartitions(tables []*catalog.Table) (all []*catalog.Table, _ error) {
	seen := map[catalog.OID]bool{}
	for _, table := range tables {
		m, err := c.Scope.Open(table.Database)
		if err != nil {
			return nil, err
		}
		for _, member := range m.Catalog.Family(table) {
			if !seen[member.OID] {
				seen[member.OID], all = true, append(all, member)
			}
		}
	}
	return all, nil
}

// partitionsOf returns a table's own partitions.
func (c *Context) partitionsOf(table *catalog.Table) []*catalog.Table {
	if m, err := c.Scope.Open(table.Database); err == nil && table.IsPartitioned() {
		return m.Catalog.Partitions(table.OID)
	}
	return nil // the statement has found the table in its database
}
