package pushdown

import (
	"slices"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// An executor has the same functions as the scheduler, but no catalog and no session.

// MinGatheredRows is the size from which an executor reads a table without partitions.
const MinGatheredRows = 1 << 16

// IsFixed reports whether an expression has one value for the whole statement. The scheduler computes that.
func IsFixed(e *expr.Expr) bool {
	return !e.Any(func(e *expr.Expr) bool { return e.Op == expr.OpColumn }) && !e.IsVolatile()
}

// Fix makes constants of an expression's fixed parts. It reports false if evaluate has failed.
func Fix(e *expr.Expr, evaluate func(*expr.Expr) (vector.Value, error)) (_ *expr.Expr, ok bool) {
	if e.Op != expr.OpConst && IsFixed(e) {
		value, err := evaluate(e)
		return expr.Const(e.Type, value), err == nil
	}
	ok = true
	fixed := e.MapArgs(func(arg *expr.Expr) *expr.Expr {
		arg, isFixed := Fix(arg, evaluate)
		ok = ok && isFixed
		return arg
	})
	return fixed, ok
}

// IsPortable reports whether an executor can compute an expression, once its fixed parts are constants.
func IsPortable(e *expr.Expr) bool {
	switch {
	case e.Type == types.Regconfig && IsFixed(e): // an immutable function takes it as a number
		return true
	case !catalog.IsBuiltIn(e.Type):
		return false
	case IsFixed(e):
		return e.Op == expr.OpConst && e.Value.IsNull() || e.Type.ParseBinary != nil && e.Type.AppendBinary != nil
	case e.Op == expr.OpSubquery, e.Func != nil && !isPortableCall(e):
		return false
	}
	return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !IsPortable(arg) })
}

// isPortableCall allows the stable functions of times, which depend only on the clock, the time zone and the styles.
func isPortableCall(e *expr.Expr) bool {
	isTime := func(t *types.Type) bool {
		return t.Category == types.CategoryDatetime || t.Category == types.CategoryTimespan
	}
	isOfTimes := slices.ContainsFunc(e.ArgTypes(), isTime) && !slices.ContainsFunc(append(e.ArgTypes(), e.Type), func(t *types.Type) bool { return t.Names != 0 })
	return e.Func.Routine == 0 && (e.Func.Volatility == function.Immutable || e.Func.Volatility == function.Stable && isOfTimes) && catalog.IsKnownByName(e)
}

// IsPortableAggregate reports whether an executor can compute a call.
func IsPortableAggregate(call plan.AggregateCall) bool {
	f := call.Func
	return f.Routine == 0 && f.Volatility == function.Immutable && function.Find(f.Name, f.Args...) == f
}

// IsShared reports whether an executor can read a table's own files.
func IsShared(t *catalog.Table) bool {
	return t.System == nil && t.Sequence == nil && !t.IsRemote() && !t.FallsBack() && !t.IsPartitioned() && !t.IsTransition && !t.IsTemporary() &&
		(t.PartitionBy == nil && (t.Dataset == nil || !t.Dataset.InMemory) || t.PartitionBy != nil && IsPortable(t.PartitionBy))
}

// IsStageable reports whether executors can write a table's rows, which only their own constraints and unique indexes concern.
func IsStageable(t *catalog.Table) bool {
	return IsShared(t) && t.PartitionBy != nil && t.Bound == nil && len(t.Triggers)+len(t.ForeignKeys)+len(t.HiddenColumns()) == 0 &&
		!slices.ContainsFunc(t.Columns, func(c catalog.Column) bool { return !catalog.IsBuiltIn(c.Type) }) &&
		!slices.ContainsFunc(t.Checks, func(c catalog.Check) bool {
			return !IsPortable(c.Condition) || c.Condition.Volatility() != function.Immutable || c.Condition.Any((*expr.Expr).IsRoutineCall)
		})
}
