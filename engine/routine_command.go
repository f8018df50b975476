package engine

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/engine/routine"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// commandHost returns the host of a procedure or a DO block.
func (x *execution) commandHost(r *catalog.Routine) *host {
	mayEnd := x.block == noBlock || x.host != nil && x.host.mayEndTransaction && x.host.subtransactions == 0 && x.host.function.Language != routine.SQL && !x.host.statement.IsDynamic
	return &host{caller: x.env, isCommand: true, mayEndTransaction: mayEnd && !r.SecurityDefiner && len(r.Settings) == 0}
}

func (x *execution) doBlock(statement *pg_query.DoStmt) error {
	options, err := ddl.OptionTexts(statement.Args)
	if err != nil {
		return err
	}
	body, hasBody := options["as"]
	block := &catalog.Routine{Name: routine.BlockName, RoutineDefinition: catalog.RoutineDefinition{Kind: catalog.FunctionKind,
		Language: cmp.Or(options["language"], catalog.ProceduralLanguage), Body: body, Result: catalog.OID(types.Void.OID), Volatility: function.Volatile}}
	if !hasBody {
		return pgerror.New(pgerror.SyntaxError, "no inline code specified")
	} else if block.Language == routine.SQL {
		return pgerror.New(pgerror.FeatureNotSupported, `language "%s" does not support inline code execution`, block.Language)
	}
	p := &program{Function: routine.Function{Routine: block, Signature: block.Name, Returns: types.Void}}
	if err := x.compile(x.env, p); err != nil {
		return routine.PlaceInStatement(err, body, x.backend.Status().Query, x.host == nil)
	}
	h := x.commandHost(block)
	h.call.Return = func(routine.Value) error { return nil }
	return x.invoke(h, p, nil)
}

func (x *execution) callProcedure(q *query) error {
	if err := x.bind(q); err != nil {
		return err
	}
	bound := q.plan
	call := bound.Procedure
	p, err := x.program(x.env, catalog.OID(call.Func.Routine), call.ArgTypes(), call.Type, nil)
	if err != nil {
		return err
	} else if err := x.checkExecute(p.Routine); err != nil {
		return err
	}
	inputs := make([]vector.Value, len(call.Args))
	x.granted.Store(nil)
	for i, arg := range call.Args {
		value, err := expr.Evaluate(arg, &expr.Scope{Env: x.env, Params: x.params})
		if err != nil {
			return err
		}
		inputs[i] = value.Clone()
	}
	var result vector.Value
	h := x.commandHost(p.Routine)
	h.returnTo(call.Type, func(v vector.Value) error {
		result = v
		return nil
	})
	if err := x.invoke(h, p, inputs); err != nil || !bound.ReturnsRows {
		return err
	} else if result.IsNull() {
		return pgerror.Internal("procedure returned null record")
	}
	row := &vector.Batch{Columns: call.Type.FieldVectors(), Rows: 1}
	types.DecodeRecord(call.Type, result.Data, row.Columns)
	if err := x.results.Start(bound.Fields, h.Env()); err != nil {
		return err
	}
	return x.sendRows(row)
}
