package engine

import (
	"cmp"
	"slices"
	"sync/atomic"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// identity is the part of a session that decides what it may do.
type identity struct {
	// login is the role that connected, whatever SET ROLE has done since.
	login       catalog.OID
	neverWrites bool
	// lastActor saves working out the memberships for each statement.
	lastActor atomic.Pointer[catalog.Actor]
	// granted is what the running statement has been found to have.
	granted atomic.Pointer[[]plan.Need]
}

// logIn connects a session, whose client has proved who it is, to its database.
func (s *Session) logIn(login Login) (err error) {
	user := parse.TruncateIdentifier(login.User)
	role := s.engine.stores.Roles().Role(user)
	if role == nil || login.RoleID != "" && role.LastingID() != login.RoleID {
		return pgerror.New(pgerror.InvalidAuthorizationSpecification, `role "%s" does not exist`, user)
	} else if !role.Login && (!login.ReadOnly || role.OID != catalog.ReadAllDataRole) {
		return pgerror.New(pgerror.InvalidAuthorizationSpecification, `role "%s" is not permitted to log in`, user)
	}
	if s.connection, err = s.engine.stores.Connect(parse.TruncateIdentifier(cmp.Or(login.Database, user)), s.processID); err != nil {
		return err
	}
	s.login, s.neverWrites = role.OID, login.ReadOnly
	actor, database := s.actorOf(role.OID), s.database(s.connection.Database)
	if err = actor.CheckConnect(database); err == nil {
		err = s.startSettings(actor, database.OID, login.Settings)
	}
	if err == nil {
		err = s.engine.attendance.enter(role, database)
	}
	if err != nil {
		s.connection.Close()
	}
	return err
}

// current returns the catalog that decides privileges in a database.
func (s *Session) current(database string) *catalog.Catalog {
	return s.engine.stores.Current(s.txn, database)
}

func (s *Session) database(name string) *catalog.Database { return s.current(name).Database(name) }

// actor returns the current user. It is the same pointer until the user or the roles' catalog changes.
func (s *Session) actor() *catalog.Actor {
	role, roles := s.settings.Values().Identity.Current, s.current(catalog.DefaultDatabase)
	last := s.lastActor.Load()
	if last == nil || last.OID != role || last.Roles != roles {
		last = s.actorOf(role)
		s.lastActor.Store(last)
	}
	return last
}

func (s *Session) actorOf(role catalog.OID) *catalog.Actor {
	var owner catalog.OID
	if database := s.database(s.connection.Database); database != nil {
		owner = database.OwnerRole
	}
	return s.current(catalog.DefaultDatabase).Actor(role, owner)
}

// enter returns an actor as it acts in a database, which it must be allowed to reach.
func (s *Session) enter(actor *catalog.Actor, name string) (*catalog.Actor, error) {
	database := s.database(name)
	if database == nil {
		return nil, catalog.NoSuchDatabase(name)
	} else if name != s.connection.Database {
		if err := actor.CheckConnect(database); err != nil {
			return nil, err
		}
	}
	return actor.In(database), nil
}

// latest returns a table with the privileges that it has now, which may be newer than the snapshot's.
func (s *Session) latest(table *catalog.Table) *catalog.Table {
	switch object := s.current(table.Database).Object(table.OID).(type) {
	case *catalog.Table:
		return object
	case *catalog.Sequence:
		return object.AsTable()
	}
	return table
}

// authorize fails unless each need of the statement that is about to run is met.
func (s *Session) authorize(needs *[]plan.Need) error {
	user := s.actor()
	for _, need := range *needs {
		if err := s.checkNeed(user.As(cmp.Or(need.Role, user.OID)), need); err != nil {
			return err
		}
	}
	s.granted.Store(needs)
	return nil
}

func (s *Session) checkNeed(actor *catalog.Actor, need plan.Need) error {
	if actor.Superuser {
		return nil
	}
	actor, err := s.enter(actor, need.Table.Database)
	if err != nil {
		return err
	}
	if table := s.latest(need.Table); !actor.HasOnColumns(table, need.Privilege, need.Columns) {
		_, kind, name := catalog.Classify(table)
		return catalog.Denied(kind, name)
	}
	return nil
}

// isWriting reports whether the running statement gives values to a column of a table, or to any if column is 0.
func (s *Session) isWriting(table catalog.OID, column expr.ColumnID) bool {
	needs := s.granted.Load()
	return needs != nil && slices.ContainsFunc(*needs, func(need plan.Need) bool {
		return need.Table.OID == table && need.Privilege&(catalog.Insert|catalog.Update) != 0 && (column == 0 || slices.Contains(need.Columns, column))
	})
}

// checkSequence fails unless the user has one of some privileges on a sequence.
func (s *Session) checkSequence(sequence *catalog.Sequence, privileges catalog.Privilege) error {
	actor := s.actor()
	if actor.Superuser {
		return nil
	}
	actor, err := s.enter(actor, sequence.Database)
	if err != nil {
		return err
	}
	return actor.Check(sequence, privileges)
}

// checkLock fails unless a role, or the user if that is 0, may take a lock on a table: any if it may change the rows, and weak ones if it may add or read them.
func (s *Session) checkLock(table *catalog.Table, role catalog.OID, mode lock.Mode) error {
	enough := catalog.Update | catalog.Delete | catalog.Truncate
	if mode <= lock.RowExclusive {
		enough |= catalog.Insert
	}
	if mode == lock.AccessShare {
		enough |= catalog.Select
	}
	actor, err := s.enter(s.actor(), table.Database)
	if err != nil {
		return err
	} else if role != 0 {
		actor = actor.As(role)
	}
	return actor.Check(table, enough)
}

func (x *execution) checkpoint() error {
	if !x.actor().HasPrivilegesOf(catalog.CheckpointRole) {
		return pgerror.New(pgerror.InsufficientPrivilege, "permission denied to execute CHECKPOINT command").
			WithDetail(`Only roles with privileges of the "pg_checkpoint" role may execute this command.`)
	}
	return x.engine.stores.Checkpoint(x.env.Context)
}

func (s functionSession) User() string { return s.actor().Name }

func (s functionSession) SessionUser() string {
	return s.actor().As(s.settings.Values().Identity.Session).Name
}

// MayRead implements rowcheck.Reader.
func (s functionSession) MayRead(table *catalog.Table, columns ...expr.ColumnID) bool {
	return s.checkNeed(s.actor(), plan.Need{Table: table, Privilege: catalog.Select, Columns: columns}) == nil
}

// Supplied implements rowcheck.Reader.
func (s functionSession) Supplied(table *catalog.Table, column expr.ColumnID) bool {
	return s.isWriting(table.OID, column)
}
