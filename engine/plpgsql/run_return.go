package plpgsql

import (
	"slices"

	"pimento/engine/routine"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func (r *returnValue) run(f *frame) (_ flow, err error) {
	if r.value == nil {
		return returned, nil
	}
	if f.result, err = f.evaluate(r.value); err != nil {
		return onward, err
	}
	if (f.fn.Returns.IsRecord() || f.fn.newRow != nil) && !f.result.IsNull() && !f.result.Type.IsRecord() {
		return onward, errNotComposite()
	}
	return returned, nil
}

func errNotComposite() error {
	return pgerror.New(pgerror.DatatypeMismatch, "cannot return non-composite value from function returning composite type")
}

// finish gives the caller the result, once the body has ended in some way.
func (f *frame) finish(end flow, err error) error {
	fn := f.fn
	switch {
	case err != nil, fn.ReturnsSet:
		return err
	case fn.outputs != nil:
		f.at = position{during: "while casting return value to function's return type"}
		return f.returnOutputs()
	case fn.Returns == types.Void:
		return nil
	case end != returned && fn.newRow != nil:
		return pgerror.New(codeNoReturn, "control reached end of trigger procedure without RETURN")
	case end != returned:
		return pgerror.New(codeNoReturn, "control reached end of function without RETURN")
	case fn.newRow == nil:
		f.at = position{during: "while casting return value to function's return type"}
		return f.give(f.result, fn.Returns, "returned record type does not match expected record type")
	case f.result.IsNull() || f.call.Trigger.When == "AFTER" || f.call.Trigger.Level == "STATEMENT":
		return nil
	}
	f.at = position{during: "during function exit"}
	return f.give(f.result, f.call.Trigger.RowType, "returned row structure does not match the structure of the triggering table")
}

func (f *frame) returnOutputs() error {
	fn := f.fn
	if len(fn.outputs) == 1 && !fn.isProcedure() {
		return f.give(f.get(fn.outputs[0]), fn.Returns, "returned record type does not match expected record type")
	}
	fields, values := make([]types.Field, len(fn.outputs)), make([]vector.Value, len(fn.outputs))
	for i, v := range fn.outputs {
		value := f.get(v)
		fields[i], values[i] = types.Field{Type: value.Type, Mod: types.NoMod}, value.Value
	}
	record, err := f.reshape(fields, values, fn.Returns)
	if err != nil {
		return err
	}
	return f.call.Return(record)
}

// give returns a value as some type. A record's fields must have the right types already, or else mismatch is the error.
func (f *frame) give(v routine.Value, t *types.Type, mismatch string) (err error) {
	if v.Type != t && t.IsRecord() && t != types.Record && !v.IsNull() {
		if err := checkShape(v.Type.Fields, t.Fields, mismatch); err != nil {
			return err
		}
	}
	if v, err = f.convert(v, plain(t)); err != nil {
		return err
	}
	return f.call.Return(v)
}

func checkShape(have, want []types.Field, mismatch string) error {
	for i := range min(len(have), len(want)) {
		if h, w := have[i], want[i]; h.Type.Base().OID != w.Type.Base().OID {
			return pgerror.New(pgerror.DatatypeMismatch, "%s", mismatch).
				WithDetail("Returned type %s does not match expected type %s in column %d.", h.Type.Format(h.Mod), w.Type.Format(w.Mod), i+1)
		}
	}
	if len(have) != len(want) {
		return pgerror.New(pgerror.DatatypeMismatch, "%s", mismatch).
			WithDetail("Number of returned columns (%d) does not match expected column count (%d).", len(have), len(want))
	}
	return nil
}

func (r *returnNext) run(f *frame) (flow, error) {
	if r.value == nil {
		return onward, f.returnOutputs()
	}
	v, err := f.evaluate(r.value)
	if err != nil {
		return onward, err
	}
	if f.fn.Returns.IsRecord() && !v.IsNull() && !v.Type.IsRecord() {
		return onward, errNotComposite()
	} else if v.IsNull() && f.fn.Returns.Fields != nil { // a set has rows of NULLs
		v = f.fn.records.join(f.fn.Returns.Base(), nil)
	}
	return onward, f.give(v, f.fn.Returns, "wrong record type supplied in RETURN NEXT")
}

func (r *returnQuery) run(f *frame) (flow, error) {
	const mismatch = "structure of query does not match function result type"
	s, values, err := f.statement(r.source)
	if err != nil {
		return onward, err
	}
	t := f.fn.Returns
	want := t.Fields
	if !t.IsRecord() {
		want = []types.Field{{Type: t, Mod: types.NoMod}}
	}
	var shape *types.Type
	check := func(fields []plan.Field) error {
		if shape = shapeOf(fields, nil); t == types.Record {
			return nil
		}
		if err := checkShape(shape.Fields, want, mismatch); err != nil {
			return routine.Within(err, s.Context())
		}
		return nil
	}
	each := func(fields []plan.Field, row []vector.Value) error {
		if shape == nil || slices.ContainsFunc(fields, func(f plan.Field) bool { return f.Type.IsAnonymous() }) { // their fields may differ by row
			if err := check(fields); err != nil {
				return err
			}
		}
		return f.returnRow(shape, row)
	}
	var result routine.Result
	if t.Domain != nil || slices.ContainsFunc(want, mayNeedConversion) {
		result, err = f.host.Loop(s, values, each)
	} else {
		result, err = f.host.Run(s, values, 0, each)
	}
	switch {
	case err != nil:
	case !result.ReturnsRows:
		err = pgerror.New(pgerror.SyntaxError, "%s query does not return tuples", result.Command)
	case shape == nil:
		err = check(result.Fields)
	}
	if err == nil {
		f.counted(result.Count)
	}
	return onward, err
}

// mayNeedConversion reports whether a value that has the OID of a field's type may still need the Host to fit it.
func mayNeedConversion(field types.Field) bool {
	return field.Mod != types.NoMod || types.ByOID(field.Type.OID) != field.Type
}

func (f *frame) returnRow(shape *types.Type, row []vector.Value) (err error) {
	var v routine.Value
	switch t := f.fn.Returns; {
	case t == types.Record:
		v = f.fn.records.join(shape, row)
	case t.IsRecord():
		v, err = f.reshape(shape.Fields, row, t)
	default:
		v, err = f.convert(column(shape.Fields, row, 0), plain(t))
	}
	if err != nil {
		return err
	}
	return f.call.Return(v)
}
