package system

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"sync"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/types"
)

// routine is a row of pg_proc.
type routine struct {
	oid    catalog.OID
	schema *catalog.Schema
	name   string
	// args is proargtypes, in which a variadic argument is an array.
	args       []catalog.OID
	result     catalog.OID
	volatility string
	strict     bool
	// def is nil for a function that only other catalogs name, such as a type's input function.
	def *function.Def
	// defined and declared are set in place of def for a user's routine.
	defined  *catalog.Routine
	declared []parameter
}

func (f *routine) signature() string { return fmt.Sprint(f.schema.Name, f.name, f.args) }

// kind returns prokind.
func (f *routine) kind() string {
	switch {
	case f.defined != nil:
		return string(f.defined.Kind)
	case f.def == nil:
	case f.def.NewAggregate != nil || f.def.OrderedSet != nil:
		return "a"
	case f.def.Window != nil:
		return "w"
	}
	return "f"
}

// orderedSet is zero for an ordinary aggregate.
func (f *routine) orderedSet() *function.OrderedSet {
	return cmp.Or(cmp.Or(f.def, &function.Def{}).OrderedSet, &function.OrderedSet{})
}

func (f *routine) returnsSet() bool {
	return f.definition().ReturnsSet || f.def != nil && f.def.NewSeries != nil
}

func (f *routine) isVariadic() bool { return f.def != nil && f.def.Variadic }

// parameter is an argument of a routine, or a column of its result.
type parameter struct {
	name string
	// mode is a letter of proargmodes.
	mode string
	of   catalog.OID
	// initial is the default as SQL spells it, or empty.
	initial string
}

func (f *routine) parameters() []parameter {
	if f.defined != nil {
		return f.declared
	}
	list := lists.Map(f.args, func(t catalog.OID) parameter { return parameter{mode: "i", of: t} })
	if f.def == nil {
		return list
	}
	for i, name := range f.def.ArgNames {
		list[i].name = name
	}
	for i, value := range f.def.Defaults {
		at := len(list) - len(f.def.Defaults) + i
		list[at].initial = literal(f.def.Args[at], value)
	}
	if f.def.Variadic {
		list[len(list)-1].mode = "v"
	}
	if f.def.ResultName != "" {
		return append(list, parameter{name: f.def.ResultName, mode: "o", of: f.result})
	}
	for _, field := range f.def.Result.Fields {
		list = append(list, parameter{name: field.Name, mode: "o", of: catalog.OID(field.Type.OID)})
	}
	return list
}

type routineSet struct {
	list   []*routine
	byOID  map[catalog.OID]*routine
	byName map[string][]*routine
	byDef  map[*function.Def]*routine
}

// splitSchema parts a Def's name, which has its schema in it unless that is pg_catalog.
func splitSchema(name string) (*catalog.Schema, string) {
	name, elsewhere := strings.CutPrefix(name, catalog.InformationSchema.Name+".")
	return choose(elsewhere, catalog.InformationSchema, catalog.PgCatalog), name
}

func routineOf(d *function.Def) *routine {
	f := &routine{def: d, args: lists.Map(d.Args, typeOID), result: typeOID(d.Result), strict: d.Strict && d.NewAggregate == nil,
		volatility: volatilityLetters[d.Volatility]}
	f.schema, f.name = splitSchema(d.Name)
	if last := len(d.Args) - 1; d.Variadic {
		array := map[*types.Type]*types.Type{types.AnyElement: types.AnyArray, types.AnyCompatible: types.AnyCompatibleArray}[d.Args[last]]
		f.args[last] = typeOID(cmp.Or(array, d.Args[last].Array, d.Args[last]))
	}
	return f
}

func typeOID(t *types.Type) catalog.OID { return catalog.OID(t.OID) }

// routines holds each registered function, and those that pg_type, pg_am and pg_language name.
var routines = sync.OnceValue(func() *routineSet {
	named := map[catalog.OID]bool{plpgsqlHandler: true}
	for _, t := range append(slices.Clone(builtinTypes().list), &builtinTypes().enumModel) {
		for _, oid := range []catalog.OID{t.subscript, t.input, t.output, t.receive, t.send, t.modIn, t.modOut, t.analyze} {
			named[oid] = true
		}
	}
	for _, method := range accessMethods {
		named[method.handler] = true
	}
	set := &routineSet{byOID: map[catalog.OID]*routine{}, byName: map[string][]*routine{}, byDef: map[*function.Def]*routine{}}
	known := map[string]catalog.OID{}
	for line := range facts("functions.txt") {
		f := &routine{oid: line.oid(0), args: line.oids(2), result: line.oid(3), volatility: line[4], strict: line.bool(5)}
		f.schema, f.name = splitSchema(line[1])
		if known[f.signature()] = f.oid; named[f.oid] {
			set.byOID[f.oid] = f
		}
	}
	spare := spareOIDs{}
	for _, d := range function.All() {
		f := routineOf(d)
		if f.oid = known[f.signature()]; f.oid == 0 {
			f.oid = spare.take(f.signature())
		}
		delete(known, f.signature())
		set.byOID[f.oid], set.byDef[d] = f, f
	}
	for _, f := range set.byOID {
		set.list = append(set.list, f)
	}
	slices.SortFunc(set.list, func(a, b *routine) int { return cmp.Compare(a.oid, b.oid) })
	for _, f := range set.list {
		set.byName[f.name] = append(set.byName[f.name], f)
	}
	return set
})

