package catalog

import (
	"fmt"
	"slices"
	"strings"

	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Routine is a function, a procedure or an aggregate that a user has defined. It is immutable.
//
// It names its types by OID, and Catalog.Signature resolves them. Stored expressions name it by OID
// too. So routines and tables, which may need each other, are read in any order.
type Routine struct {
	// Namespace is the OID of Schema.
	OID, Namespace         OID
	Database, Schema, Name string
	Comment                string
	Ownership
	RoutineDefinition

	resolved *signatureCache
}

// RoutineDefinition is the part of a Routine that its record holds as it is.
type RoutineDefinition struct {
	Kind     RoutineKind `json:"kind"`
	Language string      `json:"language"`
	// Body is the text after AS, unless there is a SQLBody.
	Body       string               `json:"body,omitempty"`
	SQLBody    *SQLBody             `json:"sql_body,omitempty"`
	Aggregate  *AggregateDefinition `json:"aggregate,omitempty"`
	Parameters []Parameter          `json:"parameters,omitempty"`
	// Result is record if there are several output parameters, or any in a procedure.
	Result     OID  `json:"result"`
	ReturnsSet bool `json:"returns_set,omitempty"`

	Volatility      function.Volatility `json:"volatility"`
	Strict          bool                `json:"strict,omitempty"`
	SecurityDefiner bool                `json:"security_definer,omitempty"`
	// Settings has the name=value pairs of the SET clauses.
	Settings []string `json:"settings,omitempty"`
	// These are hints. Parallel is a letter of pg_proc.proparallel.
	Leakproof bool    `json:"leakproof,omitempty"`
	Parallel  string  `json:"parallel"`
	Cost      float32 `json:"cost"`
	Rows      float32 `json:"rows,omitempty"`

	Needs []Reference `json:"needs,omitempty"`
}

// The hints that a routine has unless it is given others.
const DefaultCost, DefaultRows = 100, 1000

// RoutineKind is a letter of pg_proc.prokind.
type RoutineKind string

// The kinds.
const (
	FunctionKind  RoutineKind = "f"
	ProcedureKind RoutineKind = "p"
	AggregateKind RoutineKind = "a"
)

// Noun returns what messages call a routine of the kind.
func (k RoutineKind) Noun() string {
	switch k {
	case ProcedureKind:
		return "procedure"
	case AggregateKind:
		return "aggregate"
	}
	return "function"
}

// Parameter is an argument of a routine, or a column of its result.
type Parameter struct {
	Name string        `json:"name,omitempty"`
	Mode ParameterMode `json:"mode"`
	Type OID           `json:"type"`
	// Default is read by Catalog.Signature, and DefaultForm shows it.
	Default     storedExpr `json:"default,omitempty"`
	DefaultForm form.Form  `json:"default_form,omitempty"`
}

// SetDefault gives the parameter a default.
func (p *Parameter) SetDefault(e *expr.Expr, shown form.Form) (err error) {
	p.DefaultForm = shown
	p.Default, err = storeExpr(e)
	return err
}

// ParameterMode is a letter of pg_proc.proargmodes.
type ParameterMode string

// The modes.
const (
	InMode       ParameterMode = "i"
	OutMode      ParameterMode = "o"
	InOutMode    ParameterMode = "b"
	VariadicMode ParameterMode = "v"
	TableMode    ParameterMode = "t"
)

// IsInput reports whether a call gives the parameter a value.
func (m ParameterMode) IsInput() bool { return m != OutMode && m != TableMode }

// IsOutput reports whether the parameter is part of the result.
func (m ParameterMode) IsOutput() bool { return m != InMode && m != VariadicMode }

// RoutineClass is the class of a reference to a routine.
const RoutineClass ReferenceClass = "pg_proc"

// routinePrefix keeps the names of routines apart from others, and routineSuffix parts one from its input types.
const routinePrefix, routineSuffix = "\x00\x00", "\x00"

// Identity implements Object. Overloads differ in their keys.
func (r *Routine) Identity() (OID, Key) {
	return r.OID, Key{r.Namespace, routinePrefix + r.Name + routineSuffix + fmt.Sprint(r.InputTypes())}
}

// InputTypes returns the types that tell the routine from its overloads.
func (r *RoutineDefinition) InputTypes() (inputs []OID) {
	for _, p := range r.Parameters {
		if p.Mode.IsInput() {
			inputs = append(inputs, p.Type)
		}
	}
	return inputs
}

// CommentField implements Commented.
func (r *Routine) CommentField() *string { return &r.Comment }

// References implements Dependent.
func (r *Routine) References() []Reference { return r.Needs }

// IsTemporary reports whether the routine ends with its session.
func (r *Routine) IsTemporary() bool { return IsTemporarySchema(r.Schema) }

// Routine returns the routine that has an OID, or nil.
func (c *Catalog) Routine(oid OID) *Routine {
	r, _ := c.Object(oid).(*Routine)
	return r
}

// Overloads returns the routines of a name in a schema.
func (c *Catalog) Overloads(schema OID, name string) (routines []*Routine) {
	from := Key{schema, routinePrefix + name + routineSuffix}
	entries := c.byKey.Iterator()
	entries.Seek(from)
	for key, object, ok := entries.Next(); ok && key.Parent == schema && strings.HasPrefix(key.Name, from.Name); key, object, ok = entries.Next() {
		routines = append(routines, object.(*Routine))
	}
	return routines
}

// RoutinePath returns the database of a routine's name, and the schemas in which it is looked for.
// A temporary routine is found only by its schema's name.
func (s *Scope) RoutinePath(name Name) (Mount, []*Schema, error) {
	m, err := s.reach(name)
	if err != nil {
		return m, nil, err
	}
	schemas := s.searched(m, name)
	if name.Schema == "" {
		return m, slices.DeleteFunc(schemas, (*Schema).IsTemporary), nil
	} else if len(schemas) == 0 {
		return m, nil, NoSuchSchema(name.Schema)
	}
	return m, schemas, nil
}

// Routines returns the users' routines of a name, nearest first, without those that a nearer one hides.
func (s *Scope) Routines(name Name) (found []*Routine, _ error) {
	m, schemas, err := s.RoutinePath(name)
	for _, schema := range schemas {
		for _, r := range m.Catalog.Overloads(schema.OID, name.Object) {
			if !slices.ContainsFunc(found, func(nearer *Routine) bool { return slices.Equal(nearer.InputTypes(), r.InputTypes()) }) {
				found = append(found, r)
			}
		}
	}
	return found, err
}

// IsRoutineVisible reports whether the routine's name needs no schema.
func (s *Scope) IsRoutineVisible(r *Routine) bool {
	m, schemas, _ := s.RoutinePath(Name{Object: r.Name}) // it finds nothing if it fails
	_, key := r.Identity()
	for _, schema := range schemas {
		if schema.OID == r.Namespace {
			return true
		} else if m.Catalog.Holder(Key{schema.OID, key.Name}) != nil ||
			schema == PgCatalog && slices.ContainsFunc(function.Named(r.Name), func(d *function.Def) bool { return takes(d, r.InputTypes()) }) {
			return false
		}
	}
	return false
}

func takes(d *function.Def, inputs []OID) bool {
	return slices.EqualFunc(d.Args, inputs, func(t *types.Type, oid OID) bool { return OID(t.OID) == oid })
}

// RoutineName returns a routine's name as SQL spells it, with its schema unless the search path finds it.
func (s *Scope) RoutineName(r *Routine) string {
	if s.IsRoutineVisible(r) {
		return parse.QuoteIdentifier(r.Name)
	}
	return Name{Schema: r.Schema, Object: r.Name}.Quoted()
}

// RoutineSignature is RoutineName with the input types, as regprocedure shows it.
func (s *Scope) RoutineSignature(r *Routine) string {
	var names []string
	for _, oid := range r.InputTypes() {
		if t := s.TypeByOID(uint32(oid)); t != nil {
			names = append(names, s.TypeName(t, types.NoMod))
		}
	}
	return s.RoutineName(r) + "(" + strings.Join(names, ",") + ")"
}

// NoSuchRoutine is the error for a routine that has been dropped since something named it.
func NoSuchRoutine(oid OID) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedFunction, "function with OID %d does not exist", oid)
}

func (n formNames) Routine(oid uint32) string {
	if m, err := n.scope.Open(n.owner.Database); err == nil && m.Catalog.Routine(OID(oid)) != nil {
		return n.scope.RoutineName(m.Catalog.Routine(OID(oid)))
	}
	return "???"
}
