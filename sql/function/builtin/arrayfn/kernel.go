package arrayfn

import (
	"bytes"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// workspace is the memory of one call.
type workspace struct {
	*function.Call
	// input and result are the arrays that are being read and built.
	input, result types.ArrayValue
	rows          []uint32
	bytes         []byte
	key, wanted   []byte
}

// declare makes a function from its logic for one row. It is called with NULLs too.
func declare(name string, result *types.Type, push func(w *workspace, row int) error, args ...*types.Type) *function.Def {
	return &function.Def{Name: name, Args: args, Result: result, Kernel: func(c *function.Call) error {
		w := function.State[workspace](c)
		w.Call = c
		for row := range c.Rows {
			if err := push(w, row); err != nil {
				return err
			} else if err := c.CheckCancelled(row); err != nil {
				return err
			}
		}
		return nil
	}}
}

func strict(name string, result *types.Type, push func(w *workspace, row int) error, args ...*types.Type) *function.Def {
	d := declare(name, result, push, args...)
	d.Strict = true
	return d
}

// read takes apart argument i, which is not NULL.
func (w *workspace) read(i, row int) *types.ArrayValue {
	w.input.Decode(w.ArgTypes[i], w.Args[i].Bytes(row))
	return &w.input
}

// dims returns the dimensions of argument i, which has none if it is NULL.
func (w *workspace) dims(dst []types.Dimension, i, row int) []types.Dimension {
	if w.Args[i].IsNull(row) {
		return dst
	}
	return types.ArrayDims(dst, w.Args[i].Bytes(row))
}

// gather adds the elements of argument i, if it is not NULL, to the result.
func (w *workspace) gather(i, row int) {
	if !w.Args[i].IsNull(row) {
		w.input.Dims = w.ArgTypes[i].PushElements(w.input.Dims[:0], w.Args[i].Bytes(row), &w.result.Elements)
	}
}

// emit pushes an array of some dimensions.
func (w *workspace) emit(elements *vector.Vector, dims ...types.Dimension) error {
	count, err := types.CheckDims(dims)
	if err != nil {
		return err
	}
	if w.bytes = types.AppendArray(w.bytes[:0], dims, elements, 0, count); len(w.bytes) > types.MaxValueBytes {
		return errTooManyBytes()
	}
	w.Out.PushBytes(w.bytes)
	return nil
}

func errTooManyBytes() error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", types.MaxValueBytes)
}

// emitList pushes the result's elements as one dimension from 1.
func (w *workspace) emitList() error {
	return w.emit(&w.result.Elements, types.Dimension{Length: int32(w.result.Elements.Len()), Lower: 1})
}

func (w *workspace) emitNull() error {
	w.Out.PushNull()
	return nil
}

func checkEquality(t *types.Type) error {
	if t.Unordered {
		return pgerror.New(pgerror.UndefinedFunction, "could not identify an equality operator for type %s", t)
	}
	return nil
}

// search leaves in w.rows the places in the input whose element is, or else is not, the same as argument i. NULLs are the same.
func (w *workspace) search(i, row int, same bool) error {
	t, elements, seeksNull := w.ArgTypes[i], &w.input.Elements, w.Args[i].IsNull(row)
	if w.rows = w.rows[:0]; elements.Len() == 0 {
		return nil
	} else if err := checkEquality(t); err != nil {
		return err
	} else if !seeksNull {
		w.wanted = t.AppendKey(w.wanted[:0], w.Args[i], row)
	}
	for place := range elements.Len() {
		matches := seeksNull == elements.IsNull(place)
		if matches && !seeksNull {
			w.key = t.AppendKey(w.key[:0], elements, place)
			matches = bytes.Equal(w.key, w.wanted)
		}
		if matches == same {
			w.rows = append(w.rows, uint32(place))
		}
	}
	return nil
}
