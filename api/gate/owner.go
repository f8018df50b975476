package gate

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// ownerIterations makes a key as hard to guess from its owner as a password is from its verifier.
const ownerIterations = 4096

// Owner names the client in what outlasts the process. It is safe to store, and no later role or other key gets it.
// It fails for a role that may not log in.
func (p *Principal) Owner() (string, error) { return p.owner, p.ownerErr }

func keyOwner(roles *catalog.Catalog, key string) string {
	salt := append([]byte("owner "), roles.RoleByOID(catalog.BootstrapRole).LoginSecret...)
	hash, _ := pbkdf2.Key(sha256.New, key, salt, ownerIterations, sha256.Size) // fails only on other sizes
	return "key " + hex.EncodeToString(hash)
}

func roleOwner(name string, role *catalog.Role) (string, error) {
	if role == nil {
		return "", pgerror.New(pgerror.InvalidAuthorizationSpecification, `role "%s" does not exist`, name)
	} else if !role.Login {
		return "", pgerror.New(pgerror.InvalidAuthorizationSpecification, `role "%s" is not permitted to log in`, name)
	}
	return "role " + role.LastingID(), nil
}
