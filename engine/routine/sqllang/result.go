package sqllang

import (
	"slices"

	"pimento/engine/routine"
	"pimento/planner/bind/overload"
	"pimento/planner/plan"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// fit checks the last statement's result against the routine's. isWhole says that its one column is the result, and not a field of it.
func (p *program) fit(last routine.Result) (isWhole bool, err error) {
	mismatch := func(detail string, args ...any) error {
		return pgerror.New(pgerror.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", p.Returns).WithDetail(detail, args...)
	}
	fits := func(from, to *types.Type) bool { return overload.CanCast(from, to, function.Assignment) }
	switch columns := last.Fields; {
	case p.Returns == types.Void:
		return false, nil
	case last.ReturnsRows && last.Command == "CALL":
		return false, pgerror.New(pgerror.FeatureNotSupported, "calling procedures with output arguments is not supported in SQL functions")
	case !last.ReturnsRows:
		return false, mismatch("Function's final statement must be SELECT or INSERT/UPDATE/DELETE RETURNING.")
	case p.Returns.IsRecord():
		if len(columns) == 1 && columns[0].Type.IsRecord() && p.Kind.Noun() != "procedure" && (fits(columns[0].Type, p.Returns) || len(p.Returns.Fields) != 1) {
			return true, checkRow(columns[0].Type, p.Returns)
		}
	case len(columns) != 1:
		return false, mismatch("Final statement must return exactly one column.")
	case !fits(columns[0].Type, p.Returns):
		return false, mismatch("Actual return type is %s.", columns[0].Type)
	default:
		return true, nil
	}
	if p.Returns == types.Record {
		return false, nil
	}
	for i, column := range last.Fields {
		if i == len(p.Returns.Fields) {
			return false, mismatch("Final statement returns too many columns.")
		} else if wanted := p.Returns.Fields[i].Type; !fits(column.Type, wanted) {
			return false, mismatch("Final statement returns %s instead of %s at column %d.", column.Type, wanted, i+1)
		}
	}
	if len(last.Fields) < len(p.Returns.Fields) {
		return false, mismatch("Final statement returns too few columns.")
	}
	return false, nil
}

// checkRow refuses a record whose fields are not those that the routine returns.
func checkRow(given, wanted *types.Type) error {
	isSame := func(a, b types.Field) bool { return a.Type.Base() == b.Type.Base() || a.Type == types.Unknown }
	if len(wanted.Fields) == 0 || len(given.Fields) == 0 || len(given.Fields) == len(wanted.Fields) && given.OID == types.Record.OID ||
		slices.EqualFunc(given.Fields, wanted.Fields, isSame) {
		return nil
	}
	return pgerror.New(pgerror.DatatypeMismatch, "function return row and query-specified return row do not match")
}

// result makes a row of the last statement a value of the routine's type.
func (p *program) result(h routine.Host, isWhole bool, fields []plan.Field, row []vector.Value) (v routine.Value, err error) {
	if v.Type = p.Returns; isWhole && p.Returns == types.Record {
		return routine.Value{Value: row[0], Type: fields[0].Type}, nil
	} else if isWhole {
		v.Value, err = h.Convert(routine.Value{Value: row[0], Type: fields[0].Type}, p.Returns, types.NoMod)
		return v, err
	} else if p.Returns == types.Record {
		v.Type = plan.RecordOf(fields)
	}
	columns := v.Type.FieldVectors()
	for i, f := range v.Type.Fields {
		converted, err := h.Convert(routine.Value{Value: row[i], Type: fields[i].Type}, f.Type, f.Mod)
		if err != nil {
			return v, err
		}
		columns[i].PushValue(converted)
	}
	v.Value = vector.Value{Kind: vector.Bytes, Data: types.AppendRecord([]byte{}, columns, 0)}
	return v, nil
}
