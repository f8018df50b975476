package settings

import (
	"maps"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// Identity is who a session is. Its roles keep their place when they are renamed.
type Identity struct{ Session, Current catalog.OID }

// Authority returns a role as it acts now in the session's database.
type Authority func(role catalog.OID) *catalog.Actor

// LogIn makes the settings those of a role's new session.
func (s *Session) LogIn(role *catalog.Role, authority Authority) {
	s.authority, s.login, s.initial = authority, role.OID, s.initial.as(role, role, "none")
	s.begin(s.initial)
}

// as returns the values with another identity. roleSetting is what SHOW role gives.
func (v *Values) as(session, current *catalog.Role, roleSetting string) *Values {
	return v.identified(Identity{session.OID, current.OID}, session.Name, roleSetting, onOff(current.Superuser))
}

func (v *Values) withIdentityOf(other *Values) *Values {
	return v.identified(other.Identity, other.get(byName["session_authorization"]), other.get(byName["role"]), other.get(byName["is_superuser"]))
}

func (v *Values) identified(identity Identity, session, role, isSuperuser string) *Values {
	changed := *v
	changed.Identity = identity
	changed.text = map[string]setting{}
	maps.Copy(changed.text, v.text)
	changed.text["session_authorization"], changed.text["role"], changed.text["is_superuser"] = setting{value: session}, setting{value: role}, setting{value: isSuperuser}
	return &changed
}

func (s *Session) user() *catalog.Actor { return s.actor(s.state.current.Identity.Current) }

func (s *Session) actor(role catalog.OID) *catalog.Actor {
	if s.authority == nil {
		return catalog.System
	}
	return s.authority(role)
}

func (p *parameter) isIdentity() bool { return p.name == "role" || p.name == "session_authorization" }

// Impersonate makes a role the current user, and fixes it so, until restore is called. That also undoes any SET.
func (s *Session) Impersonate(role catalog.OID) (restore func()) {
	before, wasRestricted := s.state, s.restricted
	current := s.state.current
	s.state.current, s.restricted = current.as(s.actor(current.Identity.Session).Role, s.actor(role).Role, current.get(byName["role"])), true
	return func() { s.state, s.restricted = before, wasRestricted }
}

// setIdentity is set for role and session_authorization. An empty name means the role that logged in.
func (s *Session) setIdentity(p *parameter, name string, local bool) error {
	if s.identityFixed {
		return pgerror.New(pgerror.InsufficientPrivilege, `cannot set parameter "%s" within security-definer function`, p.name)
	}
	session, login := s.actor(s.state.current.Identity.Session), s.actor(s.login)
	var apply func(*Values) *Values
	switch target := session.Roles.Role(name); {
	case s.restricted:
		return pgerror.New(pgerror.InsufficientPrivilege, `cannot set parameter "%s" within security-restricted operation`, p.name)
	case p.name == "role" && name == "none":
		apply = func(v *Values) *Values {
			return v.as(s.actor(v.Identity.Session).Role, s.actor(v.Identity.Session).Role, name)
		}
	case p.name != "role" && name == "":
		apply = func(v *Values) *Values { return v.as(login.Role, login.Role, "none") }
	case target == nil:
		return pgerror.New(pgerror.InvalidParameterValue, `role "%s" does not exist`, name)
	case p.name == "role" && !session.CanSetRole(target.OID):
		return pgerror.New(pgerror.InsufficientPrivilege, `permission denied to set role "%s"`, name)
	case p.name == "role":
		apply = func(v *Values) *Values { return v.as(s.actor(v.Identity.Session).Role, target, name) }
	case target.OID != login.OID && !login.Superuser:
		return pgerror.New(pgerror.InsufficientPrivilege, `permission denied to set session authorization "%s"`, name)
	default:
		apply = func(v *Values) *Values { return v.as(target, target, "none") }
	}
	if s.state.current = apply(s.state.current); !local {
		s.state.lasting = apply(s.state.lasting)
	}
	return nil
}

// ToStore returns what ALTER ROLE or ALTER DATABASE keeps for its SET or RESET clause. The name is empty for RESET ALL.
func (s *Session) ToStore(statement *pg_query.VariableSetStmt) (name, value string, isSet bool, err error) {
	name = statement.Name
	switch statement.Kind {
	case pg_query.VariableSetKind_VAR_RESET_ALL:
		return "", "", false, nil
	case pg_query.VariableSetKind_VAR_SET_VALUE:
		value, err = flatten(name, statement.Args)
		isSet = true
	case pg_query.VariableSetKind_VAR_SET_CURRENT:
		_, value, err = s.Show(name)
		isSet = true
	case pg_query.VariableSetKind_VAR_SET_MULTI:
		err = pgerror.Unsupported("a stored SET %s", name)
	}
	if err != nil {
		return "", "", false, err
	}
	// A session of its own tries the value, as the same user.
	trial := &Session{initial: s.initial, authority: s.authority, login: s.login}
	trial.begin(s.Values())
	p, err := trial.settable(name, FromSession)
	if err == nil && isSet && !p.isIdentity() { // whether a role may be taken is decided at login
		err = trial.Set(name, value, false)
	}
	if known := byName[strings.ToLower(name)]; known != nil {
		name = known.name
	}
	return name, value, isSet, err
}

// NeedsSuperuser reports whether only a superuser may set a parameter.
func NeedsSuperuser(name string) bool {
	p := byName[strings.ToLower(name)]
	return p != nil && p.context == "superuser"
}
