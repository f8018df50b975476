// Package pgcrypto is the digests, password hashes and random values of the extension pgcrypto.
package pgcrypto

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
	"strings"

	"pimento/sql/extension"
	"pimento/sql/function"
	_ "pimento/sql/function/builtin/sysfn" // gen_random_uuid
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// maxRandomBytes is the most that one call of gen_random_bytes gives.
const maxRandomBytes = 1024

func init() {
	text, bytea := types.Text, types.Bytea
	randomUUID := function.Find("gen_random_uuid").Alias("gen_random_uuid")
	randomUUID.Strict = false
	extension.Register(&extension.Extension{Name: "pgcrypto", Versions: []string{"1.3"}, Comment: "cryptographic functions",
		Functions: []*function.Def{
			function.Pure2("digest", text, text, bytea, digest),
			function.Pure2("digest", bytea, text, bytea, digest),
			function.Strict3("hmac", function.Immutable, text, text, text, bytea, authenticate),
			function.Strict3("hmac", function.Immutable, bytea, bytea, text, bytea, authenticate),
			function.Strict2("crypt", function.Immutable, text, text, text, crypt),
			function.Strict1("gen_salt", function.Volatile, text, text, func(env *types.Env, kind string) (string, error) { return newSalt(env, kind, 0) }),
			function.Strict2("gen_salt", function.Volatile, text, types.Int4, text, newSalt),
			function.Strict1("gen_random_bytes", function.Volatile, types.Int4, bytea, randomBytes),
			randomUUID,
		},
		Unbuilt: strings.Fields(`encrypt decrypt encrypt_iv decrypt_iv armor dearmor pgp_armor_headers pgp_key_id
			pgp_sym_encrypt pgp_sym_encrypt_bytea pgp_sym_decrypt pgp_sym_decrypt_bytea
			pgp_pub_encrypt pgp_pub_encrypt_bytea pgp_pub_decrypt pgp_pub_decrypt_bytea`)})
}

var hashes = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	"sha-1": sha1.New, "sha-224": sha256.New224, "sha-256": sha256.New, "sha-384": sha512.New384, "sha-512": sha512.New,
	"sha512-224": sha512.New512_224, "sha512-256": sha512.New512_256,
	"sha3-224": func() hash.Hash { return sha3.New224() }, "sha3-256": func() hash.Hash { return sha3.New256() },
	"sha3-384": func() hash.Hash { return sha3.New384() }, "sha3-512": func() hash.Hash { return sha3.New512() },
}

func findHash(name string) (func() hash.Hash, error) {
	name = strings.ToLower(name)
	if start := hashes[name]; start != nil {
		return start, nil
	}
	return nil, pgerror.New(pgerror.InvalidParameterValue, `Cannot use "%s": No such hash algorithm`, name)
}

func sum(h hash.Hash, data []byte) []byte {
	h.Write(data)
	return h.Sum(nil)
}

func digest(data []byte, algorithm string) ([]byte, error) {
	start, err := findHash(algorithm)
	if err != nil {
		return nil, err
	}
	return sum(start(), data), nil
}

func authenticate(_ *types.Env, data, key []byte, algorithm string) ([]byte, error) {
	start, err := findHash(algorithm)
	if err != nil {
		return nil, err
	}
	return sum(hmac.New(start, key), data), nil
}

func randomBytes(_ *types.Env, count int32) ([]byte, error) {
	if count < 1 || count > maxRandomBytes {
		return nil, pgerror.New(pgerror.ExternalRoutineInvocationException, "Length not in range")
	}
	data := make([]byte, count)
	_, err := rand.Read(data)
	return data, err
}
