package copyformat

import (
	"fmt"
	"slices"
	"unsafe"

	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxContextBytes is how much of a bad line or value an error shows.
const maxContextBytes = 100

// Parser turns Blocks into batches, with one vector for each column.
//
// With the DEFAULT option as many Bool vectors follow. Each is true in the rows
// where its column had the marker, and there the column itself is NULL.
type Parser struct {
	env     *types.Env
	options *Options
	table   string
	columns []inputColumn

	block *Block
	// pending holds the records not yet parsed, and parsed those of the last batch.
	pending, parsed []record
	// checkEach is set for a Block that is not all valid UTF-8 as it stands.
	checkEach bool

	kinds              []vector.Kind
	batch              *vector.Batch
	held               []heldBatch
	fields             []field
	unescaped, decoded []byte
}

type inputColumn struct {
	Column
	parse                   func(*types.Env, []byte, int32, *vector.Vector) error
	forceNotNull, forceNull bool
}

// fault is an error in a record, with the part of its context that follows the line number.
type fault struct {
	err   error
	where string
}

// NewParser returns a Parser whose errors name table.
func NewParser(env *types.Env, options *Options, table string, columns []Column) *Parser {
	p := &Parser{env: env, options: options, table: table, fields: make([]field, len(columns))}
	var kinds []vector.Kind
	for _, c := range columns {
		column := inputColumn{Column: c, parse: c.Type.ParseText,
			forceNotNull: slices.Contains(options.forceNotNull, c.Name), forceNull: slices.Contains(options.forceNull, c.Name)}
		if options.Format == Binary {
			column.parse = c.Type.ParseBinary
		}
		p.columns, kinds = append(p.columns, column), append(kinds, c.Type.Kind)
	}
	if options.HasDefaultMarker {
		kinds = append(kinds, slices.Repeat([]vector.Kind{vector.Bool}, len(columns))...)
	}
	p.kinds, p.batch = kinds, vector.NewBatch(kinds)
	return p
}

// Parse passes the rows of b to emit, in batches that are valid until it returns.
// The rows before a bad one are emitted first, as they may have faults of their own.
func (p *Parser) Parse(b *Block, emit func(*vector.Batch) error) error {
	p.block, p.pending = b, b.records
	if n := len(b.records); n > 0 && p.options.Format != Binary {
		p.checkEach = p.options.charset.Converts() || checkEncoding(b.data[:b.records[n-1].end]) != nil
	}
	if b.hasHeader && (len(b.records) > 0 || b.err == nil) {
		if err := p.readHeader(); err != nil {
			return err
		}
	}
	for len(p.pending) > 0 {
		// Equal shares leave no tiny last batch.
		batches := (len(p.pending) + vector.BatchRows - 1) / vector.BatchRows
		bad := p.fill(p.pending[:(len(p.pending)+batches-1)/batches])
		if bad != nil {
			// Parsing the good rows again drops what the bad one left in the vectors.
			p.fill(p.parsed)
		}
		p.pending = p.pending[len(p.parsed):]
		if p.batch.Rows > 0 {
			if err := emit(p.batch); err != nil {
				return err
			}
		}
		if bad != nil {
			return p.describe(bad, p.pending[0].line)
		}
	}
	if b.err != nil {
		return p.describe(&fault{err: b.err}, b.errLine)
	}
	return nil
}

// fill parses records into the batch, up to the first bad one.
func (p *Parser) fill(records []record) *fault {
	p.batch.Reset()
	for i, r := range records {
		var bad *fault
		if data := p.block.data[r.start:r.end]; p.options.Format == Binary {
			bad = p.parseBinaryRow(data)
		} else {
			bad = p.parseLine(data)
		}
		if bad != nil {
			p.parsed = records[:i]
			return bad
		}
	}
	p.parsed, p.batch.Rows = records, len(records)
	return nil
}

// decode returns a line as valid UTF-8.
func (p *Parser) decode(line []byte) (_ []byte, err error) {
	if p.options.charset.Converts() {
		if p.decoded, err = p.options.charset.Decode(p.decoded[:0], line); err != nil {
			return nil, err
		}
		line = p.decoded
	}
	return line, checkEncoding(line)
}

func (p *Parser) parseLine(line []byte) *fault {
	if p.checkEach {
		var err error
		if line, err = p.decode(line); err != nil {
			return &fault{err: err}
		}
	}
	if len(p.columns) == 0 && len(line) == 0 {
		return nil
	}
	count, err := p.splitFields(line)
	if err == nil && p.options.HasDefaultMarker {
		err = p.markDefaults()
	}
	if err == nil && count > len(p.columns) {
		err = badFormat("extra data after last expected column")
	}
	if err != nil {
		return lineFault(err, line)
	}
	for i, f := range p.fields {
		column, out := &p.columns[i], p.batch.Columns[i]
		if f.kind != valueField && (f.kind == defaultField || !column.forceNotNull) ||
			f.kind == valueField && column.forceNull && string(f.text) == p.options.null {
			out.PushNull()
		} else if err := column.parse(p.env, f.text, column.Mod, out); err != nil {
			return &fault{err, fmt.Sprintf(`, column %s: "%s"`, column.Name, abbreviate(f.text))}
		}
	}
	if len(p.fields) < len(p.columns) {
		return lineFault(badFormat(`missing data for column "%s"`, p.columns[len(p.fields)].Name), line)
	}
	return nil
}

func (p *Parser) markDefaults() error {
	for i, f := range p.fields {
		if f.kind == defaultField && !p.columns[i].HasDefault {
			return badFormat("unexpected default marker in COPY data").
				WithDetail(`Column "%s" has no default value.`, p.columns[i].Name)
		}
		vector.Push(p.batch.Columns[len(p.columns)+i], f.kind == defaultField)
	}
	return nil
}

// readHeader takes the first record. Empty input has an empty header.
func (p *Parser) readHeader() error {
	header := record{line: 1}
	if len(p.pending) > 0 {
		header, p.pending = p.pending[0], p.pending[1:]
	}
	line, err := p.decode(p.block.data[header.start:header.end])
	if err != nil {
		return p.describe(&fault{err: err}, header.line)
	}
	if p.options.header == matchHeader {
		if err := p.matchHeader(line); err != nil {
			return p.describe(lineFault(err, line), header.line)
		}
	}
	return nil
}

func (p *Parser) matchHeader(line []byte) error {
	count, err := p.splitFields(line)
	if err != nil {
		return err
	}
	if count != len(p.columns) {
		return badFormat("wrong number of fields in header line: got %d, expected %d", count, len(p.columns))
	}
	const mismatch = `column name mismatch in header line field %d: got %s, expected "%s"`
	for i, f := range p.fields {
		if name := p.columns[i].Name; f.kind == nullField {
			return badFormat(mismatch, i+1, `null value ("`+p.options.null+`")`, name)
		} else if string(f.text) != name {
			return badFormat(mismatch, i+1, `"`+string(f.text)+`"`, name)
		}
	}
	return nil
}

// RowError gives err the context of a row of the batch that is being emitted.
func (p *Parser) RowError(err error, row int) error {
	r := p.parsed[row]
	if p.options.Format == Binary {
		return p.describe(&fault{err: err}, r.line)
	}
	line, _ := p.decode(p.block.data[r.start:r.end]) // it has been decoded once
	return p.describe(lineFault(err, line), r.line)
}

// Line returns the line of a row of the batch that is being emitted.
func (p *Parser) Line(row int) int64 { return p.parsed[row].line }

// LineError gives err the context of a line of a COPY into table.
func LineError(err error, table string, line int64) error {
	return (&fault{err: err}).describe(table, line)
}

func (p *Parser) describe(f *fault, line int64) error { return f.describe(p.table, line) }

func (f *fault) describe(table string, line int64) error {
	e := *pgerror.From(f.err)
	if line != noLine {
		_ = e.Within(fmt.Sprintf("COPY %s, line %d%s", table, line, f.where))
	}
	return &e
}

func lineFault(err error, line []byte) *fault { return &fault{err, `: "` + abbreviate(line) + `"`} }

func abbreviate(text []byte) string {
	if len(text) <= maxContextBytes {
		return string(text)
	}
	return parse.Clip(string(text[:maxContextBytes+1]), maxContextBytes) + "..."
}

func checkEncoding(text []byte) error {
	return parse.CheckEncoding(unsafe.String(unsafe.SliceData(text), len(text)))
}
