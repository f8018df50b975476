package function

import (
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Volatility says when two calls with the same arguments may differ.
type Volatility uint8

// The volatilities, as in PostgreSQL.
const (
	Immutable Volatility = iota
	Stable
	Volatile
)

// Def is one overload. Exactly one of Kernel, Comparison, Via, NewAggregate, Window and NewSeries is set.
type Def struct {
	// Name is the name in pg_proc. With Args, it identifies the Def in stored expressions.
	Name string
	// Symbol is set if the Def is also an operator: prefix with one argument, infix with two.
	Symbol string
	Args   []*types.Type
	// ArgNames, if set, names each of Args for calls such as f(days => 3).
	ArgNames []string
	// Defaults has the values of the last len(Defaults) of Args, which a call may leave out.
	Defaults []vector.Value
	// Variadic repeats the last of Args one or more times.
	Variadic bool
	Result   *types.Type
	// ResultName, if set, names the one column that the function gives in FROM.
	ResultName string
	Volatility Volatility
	// InRowOrder marks a volatile function whose results depend on the order of
	// its calls. They act on the sequence that the first argument names, or else on any.
	InRowOrder bool
	// Strict means that a NULL argument gives NULL, or that an aggregate skips
	// the row. Such rows never reach the implementation.
	Strict bool
	// Total means that Kernel cannot fail or give NULL, whatever its slots hold.
	// It then runs over NULL rows too, which is faster than removing them.
	Total bool
	// DrawsRandom marks a function that uses the session's generator.
	DrawsRandom bool
	// Routine is the OID of a user's function. It runs statements in the session, so a plan that calls one has one worker.
	Routine uint32

	Kernel Kernel
	// Comparison is set on the generic comparison operators of each ordered type.
	Comparison Comparison
	// Via marks an overload that exists only to be chosen, such as int4 + int8:
	// the caller casts the arguments to Via's and calls that.
	Via          *Def
	NewAggregate func(call *Call) Aggregate
	// OrderSensitive aggregates, such as string_agg, get their rows in order from one worker.
	OrderSensitive bool
	// OrderedSet is set on an aggregate that is called WITHIN GROUP.
	OrderedSet *OrderedSet
	Window     *Window
	// NewSeries starts one call. Of call it may use Env, ArgTypes, Result and State.
	NewSeries func(call *Call, args []vector.Value) (Series, error)
}

// Kernel computes Call.Rows results into Call.Out.
type Kernel func(call *Call) error

// Call is one use of a function in one worker. It is reused from batch to batch.
type Call struct {
	Env *types.Env
	// Args are flat or constant, never dictionaries; index them with row&Mask().
	Args []*vector.Vector
	// ArgTypes and Result are the actual types, for polymorphic signatures.
	ArgTypes []*types.Type
	Result   *types.Type
	Rows     int
	// Out arrives empty, of Result's kind. A kernel pushes or allocates Rows flat rows.
	Out *vector.Vector
	// State is the kernel's own, such as a compiled pattern or scratch memory.
	State any
}

// Aggregate holds the running states of many groups, in one worker.
type Aggregate interface {
	// Grow adds empty states until there are n.
	Grow(n int)
	// Update adds row i of args, which are flat, to state groups[i]. Nil groups means state 0.
	Update(groups []uint32, args []*vector.Vector, rows int) error
	// Merge adds state from[i] of other, which came from the same Def, to state to[i].
	// It leaves other unchanged, since workers merge from it at once. Unless the Def
	// is OrderSensitive, other may be the aggregate itself, and pairs are merged in turn.
	Merge(other Aggregate, from, to []uint32) error
	// Finish writes the results of states from up to to into out, which arrives
	// empty. It leaves the states unchanged, and workers may call it at once.
	Finish(from, to int, out *vector.Vector) error
	// Size returns the bytes of memory held.
	Size() int
}

// Series yields the rows of one call of a set-returning function.
type Series interface {
	// Next pushes at most limit rows onto out. None means the end.
	Next(out *vector.Vector, limit int) error
}

// Comparison is one of the six comparison operators, as the set of orderings that satisfy it.
type Comparison uint8

// The comparisons.
const (
	Less Comparison = 1 << iota
	Equal
	Greater
	LessOrEqual    = Less | Equal
	GreaterOrEqual = Greater | Equal
	NotEqual       = Less | Greater
)

// Holds reports whether c accepts an ordering of -1, 0 or 1.
func (c Comparison) Holds(ordering int) bool { return c>>uint(ordering+1)&1 != 0 }

// Negated returns the comparison that holds when c does not.
func (c Comparison) Negated() Comparison { return c ^ (Less | Equal | Greater) }

// Mirrored returns the comparison with its operands swapped.
func (c Comparison) Mirrored() Comparison { return c&Equal | c&Less<<2 | c&Greater>>2 }

func (c Comparison) String() string {
	return [...]string{Less: "<", Equal: "=", Greater: ">", LessOrEqual: "<=", GreaterOrEqual: ">=", NotEqual: "<>"}[c]
}

// As returns d after making it the operator with the given symbol.
func (d *Def) As(symbol string) *Def {
	d.Symbol = symbol
	return d
}

// AsTotal returns d after marking it Total.
func (d *Def) AsTotal() *Def {
	d.Total = true
	return d
}

// WithArgNames returns d after naming its arguments.
func (d *Def) WithArgNames(names ...string) *Def {
	d.ArgNames = names
	return d
}
