package types

import "pimento/sql/vector"

// Domain makes a type a constrained name for another. A domain has one, and so has an array of a domain.
//
// Only declarations have such a type: a field, a variable, a parameter, a
// result. Its values are those of Base, so expressions, plans and storage see Base.
type Domain struct {
	// Base has no Domain itself. Mod is the modifier that its values fit.
	Base *Type
	Mod  int32
	// Collation is a name, or empty for the default one.
	Collation string
	// NewCheck returns the test of all constraints, for one goroutine. It is nil if there are none.
	NewCheck func(env *Env) Check
	// Varies says that the test may judge one value differently at different times.
	Varies bool
	// Definition is the catalog's own description of a domain.
	Definition any
}

// Check fails if a row of a flat or constant vector breaks a constraint. NULL may.
type Check func(values *vector.Vector) error

// ChecksVary reports whether a value of t, or a part of one, may pass a domain's test at one time and fail it at another.
func (t *Type) ChecksVary() bool {
	return t.Contains(func(t *Type) bool { return t.Domain != nil && t.Domain.Varies })
}

// Base returns the type of t's values, which is t unless it has a Domain.
func (t *Type) Base() *Type {
	if t.Domain != nil {
		return t.Domain.Base
	}
	return t
}

// BaseWith is Base for a declaration with a modifier, and returns the one that the values fit.
func (t *Type) BaseWith(mod int32) (*Type, int32) {
	if t.Domain != nil {
		return t.Domain.Base, t.Domain.Mod
	}
	return t, mod
}

// DefineDomain returns the domain that has the OIDs, the names and the Domain of described.
func DefineDomain(described Type, arrayName string) *Type {
	d := described.Domain
	t := *d.Base
	t.OID, t.ArrayOID, t.Name, t.SQLName, t.Domain = described.OID, described.ArrayOID, described.Name, described.SQLName, d
	t.Preferred, t.Codec = false, d.codec()
	t.Array = newArrayType(&t, t.ArrayOID, arrayName)
	if d.Base.Array == nil { // the elements are arrays, and no other type has such values
		return &t
	}
	whole := &Domain{Base: d.Base.Array, Mod: d.Mod, Collation: d.Collation, Varies: d.Varies}
	if d.NewCheck != nil {
		whole.NewCheck = func(env *Env) Check { return checkElements(whole.Base, d.NewCheck(env)) }
	}
	t.Array.Domain, t.Array.ParseText = whole, whole.checked(whole.Base.ParseText)
	return &t
}

func checkElements(t *Type, check Check) Check {
	var array ArrayValue
	return func(arrays *vector.Vector) error {
		for row := range arrays.Len() {
			if arrays.IsNull(row) {
				continue
			}
			array.Decode(t, arrays.Bytes(row))
			if err := check(&array.Elements); err != nil {
				return err
			}
		}
		return nil
	}
}

type parser = func(env *Env, input []byte, mod int32, out *vector.Vector) error

func (d *Domain) codec() Codec {
	return Codec{ParseText: d.checked(d.Base.ParseText), ParseBinary: d.checked(d.Base.ParseBinary),
		AppendText: d.Base.AppendText, AppendBinary: d.Base.AppendBinary}
}

func (d *Domain) checked(parse parser) parser {
	if parse == nil {
		return nil
	}
	return func(env *Env, input []byte, _ int32, out *vector.Vector) error {
		if d.NewCheck == nil {
			return parse(env, input, d.Mod, out)
		}
		one := vector.New(d.Base.Kind)
		if err := parse(env, input, d.Mod, one); err != nil {
			return err
		} else if err := d.NewCheck(env)(one); err != nil {
			return err
		}
		out.PushValue(one.Get(0))
		return nil
	}
}

// CheckNull fails if t is a domain that refuses NULL.
func (t *Type) CheckNull(env *Env) error {
	if t.Domain == nil || t.Domain.NewCheck == nil {
		return nil
	}
	null := vector.New(t.Kind)
	null.PushNull()
	return t.Domain.NewCheck(env)(null)
}
