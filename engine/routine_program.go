package engine

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/routine"
	"pimento/planner/bind/overload"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// program is a routine compiled for some types.
type program struct {
	routine.Function
	routine.Program
	// argTypes and result are what the calls have.
	argTypes []*types.Type
	result   *types.Type
	// tableRow is the row type of a trigger's Table.
	tableRow *types.Type
}

// program returns a routine as it is now defined, compiled for a call. result is nil if the call does not decide it.
func (s *Session) program(env *types.Env, oid catalog.OID, argTypes []*types.Type, result *types.Type, table *catalog.Table) (*program, error) {
	if s.programs == nil || !s.txn.Sees(s.programsVersion) {
		if _, err := s.txn.Mount(s.connection.Database); err != nil {
			return nil, err
		}
		s.programs, s.conversions, s.programsVersion = map[catalog.OID][]*program{}, nil, s.txn.Version()
	}
	for _, p := range s.programs[oid] {
		if p.result == result && slices.Equal(p.argTypes, argTypes) && (p.Table == table || p.Table != nil && table != nil && p.Table.OID == table.OID) {
			return p, nil
		}
	}
	view := s.view()
	signature, err := view.Signature(oid)
	if err != nil {
		return nil, err
	}
	p := &program{Function: describeFunction(&view.Scope, signature), argTypes: slices.Clone(argTypes), result: result}
	p.Table = table
	if err := p.resolveTypes(signature); err != nil {
		return nil, err
	}
	return p, s.compile(env, p)
}

func describeFunction(scope *catalog.Scope, s *catalog.Signature) routine.Function {
	return routine.Function{Routine: s.Routine, Signature: scope.RoutineSignature(s.Routine), Types: s.Types, Returns: s.Def.Result}
}

// resolveTypes replaces the types that each call decides.
func (p *program) resolveTypes(s *catalog.Signature) error {
	if len(p.argTypes) != len(s.Def.Args) {
		return pgerror.Internal("function %s is called with %d arguments", p.Signature, len(p.argTypes))
	}
	deduced, _ := overload.Deduce(s.Def, p.argTypes)
	input := 0
	for i, t := range p.Types {
		actual, err := deduced.Actual(t)
		if err != nil {
			return err
		}
		if p.Types[i] = actual; p.Parameters[i].Mode.IsInput() {
			if input++; t == types.Record {
				p.Types[i] = p.argTypes[input-1]
			}
		}
	}
	returns, err := deduced.Actual(s.ResultOf(p.Types))
	if err != nil {
		return err
	} else if p.Returns = returns; returns == types.Record && p.result != nil && p.result != types.OpenRecord {
		p.Returns = p.result
	}
	return nil
}

func findLanguage(name string) (routine.Language, error) {
	if language := routine.Find(name); language != nil {
		return language, nil
	}
	return nil, routine.NoSuchLanguage(name)
}

func (s *Session) compile(env *types.Env, p *program) error {
	language, err := findLanguage(p.Language)
	if err != nil {
		return err
	}
	err = s.within(&host{Session: s, caller: env, function: &p.Function}, func(h *host) (err error) {
		p.Program, err = language.Compile(h, &p.Function)
		return err
	})
	if err == nil && p.OID != 0 {
		s.programs[p.OID] = append(s.programs[p.OID], p)
	}
	return err
}

// validateRoutine checks the body of a routine that has just been stored.
func (x *execution) validateRoutine(r *catalog.Routine) error {
	view := x.view()
	signature, err := view.Signature(r.OID)
	if err != nil {
		return err
	}
	f := describeFunction(&view.Scope, signature)
	language, err := findLanguage(f.Language)
	if err != nil {
		return err
	}
	err = x.within(&host{Session: x.Session, caller: x.env, function: &f}, func(h *host) error { return language.Validate(h, &f) })
	return routine.PlaceInStatement(err, r.Body, x.backend.Status().Query, x.host == nil)
}
