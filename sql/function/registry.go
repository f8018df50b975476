package function

import (
	"cmp"
	"fmt"
	"slices"

	"pimento/sql/types"
)

var (
	byName   = map[string][]*Def{}
	bySymbol = map[string][]*Def{}
	internal = map[string][]*Def{}
)

// Register adds overloads. It is called only while packages initialize.
func Register(defs ...*Def) {
	for _, d := range defs {
		if Find(d.Name, d.Args...) != nil {
			panic(fmt.Sprintf("function %s%v is declared twice", d.Name, d.Args))
		}
		byName[d.Name] = append(byName[d.Name], d)
		if d.Symbol != "" {
			bySymbol[d.Symbol] = append(bySymbol[d.Symbol], d)
		}
		if d.Variadic && d.Kernel != nil {
			Internal(spread(d))
		}
	}
}

// Internal adds a function that stands for a piece of syntax. Find finds it, and no statement can name it.
func Internal(d *Def) *Def {
	internal[d.Name] = append(internal[d.Name], d)
	return d
}

// Named returns the overloads of a function.
func Named(name string) []*Def { return byName[name] }

// Operators returns the overloads of an operator.
func Operators(symbol string) []*Def { return bySymbol[symbol] }

// Find returns the overload of a function with exactly these arguments, or nil.
func Find(name string, args ...*types.Type) *Def {
	return cmp.Or(exactly(byName[name], args), exactly(internal[name], args))
}

// FindOperator returns the overload of an operator with exactly these arguments, or nil.
func FindOperator(symbol string, args ...*types.Type) *Def { return exactly(bySymbol[symbol], args) }

func exactly(defs []*Def, args []*types.Type) *Def {
	for _, d := range defs {
		if slices.Equal(d.Args, args) {
			return d
		}
	}
	return nil
}

// ComparisonSuffixes gives the ending of each comparison's name in pg_proc, as in int4lt.
var ComparisonSuffixes = []struct {
	Comparison Comparison
	Suffix     string
}{{Equal, "eq"}, {NotEqual, "ne"}, {Less, "lt"}, {LessOrEqual, "le"}, {Greater, "gt"}, {GreaterOrEqual, "ge"}}

// otherPrefixes has the types whose comparisons are not named as the rest are.
var otherPrefixes = map[*types.Type]string{types.Inet: "network_", types.Money: "cash_", types.Macaddr: "macaddr_", types.Macaddr8: "macaddr8_"}

func init() {
	for _, t := range types.All() {
		// varchar and cidr have no operators of their own: they use those of text and inet.
		if t.Unordered || t == types.Varchar || t == types.Cidr || t.Names != 0 || t.Element != nil && t != types.OIDVector || t == types.NodeTree || t.Range != nil {
			continue
		}
		prefix := t.Name
		if t.Category == types.CategoryDatetime || slices.Contains(Args(types.Interval, types.Numeric, types.UUID, types.Record, types.LSN, types.TSVector, types.TSQuery, types.JSONB), t) {
			prefix += "_"
		}
		registerComparisons(cmp.Or(otherPrefixes[t], prefix), t)
	}
	registerComparisons("array_", types.AnyArray)
	registerComparisons("enum_", types.AnyEnum)
	registerComparisons("range_", types.AnyRange)
	registerComparisons("multirange_", types.AnyMultirange)
}

func registerComparisons(prefix string, t *types.Type) {
	for _, c := range ComparisonSuffixes {
		Register(&Def{Name: prefix + c.Suffix, Symbol: c.Comparison.String(), Args: Args(t, t),
			Result: types.Bool, Strict: true, Comparison: c.Comparison})
	}
}
