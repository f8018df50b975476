package iceberg

import (
	"slices"

	"github.com/apache/iceberg-go"

	"pimento/catalog/source"
	"pimento/catalog/source/columnar"
	"pimento/catalog/source/columnar/parquet"
	"pimento/sql/types"
)

// sqlType describes the values of an Iceberg type, as a Parquet dataset has them.
func sqlType(t iceberg.Type) columnar.Scalar {
	s := columnar.Scalar{Type: types.JSONB, Mod: types.NoMod}
	switch t := t.(type) {
	case iceberg.BooleanType:
		s.Type = types.Bool
	case iceberg.Int32Type:
		s.Type = types.Int4
	case iceberg.Int64Type:
		s.Type = types.Int8
	case iceberg.Float32Type:
		s.Type = types.Float4
	case iceberg.Float64Type:
		s.Type = types.Float8
	case iceberg.DecimalType:
		s.Type, s.Mod = types.Numeric, types.NumericMod(t.Precision(), t.Scale())
	case iceberg.DateType:
		s.Type = types.Date
	case iceberg.TimeType:
		s.Type = types.Time
	case iceberg.TimestampType, iceberg.TimestampNsType:
		s.Type = types.Timestamp
	case iceberg.TimestampTzType, iceberg.TimestampTzNsType:
		s.Type = types.Timestamptz
	case iceberg.StringType, iceberg.UnknownType:
		s.Type = types.Text
	case iceberg.UUIDType:
		s.Type = types.UUID
	case iceberg.BinaryType, iceberg.FixedType:
		s.Type = types.Bytea
	case *iceberg.ListType:
		if array, ok := columnar.Array(sqlType(t.Element)); ok && !isNested(t.Element) {
			return array
		}
	case *iceberg.StructType, *iceberg.MapType:
	default:
		s.Type, s.Foreign = types.Text, t.String()
	}
	return s
}

func isNested(t iceberg.Type) bool {
	_, ok := t.(iceberg.NestedType)
	return ok
}

// isRounded reports whether a type's values lose digits when they are read.
func isRounded(t iceberg.Type) bool {
	return t.Equals(iceberg.PrimitiveTypes.TimestampNs) || t.Equals(iceberg.PrimitiveTypes.TimestampTzNs)
}

func columnOf(field iceberg.NestedField) source.Column {
	s := sqlType(field.Type)
	return source.Column{Name: field.Name, Type: s.Type, Mod: s.Mod, Foreign: s.Foreign, NotNull: field.Required, Comment: field.Doc}
}

// parquetFields describes fields to the Parquet reader. mapping has the names of their level.
func parquetFields(fields []iceberg.NestedField, mapping []iceberg.MappedField) []parquet.Field {
	described := make([]parquet.Field, len(fields))
	for i, field := range fields {
		var mapped iceberg.MappedField
		if at := slices.IndexFunc(mapping, func(m iceberg.MappedField) bool { return m.ID() == field.ID }); at >= 0 {
			mapped = mapping[at]
		}
		f := parquet.Field{ID: field.ID, Name: field.Name, Aliases: mapped.Names, HasDefault: field.InitialDefault != nil}
		if nested, ok := field.Type.(iceberg.NestedType); ok {
			f.Children = parquetFields(nested.Fields(), mapped.Fields)
			_, f.IsList = nested.(*iceberg.ListType)
			_, f.IsMap = nested.(*iceberg.MapType)
		} else {
			f.Scalar = sqlType(field.Type)
		}
		described[i] = f
	}
	return described
}

// include returns a field's place in a list, to which it adds the field if it must.
func include(fields *[]iceberg.NestedField, field iceberg.NestedField) int {
	at := placeOf(*fields, field.ID)
	if at < 0 {
		at, *fields = len(*fields), append(*fields, field)
	}
	return at
}

func placeOf(fields []iceberg.NestedField, id int) int {
	return slices.IndexFunc(fields, func(field iceberg.NestedField) bool { return field.ID == id })
}
