package aggfn

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, t := range function.Args(types.AnyNonArray, types.AnyArray) {
		d := declare("array_agg", types.AnyArray, func(c *function.Call) function.Aggregate {
			return &collected{input: c.ArgTypes[0], result: c.Result}
		}, t)
		d.Strict, d.OrderSensitive = false, true
	}
}

// collected is array_agg. A state has, for each row, a byte that says whether it is NULL and then its value as an array holds it.
type collected struct {
	arena
	input, result *types.Type
	scratch       []byte
}

func (a *collected) add(group uint32, rows []byte) error {
	s := &a.states[group]
	if int(s.length)+len(rows) > types.MaxValueBytes {
		return pgerror.New(pgerror.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", types.MaxValueBytes)
	}
	a.extend(s, rows)
	return nil
}

func (a *collected) Update(groups []uint32, args []*vector.Vector, rows int) error {
	for row, group := range everyRow(groups, rows) {
		if a.scratch = append(a.scratch[:0], 0); args[0].IsNull(row) {
			a.scratch[0] = 1
		}
		a.scratch = types.AppendElement(a.scratch, args[0], row)
		if err := a.add(group, a.scratch); err != nil {
			return err
		}
	}
	return nil
}

func (a *collected) Merge(other function.Aggregate, from, to []uint32) error {
	return other.(*collected).mergeInto(from, to, a.add)
}

func (a *collected) Finish(from, to int, out *vector.Vector) error {
	var rows vector.Vector
	var stacked types.ArrayValue
	var array []byte
	for group := from; group < to; group++ {
		s := &a.states[group]
		if !s.seen {
			out.PushNull()
			continue
		}
		rows.Reset(a.input.Kind)
		for data := a.get(s); len(data) > 0; {
			data = a.input.PushPacked(data[1:], data[0] != 0, &rows)
		}
		if rows.Len() > types.MaxArrayElements {
			return types.ErrArrayTooLarge()
		} else if a.input.Element == nil {
			array = types.AppendList(array[:0], &rows, 0, rows.Len())
		} else if err := a.stack(&stacked, &rows); err != nil {
			return err
		} else {
			array = stacked.Append(array[:0])
		}
		out.PushBytes(array)
	}
	return nil
}

// stack makes an array with one dimension more than some arrays, which have one shape.
func (a *collected) stack(result *types.ArrayValue, arrays *vector.Vector) error {
	var room [types.MaxDimensions]types.Dimension
	result.Reset(a.result)
	result.Dims = append(result.Dims, types.Dimension{Length: int32(arrays.Len()), Lower: 1})
	for row := range arrays.Len() {
		if arrays.IsNull(row) {
			return pgerror.New(pgerror.NullValueNotAllowed, "cannot accumulate null arrays")
		}
		switch dims := a.input.PushElements(room[:0], arrays.Bytes(row), &result.Elements); {
		case row == 0 && len(dims) == 0:
			return pgerror.New(pgerror.ArraySubscriptError, "cannot accumulate empty arrays")
		case row == 0:
			result.Dims = append(result.Dims, dims...)
		case !slices.Equal(dims, result.Dims[1:]):
			return pgerror.New(pgerror.ArraySubscriptError, "cannot accumulate arrays of different dimensionality")
		}
	}
	_, err := types.CheckDims(result.Dims)
	return err
}
