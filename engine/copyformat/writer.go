package copyformat

import (
	"slices"
	"strings"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// Writer encodes rows. It is not safe for concurrent use.
type Writer struct {
	env        *types.Env
	options    *Options
	columns    []Column
	encoders   []types.Encoder
	forceQuote []bool
	// special marks the bytes that text escapes, or that make CSV quote.
	special [256]bool
	scratch []byte
}

// NewWriter returns a Writer of batches that have the given columns.
func NewWriter(env *types.Env, options *Options, columns []Column) *Writer {
	w := &Writer{env: env, options: options, columns: columns}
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

// AppendHeader appends what comes before the first row, if anything does.
func (w *Writer) AppendHeader(dst []byte) ([]byte, error) {
	if w.options.Format == Binary {
		return append(append(dst, binarySignature...), 0, 0, 0, 0, 0, 0, 0, 0), nil // no flags, no extension
	}
	if w.options.header == noHeader {
		return dst, nil
	}
	lineStart := len(dst)
	for i, column := range w.columns {
		if i > 0 {
			dst = append(dst, w.options.delimiter)
		}
		dst = w.protect(append(dst, column.Name...), len(dst), false)
	}
	return w.endLine(dst, lineStart)
}

// AppendTrailer appends what comes after the last row, if anything does.
func (w *Writer) AppendTrailer(dst []byte) []byte {
	if w.options.Format == Binary {
		return append(dst, 0xff, 0xff)
	}
	return dst
}

// AppendRow appends one row of b.
func (w *Writer) AppendRow(dst []byte, b *vector.Batch, row int) ([]byte, error) {
	if w.options.Format == Binary {
		return types.AppendTuple(w.env, dst, w.encoders, b, row), nil
	}
	lineStart := len(dst)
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
	return w.endLine(dst, lineStart)
}

func (w *Writer) endLine(dst []byte, lineStart int) ([]byte, error) {
	if w.options.charset != nil {
		line, err := w.options.charset.encode(dst[lineStart:])
		if err != nil {
			return dst[:lineStart], err
		}
		dst = dst[:lineStart+len(line)]
	}
	return append(dst, '\n'), nil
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
