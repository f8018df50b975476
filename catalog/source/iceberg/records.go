package iceberg

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// converter appends SQL values to Arrow's builders. It undoes what the Parquet reader does to nested values.
type converter struct {
	env *types.Env
	// oversized has the IDs of the fields that have had a value too long for Parquet's statistics.
	oversized map[int]bool
}

func (c *converter) appendValue(b array.Builder, field iceberg.NestedField, v vector.Value) error {
	if v.IsNull() && field.Required {
		return pgerror.New(pgerror.NotNullViolation, `null value in the required field "%s" violates not-null constraint`, field.Name)
	} else if v.IsNull() {
		b.AppendNull()
		return nil
	} else if !isNested(field.Type) {
		return c.appendScalar(b, field, v)
	}
	t := sqlType(field.Type).Type
	if t == types.JSONB {
		return c.appendJSONText(b, field, t.Text(c.env, v))
	}
	elements, list, element := vector.New(t.Element.Kind), b.(*array.ListBuilder), field.Type.(*iceberg.ListType).ElementField()
	if dims := t.PushElements(nil, v.Data, elements); len(dims) > 1 || len(dims) == 1 && dims[0].Lower != 1 {
		return pgerror.New(pgerror.DataException, "an Iceberg list cannot hold an array with the bounds %s", types.AppendDims(nil, dims))
	}
	list.Append(true)
	for i := range elements.Len() {
		if err := c.appendValue(list.ValueBuilder(), element, elements.Get(i)); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) appendScalar(b array.Builder, field iceberg.NestedField, v vector.Value) error {
	if int64(len(v.Data)) > parquet.DefaultMaxStatsSize {
		c.oversized[field.ID] = true
	}
	literal, err := literalOf(field.Type, v)
	switch x := literal.(type) {
	case iceberg.BoolLiteral:
		b.(*array.BooleanBuilder).Append(bool(x))
	case iceberg.Int32Literal:
		b.(*array.Int32Builder).Append(int32(x))
	case iceberg.Int64Literal:
		b.(*array.Int64Builder).Append(int64(x))
	case iceberg.Float32Literal:
		b.(*array.Float32Builder).Append(float32(x))
	case iceberg.Float64Literal:
		b.(*array.Float64Builder).Append(float64(x))
	case iceberg.DecimalLiteral:
		b.(*array.Decimal128Builder).Append(x.Val)
	case iceberg.DateLiteral:
		b.(*array.Date32Builder).Append(arrow.Date32(x))
	case iceberg.TimeLiteral:
		b.(*array.Time64Builder).Append(arrow.Time64(x))
	case iceberg.TimestampLiteral:
		b.(*array.TimestampBuilder).Append(arrow.Timestamp(x))
	case iceberg.TimestampNsLiteral:
		b.(*array.TimestampBuilder).Append(arrow.Timestamp(x))
	case iceberg.StringLiteral:
		b.(*array.StringBuilder).Append(string(x))
	case iceberg.BinaryLiteral:
		b.(interface{ Append([]byte) }).Append(x)
	case iceberg.UUIDLiteral:
		b.(*extensions.UUIDBuilder).Append(uuid.UUID(x))
	}
	return err
}

func (c *converter) appendJSONText(b array.Builder, field iceberg.NestedField, text string) error {
	var document any
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.UseNumber(); decoder.Decode(&document) != nil {
		return errShape(field)
	}
	return c.appendJSON(b, field, document)
}

func errShape(field iceberg.NestedField) error {
	return pgerror.New(pgerror.DatatypeMismatch, `the JSON of "%s" does not fit the Iceberg type %s`, field.Name, field.Type)
}

func (c *converter) appendJSON(b array.Builder, field iceberg.NestedField, document any) error {
	var text string
	switch x := document.(type) {
	case nil:
		return c.appendValue(b, field, vector.Value{})
	case []any:
		return c.appendList(b, field, x)
	case map[string]any:
		if t, isMap := field.Type.(*iceberg.MapType); isMap {
			return c.appendMap(b.(*array.MapBuilder), t, x)
		}
		return c.appendStruct(b, field, x)
	case bool:
		text = strconv.FormatBool(x)
	case json.Number:
		text = string(x)
	case string:
		text = x
	}
	if isNested(field.Type) {
		return errShape(field)
	}
	value, err := parseValue(c.env, field.Type, text)
	if err != nil {
		return err
	}
	return c.appendScalar(b, field, value)
}

func (c *converter) appendList(b array.Builder, field iceberg.NestedField, elements []any) error {
	t, ok := field.Type.(*iceberg.ListType)
	if !ok {
		return errShape(field)
	}
	list := b.(*array.ListBuilder)
	list.Append(true)
	for _, element := range elements {
		if err := c.appendJSON(list.ValueBuilder(), t.ElementField(), element); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) appendMap(b *array.MapBuilder, t *iceberg.MapType, entries map[string]any) (err error) {
	b.Append(true)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if isNested(t.KeyType) {
			err = c.appendJSONText(b.KeyBuilder(), t.KeyField(), key)
		} else {
			err = c.appendJSON(b.KeyBuilder(), t.KeyField(), key)
		}
		if err != nil {
			return err
		} else if err := c.appendJSON(b.ItemBuilder(), t.ValueField(), entries[key]); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) appendStruct(b array.Builder, field iceberg.NestedField, members map[string]any) error {
	t, ok := field.Type.(*iceberg.StructType)
	if !ok {
		return errShape(field)
	}
	builder := b.(*array.StructBuilder)
	builder.Append(true)
	for i, member := range t.FieldList {
		if _, isGiven := members[member.Name]; !isGiven && member.WriteDefault != nil {
			return pgerror.Unsupported(`the default of the nested field "%s"`, member.Name)
		} else if err := c.appendJSON(builder.FieldBuilder(i), member, members[member.Name]); err != nil {
			return err
		}
		delete(members, member.Name)
	}
	if len(members) > 0 {
		return pgerror.New(pgerror.DatatypeMismatch, `the struct "%s" has no field "%s"`, field.Name, slices.Min(slices.Collect(maps.Keys(members))))
	}
	return nil
}
