package arrayfn

import (
	"bytes"
	"sort"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	array, element, int4 := types.AnyCompatibleArray, types.AnyCompatible, types.Int4
	function.Register(
		declare("array_position", int4, position, array, element),
		declare("array_position", int4, position, array, element, int4),
		declare("array_positions", int4.Array, positions, array, element),
		declare("array_remove", array, remove, array, element),
		declare("array_replace", array, replace, array, element, element),
		strict("width_bucket", int4, widthBucket, element, array),
	)
}

// findInList leaves in w.rows the places of the second argument in the first, which is not NULL.
func (w *workspace) findInList(row int) error {
	if len(w.read(0, row).Dims) > 1 {
		return pgerror.New(pgerror.FeatureNotSupported, "searching for elements in multidimensional arrays is not supported")
	}
	return w.search(1, row, true)
}

func position(w *workspace, row int) error {
	if w.Args[0].IsNull(row) {
		return w.emitNull()
	} else if err := w.findInList(row); err != nil {
		return err
	}
	hasStart := len(w.Args) > 2
	if hasStart && w.Args[2].IsNull(row) && len(w.input.Dims) > 0 && (len(w.rows) > 0 || !w.Args[1].IsNull(row)) {
		return pgerror.New(pgerror.NullValueNotAllowed, "initial position must not be null")
	}
	for _, place := range w.rows {
		if subscript := w.input.Dims[0].Lower + int32(place); !hasStart || subscript >= function.Arg[int32](w.Call, 2, row) {
			vector.Push(w.Out, subscript)
			return nil
		}
	}
	return w.emitNull()
}

func positions(w *workspace, row int) error {
	if w.Args[0].IsNull(row) {
		return w.emitNull()
	} else if err := w.findInList(row); err != nil {
		return err
	}
	w.result.Reset(w.Result)
	for _, place := range w.rows {
		vector.Push(&w.result.Elements, w.input.Dims[0].Lower+int32(place))
	}
	return w.emitList()
}

func remove(w *workspace, row int) error {
	if w.Args[0].IsNull(row) {
		return w.emitNull()
	}
	a := w.read(0, row)
	if len(a.Dims) > 1 {
		return pgerror.New(pgerror.FeatureNotSupported, "removing elements from multidimensional arrays is not supported")
	} else if err := w.search(1, row, false); err != nil {
		return err
	} else if len(w.rows) == 0 {
		return w.emit(&a.Elements)
	}
	w.result.Elements.Gather(&a.Elements, w.rows)
	return w.emit(&w.result.Elements, types.Dimension{Length: int32(len(w.rows)), Lower: a.Dims[0].Lower})
}

func replace(w *workspace, row int) error {
	if w.Args[0].IsNull(row) {
		return w.emitNull()
	}
	a := w.read(0, row)
	if err := w.search(1, row, true); err != nil {
		return err
	}
	w.result.Reset(w.Result)
	found := w.rows
	for place := range a.Elements.Len() {
		value := a.Elements.Get(place)
		if len(found) > 0 && int(found[0]) == place {
			value, found = w.Args[2].Get(row), found[1:]
		}
		w.result.Elements.PushValue(value)
	}
	return w.emit(&w.result.Elements, a.Dims...)
}

// widthBucket counts the thresholds, which are in order, that are not above a value.
func widthBucket(w *workspace, row int) error {
	t, thresholds := w.ArgTypes[0], &w.input
	if row == 0 || !w.Args[1].IsConstant() {
		w.read(1, row)
	}
	switch {
	case len(thresholds.Dims) > 1:
		return pgerror.New(pgerror.ArraySubscriptError, "thresholds must be one-dimensional array")
	case thresholds.Elements.Valid != nil:
		return pgerror.New(pgerror.NullValueNotAllowed, "thresholds array must not contain NULLs")
	case t.Unordered:
		return pgerror.New(pgerror.UndefinedFunction, "could not identify a comparison function for type %s", t)
	}
	w.wanted = t.AppendKey(w.wanted[:0], w.Args[0], row)
	vector.Push(w.Out, int32(sort.Search(thresholds.Elements.Len(), func(i int) bool {
		w.key = t.AppendKey(w.key[:0], &thresholds.Elements, i)
		return bytes.Compare(w.wanted, w.key) < 0
	})))
	return nil
}
