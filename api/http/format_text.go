package http

import (
	"bytes"
	"strings"

	"github.com/mattn/go-runewidth"

	"pimento/engine"
	"pimento/sql/function/builtin/jsonfn"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// cells gives the values of a result as text.
type cells struct {
	env      *types.Env
	encoders []types.Encoder
	text     []byte
}

func newCells(fields []engine.Field, env *types.Env) cells {
	c := cells{env: env}
	for _, field := range fields {
		c.encoders = append(c.encoders, jsonfn.TextEncoder(env, field.Type))
	}
	return c
}

// at returns text that is valid until the next call.
func (c *cells) at(batch *vector.Batch, column, row int) (text []byte, isNull bool) {
	if batch.Columns[column].IsNull(row) {
		return nil, true
	}
	c.text = c.encoders[column].Append(c.env, c.text[:0], batch.Columns[column], row)
	return c.text, false
}

// csvWriter writes a line of names and a line for each row. NULL is empty, and an empty text is quoted.
type csvWriter struct{ cells }

func (c *csvWriter) start(dst []byte, fields []engine.Field, env *types.Env) []byte {
	c.cells = newCells(fields, env)
	for i, field := range fields {
		dst = appendCSV(appendComma(dst, i > 0), []byte(field.Name))
	}
	return c.endLine(dst)
}

func (c *csvWriter) row(dst []byte, batch *vector.Batch, row int) []byte {
	for i := range c.encoders {
		dst = appendComma(dst, i > 0)
		// Readers skip a blank line, so a NULL that is a whole row is quoted too.
		if text, isNull := c.at(batch, i, row); !isNull || len(c.encoders) == 1 {
			dst = appendCSV(dst, text)
		}
	}
	return c.endLine(dst)
}

func (c *csvWriter) endLine(dst []byte) []byte {
	if len(c.encoders) == 0 {
		return dst
	}
	return append(dst, '\n')
}

func (*csvWriter) end(dst []byte) []byte { return dst }

func appendCSV(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, ",\"\r\n") {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if dst = append(dst, c); c == '"' {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

const (
	// measuredBytes is how much of a result decides the widths of a table, with cellOverhead for each value.
	measuredBytes = 512 << 10
	cellOverhead  = 16
	// maxColumnWidth keeps one long value from padding all others.
	maxColumnWidth = 200
)

// tableWriter draws a table in ASCII. A value that is wider than its column sticks out.
type tableWriter struct {
	cells
	widths []int
	// held has the names and the first rows, until widths is settled.
	held      [][]string
	heldBytes int
}

func (t *tableWriter) start(dst []byte, fields []engine.Field, env *types.Env) []byte {
	t.cells, t.widths = newCells(fields, env), make([]int, len(fields))
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	t.hold(names)
	return dst
}

func (t *tableWriter) hold(values []string) {
	t.held, t.heldBytes = append(t.held, values), t.heldBytes+cellOverhead
	for i, value := range values {
		t.heldBytes += len(value) + cellOverhead
		for line := range strings.SplitSeq(value, "\n") {
			t.widths[i] = min(max(t.widths[i], displayWidth(line)), maxColumnWidth)
		}
	}
}

func (t *tableWriter) row(dst []byte, batch *vector.Batch, row int) []byte {
	values := make([]string, len(t.widths))
	for i := range values {
		text, _ := t.at(batch, i, row)
		values[i] = string(text)
	}
	if t.held == nil {
		return t.appendRow(dst, values)
	} else if t.hold(values); t.heldBytes > measuredBytes {
		return t.release(dst)
	}
	return dst
}

func (t *tableWriter) release(dst []byte) []byte {
	dst = t.appendRule(t.appendRow(t.appendRule(dst), t.held[0]))
	for _, values := range t.held[1:] {
		dst = t.appendRow(dst, values)
	}
	t.held = nil
	return dst
}

func (t *tableWriter) end(dst []byte) []byte {
	if len(t.widths) == 0 {
		return dst
	} else if t.held != nil {
		dst = t.release(dst)
	}
	return t.appendRule(dst)
}

func (t *tableWriter) appendRule(dst []byte) []byte {
	for _, columns := range t.widths {
		dst = appendRepeated(append(dst, '+'), '-', columns+2)
	}
	return append(dst, "+\n"...)
}

// appendRow uses up values.
func (t *tableWriter) appendRow(dst []byte, values []string) []byte {
	for hasMore := len(values) > 0; hasMore; dst = append(dst, "|\n"...) {
		hasMore = false
		for i, value := range values {
			line, rest, isCut := strings.Cut(value, "\n")
			values[i], hasMore = rest, hasMore || isCut
			dst = appendRepeated(append(append(dst, "| "...), line...), ' ', max(t.widths[i]-displayWidth(line), 0)+1)
		}
	}
	return dst
}

func appendRepeated(dst []byte, c byte, count int) []byte {
	for range count {
		dst = append(dst, c)
	}
	return dst
}

// displayWidth is in the columns of a terminal, whatever the server's locale.
var displayWidth = (&runewidth.Condition{StrictEmojiNeutral: true}).StringWidth
