package aggfn

import (
	"math"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/function/builtin/mathfn"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// dispersion is a variance or its root, of a population or of a sample.
type dispersion struct {
	// correction is what a sample takes off the count.
	correction int64
	root       bool
}

func init() {
	for name, d := range map[string]dispersion{
		"var_pop": {0, false}, "var_samp": {1, false}, "variance": {1, false},
		"stddev_pop": {0, true}, "stddev_samp": {1, true}, "stddev": {1, true},
	} {
		for _, t := range exactTypes {
			declare(name, types.Numeric, func(*function.Call) function.Aggregate { return &exactDispersion{dispersion: d} }, t)
		}
		declare(name, types.Float8, floatDispersion[float32](d).start, types.Float4)
		declare(name, types.Float8, floatDispersion[float64](d).start, types.Float8)
	}
}

type exactDispersion struct {
	dispersion
	values, squares exactSums
	integers        []int64
}

func (a *exactDispersion) Grow(n int) {
	a.values.Grow(n)
	a.squares.Grow(n)
}

func (a *exactDispersion) Size() int { return a.values.Size() + a.squares.Size() }

func (a *exactDispersion) Update(groups []uint32, args []*vector.Vector, rows int) error {
	v := args[0]
	if v.Kind <= vector.Decimal64 {
		values := v.Integers(&a.integers)
		for row, group := range everyRow(groups, rows) {
			a.squares.add(group, decimal.Mul64(values[row], values[row]), 2*int(v.Scale), 1)
		}
		return a.values.Update(groups, args, rows)
	}
	for row, group := range everyRow(groups, rows) {
		x, scale, narrow := v.Decimal128(row)
		if square, fits := x.Mul(x); narrow && fits {
			a.squares.add(group, square, 2*scale, 1)
		} else {
			n := v.Number(row)
			a.squares.addWide(group, n.Times(n), 1)
		}
	}
	return a.values.Update(groups, args, rows)
}

func (a *exactDispersion) Merge(other function.Aggregate, from, to []uint32) error {
	source := other.(*exactDispersion)
	a.values.merge(&source.values, from, to)
	a.squares.merge(&source.squares, from, to)
	return nil
}

func (a *exactDispersion) Finish(from, to int, out *vector.Vector) error {
	for group := from; group < to; group++ {
		count := a.values.states[group].count()
		if count <= a.correction {
			out.PushNull()
			continue
		}
		n, sum := decimal.New(count, 0), a.values.total(group)
		result := n.Times(a.squares.total(group)).Sub(sum.Times(sum)) // NaN if any input is not finite
		if result.Sign() > 0 {
			var err error
			if result, err = result.Div(n.Mul(decimal.New(count-a.correction, 0))); err != nil {
				return err
			}
			if a.root {
				result = result.SqrtAt(result.Scale)
			}
		} else if result.Class == decimal.Finite {
			result = decimal.New(0, 0)
		}
		out.PushNumber(result)
	}
	return nil
}

// moments is the state of Youngs and Cramer's algorithm: the count, the sum,
// and the sum of squared distances from the mean.
type moments struct{ n, sum, squares float64 }

// add returns x's distance from the mean, times the new count. To round as
// PostgreSQL does, one of a pair multiplies by a reciprocal instead of dividing.
func (m *moments) add(x float64, paired bool) (distance float64, err error) {
	before := m.sum
	m.n++
	m.sum += x
	if m.n == 1 {
		m.squares = math.Abs(x * 0) // NaN unless x is finite
		return m.squares, nil
	}
	distance = float64(x*m.n) - m.sum
	if paired {
		m.squares += float64(distance * distance * (1 / (m.n * (m.n - 1))))
	} else {
		m.squares += distance * distance / (m.n * (m.n - 1))
	}
	if math.IsInf(m.sum, 0) || math.IsInf(m.squares, 0) {
		if !math.IsInf(before, 0) && !math.IsInf(x, 0) {
			return 0, mathfn.ErrFloatOverflow()
		}
		m.squares = math.NaN()
	}
	return distance, nil
}

func (m *moments) mean() float64 { return m.sum / m.n }

func (m *moments) merge(other *moments) error {
	if m.n == 0 {
		*m = *other
	} else if other.n > 0 {
		gap, n := m.mean()-other.mean(), m.n+other.n
		merged := moments{n, m.sum + other.sum, m.squares + other.squares + m.n*other.n*gap*gap/n}
		if overflowed(merged.sum, m.sum, other.sum) || overflowed(merged.squares, m.squares, other.squares) {
			return mathfn.ErrFloatOverflow()
		}
		*m = merged
	}
	return nil
}

func floatDispersion[T float](d dispersion) rules[moments] {
	return rules[moments]{
		update: func(states []moments, groups []uint32, args []*vector.Vector) error {
			for i, x := range vector.Values[T](args[0])[:len(groups)] {
				if _, err := states[groups[i]].add(float64(x), false); err != nil {
					return err
				}
			}
			return nil
		},
		merge: (*moments).merge,
		finish: func(m *moments, out *vector.Vector) error {
			n := m.n - float64(d.correction)
			result := optional[float64]{m.squares / n, n > 0}
			if d.root {
				result.value = math.Sqrt(result.value)
			}
			return result.push(out)
		},
	}
}
