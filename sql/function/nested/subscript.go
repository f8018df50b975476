package nested

import (
	"math"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var (
	// Element takes an array and a subscript for each dimension. SetElement takes the new value between them.
	Element    = declare("array_element", true, getElements)
	SetElement = declare("set_array_element", false, function.EachRow(setElement))
	// Slice takes an array, a mask with a bit for each bound that is left out, and then a
	// lower and an upper bound for each dimension. SetSlice takes the new values after the array.
	Slice    = declare("array_slice", true, function.EachRow(getSlice))
	SetSlice = declare("set_array_slice", false, function.EachRow(setSlice))
)

// readSubscripts reads the arguments from first on, and reports whether none is NULL.
func (s *scratch) readSubscripts(c *function.Call, first, row int) bool {
	s.subscripts = s.subscripts[:0]
	for i := first; i < len(c.Args); i++ {
		if c.Args[i].IsNull(row) {
			return false
		}
		s.subscripts = append(s.subscripts, function.Arg[int32](c, i, row))
	}
	return true
}

func getElements(c *function.Call) error {
	s := function.State[scratch](c)
	for row := range c.Rows {
		s.readSubscripts(c, 1, row)
		c.ArgTypes[0].PushElement(c.Args[0].Bytes(row), s.subscripts, c.Out)
	}
	return nil
}

// span is an inclusive range of subscripts.
type span struct{ lower, upper int64 }

func spanOf(d types.Dimension) span { return span{int64(d.Lower), int64(d.Upper())} }

func (s span) length() int64 { return s.upper - s.lower + 1 }

// spans returns the range in each of dims that a mask and bounds select.
func spans(dims []types.Dimension, maskAndBounds []int32) []span {
	mask, bounds := maskAndBounds[0], maskAndBounds[1:]
	selected := make([]span, len(dims))
	for i, d := range dims {
		if selected[i] = spanOf(d); 2*i >= len(bounds) {
			continue
		}
		if mask>>(2*i)&1 == 0 {
			selected[i].lower = int64(bounds[2*i])
		}
		if mask>>(2*i+1)&1 == 0 {
			selected[i].upper = int64(bounds[2*i+1])
		}
	}
	return selected
}

// eachPlace calls visit with the place of each selected element, in order.
func eachPlace(dims []types.Dimension, selected []span, outer int, visit func(place int)) {
	if len(dims) == 0 {
		visit(outer)
		return
	}
	for i := selected[0].lower; i <= selected[0].upper; i++ {
		eachPlace(dims[1:], selected[1:], outer*int(dims[0].Length)+int(i-int64(dims[0].Lower)), visit)
	}
}

func getSlice(c *function.Call, row int) error {
	s := function.State[scratch](c)
	s.readSubscripts(c, 1, row)
	s.array.Decode(c.ArgTypes[0], c.Args[0].Bytes(row))
	s.result.Reset(c.Result)
	if len(s.subscripts)/2 > len(s.array.Dims) {
		return s.push(c, &s.result)
	}
	selected := spans(s.array.Dims, s.subscripts)
	for i, d := range s.array.Dims {
		selected[i] = span{max(selected[i].lower, int64(d.Lower)), min(selected[i].upper, int64(d.Upper()))}
		s.result.Dims = append(s.result.Dims, types.Dimension{Length: int32(selected[i].length()), Lower: 1})
	}
	eachPlace(s.array.Dims, selected, 0, func(place int) { s.result.Elements.PushValue(s.array.Elements.Get(place)) })
	return s.push(c, &s.result)
}

func errSubscript(message string) *pgerror.Error {
	return pgerror.New(pgerror.ArraySubscriptError, "%s", message)
}

// readTarget reads the array that is assigned to, which is empty if it is NULL, and the subscripts.
func (s *scratch) readTarget(c *function.Call, row int) error {
	if !s.readSubscripts(c, 2, row) {
		return pgerror.New(pgerror.NullValueNotAllowed, "array subscript in assignment must not be null")
	}
	if s.array.Reset(c.Result); !c.Args[0].IsNull(row) {
		s.array.Decode(c.Result, c.Args[0].Bytes(row))
	}
	return nil
}

func setElement(c *function.Call, row int) error {
	s := function.State[scratch](c)
	if !c.Args[0].IsNull(row) && s.readSubscripts(c, 2, row) && len(s.subscripts) == 1 {
		var done bool
		if s.bytes, done = c.Result.AppendWithElement(s.bytes[:0], c.Args[0].Bytes(row), s.subscripts[0], c.Args[1], row); done {
			c.Out.PushBytes(s.bytes)
			return nil
		}
	}
	if err := s.readTarget(c, row); err != nil {
		return err
	}
	if len(s.array.Dims) > 0 && len(s.array.Dims) != len(s.subscripts) {
		return errSubscript("wrong number of array subscripts")
	}
	selected := make([]span, len(s.subscripts))
	for i, subscript := range s.subscripts {
		selected[i] = span{int64(subscript), int64(subscript)}
	}
	s.other.Reset(c.Result)
	s.other.Elements.PushValue(c.Args[1].Get(row))
	return s.overwrite(c, selected)
}

func setSlice(c *function.Call, row int) error {
	s := function.State[scratch](c)
	if err := s.readTarget(c, row); err != nil {
		return err
	}
	if c.Args[1].IsNull(row) {
		return s.push(c, &s.array)
	}
	s.other.Decode(c.ArgTypes[1], c.Args[1].Bytes(row))
	dims, given := s.array.Dims, len(s.subscripts)/2
	switch {
	case len(dims) == 0 && s.subscripts[0] != 0:
		return errSubscript("array slice subscript must provide both boundaries").
			WithDetail("When assigning to a slice of an empty array value, slice boundaries must be fully specified.")
	case len(dims) == 0:
		dims = make([]types.Dimension, given)
	case given > len(dims):
		return errSubscript("wrong number of array subscripts")
	}
	return s.overwrite(c, spans(dims, s.subscripts))
}

// overwrite pushes s.array with the elements of s.other in the selected places. An
// empty array takes their shape, and one with a single dimension grows to hold them.
func (s *scratch) overwrite(c *function.Call, selected []span) error {
	old := s.array.Dims
	s.result.Reset(c.Result)
	for i, wanted := range selected {
		whole := wanted
		switch {
		case wanted.length() <= 0 && len(old) > 0:
			return errSubscript("upper bound cannot be less than lower bound")
		case len(old) > 1 && (wanted.lower < int64(old[i].Lower) || wanted.upper > int64(old[i].Upper())):
			return errSubscript("array subscript out of range")
		case len(old) > 0:
			whole = span{min(wanted.lower, int64(old[i].Lower)), max(wanted.upper, int64(old[i].Upper()))}
		}
		s.result.Dims = append(s.result.Dims, types.Dimension{Length: int32(max(min(whole.length(), math.MaxInt32), -1)), Lower: int32(whole.lower)})
	}
	count, err := types.CheckDims(s.result.Dims)
	if err != nil {
		return err
	}
	shift := 0
	if len(old) == 1 {
		shift = int(old[0].Lower) - int(s.result.Dims[0].Lower)
	}
	elements, taken := &s.result.Elements, 0
	keepUpTo := func(end int) {
		for elements.Len() < end {
			var value vector.Value
			if place := elements.Len() - shift; place >= 0 && place < s.array.Elements.Len() {
				value = s.array.Elements.Get(place)
			}
			elements.PushValue(value)
		}
	}
	eachPlace(s.result.Dims, selected, 0, func(place int) {
		if taken++; taken <= s.other.Elements.Len() {
			keepUpTo(place)
			elements.PushValue(s.other.Elements.Get(taken - 1))
		}
	})
	if taken > s.other.Elements.Len() {
		return errSubscript("source array too small")
	}
	keepUpTo(count)
	return s.push(c, &s.result)
}

// NameByte is a subscript of a name, which is an array of "char" that counts from 0.
var NameByte = declare("name_byte", true, function.EachRow(func(c *function.Call, row int) error {
	switch name, i := c.Args[0].Bytes(row), int(function.Arg[int32](c, 1, row)); {
	case i < 0 || i > types.MaxNameBytes:
		c.Out.PushNull()
	case i < len(name):
		types.PushChar(c.Out, name[i])
	default:
		types.PushChar(c.Out, 0)
	}
	return nil
}))
