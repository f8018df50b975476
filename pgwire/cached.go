package pgwire

import (
	"encoding/binary"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"pimento/engine"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// encodedResult is a cached result as messages.
type encodedResult struct{ description, rows []byte }

// Form implements engine.Encoder. Text in another encoding is made anew each time.
func (r *results) Form() string {
	switch {
	case r.encoding().Converts():
		return ""
	case !slices.Contains(r.formats, pgproto3.BinaryFormat):
		return "pg text"
	case !slices.Contains(r.formats, pgproto3.TextFormat):
		return "pg binary"
	}
	name := append(make([]byte, 0, 32), "pg "...)
	for _, format := range r.formats {
		name = append(name, byte(format))
	}
	return string(name)
}

// Encode implements engine.Encoder.
func (r *results) Encode(fields []engine.Field, batches []*vector.Batch, env *types.Env) (form any, size int, err error) {
	encoders := make([]types.Encoder, len(fields))
	for i, field := range fields {
		encoders[i] = field.Type.Encoder(formatAt(r.formats, i) == pgproto3.BinaryFormat)
	}
	var rows []byte
	for _, batch := range batches {
		for row := range batch.Rows {
			lengthAt := len(rows) + 1
			rows = types.AppendTuple(env, append(rows, typeDataRow, 0, 0, 0, 0), encoders, batch, row)
			binary.BigEndian.PutUint32(rows[lengthAt:], uint32(len(rows)-lengthAt))
		}
	}
	description, err := r.describeFields(fields, r.formats).Encode(nil)
	return &encodedResult{description, rows}, cap(description) + cap(rows), err
}

// SendEncoded implements engine.Encoder.
func (r *results) SendEncoded(_ []engine.Field, form any) error {
	encoded := form.(*encodedResult)
	if r.describe {
		return r.out.sendMessages(encoded.description, encoded.rows)
	}
	return r.out.sendMessages(encoded.rows)
}
