package system

import (
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// fields returns the record type of some names, each followed by its type.
func fields(pairs ...any) *types.Type {
	list := make([]types.Field, len(pairs)/2)
	for i := range list {
		list[i] = types.Field{Name: pairs[2*i].(string), Type: pairs[2*i+1].(*types.Type), Mod: types.NoMod}
	}
	return types.RecordOf(list)
}

// declareRows registers a strict and stable function that returns a set of records, or no rows of another type.
func declareRows(name string, result *types.Type, list func(*Context, []vector.Value) []Row, args ...*types.Type) *function.Def {
	d := &function.Def{Name: name, Args: args, Result: result, Volatility: function.Stable, Strict: true,
		NewSeries: func(call *function.Call, args []vector.Value) (function.Series, error) {
			c, err := NewContext(call.Env)
			if err != nil {
				return nil, err
			}
			return &rowSeries{env: call.Env, result: call.Result, rows: list(c, args)}, nil
		}}
	function.Register(d)
	return d
}

func withoutArgs(list func(*Context) []Row) func(*Context, []vector.Value) []Row {
	return func(c *Context, _ []vector.Value) []Row { return list(c) }
}

type rowSeries struct {
	env    *types.Env
	result *types.Type
	rows   []Row
}

// Next implements function.Series.
func (s *rowSeries) Next(out *vector.Vector, limit int) error {
	rows := s.rows[:min(limit, len(s.rows))]
	s.rows = s.rows[len(rows):]
	if !s.result.IsRecord() { // the one value has no name
		for _, row := range rows {
			if err := push(s.env, s.result, out, row[""]); err != nil {
				return err
			}
		}
		return nil
	}
	vectors := make([]*vector.Vector, len(s.result.Fields))
	for i, field := range s.result.Fields {
		vectors[i] = vector.New(field.Type.Kind)
		for _, row := range rows {
			if err := push(s.env, field.Type, vectors[i], row[field.Name]); err != nil {
				return err
			}
		}
	}
	var record []byte
	for row := range rows {
		record = types.AppendRecord(record[:0], vectors, row)
		out.PushBytes(record)
	}
	return nil
}
