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
	j.rows++
	return j.object(appendComma(dst, j.rows > 1), batch, row)
}

func (j *jsonWriter) object(dst []byte, batch *vector.Batch, row int) []byte {
	dst = append(dst, '{')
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
	dst = appendArrowFields(append(dst, `{"schema":{"fields":[`...), arrowFields(fields)...)
	return e.jsonWriter.start(append(dst, `],"metadata":{}},"data":`...), fields, env)
}

func (e *envelopeWriter) end(dst []byte) []byte {
	if dst = fmt.Appendf(e.jsonWriter.end(dst), `,"row_count":%d`, e.rows); e.sql != "" {
		dst = json.AppendQuoted(append(dst, `,"sql":`...), []byte(e.sql))
	}
	return append(dst, '}')
}
