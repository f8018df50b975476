package catalog

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"pimento/catalog/form"
	"pimento/sql/types"
)

// Renumbering gives the OIDs of one database's objects in a copy of it. Its
// keys are multiples of OIDStep, so that what an object implies moves with it.
type Renumbering map[OID]OID

// Of returns the OID in the copy, which is the same for a role or a built-in object.
func (r Renumbering) Of(oid OID) OID {
	if block, ok := r[oid-oid%OIDStep]; ok {
		return block + oid%OIDStep
	}
	return oid
}

// Record is an object's stored form under its key.
type Record struct {
	Key  string
	Data []byte
}

// Copy returns the records of objects, which are all that the database from holds, as those of the database to.
// The copies are as old among themselves as the originals. It works on records, and so for every kind of
// object: in a record, every unsigned 32-bit number is an OID.
func (c *Catalog) Copy(objects []Object, from, to OID, newOID func() (OID, error)) ([]Record, Renumbering, error) {
	records, numbers := make([]record, len(objects)), Renumbering{}
	for i, object := range objects {
		data, err := Encode(object)
		if err == nil {
			err = json.Unmarshal(data, &records[i])
		}
		if err != nil {
			return nil, nil, err
		}
		replaceOIDs(reflect.ValueOf(&records[i]), func(oid OID) OID {
			if oid >= FirstOID && oid != from && c.RoleByOID(oid) == nil {
				numbers[oid-oid%OIDStep] = 0
			}
			return oid
		})
	}
	for _, block := range slices.Sorted(maps.Keys(numbers)) {
		oid, err := newOID()
		if err != nil {
			return nil, nil, err
		}
		numbers[block] = oid
	}
	copies := make([]Record, len(objects))
	for i, object := range objects {
		r := &records[i]
		if r.Dataset != nil {
			r.Dataset, r.Aggregates = nil, nil // no spicepod declares the copy
		}
		if replaceOIDs(reflect.ValueOf(r), numbers.Of); r.Parent == from {
			r.Parent = to
		}
		data, err := json.Marshal(r)
		if err != nil {
			return nil, nil, err
		}
		copies[i] = Record{recordKey(object, r.OID), data}
	}
	slices.SortFunc(copies, func(a, b Record) int { return strings.Compare(a.Key, b.Key) })
	return copies, numbers, nil
}

// replaceOIDs visits the stored parts of a record.
func replaceOIDs(v reflect.Value, replace func(OID) OID) {
	switch v.Kind() {
	case reflect.Uint32:
		v.SetUint(uint64(replace(OID(v.Uint()))))
	case reflect.Pointer:
		replaceOIDs(v.Elem(), replace)
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			replaceOIDs(v.Index(i), replace)
		}
	case reflect.Map:
		replaced := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			replaced.SetMapIndex(withOIDs(key, replace), withOIDs(value, replace))
		}
		if !v.IsNil() {
			v.Set(replaced)
		}
	case reflect.Struct:
		if v.CanInterface() {
			replaceInConstant(v.Addr().Interface(), replace)
		}
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() || field.Anonymous {
				replaceOIDs(v.Field(i), replace)
			}
		}
	}
}

func withOIDs(v reflect.Value, replace func(OID) OID) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	replaceOIDs(copied, replace)
	return copied
}

// replaceInConstant replaces the value of a regclass or its like, if that is what part holds.
func replaceInConstant(part any, replace func(OID) OID) {
	var t *types.Type
	var value []byte
	switch part := part.(type) {
	case *storedNode:
		if part.Value != nil {
			t, value = types.ByOID(part.Type), *part.Value
		}
	case *PinnedLiteral:
		t, value = types.ByOID(part.Type), part.Value
	case *form.Piece:
		t, value = types.ByOID(part.OID), part.Value
	}
	const oidBytes = 4
	switch {
	case t == nil || len(value) < oidBytes:
	case t.Names != 0:
		binary.BigEndian.PutUint32(value, uint32(replace(OID(binary.BigEndian.Uint32(value)))))
	case t.Element != nil && t.Element.Names != 0:
		// The binary form has three words, two for each dimension, and a length before each element, which is -1 for NULL.
		for at := oidBytes * (3 + 2*int(binary.BigEndian.Uint32(value))); at+oidBytes < len(value); at += oidBytes {
			if binary.BigEndian.Uint32(value[at:]) == oidBytes {
				at += oidBytes
				binary.BigEndian.PutUint32(value[at:], uint32(replace(OID(binary.BigEndian.Uint32(value[at:])))))
			}
		}
	}
}
