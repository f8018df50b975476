package system

import (
	"cmp"
	"slices"
	"sync"

	"pimento/catalog"
	"pimento/sql/function"
	"pimento/sql/types"
)

// operatorKey identifies an operator. A prefix operator has 0 on its left.
type operatorKey struct {
	symbol      string
	left, right catalog.OID
}

// operator is a row of pg_operator.
type operator struct {
	oid catalog.OID
	operatorKey
	code *routine
}

type operatorSet struct {
	list  []*operator
	byKey map[operatorKey]*operator
}

var operators = sync.OnceValue(func() operatorSet {
	known, spare := map[operatorKey]catalog.OID{}, spareOIDs{}
	for f := range facts("operators.txt") {
		known[operatorKey{f[3], f.oid(1), f.oid(2)}] = f.oid(0)
	}
	set := operatorSet{byKey: map[operatorKey]*operator{}}
	for _, f := range routines().list {
		if f.def == nil || f.def.Symbol == "" {
			continue
		}
		o := &operator{code: f, operatorKey: operatorKey{f.def.Symbol, choose(len(f.args) == 2, f.args[0], 0), f.args[len(f.args)-1]}}
		if set.byKey[o.operatorKey] != nil {
			continue
		} else if o.oid = known[o.operatorKey]; o.oid == 0 {
			o.oid = spare.take(f.signature())
		}
		set.list, set.byKey[o.operatorKey] = append(set.list, o), o
	}
	slices.SortFunc(set.list, func(a, b *operator) int { return cmp.Compare(a.oid, b.oid) })
	return set
})

// find returns 0 if there is no such operator.
func (k operatorKey) find() catalog.OID {
	if o := operators().byKey[k]; o != nil {
		return o.oid
	}
	return 0
}

func operatorOID(symbol string, left, right *types.Type) catalog.OID {
	return operatorKey{symbol, typeOID(left), typeOID(right)}.find()
}

func findOperator(oid catalog.OID) *operator {
	list := operators().list
	if i, found := slices.BinarySearchFunc(list, oid, func(o *operator, oid catalog.OID) int { return cmp.Compare(o.oid, oid) }); found {
		return list[i]
	}
	return nil
}

// comparison returns 0 unless the operator is one of the six.
func (o *operator) comparison() function.Comparison {
	for _, known := range function.ComparisonSuffixes {
		if known.Comparison.String() == o.symbol {
			return known.Comparison
		}
	}
	return 0
}

func init() {
	isEquality := func(o *operator) any { return o.comparison() == function.Equal }
	define("pg_operator", relation[*operator]{all: func(*Context) []*operator { return operators().list }, size: size{600, 0}, columns: columns{
		"oid":          func(o *operator) any { return o.oid },
		"oprname":      func(o *operator) any { return o.symbol },
		"oprnamespace": catalog.PgCatalog.OID,
		"oprowner":     catalog.BootstrapRole,
		"oprkind":      func(o *operator) any { return choose(o.left == 0, "l", "b") },
		"oprcanmerge":  isEquality,
		"oprcanhash":   isEquality,
		"oprleft":      func(o *operator) any { return o.left },
		"oprright":     func(o *operator) any { return o.right },
		"oprresult":    func(o *operator) any { return o.code.result },
		"oprcom":       func(o *operator) any { return operatorKey{o.comparison().Mirrored().String(), o.right, o.left}.find() },
		"oprnegate": func(o *operator) any {
			if o.comparison() == 0 {
				return 0
			}
			return operatorKey{o.comparison().Negated().String(), o.left, o.right}.find()
		},
		"oprcode": func(o *operator) any { return o.code.oid },
	}})
	DefineRows("pg_cast", func(*Context) []Row { return casts() })
}

var casts = sync.OnceValue(func() []Row {
	const firstOID = 10000
	list := function.Casts()
	for _, t := range types.All() {
		if modifier := function.Modifier(t); modifier != nil && t.Element == nil {
			list = append(list, &function.Cast{From: t, To: t, Func: modifier})
		}
	}
	rows := make([]Row, len(list))
	for i, cast := range list {
		rows[i] = Row{"oid": firstOID + i, "castsource": cast.From.OID, "casttarget": cast.To.OID, "castmethod": choose(cast.Func == nil, "b", "f"),
			"castcontext": [...]string{function.Implicit: "i", function.Assignment: "a", function.Explicit: "e"}[cast.Context]}
		if f := routines().byDef[cast.Func]; f != nil {
			rows[i]["castfunc"] = f.oid
		}
	}
	return rows
})
