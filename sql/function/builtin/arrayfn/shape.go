package arrayfn

import (
	"math/rand/v2"
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// dimensions is room for those of any array.
type dimensions = [types.MaxDimensions]types.Dimension

func init() {
	array, int4 := types.AnyArray, types.Int4
	function.Register(
		strict("array_length", int4, ofDimension(func(d types.Dimension) int32 { return d.Length }), array, int4),
		strict("array_lower", int4, ofDimension(func(d types.Dimension) int32 { return d.Lower }), array, int4),
		strict("array_upper", int4, ofDimension(types.Dimension.Upper), array, int4),
		strict("array_ndims", int4, ofShape(func(w *workspace, dims []types.Dimension) { vector.Push(w.Out, int32(len(dims))) }), array),
		strict("array_dims", types.Text, ofShape(func(w *workspace, dims []types.Dimension) {
			w.bytes = types.AppendDims(w.bytes[:0], dims)
			w.Out.PushBytes(w.bytes)
		}), array),
		strict("cardinality", int4, func(w *workspace, row int) error {
			var room dimensions
			count, err := types.CheckDims(w.dims(room[:0], 0, row))
			vector.Push(w.Out, int32(count))
			return err
		}, array),
		declare("array_fill", array, fill, types.AnyElement, int4.Array),
		declare("array_fill", array, fill, types.AnyElement, int4.Array, int4.Array),
		strict("trim_array", array, trim, array, int4),
	)
	for _, d := range []*function.Def{strict("array_shuffle", array, sample, array), strict("array_sample", array, sample, array, int4)} {
		d.Volatility = function.Volatile
		function.Register(d)
	}
}

func ofDimension(part func(types.Dimension) int32) func(*workspace, int) error {
	return func(w *workspace, row int) error {
		var room dimensions
		dims, axis := w.dims(room[:0], 0, row), int(function.Arg[int32](w.Call, 1, row))
		if axis < 1 || axis > len(dims) {
			return w.emitNull()
		}
		vector.Push(w.Out, part(dims[axis-1]))
		return nil
	}
}

// ofShape makes a function that is NULL for an empty array.
func ofShape(push func(*workspace, []types.Dimension)) func(*workspace, int) error {
	return func(w *workspace, row int) error {
		if w.input.Dims = w.dims(w.input.Dims[:0], 0, row); len(w.input.Dims) == 0 {
			return w.emitNull()
		}
		push(w, w.input.Dims)
		return nil
	}
}

// extents reads the lengths or the lower bounds that array_fill is given.
func (w *workspace) extents(i, row int) ([]int32, error) {
	a := w.read(i, row)
	if len(a.Dims) > 1 {
		return nil, errSubscripts("Dimension array must be one dimensional.")
	} else if a.Elements.NullCount() > 0 {
		return nil, pgerror.New(pgerror.NullValueNotAllowed, "dimension values cannot be null")
	}
	return vector.Values[int32](&a.Elements), nil
}

func errSubscripts(detail string) error {
	return pgerror.New(pgerror.ArraySubscriptError, "wrong number of array subscripts").WithDetail("%s", detail)
}

func fill(w *workspace, row int) error {
	if w.Args[1].IsNull(row) || w.Args[len(w.Args)-1].IsNull(row) {
		return pgerror.New(pgerror.NullValueNotAllowed, "dimension array or low bound array cannot be null")
	}
	lengths, err := w.extents(1, row)
	if err != nil {
		return err
	} else if len(lengths) > types.MaxDimensions {
		return types.ErrTooManyDimensions(len(lengths))
	}
	w.result.Reset(w.Result)
	for _, length := range lengths {
		w.result.Dims = append(w.result.Dims, types.Dimension{Length: length, Lower: 1})
	}
	if len(w.Args) > 2 {
		lowers, err := w.extents(2, row)
		if err != nil {
			return err
		} else if len(lowers) != len(w.result.Dims) {
			return errSubscripts("Low bound array has different size than dimensions array.")
		}
		for i, lower := range lowers {
			w.result.Dims[i].Lower = lower
		}
	}
	count, err := types.CheckDims(w.result.Dims)
	if err != nil {
		return err
	}
	value := w.Args[0].Get(row)
	if count*max(len(value.Data), w.ArgTypes[0].Kind.Width()) > types.MaxValueBytes {
		return errTooManyBytes()
	}
	w.result.Elements.SetConstant(w.ArgTypes[0].Kind, value, count)
	return w.emit(&w.result.Elements, w.result.Dims...)
}

// outerLength returns the length of the first dimension.
func outerLength(a *types.ArrayValue) int32 {
	if len(a.Dims) == 0 {
		return 0
	}
	return a.Dims[0].Length
}

func trim(w *workspace, row int) error {
	a, n := w.read(0, row), function.Arg[int32](w.Call, 1, row)
	if n < 0 || n > outerLength(a) {
		return pgerror.New(pgerror.ArraySubscriptError, "number of elements to trim must be between 0 and %d", outerLength(a))
	}
	for i := range a.Dims {
		a.Dims[i].Lower, a.Dims[i].Length, n = 1, a.Dims[i].Length-n, 0
	}
	return w.emit(&a.Elements, a.Dims...)
}

// sample is array_sample, and array_shuffle, which keeps every item of the first dimension and its bounds.
func sample(w *workspace, row int) error {
	a := w.read(0, row)
	items := int(outerLength(a))
	kept := items
	if len(w.Args) > 1 {
		if kept = int(function.Arg[int32](w.Call, 1, row)); kept < 0 || kept > items {
			return pgerror.New(pgerror.InvalidParameterValue, "sample size must be between 0 and %d", items)
		}
	}
	if kept == 0 {
		return w.emit(&a.Elements)
	} else if a.Dims[0].Length = int32(kept); len(w.Args) > 1 {
		a.Dims[0].Lower = 1
	}
	size := a.Elements.Len() / items
	w.rows = slices.Grow(w.rows[:0], kept*size)
	for _, item := range rand.Perm(items)[:kept] {
		for i := range size {
			w.rows = append(w.rows, uint32(item*size+i))
		}
	}
	w.result.Elements.Gather(&a.Elements, w.rows)
	return w.emit(&w.result.Elements, a.Dims...)
}
