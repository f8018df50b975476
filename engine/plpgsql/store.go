package plpgsql

import (
	"slices"

	"pimento/engine/routine"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func bytesValue(data []byte) vector.Value { return vector.Value{Kind: vector.Bytes, Data: data} }

// recordCodec takes records apart and puts them together, in vectors that it reuses.
type recordCodec struct {
	vectors []*vector.Vector
	encoded []byte
}

func (c *recordCodec) empty(t *types.Type) []*vector.Vector {
	for len(c.vectors) < len(t.Fields) {
		c.vectors = append(c.vectors, &vector.Vector{})
	}
	for i, field := range t.Fields {
		c.vectors[i].Reset(field.Type.Kind)
	}
	return c.vectors[:len(t.Fields)]
}

// decode gives a NULL record NULL fields.
func (c *recordCodec) decode(record routine.Value) []*vector.Vector {
	vectors := c.empty(record.Type)
	types.DecodeRecord(record.Type, record.Data, vectors)
	return vectors
}

func (c *recordCodec) encode(t *types.Type, vectors []*vector.Vector) routine.Value {
	c.encoded = types.AppendRecord(c.encoded[:0], vectors, 0)
	return routine.Value{Value: bytesValue(slices.Clone(c.encoded)), Type: t}
}

func (c *recordCodec) field(record routine.Value, i int) routine.Value {
	if c.vectors == nil {
		c.vectors = []*vector.Vector{{}}
	}
	t, v := record.Type.Fields[i].Type, c.vectors[0]
	v.Reset(t.Kind)
	record.Type.PushField(record.Data, i, v)
	return routine.Value{Value: v.Get(0).Clone(), Type: t}
}

func (c *recordCodec) withField(record routine.Value, i int, value vector.Value) routine.Value {
	vectors := c.decode(record)
	vectors[i].Reset(record.Type.Fields[i].Type.Kind)
	vectors[i].PushValue(value)
	return c.encode(record.Type, vectors)
}

func (c *recordCodec) split(record routine.Value) []vector.Value {
	values := make([]vector.Value, len(record.Type.Fields))
	for i, v := range c.decode(record) {
		values[i] = v.Get(0).Clone()
	}
	return values
}

// join makes a record of values that have its fields' types. Those that are missing are NULL.
func (c *recordCodec) join(t *types.Type, values []vector.Value) routine.Value {
	vectors := c.empty(t)
	for i, v := range vectors {
		if i < len(values) {
			v.PushValue(values[i])
		} else {
			v.PushNull()
		}
	}
	return c.encode(t, vectors)
}

func (f *frame) get(v *variable) routine.Value {
	slot := &f.slots[v.slot]
	if slot.Type == nil {
		if slot.Type = v.typ; v.ofTrigger != nil {
			slot.Value = v.ofTrigger(f.call.Trigger)
		}
	}
	return *slot
}

// Variable implements routine.Frame.
func (f *frame) Variable(id int) (routine.Value, error) { return f.read(f.fn.placeOf(id)) }

func (f *frame) read(target place) (routine.Value, error) {
	if target.field == "" {
		return f.get(target.variable), nil
	}
	record, i, err := f.findField(target)
	if err != nil {
		return routine.Value{}, err
	}
	return f.fn.records.field(record, i), nil
}

func (f *frame) findField(target place) (record routine.Value, i int, err error) {
	if record = f.get(target.variable); record.Type == types.Record {
		return record, 0, pgerror.New(pgerror.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, target.name).
			WithDetail("The tuple structure of a not-yet-assigned record is indeterminate.")
	}
	if i = fieldIndex(record.Type, target.field); i < 0 {
		return record, 0, pgerror.New(pgerror.UndefinedColumn, `record "%s" has no field "%s"`, target.name, target.field)
	}
	return record, i, nil
}

func (f *frame) store(target place, v routine.Value) (err error) {
	if target.field != "" {
		return f.storeField(target, v)
	}
	if v.Type != target.typ || target.mod != types.NoMod {
		if v, err = f.convert(v, target.dataType); err != nil {
			return err
		}
	}
	if target.notNull && v.IsNull() {
		return pgerror.New(pgerror.NullValueNotAllowed, `null value cannot be assigned to variable "%s" declared NOT NULL`, target.name)
	}
	f.slots[target.slot] = v
	return nil
}

func (f *frame) storeField(target place, v routine.Value) error {
	record, i, err := f.findField(target)
	if err != nil {
		return err
	}
	if v, err = f.convert(v, fieldType(record.Type.Fields[i])); err != nil {
		return err
	}
	if record, err = f.inDomain(f.fn.records.withField(record, i, v.Value)); err == nil {
		f.slots[target.slot] = record
	}
	return err
}

func fieldType(field types.Field) dataType { return dataType{field.Type, field.Mod} }

// inDomain checks a record that has been put together, if its type is a domain.
func (f *frame) inDomain(record routine.Value) (_ routine.Value, err error) {
	if t := record.Type; t.Domain != nil {
		record.Value, err = f.host.Convert(routine.Value{Value: record.Value, Type: t.Base()}, t, types.NoMod)
	}
	return record, err
}

func (f *frame) convert(v routine.Value, to dataType) (_ routine.Value, err error) {
	switch {
	case v.Type == to.typ && to.mod == types.NoMod, to.typ == types.Record && v.Type.IsRecord():
		return v, nil
	case v.IsNull() && to.typ.Domain == nil:
		return routine.Value{Type: to.typ}, nil
	case v.IsNull():
		return routine.Value{Type: to.typ}, to.typ.CheckNull(f.host.Env())
	case to.typ == types.Record:
		return v, pgerror.New(pgerror.DatatypeMismatch, "cannot assign non-composite value to a record variable")
	case to.isRow() && v.Type.IsRecord():
		return f.reshape(v.Type.Fields, f.fn.records.split(v), to.typ)
	}
	v.Value, err = f.host.Convert(v, to.typ, to.mod)
	v.Type = to.typ
	return v, err
}

// column returns one value of a row, which is NULL if the row has too few.
func column(fields []types.Field, row []vector.Value, i int) routine.Value {
	if i >= len(row) {
		return routine.Value{Type: types.Unknown}
	}
	return routine.Value{Value: row[i], Type: fields[i].Type}
}

// reshape converts a row to a record type, by position.
func (f *frame) reshape(fields []types.Field, row []vector.Value, to *types.Type) (routine.Value, error) {
	values := make([]vector.Value, len(to.Fields))
	for i, field := range to.Fields {
		v := column(fields, row, i)
		if v.Type != field.Type || fields[i].Mod != field.Mod {
			var err error
			if v, err = f.convert(v, fieldType(field)); err != nil {
				return v, err
			}
		}
		values[i] = v.Value
	}
	return f.inDomain(f.fn.records.join(to, values))
}

// storeFields puts a row, which is nil if there is none, in a record variable or in some scalars.
func (f *frame) storeFields(into []place, shape *types.Type, row []vector.Value) error {
	target, width := into[0], len(into)
	if target.isWholeRow() {
		width = len(target.typ.Fields)
	}
	if row != nil && (target.typ != types.Record || target.field != "") {
		if err := f.checkWidth(len(row), width); err != nil {
			return err
		}
	}
	switch {
	case !target.isWholeRow():
		for i, target := range into {
			if err := f.store(target, column(shape.Fields, row, i)); err != nil {
				return err
			}
		}
		return nil
	case target.typ == types.Record:
		return f.store(target, f.fn.records.join(shape, row))
	}
	record, err := f.reshape(shape.Fields, row, target.typ)
	if err != nil {
		return err
	}
	return f.store(target, record)
}

// storeRow is storeFields for a row of a query.
func (f *frame) storeRow(into []place, fields []plan.Field, row []vector.Value) error {
	target := into[0]
	if len(into) == 1 && len(row) == 1 && !target.isWholeRow() {
		return f.store(target, routine.Value{Value: row[0], Type: fields[0].Type})
	}
	target.shape = shapeOf(fields, target.shape)
	return f.storeFields(into, target.shape, row)
}

// shapeOf returns the record type of a query's rows. It is quick if that is likely, which may be nil.
func shapeOf(fields []plan.Field, likely *types.Type) *types.Type {
	describe := func(field plan.Field) types.Field {
		return types.Field{Name: field.Name, Type: field.Type, Mod: field.Mod}
	}
	if likely != nil && slices.EqualFunc(fields, likely.Fields, func(a plan.Field, b types.Field) bool { return describe(a) == b }) {
		return likely
	}
	described := make([]types.Field, len(fields))
	for i, field := range fields {
		described[i] = describe(field)
	}
	return types.RecordOf(described)
}
