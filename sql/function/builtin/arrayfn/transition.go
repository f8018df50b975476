package arrayfn

import (
	"math"
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// These are the steps of the statistical aggregates, for those that users define. A state is the count,
// then the sum and the sum of squared deviations of each variable, and then that of their products if there are two.
func init() {
	state, float8 := types.Float8.Array, types.Float8
	declareStep := func(name string, size int, args ...*types.Type) {
		function.Register(strict(name, state, func(w *workspace, row int) error { return w.step(name, size, row) }, args...))
	}
	declareStep("float8_accum", 3, state, float8)
	declareStep("float8_combine", 3, state, state)
	declareStep("float8_regr_accum", 6, state, float8, float8)
	declareStep("float8_regr_combine", 6, state, state)
}

// moments is a state with room for two variables.
type moments [6]float64

func (w *workspace) readMoments(name string, size, i, row int) (m moments, err error) {
	a := w.read(i, row)
	if len(a.Dims) != 1 || a.Elements.Len() != size || a.Elements.Valid != nil {
		return m, pgerror.Internal("%s: expected %d-element float8 array", name, size)
	}
	copy(m[:], vector.Values[float64](&a.Elements))
	return m, nil
}

func (w *workspace) step(name string, size, row int) error {
	m, err := w.readMoments(name, size, 0, row)
	var other moments
	if err != nil {
		return err
	} else if w.ArgTypes[1] == types.Float8 { // the dependent variable is the first argument, and the last in the state
		x, y := function.Arg[float64](w.Call, len(w.Args)-1, row), function.Arg[float64](w.Call, 1, row)
		// Zero times a value that is not finite is NaN, as its deviation must be.
		other = moments{1, x, math.Abs(0 * x), y, math.Abs(0 * y), math.Abs(0 * x * y)}
	} else if other, err = w.readMoments(name, size, 1, row); err != nil {
		return err
	}
	merged := m.merge(other)
	if isInfinite := func(x float64) bool { return math.IsInf(x, 0) }; slices.ContainsFunc(merged[:size], isInfinite) &&
		!slices.ContainsFunc(m[:size], isInfinite) && !slices.ContainsFunc(other[:size], isInfinite) {
		return pgerror.New(pgerror.NumericValueOutOfRange, "value out of range: overflow")
	}
	copy(vector.Alloc[float64](&w.result.Elements, vector.Float64, size), merged[:])
	return w.emitList()
}

func (m moments) merge(other moments) moments {
	if m[0] == 0 {
		return other
	} else if other[0] == 0 {
		return m
	}
	count := m[0] + other[0]
	dx, dy := m[1]/m[0]-other[1]/other[0], m[3]/m[0]-other[3]/other[0]
	spread := func(i int, a, b float64) float64 { return m[i] + other[i] + m[0]*other[0]*a*b/count }
	return moments{count, m[1] + other[1], spread(2, dx, dx), m[3] + other[3], spread(4, dy, dy), spread(5, dx, dy)}
}
