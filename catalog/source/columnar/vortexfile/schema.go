package vortexfile

import (
	"pimento/catalog/source/columnar"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/vortex"
)

const mapExtension = "vortex.map"

// node is a column or a part of one.
type node struct {
	vortex.Field
	// scalar has no Convert if the node is nested.
	scalar   columnar.Scalar
	children []*node
}

func (n *node) isNested() bool { return n.Type.Kind == vortex.Struct || n.Type.Elem != nil }

func (n *node) isMap() bool {
	return n.Type.Extension == mapExtension && n.Type.Elem != nil && len(n.children[0].Type.Fields) == 2
}

func newNode(field vortex.Field) *node {
	n, t := &node{Field: field, scalar: columnar.Scalar{Type: types.JSONB, Mod: types.NoMod}}, field.Type
	for _, member := range t.Fields {
		n.children = append(n.children, newNode(member))
	}
	if t.Elem != nil {
		element := newNode(vortex.Field{Type: *t.Elem})
		if array, ok := columnar.Array(element.scalar); ok && !element.isNested() {
			n.scalar = array
		}
		n.children = append(n.children, element)
	}
	switch isForeign := t.Extension != "" && !n.isMap(); {
	case n.isNested() && isForeign:
		n.scalar = columnar.Scalar{Type: types.Text, Mod: types.NoMod, Foreign: t.Extension}
	case isForeign:
		n.scalar = columnar.Foreign(t.Extension, scalarOf(t))
	case !n.isNested():
		n.scalar = scalarOf(t)
	}
	return n
}

var (
	sameTypes = map[vortex.Kind]*types.Type{vortex.Bool: types.Bool, vortex.Int16: types.Int2, vortex.Int32: types.Int4, vortex.Int64: types.Int8,
		vortex.Float32: types.Float4, vortex.Float64: types.Float8, vortex.Binary: types.Bytea, vortex.UUID: types.UUID}
	perSecond    = map[vortex.TimeUnit]int64{vortex.Seconds: 1, vortex.Milliseconds: 1e3, vortex.Microseconds: 1e6, vortex.Nanoseconds: 1e9}
	kindsByWidth = map[int]vector.Kind{1: vector.Bool, 2: vector.Int16, 4: vector.Int32, 8: vector.Int64, 16: vector.Decimal128}
)

func scalarOf(t vortex.DType) columnar.Scalar {
	const millisPerDay = 86_400_000
	switch t.Kind {
	case vortex.Null:
		return columnar.Untyped()
	case vortex.Int8:
		return columnar.Integer[int8, int16](types.Int2)
	case vortex.Uint8:
		return columnar.Integer[uint8, int16](types.Int2)
	case vortex.Uint16:
		return columnar.Integer[uint16, int32](types.Int4)
	case vortex.Uint32:
		return columnar.Integer[uint32, int64](types.Int8)
	case vortex.Uint64:
		return columnar.Uint64()
	case vortex.Float16:
		return columnar.Mapped(types.Float4, func(bits uint16) (float32, bool) { return columnar.Half(bits), true })
	case vortex.Decimal:
		return columnar.Decimal(int(t.Precision), int(t.Scale))
	case vortex.Utf8:
		return columnar.Text()
	case vortex.Date:
		if t.Unit == vortex.Days {
			return columnar.Date[int32](1)
		}
		return columnar.Date[int64](millisPerDay)
	case vortex.Time:
		if t.Width() == vector.Int32.Width() {
			return columnar.Time[int32](perSecond[t.Unit])
		}
		return columnar.Time[int64](perSecond[t.Unit])
	case vortex.Timestamp:
		return columnar.Timestamp(perSecond[t.Unit], t.TimeZone != "")
	}
	return columnar.Same(sameTypes[t.Kind])
}

// rawKind is the kind of vector that the node's Convert takes, for values of a width.
func (n *node) rawKind(width int) vector.Kind {
	if t := sameTypes[n.Type.Kind]; t != nil {
		return t.Kind
	} else if n.Type.Kind == vortex.Utf8 {
		return vector.Bytes
	}
	return kindsByWidth[width]
}
