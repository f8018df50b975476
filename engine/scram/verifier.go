// Package scram is the server's side of SCRAM-SHA-256 (RFC 5802 and RFC 7677),
// with the tls-server-end-point channel binding of RFC 5929.
package scram

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"

	"github.com/xdg-go/stringprep"
)

const (
	iterations = 4096
	saltBytes  = 16
)

// Verifier is what the server keeps of a password. It cannot be used to log in.
type Verifier struct {
	iterations                 int
	salt, storedKey, serverKey []byte
}

// NewVerifier hashes a password with a fresh salt.
func NewVerifier(password string) Verifier {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	return derive(password, salt, iterations)
}

// Mock returns a verifier that no password matches. It looks real to a client, and is the same each time for a secret and a user.
func Mock(secret []byte, user string) Verifier {
	return Verifier{iterations: iterations, salt: sign(secret, user)[:saltBytes], storedKey: make([]byte, sha256.Size), serverKey: make([]byte, sha256.Size)}
}

func derive(password string, salt []byte, rounds int) Verifier {
	// Clients use a password that SASLprep refuses as it is.
	if prepared, err := stringprep.SASLprep.Prepare(password); err == nil && prepared != "" {
		password = prepared
	}
	salted, _ := pbkdf2.Key(sha256.New, password, salt, rounds, sha256.Size) // fails only on other sizes
	storedKey := sha256.Sum256(sign(salted, "Client Key"))
	return Verifier{rounds, salt, storedKey[:], sign(salted, "Server Key")}
}

// IsOf reports whether the verifier is one that NewVerifier could have made from a password.
func (v Verifier) IsOf(password string) bool {
	return v.iterations == iterations && hmac.Equal(derive(password, v.salt, iterations).storedKey, v.storedKey)
}

func sign(key []byte, message string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(message))
	return mac.Sum(nil)
}

var verifierForm = regexp.MustCompile(`^SCRAM-SHA-256\$(\d+):([^$]+)\$([^:]+):(.+)$`)

// ParseVerifier reads the form that String gives.
func ParseVerifier(text string) (v Verifier, ok bool) {
	parts := verifierForm.FindStringSubmatch(text)
	if parts == nil {
		return v, false
	}
	rounds, err := strconv.ParseInt(parts[1], 10, 32)
	for i, field := range []*[]byte{&v.salt, &v.storedKey, &v.serverKey} {
		if err == nil {
			*field, err = base64.StdEncoding.DecodeString(parts[2+i])
		}
	}
	v.iterations = int(rounds)
	return v, err == nil && rounds > 0 && len(v.storedKey) == sha256.Size && len(v.serverKey) == sha256.Size
}

// String returns the form in pg_authid.
func (v Verifier) String() string {
	return fmt.Sprintf("%s$%d:%s$%s:%s", Mechanism, v.iterations, encode(v.salt), encode(v.storedKey), encode(v.serverKey))
}

func encode(data []byte) string { return base64.StdEncoding.EncodeToString(data) }
