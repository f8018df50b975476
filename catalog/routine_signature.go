package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"sync/atomic"

	"pimento/sql/expr"
	"pimento/sql/extension"
	"pimento/sql/function"
	"pimento/sql/pgerror"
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
	return cmp.Or(s.Outputs(parameters), s.declaredResult)
}

// Outputs returns the type of the result that the output parameters make, or nil if there are none.
func (s *RoutineDefinition) Outputs(parameters []*types.Type) *types.Type {
	var fields []types.Field
	for i, p := range s.Parameters {
		if p.Mode.IsOutput() {
			fields = append(fields, types.Field{Name: cmp.Or(p.Name, "column"+strconv.Itoa(len(fields)+1)), Type: parameters[i], Mod: types.NoMod})
		}
	}
	switch {
	case len(fields) == 0:
		return nil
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

// Scoped is what can give a statement's Scope: the Scope itself, and the Session of a connection's types.Env.
type Scoped interface{ NameScope() *Scope }

// NameScope implements Scoped.
func (s *Scope) NameScope() *Scope { return s }

// Signature resolves a routine of the scope's database.
func (s *Scope) Signature(oid OID) (*Signature, error) {
	m, err := s.Open(s.Database)
	if err != nil {
		return nil, err
	} else if r := m.Catalog.Routine(oid); r != nil {
		return m.Catalog.Signature(r)
	}
	return nil, NoSuchRoutine(oid)
}

// Overload is a routine that a name may mean.
type Overload struct {
	*Signature
	// Distance is the place of its schema in the search path, counted from that of pg_catalog.
	Distance int
}

// Overloads returns the routines that a call of a name may mean, nearest first.
func (s *Scope) Overloads(name Name) (found []Overload, _ error) {
	if m, err := s.Mount(name); err != nil || !m.Catalog.hasRoutine(name.Object) {
		return nil, err
	}
	m, schemas, err := s.RoutinePath(name)
	if err != nil {
		return nil, err
	}
	for i, schema := range schemas {
		for _, r := range m.Catalog.Overloads(schema.OID, name.Object) {
			if own, _ := s.Open(s.Database); own.OID != m.OID {
				return nil, pgerror.Unsupported("calling a routine of another database")
			}
			signature, err := m.Catalog.Signature(r)
			if err != nil {
				return nil, err
			}
			found = append(found, Overload{signature, i - slices.Index(schemas, PgCatalog)})
		}
	}
	return found, nil
}

// hasRoutine spares the calls of built-in functions a search of each schema.
func (c *Catalog) hasRoutine(name string) bool {
	entries := c.byLink.Iterator()
	entries.Seek(link{from: Key{Name: name}})
	l, _, ok := entries.Next()
	return ok && l.from == Key{Name: name}
}

// TypeReference returns the reference to what defines a type or its elements, unless that is built in.
func (m Mount) TypeReference(t *types.Type) (_ Reference, found bool) {
	if defined := m.Catalog.UserType(OID(t.OID)); defined != nil {
		return Reference{Class: TypeClass, OID: defined.OID}, true
	} else if row := RecordIn(t); row != nil && IsUserType(row) {
		return Reference{Class: RowTypeClass, OID: OID(row.OID) - 2}, true // see OIDStep
	} else if e := m.Extension(extension.OfType(t)); e != nil {
		return Reference{Class: ExtensionClass, OID: e.OID}, true
	}
	return Reference{}, false
}

// RowTypeClass is the class of a reference to the row type of the table that has the OID.
const RowTypeClass ReferenceClass = "row type"

// ReferencesOf returns what an expression needs, some of it several times.
func (m Mount) ReferencesOf(e *expr.Expr) (references []Reference) {
	e.Any(func(n *expr.Expr) bool {
		if reference, found := m.TypeReference(n.Type); found {
			references = append(references, reference)
		}
		if n.IsRoutineCall() {
			references = append(references, Reference{Class: RoutineClass, OID: OID(n.Func.Routine)})
		} else if installed := m.Extension(extension.OfFunction(n.Func)); installed != nil {
			references = append(references, Reference{Class: ExtensionClass, OID: installed.OID})
		} else if n.Op == expr.OpConst && len(NamedBy(n)) > 0 {
			references = append(references, Reference{Class: RelationClass, OID: NamedBy(n)[0]})
		}
		return false
	})
	return references
}
