package aggfn

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// The collectors pack each value as its length plus one, or zero for NULL, and then its bytes.
var (
	collectValues = collector(true)
	collectRows   = collector(false)
)

func collector(strict bool) *function.Def {
	return &function.Def{Name: "within_group", Args: function.Args(types.Any), Variadic: true, Result: types.Bytea,
		Strict: strict, OrderSensitive: true, NewAggregate: func(*function.Call) function.Aggregate { return &packedRows{} }}
}

// The arguments of a function.OrderedSet's Final.
const (
	packedArg = iota
	flagsArg
	firstDirectArg
)

func declareOrderedSet(name string, result *types.Type, set function.OrderedSet, final function.Kernel, args ...*types.Type) {
	set.Final = &function.Def{Name: name, Args: function.Args(types.Bytea, types.Any), Variadic: true, Result: result, Kernel: final}
	function.Register(&function.Def{Name: name, Args: args, Variadic: set.Hypothetical, Result: result,
		NewAggregate: set.Collect.NewAggregate, OrderedSet: &set})
}

func init() {
	fractions, percentile := types.Float8.Array, function.OrderedSet{Direct: 1, Collect: collectValues}
	percentile.Unsorted = func(t *types.Type) *function.Def {
		if isNumber(t) {
			return collectNumbers
		}
		return nil
	}
	for t, pick := range map[*types.Type]picker{types.Float8: interpolating(betweenFloats), types.Interval: interpolating(betweenIntervals)} {
		declareOrderedSet("percentile_cont", t, percentile, pick.one(), types.Float8, t)
		declareOrderedSet("percentile_cont", t.Array, percentile, pick.many(), fractions, t)
	}
	declareOrderedSet("percentile_disc", types.AnyElement, percentile, picker(pickDiscrete).one(), types.Float8, types.AnyElement)
	declareOrderedSet("percentile_disc", types.AnyArray, percentile, picker(pickDiscrete).many(), fractions, types.AnyElement)
	declareOrderedSet("mode", types.AnyElement, function.OrderedSet{Collect: collectValues}, function.EachRow(mode), types.AnyElement)
}

type packedRows struct {
	arena
	value, row []byte
}

func (a *packedRows) add(group uint32, packed []byte) error {
	s := &a.states[group]
	if int(s.length)+len(packed) > types.MaxValueBytes {
		return errLargeGroup()
	}
	a.extend(s, packed)
	return nil
}

func errLargeGroup() error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "the values of one group of an ordered-set aggregate exceed %d bytes", types.MaxValueBytes)
}

func (a *packedRows) Update(groups []uint32, args []*vector.Vector, rows int) error {
	for row, group := range everyRow(groups, rows) {
		a.row = a.row[:0]
		for _, arg := range args {
			if arg.IsNull(row) {
				a.row = append(a.row, 0)
				continue
			}
			value := valueBytes(arg, row, &a.value)
			a.row = append(binary.AppendUvarint(a.row, uint64(len(value))+1), value...)
		}
		if err := a.add(group, a.row); err != nil {
			return err
		}
	}
	return nil
}

func (a *packedRows) Merge(other function.Aggregate, from, to []uint32) error {
	return other.(*packedRows).mergeInto(from, to, a.add)
}

// sortedGroup is the state of a final function.
type sortedGroup struct {
	columns       []vector.Vector
	array, result types.ArrayValue
	keys          [3][]byte
	numbers       unsortedNumbers
}

