package plpgsql

import (
	"fmt"

	"pimento/engine/routine"
	"pimento/engine/settings"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() { routine.Register("plpgsql", language{}) }

type language struct{}

func (language) Validate(h routine.Host, f *routine.Function) error {
	_, err := compile(h, f, true)
	return err
}

func (language) Compile(h routine.Host, f *routine.Function) (routine.Program, error) {
	if f.Returns == types.Trigger && f.Table == nil {
		return nil, pgerror.New(pgerror.FeatureNotSupported, "trigger functions can only be called as triggers").Within(compiling(f, 1))
	}
	// A DO block is not validated, and none of it may run if any has a syntax error.
	fn, err := compile(h, f, f.Signature == routine.BlockName)
	if err != nil {
		return nil, err
	}
	return fn, nil
}

var conflicts = map[string]bind.Conflict{"error": bind.ConflictFails, "use_variable": bind.UseVariable, "use_column": bind.UseColumn}

func compile(h routine.Host, f *routine.Function, checkSQL bool) (*function, error) {
	options := h.Settings().PLpgSQL
	fn := &function{Function: f, conflict: conflicts[options.VariableConflict], printStrictParams: options.PrintStrictParams}
	p := parser{fn: fn, types: h, text: f.Body, checkSQL: checkSQL}
	if checkSQL && f.Signature != routine.BlockName && isChecked(h, settings.ShadowedVariables) {
		p.shadows = func(e *pgerror.Error) error {
			e.Query = f.Body
			return report(h, settings.ShadowedVariables, e)
		}
	}
	err := p.parseBody()
	if err == nil {
		return fn, nil
	}
	e := pgerror.From(err)
	if e.Offset > 0 {
		if e.Query = f.Body; checkSQL {
			return nil, e
		}
	}
	return nil, e.Within(compiling(f, p.line(p.tokens[max(p.at-1, 0)])))
}

func compiling(f *routine.Function, line int) string {
	return fmt.Sprintf(`compilation of PL/pgSQL function "%s" near line %d`, f.Name, line)
}
