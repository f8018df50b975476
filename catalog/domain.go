package catalog

import (
	"cmp"
	"slices"

	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// InDomain returns e, which has the base type of t and fits its modifier, after the checks of t.
func InDomain(e *expr.Expr, t *types.Type) *expr.Expr {
	if t == nil || t.Domain == nil {
		return e
	}
	checked := &expr.Expr{Op: expr.OpCast, Type: t, Func: function.DomainCheck(t), Args: []*expr.Expr{e}}
	return &expr.Expr{Op: expr.OpCast, Type: t.Base(), Args: []*expr.Expr{checked}}
}

// Declared returns the type and the modifier that the column is declared with.
func (c *Column) Declared() (*types.Type, int32) {
	if c.Domain != nil {
		return c.Domain, types.NoMod
	}
	return c.Type, c.Mod
}

// DeclaredType is Declared without the modifier.
func (c *Column) DeclaredType() *types.Type {
	t, _ := c.Declared()
	return t
}

// Declare gives the column a type, which may be a domain.
func (c *Column) Declare(t *types.Type, mod int32) {
	if c.Domain = nil; t.Domain != nil {
		c.Domain = t
	}
	c.Type, c.Mod = t.BaseWith(mod)
}

// EffectiveCollation returns the column's own collation, or else its domain's.
func (c *Column) EffectiveCollation() string {
	if c.Collation == "" && c.Domain != nil {
		return c.Domain.Domain.Collation
	}
	return c.Collation
}

// DomainOf returns the definition of a domain, or nil for any other type, which may be nil.
func DomainOf(t *types.Type) *Type {
	if t == nil || t.Domain == nil {
		return nil
	}
	defined, _ := t.Domain.Definition.(*Type)
	return defined
}

// Value returns the column that describes the values of a domain.
func (t *Type) Value() *Column { return &t.Body.Columns[0] }

// DefaultOrNull returns what a new row has in the column if nothing is given:
// its own default, its domain's, or NULL, which a domain may refuse.
func (c *Column) DefaultOrNull() *expr.Expr {
	if c.Default != nil {
		return c.Default
	} else if c.Generated != nil {
		return expr.Null(c.Type)
	} else if domain := DomainOf(c.Domain); domain != nil && domain.Value().Default != nil {
		return InDomain(domain.Value().Default, c.Domain)
	}
	return c.Null()
}

// Null returns NULL as a value of the column, which a domain may refuse.
func (c *Column) Null() *expr.Expr {
	if domain := DomainOf(c.Domain); domain != nil && c.Domain.Domain.NewCheck != nil {
		return InDomain(expr.Null(c.Type), c.Domain)
	}
	return expr.Null(c.Type)
}

// ShownDefault returns the form of a domain's default, or nil.
func (t *Type) ShownDefault() form.Form {
	if t.Kind != DomainKind || t.Value().Default == nil {
		return nil
	}
	return t.Value().Form
}

// domain gathers the constraints of a domain, after those of the domains that it is over.
func (t *Type) domain() *types.Domain {
	value := t.Value()
	d := &types.Domain{Base: value.Type, Mod: value.Mod, Collation: value.EffectiveCollation(), Definition: t}
	rules := t.rules()
	if rules.elements != nil {
		d.Varies = rules.elements.Varies
	}
	if rules.notNull || len(rules.checks) > 0 || rules.elements != nil {
		d.NewCheck = func(env *types.Env) types.Check { return rules.compile(t, env) }
	}
	d.Varies = d.Varies || slices.ContainsFunc(rules.checks, func(check Check) bool { return check.Condition.Volatility() != function.Immutable })
	return d
}

// domainRules is all that a domain asks of a value.
type domainRules struct {
	notNull bool
	checks  []Check
	// elements is set if the value is an array of a domain with constraints.
	elements *types.Domain
}

func (t *Type) rules() (rules domainRules) {
	value := t.Value()
	if parent := DomainOf(value.Domain); parent != nil {
		rules = parent.rules()
	} else if value.Domain != nil && value.Domain.Domain.NewCheck != nil {
		rules.elements = value.Domain.Domain
	}
	rules.notNull, rules.checks = rules.notNull || value.NotNull, append(rules.checks, t.Body.Checks...)
	return rules
}

func (r domainRules) compile(t *Type, env *types.Env) types.Check {
	elements := func(*vector.Vector) error { return nil }
	if r.elements != nil {
		elements = r.elements.NewCheck(env)
	}
	breaks := make([]*expr.Program, len(r.checks))
	for i, check := range r.checks {
		breaks[i] = expr.Compile(expr.Not(check.Condition), &expr.Scope{Env: env, Columns: t.Body.ColumnIDs()})
	}
	check := func(rows *vector.Batch) error {
		if r.notNull && rows.Columns[0].NullCount() > 0 {
			return t.violation(env, pgerror.NotNullViolation, "domain %s does not allow null values", "")
		}
		for i, program := range breaks {
			if broken, err := program.Select(rows); err != nil {
				return err
			} else if len(broken) > 0 {
				return t.violation(env, pgerror.CheckViolation, "value for domain %s violates check constraint", r.checks[i].Name)
			}
		}
		return nil
	}
	var part vector.Batch
	return func(values *vector.Vector) error {
		all := vector.Batch{Columns: []*vector.Vector{values}, Rows: values.Len()}
		err := elements(values)
		for from := 0; from < all.Rows && err == nil; from += vector.BatchRows { // an array may be longer than a batch
			part.Slice(&all, from, min(from+vector.BatchRows, all.Rows))
			err = check(&part)
		}
		return err
	}
}

func (t *Type) violation(env *types.Env, code pgerror.Code, format, constraint string) error {
	name := t.SQL.SQLName
	if env != nil && env.Session != nil {
		name = cmp.Or(env.Session.ObjectName(types.Types, uint32(t.OID)), name)
	}
	err := pgerror.New(code, format, name)
	if err.Schema, err.DataType, err.Constraint = t.Schema, t.Name, constraint; constraint != "" {
		err.Message += ` "` + constraint + `"`
	}
	return err
}
