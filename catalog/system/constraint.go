package system

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/expr"
)

// constraint is a row of pg_constraint. One of key, foreign and check is set, unless it is a trigger.
type constraint struct {
	table *catalog.Table
	// domain is set if table is only a domain's members.
	oid, domain catalog.OID
	// kind is contype.
	name, kind, comment string
	columns             []expr.ColumnID
	catalog.Deferral
	notValid bool

	key     *catalog.Index
	foreign *catalog.ForeignKey
	check   *catalog.Check
}

// constraintsOf returns a table's constraints.
func constraintsOf(_ *Context, r class) (list []constraint) {
	if r.index != nil {
		return nil
	}
	for i := range r.Checks {
		k := &r.Checks[i]
		list = append(list, constraint{table: r.Table, oid: k.OID, name: k.Name, kind: "c", comment: k.Comment, columns: columnsRead(k.Condition),
			notValid: k.NotValid, check: k})
	}
	for i := range r.Indexes {
		if k := &r.Indexes[i]; k.IsConstraint() {
			list = append(list, constraint{table: r.Table, oid: k.Constraint, name: k.Name, kind: choose(k.Primary, "p", "u"),
				comment: k.ConstraintComment, columns: k.Columns, Deferral: k.Deferral, key: k})
		}
	}
	for i := range r.ForeignKeys {
		k := &r.ForeignKeys[i]
		list = append(list, constraint{table: r.Table, oid: k.OID, name: k.Name, kind: "f", comment: k.Comment, columns: k.Columns,
			Deferral: k.Deferral, notValid: k.NotValid, foreign: k})
	}
	for _, t := range r.Triggers {
		if t.Constraint != 0 {
			list = append(list, constraint{table: r.Table, oid: t.Constraint, name: t.Name, kind: "t", Deferral: t.Deferral})
		}
	}
	return list
}

// columnsRead returns the columns of its table that an expression reads, in the order of their first use.
func columnsRead(e *expr.Expr) (list []expr.ColumnID) {
	read := e.Columns()
	e.Any(func(n *expr.Expr) bool {
		if n.Op == expr.OpColumn && read.Has(n.Column) && !slices.Contains(list, n.Column) {
			list = append(list, n.Column)
		}
		return false
	})
	return list
}

// constraintsIn returns the constraints of some tables that pass a test.
func (c *Context) constraintsIn(tables []*catalog.Table, test func(constraint) bool) []constraint {
	return flatMap(tables, func(table *catalog.Table) []constraint {
		if r, ok := c.classOf(table); ok {
			return where(constraintsOf(c, r), test)
		}
		return nil
	})
}

func (c *Context) constraintsNamed(name string) []constraint {
	tables := flatMap(c.schemas(), func(schema *catalog.Schema) []*catalog.Table { return c.Catalog.WithConstraint(schema.OID, name) })
	isNamed := func(k constraint) bool { return k.name == name }
	return append(c.constraintsIn(tables, isNamed), where(c.allDomainConstraints(), isNamed)...)
}

func (c *Context) constraintsWithOID(oid catalog.OID) []constraint {
	if t := c.Catalog.TypeWithMember(oid); t != nil {
		return where(domainConstraints(c, c.typeRow(t.OID)), func(k constraint) bool { return k.oid == oid })
	}
	table := c.Catalog.TableWithConstraint(oid)
	return c.constraintsIn(optional(table, table != nil), func(k constraint) bool { return k.oid == oid })
}

// constraintsTo returns the foreign keys that refer to a table.
func (c *Context) constraintsTo(table catalog.OID) []constraint {
	return c.constraintsIn(c.Catalog.Referencing(table), func(k constraint) bool { return k.foreign != nil && k.foreign.Table == table })
}

// referenced returns the table and the index to which a foreign key refers.
func (c *Context) referenced(k constraint) class {
	table, index := c.Catalog.IndexByOID(k.foreign.Index)
	return class{table, index}
}

// ofForeignKey makes a column that has a fixed value for other constraints.
func ofForeignKey(otherwise any, value func(*catalog.ForeignKey) any) func(constraint) any {
	return func(k constraint) any {
		if k.foreign == nil {
			return otherwise
		}
		return value(k.foreign)
	}
}