// unpack returns the rows of one group, whose columns have the given types.
func unpack(c *function.Call, row int, columnTypes ...*types.Type) (*sortedGroup, error) {
	g := function.State[sortedGroup](c)
	if g.columns == nil {
		g.columns = make([]vector.Vector, len(columnTypes))
	}
	for i, t := range columnTypes {
		g.columns[i].Reset(t.Kind)
	}
	var packed []byte
	if !c.Args[packedArg].IsNull(row) {
		packed = c.Args[packedArg].Bytes(row)
	}
	for step := 0; len(packed) > 0; step++ {
		for i := range g.columns {
			length, size := binary.Uvarint(packed)
			if packed = packed[size:]; length == 0 {
				g.columns[i].PushNull()
				continue
			}
			pushValueBytes(&g.columns[i], packed[:length-1])
			packed = packed[length-1:]
		}
		if err := c.CheckCancelled(step); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// ordered is some values by their places in an order.
type ordered interface {
	Len() int
	Get(place int) vector.Value
}

// percentileValues returns those of one group.
func percentileValues(c *function.Call, row int, t *types.Type) (*sortedGroup, ordered, error) {
	if !isNumber(t) {
		g, err := unpack(c, row, t)
		if err != nil {
			return nil, nil, err
		}
		return g, &g.columns[0], nil
	}
	var packed []byte
	if !c.Args[packedArg].IsNull(row) {
		packed = c.Args[packedArg].Bytes(row)
	}
	g := function.State[sortedGroup](c)
	g.numbers.reset(t.Kind, c.Args[flagsArg].Bytes(row)[0]&function.SortDescending != 0, packed)
	return g, &g.numbers, nil
}

// picker pushes the percentile at a valid fraction of some sorted values, of which there is at least one.
type picker func(values ordered, fraction float64, out *vector.Vector) error

func pickDiscrete(values ordered, fraction float64, out *vector.Vector) error {
	out.PushValue(values.Get(max(int(math.Ceil(fraction*float64(values.Len())))-1, 0)))
	return nil
}

func interpolating[T any](between func(low, high T, part float64) (T, error)) picker {
	return func(values ordered, fraction float64, out *vector.Vector) (err error) {
		place := float64(fraction * float64(values.Len()-1))
		below := int(place)
		result := vector.As[T](values.Get(below))
		if part := place - float64(below); part > 0 {
			result, err = between(result, vector.As[T](values.Get(below+1)), part)
		}
		vector.Push(out, result)
		return err
	}
}

func betweenFloats(low, high, part float64) (float64, error) {
	return low + float64(part*(high-low)), nil
}

func betweenIntervals(low, high datetime.Interval, part float64) (datetime.Interval, error) {
	gap, err := high.Sub(low)
	if err == nil {
		gap, err = gap.Mul(part)
	}
	if err != nil {
		return gap, err
	}
	return gap.Add(low)
}

// at pushes the percentile at one row of fractions.
func (pick picker) at(values ordered, fractions *vector.Vector, row int, out *vector.Vector) error {
	fraction := vector.Values[float64](fractions)[row&fractions.Mask()]
	switch {
	case fractions.IsNull(row):
	case !(fraction >= 0 && fraction <= 1):
		text := strconv.FormatFloat(fraction, 'g', 6, 64)
		if math.IsInf(fraction, 0) {
			text = strings.TrimPrefix(text, "+") + "inity"
		}
		return pgerror.New(pgerror.NumericValueOutOfRange, "percentile value %s is not between 0 and 1", text)
	case values.Len() > 0:
		return pick(values, fraction, out)
	}
	out.PushNull()
	return nil
}

func (pick picker) one() function.Kernel {
	return function.EachRow(func(c *function.Call, row int) error {
		_, values, err := percentileValues(c, row, c.Result)
		if err != nil {
			return err
		}
		return pick.at(values, c.Args[firstDirectArg], row, c.Out)
	})
}

// many takes an array of fractions, and gives one of the same shape.
func (pick picker) many() function.Kernel {
	return function.EachRow(func(c *function.Call, row int) error {
		if c.Args[packedArg].IsNull(row) || c.Args[firstDirectArg].IsNull(row) {
			c.Out.PushNull()
			return nil
		}
		g, values, err := percentileValues(c, row, c.Result.Element)
		if err != nil {
			return err
		}
		g.array.Decode(types.Float8.Array, c.Args[firstDirectArg].Bytes(row))
		g.result.Reset(c.Result)
		g.result.Dims = append(g.result.Dims, g.array.Dims...)
		for i := range g.array.Elements.Len() {
			if err := pick.at(values, &g.array.Elements, i, &g.result.Elements); err != nil {
				return err
			}
		}
		g.keys[0] = g.result.Append(g.keys[0][:0])
		c.Out.PushBytes(g.keys[0])
		return nil
	})
}

// mode gives the first of the longest runs of equal values.
func mode(c *function.Call, row int) error {
	g, err := unpack(c, row, c.Result)
	if err != nil {
		return err
	}
	values := &g.columns[0]
	var best vector.Value
	start, longest := 0, 0
	for i := range values.Len() {
		g.keys[0], g.keys[1] = c.Result.AppendKey(g.keys[1][:0], values, i), g.keys[0]
		if i > 0 && !bytes.Equal(g.keys[0], g.keys[1]) {
			start = i
		}
		if length := i - start + 1; length > longest {
			best, longest = values.Get(start), length
		}
	}
	c.Out.PushValue(best)
	return nil
}
