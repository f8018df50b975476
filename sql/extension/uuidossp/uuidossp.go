// Package uuidossp is the extension uuid-ossp, which generates UUIDs.
package uuidossp

import (
	"crypto/rand"

	"github.com/google/uuid"

	"pimento/sql/extension"
	"pimento/sql/function"
	"pimento/sql/types"
)

func init() {
	extension.Register(&extension.Extension{Name: "uuid-ossp", Versions: []string{"1.1"},
		Comment: "generate universally unique identifiers (UUIDs)",
		Functions: []*function.Def{
			constant("uuid_nil", uuid.Nil),
			constant("uuid_ns_dns", uuid.NameSpaceDNS),
			constant("uuid_ns_url", uuid.NameSpaceURL),
			constant("uuid_ns_oid", uuid.NameSpaceOID),
			constant("uuid_ns_x500", uuid.NameSpaceX500),
			generator("uuid_generate_v1", function.Volatile, uuid.NewUUID),
			generator("uuid_generate_v1mc", function.Volatile, withRandomNode),
			hashed("uuid_generate_v3", uuid.NewMD5),
			generator("uuid_generate_v4", function.Volatile, uuid.NewRandom),
			hashed("uuid_generate_v5", uuid.NewSHA1),
		}})
}

func generator(name string, volatility function.Volatility, next func() (uuid.UUID, error)) *function.Def {
	return function.Strict(name, volatility, nil, types.UUID, function.PerRow(func(*function.Call, int) (uuid.UUID, error) { return next() }))
}

func constant(name string, id uuid.UUID) *function.Def {
	return generator(name, function.Immutable, func() (uuid.UUID, error) { return id, nil })
}

func hashed(name string, hash func(uuid.UUID, []byte) uuid.UUID) *function.Def {
	return function.Pure2(name, types.UUID, types.Text, types.UUID, func(space uuid.UUID, text []byte) (uuid.UUID, error) {
		return hash(space, text), nil
	}).WithArgNames("namespace", "name")
}

// withRandomNode is version 1 with a random multicast address in place of the machine's.
func withRandomNode() (uuid.UUID, error) {
	const node, localMulticast = 10, 0x03
	id, err := uuid.NewUUID()
	if err == nil {
		_, err = rand.Read(id[node:])
	}
	id[node] |= localMulticast
	return id, err
}
