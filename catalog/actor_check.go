package catalog

import (
	"slices"

	"pimento/sql/expr"
	"pimento/sql/pgerror"
)

// In returns the actor as it acts in a database, which decides who is in pg_database_owner.
func (a *Actor) In(database *Database) *Actor {
	if a.Superuser || database.OwnerRole == a.databaseOwner {
		return a
	}
	return a.Roles.Actor(a.OID, database.OwnerRole)
}

// Check fails unless the actor has one of some privileges on an object.
func (a *Actor) Check(object Owned, privileges Privilege) error {
	if class, kind, name := Classify(object); !a.Has(object.Access(), class, privileges) {
		return Denied(kind, name)
	}
	return nil
}

// CheckConnect fails unless the actor may use a database.
func (a *Actor) CheckConnect(database *Database) error {
	if database.RefusesConnections {
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `database "%s" is not currently accepting connections`, database.Name)
	} else if !a.In(database).Has(&database.Ownership, DatabaseACL, Connect) {
		return pgerror.New(pgerror.InsufficientPrivilege, `permission denied for database "%s"`, database.Name).
			WithDetail("User does not have CONNECT privilege.")
	}
	return nil
}

// CheckSetRole fails unless the actor may become a role, and so give it objects.
func (a *Actor) CheckSetRole(role *Role) error {
	if !a.CanSetRole(role.OID) {
		return pgerror.New(pgerror.InsufficientPrivilege, `must be able to SET ROLE "%s"`, role.Name)
	}
	return nil
}

// HeldOnColumn is Held for a column, with what the actor has on its whole table. column may be nil, for a system column.
func (a *Actor) HeldOnColumn(table *Table, column *Column) (privileges, grantable Privilege) {
	class, _, _ := Classify(table)
	privileges, grantable = a.Held(&table.Ownership, class)
	if column != nil && column.ACL != nil {
		own, ownGrantable := a.Held(&Ownership{table.OwnerRole, column.ACL}, ColumnACL)
		privileges, grantable = privileges|own, grantable|ownGrantable
	}
	return privileges, grantable
}

// WholeTable is the ID of no column, so only a privilege on the table covers it.
const WholeTable expr.ColumnID = 0

// HasOnColumns reports whether the actor has a privilege on each of some columns or, if none is given, on any.
func (a *Actor) HasOnColumns(table *Table, privilege Privilege, columns []expr.ColumnID) bool {
	has := func(column *Column) bool {
		held, _ := a.HeldOnColumn(table, column)
		return held&privilege != 0
	}
	if has(nil) {
		return true
	} else if len(columns) == 0 {
		return find(table.Columns, has) != nil
	}
	return !slices.ContainsFunc(columns, func(id expr.ColumnID) bool {
		return !has(find(table.Columns, func(c *Column) bool { return c.ID == id }))
	})
}

// mayUse reports whether the scope's role may look up names in a schema.
func (s *Scope) mayUse(m Mount, schema *Schema) bool {
	return s.Actor == nil || s.Actor.Superuser || s.Actor.In(m.Database).Has(&schema.Ownership, SchemaACL, Usage)
}

// reach is Mount for a name that is to be looked up. If the name has a schema, the role must be allowed to use it.
func (s *Scope) reach(name Name) (Mount, error) {
	m, err := s.Mount(name)
	if err == nil && name.Schema != "" {
		if schema := m.Schema(name.Schema); schema != nil {
			err = s.CheckUsage(m, schema)
		}
	}
	return m, err
}

// CheckUsage fails unless the scope's role may look up names in a schema.
func (s *Scope) CheckUsage(m Mount, schema *Schema) error {
	if !s.mayUse(m, schema) {
		return Denied("schema", schema.Name)
	}
	return nil
}
