// Package nested has the functions that stand for the syntax of arrays and
// records: constructors, subscripts, fields and assignments to them. No
// statement can name them; the binder gives each call its result type.
package nested

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func declare(name string, strict bool, kernel function.Kernel) *function.Def {
	return function.Internal(&function.Def{Name: name, Args: function.Args(types.Any), Variadic: true, Result: types.Any, Strict: strict, Kernel: kernel})
}

var (
	// Array is ARRAY[elements…], and Stack is the same for arrays, which get another dimension.
	Array = declare("make_array", false, makeArrays)
	Stack = declare("stack_arrays", false, stackArrays)
	// Row is ROW(fields…).
	Row = declare("make_row", false, makeRows)
	// Field takes a record and the place of a field in it. SetField also takes the field's new value.
	Field    = declare("record_field", true, getFields)
	SetField = declare("set_record_field", false, setFields)
	// NullFields counts the fields of a record that are NULL.
	NullFields = declare("null_fields", true, function.PerRow(func(c *function.Call, row int) (int32, error) {
		return int32(c.ArgTypes[0].NullFields(c.Args[0].Bytes(row))), nil
	}))
)

// scratch is the state of each of these kernels.
type scratch struct {
	array, other, result types.ArrayValue
	subscripts           []int32
	bytes                []byte
}

func (s *scratch) push(c *function.Call, a *types.ArrayValue) error {
	if s.bytes = a.Append(s.bytes[:0]); len(s.bytes) > types.MaxValueBytes {
		return types.ErrArrayTooLarge()
	}
	c.Out.PushBytes(s.bytes)
	return nil
}

func makeArrays(c *function.Call) error {
	s := function.State[scratch](c)
	for row := range c.Rows {
		s.array.Reset(c.Result)
		for _, arg := range c.Args {
			s.array.Elements.PushValue(arg.Get(row))
		}
		s.array.Dims = append(s.array.Dims, types.Dimension{Length: int32(len(c.Args)), Lower: 1})
		if err := s.push(c, &s.array); err != nil {
			return err
		}
	}
	return nil
}

func stackArrays(c *function.Call) error {
	s := function.State[scratch](c)
	for row := range c.Rows {
		s.array.Reset(c.Result)
		filled := 0
		for _, arg := range c.Args {
			if arg.IsNull(row) || len(types.ArrayDims(s.other.Dims[:0], arg.Bytes(row))) == 0 {
				continue
			}
			if filled++; !AddLayer(&s.array, c.Result, arg.Bytes(row)) {
				return errMismatchedLayers()
			}
		}
		if filled > 0 && filled < len(c.Args) {
			return errMismatchedLayers()
		}
		if _, err := types.CheckDims(s.array.Dims); err != nil {
			return err
		}
		if err := s.push(c, &s.array); err != nil {
			return err
		}
	}
	return nil
}

func errMismatchedLayers() error {
	return pgerror.New(pgerror.ArraySubscriptError, "multidimensional arrays must have array expressions with matching dimensions")
}

// AddLayer adds an array of type t along the first dimension of stack, and reports whether it has the shape of the others.
func AddLayer(stack *types.ArrayValue, t *types.Type, layer []byte) bool {
	var room [types.MaxDimensions]types.Dimension
	dims := t.PushElements(room[:0], layer, &stack.Elements)
	if len(stack.Dims) == 0 {
		stack.Dims = append(append(stack.Dims, types.Dimension{Lower: 1}), dims...)
	}
	stack.Dims[0].Length++
	return slices.Equal(stack.Dims[1:], dims)
}

func makeRows(c *function.Call) error {
	s := function.State[scratch](c)
	for row := range c.Rows {
		s.bytes = types.AppendRecord(s.bytes[:0], c.Args, row)
		c.Out.PushBytes(s.bytes)
	}
	return nil
}

func getFields(c *function.Call) error {
	field := int(function.Arg[int32](c, 1, 0))
	for row := range c.Rows {
		c.ArgTypes[0].PushField(c.Args[0].Bytes(row), field, c.Out)
	}
	return nil
}

// setFields takes a NULL record for one whose fields are all NULL.
func setFields(c *function.Call) error {
	fields := c.Result.FieldVectors()
	for row := range c.Rows {
		var record []byte
		if !c.Args[0].IsNull(row) {
			record = c.Args[0].Bytes(row)
		}
		types.DecodeRecord(c.Result, record, fields)
	}
	fields[function.Arg[int32](c, 1, 0)] = c.Args[2]
	return makeRows(&function.Call{Args: fields, Rows: c.Rows, Out: c.Out})
}

// Collector makes the value of ARRAY(subquery) from the subquery's column.
type Collector struct {
	column *types.Type
	array  types.ArrayValue
}

// NewCollector takes the column's type. The result of a column of arrays has that same type.
func NewCollector(column *types.Type) *Collector {
	c := &Collector{column: column}
	if column.IsPlainArray() {
		c.array.Reset(column)
	} else {
		c.array.Reset(column.Array)
	}
	return c
}

// Add takes the next rows.
func (c *Collector) Add(v *vector.Vector) error {
	if !c.column.IsPlainArray() {
		c.array.Elements.Append(v)
		c.array.Dims = append(c.array.Dims[:0], types.Dimension{Length: int32(c.array.Elements.Len()), Lower: 1})
	}
	for row := 0; row < v.Len() && c.column.IsPlainArray(); row++ {
		switch {
		case v.IsNull(row):
			return pgerror.New(pgerror.NullValueNotAllowed, "cannot accumulate null arrays")
		case len(c.array.Dims) == 0 && len(types.ArrayDims(nil, v.Bytes(row))) == 0:
			return pgerror.New(pgerror.ArraySubscriptError, "cannot accumulate empty arrays")
		case !AddLayer(&c.array, c.column, v.Bytes(row)):
			return pgerror.New(pgerror.ArraySubscriptError, "cannot accumulate arrays of different dimensionality")
		}
	}
	if c.Size() > types.MaxValueBytes {
		return types.ErrArrayTooLarge()
	}
	_, err := types.CheckDims(c.array.Dims)
	return err
}

// Size returns the bytes of memory held.
func (c *Collector) Size() int { return c.array.Elements.Size() }

// Value returns the array.
func (c *Collector) Value() vector.Value {
	return vector.Value{Kind: vector.Bytes, Data: c.array.Append(nil)}
}