// spareOIDs hands out OIDs to the built-in objects that PostgreSQL lacks.
type spareOIDs map[catalog.OID]bool

// take derives an OID from a signature, so that adding an object seldom renumbers another.
func (taken spareOIDs) take(signature string) catalog.OID {
	const first, count = 13100, 3000
	hash := fnv.New32a()
	hash.Write([]byte(signature))
	oid := first + catalog.OID(hash.Sum32()%count)
	for taken[oid] {
		oid++
	}
	taken[oid] = true
	return oid
}

// ofParameters makes a column that lists something of each parameter, and is NULL if that is the same plain value for all.
func ofParameters[V any](isPlain func(parameter) bool, value func(parameter) V) func(*routine) any {
	return func(f *routine) any {
		if list := f.parameters(); len(where(list, isPlain)) < len(list) {
			return lists.Map(list, value)
		}
		return nil
	}
}

func isInput(p parameter) bool { return p.mode == "i" }

func init() {
	define("pg_proc", relation[*routine]{all: (*Context).allRoutines, size: size{2000, 0.2},
		keys: []key[*routine]{byName("proname", (*Context).routinesNamed), byOID("oid", func(c *Context, oid catalog.OID) []*routine {
			f := c.routine(oid)
			return optional(f, f != nil)
		})},
		columns: columns{
			"oid":          func(f *routine) any { return f.oid },
			"proname":      func(f *routine) any { return f.name },
			"pronamespace": func(f *routine) any { return f.schema.OID },
			"proowner":     func(f *routine) any { return f.definition().OwnerRole },
			"proacl":       func(f *routine) any { return aclItems(f.definition().ACL) },
			"prolang":      func(f *routine) any { return languageOIDs[f.definition().Language] },
			"procost":      func(f *routine) any { return f.definition().Cost },
			"prorows":      func(f *routine) any { return f.rows() },
			"provariadic":  (*Context).variadicElement,
			"prosecdef":    func(f *routine) any { return f.definition().SecurityDefiner },
			"proleakproof": func(f *routine) any { return f.definition().Leakproof },
			"proconfig":    func(f *routine) any { return append([]string(nil), f.definition().Settings...) },
			"prokind":      func(f *routine) any { return f.kind() },
			"proisstrict":  func(f *routine) any { return f.strict },
			"proretset":    func(f *routine) any { return f.returnsSet() },
			"provolatile":  func(f *routine) any { return f.volatility },
			"proparallel":  func(f *routine) any { return f.definition().Parallel },
			"pronargs":     func(f *routine) any { return len(f.args) },
			"pronargdefaults": func(f *routine) any {
				return len(where(f.parameters(), func(p parameter) bool { return p.initial != "" }))
			},
			"prorettype":     func(f *routine) any { return f.result },
			"proargtypes":    func(f *routine) any { return f.args },
			"proallargtypes": ofParameters(isInput, func(p parameter) catalog.OID { return p.of }),
			"proargmodes":    ofParameters(isInput, func(p parameter) string { return p.mode }),
			"proargnames":    ofParameters(func(p parameter) bool { return p.name == "" }, func(p parameter) string { return p.name }),
			"prosrc":         func(f *routine) any { return f.source() },
			"proargdefaults": func(f *routine) any {
				var list form.Form
				for _, p := range where(f.definition().Parameters, func(p catalog.Parameter) bool { return p.DefaultForm != nil }) {
					list = slices.Concat(list, optional(form.Piece{Text: ", "}, list != nil), p.DefaultForm)
				}
				return choose(list == nil, nil, nodeTree(list))
			},
			"prosqlbody": func(f *routine) any {
				if body := f.definition().SQLBody; body != nil {
					return nodeTree(form.Form{{Kind: form.Query, Body: slices.Concat(body.Forms...)}})
				}
				return nil
			},
		}})
	define("pg_aggregate", relation[*routine]{size: size{200, 0},
		all: func(c *Context) []*routine {
			return where(c.allRoutines(), func(f *routine) bool { return f.kind() == "a" })
		},
		columns: merge(each("r", "aggfinalmodify", "aggmfinalmodify"), columns{
			"aggfnoid": func(f *routine) any { return f.oid },
			"aggkind": func(f *routine) any {
				return choose(f.def == nil || f.def.OrderedSet == nil, "n", choose(f.orderedSet().Hypothetical, "h", "o"))
			},
			"aggnumdirectargs": func(f *routine) any { return choose(f.orderedSet().Hypothetical, 1, f.orderedSet().Direct) },
			"aggtranstype":     func(f *routine) any { return cmp.Or(f.aggregate().State, builtinTypes().byName["internal"].oid) },
			"aggtransfn":       func(c *Context, f *routine) any { return c.functionOID(f.aggregate().Step) },
			"aggfinalfn":       func(c *Context, f *routine) any { return c.functionOID(f.aggregate().Final) },
			"aggcombinefn":     func(c *Context, f *routine) any { return c.functionOID(f.aggregate().Combine) },
			"aggfinalextra":    func(f *routine) any { return f.aggregate().FinalExtra },
			"aggtransspace":    func(f *routine) any { return f.aggregate().StateBytes },
			"agginitval": func(f *routine) any {
				if initial := f.aggregate().Initial; initial != nil {
					return *initial
				}
				return nil
			},
		})})
}