// equalityOperators makes a column of the operators with which a foreign key compares one side to another.
func equalityOperators(leftIsParent, rightIsParent bool) func(*Context, constraint) any {
	return func(c *Context, k constraint) any {
		if k.foreign == nil {
			return nil
		}
		parent, operators := c.referenced(k), make([]catalog.OID, len(k.columns))
		for i, id := range k.columns {
			own, theirs := comparedAs(k.table.Columns[k.table.Position(id)].Type), comparedAs(parent.Columns[parent.Position(k.foreign.References[i])].Type)
			if operators[i] = operatorOID("=", choose(leftIsParent, theirs, own), choose(rightIsParent, theirs, own)); operators[i] == 0 {
				operators[i] = operatorOID("=", theirs, theirs)
			}
		}
		return operators
	}
}

func init() {
	pgConstraint := overClasses(constraintsOf, classKeys{}, size{0, 2}, columns{
		"oid":           func(k constraint) any { return k.oid },
		"conname":       func(k constraint) any { return k.name },
		"connamespace":  func(k constraint) any { return k.table.Namespace },
		"contype":       func(k constraint) any { return k.kind },
		"condeferrable": func(k constraint) any { return k.Deferrable },
		"condeferred":   func(k constraint) any { return k.InitiallyDeferred },
		"convalidated":  func(k constraint) any { return !k.notValid },
		"conrelid":      func(k constraint) any { return k.table.OID },
		"contypid":      func(k constraint) any { return k.domain },
		"conindid": func(k constraint) any {
			if k.key != nil {
				return k.key.OID
			} else if k.foreign != nil {
				return k.foreign.Index
			}
			return 0
		},
		"confrelid":     ofForeignKey(0, func(f *catalog.ForeignKey) any { return f.Table }),
		"confupdtype":   ofForeignKey(" ", func(f *catalog.ForeignKey) any { return f.OnUpdate }),
		"confdeltype":   ofForeignKey(" ", func(f *catalog.ForeignKey) any { return f.OnDelete }),
		"confmatchtype": ofForeignKey(" ", func(f *catalog.ForeignKey) any { return choose(f.MatchFull, "f", "s") }),
		"conislocal":    func(c *Context, k constraint) any { return !c.isInherited(k) },
		"coninhcount":   func(c *Context, k constraint) any { return choose(c.isInherited(k), 1, 0) },
		"conparentid": func(c *Context, k constraint) any {
			parent, _ := c.inheritance(k)
			return parent
		},
		"connoinherit": func(c *Context, k constraint) any {
			return k.check == nil && !c.isInherited(k) && (k.key != nil || !k.table.IsPartitioned()) || k.check != nil && k.check.NoInherit
		},
		"conbin": func(k constraint) any {
			if k.check == nil {
				return nil
			}
			return nodeTree(k.check.Form)
		},
		"conkey":         func(k constraint) any { return choose[any](k.domain == 0, k.columns, nil) },
		"confkey":        ofForeignKey(nil, func(f *catalog.ForeignKey) any { return f.References }),
		"conpfeqop":      equalityOperators(true, false),
		"conppeqop":      equalityOperators(true, true),
		"conffeqop":      equalityOperators(false, false),
		"confdelsetcols": ofForeignKey(nil, func(f *catalog.ForeignKey) any { return f.SetColumns }),
	})
	pgConstraint = withDomains(pgConstraint)
	pgConstraint.keys = append(pgConstraint.keys, byOID("conrelid", func(c *Context, table catalog.OID) []constraint {
		if table == 0 {
			return c.allDomainConstraints()
		}
		return flatMap(c.classesWithOID(table), func(r class) []constraint { return constraintsOf(c, r) })
	}), byOID("contypid", func(c *Context, domain catalog.OID) []constraint {
		if domain == 0 {
			return where(pgConstraint.all(c), func(k constraint) bool { return k.domain == 0 })
		}
		return domainConstraints(c, c.typeRow(domain))
	}), byOID("oid", (*Context).constraintsWithOID), byName("conname", (*Context).constraintsNamed),
		byOID("confrelid", func(c *Context, table catalog.OID) []constraint {
			if table == 0 {
				return where(pgConstraint.all(c), func(k constraint) bool { return k.foreign == nil })
			}
			return c.constraintsTo(table)
		}))
	define("pg_constraint", pgConstraint)
}
