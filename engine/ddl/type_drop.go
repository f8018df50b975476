package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/expr"
	"pimento/sql/extension"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func (c *Context) dropTypes(statement *pg_query.DropStmt) error {
	var doomed []*catalog.Type
	for _, node := range statement.Objects {
		name := node.GetTypeName()
		switch found, err := c.findType(name.Names, len(name.ArrayBounds) > 0); {
		case pgerror.Is(err, pgerror.UndefinedObject) || pgerror.Is(err, pgerror.InvalidSchemaName):
			if err := c.skipAbsent(pgerror.From(err), statement.MissingOk); err != nil {
				return err
			}
		case err != nil:
			return err
		case statement.RemoveType == pg_query.ObjectType_OBJECT_DOMAIN && catalog.DomainOf(found.sql) == nil:
			return pgerror.New(pgerror.WrongObjectType, `"%s" is not a domain`, strings.Join(parse.Names(name.Names), ".")+strings.Repeat("[]", len(name.ArrayBounds)))
		case found.table != nil:
			return requiredBy("type "+found.name, "table "+found.name)
		case extension.OfType(found.sql) != nil:
			return requiredBy("type "+found.name, "extension "+extension.OfType(found.sql).Name)
		case found.defined == nil:
			return pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop type %s because it is required by the database system", found.name)
		case found.sql != found.defined.SQL:
			return requiredBy("type "+found.name, c.describeType(found.defined.SQL))
		case !slices.Contains(doomed, found.defined):
			if err := c.CheckOwner("type", found.defined); err != nil && !c.ownsSchemaOf(found.defined) {
				return err
			}
			doomed = append(doomed, found.defined)
		}
	}
	var gone removal
	c.doomedTypes = slices.Clone(doomed)
	for _, t := range slices.Backward(doomed) { // PostgreSQL's order in messages
		gone.objects = append(gone.objects, c.describeType(t.SQL))
		if err := c.removeType(&gone, t); err != nil {
			return err
		}
	}
	if err := c.permit(gone, statement.Behavior == pg_query.DropBehavior_DROP_CASCADE); err != nil {
		return err
	}
	return c.save()
}

// removeType locks a type for save to drop, and takes out all that uses it.
func (c *Context) removeType(gone *removal, t *catalog.Type) error {
	if err := c.lock(t.Database, txn.Object(t.OID, lock.AccessExclusive)); err != nil {
		return err
	}
	if !c.isDoomedType(t.OID) {
		c.doomedTypes = append(c.doomedTypes, t)
	}
	if err := c.removeTypeUsers(gone, t.Database, t.Variants()); err != nil {
		return err
	}
	return c.removeNeeding(gone, t.Database, t.OID, 0, c.describeType(t.SQL))
}

// removeUses takes out the columns, defaults and checks that need a type.
func (t *draft) removeUses(gone *removal, sql *types.Type) error {
	return t.removeMatching(gone, t.describeType(sql), sql, func(n *expr.Expr) bool { return n.Type == sql })
}

// removeMatching takes out the columns of a type, which may be nil, and all that has an expression with a node that matches.
func (t *draft) removeMatching(gone *removal, on string, sql *types.Type, matches func(*expr.Expr) bool) error {
	uses := func(e *expr.Expr) bool { return e != nil && e.Any(matches) }
	for _, column := range slices.Backward(slices.Clone(t.Columns)) {
		switch {
		case t.Position(column.ID) < 0: // it was generated from one that is gone
		case column.DeclaredType() == sql || uses(column.Generated):
			gone.dependents = append(gone.dependents, dependent{t.describeColumn(&column), on})
			if err := t.removeColumn(column, gone); err != nil {
				return err
			}
		case uses(column.Default) && (sql == nil || column.DeclaredType().Element != sql && column.DeclaredType().Array != sql && column.Type != sql):
			gone.dependents = append(gone.dependents, dependent{"default value for " + t.describeColumn(&column), on})
			t.columnByID(column.ID).Default = nil
		}
	}
	t.Checks = slices.DeleteFunc(t.Checks, func(check catalog.Check) bool {
		if uses(check.Condition) {
			gone.dependents = append(gone.dependents, dependent{t.describeConstraint(t.old, check.Name), on})
		}
		return uses(check.Condition)
	})
	if err := t.removeIndexesUsing(gone, on, uses); err != nil {
		return err
	}
	if uses(t.PartitionBy) {
		return pgerror.New(pgerror.InvalidTableDefinition, `cannot drop %s because it is part of the partition key of relation "%s"`, on, t.Name)
	}
	return nil
}

func (c *Context) dropDoomedTypes() error {
	for _, t := range c.doomedTypes {
		if err := c.Txn.Drop(t.Database, t); err != nil {
			return err
		}
	}
	return nil
}

