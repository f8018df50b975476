package arrowsql

import (
	"encoding/json"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// reader pushes one row of an Arrow array onto a flat vector.
type reader func(row int, out *vector.Vector) error

// FromRecord converts a valid record to some columns, by position, and passes it on in batches that last for one call.
// A value of another type than its column's is read from its text. Modifiers and domains' constraints are not applied.
func FromRecord(env *types.Env, record arrow.RecordBatch, columns []types.Field, emit func(*vector.Batch) error) (err error) {
	readers, batch := make([]reader, len(columns)), &vector.Batch{}
	for i, column := range columns {
		if readers[i], err = newReader(env, record.Column(i), column.Type.Base()); err != nil {
			return inColumn(column.Name, err)
		}
		batch.Columns = append(batch.Columns, vector.New(column.Type.Kind))
	}
	for first := 0; first < int(record.NumRows()); first += batch.Rows {
		for i, out := range batch.Columns {
			out.Reset(columns[i].Type.Kind)
		}
		// A dictionary may repeat a long value, so a batch grows in steps and ends early if it is large.
		for batch.Rows = 0; batch.Rows < vector.BatchRows && first+batch.Rows < int(record.NumRows()); {
			from := first + batch.Rows
			to, held := min(from+min(max(batch.Rows, 1), stepRows), int(record.NumRows())), batch.Size()
			for i, out := range batch.Columns {
				for row := from; row < to; row++ {
					if err := readers[i](row, out); err != nil {
						return inColumn(columns[i].Name, err)
					}
				}
			}
			if batch.Rows = to - first; batch.Size() > max(held, maxBatchBytes) {
				break
			}
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

const (
	stepRows      = 128
	maxBatchBytes = 16 << 20
)

func newReader(env *types.Env, a arrow.Array, t *types.Type) (reader, error) {
	read, err := newValueReader(env, a, t)
	if err != nil || a.NullN() == 0 || a.DataType().ID() == arrow.NULL {
		return read, err
	}
	return func(row int, out *vector.Vector) error {
		if a.IsNull(row) {
			out.PushNull()
			return nil
		}
		return read(row, out)
	}, nil
}

// newValueReader is for the rows that a's own bitmap does not mark as null.
func newValueReader(env *types.Env, a arrow.Array, t *types.Type) (reader, error) {
	isJSON := t == types.JSON || t == types.JSONB
	switch a := a.(type) {
	case *array.Null:
		return func(_ int, out *vector.Vector) error { out.PushNull(); return nil }, nil
	case array.ExtensionArray:
		return newValueReader(env, a.Storage(), t)
	case *array.Dictionary:
		read, err := newReader(env, a.Dictionary(), t)
		return func(row int, out *vector.Vector) error { return read(a.GetValueIndex(row), out) }, err
	case *array.RunEndEncoded:
		read, err := newReader(env, a.Values(), t)
		return func(row int, out *vector.Vector) error { return read(a.GetPhysicalIndex(row), out) }, err
	case *array.Struct:
		if t.Fields != nil {
			return newRecordReader(env, a, t)
		} else if isJSON {
			return newJSONReader(env, a, t), nil
		}
	case array.ListLike:
		if t.IsPlainArray() {
			return newListReader(env, a, t)
		} else if isJSON {
			return newJSONReader(env, a, t), nil
		}
	default:
		return newScalarReader(env, a, t)
	}
	return nil, pgerror.New(pgerror.DatatypeMismatch, "cannot convert the Arrow type %s to %s", a.DataType(), t)
}

func newScalarReader(env *types.Env, a arrow.Array, t *types.Type) (reader, error) {
	own, _ := sqlType(a.DataType())
	read := naturalReader(a)
	switch {
	case own == nil || read == nil:
		return nil, unsupported(a.DataType())
	case own == t, own == types.Text && t == types.Varchar:
		return read, nil
	case t.ParseText == nil:
		return nil, pgerror.New(pgerror.FeatureNotSupported, "cannot accept a value of type %s", t)
	}
	value := vector.New(own.Kind)
	var text []byte
	return func(row int, out *vector.Vector) error {
		value.Reset(own.Kind)
		if err := read(row, value); err != nil {
			return err
		} else if own == types.Bytea && t == types.UUID {
			if len(value.Bytes(0)) != uuidBytes {
				return pgerror.New(pgerror.InvalidBinaryRepresentation, "a uuid has %d bytes, not %d", uuidBytes, len(value.Bytes(0)))
			}
			return t.ParseBinary(env, value.Bytes(0), types.NoMod, out)
		}
		text = own.AppendText(env, text[:0], value, 0)
		return t.ParseText(env, text, types.NoMod, out)
	}, nil
}

func newListReader(env *types.Env, a array.ListLike, t *types.Type) (reader, error) {
	element := t.Element.Base()
	read, err := newReader(env, a.ListValues(), element)
	elements := vector.New(element.Kind)
	var value []byte
	return func(row int, out *vector.Vector) error {
		from, to := a.ValueOffsets(row)
		if to-from > types.MaxArrayElements {
			return types.ErrArrayTooLarge()
		}
		elements.Reset(element.Kind)
		for i := from; i < to; i++ {
			if err := read(int(i), elements); err != nil {
				return err
			} else if i%stepRows == 0 && elements.Size() > types.MaxValueBytes {
				return types.ErrArrayTooLarge()
			}
		}
		value = types.AppendList(value[:0], elements, 0, elements.Len())
		out.PushBytes(value)
		return nil
	}, err
}

// newRecordReader matches fields by name.
func newRecordReader(env *types.Env, a *array.Struct, t *types.Type) (_ reader, err error) {
	given, readers := a.DataType().(*arrow.StructType).Fields(), make([]reader, len(t.Fields))
	for i, field := range t.Fields {
		at := slices.IndexFunc(given, func(f arrow.Field) bool { return f.Name == field.Name })
		if at < 0 || len(given) != len(t.Fields) {
			return nil, pgerror.New(pgerror.DatatypeMismatch, "%s does not have the fields of %s", a.DataType(), t)
		} else if readers[i], err = newReader(env, a.Field(at), field.Type.Base()); err != nil {
			return nil, err
		}
	}
	fields := t.FieldVectors()
	var value []byte
	return func(row int, out *vector.Vector) error {
		for i, field := range fields {
			field.Reset(t.Fields[i].Type.Kind)
			if err := readers[i](row, field); err != nil {
				return err
			}
		}
		value = types.AppendRecord(value[:0], fields, 0)
		out.PushBytes(value)
		return nil
	}, nil
}

func newJSONReader(env *types.Env, a arrow.Array, t *types.Type) reader {
	return func(row int, out *vector.Vector) error {
		text, err := json.Marshal(a.GetOneForMarshal(row))
		if err != nil {
			return pgerror.New(pgerror.DataException, "cannot convert the value to JSON: %v", err)
		} else if err := types.CheckText(text); err != nil {
			return err
		}
		return t.ParseText(env, text, types.NoMod, out)
	}
}
