package arrayfn

import (
	"math"
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	array, element := types.AnyCompatibleArray, types.AnyCompatible
	function.Register(
		declare("array_append", array, extend(0), array, element).As("||"),
		declare("array_prepend", array, extend(1), element, array).As("||"),
		declare("array_cat", array, concatenate, array, array).As("||"),
	)
}

// extend joins an element and the array that is argument i, in the order of the arguments.
func extend(i int) func(*workspace, int) error {
	return func(w *workspace, row int) error {
		var room dimensions
		dims := w.dims(room[:0], i, row)
		if len(dims) == 0 {
			dims = append(dims, types.Dimension{Lower: 1})
		} else if len(dims) > 1 {
			return pgerror.New(pgerror.DataException, "argument must be empty or one-dimensional array")
		} else if i == 1 && dims[0].Lower == math.MinInt32 {
			return pgerror.New(pgerror.NumericValueOutOfRange, "integer out of range")
		} else if i == 0 {
			var done bool
			if w.bytes, done = w.Result.AppendWithElement(w.bytes[:0], w.Args[0].Bytes(row), dims[0].Upper()+1, w.Args[1], row); done {
				w.Out.PushBytes(w.bytes)
				return nil
			}
		}
		w.result.Reset(w.Result)
		for arg := range w.Args {
			if arg == i {
				w.gather(arg, row)
			} else {
				w.result.Elements.PushValue(w.Args[arg].Get(row))
			}
		}
		dims[0].Length++
		return w.emit(&w.result.Elements, dims...)
	}
}

func concatenate(w *workspace, row int) error {
	var rooms [2]dimensions
	left, right := w.dims(rooms[0][:0], 0, row), w.dims(rooms[1][:0], 1, row)
	if len(left) == 0 && !w.Args[1].IsNull(row) {
		w.Out.PushValue(w.Args[1].Get(row))
		return nil
	} else if len(right) == 0 {
		w.Out.PushValue(w.Args[0].Get(row))
		return nil
	}
	dims, err := joinedDims(left, right)
	if err != nil {
		return err
	}
	w.result.Reset(w.Result)
	w.gather(0, row)
	w.gather(1, row)
	return w.emit(&w.result.Elements, dims...)
}

// joinedDims changes one of two shapes into that of their concatenation. An array with one dimension less is one more item.
func joinedDims(left, right []types.Dimension) ([]types.Dimension, error) {
	incompatible := func(format string, args ...any) error {
		return pgerror.New(pgerror.ArraySubscriptError, "cannot concatenate incompatible arrays").WithDetail(format, args...)
	}
	outer, inner := left, right
	if len(right) > len(left) {
		outer, inner = right, left
	}
	switch len(outer) - len(inner) {
	case 0:
		if !slices.Equal(left[1:], right[1:]) {
			return nil, incompatible("Arrays with differing element dimensions are not compatible for concatenation.")
		}
		outer[0].Length += inner[0].Length
	case 1:
		if !slices.Equal(outer[1:], inner) {
			return nil, incompatible("Arrays with differing dimensions are not compatible for concatenation.")
		}
		outer[0].Length++
	default:
		return nil, incompatible("Arrays of %d and %d dimensions are not compatible for concatenation.", len(left), len(right))
	}
	return outer, nil
}
