package bigquery

import (
	"slices"

	"cloud.google.com/go/bigquery"

	"pimento/catalog/source/columnar"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// batchBytes ends a batch of long rows early.
const batchBytes = 4 << 20

// asText returns a schema under which the client passes on each value as the API has written it. Its own conversions
// lose the sign of an interval such as -0-3, take a fraction of a second through a float, and fail on a range in a struct.
func asText(schema bigquery.Schema) (plain bigquery.Schema) {
	for _, field := range schema {
		own := &bigquery.FieldSchema{Name: field.Name, Repeated: field.Repeated, Type: bigquery.StringFieldType}
		if field.Type == bigquery.RecordFieldType {
			own.Type, own.Schema = field.Type, asText(field.Schema)
		}
		plain = append(plain, own)
	}
	return plain
}

// isReadAs reports whether a field of a result has the type that was expected.
func isReadAs(got, wanted *bigquery.FieldSchema) bool {
	return got.Type == wanted.Type && got.Repeated == wanted.Repeated && scalarOf(got).local == scalarOf(wanted).local && foreignType(got) == "" &&
		slices.EqualFunc(got.Schema, wanted.Schema, func(a, b *bigquery.FieldSchema) bool { return a.Name == b.Name && isReadAs(a, b) })
}

// decoder gathers rows, which were read under asText, into a batch.
type decoder struct {
	outputs []output
	batch   *vector.Batch
	env     *types.Env
	json    *columnar.JSON
	// parts has the elements of an array, or one scalar of a struct.
	parts vector.Vector
}

func newDecoder(outputs []output) *decoder {
	kinds := make([]vector.Kind, len(outputs))
	for i, o := range outputs {
		kinds[i] = o.Type.Kind
	}
	return &decoder{outputs: outputs, batch: vector.NewBatch(kinds), env: types.DefaultEnv(), json: columnar.NewJSON()}
}

func (d *decoder) add(row []bigquery.Value, emit func(*vector.Batch) error) error {
	for i, o := range d.outputs {
		if err := d.push(o.field, row[i], d.batch.Columns[i]); err != nil {
			code := pgerror.From(err).Code
			if code == pgerror.InternalError {
				code = pgerror.FdwError
			}
			return pgerror.New(code, `cannot read a value of BigQuery's column "%s": %v`, o.Name, err)
		}
	}
	if d.batch.Rows++; d.batch.Rows == vector.BatchRows || d.batch.Rows%16 == 0 && d.batch.Size() > batchBytes {
		return d.flush(emit)
	}
	return nil
}

func (d *decoder) flush(emit func(*vector.Batch) error) error {
	defer d.batch.Reset()
	return emit(d.batch)
}

func (d *decoder) push(field *bigquery.FieldSchema, value bigquery.Value, out *vector.Vector) error {
	if value != nil && field.Type == bigquery.RecordFieldType {
		if err := d.appendJSON(field, field.Repeated, value); err != nil {
			return err
		}
		return d.json.Push(types.JSONB, out)
	} else if value == nil || !field.Repeated {
		return d.pushScalar(field, value, out)
	}
	elements, ok := value.([]bigquery.Value)
	if !ok {
		return errForm
	}
	d.parts.Reset(scalarOf(field).local.Kind)
	for _, element := range elements {
		if err := d.pushScalar(field, element, &d.parts); err != nil {
			return err
		}
	}
	out.PushOwned(types.AppendList(nil, &d.parts, 0, len(elements)))
	return nil
}

func (d *decoder) pushScalar(field *bigquery.FieldSchema, value bigquery.Value, out *vector.Vector) (err error) {
	if value == nil {
		out.PushNull()
		return nil
	}
	text, ok := value.(string)
	if !ok {
		return errForm
	}
	s := scalarOf(field)
	if s.rewrite != nil {
		if text, err = s.rewrite(text); err != nil {
			return err
		}
	}
	data := []byte(text)
	if err := types.CheckText(data); err != nil {
		return err
	}
	return s.local.ParseText(d.env, data, modOf(field), out)
}

func (d *decoder) appendJSON(field *bigquery.FieldSchema, isList bool, value bigquery.Value) error {
	parts, hasParts := value.([]bigquery.Value)
	switch {
	case value == nil:
		d.json.Add("null")
	case isList && hasParts:
		d.json.Add("[")
		for _, element := range parts {
			d.json.Separate()
			if err := d.appendJSON(field, false, element); err != nil {
				return err
			}
		}
		d.json.Add("]")
	case field.Type == bigquery.RecordFieldType && hasParts && len(parts) == len(field.Schema):
		d.json.Add("{")
		for i, member := range field.Schema {
			d.json.Name(member.Name)
			if err := d.appendJSON(member, member.Repeated, parts[i]); err != nil {
				return err
			}
		}
		d.json.Add("}")
	case isList || field.Type == bigquery.RecordFieldType:
		return errForm
	default:
		local := scalarOf(field).local
		d.parts.Reset(local.Kind)
		if err := d.pushScalar(field, value, &d.parts); err != nil {
			return err
		}
		d.json.Scalar(local, &d.parts, 0)
	}
	return nil
}
