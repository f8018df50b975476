package catalog

import (
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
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
