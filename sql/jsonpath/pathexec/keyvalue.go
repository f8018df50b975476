package pathexec

import (
	"encoding/binary"

	"pimento/sql/decimal"
	"pimento/sql/json"
	"pimento/sql/jsonpath"
	"pimento/sql/pgerror"
)

// keyValue yields an object for each member. Its id is made of the document that v is in and v's place there.
func (e *Executor) keyValue(item *jsonpath.Item, v value, g goal) error {
	if !v.is(json.Object) {
		return errNotApplicable(pgerror.JSONObjectNotFound, item.Op, "an object")
	}
	const idsPerDocument = 10_000_000_000
	if _, known := e.offsets[&v.Value[0]]; !known {
		if e.offsets == nil {
			e.offsets = map[*byte]int64{}
		}
		e.layOut(e.base.Value, 0)
	}
	id := integer(e.base.id*idsPerDocument + e.offsets[&v.Value[0]])
	for key, member := range v.All() {
		var b json.Builder
		b.Begin(json.Object)
		b.Key([]byte("id"))
		b.Value(id)
		b.Key([]byte("key"))
		b.String(key)
		b.Key([]byte("value"))
		b.Value(member)
		b.End()
		pair, err := b.Finish()
		if e.objects++; err == nil {
			err = e.yieldFrom(document{pair, e.objects}, item, pair, g)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// layOut notes the offset that each object in v would have in PostgreSQL's
// stored form, so that ids are the same as there. It returns where v would end.
func (e *Executor) layOut(v json.Value, offset int64) int64 {
	const word = 4
	aligned := (offset + word - 1) / word * word
	switch v.Kind() {
	case json.Null, json.Bool:
		return offset
	case json.String:
		return offset + int64(len(v.Content()))
	case json.Number:
		return aligned + word + storedSize(v.Number())
	}
	offset = aligned + word*int64(1+v.Len())
	if v.Kind() == json.Object {
		e.offsets[&v[0]] = aligned
		for key := range v.All() {
			offset += word + int64(len(key))
		}
	}
	for _, part := range v.All() {
		offset = e.layOut(part, offset)
	}
	return offset
}

// storedSize is that of a numeric's groups of digits and its header, which is short if scale and weight are small.
func storedSize(n decimal.Number) int64 {
	const shortHeader, longHeader, shortLimit = 2, 4, 64
	wire := n.AppendBinary(nil)
	groups, weight := int64(len(wire)-decimal.BinaryHeader), int16(binary.BigEndian.Uint16(wire[2:]))
	if n.Scale < shortLimit && weight >= -shortLimit && weight < shortLimit {
		return shortHeader + groups
	}
	return longHeader + groups
}
