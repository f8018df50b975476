package http

import (
	"fmt"
	"strconv"

	"pimento/engine"
	"pimento/sql/function/builtin/jsonfn"
	"pimento/sql/json"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// jsonWriter writes an array with an object for each row.
type jsonWriter struct {
	env *types.Env
	// keys has what precedes each column's value.
	keys     [][]byte
	encoders []types.Encoder
	rows     int64
}

// distinctNames numbers the columns whose names repeat, since a reader of JSON would keep only one of them.
func distinctNames(fields []engine.Field) []string {
	names, taken, repeats := make([]string, len(fields)), map[string]bool{}, map[string]int{}
	for _, field := range fields {
		taken[field.Name] = true
	}
	for i, field := range fields {
		name := field.Name
		if _, isRepeat := repeats[name]; !isRepeat {
			repeats[name] = 0
		} else {
			for taken[name] {
				repeats[field.Name]++
				name = field.Name + "_" + strconv.Itoa(repeats[field.Name])
			}
		}
		names[i], taken[name] = name, true
	}
	return names
}

func (j *jsonWriter) start(dst []byte, fields []engine.Field, env *types.Env) []byte {
	j.env = env
	for i, name := range distinctNames(fields) {
		j.keys = append(j.keys, append(json.AppendQuoted(appendComma(nil, i > 0), []byte(name)), ':'))
		j.encoders = append(j.encoders, jsonfn.Encoder(env, fields[i].Type))
	}
	return append(dst, '[')
}

func (j *jsonWriter) row(dst []byte, batch *vector.Batch, row int) []byte {
	dst = append(appendComma(dst, j.rows > 0), '{')
	j.rows++
	for i, encoder := range j.encoders {
		if dst = append(dst, j.keys[i]...); batch.Columns[i].IsNull(row) {
			dst = append(dst, "null"...)
		} else {
			dst = encoder.Append(j.env, dst, batch.Columns[i], row)
		}
	}
	return append(dst, '}')
}

func (*jsonWriter) end(dst []byte) []byte { return append(dst, ']') }

func appendComma(dst []byte, isNeeded bool) []byte {
	if isNeeded {
		return append(dst, ',')
	}
	return dst
}

// envelopeWriter writes Spice's object of a schema, the rows and their count.
type envelopeWriter struct {
	jsonWriter
	// sql is a member too, unless it is empty.
	sql string
}

func (e *envelopeWriter) start(dst []byte, fields []engine.Field, env *types.Env) []byte {
	dst = append(dst, `{"schema":{"fields":[`...)
	for i, name := range distinctNames(fields) {
		dst = appendArrowField(appendComma(dst, i > 0), name, fields[i].Type, fields[i].Mod)
	}
	return e.jsonWriter.start(append(dst, `],"metadata":{}},"data":`...), fields, env)
}

func (e *envelopeWriter) end(dst []byte) []byte {
	if dst = fmt.Appendf(e.jsonWriter.end(dst), `,"row_count":%d`, e.rows); e.sql != "" {
		dst = json.AppendQuoted(append(dst, `,"sql":`...), []byte(e.sql))
	}
	return append(dst, '}')
}

// arrowTypes is spelled as Arrow's Rust library writes its types in JSON.
var arrowTypes = map[*types.Type]string{
	types.Bool:        `"Boolean"`,
	types.Int2:        `"Int16"`,
	types.Int4:        `"Int32"`,
	types.Int8:        `"Int64"`,
	types.Float4:      `"Float32"`,
	types.Float8:      `"Float64"`,
	types.Numeric:     `{"Decimal256":[76,38]}`,
	types.Bytea:       `"Binary"`,
	types.Date:        `"Date32"`,
	types.Time:        `{"Time64":"Microsecond"}`,
	types.Timestamp:   `{"Timestamp":["Microsecond",null]}`,
	types.Timestamptz: `{"Timestamp":["Microsecond","UTC"]}`,
	types.Interval:    `{"Interval":"MonthDayNano"}`,
}

// The precisions of Arrow's decimals.
const (
	decimal128Digits = 38
	decimal256Digits = 76
)

func appendArrowField(dst []byte, name string, t *types.Type, mod int32) []byte {
	t, mod = t.BaseWith(mod)
	dst = appendArrowType(append(json.AppendQuoted(append(dst, `{"name":`...), []byte(name)), `,"data_type":`...), t, mod)
	dst = append(dst, `,"nullable":true,"dict_id":0,"dict_is_ordered":false,"metadata":{`...)
	if t == types.JSON || t == types.JSONB {
		dst = append(dst, `"ARROW:extension:name":"arrow.json"`...)
	}
	return append(dst, "}}"...)
}

func appendArrowType(dst []byte, t *types.Type, mod int32) []byte {
	switch {
	case t.Element != nil:
		return append(appendArrowField(append(dst, `{"List":`...), "item", t.Element, mod), '}')
	case t.IsRecord():
		dst = append(dst, `{"Struct":[`...)
		for i, field := range t.Fields {
			dst = appendArrowField(appendComma(dst, i > 0), field.Name, field.Type, field.Mod)
		}
		return append(dst, "]}"...)
	case t == types.Numeric && mod != types.NoMod:
		precision, scale := types.SplitNumericMod(mod)
		if precision = max(precision, scale); precision <= decimal128Digits {
			return fmt.Appendf(dst, `{"Decimal128":[%d,%d]}`, precision, scale)
		} else if precision <= decimal256Digits {
			return fmt.Appendf(dst, `{"Decimal256":[%d,%d]}`, precision, scale)
		}
	}
	if name, ok := arrowTypes[t]; ok {
		return append(dst, name...)
	}
	return append(dst, `"Utf8"`...)
}
