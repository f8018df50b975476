package optimize

import (
	"math"

	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/vector"
)

// The shares of rows that conditions are guessed to keep when nothing is known.
const (
	guessedRangeShare = 1.0 / 3
	guessedMatchShare = 0.1
	guessedNullShare  = 0.01
	guessedShare      = 0.5
)

// selectivity guesses the share of rows for which e is true.
func (s *estimator) selectivity(e *expr.Expr) float64 {
	switch e.Op {
	case expr.OpConst:
		if e.IsTrue() {
			return 1
		}
		return 0
	case expr.OpAnd:
		return s.allOf(e.Args)
	case expr.OpOr:
		missed := 1.0
		for _, arm := range e.Args {
			missed *= 1 - s.selectivity(arm)
		}
		return 1 - missed
	case expr.OpNot:
		return 1 - s.selectivity(e.Args[0])
	case expr.OpIsNull:
		if column := s.describe(e.Args[0]); column.rows > 0 {
			return min(column.Nulls/column.rows, 1)
		}
		return guessedNullShare
	case expr.OpIn:
		return min(1, float64(len(e.Args)-1)*s.equalShare(e.Args[0], e.Args[1]))
	case expr.OpAny:
		if e.IsMembership() {
			return min(1, guessedElements*s.equalShare(e.Args[0], expr.Null(e.Args[0].Type)))
		}
	case expr.OpNotDistinct:
		return s.equalShare(e.Args[0], e.Args[1])
	case expr.OpCompare:
		return s.comparisonShare(e)
	case expr.OpCall:
		// By convention an operator that starts with ! is the negation of a match.
		if symbol := e.Func.Symbol; symbol != "" && symbol[0] == '!' {
			return 1 - guessedMatchShare
		}
		return guessedMatchShare
	}
	return guessedShare
}

// guessedElements is the length taken for an array whose value is not known.
const guessedElements = 10

// allOf treats the bounds on one column as one range, and the rest as independent.
func (s *estimator) allOf(terms []*expr.Expr) float64 {
	type interval struct{ from, to float64 }
	share, ranges := 1.0, map[expr.ColumnID]interval{}
	var order []expr.ColumnID
	for _, term := range terms {
		below, ok := s.shareBelow(term)
		if !ok {
			share *= s.selectivity(term)
			continue
		}
		id := term.Args[0].Unlabelled().Column
		r, seen := ranges[id]
		if !seen {
			r, order = interval{to: 1}, append(order, id)
		}
		if term.Comparison&function.Less != 0 {
			r.to = min(r.to, below)
		} else {
			r.from = max(r.from, below)
		}
		ranges[id] = r
	}
	for _, id := range order {
		share *= max(ranges[id].to-ranges[id].from, 1/s.distinct(s.columns[id], guessedDistinct))
	}
	return share
}

func (s *estimator) comparisonShare(e *expr.Expr) float64 {
	switch e.Comparison {
	case function.Equal:
		return s.equalShare(e.Args[0], e.Args[1])
	case function.NotEqual:
		return max(1-s.equalShare(e.Args[0], e.Args[1]), guessedShare)
	}
	if _, ok := s.shareBelow(e); ok {
		return s.allOf([]*expr.Expr{e})
	}
	return guessedRangeShare
}

func (s *estimator) equalShare(a, b *expr.Expr) float64 {
	values := max(s.describe(a).Distinct, s.describe(b).Distinct)
	if values <= 1 && (s.describe(a).Distinct == 0 || s.describe(b).Distinct == 0) {
		return 1.0 / guessedDistinct
	}
	return 1 / values
}

// shareBelow places the constant of an inequality between its column's minimum and maximum.
func (s *estimator) shareBelow(e *expr.Expr) (float64, bool) {
	if e.Op != expr.OpCompare || e.Comparison == function.Equal || e.Comparison == function.NotEqual || e.Args[1].Op != expr.OpConst {
		return 0, false
	}
	column := s.describe(e.Args[0])
	low, lowOK := magnitude(column.Min)
	high, highOK := magnitude(column.Max)
	bound, boundOK := magnitude(e.Args[1].Value)
	if !lowOK || !highOK || !boundOK || high <= low {
		return 0, false
	}
	return min(max((bound-low)/(high-low), 0), 1), true
}

// magnitude returns a value as a point on a line, if it has such a place.
func magnitude(v vector.Value) (x float64, ok bool) {
	switch v.Kind {
	case vector.Int16, vector.Int32, vector.Int64, vector.Decimal64:
		x = float64(v.Int()) / math.Pow10(int(v.Scale))
	case vector.Float32:
		x = float64(vector.As[float32](v))
	case vector.Float64:
		x = vector.As[float64](v)
	default:
		return 0, false
	}
	return x, !math.IsNaN(x) && !math.IsInf(x, 0)
}
