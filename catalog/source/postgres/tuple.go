package postgres

import (
	"encoding/binary"
	"slices"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// The kinds of a tuple's field.
const nullField, unchangedField, textField = 'n', 'u', 't'

// field points into its message.
type field struct {
	kind byte
	text []byte
}

// rowMessage is an Insert, Update or Delete of pgoutput's. pglogrepl would allocate for each of its values.
type rowMessage struct {
	operation source.Operation
	relation  uint32
	// old may be empty. It has only the replica identity's values, unless it isWhole.
	old, new []field
	isWhole  bool
}

func errMessage() *pgerror.Error {
	return pgerror.New(pgerror.ProtocolViolation, "PostgreSQL sent a malformed replication message")
}

func (m *rowMessage) parse(data []byte) error {
	if len(data) < 6 {
		return errMessage()
	}
	m.operation, m.relation, m.old, m.new = source.Insert, binary.BigEndian.Uint32(data[1:]), m.old[:0], m.new[:0]
	switch data[0] {
	case 'U':
		m.operation = source.Update
	case 'D':
		m.operation = source.Delete
	}
	data, ok := data[5:], true
	if m.isWhole = data[0] == 'O'; m.isWhole || data[0] == 'K' {
		m.old, data, ok = parseTuple(m.old, data[1:])
	}
	if ok && m.operation != source.Delete {
		if ok = len(data) > 0 && data[0] == 'N'; ok {
			m.new, data, ok = parseTuple(m.new, data[1:])
		}
	}
	if !ok || len(data) > 0 || m.operation == source.Delete && len(m.old) == 0 {
		return errMessage()
	}
	return nil
}

func parseTuple(fields []field, data []byte) (_ []field, rest []byte, ok bool) {
	if len(data) < 2 {
		return nil, nil, false
	}
	count, data := binary.BigEndian.Uint16(data), data[2:]
	for range count {
		switch {
		case len(data) > 0 && (data[0] == nullField || data[0] == unchangedField):
			fields, data = append(fields, field{kind: data[0]}), data[1:]
		case len(data) >= 5 && data[0] == textField && int64(binary.BigEndian.Uint32(data[1:])) <= int64(len(data)-5):
			end := 5 + int(binary.BigEndian.Uint32(data[1:]))
			fields, data = append(fields, field{textField, data[5:end]}), data[end:]
		default:
			return nil, nil, false
		}
	}
	return fields, data, true
}

// rowDecoder reads one table's values. Each change that it returns replaces the last.
type rowDecoder struct {
	env       *types.Env
	columns   []source.Column
	key       []int
	parsed    *vector.Batch
	old, new  []vector.Value
	unchanged []bool
	change    source.Change
}

func newRowDecoder(table source.Followed) rowDecoder {
	n := len(table.Columns)
	return rowDecoder{env: types.DefaultEnv(), columns: table.Columns, key: table.Key, parsed: newDecoder(slices.Concat(table.Columns, table.Columns)).batch,
		old: make([]vector.Value, n), new: make([]vector.Value, n), unchanged: make([]bool, n)}
}

// changeOf takes the place in a tuple of each column.
func (d *rowDecoder) changeOf(m *rowMessage, places []int) (_ *source.Change, err error) {
	d.change = source.Change{Operation: m.operation}
	d.parsed.Reset()
	for i, place := range places {
		if len(m.old) > 0 && (len(d.key) == 0 || slices.Contains(d.key, i)) {
			if d.old[i], err = d.value(i, m.old[place], d.parsed.Columns[len(places)+i]); err != nil {
				return nil, err
			}
			d.change.Old = d.old
		}
		if m.operation == source.Delete {
			continue
		}
		f := m.new[place]
		if f.kind == unchangedField && m.isWhole {
			f = m.old[place]
		}
		if d.change.New, d.unchanged[i] = d.new, f.kind == unchangedField; d.unchanged[i] {
			d.change.Unchanged = d.unchanged
		}
		if d.new[i], err = d.value(i, f, d.parsed.Columns[i]); err != nil {
			return nil, err
		}
	}
	return &d.change, nil
}

func (d *rowDecoder) value(column int, f field, scratch *vector.Vector) (vector.Value, error) {
	c := &d.columns[column]
	if f.kind != textField {
		return vector.Value{}, nil
	} else if err := c.Type.ParseText(d.env, f.text, c.Mod, scratch); err != nil {
		return vector.Value{}, pgerror.New(pgerror.From(err).Code, `cannot decode a change of column "%s": %s`, c.Name, pgerror.From(err).Message)
	}
	return scratch.Get(0), nil
}
