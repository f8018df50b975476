package pgwire

import (
	"github.com/jackc/pgproto3/v2"

	"pimento/engine"
	"pimento/sql/charset"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const typeDataRow = 'D'

// results implements engine.Results. A connection reuses one for every statement.
type results struct {
	out     *output
	formats []int16
	// describe is set in the simple protocol, where rows come with their description.
	describe bool
	encoding func() *charset.Encoding
	// converts is set if some encoders come from converting, and failure is their first error.
	converts bool
	failure  error

	env         *types.Env
	encoders    []types.Encoder
	description pgproto3.RowDescription
	completion  pgproto3.CommandComplete
}

// formatAt reads a list of format codes: none means text, and one applies to all.
func formatAt(formats []int16, i int) int16 {
	switch {
	case len(formats) == 1:
		return formats[0]
	case i < len(formats):
		return formats[i]
	}
	return pgproto3.TextFormat
}

func (r *results) sendDescription(fields []engine.Field, formats []int16) {
	r.out.send(r.describeFields(fields, formats))
}

func (r *results) describeFields(fields []engine.Field, formats []int16) *pgproto3.RowDescription {
	encoding := r.encoding()
	r.description.Fields = vector.Resize(r.description.Fields, len(fields))
	for i, field := range fields {
		described := &r.description.Fields[i]
		*described = pgproto3.FieldDescription{
			Name: append(described.Name[:0], toClient(encoding, field.Name)...), TableOID: uint32(field.Table), TableAttributeNumber: uint16(field.Number),
			DataTypeOID: field.Type.OID, DataTypeSize: field.Type.Size, TypeModifier: field.Mod, Format: formatAt(formats, i),
		}
	}
	return &r.description
}

// PreferBinary implements engine.FormattedResults. In the extended protocol, Bind has chosen.
func (r *results) PreferBinary() {
	if r.describe {
		r.formats = []int16{pgproto3.BinaryFormat}
	}
}

func (r *results) Start(fields []engine.Field, env *types.Env) error {
	r.env, r.encoders = env, r.encoders[:0]
	encoding := r.encoding()
	r.converts, r.failure = encoding.Converts(), nil
	for i, field := range fields {
		format := formatAt(r.formats, i)
		encoder := field.Type.Encoder(format == pgproto3.BinaryFormat)
		if converted, err := isConverted(field.Type, format, encoding); err != nil {
			return err
		} else if converted {
			encoder = r.converting(encoder, encoding)
		}
		r.encoders = append(r.encoders, encoder)
	}
	if r.describe {
		r.sendDescription(fields, r.formats)
	}
	return nil
}

func (r *results) Rows(batch *vector.Batch) error {
	if r.converts {
		return r.convertedRows(batch)
	}
	return r.out.sendEach(typeDataRow, batch.Rows, func(dst []byte, row int) []byte {
		return types.AppendTuple(r.env, dst, r.encoders, batch, row)
	})
}

func (r *results) Complete(tag string) error {
	r.formats = nil
	r.completion.CommandTag = append(r.completion.CommandTag[:0], tag...)
	r.out.send(&r.completion)
	return nil
}

func (r *results) Empty() error {
	r.out.send(&pgproto3.EmptyQueryResponse{})
	return nil
}
