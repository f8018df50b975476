package gate

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"sync"
	"time"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

const (
	// MaxSecretBytes is the length of the longest key or password.
	MaxSecretBytes = spicepod.MaxKeyBytes
	maxRemembered  = 4096
	// recheckInterval is how late a password's VALID UNTIL may be noticed. Any change to a role is noticed at once.
	recheckInterval = time.Second
)

// Credentials is what a request shows. Key wins over User.
type Credentials struct {
	Key, User, Password string
	// Database is empty for the default one.
	Database string
	// Local says that the client is on this machine.
	Local bool
}

// Principal is a client that has been admitted.
type Principal struct {
	*engine.Caller
	// Name tells it from other clients, also from those with other keys, and is safe to show.
	Name     string
	ReadOnly bool
	// Trusted is set if it has proved nothing. A front end must then make sure that no web page has sent the request.
	Trusted bool

	owner    string
	ownerErr error
}

// CacheKey returns a cache.Control's Key for one that the client has chosen, which no other client can name.
func (p *Principal) CacheKey(chosen string) string {
	if chosen == "" {
		return ""
	}
	return p.Name + "\x00" + chosen
}

type digest [sha256.Size]byte

// Gate admits requests. It is safe for concurrent use.
type Gate struct {
	engine *engine.Engine
	// keys is by digest, so that the time of a lookup tells nothing of a key.
	keys map[digest]declaredKey
	salt string

	mu sync.RWMutex
	// admitted saves hashing a password 4,096 times for each request.
	admitted map[digest]*admission
}

type declaredKey struct {
	readWrite bool
	owner     string
}

type admission struct {
	*Principal
	// verifier is what the password matched, when the roles were roles.
	verifier string
	roles    *catalog.Catalog
	checked  time.Time
}

// New returns a gate. If there are keys, every request needs one or a password.
func New(e *engine.Engine, keys []spicepod.APIKey) *Gate {
	g := &Gate{engine: e, keys: map[digest]declaredKey{}, salt: rand.Text(), admitted: map[digest]*admission{}}
	for _, key := range keys {
		g.keys[g.digest(key.Secret)] = declaredKey{key.ReadWrite, keyOwner(e.Roles(), key.Secret)}
	}
	return g
}

func (g *Gate) digest(parts ...string) digest {
	buffer := append(make([]byte, 0, 256), g.salt...)
	for _, part := range parts {
		buffer = append(binary.AppendUvarint(buffer, uint64(len(part))), part...)
	}
	return sha256.Sum256(buffer)
}

// HasKey reports whether an API key is declared.
func (g *Gate) HasKey(key string) bool {
	_, ok := g.keys[g.digest(key)]
	return ok
}

// Admit fails with 28000 if the request needs credentials and has none, and with 28P01 if they are wrong.
func (g *Gate) Admit(c Credentials) (*Principal, error) {
	if len(c.Key) > MaxSecretBytes || len(c.Password) > MaxSecretBytes {
		return nil, pgerror.New(pgerror.InvalidPassword, "an API key or a password may have at most %d bytes", MaxSecretBytes)
	}
	c.User, c.Database = parse.TruncateIdentifier(c.User), parse.TruncateIdentifier(c.Database)
	place := "remote"
	if c.Local {
		place = "local"
	}
	id, roles := g.digest(c.Key, c.User, c.Password, c.Database, place), g.engine.Roles()
	g.mu.RLock()
	before := g.admitted[id]
	g.mu.RUnlock()
	if before != nil && before.roles == roles && (before.verifier == "" || time.Since(before.checked) < recheckInterval) {
		return before.Principal, nil
	}
	now := &admission{roles: roles, checked: time.Now()}
	login, err := g.check(c, before, now)
	if err != nil {
		return nil, err
	}
	// The names may be parts of a far longer header.
	login.User, login.Database = strings.Clone(login.User), strings.Clone(cmp.Or(c.Database, catalog.DefaultDatabase))
	if now.Caller = g.engine.NewCaller(login); before != nil && before.roles == roles {
		now.Caller = before.Caller
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.admitted) >= maxRemembered {
		clear(g.admitted)
	}
	g.admitted[id] = now
	return now.Principal, nil
}

// check fills now, but for its Caller. before may be nil.
func (g *Gate) check(c Credentials, before, now *admission) (engine.Login, error) {
	bootstrap := now.roles.RoleByOID(catalog.BootstrapRole).Name
	if c.Key != "" && len(g.keys) > 0 {
		id := g.digest(c.Key)
		key, ok := g.keys[id]
		if !ok {
			return engine.Login{}, pgerror.New(pgerror.InvalidPassword, "the API key is not valid")
		}
		now.Principal = &Principal{Name: "key " + hex.EncodeToString(id[:8]), ReadOnly: !key.readWrite, owner: key.owner}
		if key.readWrite {
			return engine.Login{User: bootstrap, Principal: now.Name}, nil
		}
		return engine.Login{User: now.roles.RoleByOID(catalog.ReadAllDataRole).Name, ReadOnly: true, Principal: now.Name}, nil
	}
	// As in Spice, a key means nothing to a server that declares none.
	user := c.User
	if user == "" {
		user = bootstrap
	}
	now.Principal = &Principal{Name: "role " + user}
	role, login := now.roles.Role(user), engine.Login{User: user}
	if now.owner, now.ownerErr = roleOwner(user, role); role != nil {
		login.RoleID = role.LastingID() // an async query logs in later, when the name may be another role's
	}
	credential := g.engine.Credential(user, c.Local)
	if now.Trusted = credential.Trusted && len(g.keys) == 0; now.Trusted {
		return login, nil
	} else if c.User == "" {
		return engine.Login{}, pgerror.New(pgerror.InvalidAuthorizationSpecification, "this request needs an API key, or a role's name and password")
	}
	now.verifier = credential.Verifier.String()
	if (before == nil || before.verifier != now.verifier) && !credential.Verifier.IsOf(c.Password) {
		return engine.Login{}, pgerror.New(pgerror.InvalidPassword, `password authentication failed for user "%s"`, user)
	}
	return login, nil
}
