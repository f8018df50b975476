package system

import (
	"slices"
	"sync/atomic"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/extension"
)

// address is an object in a catalog, or with column a column of it.
type address struct {
	class, object catalog.OID
	column        expr.ColumnID
}

// dependency is a row of pg_depend. kind is deptype.
type dependency struct {
	from, on address
	kind     string
}

// The kinds of dependency. Dropping what an object is automatic or internal to drops the object too.
const normal, automatic, internal = "n", "a", "i"

// dependencies collects rows. As in PostgreSQL, there is none on a built-in object.
type dependencies []dependency

func (list *dependencies) add(from address, kind string, on address) {
	if d := (dependency{from, on, kind}); on.object >= extension.FirstOID && !slices.Contains(*list, d) {
		*list = append(*list, d)
	}
}

func (list *dependencies) addColumns(from address, kind string, table catalog.OID, ids []expr.ColumnID) {
	for _, id := range ids {
		list.add(from, kind, address{relationClass, table, id})
	}
}

func (list *dependencies) addExpression(from address, table catalog.OID, e *expr.Expr) {
	list.addColumns(from, normal, table, columnsRead(e))
	for _, used := range catalog.TypesOf(e) {
		list.add(from, normal, address{class: typeClass, object: used})
	}
	list.addNamed(from, e)
}

// addNamed adds the relations and the routines that an expression, which may be nil, names.
func (list *dependencies) addNamed(from address, e *expr.Expr) {
	for _, oid := range catalog.NamedBy(e) {
		isCalled := e.Any(func(n *expr.Expr) bool { return n.IsRoutineCall() && catalog.OID(n.Func.Routine) == oid })
		list.add(from, normal, address{class: choose(isCalled, functionClass, relationClass), object: oid})
	}
}

func (list *dependencies) addIndex(self address, r class) {
	columns := where(slices.Concat(r.index.Columns, r.index.Include), func(id expr.ColumnID) bool { return id != 0 })
	if list.addColumns(self, automatic, r.OID, columns); len(columns) == 0 {
		list.add(self, automatic, address{class: relationClass, object: r.OID})
	}
	list.addOperatorClasses(self, r)
	var needed dependencies
	for _, e := range r.index.Exprs() {
		needed.addExpression(self, r.OID, e)
	}
	for _, d := range needed {
		list.add(self, choose(d.on.object == r.OID, automatic, d.kind), d.on)
	}
}

func (list *dependencies) addConstraint(k constraint) {
	self := address{class: constraintClass, object: k.oid}
	list.addColumns(self, automatic, k.table.OID, k.columns)
	switch {
	case k.kind == "t":
		list.add(self, automatic, address{class: relationClass, object: k.table.OID})
	case k.foreign != nil:
		list.add(self, normal, address{class: relationClass, object: k.foreign.Index})
		list.addColumns(self, normal, k.foreign.Table, k.foreign.References)
	case k.key != nil:
		list.addColumns(self, automatic, k.table.OID, k.key.Include)
	case len(k.columns) == 0:
		list.add(self, automatic, address{class: relationClass, object: k.table.OID})
		fallthrough
	default:
		list.addExpression(self, k.table.OID, k.check.Condition)
	}
}

