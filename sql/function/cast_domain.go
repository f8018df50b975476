package function

import (
	"pimento/sql/types"
	"pimento/sql/vector"
)

// The casts to a domain are indexed by their volatility. They are not strict, since a domain may refuse NULL.
var domainCasts, domainChecks [Volatile]*Def

func init() {
	for volatility, prefix := range [...]string{Immutable: "", Stable: "stable_"} {
		declare := func(name string, kernel Kernel) *Def {
			return Internal(&Def{Name: prefix + name, Args: Args(types.Any), Result: types.Any, Volatility: Volatility(volatility), Kernel: kernel})
		}
		domainCasts[volatility], domainChecks[volatility] = declare("cast_to_domain", castToDomain), declare("check_domain", checkDomain)
	}
}

// DomainCheck returns the cast to a type with a Domain of values that have its base type and fit its modifier.
func DomainCheck(t *types.Type) *Def { return domainChecks[checkVolatility(t)] }

func checkVolatility(t *types.Type) Volatility {
	if t.Domain.Varies {
		return Stable
	}
	return Immutable
}

// domainCast returns the cast between two types of which at least one has a Domain, or nil.
func domainCast(from, to *types.Type) *Cast {
	cast := Cast{}
	if from.Base() != to.Base() {
		between := FindCast(from.Base(), to.Base())
		if between == nil {
			return nil
		}
		cast = *between
	}
	if cast.From, cast.To = from, to; to.Domain != nil {
		volatility := checkVolatility(to)
		if cast.Func != nil && cast.Func.Volatility != Immutable {
			volatility = Stable
		}
		cast.Func = domainCasts[volatility]
	}
	return &cast
}

func castToDomain(c *Call) error {
	d := c.Result.Domain
	var flat vector.Vector
	values, err := NewConverter(c.Env, c.ArgTypes[0].Base(), d.Base).Convert(c.Args[0].Flat(&flat))
	if err != nil {
		return err
	}
	if values, err = NewModifier(c.Env, d.Base, d.Mod, false).Convert(values); err != nil {
		return err
	}
	return pushChecked(c, values)
}

func checkDomain(c *Call) error { return pushChecked(c, c.Args[0]) }

func pushChecked(c *Call, values *vector.Vector) error {
	if values.IsConstant() {
		for range c.Rows {
			c.Out.PushValue(values.Get(0))
		}
	} else {
		c.Out.Append(values)
	}
	check := State[types.Check](c)
	if newCheck := c.Result.Domain.NewCheck; newCheck == nil {
		return nil
	} else if *check == nil {
		*check = newCheck(c.Env)
	}
	return (*check)(c.Out)
}
