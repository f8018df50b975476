package system

import (
	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/lists"
	"pimento/sql/types"
)

// The functions that read every domain.
const domainInput, domainReceive = 2597, 2598

// definedTypes returns the rows of pg_type for a user's type and for those that it implies.
func (c *Context) definedTypes(defined *catalog.Type) []*typeRow {
	builtin := builtinTypes()
	row := func(t typeRow, oid, array catalog.OID, name string) *typeRow {
		t.oid, t.array, t.name, t.sqlName, t.schema = oid, array, name, "", c.schema(defined.Namespace)
		t.Ownership, t.comment, t.defined = defined.Ownership, defined.Comment, defined
		return &t
	}
	model := builtin.enumModel
	switch defined.Kind {
	case catalog.CompositeKind:
		model = builtin.rowModel
		model.relation = defined.Relation
	case catalog.DomainKind:
		base, mod := defined.Value().Declared()
		model = *c.typeRowOf(base)
		model.kind, model.base, model.modifier, model.collation = "d", model.oid, int(mod), collationOr(defined.Value().Collation, model.collation)
		model.preferred, model.relation, model.element, model.subscript, model.modIn, model.modOut = false, 0, 0, 0, 0, 0
		model.input, model.receive = domainInput, domainReceive
	case catalog.RangeKind:
		model = *builtin.byName["int4range"]
		model.align = choose(c.typeRowOf(defined.SQL.Range.Subtype).align == "d", "d", "i")
	}
	t := row(model, defined.OID, defined.ArrayOID, defined.Name)
	list := []*typeRow{t, builtin.arrayOf(t)}
	if r := defined.Range; r != nil {
		multi := row(*builtin.byName["int4multirange"], r.MultiOID, r.MultiArrayOID, r.MultiName)
		multi.align, multi.comment, multi.ACL, multi.defined = t.align, "", nil, nil
		list = append(list, multi, builtin.arrayOf(multi))
	}
	return list
}

// userTypes returns those of one kind, oldest first.
func (c *Context) userTypes(kind catalog.TypeKind) []*typeRow {
	return where(c.types(), func(t *typeRow) bool { return t.defined != nil && t.defined.Kind == kind })
}

func (t *typeRow) isDomain() bool { return t.defined != nil && t.defined.Kind == catalog.DomainKind }

func (t *typeRow) notNull() bool { return t.isDomain() && t.defined.Value().NotNull }

func (t *typeRow) shownDefault() form.Form {
	if t.defined == nil {
		return nil
	}
	return t.defined.ShownDefault()
}

func typeDefault(c *Context, t *typeRow) any {
	if t.shownDefault() == nil {
		return nil
	}
	return c.Scope.Show(c.Env, t.shownDefault(), t.defined.Members(), form.Style{})
}

// domainConstraints returns the constraints of a type, which may be nil.
func domainConstraints(c *Context, t *typeRow) []constraint {
	if t == nil || !t.isDomain() {
		return nil
	}
	return lists.Map(constraintsOf(c, class{Table: t.defined.Members()}), func(k constraint) constraint {
		k.domain, k.columns = t.oid, nil
		return k
	})
}

func (c *Context) allDomainConstraints() []constraint {
	return flatMap(c.userTypes(catalog.DomainKind), func(t *typeRow) []constraint { return domainConstraints(c, t) })
}

// addDefinition adds the dependencies of a user's type and of its constraints.
func (list *dependencies) addDefinition(t *catalog.Type) {
	self := address{class: typeClass, object: t.OID}
	switch t.Kind {
	case catalog.RangeKind:
		list.add(self, normal, address{class: typeClass, object: t.Range.Subtype})
		list.add(address{class: typeClass, object: t.Range.MultiOID}, internal, self)
	case catalog.DomainKind:
		list.add(self, normal, address{class: typeClass, object: typeOID(t.Value().DeclaredType())})
		if value := t.Value().Default; value != nil {
			list.addExpression(self, 0, value)
		}
		for _, check := range t.Body.Checks {
			from := address{class: constraintClass, object: check.OID}
			list.add(from, automatic, self)
			list.addExpression(from, 0, check.Condition)
		}
	}
}

func (c *Context) rangeRows() []Row {
	return lists.Map(where(c.types(), func(t *typeRow) bool { return t.kind == "r" }), func(t *typeRow) Row {
		r := c.Catalog.TypeByOID(uint32(t.oid)).Range
		row := Row{"rngtypid": t.oid, "rngsubtype": typeOID(r.Subtype), "rngmultitypid": typeOID(r.Multi),
			"rngsubopc": findOperatorClass(btreeMethod, "", r.Subtype.Base()).oid}
		if t.defined != nil {
			row["rngcollation"], row["rngsubdiff"] = collationOr(t.defined.Range.Collation, c.typeRowOf(r.Subtype).collation), t.defined.Range.Difference
		} else {
			row["rngcanonical"], row["rngsubdiff"] = rangeFunctions[r][0], rangeFunctions[r][1]
		}
		return row
	})
}

// rangeFunctions has the canonical and the subtype_diff function of each built-in range.
var rangeFunctions = map[*types.Range][2]catalog.OID{types.Int4Range: {3914, 3922}, types.NumRange: {0, 3924}, types.TsRange: {0, 3929},
	types.TstzRange: {0, 3930}, types.DateRange: {3915, 3925}, types.Int8Range: {3928, 3923}}

func init() {
	DefineRows("pg_range", (*Context).rangeRows)
	defineStandard("domain_constraints", relation[constraint]{all: (*Context).allDomainConstraints, columns: merge(
		fullName("constraint", func(_ *Context, k constraint) (string, string) { return k.table.Schema, k.name }),
		fullName("domain", func(c *Context, k constraint) (string, string) { return c.nameOfType(k.domain) }),
		columns{"is_deferrable": false, "initially_deferred": false})})
	defineStandard("attributes", overClasses(func(_ *Context, r class) []attribute {
		return choose(r.MembersOf != nil, liveAttributes(r), nil)
	}, classKeys{}, size{}, fullName("udt", func(c *Context, a attribute) (string, string) { return nameOfClass(c, a.of) }),
		dataTypeColumns("attribute_udt", func(a attribute) catalog.OID { return typeOID(a.DeclaredType()) }),
		fullName("collation", func(c *Context, a attribute) (string, string) { return c.nameOfCollation(a.collation(c)) }),
		figureColumns(func(a attribute) (catalog.OID, int32) { return typeOID(a.Type), a.Mod }), columns{
			"attribute_name":                 func(a attribute) any { return a.Name },
			"ordinal_position":               func(a attribute) any { return a.number },
			"dtd_identifier":                 func(a attribute) any { return a.number },
			"is_nullable":                    true,
			"is_derived_reference_attribute": false,
		}))
	defineStandard("user_defined_types", relation[*typeRow]{all: func(c *Context) []*typeRow { return c.userTypes(catalog.CompositeKind) },
		columns: merge(fullName("user_defined_type", func(c *Context, t *typeRow) (string, string) { return c.nameOfType(t.oid) }),
			columns{"user_defined_type_category": "STRUCTURED", "is_instantiable": true})})
}

// withDomains adds the constraints of domains to a relation of those of tables.
func withDomains(r relation[constraint]) relation[constraint] {
	ofTables := r.all
	r.all = func(c *Context) []constraint { return append(ofTables(c), c.allDomainConstraints()...) }
	return r
}
