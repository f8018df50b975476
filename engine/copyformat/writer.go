package copyformat

import (
	"io"
	"slices"
	"strings"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// Writer encodes rows, with one Write for each, as clients expect of CopyData
// messages. It is not safe for concurrent use.
type Writer struct {
	env        *types.Env
	options    *Options
	columns    []Column
	encoders   []types.Encoder
	forceQuote []bool
	// special marks the bytes that text escapes, or that make CSV quote.
	special [256]bool
	out     io.Writer
	// line holds what is not yet written.
	line, scratch []byte
}

// NewWriter returns a Writer of batches that have the given columns.
func NewWriter(env *types.Env, options *Options, columns []Column, out io.Writer) *Writer {
	w := &Writer{env: env, options: options, columns: columns, out: out}
	for _, c := range columns {
		w.encoders = append(w.encoders, c.Type.Encoder(options.Format == Binary))
		w.forceQuote = append(w.forceQuote, options.forceQuoteAll || slices.Contains(options.forceQuote, c.Name))
	}
	special := []byte(escapedControls + `\`)
	if options.Format == CSV {
		special = []byte{options.quote, '\n', '\r'}
	}
	for _, c := range append(special, options.delimiter) {
		w.special[c] = true
	}
	return w
}

// Start precedes the rows.
func (w *Writer) Start() error {
	if w.options.Format == Binary {
		// There are no flags and no extension. The header goes out with what follows it.
		w.line = append([]byte(binarySignature), 0, 0, 0, 0, 0, 0, 0, 0)
	}
	if w.options.header == noHeader {
		return nil
	}
	for i, column := range w.columns {
		if i > 0 {
			w.line = append(w.line, w.options.delimiter)
		}
		w.line = w.protect(append(w.line, column.Name...), len(w.line), false)
	}
	return w.endLine()
}

// WriteRows takes a batch with vectors of any shape.
func (w *Writer) WriteRows(b *vector.Batch) (err error) {
	for row := 0; row < b.Rows && err == nil; row++ {
		if w.options.Format == Binary {
			w.line = types.AppendTuple(w.env, w.line, w.encoders, b, row)
			err = w.write()
		} else {
			w.line = w.appendFields(w.line, b, row)
			err = w.endLine()
		}
	}
	return err
}

// Finish follows the rows.
func (w *Writer) Finish() error {
	if w.options.Format != Binary {
		return nil
	}
	w.line = append(w.line, 0xff, 0xff)
	return w.write()
}

func (w *Writer) appendFields(dst []byte, b *vector.Batch, row int) []byte {
	for i, encoder := range w.encoders {
		if i > 0 {
			dst = append(dst, w.options.delimiter)
		}
		if v := b.Columns[i]; v.IsNull(row) {
			dst = append(dst, w.options.null...)
		} else {
			dst = w.protect(encoder.Append(w.env, dst, v, row), len(dst), w.forceQuote[i])
		}
	}
	return dst
}

func (w *Writer) endLine() (err error) {
	if w.options.charset != nil {
		if w.line, err = w.options.charset.encode(w.line); err != nil {
			return err
		}
	}
	w.line = append(w.line, '\n')
	return w.write()
}

func (w *Writer) write() error {
	_, err := w.out.Write(w.line)
	w.line = w.line[:0]
	return err
}

// protect quotes or escapes the value at dst[start:], if it needs that.
func (w *Writer) protect(dst []byte, start int, forceQuote bool) []byte {
	o, value := w.options, dst[start:]
	needed := o.Format == CSV && (forceQuote || string(value) == o.null || len(w.columns) == 1 && string(value) == `\.`)
	for i := 0; i < len(value) && !needed; i++ {
		needed = w.special[value[i]]
	}
	if !needed {
		return dst
	}
	w.scratch, dst = append(w.scratch[:0], value...), dst[:start]
	if o.Format == CSV {
		dst = append(dst, o.quote)
		for _, c := range w.scratch {
			if c == o.quote || c == o.escape {
				dst = append(dst, o.escape)
			}
			dst = append(dst, c)
		}
		return append(dst, o.quote)
	}
	for _, c := range w.scratch {
		if w.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(escapedControls, c); i >= 0 {
				c = escapeLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
