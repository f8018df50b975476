package arrowsql

import (
	"github.com/apache/arrow-go/v18/arrow"

	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// The keys of a field's metadata.
const (
	// TypeNameKey has the name in pg_type, such as varchar.
	TypeNameKey = "ARROW:FLIGHT:SQL:TYPE_NAME"
	// DeclarationKey has the type as SQL spells it, such as character varying(10).
	DeclarationKey = "pimento.type"

	extensionKey  = "ARROW:extension:name"
	uuidExtension = "arrow.uuid"
	jsonExtension = "arrow.json"
)

const (
	maxDigits128 = 38
	maxDigits256 = 76
	uuidBytes    = 16
)

var natural = map[*types.Type]arrow.DataType{
	types.Bool:        arrow.FixedWidthTypes.Boolean,
	types.Int2:        arrow.PrimitiveTypes.Int16,
	types.Int4:        arrow.PrimitiveTypes.Int32,
	types.Int8:        arrow.PrimitiveTypes.Int64,
	types.OID:         arrow.PrimitiveTypes.Uint32,
	types.Float4:      arrow.PrimitiveTypes.Float32,
	types.Float8:      arrow.PrimitiveTypes.Float64,
	types.Bytea:       arrow.BinaryTypes.Binary,
	types.Date:        arrow.FixedWidthTypes.Date32,
	types.Time:        arrow.FixedWidthTypes.Time64us,
	types.Timestamp:   &arrow.TimestampType{Unit: arrow.Microsecond},
	types.Timestamptz: &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
	types.Interval:    arrow.FixedWidthTypes.MonthDayNanoInterval,
	types.UUID:        &arrow.FixedSizeBinaryType{ByteWidth: uuidBytes},
}

// Fields returns the Arrow fields of some columns. All are nullable.
func Fields(columns []types.Field) []arrow.Field {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = field(column)
	}
	return fields
}

func field(column types.Field) arrow.Field {
	t, mod := column.Type.BaseWith(column.Mod)
	keys, values := []string{TypeNameKey, DeclarationKey}, []string{t.Name, t.Format(mod)}
	if t == types.UUID {
		keys, values = append(keys, extensionKey), append(values, uuidExtension)
	}
	return arrow.Field{Name: column.Name, Type: dataType(t, mod), Nullable: true, Metadata: arrow.NewMetadata(keys, values)}
}

func dataType(t *types.Type, mod int32) arrow.DataType {
	switch {
	case natural[t] != nil:
		return natural[t]
	case t.IsPlainArray():
		return arrow.ListOfField(field(types.Field{Name: "item", Type: t.Element, Mod: mod}))
	case len(t.Fields) > 0:
		return arrow.StructOf(Fields(t.Fields)...)
	case t == types.Numeric && mod != types.NoMod:
		// Most readers want a scale from 0 to the precision.
		precision, scale := types.SplitNumericMod(mod)
		if precision, scale = max(precision-min(scale, 0), scale), max(scale, 0); precision <= maxDigits128 {
			return &arrow.Decimal128Type{Precision: int32(precision), Scale: int32(scale)}
		} else if precision <= maxDigits256 {
			return &arrow.Decimal256Type{Precision: int32(precision), Scale: int32(scale)}
		}
	}
	return arrow.BinaryTypes.String
}

// Column returns the column that holds a field's values. Its type is built in: structs, maps and lists of lists are jsonb.
func Column(f arrow.Field) (types.Field, error) {
	t, mod := sqlType(f.Type)
	if t == nil {
		return types.Field{}, inColumn(f.Name, unsupported(f.Type))
	}
	extension, _ := f.Metadata.GetValue(extensionKey)
	if e, ok := f.Type.(arrow.ExtensionType); ok {
		extension = e.ExtensionName()
	}
	name, _ := f.Metadata.GetValue(TypeNameKey)
	list, isList := f.Type.(arrow.ListLikeType)
	switch named := types.ByName(name); {
	case t == types.Bytea && extension == uuidExtension:
		t = types.UUID
	case t == types.Text && extension == jsonExtension:
		t = types.JSON
	case t == types.Text && named != nil && named.Array != nil && named.Category != types.CategoryPseudo && !needsLength(named):
		t = named
	case isList && t.Element != nil:
		element, err := Column(list.ElemField())
		if err != nil {
			return types.Field{}, err
		}
		t = element.Type.Array
	}
	return types.Field{Name: f.Name, Type: t, Mod: mod}, nil
}

// needsLength reports whether the type's bare name declares a length of one.
func needsLength(t *types.Type) bool { return t == types.Bpchar || t == types.Bit }

// sqlType returns nil if there is none.
func sqlType(of arrow.DataType) (*types.Type, int32) {
	switch of := of.(type) {
	case arrow.ExtensionType:
		return sqlType(of.StorageType())
	case *arrow.DictionaryType:
		return sqlType(of.ValueType)
	case *arrow.RunEndEncodedType:
		return sqlType(of.Encoded())
	case *arrow.TimestampType:
		if of.TimeZone != "" {
			return types.Timestamptz, types.NoMod
		}
	case arrow.DecimalType:
		if precision, scale := int(of.GetPrecision()), int(of.GetScale()); precision < 1 || max(precision, scale, -scale) > maxDigits256 {
			return nil, types.NoMod
		}
		return types.Numeric, types.NumericMod(int(of.GetPrecision()), int(of.GetScale()))
	case *arrow.StructType, *arrow.MapType:
		return types.JSONB, types.NoMod
	case arrow.ListLikeType:
		element, mod := sqlType(of.Elem())
		if element == nil {
			return nil, types.NoMod
		} else if element.Array == nil || element.Element != nil {
			return types.JSONB, types.NoMod
		}
		return element.Array, mod
	case *arrow.Uint64Type:
		return types.Numeric, types.NumericMod(len("18446744073709551615"), 0)
	}
	return scalarTypes[of.ID()], types.NoMod
}

var scalarTypes = map[arrow.Type]*types.Type{
	arrow.NULL: types.Text, arrow.BOOL: types.Bool,
	arrow.INT8: types.Int2, arrow.UINT8: types.Int2, arrow.INT16: types.Int2,
	arrow.UINT16: types.Int4, arrow.INT32: types.Int4, arrow.UINT32: types.Int8, arrow.INT64: types.Int8,
	arrow.FLOAT16: types.Float4, arrow.FLOAT32: types.Float4, arrow.FLOAT64: types.Float8,
	arrow.STRING: types.Text, arrow.LARGE_STRING: types.Text, arrow.STRING_VIEW: types.Text,
	arrow.BINARY: types.Bytea, arrow.LARGE_BINARY: types.Bytea, arrow.BINARY_VIEW: types.Bytea, arrow.FIXED_SIZE_BINARY: types.Bytea,
	arrow.DATE32: types.Date, arrow.DATE64: types.Date, arrow.TIME32: types.Time, arrow.TIME64: types.Time, arrow.TIMESTAMP: types.Timestamp,
	arrow.DURATION: types.Interval, arrow.INTERVAL_MONTHS: types.Interval, arrow.INTERVAL_DAY_TIME: types.Interval, arrow.INTERVAL_MONTH_DAY_NANO: types.Interval,
}

func unsupported(t arrow.DataType) error { return pgerror.Unsupported("the Arrow type %s", t) }

func inColumn(name string, err error) error {
	e := *pgerror.From(err)
	e.Message, e.Column = `column "`+name+`": `+e.Message, name
	return &e
}