// removeTypeUsers takes out all that uses a type, given with the types that it implies.
func (c *Context) removeTypeUsers(gone *removal, database string, variants []*types.Type) error {
	m, err := c.Scope.Open(database)
	if err != nil {
		return err
	}
	oid := catalog.OID(variants[0].OID)
	for _, sql := range slices.Backward(variants) {
		if err := c.removePartitionedBy(gone, m.Catalog.TypeUsers(oid), sql); err != nil {
			return err
		}
		for _, user := range m.Catalog.TypeUsers(oid) {
			switch user := user.(type) {
			case *catalog.Type:
				err = c.removeFromType(gone, user, sql)
			case *catalog.Table:
				if c.doomed[user.OID] != nil || slices.Contains(user.References(), catalog.Reference{Class: catalog.TypeClass, OID: oid}) {
					continue
				}
				var t *draft
				if t, err = c.edit(user, lock.AccessExclusive); err == nil {
					err = t.removeUses(gone, sql)
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func usesType(e *expr.Expr, sql *types.Type) bool {
	return e != nil && e.Any(func(n *expr.Expr) bool { return n.Type == sql })
}

// removeFromType takes out the attributes or the constraints of a type that need another, or else the whole type.
func (c *Context) removeFromType(gone *removal, user *catalog.Type, sql *types.Type) error {
	on := c.describeType(sql)
	switch {
	case c.isDoomedType(user.OID):
		return nil
	case user.Range != nil && user.SQL.Range.Subtype == sql,
		user.Kind == catalog.DomainKind && (user.Value().DeclaredType() == sql || usesType(user.Value().Default, sql)):
		gone.dependents = append(gone.dependents, dependent{c.describeType(user.SQL), on})
		return c.removeType(gone, user)
	case user.Body == nil:
		return nil
	}
	t, err := c.trimType(user)
	if err != nil {
		return err
	}
	t.Body.Columns = slices.DeleteFunc(t.Body.Columns, func(column catalog.Column) bool {
		if column.DeclaredType() == sql {
			gone.dependents = append(gone.dependents, dependent{"column " + column.Name + " of composite " + c.describeType(t.SQL), on})
		}
		return column.DeclaredType() == sql
	})
	t.Body.Checks = slices.DeleteFunc(t.Body.Checks, func(check catalog.Check) bool {
		if usesType(check.Condition, sql) {
			gone.dependents = append(gone.dependents, dependent{"constraint " + check.Name, on})
		}
		return usesType(check.Condition, sql)
	})
	return nil
}

func (c *Context) isDoomedType(oid catalog.OID) bool {
	return slices.ContainsFunc(c.doomedTypes, func(t *catalog.Type) bool { return t.OID == oid })
}

// trimType locks a type that loses parts to a cascade, and returns the copy that save stores.
func (c *Context) trimType(t *catalog.Type) (*catalog.Type, error) {
	if i := slices.IndexFunc(c.trimmedTypes, func(other *catalog.Type) bool { return other.OID == t.OID }); i >= 0 {
		return c.trimmedTypes[i], nil
	}
	trimmed := t.Clone()
	c.trimmedTypes = append(c.trimmedTypes, trimmed)
	if t.Kind == catalog.CompositeKind {
		if _, err := c.storedColumnsOf(t.Database, t.OID, lock.AccessExclusive); err != nil {
			return nil, err
		}
	}
	return trimmed, c.lock(t.Database, txn.Object(t.OID, lock.AccessExclusive))
}

// storeTrimmedTypes comes after the tables are stored, and holds the locks that it needs.
func (c *Context) storeTrimmedTypes() error {
	for _, t := range c.trimmedTypes {
		if c.isDoomedType(t.OID) {
			continue
		}
		m, err := c.Scope.Open(t.Database)
		if err == nil && t.Kind == catalog.CompositeKind {
			err = c.reshapeComposite(t, m.Catalog.UserType(t.OID).Members())
		} else if err == nil {
			err = c.Txn.Create(t.Database, t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removePartitionedBy takes out the tables with a column of a type in their partition key, which cannot go alone.
func (c *Context) removePartitionedBy(gone *removal, users []catalog.Object, sql *types.Type) error {
	for _, user := range users {
		table, ok := user.(*catalog.Table)
		if !ok || !table.IsPartitioned() || c.isDoomed(table) || !slices.ContainsFunc(table.Columns, func(column catalog.Column) bool {
			return column.DeclaredType() == sql && table.PartitionKey.Columns().Has(column.ID)
		}) {
			continue
		}
		name, remove := c.removerOf(table)
		gone.dependents = append(gone.dependents, dependent{name, c.describeType(sql)})
		if err := remove(gone); err != nil {
			return err
		}
	}
	return nil
}
