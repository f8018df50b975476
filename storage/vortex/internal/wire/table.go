// Package wire is the Vortex format's framing: the FlatBuffers of its tail and
// its arrays, and the protobuf of their metadata. It checks that bytes are
// well formed, and leaves their meaning to its callers.
package wire

import (
	"encoding/binary"
	"errors"

	flatbuffers "github.com/google/flatbuffers/go"
)

var le = binary.LittleEndian

var errMalformed = errors.New("malformed FlatBuffer")

const maxNesting = 128

// Table reads a FlatBuffers table from untrusted bytes, which the library's
// reader cannot do. A bad access returns zero and makes Err fail. The zero
// Table is an absent one.
type Table struct {
	doc        *document
	pos, depth int
}

type document struct {
	buf []byte
	// fuel stops tables that are shared from expanding exponentially.
	fuel int
	err  error
}

// Root returns the root table of buf.
func Root(buf []byte) Table {
	return Table{doc: &document{buf: buf, fuel: 8 * len(buf)}}.follow(0)
}

// Err reports whether any access to the table's buffer was bad.
func (t Table) Err() error { return t.doc.err }

// Exists reports whether the table is present.
func (t Table) Exists() bool { return t.pos != 0 }

func (d *document) slice(pos, size int) []byte {
	if d.err != nil || pos < 0 || size < 0 || pos > len(d.buf) || size > len(d.buf)-pos {
		d.err = errMalformed
		return nil
	}
	return d.buf[pos : pos+size : pos+size]
}

func (d *document) uint(pos, size int) uint64 {
	var b [8]byte
	copy(b[:], d.slice(pos, size))
	return le.Uint64(b[:])
}

func (d *document) burn(fuel int) {
	if d.fuel -= fuel; d.fuel < 0 {
		d.err = errMalformed
	}
}

func (t Table) follow(pos int) Table {
	t.doc.burn(8)
	if t.depth >= maxNesting {
		t.doc.err = errMalformed
	}
	target := pos + int(t.doc.uint(pos, 4))
	if t.doc.err != nil {
		target = 0
	}
	return Table{t.doc, target, t.depth + 1}
}

// field returns the position of a slot's value, or 0.
func (t Table) field(slot int) int {
	if !t.Exists() {
		return 0
	}
	vtable := t.pos - int(int32(t.doc.uint(t.pos, 4)))
	if entry := 4 + 2*slot; entry+2 <= int(t.doc.uint(vtable, 2)) {
		if offset := int(t.doc.uint(vtable+entry, 2)); offset != 0 {
			return t.pos + offset
		}
	}
	return 0
}

// Has reports whether a slot is present.
func (t Table) Has(slot int) bool { return t.field(slot) != 0 }

// Uint returns an integer of size bytes.
func (t Table) Uint(slot, size int) uint64 {
	if pos := t.field(slot); pos != 0 {
		return t.doc.uint(pos, size)
	}
	return 0
}

// Bool returns a boolean.
func (t Table) Bool(slot int) bool { return t.Uint(slot, 1) != 0 }

// Table returns a nested table.
func (t Table) Table(slot int) Table {
	if pos := t.field(slot); pos != 0 {
		return t.follow(pos)
	}
	return Table{doc: t.doc}
}

// vectorAt returns the elements of the vector that pos points to, and their position.
func (t Table) vectorAt(pos, size int) ([]byte, int) {
	if pos == 0 {
		return nil, 0
	}
	pos += int(t.doc.uint(pos, 4))
	elements := t.doc.slice(pos+4, int(t.doc.uint(pos, 4))*size)
	t.doc.burn(len(elements))
	return elements, pos + 4
}

// Vector returns the bytes of a vector whose elements have size bytes.
func (t Table) Vector(slot, size int) []byte {
	elements, _ := t.vectorAt(t.field(slot), size)
	return elements
}

// Tables returns a vector of tables.
func (t Table) Tables(slot int) []Table {
	offsets, pos := t.vectorAt(t.field(slot), 4)
	tables := make([]Table, len(offsets)/4)
	for i := range tables {
		tables[i] = t.follow(pos + 4*i)
	}
	return tables
}

// Strings returns a vector of strings.
func (t Table) Strings(slot int) []string {
	offsets, pos := t.vectorAt(t.field(slot), 4)
	strings := make([]string, len(offsets)/4)
	for i := range strings {
		s, _ := t.vectorAt(pos+4*i, 1)
		strings[i] = string(s)
	}
	return strings
}

// Ref is an object in a FlatBuffer under construction; zero is none.
type Ref = flatbuffers.UOffsetT

// Build returns a FlatBuffer whose root is what root adds.
func Build(root func(*flatbuffers.Builder) Ref) []byte {
	b := flatbuffers.NewBuilder(256)
	b.Finish(root(b))
	return b.FinishedBytes()
}

// RefVector adds a vector of the objects that add makes of items.
func RefVector[T any](b *flatbuffers.Builder, items []T, add func(T) Ref) Ref {
	refs := make([]Ref, len(items))
	for i, item := range items {
		refs[i] = add(item)
	}
	return b.CreateVectorOfTables(refs)
}

// rawVector adds a vector of scalars or structs of size bytes, unless it is empty.
func rawVector(b *flatbuffers.Builder, elements []byte, size, align int) Ref {
	if len(elements) == 0 {
		return 0
	}
	b.StartVector(size, len(elements)/size, align)
	for i := len(elements) - 1; i >= 0; i-- {
		b.PlaceByte(elements[i])
	}
	return b.EndVector(len(elements) / size)
}
