package types

import (
	"encoding/binary"
	"slices"
	"sync"

	"pimento/sql/vector"
)

// OpenRecord is the type of a statement's result that a function gives as a record of its own choosing.
// A value is the number of its type among the session's RecordShapes, and then the record. It can only be shown.
var OpenRecord = newOpenRecord()

func newOpenRecord() *Type {
	t := anyRecord()
	t.Unordered = true
	t.AppendText = func(env *Env, dst []byte, v *vector.Vector, row int) []byte {
		shape, record := openRow(env, v, row)
		return shape.AppendText(env, dst, record, 0)
	}
	t.AppendBinary = func(env *Env, dst []byte, v *vector.Vector, row int) []byte {
		shape, record := openRow(env, v, row)
		return shape.AppendBinary(env, dst, record, 0)
	}
	return &t
}

func openRow(env *Env, v *vector.Vector, row int) (*Type, *vector.Vector) {
	shape, value := env.Session.(interface{ RecordShapes() *RecordShapes }).RecordShapes().Unwrap(v.Get(row))
	record := vector.New(vector.Bytes)
	record.PushValue(value)
	return shape, record
}

// RecordShapes numbers the types that the values of OpenRecord have had in one session.
type RecordShapes struct {
	mu     sync.Mutex
	shapes []*Type
}

// Wrap makes an OpenRecord of a record that is not NULL.
func (r *RecordShapes) Wrap(shape *Type, record vector.Value) vector.Value {
	r.mu.Lock()
	defer r.mu.Unlock()
	number := slices.Index(r.shapes, shape)
	if number < 0 {
		number, r.shapes = len(r.shapes), append(r.shapes, shape)
	}
	record.Data = append(binary.AppendUvarint(nil, uint64(number)), record.Data...)
	return record
}

// Unwrap is the inverse of Wrap. NULL has the type Record.
func (r *RecordShapes) Unwrap(open vector.Value) (*Type, vector.Value) {
	if open.IsNull() {
		return Record, open
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	number, size := binary.Uvarint(open.Data)
	open.Data = open.Data[size:]
	return r.shapes[number], open
}
