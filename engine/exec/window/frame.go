package window

import (
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// frameStart is side 0 of a frame, and its end is side 1. A frame stops before its end,
// so the bound that starts at a row or group ends at the next one.
const frameStart = 0

// CheckOffsets refuses the offsets that are wrong even if there are no rows.
func (c *Call) CheckOffsets() error {
	for side, bound := range []plan.FrameBound{c.Frame.Start, c.Frame.End} {
		switch name := [...]string{"starting", "ending"}[side]; {
		case bound.Offset == nil:
		case c.Offsets[side].IsNull():
			return pgerror.New(pgerror.NullValueNotAllowed, "frame %s offset must not be null", name)
		case c.Frame.Unit != plan.Range && c.Offsets[side].Int() < 0:
			return pgerror.New(pgerror.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", name)
		}
	}
	return nil
}

func edge(s *span, side int) *int {
	if side == frameStart {
		return &s.From
	}
	return &s.To
}

func clamp(row int, to span) int { return min(max(row, to.From), to.To) }

// findFrames fills the frames of the located rows.
func (e *Evaluator) findFrames(c *Call) error {
	pieces := [...]int{plan.ExcludeNothing: 1, plan.ExcludeRow: 2, plan.ExcludeGroup: 2, plan.ExcludeTies: 3}[c.Frame.Exclusion]
	for i := range pieces {
		e.pieces[i] = vector.Resize(e.pieces[i], len(e.groups))
	}
	e.rows.Frames = e.pieces[:pieces]
	for side, bound := range []plan.FrameBound{c.Frame.Start, c.Frame.End} {
		if err := e.findEdges(c, side, bound.Kind); err != nil {
			return err
		}
	}
	frames := e.pieces[0]
	for i := range frames {
		frames[i].To = max(frames[i].To, frames[i].From)
	}
	if pieces > 1 {
		e.exclude(c.Frame.Exclusion)
	}
	return nil
}

func (e *Evaluator) findEdges(c *Call, side int, kind plan.BoundKind) error {
	rows, frames := &e.rows, e.pieces[0]
	if c.Frame.Unit == plan.Range && (kind == plan.Preceding || kind == plan.Following) {
		return e.findRangeEdges(c, side, kind == plan.Preceding)
	}
	// No offset reaches further than the block is long.
	step := int(min(c.Offsets[side].Int(), int64(e.block.rows)))
	if kind == plan.Preceding {
		step = -step
	}
	switch step += side; {
	case kind == plan.Unbounded:
		for i := range frames {
			*edge(&frames[i], side) = *edge(&rows.Partitions[i], side)
		}
	case c.Frame.Unit == plan.Rows:
		for i := range frames {
			*edge(&frames[i], side) = clamp(rows.First+i+step, rows.Partitions[i])
		}
	default:
		peers := e.block.runs[c.PeerKeys]
		for i, group := range e.groups {
			*edge(&frames[i], side) = clamp(int(peers[min(max(group+step, 0), len(peers)-1)]), rows.Partitions[i])
		}
	}
	return nil
}

// exclude cuts each frame into what precedes the excluded rows, the current row if it stays, and what follows.
func (e *Evaluator) exclude(exclusion plan.FrameExclusion) {
	pieces := e.rows.Frames
	for i, frame := range pieces[0] {
		current := span{From: e.rows.First + i, To: e.rows.First + i + 1}
		hole := e.rows.Peers[i]
		switch exclusion {
		case plan.ExcludeRow:
			hole = current
		case plan.ExcludeTies:
			pieces[1][i] = span{From: clamp(current.From, frame), To: clamp(current.To, frame)}
		}
		pieces[0][i].To = clamp(hole.From, frame)
		pieces[len(pieces)-1][i] = span{From: clamp(hole.To, frame), To: frame.To}
	}
}
