package text

import (
	"bytes"
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	// batchBytes ends a batch of long rows early.
	batchBytes = 4 << 20
	// shownBytes is how much of a value an error shows.
	shownBytes = 60
)

func clip(text string, size int) string {
	if len(text) > size {
		return parse.Clip(text, size) + "..."
	}
	return text
}

// Plan implements files.Format. A file is one split, since a line break alone does not show where a record starts.
func (f *format) Plan(_ context.Context, file *files.File, request *source.Request) (*source.Plan, error) {
	return &source.Plan{Splits: 1, Read: func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		f.mutex.Lock()
		table, elsewhere := f.names, f.spelling
		f.mutex.Unlock()
		profile := sync.OnceValues(func() (*profile, error) { return f.profile(ctx, file) })
		converters := make([]converter, len(request.Columns))
		for i, column := range request.Columns {
			converters[i] = converter{Column: column, env: types.DefaultEnv(), isDeclared: f.isDeclared(column.Name), given: f.given, position: -1}
			converters[i].spelling = sync.OnceValues(func() (traits, error) {
				p, err := profile()
				if err != nil {
					return 0, err
				} else if at := find(p.names, column.Name, table); at >= 0 {
					return f.settle(p, at, elsewhere)
				}
				return 0, nil
			})
		}
		return f.withRecords(ctx, file, func(r records, in *input) error { return readRows(r, in, converters, table, emit) })
	}}, nil
}

func readRows(r records, in *input, converters []converter, table []string, emit func(*vector.Batch) error) error {
	vectorKinds := make([]vector.Kind, len(converters))
	for i, c := range converters {
		vectorKinds[i] = c.Type.Kind
	}
	batch, header, matched, batchStart := vector.NewBatch(vectorKinds), r.columns(), 0, in.taken
	for {
		fields, err := r.next()
		if err == io.EOF && batch.Rows > 0 {
			return emit(batch)
		} else if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if matched < len(header.names) {
			matched = len(header.names)
			for i := range converters {
				converters[i].position = find(header.names, converters[i].Name, table)
			}
		}
		for i := range converters {
			c := &converters[i]
			if c.position < 0 || c.position >= len(fields) || fields[c.position].form == null {
				batch.Columns[i].PushNull()
			} else if err := c.push(fields[c.position], batch.Columns[i]); err != nil {
				return c.explain(err, fields[c.position], in.line)
			}
		}
		if batch.Rows++; batch.Rows == vector.BatchRows || in.taken-batchStart > batchBytes {
			if err := emit(batch); err != nil {
				return err
			}
			batch.Reset()
			batchStart = in.taken
		}
	}
}

// converter turns one column's fields into values. It takes only what inference would have
// given its type, unless that is declared: then it also takes what the type's own input does.
type converter struct {
	source.Column
	classifier
	env        *types.Env
	isDeclared bool
	position   int
	given      traits
	// spelling returns the column's settled traits. It may read the file, so it is asked only when a value needs it.
	spelling func() (traits, error)
	// spellingFault is what spelling has failed with.
	spellingFault error
}

var (
	errMisfit = errors.New("the value is not of the column's type")
	errOrder  = errors.New("the order of the date is open")
	errMark   = errors.New("the decimal mark is open")
)

func isNumber(t *types.Type) bool {
	return t == types.Int8 || t == types.Numeric || t == types.Float8 || t == types.Int4 || t == types.Int2 || t == types.Float4
}

func isMoment(t *types.Type) bool {
	return t == types.Date || t == types.Timestamp || t == types.Timestamptz
}

func (c *converter) push(f field, out *vector.Vector) (err error) {
	text := f.text
	switch {
	case c.Type == types.Text:
		out.PushBytes(text)
		return nil
	case c.Type.Category == types.CategoryString:
	case c.Type == types.JSONB || c.Type == types.JSON:
		if f.form == quoted || f.form == untyped && !c.isDeclared {
			text, err = stdjson.Marshal(string(text))
		}
	default:
		if text = bytes.TrimSpace(text); len(text) == 0 && (f.form == untyped || c.isDeclared) {
			out.PushNull()
			return nil
		}
		switch {
		case len(text) == 0:
			err = errMisfit
		case isNumber(c.Type):
			text, err = c.number(text, f.form)
		case isMoment(c.Type):
			text, err = c.date(text)
		case c.Type == types.Bool && !c.isDeclared && !isTruth(text):
			err = errMisfit
		}
	}
	if err != nil {
		return err
	}
	return c.Type.ParseText(c.env, text, c.Mod, out)
}

