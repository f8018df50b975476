package parquet

import (
	"encoding/binary"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"pimento/catalog/source/columnar"
	"pimento/sql/datetime"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

type shape uint8

const (
	scalarShape shape = iota
	structShape
	listShape
	// mapShape is a list whose element is a struct of a key and a value.
	mapShape
)

// levels are a place's definition and repetition levels.
type levels struct{ def, rep uint32 }

// node is a column or a part of one, without the groups that only wrap a list's elements.
// It is NULL below its definition level. A list's elements have levels of one more.
type node struct {
	levels
	name     string
	shape    shape
	children []*node
	// leaf is the first of the file's leaf columns that lie under the node, and end follows the last.
	leaf, end int
	// scalar is set on a leaf. Of a group it may have the Foreign name.
	scalar columnar.Scalar
	// id is the field's number, or noFieldID.
	id int
	// Project sets these: a struct's member that the table no longer has, and the names of those that the file lacks.
	isDropped bool
	added     []string
}

// described gives the SQL type of a column.
func (n *node) described() columnar.Scalar {
	if n.shape == scalarShape {
		return n.scalar
	} else if n.scalar.Foreign != "" {
		return columnar.Scalar{Type: types.Text, Mod: types.NoMod, Foreign: n.scalar.Foreign}
	} else if n.shape == listShape && n.children[0].shape == scalarShape {
		if array, ok := columnar.Array(n.children[0].scalar); ok {
			return array
		}
	}
	return columnar.Scalar{Type: types.JSONB, Mod: types.NoMod}
}

type treeBuilder struct{ leaves int }

func (b *treeBuilder) field(field schema.Node, at levels) *node {
	switch field.RepetitionType() {
	case parquet.Repetitions.Optional:
		at.def++
	case parquet.Repetitions.Repeated:
		return list(field, at, b.value(field, levels{at.def + 1, at.rep + 1}))
	}
	return b.value(field, at)
}

func list(field schema.Node, at levels, element *node) *node {
	return &node{levels: at, name: field.Name(), id: int(field.FieldID()), shape: listShape, children: []*node{element}, leaf: element.leaf, end: element.end}
}

// value describes a field whose own repetition is already counted.
func (b *treeBuilder) value(field schema.Node, at levels) *node {
	n := &node{levels: at, name: field.Name(), id: int(field.FieldID()), leaf: b.leaves}
	group, isGroup := field.(*schema.GroupNode)
	if !isGroup {
		b.leaves++
		n.end, n.scalar = b.leaves, scalarOf(field.(*schema.PrimitiveNode))
		return n
	} else if group.NumFields() == 0 {
		panic("a group has no fields")
	}
	_, isList := group.LogicalType().(schema.ListLogicalType)
	_, isMap := group.LogicalType().(schema.MapLogicalType)
	if repeated := group.Field(0); (isList || isMap) && group.NumFields() == 1 && repeated.RepetitionType() == parquet.Repetitions.Repeated {
		element := b.value(repeated, levels{at.def + 1, at.rep + 1})
		// Older writers have no wrapper, and the format tells theirs apart by these names.
		if element.shape == structShape && len(element.children) == 1 && element.name != "array" && element.name != n.name+"_tuple" &&
			repeated.(*schema.GroupNode).Field(0).RepetitionType() != parquet.Repetitions.Repeated {
			return list(field, at, element.children[0])
		}
		if n = list(field, at, element); isMap && len(element.children) == 2 {
			n.shape = mapShape
		}
		return n
	}
	for i := range group.NumFields() {
		n.children = append(n.children, b.field(group.Field(i), at))
	}
	if _, isVariant := group.LogicalType().(schema.VariantLogicalType); isVariant {
		n.scalar.Foreign = "variant"
	}
	n.shape, n.end = structShape, b.leaves
	return n
}

// layout returns the kind in which a leaf's values are decoded, and their width in the file, or 0 if it varies.
func layout(c *schema.Column) (kind vector.Kind, width int) {
	switch t := c.PhysicalType(); t {
	case parquet.Types.ByteArray:
		return vector.Bytes, 0
	case parquet.Types.FixedLenByteArray:
		return vector.Bytes, c.TypeLength()
	case parquet.Types.Int96:
		return vector.Bytes, parquet.Int96SizeBytes
	default:
		return plainTypes[t].Kind, plainTypes[t].Kind.Width()
	}
}

var plainTypes = map[parquet.Type]*types.Type{
	parquet.Types.Boolean: types.Bool, parquet.Types.Int32: types.Int4, parquet.Types.Int64: types.Int8, parquet.Types.Float: types.Float4,
	parquet.Types.Double: types.Float8, parquet.Types.ByteArray: types.Bytea, parquet.Types.FixedLenByteArray: types.Bytea, parquet.Types.Int96: types.Bytea,
}

var perSecond = map[schema.TimeUnitType]int64{schema.TimeUnitMillis: 1e3, schema.TimeUnitMicros: 1e6, schema.TimeUnitNanos: 1e9}

// scalarOf relies on arrow-go's check that a logical type suits the physical one.
func scalarOf(n *schema.PrimitiveNode) columnar.Scalar {
	physical := n.PhysicalType()
	if plainTypes[physical] == nil || physical == parquet.Types.FixedLenByteArray && n.TypeLength() <= 0 {
		panic("a column has no valid type")
	}
	plain := columnar.Same(plainTypes[physical])
	switch logical := n.LogicalType().(type) {
	case schema.NoLogicalType:
		if physical == parquet.Types.Int96 {
			return columnar.FromBytes(types.Timestamp, pushInt96)
		}
		return plain
	case schema.NullLogicalType:
		return columnar.Untyped()
	case schema.StringLogicalType, schema.EnumLogicalType:
		return columnar.Text()
	case schema.JSONLogicalType:
		return columnar.Parsed(types.JSON)
	case schema.IntLogicalType:
		return integerOf(logical, plain)
	case schema.DecimalLogicalType:
		if logical.Precision() <= columnar.MaxDigits {
			return columnar.Decimal(int(logical.Precision()), int(logical.Scale()))
		}
	case schema.DateLogicalType:
		return columnar.Date[int32](1)
	case schema.TimeLogicalType:
		if physical == parquet.Types.Int32 {
			return columnar.Time[int32](perSecond[logical.TimeUnit()])
		}
		return columnar.Time[int64](perSecond[logical.TimeUnit()])
	case schema.TimestampLogicalType:
		return columnar.Timestamp(perSecond[logical.TimeUnit()], logical.IsAdjustedToUTC())
	case schema.UUIDLogicalType:
		return ordered(types.UUID, func(b []byte) [16]byte { return [16]byte(b) })
	case schema.Float16LogicalType:
		return ordered(types.Float4, func(b []byte) float32 { return columnar.Half(binary.LittleEndian.Uint16(b)) })
	case schema.IntervalLogicalType:
		return columnar.FromBytes(types.Interval, pushInterval)
	}
	return columnar.Foreign(strings.ToLower(n.LogicalType().String()), plain)
}

func integerOf(logical schema.IntLogicalType, plain columnar.Scalar) columnar.Scalar {
	switch bits, signed := logical.BitWidth(), logical.IsSigned(); {
	case bits == 8, bits == 16 && signed:
		return columnar.Integer[int32, int16](types.Int2)
	case bits == 16, signed:
		return plain
	case bits == 32:
		return columnar.Integer[uint32, int64](types.Int8)
	}
	return columnar.Uint64()
}

// ordered is for byte strings of one length whose statistics are in the order of t.
func ordered[T any](t *types.Type, value func([]byte) T) columnar.Scalar {
	s := columnar.FromBytes(t, func(b []byte, out *vector.Vector) error { vector.Push(out, value(b)); return nil })
	s.Unordered = false
	return s
}

// pushInt96 reads nanoseconds and a Julian day.
func pushInt96(b []byte, out *vector.Vector) error {
	const julianDayOf2000, maxDays = 2451545, 106_000_000
	days := int64(int32(binary.LittleEndian.Uint32(b[8:]))) - julianDayOf2000
	micros, _ := columnar.InMicros(int64(binary.LittleEndian.Uint64(b)), 1e9) // nanoseconds always fit
	if max(days, -days) > maxDays {
		return pgerror.New(pgerror.DatetimeFieldOverflow, "timestamp out of range")
	}
	micros += days * datetime.MicrosPerDay
	vector.Push(out, micros)
	return datetime.CheckTimestamp(micros)
}

func pushInterval(b []byte, out *vector.Vector) error {
	part := func(i int) uint32 { return binary.LittleEndian.Uint32(b[4*i:]) }
	if int32(part(0)|part(1)) < 0 {
		return pgerror.New(pgerror.DatetimeFieldOverflow, "interval out of range")
	}
	vector.Push(out, datetime.Interval{Months: int32(part(0)), Days: int32(part(1)), Micros: int64(part(2)) * 1000})
	return nil
}
