package engine

import (
	"crypto/rand"
	"sync"

	"pimento/catalog"
	"pimento/engine/scram"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// Credential is what a front end must see from a client before it connects it as a user.
type Credential struct {
	// Trusted means that nothing is asked. Otherwise the client must match Verifier.
	Trusted  bool
	Verifier scram.Verifier
	// Reserved says that the user may take the connections that are kept for administrators.
	Reserved bool
}

// Credential returns what a user must show; local says that the client is on this
// machine. One that cannot log in gets a verifier that looks real and matches nothing.
func (e *Engine) Credential(user string, local bool) Credential {
	if e.visitors != nil {
		return e.visitorCredential(user)
	}
	user = parse.TruncateIdentifier(user)
	roles := e.stores.Roles()
	role, bootstrap := roles.Role(user), roles.RoleByOID(catalog.BootstrapRole)
	mock := scram.Mock(bootstrap.LoginSecret, user)
	// Every login does the same work, so that its time tells nothing.
	credential, stored := Credential{}, mock.String()
	if role != nil {
		credential.Reserved = roles.Actor(role.OID, 0).HasPrivilegesOf(catalog.ReservedConnectionRole)
		if role.Password != "" && (role.ValidUntil == nil || *role.ValidUntil >= now()) {
			stored = role.Password
		}
	}
	credential.Verifier, _ = scram.ParseVerifier(stored) // only verifiers are stored
	if local && bootstrap.Password == "" {
		// While no role has a password there is nobody to hide among, and Connect says what is wrong.
		credential.Trusted = role != nil && role.Login && role.Password == "" || !hasPasswords(roles)
	}
	return credential
}

// Roles returns the catalog that holds the roles. It is another pointer after any of them changes.
func (e *Engine) Roles() *catalog.Catalog { return e.stores.Roles() }

func hasPasswords(roles *catalog.Catalog) bool {
	for role := range roles.Roles() {
		if role.Password != "" {
			return true
		}
	}
	return false
}

// prepareLogins gives the bootstrap role its secret and, unless that is empty, a password with which it can log in.
func (e *Engine) prepareLogins(password string) error {
	role := e.stores.Roles().RoleByOID(catalog.BootstrapRole).Clone()
	if role.LoginSecret != nil && password == "" {
		return nil
	}
	if role.LoginSecret == nil {
		role.LoginSecret = []byte(rand.Text())
	}
	if password != "" {
		// A salt that changed at each start would tell this role from unknown ones.
		if stored, _ := scram.ParseVerifier(role.Password); !stored.IsOf(password) {
			role.Password = scram.NewVerifier(password).String()
		}
		role.ValidUntil, role.Login = nil, true
	}
	t := e.stores.Begin(0)
	defer t.Rollback()
	if err := t.SetAccess(catalog.DefaultDatabase, role); err != nil {
		return err
	}
	return t.Commit()
}

// attendance counts the sessions of each role and each database, by OID.
type attendance struct {
	mu     sync.Mutex
	counts map[catalog.OID]int32
}

// enter counts a session, unless that breaks a connection limit. Superusers have none.
func (a *attendance) enter(role *catalog.Role, database *catalog.Database) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case role.Superuser:
	case role.ConnectionLimit != catalog.NoLimit && a.counts[role.OID] >= role.ConnectionLimit:
		return pgerror.New(pgerror.TooManyConnections, `too many connections for role "%s"`, role.Name)
	case database.ConnectionLimit != nil && a.counts[database.OID] >= *database.ConnectionLimit:
		return pgerror.New(pgerror.TooManyConnections, `too many connections for database "%s"`, database.Name)
	}
	if a.counts == nil {
		a.counts = map[catalog.OID]int32{}
	}
	a.counts[role.OID]++
	a.counts[database.OID]++
	return nil
}

func (a *attendance) leave(role, database catalog.OID) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, oid := range [...]catalog.OID{role, database} {
		if a.counts[oid]--; a.counts[oid] == 0 {
			delete(a.counts, oid)
		}
	}
}
