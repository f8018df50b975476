package pgwire

import (
	"cmp"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"pimento/sql/charset"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// encoding returns the client's encoding. It may be called from any goroutine once the session has started.
func (c *connection) encoding() *charset.Encoding {
	if c.session == nil {
		return charset.UTF8
	}
	return c.session.ClientEncoding()
}

// fromClient turns the client's text into UTF-8.
func (c *connection) fromClient(text string) (string, error) {
	e := c.encoding()
	if !e.Converts() {
		return text, nil
	}
	decoded, err := e.Decode(nil, []byte(text))
	return string(decoded), err
}

// toClient converts a name or a message. A question mark stands for what the client's encoding lacks.
func toClient(e *charset.Encoding, text string) string {
	if !e.Converts() {
		return text
	}
	encoded, _ := e.Encode(nil, []byte(text))
	return string(encoded)
}

// report describes an error or a notice in the client's encoding.
func (c *connection) report(e *pgerror.Error) *pgproto3.ErrorResponse {
	r, encoding := errorResponse(e, c.sql), c.encoding()
	for _, text := range [...]*string{&r.Message, &r.Detail, &r.Hint, &r.Where, &r.SchemaName, &r.TableName, &r.ColumnName, &r.DataTypeName, &r.ConstraintName} {
		*text = toClient(encoding, *text)
	}
	return r
}

// isConverted reports whether a value is text throughout, and so follows the client's encoding.
func isConverted(t *types.Type, format int16, e *charset.Encoding) (bool, error) {
	isText := func(t *types.Type) bool {
		return t.Category == types.CategoryString || t.Category == types.CategoryEnum || slices.Contains([]string{"json", "jsonb", "jsonpath", "unknown"}, t.Name)
	}
	switch inner := cmp.Or(t.Element, t); {
	case !e.Converts():
		return false, nil
	case format == pgproto3.TextFormat || isText(t):
		return true, nil
	case isText(inner) || inner.Fields != nil:
		return false, pgerror.Unsupported("the binary format of type %s under client_encoding %s", t, e.Name)
	}
	return false, nil
}

// converting wraps an encoder of text. Its first failure is left in r.failure.
func (r *results) converting(encoder types.Encoder, e *charset.Encoding) types.Encoder {
	return func(env *types.Env, dst []byte, v *vector.Vector, row int) []byte {
		start := len(dst)
		dst = encoder(env, dst, v, row)
		dst, err := e.Encode(dst[:start], dst[start:])
		r.failure = cmp.Or(r.failure, err)
		return dst
	}
}

// convertedRows is Rows for converting encoders. It sends no row that has failed.
func (r *results) convertedRows(batch *vector.Batch) error {
	var tuple []byte
	for row := range batch.Rows {
		if tuple = types.AppendTuple(r.env, tuple[:0], r.encoders, batch, row); r.failure != nil {
			return r.failure
		}
		if err := r.out.sendEach(typeDataRow, 1, func(dst []byte, _ int) []byte { return append(dst, tuple...) }); err != nil {
			return err
		}
	}
	return nil
}
