package vortex

import (
	"pimento/storage/vortex/internal/wire"
)

// parseScalar returns the one field of a ScalarValue message.
func parseScalar(message []byte) wire.Field {
	fields := parseFields(message)
	require(len(fields) > 0, "a scalar is empty")
	return fields[len(fields)-1]
}

// scalarFields lists the ScalarValue fields that may hold a kind of number.
func scalarFields(k Kind) []wire.FieldNumber {
	switch k {
	case Bool:
		return []wire.FieldNumber{wire.ScalarBool}
	case Float16:
		return []wire.FieldNumber{wire.ScalarFloat16, wire.ScalarUint}
	case Float32:
		return []wire.FieldNumber{wire.ScalarFloat32}
	case Float64:
		return []wire.FieldNumber{wire.ScalarFloat64}
	}
	return []wire.FieldNumber{wire.ScalarInt, wire.ScalarUint}
}

// nestedConstant completes a constant struct, list or UUID from its items.
func (p *parser) nestedConstant(a *array, items wire.Fields, t DType) {
	if t.Kind == Struct {
		require(a.allNull || len(items) == len(t.Fields), "a struct has the wrong number of fields")
		for i, f := range t.Fields {
			value := wire.Field{Number: wire.ScalarNull}
			if !a.allNull {
				value = parseScalar(items[i].Bytes)
			}
			a.fields = append(a.fields, p.constant(value, f.Type, a.n))
		}
		return
	}
	list := t.storage()
	require(a.allNull || list.Kind == List || len(items) == list.Size, "a fixed-size list has the wrong size")
	var parts []*array
	for _, item := range items {
		parts = append(parts, p.constant(parseScalar(item.Bytes), *list.Elem, 1))
	}
	if elements := p.concat(*list.Elem, parts...); t.Kind == UUID {
		a.values = &constant{elements.Data}
	} else {
		a.elements, a.values = []Vector{*elements}, &constant{cast[byte]([]Span{{0, uint32(len(items))}})}
	}
}

func (p *parser) structure(nd node) *array {
	nd.expect(nd.typ.Kind == Struct)
	a, first := &array{n: nd.n}, len(nd.Children)-len(nd.typ.Fields)
	require(first == 0 || first == 1, "a struct has the wrong number of fields")
	if first == 1 {
		a.validity = p.bitmap(p.child(nd, 0, DType{Kind: Bool}, nd.n))
	}
	for i, f := range nd.typ.Fields {
		a.fields = append(a.fields, p.child(nd, first+i, f.Type, nd.n))
	}
	return a
}

// newList makes a list array of the elements in child 0, and returns its spans to fill in.
func (p *parser) newList(nd node, elements int) (*array, []Span) {
	data := p.alloc(nd.n, nd.typ.Width())
	a := (&plain{data, nd.typ.Width()}).array()
	a.elements = []Vector{*p.vector(p.child(nd, 0, *nd.typ.Elem, elements))}
	return a, cast[Span](data)
}

func (p *parser) list(nd node) *array {
	nd.expect(nd.typ.Kind == List)
	m := nd.metadata()
	count := m.count(1)
	a, spans := p.newList(nd, count)
	if nd.Encoding == wire.List {
		offsets := p.offsets(nd, 1, m.intType(2), nd.n+1, count)
		for i := range spans {
			spans[i] = Span{offsets[i], offsets[i+1] - offsets[i]}
		}
		return p.withValidity(a, nd, 2)
	}
	offsets := p.indexes(nd, 1, m.intType(2), nd.n, 0, count)
	for i, size := range p.indexes(nd, 2, m.intType(3), nd.n, 0, count) {
		require(int(offsets[i]+size) <= count, "a list is out of range")
		spans[i] = Span{offsets[i], size}
	}
	return p.withValidity(a, nd, 3)
}

func (p *parser) fixedSizeList(nd node) *array {
	nd.expect(nd.typ.Kind == FixedSizeList)
	size := nd.typ.Size
	require(size == 0 || nd.n <= maxArrayRows/size, "fixed-size lists are too long")
	a, spans := p.newList(nd, nd.n*size)
	for i := range spans {
		spans[i] = Span{uint32(i * size), uint32(size)}
	}
	return p.withValidity(a, nd, 1)
}

// fromStorage converts an array of an extension type's storage.
func (p *parser) fromStorage(storage *array, t DType) *array {
	if t.Kind != UUID {
		return storage
	}
	bytes, out := storage.elements[0].Data, p.alloc(storage.n, uuidSize)
	for i, span := range cast[Span](p.bytes(storage)) {
		copy(out[i*uuidSize:][:uuidSize], bytes[span.Offset:][:span.Len])
	}
	a := (&plain{out, uuidSize}).array()
	a.validity = storage.validity
	return a
}
