package plpgsql

import (
	"errors"

	"pimento/engine/routine"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// round runs the body once. If the loop is over, next is where control goes after it.
func (l *loop) round(f *frame) (over bool, next flow, err error) {
	if err = f.checkCancelled(); err != nil {
		return true, onward, err
	}
	next, err = f.runAll(l.body)
	switch {
	case err != nil, next == l.exit:
		return true, onward, err
	case next == onward, next == -l.exit:
		return false, onward, nil
	}
	return true, next, nil
}

// ended sets FOUND after a FOR or a FOREACH, unless it has failed.
func (f *frame) ended(ran bool, next flow, err error) (flow, error) {
	if err == nil {
		f.setFound(ran)
	}
	return next, err
}

func (l *whileLoop) run(f *frame) (flow, error) {
	for {
		if l.condition != nil {
			if goesOn, err := f.holds(l.condition); !goesOn {
				return onward, err
			}
		}
		if over, next, err := l.round(f); over {
			return next, err
		}
	}
}

func (l *integerLoop) run(f *frame) (flow, error) {
	from, err := f.integer(l.from, "lower bound of FOR loop cannot be null")
	if err != nil {
		return onward, err
	}
	to, err := f.integer(l.to, "upper bound of FOR loop cannot be null")
	if err != nil {
		return onward, err
	}
	by, sign := int64(1), int64(1)
	if l.by != nil {
		if by, err = f.integer(l.by, "BY value of FOR loop cannot be null"); err != nil {
			return onward, err
		} else if by <= 0 {
			return onward, pgerror.New(pgerror.InvalidParameterValue, "BY value of FOR loop must be greater than zero")
		}
	}
	if l.reverse {
		sign = -1
	}
	for i := from; i*sign <= to*sign; i += by * sign {
		f.slots[l.counter.slot] = routine.Value{Value: vector.ValueOf(vector.Int32, int32(i)), Type: types.Int4}
		if over, next, err := l.round(f); over {
			return f.ended(true, next, err)
		}
	}
	return f.ended(from*sign <= to*sign, onward, nil)
}

// errLoopOver stops a query whose loop has been left.
var errLoopOver = errors.New("the loop is over")

// rowLoop runs a loop's body for each row of a query.
type rowLoop struct {
	*loop
	frame *frame
	into  []place
	ran   bool
	next  flow
}

func (l *rowLoop) take(fields []plan.Field, row []vector.Value) error {
	if err := l.frame.storeRow(l.into, fields, row); err != nil {
		return err
	}
	over, next, err := l.round(l.frame)
	if l.ran, l.next = true, next; over && err == nil {
		return errLoopOver
	}
	return err
}

func (l *rowLoop) end(err error) (flow, error) {
	if errors.Is(err, errLoopOver) {
		err = nil
	}
	return l.frame.ended(l.ran, l.next, err)
}

func (l *queryLoop) run(f *frame) (flow, error) {
	s, values, err := f.statement(l.source)
	if err != nil {
		return onward, err
	}
	rows := rowLoop{loop: &l.loop, frame: f, into: l.into}
	result, err := f.host.Loop(s, values, rows.take)
	if err == nil && !rows.ran {
		err = f.storeRow(l.into, result.Fields, nil)
	}
	return rows.end(err)
}

func (l *arrayLoop) run(f *frame) (flow, error) {
	value, err := f.evaluate(l.array)
	if err != nil {
		return onward, err
	}
	t := value.Type.Base()
	if value.IsNull() {
		return onward, pgerror.New(pgerror.NullValueNotAllowed, "FOREACH expression must not be null")
	} else if t.Element == nil {
		return onward, pgerror.New(pgerror.DatatypeMismatch, "FOREACH expression must yield an array, not type %s", value.Type)
	}
	var array types.ArrayValue
	array.Decode(t, value.Data)
	if err := l.check(f, len(array.Dims)); err != nil {
		return onward, err
	}
	dims, size := array.Dims[len(array.Dims)-l.slice:], 1
	for _, d := range dims {
		size *= int(d.Length)
	}
	for i := 0; i < array.Elements.Len(); i += size {
		item := routine.Value{Value: array.Elements.Get(i), Type: t.Element}
		if l.slice > 0 {
			item = routine.Value{Value: bytesValue(types.AppendArray(nil, dims, &array.Elements, i, i+size)), Type: t}
		}
		if err := l.store(f, item); err != nil {
			return onward, err
		}
		if over, next, err := l.round(f); over {
			return f.ended(true, next, err)
		}
	}
	return f.ended(array.Elements.Len() > 0, onward, nil)
}

func (l *arrayLoop) check(f *frame, dimensions int) error {
	if l.slice > dimensions {
		return pgerror.New(pgerror.ArraySubscriptError, "slice dimension (%d) is out of the valid range 0..%d", l.slice, dimensions)
	}
	first, err := f.read(l.into[0])
	if err != nil {
		return err
	}
	switch takesArray := len(l.into) == 1 && first.Type.Element != nil; {
	case l.slice > 0 && !takesArray:
		return pgerror.New(pgerror.DatatypeMismatch, "FOREACH ... SLICE loop variable must be of an array type")
	case l.slice == 0 && takesArray:
		return pgerror.New(pgerror.DatatypeMismatch, "FOREACH loop variable must not be of an array type")
	}
	return nil
}

func (l *arrayLoop) store(f *frame, item routine.Value) error {
	switch {
	case len(l.into) == 1:
		return f.store(l.into[0], item)
	case !item.Type.IsRecord():
		return pgerror.New(pgerror.DatatypeMismatch, "cannot assign non-composite value to a row variable")
	}
	return f.storeFields(l.into, item.Type, f.fn.records.split(item))
}
