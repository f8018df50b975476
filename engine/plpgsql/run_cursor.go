package plpgsql

import (
	"pimento/engine/routine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// open opens a cursor under the name in a variable, to which it gives one if that is NULL.
func (f *frame) open(v *variable, from source, scrolling routine.Scrolling) (name string, err error) {
	s, values, err := f.statement(from)
	if err != nil {
		return "", err
	}
	given := f.get(v)
	if given.IsNull() && v.constant {
		return "", errConstant(v)
	}
	name, err = f.host.OpenCursor(string(given.Data), s, values, scrolling)
	switch {
	case pgerror.Is(err, pgerror.DuplicateCursor):
		return "", pgerror.New(pgerror.DuplicateCursor, `cursor "%s" already in use`, given.Data)
	case err == nil:
		f.slots[v.slot] = routine.Value{Value: vector.StringValue(name), Type: types.Refcursor}
	}
	return name, err
}

func (f *frame) openBound(v *variable, args []*query) (name string, err error) {
	for i, arg := range args {
		value, err := f.evaluate(arg)
		if err != nil {
			return "", err
		}
		if err := f.store(place{variable: v.cursor.params[i]}, value); err != nil {
			return "", err
		}
	}
	return f.open(v, source{query: v.cursor.query}, v.cursor.scrolling)
}

func (o *openCursor) run(f *frame) (_ flow, err error) {
	if o.cursor.cursor != nil {
		_, err = f.openBound(o.cursor, o.args)
	} else {
		_, err = f.open(o.cursor, o.source, o.scrolling)
	}
	return onward, err
}

func (f *frame) cursorName(v *variable) (string, error) {
	name := f.get(v)
	if name.IsNull() {
		return "", pgerror.New(pgerror.NullValueNotAllowed, `cursor variable "%s" is null`, v.name)
	}
	return string(name.Data), nil
}

func (s *fetch) run(f *frame) (flow, error) {
	name, err := f.cursorName(s.cursor)
	count := s.count
	if err == nil && s.countBy != nil {
		count, err = f.integer(s.countBy, "relative or absolute cursor position is null")
	}
	if err != nil {
		return onward, err
	}
	var (
		first firstRow
		each  routine.RowFunc
	)
	if s.into != nil {
		each = first.take
	}
	result, err := f.host.Fetch(name, s.direction, count, each)
	if err == nil && s.into != nil {
		err = first.store(f, s.into, result)
	}
	if err == nil {
		f.counted(result.Count)
	}
	return onward, err
}

func (c *closeCursor) run(f *frame) (flow, error) {
	name, err := f.cursorName(c.cursor)
	if err != nil {
		return onward, err
	}
	return onward, f.host.CloseCursor(name)
}

func (l *cursorLoop) run(f *frame) (flow, error) {
	given := f.get(l.cursor)
	name, err := f.openBound(l.cursor, l.args)
	if err != nil {
		return onward, err
	}
	rows := rowLoop{loop: &l.loop, frame: f, into: []place{{variable: l.row}}}
	err = f.host.LoopOverCursor(name, rows.take)
	f.slots[l.cursor.slot] = given
	return rows.end(err)
}
