package system

import (
	"fmt"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/expr"
)

// withNotNulls returns a table's constraints, with each NOT NULL as a check that has no catalog.Check.
func withNotNulls(c *Context, r class) []constraint {
	list := where(constraintsOf(c, r), func(k constraint) bool { return k.kind != "t" })
	for _, a := range liveAttributes(r) {
		if a.NotNull && r.isTable() {
			list = append(list, constraint{table: r.Table, name: fmt.Sprintf("%d_%d_%d_not_null", r.Namespace, r.OID, a.number), kind: "c",
				columns: []expr.ColumnID{a.ID}})
		}
	}
	return list
}

// changeable is the privileges that let a role see a table's constraints.
var changeable = catalog.TableACL.All() &^ catalog.Select

func shownConstraints(c *Context, r class) []constraint {
	if c.holds(r, changeable) {
		return withNotNulls(c, r)
	}
	return nil
}

// constrained is a column, at a place from 1 in a constraint. Its table is the constraint's own, or the one referred to.
type constrained struct {
	constraint
	of     *catalog.Table
	column *catalog.Column
	place  int
}

func constrainedColumns(k constraint, of *catalog.Table, ids []expr.ColumnID) []constrained {
	list := make([]constrained, len(ids))
	for i, id := range ids {
		list[i] = constrained{k, of, &of.Columns[of.Position(id)], i + 1}
	}
	return list
}

func keyColumns(c *Context, r class) []constrained {
	return where(flatMap(constraintsOf(c, r), func(k constraint) []constrained { return constrainedColumns(k, r.Table, k.columns) }), func(u constrained) bool {
		return u.check == nil && !c.isOthers(r.Schema) && c.holdsColumn(attribute{Column: u.column, of: r}, catalog.ColumnPrivileges)
	})
}

// usedColumns returns the columns of an owned table that its own keys and checks use, or that foreign keys refer to.
func usedColumns(c *Context, r class) (list []constrained) {
	if !r.isTable() || !c.Actor().Owns(&r.Ownership) {
		return nil
	}
	for _, k := range constraintsOf(c, r) {
		if k.foreign == nil {
			list = append(list, constrainedColumns(k, r.Table, k.columns)...)
		}
	}
	for _, k := range c.constraintsTo(r.OID) {
		list = append(list, constrainedColumns(k, r.Table, k.foreign.References)...)
	}
	return list
}

var actionNames = map[catalog.Action]string{catalog.NoAction: "NO ACTION", catalog.Restrict: "RESTRICT", catalog.Cascade: "CASCADE",
	catalog.SetNull: "SET NULL", catalog.SetDefault: "SET DEFAULT"}

func init() {
	name := fullName("constraint", func(_ *Context, k constraint) (string, string) { return k.table.Schema, k.name })
	defineStandard("table_constraints", overClasses(shownConstraints, standardKeys, size{500, 5}, name,
		fullName("table", func(_ *Context, k constraint) (string, string) { return k.table.Schema, k.table.Name }), columns{
			"constraint_type": func(k constraint) any {
				return map[string]string{"c": "CHECK", "f": "FOREIGN KEY", "p": "PRIMARY KEY", "u": "UNIQUE"}[k.kind]
			},
			"is_deferrable":      func(k constraint) any { return k.Deferrable },
			"initially_deferred": func(k constraint) any { return k.InitiallyDeferred },
			"enforced":           true,
			"nulls_distinct": func(k constraint) any {
				if k.kind == "u" {
					return !k.key.NullsNotDistinct
				}
				return nil
			},
		}))
	bySchema := classKeys{schema: "constraint_schema"}
	defineStandard("check_constraints", withDomains(overClasses(func(c *Context, r class) []constraint {
		return where(withNotNulls(c, r), func(k constraint) bool { return k.kind == "c" && c.Actor().Owns(&r.Ownership) })
	}, classKeys{}, size{500, 3}, name, columns{"check_clause": checkClause})))
	defineStandard("referential_constraints", overClasses(func(c *Context, r class) []constraint {
		return where(constraintsOf(c, r), func(k constraint) bool { return k.foreign != nil && c.holds(r, changeable) })
	}, bySchema, size{0, 1}, name,
		fullName("unique_constraint", func(c *Context, k constraint) (string, string) {
			key := c.referenced(k)
			return key.Schema, choose(key.index.IsConstraint(), key.name(), "")
		}), columns{
			"match_option": func(k constraint) any { return choose(k.foreign.MatchFull, "FULL", "NONE") },
			"update_rule":  func(k constraint) any { return actionNames[k.foreign.OnUpdate] },
			"delete_rule":  func(k constraint) any { return actionNames[k.foreign.OnDelete] },
		}))

	names := merge(fullName("constraint", func(_ *Context, u constrained) (string, string) { return u.table.Schema, u.name }),
		fullName("table", func(_ *Context, u constrained) (string, string) { return u.of.Schema, u.of.Name }))
	column := columns{"column_name": func(u constrained) any { return u.column.Name }}
	defineStandard("key_column_usage", overClasses(keyColumns, standardKeys, size{0, 2}, names, column, columns{
		"ordinal_position": func(u constrained) any { return u.place },
		"position_in_unique_constraint": func(c *Context, u constrained) any {
			if u.foreign == nil {
				return nil
			}
			return slices.Index(c.referenced(u.constraint).index.Columns, u.foreign.References[u.place-1]) + 1
		},
	}))
	defineStandard("constraint_column_usage", overClasses(usedColumns, standardKeys, size{0, 2}, names, column))
	defineStandard("constraint_table_usage", overClasses(func(c *Context, r class) []constrained {
		return where(usedColumns(c, r), func(u constrained) bool { return u.check == nil && u.place == 1 })
	}, standardKeys, size{0, 2}, names))
}

func checkClause(c *Context, k constraint) any {
	if k.check == nil {
		return k.table.Columns[k.table.Position(k.columns[0])].Name + " IS NOT NULL"
	}
	return strings.TrimPrefix(c.constraintDefinition(k, form.Style{}), "CHECK ")
}
