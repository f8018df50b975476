// Package sqllang is the language sql: a routine's body is a list of statements, of which the last gives the result.
package sqllang

import (
	"slices"
	"strconv"

	"pimento/catalog"
	"pimento/engine/routine"
	"pimento/planner/bind"
	"pimento/planner/bind/overload"
	"pimento/planner/plan"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() { routine.Register(routine.SQL, language{}) }

type language struct{}

// body returns a routine's statements, and the text that their places are in.
func body(r *catalog.Routine) (statements []*parse.Statement, text string, err error) {
	if r.SQLBody != nil {
		statements, err = r.SQLBody.Statements()
		return statements, r.SQLBody.Source, err
	}
	if statements, err = parse.Parse(r.Body); err != nil {
		e := *pgerror.From(err)
		e.Query = r.Body
		return nil, "", &e
	}
	return statements, r.Body, nil
}

// frame is the parameters of one call.
type frame struct {
	types  []*types.Type
	values []vector.Value
}

func (f *frame) Variable(variable int) (routine.Value, error) {
	return routine.Value{Value: f.values[variable], Type: f.types[variable]}, nil
}

type program struct {
	*routine.Function
	statements []routine.Statement
}

func (language) Compile(h routine.Host, f *routine.Function) (routine.Program, error) {
	p, err := compile(h, f)
	if err != nil {
		return nil, routine.Within(err, p.context()+" during startup")
	}
	return p, nil
}

func compile(h routine.Host, f *routine.Function) (*program, error) {
	p := &program{Function: f}
	statements, text, err := body(f.Routine)
	for i := 0; i < len(statements) && err == nil; i++ {
		var s routine.Statement
		s, err = h.Prepare(routine.Source{Text: text, Parsed: statements[i : i+1], IsBody: true, Pinned: f.PinnedBody(),
			Names: bind.ParameterNames(f.Routine), Conflict: bind.UseColumn})
		p.statements = append(p.statements, s)
	}
	return p, err
}

func (p *program) context() string { return `SQL function "` + p.Name + `"` }

func (language) Validate(h routine.Host, f *routine.Function) error {
	p, err := compile(h, f)
	if err == nil && !slices.ContainsFunc(f.Types, overload.IsPolymorphic) {
		var last routine.Result
		for i := 0; i < len(p.statements) && err == nil; i++ {
			last, err = h.Describe(p.statements[i], &frame{f.Types, make([]vector.Value, len(f.Types))})
		}
		if err == nil {
			_, err = p.fit(last)
		}
	}
	if err != nil && pgerror.From(err).Query == "" {
		return routine.Within(err, p.context())
	}
	return err
}

func (p *program) Run(h routine.Host, call *routine.Call) error {
	arguments, number := &frame{p.Types, call.Args}, 0
	call.Where = func() string { return p.context() + " statement " + strconv.Itoa(number+1) }
	if len(p.statements) == 0 {
		_, err := p.fit(routine.Result{})
		return err
	}
	for ; number < len(p.statements); number++ {
		var err error
		if s := p.statements[number]; number == len(p.statements)-1 && p.Returns != types.Void {
			err = p.runLast(h, s, arguments, call)
		} else {
			_, err = h.Run(s, arguments, 0, nil)
		}
		if err != nil && pgerror.From(err).Query != "" && pgerror.From(err).Where == "" {
			return routine.Within(err, p.context()+" during startup")
		} else if err != nil {
			return routine.Within(err, call.Where())
		}
	}
	return nil
}

func (p *program) runLast(h routine.Host, s routine.Statement, arguments *frame, call *routine.Call) error {
	described, err := h.Describe(s, arguments)
	if err != nil {
		return err
	}
	isWhole, err := p.fit(described)
	if err != nil {
		return err
	}
	give := func(fields []plan.Field, row []vector.Value) error {
		v, err := p.result(h, isWhole, fields, row)
		if err != nil {
			return err
		}
		return call.Return(v)
	}
	if p.ReturnsSet {
		_, err = h.Loop(s, arguments, give)
		return err
	}
	var first []vector.Value
	result, err := h.Run(s, arguments, 1, func(_ []plan.Field, row []vector.Value) error {
		first = slices.Clone(row)
		return nil
	})
	if err != nil || first == nil {
		return err
	}
	return give(result.Fields, first)
}
