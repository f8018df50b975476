package cursor

import (
	"context"
	"math"

	"pimento/sql/pgerror"
)

// Direction is how the count of a FETCH or a MOVE is meant.
type Direction uint8

// The directions.
const (
	Forward Direction = iota
	Backward
	Absolute
	Relative
)

// All is the count that goes to the end.
const All = math.MaxInt64

// Fetch moves as FETCH does, or as MOVE if emit is nil, and returns the count of the command tag.
func (c *Cursor) Fetch(ctx context.Context, direction Direction, count int64, emit Emit) (int64, error) {
	defer c.watch(ctx)()
	count = max(count, -All)
	if direction == Backward {
		direction, count = Forward, -count
	}
	if direction == Absolute {
		if err := c.prepareAbsolute(ctx, count); err != nil || count == 0 {
			return 0, err
		} else if direction = Relative; count > 0 {
			count -= c.position
		}
	}
	switch {
	case count == 0 && !c.isOnRow():
		return 0, c.checkStay(emit)
	case count == 0 && emit == nil:
		return 1, nil
	case count == 0:
		if _, err := c.step(ctx, -1, nil); err != nil {
			return 0, err
		}
		return c.step(ctx, 1, emit)
	case direction == Forward:
		return c.step(ctx, count, emit)
	}
	last := max(min(count, 1), -1)
	if _, err := c.step(ctx, count-last, nil); err != nil {
		return 0, err
	}
	return c.step(ctx, last, emit)
}

// checkStay refuses to fetch nothing without going back, where the cursor could not have.
func (c *Cursor) checkStay(emit Emit) error {
	if emit != nil && c.position > 0 && !c.scrolls {
		return errForwardOnly()
	}
	return nil
}

// prepareAbsolute moves to the end from which a row's number is counted, if that is not the start.
func (c *Cursor) prepareAbsolute(ctx context.Context, row int64) (err error) {
	switch {
	case !c.scrolls && (row < 0 || row <= c.position && c.position > 0):
		return errForwardOnly()
	case row < 0:
		_, err = c.step(ctx, All, nil)
	case row == 0 || row <= c.position:
		c.position = 0
	}
	return err
}

func errForwardOnly() error {
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, "cursor can only scan forward").
		WithHint("Declare it with SCROLL option to enable backward scan.")
}

// step passes over count rows, backwards if that is negative, and returns how many there were.
func (c *Cursor) step(ctx context.Context, count int64, emit Emit) (passed int64, err error) {
	move := c.advance
	if count < 0 {
		if !c.scrolls && (count != -All || emit != nil || c.position > 0) {
			return 0, errForwardOnly()
		}
		move, count = c.retreat, -count
	}
	for rows := int64(1); passed < count && rows > 0 && err == nil; passed += rows {
		if ctx.Err() != nil {
			return passed, context.Cause(ctx)
		}
		rows, err = move(count-passed, emit)
	}
	return passed, err
}

// advance passes over at most limit rows of one batch. None means that the cursor is after the last.
func (c *Cursor) advance(limit int64, emit Emit) (int64, error) {
	if err := c.reach(c.position + 1); err != nil || c.position >= c.pulled {
		c.position = c.pulled + 1
		return 0, err
	}
	if emit == nil {
		rows := min(limit, c.pulled-c.position)
		c.position += rows
		return rows, nil
	}
	from, err := c.load(c.position + 1)
	if err != nil {
		return 0, err
	}
	rows := min(limit, int64(c.batch.Rows-from))
	c.position += rows
	c.part.Slice(c.batch, from, from+int(rows))
	return rows, emit(&c.part)
}

// retreat is advance backwards.
func (c *Cursor) retreat(limit int64, emit Emit) (int64, error) {
	if c.position <= 1 {
		c.position = 0
		return 0, nil
	}
	if emit == nil {
		rows := min(limit, c.position-1)
		c.position -= rows
		return rows, nil
	}
	from, err := c.load(c.position - 1)
	if err != nil {
		return 0, err
	}
	places := make([]uint32, min(limit, int64(from+1)))
	for i := range places {
		places[i] = uint32(from - i)
	}
	c.position -= int64(len(places))
	c.reversed.Gather(c.batch, places)
	return int64(len(places)), emit(&c.reversed)
}
