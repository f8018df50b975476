package copyformat

import (
	"slices"
	"strings"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// encoder turns rows into bytes, on one goroutine.
type encoder struct {
	env        *types.Env
	options    *Options
	columns    []Column
	encoders   []types.Encoder
	forceQuote []bool
	// special marks the bytes that text escapes, or that make CSV quote.
	special [256]bool

	// data holds the rows not yet written, and ends says where each ends.
	data    []byte
	ends    []int
	scratch []byte
}

func newEncoder(env *types.Env, options *Options, columns []Column) *encoder {
	e := &encoder{env: env, options: options, columns: columns}
	for _, c := range columns {
		e.encoders = append(e.encoders, c.Type.Encoder(options.Format == Binary))
		e.forceQuote = append(e.forceQuote, options.forceQuoteAll || slices.Contains(options.forceQuote, c.Name))
	}
	special := []byte(escapedControls + `\`)
	if options.Format == CSV {
		special = []byte{options.quote, '\n', '\r'}
	}
	for _, c := range append(special, options.delimiter) {
		e.special[c] = true
	}
	return e
}

func (e *encoder) addHeader() error {
	start := len(e.data)
	for i, column := range e.columns {
		if i > 0 {
			e.data = append(e.data, e.options.delimiter)
		}
		e.data = e.protect(append(e.data, column.Name...), len(e.data), false)
	}
	return e.endLine(start)
}

func (e *encoder) addRows(b *vector.Batch, from, to int) (err error) {
	for row := from; row < to && err == nil; row++ {
		if start := len(e.data); e.options.Format == Binary {
			e.data = types.AppendTuple(e.env, e.data, e.encoders, b, row)
			e.ends = append(e.ends, len(e.data))
		} else {
			e.data = e.appendFields(e.data, b, row)
			err = e.endLine(start)
		}
	}
	return err
}

func (e *encoder) appendFields(dst []byte, b *vector.Batch, row int) []byte {
	for i, form := range e.encoders {
		if i > 0 {
			dst = append(dst, e.options.delimiter)
		}
		if v := b.Columns[i]; v.IsNull(row) {
			dst = append(dst, e.options.null...)
		} else {
			dst = e.protect(form.Append(e.env, dst, v, row), len(dst), e.forceQuote[i])
		}
	}
	return dst
}

func (e *encoder) endLine(start int) error {
	if e.options.charset.Converts() {
		line, err := e.options.charset.Encode(e.data[start:start], e.data[start:])
		if err != nil {
			return err
		}
		e.data = e.data[:start+len(line)]
	}
	e.data = append(e.data, '\n')
	e.ends = append(e.ends, len(e.data))
	return nil
}

// protect quotes or escapes the value at dst[start:], if it needs that.
func (e *encoder) protect(dst []byte, start int, forceQuote bool) []byte {
	o, value := e.options, dst[start:]
	needed := o.Format == CSV && (forceQuote || string(value) == o.null || len(e.columns) == 1 && string(value) == `\.`)
	for i := 0; i < len(value) && !needed; i++ {
		needed = e.special[value[i]]
	}
	if !needed {
		return dst
	}
	e.scratch, dst = append(e.scratch[:0], value...), dst[:start]
	if o.Format == CSV {
		dst = append(dst, o.quote)
		for _, c := range e.scratch {
			if c == o.quote || c == o.escape {
				dst = append(dst, o.escape)
			}
			dst = append(dst, c)
		}
		return append(dst, o.quote)
	}
	for _, c := range e.scratch {
		if e.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(escapedControls, c); i >= 0 {
				c = escapeLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
