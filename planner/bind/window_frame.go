package bind

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/bind/overload"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// The bits of the parser's frame options. Each bit for a frame's end follows the one for its start.
const (
	frameWritten      = 1 << 0
	frameRows         = 1 << 2
	frameGroups       = 1 << 3
	frameCurrentRow   = 1 << 9
	framePreceding    = 1 << 11
	frameFollowing    = 1 << 13
	frameExcludeRow   = 1 << 15
	frameExcludeGroup = 1 << 16
	frameExcludeTies  = 1 << 17
)

// option returns the choice whose bit is set, or the zero value.
func option[T any](options int32, choices map[int32]T) (chosen T) {
	for bit, choice := range choices {
		if options&bit != 0 {
			return choice
		}
	}
	return chosen
}

var (
	frameUnits      = map[int32]plan.FrameUnit{frameRows: plan.Rows, frameGroups: plan.Groups}
	frameBounds     = map[int32]plan.BoundKind{frameCurrentRow: plan.CurrentRow, framePreceding: plan.Preceding, frameFollowing: plan.Following}
	frameExclusions = map[int32]plan.FrameExclusion{frameExcludeRow: plan.ExcludeRow, frameExcludeGroup: plan.ExcludeGroup, frameExcludeTies: plan.ExcludeTies}
)

func (b *binder) frame(w *window) plan.Frame {
	n := w.syntax
	f := plan.Frame{Unit: option(n.FrameOptions, frameUnits), Exclusion: option(n.FrameOptions, frameExclusions)}
	switch {
	case f.Unit == plan.Range && cmp.Or(n.StartOffset, n.EndOffset) != nil && len(w.order) != 1:
		failAt(n.Location, pgerror.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	case f.Unit == plan.Groups && w.order == nil:
		failAt(n.Location, pgerror.WindowingError, "GROUPS mode requires an ORDER BY clause")
	}
	f.Start = plan.FrameBound{Kind: option(n.FrameOptions, frameBounds), Offset: b.frameOffset(w, f.Unit, n.StartOffset)}
	f.End = plan.FrameBound{Kind: option(n.FrameOptions>>1, frameBounds), Offset: b.frameOffset(w, f.Unit, n.EndOffset)}
	return f
}

func (b *binder) frameOffset(w *window, unit plan.FrameUnit, n *pg_query.Node) (offset *expr.Expr) {
	if n == nil {
		return nil
	}
	v := b.exprIn(&clause{name: "window " + unit.String(), inWindow: true}, n)
	if unit == plan.Range {
		offset = b.rangeOffset(b.scope.windows.keys.targets[w.order[0].target].Type, v)
	} else {
		offset = b.require(v, types.Int8, unit.String())
	}
	b.rejectVariables(offset, unit.String())
	return offset
}

// rangeOffsetType returns the type of the distance between two values of a key, or nil.
func rangeOffsetType(key *types.Type) *types.Type {
	switch {
	case slices.Contains(function.Args(types.Int2, types.Int4, types.Int8), key):
		return types.Int8
	case key == types.Float4, key == types.Float8:
		return types.Float8
	case key == types.Numeric:
		return key
	case slices.Contains(function.Args(types.Date, types.Time, types.Timetz, types.Timestamp, types.Timestamptz, types.Interval), key):
		return types.Interval
	}
	return nil
}

func (b *binder) rangeOffset(key *types.Type, v value) *expr.Expr {
	const message = "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s"
	t := rangeOffsetType(key)
	if key == types.Varchar {
		key = types.Text
	}
	switch {
	case t == nil:
		failAt(v.at, pgerror.FeatureNotSupported, message, key)
	case !overload.CanCast(v.Type, t, function.Implicit):
		fail(pgerror.New(pgerror.FeatureNotSupported, message+" and offset type %s", key, v.Type).
			WithHint("Cast the offset value to an appropriate type.").At(v.at))
	case t == types.Int8 && isUntyped(v.Expr):
		v = b.cast(v, key)
	}
	return b.cast(v, t).Expr
}