// settled returns what decides between a value's readings: the parameter if it is given, or else the file.
func (c *converter) settled(mask traits) (traits, error) {
	if c.given&mask != 0 {
		return c.given, nil
	}
	t, err := c.spelling()
	c.spellingFault = err
	return t, err
}

// isPlain reports whether text is a number that SQL reads, and that has no other reading.
func isPlain(text []byte) bool {
	if text[0] == '-' {
		text = text[1:]
	}
	whole := digitsAt(text)
	if whole == 0 || whole > 1 && text[0] == '0' {
		return false
	}
	fraction := len(text) - whole - 1
	return fraction < 0 || text[whole] == '.' && fraction > 0 && (fraction != 3 || whole > 3 || text[0] == '0') && digitsAt(text[whole+1:]) == fraction
}

// number returns a number as SQL spells it.
func (c *converter) number(text []byte, form form) ([]byte, error) {
	if form != literal && (c.given&notPoint != 0 || !isPlain(text)) {
		mark := byte('.')
		if bytes.ContainsAny(text, ".,") && (form == untyped || bytes.IndexByte(text, ',') >= 0 || c.given&anyMark != 0) {
			t, err := c.settled(anyMark)
			if err != nil {
				return nil, err
			} else if t&anyMark == 0 || t&anyMark == anyMark {
				if t = c.classifyNumber(text); t&(doubtfulPoint|doubtfulComma) != 0 {
					return nil, errMark
				}
			}
			if t&notPoint != 0 {
				mark = ','
			}
		}
		var kind traits
		if c.scratch, kind = readNumber(c.scratch[:0], text, mark); kind == 0 || kind == isText && !c.isDeclared {
			return nil, errMisfit
		}
		text = c.scratch
	}
	if c.Type.Kind == vector.Int64 || c.Type.Kind == vector.Int32 || c.Type.Kind == vector.Int16 {
		if point := bytes.IndexByte(text, '.'); point > 0 && len(bytes.TrimRight(text[point+1:], "0")) == 0 {
			return text[:point], nil
		}
	}
	return text, nil
}

// date returns a moment as SQL spells it.
func (c *converter) date(text []byte) ([]byte, error) {
	m := &c.moment
	if !m.read(text) {
		if c.isDeclared && !types.RefersToClock(text) {
			return text, nil
		}
		return nil, errMisfit
	} else if !c.isDeclared && (c.Type == types.Date && m.kind != isDate || c.Type == types.Timestamp && m.kind == isZoned) {
		return nil, errMisfit
	}
	order := m.order
	if order < 0 {
		t, err := c.settled(anyOrder)
		if err != nil {
			return nil, err
		}
		order = t.order()
	}
	var date int
	if order >= 0 {
		date = m.date(order)
	} else if t, only := m.openOrder(); t&doubtfulDate != 0 {
		return nil, errOrder
	} else {
		date = only
	}
	if date == 0 {
		return nil, errMisfit
	}
	c.scratch = m.appendISO(c.scratch[:0], date)
	return c.scratch, nil
}

func (c *converter) explain(err error, f field, line int) error {
	where, value := fmt.Sprintf(`line %d, column "%s"`, line, c.Name), clip(string(f.text), shownBytes)
	switch {
	case c.spellingFault != nil:
		return err
	case errors.Is(err, errOrder):
		return errDoubtfulDate(where, value)
	case errors.Is(err, errMark):
		return errDoubtfulNumber(where, value)
	}
	failure := pgerror.New(pgerror.InvalidTextRepresentation, `%s: "%s" does not fit the type %s`, where, value, c.Type.Format(c.Mod))
	if c.isDeclared {
		return failure.WithHint("Change the type under columns, or set csv_null, decimal_separator or date_order.")
	} else if c.given&anyOrder != 0 && isMoment(c.Type) || c.given&anyMark != 0 && isNumber(c.Type) {
		return failure.WithHint("Check date_order and decimal_separator, or declare the column's type under columns.")
	}
	return failure.WithHint("Declare the column's type under columns, or raise schema_infer_max_records above %d.", line)
}
