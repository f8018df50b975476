package aggfn

import (
	"math"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// comoments adds the sum of the products of two variables' distances from their means.
type comoments struct {
	x, y     moments
	products float64
}

func init() {
	// Each gives its value, and whether it has one, for at least one row.
	for name, result := range map[string]func(m *comoments) (float64, bool){
		"regr_sxx":   func(m *comoments) (float64, bool) { return m.x.squares, true },
		"regr_syy":   func(m *comoments) (float64, bool) { return m.y.squares, true },
		"regr_sxy":   func(m *comoments) (float64, bool) { return m.products, true },
		"regr_avgx":  func(m *comoments) (float64, bool) { return m.x.mean(), true },
		"regr_avgy":  func(m *comoments) (float64, bool) { return m.y.mean(), true },
		"covar_pop":  func(m *comoments) (float64, bool) { return m.products / m.x.n, true },
		"covar_samp": func(m *comoments) (float64, bool) { return m.products / (m.x.n - 1), m.x.n > 1 },
		"regr_slope": func(m *comoments) (float64, bool) { return m.products / m.x.squares, m.x.squares != 0 },
		"regr_intercept": func(m *comoments) (float64, bool) {
			return (m.y.sum - m.x.sum*m.products/m.x.squares) / m.x.n, m.x.squares != 0
		},
		"corr": func(m *comoments) (float64, bool) {
			return m.products / math.Sqrt(m.x.squares*m.y.squares), m.x.squares != 0 && m.y.squares != 0
		},
		"regr_r2": func(m *comoments) (float64, bool) {
			if m.y.squares == 0 {
				return 1, m.x.squares != 0
			}
			return m.products * m.products / (m.x.squares * m.y.squares), m.x.squares != 0
		},
	} {
		r := rules[comoments]{update: addPairs, merge: (*comoments).merge, finish: func(m *comoments, out *vector.Vector) error {
			value, defined := result(m)
			return (&optional[float64]{value, defined && m.x.n > 0}).push(out)
		}}
		declare(name, types.Float8, r.start, types.Float8, types.Float8)
	}
}

// addPairs takes the dependent variable first, as SQL does.
func addPairs(states []comoments, groups []uint32, args []*vector.Vector) error {
	ys, xs := vector.Values[float64](args[0]), vector.Values[float64](args[1])
	for i, group := range groups {
		m := &states[group]
		dx, err := m.x.add(xs[i], true)
		if err != nil {
			return err
		}
		dy, err := m.y.add(ys[i], true)
		if err != nil {
			return err
		}
		m.products += float64(dx * dy * (1 / max(m.x.n*(m.x.n-1), 1)))
		if math.IsInf(m.products, 0) {
			m.products = math.NaN()
		}
	}
	return nil
}

func (m *comoments) merge(other *comoments) error {
	m.products += other.products
	if m.x.n > 0 && other.x.n > 0 {
		m.products += m.x.n * other.x.n * (m.x.mean() - other.x.mean()) * (m.y.mean() - other.y.mean()) / (m.x.n + other.x.n)
	}
	if err := m.x.merge(&other.x); err != nil {
		return err
	}
	return m.y.merge(&other.y)
}