// classDependencies returns those of a relation and of its parts, other than its indexes and its types.
func classDependencies(c *Context, r class) []dependency {
	var list dependencies
	list.addPartitioning(c, r)
	switch self := (address{class: relationClass, object: r.oid()}); {
	case r.System != nil:
	case r.index != nil && r.index.IsConstraint():
		list.add(self, internal, address{class: constraintClass, object: r.index.Constraint})
	case r.index != nil:
		list.addIndex(self, r)
	case r.MembersOf != nil:
		list.add(self, internal, address{class: typeClass, object: r.MembersOf.OID})
		for _, a := range liveAttributes(r) {
			list.add(address{relationClass, r.OID, a.ID}, normal, address{class: typeClass, object: typeOID(a.DeclaredType())})
		}
	case r.Sequence != nil:
		list.add(self, normal, address{class: namespaceClass, object: r.Namespace})
		owner := r.Sequence.Owner
		list.add(self, choose(owner.Identity, internal, automatic), address{relationClass, owner.Table, owner.Column})
	default:
		list.add(self, normal, address{class: namespaceClass, object: r.Namespace})
		for _, a := range liveAttributes(r) {
			list.add(address{relationClass, r.OID, a.ID}, normal, address{class: typeClass, object: typeOID(a.DeclaredType())})
			if e, from := a.expression(), (address{class: defaultClass, object: a.DefaultOID}); e != nil {
				list.add(from, choose(a.Generated != nil, internal, automatic), address{relationClass, r.OID, a.ID})
				list.addExpression(from, r.OID, e)
			}
		}
		for _, k := range constraintsOf(c, r) {
			list.addConstraint(k)
		}
		for _, t := range triggersOf(c, r) {
			list.addTrigger(t)
		}
		if r.View != nil {
			list.addRule(r.Table)
		}
	}
	return list
}

func typeDependencies(t *typeRow) []dependency {
	var list dependencies
	switch self := (address{class: typeClass, object: t.oid}); {
	case t.relation != 0 && t.defined == nil:
		list.add(self, internal, address{class: relationClass, object: t.relation})
	case t.isArray():
		list.add(self, internal, address{class: typeClass, object: t.element})
	default:
		list.add(self, normal, address{class: namespaceClass, object: t.schema.OID})
	}
	if t.defined != nil {
		list.addDefinition(t.defined)
	}
	return list
}

func (c *Context) dependencies() []dependency {
	language := dependency{address{class: languageClass, object: plpgsqlLanguage}, address{class: extensionClass, object: plpgsqlExtension}, "e"}
	return slices.Concat([]dependency{language}, c.extensionDependencies(), flatMap(c.types(), typeDependencies),
		flatMap(c.statisticsObjects(), statisticsDependencies), flatMap(c.userRoutines(), routineDependencies),
		flatMap(c.classes(), func(r class) []dependency { return classDependencies(c, r) }))
}

// dependencyIndex finds the rows of pg_depend from either end.
type dependencyIndex struct {
	version  *catalog.Catalog
	database catalog.OID
	all      []dependency
	from, on map[catalog.OID][]dependency
}

// lastDependencies is kept until definitions change, since only a look at every object finds what depends on one.
var lastDependencies atomic.Pointer[dependencyIndex]

func (c *Context) dependencyGraph() *dependencyIndex {
	if index := lastDependencies.Load(); index != nil && index.version == c.Catalog && index.database == c.OID {
		return index
	}
	index := &dependencyIndex{version: c.Catalog, database: c.OID, all: c.dependencies(),
		from: map[catalog.OID][]dependency{}, on: map[catalog.OID][]dependency{}}
	for _, d := range index.all {
		index.from[d.from.object], index.on[d.on.object] = append(index.from[d.from.object], d), append(index.on[d.on.object], d)
	}
	lastDependencies.Store(index)
	return index
}

func init() {
	define("pg_depend", relation[dependency]{all: func(c *Context) []dependency { return c.dependencyGraph().all }, size: size{0, 8},
		keys: []key[dependency]{
			byOID("objid", func(c *Context, oid catalog.OID) []dependency { return c.dependencyGraph().from[oid] }),
			byOID("refobjid", func(c *Context, oid catalog.OID) []dependency { return c.dependencyGraph().on[oid] }),
		},
		columns: columns{
			"classid":     func(d dependency) any { return d.from.class },
			"objid":       func(d dependency) any { return d.from.object },
			"objsubid":    func(d dependency) any { return d.from.column },
			"refclassid":  func(d dependency) any { return d.on.class },
			"refobjid":    func(d dependency) any { return d.on.object },
			"refobjsubid": func(d dependency) any { return d.on.column },
			"deptype":     func(d dependency) any { return d.kind },
		}})
}
