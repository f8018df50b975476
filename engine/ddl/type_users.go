package ddl

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/expr"
	"pimento/sql/function/nested"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// maxTypeParts is how many users' types one type may hold at any depth, counting each use. It bounds every walk over a type.
const maxTypeParts = 10_000

func holds(t *types.Type, oid catalog.OID) bool {
	return t.Contains(func(part *types.Type) bool {
		for domain := catalog.DomainOf(part); domain != nil; domain = catalog.DomainOf(domain.Value().Domain) {
			if over := domain.Value().DeclaredType(); catalog.OID(over.OID) == oid || over.Element != nil && over.Domain != nil && holds(over.Element, oid) {
				return true
			}
		}
		return catalog.OID(part.OID) == oid
	})
}

// storedColumn is a column of a table that has rows.
type storedColumn struct {
	*catalog.Column
	table *catalog.Table
}

// refuse is the error for a change to a type or a table that the column's values cannot follow.
func (s storedColumn) refuse(kind, name string) error {
	used := "it"
	if kind != "type" {
		used = "its row type"
	}
	return pgerror.New(pgerror.FeatureNotSupported, `cannot alter %s "%s" because column "%s.%s" uses %s`, kind, name, s.table.Name, s.Name, used)
}

// storedColumnsOf locks the tables whose values hold a type, and returns those columns. No other can start to use it.
func (c *Context) storedColumnsOf(database string, oid catalog.OID, mode lock.Mode) (columns []storedColumn, err error) {
	if err := c.lock(database, txn.Object(oid, lock.AccessExclusive)); err != nil {
		return nil, err
	}
	m, err := c.Scope.Open(database)
	if err != nil {
		return nil, err
	}
	for _, user := range m.Catalog.AllTypeUsers(oid) {
		switch user := user.(type) {
		case *catalog.Type:
			err = c.lock(database, txn.Object(user.OID, lock.AccessExclusive))
		case *catalog.Table:
			for i := range slices.Backward(user.Columns) { // PostgreSQL blames the last
				if column := &user.Columns[i]; !user.IsView() && c.doomed[user.OID] == nil && err == nil && holds(column.DeclaredType(), oid) {
					columns, err = append(columns, storedColumn{column, user}), c.lock(database, txn.Object(user.OID, mode))
				}
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// planReshape takes the locks for a change to the columns of a composite type or a table.
// Once that is in the catalog, the step that it returns rewrites the values of its row type.
func (c *Context) planReshape(old, changed *catalog.Table) (step, error) {
	nothing := func() error { return nil }
	m, err := c.Scope.Open(old.Database)
	if err != nil {
		return nil, err
	}
	oid := old.RowTypeOID()
	users := m.Catalog.AllTypeUsers(oid)
	if len(users) == 0 {
		return nothing, nil
	}
	sources, keepsPlaces := make([]int, len(changed.Columns)), len(changed.Columns) >= len(old.Columns)
	for i, column := range changed.Columns {
		sources[i] = old.Position(column.ID)
		if i < len(old.Columns) {
			keepsPlaces = keepsPlaces && sources[i] == i && column.DeclaredType().OID == old.Columns[i].DeclaredType().OID
		}
	}
	if !keepsPlaces {
		if err := c.checkReshapable(users, oid); err != nil {
			return nil, err
		}
	}
	if keepsPlaces && len(changed.Columns) == len(old.Columns) {
		return nothing, nil
	} else if err := c.checkNotInBounds(users, oid); err != nil {
		return nil, err
	}
	columns, err := c.storedColumnsOf(old.Database, oid, lock.AccessExclusive)
	reshape := nested.Reshape(uint32(oid), sources)
	return func() error {
		for len(columns) > 0 {
			table := columns[0].table
			m, err := c.Scope.Open(table.Database)
			if err != nil {
				return err
			}
			t := &draft{Context: c, Table: m.Catalog.Object(table.OID).(*catalog.Table).Clone(), old: table, mount: m, values: map[expr.ColumnID]*expr.Expr{}}
			for ; len(columns) > 0 && columns[0].table == table; columns = columns[1:] {
				was := columns[0]
				t.rewriteWith(was.ID, &expr.Expr{Op: expr.OpCall, Type: t.columnByID(was.ID).Type, Func: reshape, Args: []*expr.Expr{expr.Column(was.ID, was.Type)}})
			}
			if err := t.store(); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// checkReshapable refuses to move the fields of a type that a stored expression uses, since that names them by their places.
func (c *Context) checkReshapable(users []catalog.Object, oid catalog.OID) error {
	for _, user := range users {
		table, _ := user.(*catalog.Table)
		if t, ok := user.(*catalog.Type); ok && t.Body != nil {
			table = t.Members()
		}
		if table == nil || c.doomed[table.OID] != nil {
			continue
		}
		if slices.ContainsFunc(table.Expressions(), func(e *expr.Expr) bool {
			return e.Any(func(n *expr.Expr) bool { return holds(n.Type, oid) })
		}) {
			return pgerror.Unsupported(`dropping or retyping a field of a type that an expression of "%s" uses`, table.Name).
				WithHint("Drop the default, constraint or index first.")
		}
	}
	return nil
}

// checkNotInBounds refuses to change the fields of a type whose values are the bounds of partitions.
func (c *Context) checkNotInBounds(users []catalog.Object, oid catalog.OID) error {
	for _, user := range users {
		if table, ok := user.(*catalog.Table); ok && table.IsPartitioned() && c.doomed[table.OID] == nil &&
			slices.ContainsFunc(table.PartitionKey.Parts, func(part catalog.KeyPart) bool { return holds(part.Value.Type, oid) }) {
			return pgerror.Unsupported(`changing the fields of a type in the partition key of "%s"`, table.Name)
		}
	}
	return nil
}

// followRowType brings the columns that have the table's row type in line with it.
func (t *draft) followRowType() error {
	if t.old == nil || len(t.mount.Catalog.TypeUsers(t.RowTypeOID())) == 0 {
		return nil
	}
	for _, column := range t.Columns {
		at := t.old.Position(column.ID)
		if at < 0 && column.Default == nil && column.Generated == nil ||
			at >= 0 && column.DeclaredType().OID == t.old.Columns[at].DeclaredType().OID && column.Mod == t.old.Columns[at].Mod {
			continue
		}
		if stored, err := t.storedColumnsOf(t.Database, t.RowTypeOID(), lock.AccessShare); err != nil {
			return err
		} else if len(stored) > 0 {
			return stored[0].refuse("table", t.Name)
		}
	}
	follow, err := t.planReshape(t.old, t.Table)
	t.afterwards(follow)
	return err
}

// holdUsedTypes keeps the types that a definition uses from being dropped before it
// commits, and checks that it may use them. own is the type that it defines, and had what it used before.
func (c *Context) holdUsedTypes(m catalog.Mount, own catalog.OID, name string, used, had []catalog.OID) error {
	for _, oid := range used {
		var holder catalog.Object = m.Catalog.TableWithRowType(oid)
		defined := m.Catalog.UserType(oid)
		if defined != nil {
			holder = defined
		}
		if m.Catalog.TypeByOID(uint32(oid)) == nil || defined != nil && defined.Database != m.Name {
			return pgerror.Unsupported("using a type of another database in a table").WithHint(`Create the type in database "%s".`, m.Name)
		}
		held, _ := holder.Identity()
		if err := c.lock(m.Name, txn.Object(held, lock.AccessShare), txn.Object(oid, lock.AccessShare)); err != nil {
			return err
		} else if slices.Contains(had, oid) {
			continue
		} else if oid == own || slices.Contains(m.Catalog.AllTypeUsers(own), holder) {
			return pgerror.New(pgerror.InvalidTableDefinition, "composite type %s cannot be made a member of itself", name)
		} else if countParts(m.Catalog, oid, map[catalog.OID]int{}) > maxTypeParts {
			return pgerror.New(pgerror.StatementTooComplex, "a type can hold at most %d nested types", maxTypeParts)
		} else if defined == nil {
			continue
		} else if err := c.ActorFor(defined).Check(defined, catalog.Usage); err != nil {
			return err
		}
	}
	return nil
}

func countParts(c *catalog.Catalog, oid catalog.OID, known map[catalog.OID]int) int {
	if count, ok := known[oid]; ok {
		return count
	}
	var parts []catalog.OID
	if t := c.UserType(oid); t != nil {
		parts = t.Types()
	} else if table := c.TableWithRowType(oid); table != nil {
		parts = table.Types()
	}
	known[oid] = 1
	for _, part := range parts {
		known[oid] += countParts(c, part, known)
	}
	return known[oid]
}

// checkLifetime refuses a temporary type in a definition that outlasts it.
func checkLifetime(m catalog.Mount, user catalog.Object, used []catalog.OID) error {
	for _, oid := range used {
		t, table := m.Catalog.UserType(oid), m.Catalog.TableWithRowType(oid)
		if !catalog.IsTemporary(user) && (t != nil && t.IsTemporary() || table != nil && table.IsTemporary()) {
			return pgerror.Unsupported("using a temporary type in a permanent object")
		}
	}
	return nil
}

// holdParts is holdUsedTypes for a new or an edited type.
func (c *Context) holdParts(t *catalog.Type) error {
	m, err := c.Scope.Open(t.Database)
	if err != nil {
		return err
	}
	var had []catalog.OID
	if old := m.Catalog.UserType(t.OID); old != nil {
		had = old.Types()
	}
	if err := checkLifetime(m, t, t.Types()); err != nil {
		return err
	}
	for _, named := range t.Named() {
		if err := c.lock(m.Name, txn.Object(named, lock.AccessShare)); err != nil {
			return err
		}
	}
	return c.holdUsedTypes(m, t.OID, t.Name, t.Types(), had)
}

// storeType puts an edited type in place.
func (c *Context) storeType(t *catalog.Type) error {
	if err := c.holdParts(t); err != nil {
		return err
	}
	return c.Txn.Create(t.Database, t)
}
