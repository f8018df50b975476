package client

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"
)

// field is a column of a result.
type field struct {
	name     string
	oid      uint32
	isBinary bool
}

func isNumber(oid uint32) bool {
	return slices.Contains([]uint32{pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID, pgtype.OIDOID}, oid)
}

// printer writes one result. A value is nil for NULL. The writer keeps any error until it is flushed.
type printer interface {
	row(values [][]byte)
	// end is not called for a result that fails.
	end()
}

var formats = map[string]func(*bufio.Writer, []field) printer{"table": newTable, "csv": newCSV, "json": newJSON}

func checkFormat(name string) error {
	if formats[name] == nil {
		return fmt.Errorf("%q is not table, csv or json", name)
	}
	return nil
}

// csvPrinter quotes as COPY does, and so unlike encoding/csv can tell NULL from an empty string.
type csvPrinter struct {
	out *bufio.Writer
	// header is nil once it has been written.
	header [][]byte
}

func newCSV(out *bufio.Writer, fields []field) printer {
	p := &csvPrinter{out: out}
	for _, f := range fields {
		p.header = append(p.header, []byte(f.name))
	}
	return p
}

func (p *csvPrinter) row(values [][]byte) {
	p.end()
	line := p.out.AvailableBuffer()
	for i, value := range values {
		if i > 0 {
			line = append(line, ',')
		}
		if value != nil && (len(value) == 0 || bytes.ContainsAny(value, ",\"\r\n") || string(value) == `\.`) {
			value = slices.Concat([]byte(`"`), bytes.ReplaceAll(value, []byte(`"`), []byte(`""`)), []byte(`"`))
		}
		line = append(line, value...)
	}
	_, _ = p.out.Write(append(line, '\n'))
}

func (p *csvPrinter) end() {
	if header := p.header; header != nil {
		p.header = nil
		p.row(header)
	}
}

// jsonPrinter writes an array of objects, one to a line.
type jsonPrinter struct {
	out     *bufio.Writer
	fields  []field
	keys    []string
	types   *pgtype.Map
	hasRows bool
	line    bytes.Buffer
	strings *json.Encoder
}

func newJSON(out *bufio.Writer, fields []field) printer {
	p := &jsonPrinter{out: out, fields: fields, types: pgtype.NewMap()}
	p.strings = json.NewEncoder(&p.line)
	p.strings.SetEscapeHTML(false)
	names, taken := map[string]bool{}, map[string]bool{}
	for _, f := range fields {
		names[f.name] = true
	}
	for _, f := range fields {
		key := f.name // readers would keep only one of the values of a repeated key
		for n := 2; taken[key] || key != f.name && names[key]; n++ {
			key = fmt.Sprint(f.name, "_", n)
		}
		p.keys, taken[key] = append(p.keys, key), true
	}
	return p
}

func (p *jsonPrinter) row(values [][]byte) {
	if p.line.Reset(); p.hasRows {
		p.line.WriteString(",\n{")
	} else {
		p.line.WriteString("[{")
	}
	for i, value := range values {
		if i > 0 {
			p.line.WriteByte(',')
		}
		p.text(p.keys[i])
		p.line.WriteByte(':')
		if p.fields[i].isBinary {
			p.value(pgtype.TextOID, value)
		} else {
			p.value(p.fields[i].oid, value)
		}
	}
	p.line.WriteByte('}')
	_, _ = p.out.Write(p.line.Bytes())
	p.hasRows = true
}

func (p *jsonPrinter) end() {
	if !p.hasRows {
		_ = p.out.WriteByte('[')
	}
	_, _ = p.out.WriteString("]\n")
}

func (p *jsonPrinter) text(s string) {
	_ = p.strings.Encode(s) // a string cannot fail
	p.line.Truncate(p.line.Len() - len("\n"))
}

func (p *jsonPrinter) value(oid uint32, value []byte) {
	switch {
	case value == nil:
		p.line.WriteString("null")
	case oid == pgtype.BoolOID:
		fmt.Fprint(&p.line, string(value) == "t")
	case (isNumber(oid) || oid == pgtype.JSONOID || oid == pgtype.JSONBOID) && json.Compact(&p.line, value) == nil: // NaN is a string
	case !p.array(oid, value):
		p.text(string(value))
	}
}

// array writes a value if it is an array of a built-in type.
func (p *jsonPrinter) array(oid uint32, value []byte) bool {
	t, isKnown := p.types.TypeForOID(oid)
	if !isKnown || oid == pgtype.BoxArrayOID { // its elements have another delimiter
		return false
	}
	var array pgtype.Array[*string]
	codec, isArray := t.Codec.(*pgtype.ArrayCodec)
	if !isArray || p.types.Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, value, &array) != nil {
		return false
	}
	p.elements(codec.ElementType.OID, array.Elements, array.Dims)
	return true
}

func (p *jsonPrinter) elements(oid uint32, elements []*string, dimensions []pgtype.ArrayDimension) {
	p.line.WriteByte('[')
	for i := 0; len(elements) > 0 && i < int(dimensions[0].Length); i++ {
		if i > 0 {
			p.line.WriteByte(',')
		}
		if size := len(elements) / int(dimensions[0].Length); len(dimensions) > 1 {
			p.elements(oid, elements[i*size:][:size], dimensions[1:])
		} else if elements[i] == nil {
			p.value(oid, nil)
		} else {
			p.value(oid, []byte(*elements[i]))
		}
	}
	p.line.WriteByte(']')
}
