package vortex

import (
	"math"

	flatbuffers "github.com/google/flatbuffers/go"

	"pimento/storage/vortex/internal/wire"
)

// The alternatives of the format's DType union.
const (
	tagNull = iota + 1
	tagBool
	tagPrimitive
	tagDecimal
	tagUtf8
	tagBinary
	tagStruct
	tagList
	tagExtension
	tagFixedSizeList
	tagVariant
	tagUnion
	tagMap
)

var extensionIDs = map[Kind]string{
	Date: "vortex.date", Time: "vortex.time", Timestamp: "vortex.timestamp", UUID: "vortex.uuid",
}

func marshalDType(t DType) []byte {
	return wire.Build(func(b *flatbuffers.Builder) wire.Ref { return addDType(b, t) })
}

func addDType(b *flatbuffers.Builder, t DType) wire.Ref {
	// In every alternative the objects come first, and nullability last.
	var tag byte
	var objects []wire.Ref
	var small []byte
	switch k := t.Kind; {
	case k <= Float64:
		tag, small = tagPrimitive, []byte{byte(k)}
	case k == Decimal:
		tag, small = tagDecimal, []byte{t.Precision, byte(t.Scale)}
	case k == Struct:
		tag, objects = tagStruct, []wire.Ref{
			wire.RefVector(b, t.Fields, func(f Field) wire.Ref { return b.CreateString(f.Name) }),
			wire.RefVector(b, t.Fields, func(f Field) wire.Ref { return addDType(b, f.Type) }),
		}
	case k.isExtended():
		tag, objects = tagExtension, []wire.Ref{
			b.CreateString(extensionIDs[k]), addDType(b, t.storage()), b.CreateByteVector(extensionMetadata(t)),
		}
	default:
		tag = map[Kind]byte{
			Null: tagNull, Bool: tagBool, Utf8: tagUtf8, Binary: tagBinary, List: tagList, FixedSizeList: tagFixedSizeList,
		}[k]
		if k.isList() {
			objects = []wire.Ref{addDType(b, *t.Elem)}
		}
	}
	b.StartObject(3)
	for i, ref := range objects {
		b.PrependUOffsetTSlot(i, ref, 0)
	}
	for i, v := range small {
		b.PrependByteSlot(i, v, 0)
	}
	slot := len(objects) + len(small)
	if tag == tagFixedSizeList {
		b.PrependUint32Slot(slot, uint32(t.Size), 0)
		slot++
	}
	if tag != tagExtension && tag != tagNull {
		b.PrependBoolSlot(slot, t.Nullable, false)
	}
	body := b.EndObject()
	b.StartObject(2)
	b.PrependUOffsetTSlot(1, body, 0)
	b.PrependByteSlot(0, tag, 0)
	return b.EndObject()
}

func extensionMetadata(t DType) []byte {
	switch t.Kind {
	case UUID:
		return nil
	case Timestamp:
		return append(le.AppendUint16([]byte{byte(t.Unit)}, uint16(len(t.TimeZone))), t.TimeZone...)
	}
	return []byte{byte(t.Unit)}
}

func unmarshalDType(buf []byte) DType {
	root := wire.Root(buf)
	t := parseDType(root)
	must(root.Err())
	must(t.check(0))
	return t
}

func parseDType(union wire.Table) DType {
	body := union.Table(1)
	switch tag := union.Uint(0, 1); tag {
	case tagNull:
		return DType{Kind: Null, Nullable: true}
	case tagBool:
		return DType{Kind: Bool, Nullable: body.Bool(0)}
	case tagUtf8:
		return DType{Kind: Utf8, Nullable: body.Bool(0)}
	case tagBinary:
		return DType{Kind: Binary, Nullable: body.Bool(0)}
	case tagPrimitive:
		require(body.Uint(0, 1) <= uint64(Float64), "unknown primitive type")
		return DType{Kind: Kind(body.Uint(0, 1)), Nullable: body.Bool(1)}
	case tagDecimal:
		return DType{Kind: Decimal, Precision: uint8(body.Uint(0, 1)), Scale: int8(body.Uint(1, 1)), Nullable: body.Bool(2)}
	case tagStruct:
		t, names, types := DType{Kind: Struct, Nullable: body.Bool(2)}, body.Strings(0), body.Tables(1)
		require(len(names) == len(types), "a struct's names do not match its types")
		for i, name := range names {
			t.Fields = append(t.Fields, Field{name, parseDType(types[i])})
		}
		return t
	case tagList:
		return DType{Kind: List, Elem: new(parseDType(body.Table(0))), Nullable: body.Bool(1)}
	case tagFixedSizeList:
		require(body.Uint(1, 4) <= math.MaxInt32, "a fixed-size list is too long")
		return DType{Kind: FixedSizeList, Elem: new(parseDType(body.Table(0))), Size: int(body.Uint(1, 4)), Nullable: body.Bool(2)}
	case tagMap:
		entry := DType{Kind: Struct, Fields: []Field{{"key", parseDType(body.Table(0))}, {"value", parseDType(body.Table(1))}}}
		return DType{Kind: List, Elem: &entry, Nullable: body.Bool(3), Extension: wire.Map}
	case tagExtension:
		return parseExtension(string(body.Vector(0, 1)), parseDType(body.Table(1)), body.Vector(2, 1))
	case tagVariant:
		panic(failure{unsupported("the variant type")})
	case tagUnion:
		panic(failure{unsupported("the union type")})
	default:
		require(tag != 0, "a type is missing")
		panic(failure{unsupported("type number %d", tag)})
	}
}

func parseExtension(id string, storage DType, metadata []byte) DType {
	for kind, known := range extensionIDs {
		if id != known {
			continue
		}
		t := DType{Kind: kind, Nullable: storage.Nullable}
		if kind != UUID {
			require(len(metadata) > 0, "a date or time has no unit")
			t.Unit = TimeUnit(metadata[0])
		}
		if kind == Timestamp {
			require(len(metadata) >= 3 && int(le.Uint16(metadata[1:])) == len(metadata)-3, "malformed time zone")
			t.TimeZone = string(metadata[3:])
		}
		require(t.storage().String() == storage.String(), "an extension type has the wrong storage")
		return t
	}
	storage.Extension = id
	return storage
}
