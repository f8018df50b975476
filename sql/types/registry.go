package types

import "slices"

var (
	all    []*Type
	byOID  = map[uint32]*Type{}
	byName = map[string]*Type{}
)

func register(t Type) *Type { return add(&t) }

func add(t *Type) *Type {
	all = append(all, t)
	byOID[t.OID], byName[t.Name] = t, t
	if t.ArrayOID != 0 {
		t.Array = add(newArrayType(t, t.ArrayOID, "_"+t.Name))
	}
	return t
}

// Define returns a type that is not built in, with an array type if it has an ArrayOID.
func Define(t Type, arrayName string) *Type {
	if t.ArrayOID != 0 {
		t.Array = newArrayType(&t, t.ArrayOID, arrayName)
	}
	return &t
}

// Extend is Define for an extension's type. ByOID finds it, but it has a name only where a database has installed it.
func Extend(described Type) *Type {
	t := Define(described, "_"+described.Name)
	byOID[t.OID], byOID[t.ArrayOID] = t, t.Array
	return t
}

// All returns the built-in types, arrays among them.
func All() []*Type { return slices.Clone(all) }

// ByOID returns a built-in type, or nil.
func ByOID(oid uint32) *Type { return byOID[oid] }

// ByName returns a built-in type by its name in pg_type, or nil.
func ByName(name string) *Type { return byName[name] }
