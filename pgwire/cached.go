package pgwire

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"pimento/engine"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// encodedResult is a cached result as messages.
type encodedResult struct {
	description, rows []byte
	// cuts has the place in rows of each batch but the first.
	cuts []int
}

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
	var cuts []int
	for i, batch := range batches {
		if i > 0 {
			cuts = append(cuts, len(rows))
		}
		for row := range batch.Rows {
			lengthAt := len(rows) + 1
			rows = types.AppendTuple(env, append(rows, typeDataRow, 0, 0, 0, 0), encoders, batch, row)
			binary.BigEndian.PutUint32(rows[lengthAt:], uint32(len(rows)-lengthAt))
		}
	}
	description, err := r.describeFields(fields, r.formats).Encode(nil)
	return &encodedResult{description, rows, cuts}, cap(description) + cap(rows) + 8*cap(cuts), err
}

// SendEncoded implements engine.Encoder.
func (r *results) SendEncoded(_ []engine.Field, form any) error {
	return r.SendEncodedUntil(context.Background(), form)
}

// SendEncodedUntil implements engine.PartEncoder.
func (r *results) SendEncodedUntil(ctx context.Context, form any) error {
	encoded := form.(*encodedResult)
	var description []byte
	if r.describe {
		description = encoded.description
	}
	start := 0
	for _, end := range encoded.cuts {
		if err := r.out.sendMessages(description, encoded.rows[start:end]); err != nil {
			return err
		} else if err := ctx.Err(); err != nil {
			return err
		}
		description, start = nil, end
	}
	return r.out.sendMessages(description, encoded.rows[start:])
}
