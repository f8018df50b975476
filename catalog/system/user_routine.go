package system

import (
	"cmp"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/types"
)

var volatilityLetters = [...]string{function.Immutable: "i", function.Stable: "s", function.Volatile: "v"}

// routineRow returns a user's routine as a row of pg_proc.
func (c *Context) routineRow(r *catalog.Routine) *routine {
	f := &routine{oid: r.OID, schema: c.schema(r.Namespace), name: r.Name, args: r.InputTypes(), result: r.Result,
		volatility: volatilityLetters[r.Volatility], strict: r.Strict, defined: r}
	for _, p := range r.Parameters {
		shown := parameter{name: p.Name, mode: string(p.Mode), of: p.Type}
		if p.DefaultForm != nil {
			shown.initial = c.Scope.Show(c.Env, p.DefaultForm, &catalog.Table{Database: r.Database}, form.Style{})
		}
		f.declared = append(f.declared, shown)
	}
	return f
}

// userRoutines returns the database's own routines, oldest first.
func (c *Context) userRoutines() (list []*catalog.Routine) {
	for _, schema := range c.schemas() {
		for object := range c.Catalog.Children(schema.OID) {
			if r, ok := object.(*catalog.Routine); ok {
				list = append(list, r)
			}
		}
	}
	slices.SortFunc(list, func(a, b *catalog.Routine) int { return cmp.Compare(a.OID, b.OID) })
	return list
}

func (c *Context) userRoutinesWithOID(oid catalog.OID) []*catalog.Routine {
	r := c.Catalog.Routine(oid)
	return optional(r, r != nil && c.schema(r.Namespace) != nil)
}

func (c *Context) allRoutines() []*routine {
	return slices.Concat(routines().list, lists.Map(c.userRoutines(), c.routineRow))
}

func (c *Context) routinesNamed(name string) []*routine {
	own := flatMap(c.schemas(), func(s *catalog.Schema) []*catalog.Routine { return c.Catalog.Overloads(s.OID, name) })
	slices.SortFunc(own, func(a, b *catalog.Routine) int { return cmp.Compare(a.OID, b.OID) })
	return slices.Concat(routines().byName[name], lists.Map(own, c.routineRow))
}

// routine returns a built-in or a user's routine, or nil.
func (c *Context) routine(oid catalog.OID) *routine {
	for _, r := range c.userRoutinesWithOID(oid) {
		return c.routineRow(r)
	}
	return routines().byOID[oid]
}

// routinesIn returns the routines of a name in some schemas, without those that one in an earlier schema hides.
func (c *Context) routinesIn(schemas []*catalog.Schema, name string) (found []*routine) {
	named := c.routinesNamed(name)
	for _, schema := range schemas {
		nearer := found
		found = append(found, where(named, func(f *routine) bool {
			return f.schema.OID == schema.OID && !slices.ContainsFunc(nearer, func(other *routine) bool { return slices.Equal(other.args, f.args) })
		})...)
	}
	return found
}

// visibleRoutines returns what a routine's name may mean without a schema. That is never a temporary one.
func (c *Context) visibleRoutines(name string) []*routine {
	return c.routinesIn(where(c.path(), func(s *catalog.Schema) bool { return !s.IsTemporary() }), name)
}

func (c *Context) isRoutineVisible(f *routine) bool {
	return slices.ContainsFunc(c.visibleRoutines(f.name), func(other *routine) bool { return other.oid == f.oid })
}

// builtinDefinition has what all built-in routines share.
var builtinDefinition = &catalog.Routine{Ownership: catalog.Ownership{OwnerRole: catalog.BootstrapRole},
	RoutineDefinition: catalog.RoutineDefinition{Language: "internal", Parallel: "s", Cost: 1}}

func (f *routine) definition() *catalog.Routine { return cmp.Or(f.defined, builtinDefinition) }

var languageOIDs = map[string]catalog.OID{"internal": internalLanguage, "sql": sqlLanguage, catalog.ProceduralLanguage: plpgsqlLanguage}

// aggregate is zero for a built-in one.
func (f *routine) aggregate() *catalog.AggregateDefinition {
	return cmp.Or(f.definition().Aggregate, &catalog.AggregateDefinition{})
}

// functionOID gives 0 for nil.
func (c *Context) functionOID(use *catalog.FunctionUse) any {
	if use == nil {
		return 0
	}
	def, err := c.Scope.Function(use)
	if err != nil {
		return err
	} else if f := routines().byDef[def]; f != nil {
		return f.oid
	}
	return use.OID
}

// source returns prosrc.
func (f *routine) source() string {
	if f.kind() == "a" {
		return "aggregate_dummy"
	} else if f.defined != nil {
		return f.defined.Body
	}
	return f.name
}

// rows returns prorows.
func (f *routine) rows() float32 {
	return choose(f.returnsSet(), cmp.Or(f.definition().Rows, catalog.DefaultRows), 0)
}

// variadicElement returns provariadic.
func (c *Context) variadicElement(f *routine) any {
	if f.isVariadic() {
		return f.def.Args[len(f.args)-1].OID
	}
	for _, p := range f.declared {
		if p.mode != "v" {
			continue
		}
		polymorphic := map[catalog.OID]*types.Type{typeOID(types.AnyArray): types.AnyElement, typeOID(types.AnyCompatibleArray): types.AnyCompatible}
		if t := polymorphic[p.of]; t != nil {
			return t.OID
		}
		return cmp.Or(c.typeRow(p.of).element, p.of)
	}
	return 0
}

// sqlBody returns the text of a body written as RETURN or BEGIN ATOMIC, or else NULL.
func (c *Context) sqlBody(f *routine) any {
	r := f.definition()
	if r.SQLBody == nil {
		return nil
	}
	statements := lists.Map(r.SQLBody.Forms, func(statement form.Form) string {
		return c.Scope.Show(c.Env, statement, r.PinnedBody(), form.Style{Flat: !r.SQLBody.IsAtomic})
	})
	if !r.SQLBody.IsAtomic {
		return strings.Join(statements, "")
	}
	return "BEGIN ATOMIC\n" + strings.Join(append(statements, "END"), ";\n")
}

func describeRoutine(r *catalog.Routine) []description {
	return described(r.OID, functionClass, r.Comment)
}

func routineDependencies(r *catalog.Routine) []dependency {
	var list dependencies
	self := address{class: functionClass, object: r.OID}
	list.add(self, normal, address{class: namespaceClass, object: r.Namespace})
	if r.Language == catalog.ProceduralLanguage { // it comes from an extension, and so is not pinned
		list = append(list, dependency{self, address{class: languageClass, object: plpgsqlLanguage}, normal})
	}
	declared := append(lists.Map(r.Parameters, func(p catalog.Parameter) catalog.OID { return p.Type }), r.Result)
	for _, t := range declared {
		list.add(self, normal, address{class: typeClass, object: t})
	}
	for _, need := range r.Needs {
		if need.Class == catalog.RowTypeClass {
			need = catalog.Reference{Class: catalog.TypeClass, OID: need.OID + 2} // see OIDStep
		}
		list.add(self, normal, address{referenceClasses[need.Class], need.OID, need.Column})
	}
	return list
}
