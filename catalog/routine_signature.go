package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"sync/atomic"

	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
)

// Signature is a routine with its types as one version of the catalog defines them.
type Signature struct {
	*Routine
	// Types and Defaults have an entry for each parameter. A default may be nil.
	Types    []*types.Type
	Defaults []*expr.Expr
	// Def calls the routine, with a value for each input parameter. Its Result has the fields that the output parameters give.
	Def *function.Def

	declaredResult *types.Type
}

// signatureCache keeps a routine's Def at one address, by which expressions are compared, while its types stay the same.
type signatureCache struct{ atomic.Pointer[Signature] }

// Signature resolves a routine's types.
func (c *Catalog) Signature(r *Routine) (_ *Signature, err error) {
	s := &Signature{Routine: r, Types: make([]*types.Type, len(r.Parameters)), Defaults: make([]*expr.Expr, len(r.Parameters))}
	if s.declaredResult, err = storedType(uint32(r.Result), c.TypeByOID); err != nil {
		return nil, err
	}
	for i, p := range r.Parameters {
		if s.Types[i], err = storedType(uint32(p.Type), c.TypeByOID); err != nil {
			return nil, err
		}
		if s.Defaults[i], err = p.Default.load(c.TypeByOID); err != nil {
			return nil, err
		}
	}
	if r.resolved != nil {
		if last := r.resolved.Load(); last != nil && last.Routine == r && last.declaredResult == s.declaredResult && slices.Equal(last.Types, s.Types) {
			s.Def = last.Def
			return s, nil
		}
		defer r.resolved.Store(s)
	}
	s.Def = (&function.Def{Name: r.Name, Result: s.ResultOf(s.Types), Volatility: r.Volatility, Strict: r.Strict}).AsRoutine(uint32(r.OID), r.ReturnsSet)
	for i, p := range r.Parameters {
		if p.Mode.IsInput() {
			s.Def.Args, s.Def.ArgNames = append(s.Def.Args, s.Types[i]), append(s.Def.ArgNames, p.Name)
		}
		if p.Mode.IsOutput() && s.declaredResult != types.Record {
			s.Def.ResultName = p.Name
		}
	}
	return s, nil
}

// ResultOf returns the routine's result type when its parameters have some types.
func (s *Signature) ResultOf(parameters []*types.Type) *types.Type {
	var fields []types.Field
	for i, p := range s.Parameters {
		if p.Mode.IsOutput() {
			fields = append(fields, types.Field{Name: cmp.Or(p.Name, "column"+strconv.Itoa(len(fields)+1)), Type: parameters[i], Mod: types.NoMod})
		}
	}
	switch {
	case len(fields) == 0:
		return s.declaredResult
	case len(fields) == 1 && s.Kind != ProcedureKind:
		return fields[0].Type
	}
	return types.RecordOf(fields)
}

// storedCall is a stored expression's call of a routine. It is whole without the routine's record.
type storedCall struct {
	OID        OID                 `json:"oid"`
	Volatility function.Volatility `json:"volatility"`
}

// def returns what calls the routine as it is defined at the time of each call, strict or not.
func (c *storedCall) def(name string, e *expr.Expr) *function.Def {
	d := &function.Def{Name: name, Result: e.Type, Volatility: c.Volatility}
	for _, arg := range e.Args {
		d.Args = append(d.Args, arg.Type)
	}
	return d.AsRoutine(uint32(c.OID), false)
}
