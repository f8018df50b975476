package expr

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/vector"
)

// Any reports whether match holds for e or a node under it.
func (e *Expr) Any(match func(*Expr) bool) bool {
	return match(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Any(match) })
}

// WithArgs returns a copy of e with other operands.
func (e *Expr) WithArgs(args []*Expr) *Expr {
	changed := *e
	changed.Args = args
	return &changed
}

// MapArgs returns e with f applied to each operand. It returns e itself if none changes.
func (e *Expr) MapArgs(f func(*Expr) *Expr) *Expr {
	var args []*Expr
	for i, arg := range e.Args {
		if mapped := f(arg); mapped != arg {
			if args == nil {
				args = slices.Clone(e.Args)
			}
			args[i] = mapped
		}
	}
	if args == nil {
		return e
	}
	return e.WithArgs(args)
}

// Rewrite applies f to every node, operands first.
func (e *Expr) Rewrite(f func(*Expr) *Expr) *Expr {
	return f(e.MapArgs(func(arg *Expr) *Expr { return arg.Rewrite(f) }))
}

// Substitute replaces the columns that have an entry in with.
func (e *Expr) Substitute(with map[ColumnID]*Expr) *Expr {
	return e.Rewrite(func(n *Expr) *Expr {
		if n.Op == OpColumn && with[n.Column] != nil {
			return with[n.Column]
		}
		return n
	})
}

// Equal reports whether two expressions are written alike.
func (e *Expr) Equal(o *Expr) bool {
	return e == o || e.Op == o.Op && e.Type == o.Type && e.Comparison == o.Comparison && e.Column == o.Column &&
		e.Param == o.Param && e.Collation == o.Collation && e.SameFunc(o) && e.Subquery == o.Subquery && e.Value.Identical(o.Value) &&
		slices.EqualFunc(e.Args, o.Args, (*Expr).Equal)
}

// SameFunc reports whether e and o call the same function, or none. A stored call of a user's function has a Def of its own.
func (e *Expr) SameFunc(o *Expr) bool {
	return e.Func == o.Func || e.IsRoutineCall() && o.IsRoutineCall() && e.Func.Routine == o.Func.Routine
}

// Columns returns the columns that e reads.
func (e *Expr) Columns() ColumnSet {
	var set ColumnSet
	e.AddColumns(&set)
	return set
}

// AddColumns adds the columns that e reads to set.
func (e *Expr) AddColumns(set *ColumnSet) {
	if e.Op == OpColumn {
		set.Add(e.Column)
	}
	for _, arg := range e.Args {
		arg.AddColumns(set)
	}
	if e.Op == OpLet {
		set.Remove(e.Column)
	}
}

// Volatility returns the greatest volatility in e.
func (e *Expr) Volatility() function.Volatility {
	volatility := function.Immutable
	switch {
	case e.Func != nil:
		volatility = e.Func.Volatility
	case e.Subquery != nil:
		volatility = e.Subquery.Volatility()
	}
	for _, arg := range e.Args {
		volatility = max(volatility, arg.Volatility())
	}
	return volatility
}

// IsVolatile reports whether evaluating e twice on one row may give two results.
func (e *Expr) IsVolatile() bool { return e.Volatility() == function.Volatile }

// HasSubquery reports whether e contains a subquery.
func (e *Expr) HasSubquery() bool { return e.Any(func(n *Expr) bool { return n.Op == OpSubquery }) }

// IsTrue reports whether e is the constant true.
func (e *Expr) IsTrue() bool { return e.isBool(true) }

// IsFalse reports whether e is the constant false.
func (e *Expr) IsFalse() bool { return e.isBool(false) }

// IsNullConst reports whether e is a constant NULL.
func (e *Expr) IsNullConst() bool { return e.Op == OpConst && e.Value.IsNull() }

func (e *Expr) isBool(b bool) bool {
	return e.Op == OpConst && e.Value.Kind == vector.Bool && vector.As[bool](e.Value) == b
}

// Terms returns the operands of e if it is an op (OpAnd, OpOr or OpCoalesce), with nested ones flattened, or else e alone.
func (e *Expr) Terms(op Op) []*Expr {
	if e.Op != op {
		return []*Expr{e}
	}
	terms := make([]*Expr, 0, len(e.Args))
	for _, arg := range e.Args {
		terms = append(terms, arg.Terms(op)...)
	}
	return terms
}

// CanFail reports whether e might raise an error or have an effect on some row.
func (e *Expr) CanFail() bool {
	return e.Any(func(n *Expr) bool { return n.Op == OpSubquery || n.Func != nil && !n.Func.Total })
}

// Unlabelled returns e without the casts around it that change neither its
// value nor its order, such as varchar to text.
func (e *Expr) Unlabelled() *Expr {
	for e.Op == OpCast && e.Func == nil && e.Type.SortForm == nil && e.Args[0].Type.SortForm == nil {
		e = e.Args[0]
	}
	return e
}

// IsRoutineCall reports whether e is a call of a user's function.
func (e *Expr) IsRoutineCall() bool { return e.Func != nil && e.Func.Routine != 0 }
