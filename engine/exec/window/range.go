package window

import (
	"cmp"
	"math"
	"math/big"
	"sort"

	"pimento/sql/datetime"
	"pimento/sql/decimal"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// ruler measures a RANGE offset on a column, in rows that are not NULL.
type ruler struct {
	// aim sets the target to a row's value plus or minus the offset.
	aim func(row int) error
	// compare orders a row's value and the target.
	compare func(row int) int
	// invalid says that the offset is negative or NaN.
	invalid bool
}

// findRangeEdges finds, for each row, the first one that reaches its target, or for a frame's end passes it.
func (e *Evaluator) findRangeEdges(c *Call, side int, preceding bool) error {
	key, column, direction := c.Frame.Key, e.block.columns[c.KeyAt], 1
	if key.Descending {
		direction = -1
	}
	r := newRuler(e.block.spec.Env, c.KeyType, column, c.Offsets[side], preceding != key.Descending)
	reached := func(row int) bool {
		if column.IsNull(row) {
			return !key.NullsFirst
		}
		return direction*r.compare(row) >= side
	}
	next := -1
	for i, partition := range e.rows.Partitions {
		frame, row := &e.pieces[0][i], e.rows.First+i
		if column.IsNull(row) {
			*edge(frame, side) = *edge(&e.rows.Peers[i], side)
			continue
		}
		if r.invalid {
			return pgerror.New(pgerror.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")
		}
		if err := r.aim(row); err != nil {
			return err
		}
		if next < 0 {
			next = partition.From + sort.Search(partition.Len(), func(i int) bool { return reached(partition.From + i) })
		}
		for next = max(next, partition.From); next < partition.To && !reached(next); {
			next++
		}
		*edge(frame, side) = next
	}
	return nil
}

func newRuler(env *types.Env, t *types.Type, column *vector.Vector, offset vector.Value, subtract bool) ruler {
	interval := vector.As[datetime.Interval](offset)
	switch t {
	case types.Int2:
		return integerRuler(vector.Values[int16](column), offset.Int(), subtract)
	case types.Int4:
		return integerRuler(vector.Values[int32](column), offset.Int(), subtract)
	case types.Int8:
		return integerRuler(vector.Values[int64](column), offset.Int(), subtract)
	case types.Float4:
		return floatRuler(vector.Values[float32](column), vector.As[float64](offset), subtract)
	case types.Float8:
		return floatRuler(vector.Values[float64](column), vector.As[float64](offset), subtract)
	case types.Numeric:
		return numericRuler(column, offset.Number(), subtract)
	case types.Time:
		// A time does not wrap around midnight here, and ignores days and months.
		return integerRuler(vector.Values[int64](column), interval.Micros, subtract)
	case types.Timetz:
		const beyondAll = 30 * datetime.MicrosPerDay
		step := datetime.MakeTimeTZ(min(max(interval.Micros, -1), beyondAll), 0) - datetime.MakeTimeTZ(0, 0)
		return integerRuler(vector.Values[int64](column), int64(step), subtract)
	case types.Interval:
		return intervalRuler(vector.Values[datetime.Interval](column), interval, subtract)
	case types.Date:
		return dateRuler(vector.Values[int32](column), interval, subtract)
	case types.Timestamptz:
		return timestampRuler(vector.Values[int64](column), interval, subtract, env.Zone)
	}
	return timestampRuler(vector.Values[int64](column), interval, subtract, datetime.UTC)
}

// integerRuler works in 128 bits, where no target overflows.
func integerRuler[T int16 | int32 | int64](values []T, offset int64, subtract bool) ruler {
	step := decimal.From64(offset)
	if subtract {
		step = step.Negate()
	}
	var target decimal.Int128
	return ruler{
		aim: func(row int) error {
			target, _ = decimal.From64(int64(values[row])).Add(step)
			return nil
		},
		compare: func(row int) int { return decimal.From64(int64(values[row])).Compare(target) },
		invalid: offset < 0,
	}
}

// floatRuler puts every number within an infinite offset of an infinity, and only NaN near NaN.
func floatRuler[T float32 | float64](values []T, offset float64, subtract bool) ruler {
	invalid := offset < 0 || math.IsNaN(offset)
	if subtract {
		offset = -offset
	}
	var target float64
	var everywhere bool
	return ruler{
		aim: func(row int) error {
			target = float64(values[row]) + offset
			everywhere = math.IsNaN(target) && !math.IsNaN(float64(values[row]))
			return nil
		},
		compare: func(row int) int {
			x := float64(values[row])
			if everywhere {
				return sign(math.IsNaN(x))
			}
			return cmp.Compare(types.FloatKey(x), types.FloatKey(target))
		},
		invalid: invalid,
	}
}

func sign(positive bool) int {
	if positive {
		return 1
	}
	return 0
}

// numericRuler has floatRuler's rules for infinities and NaN.
func numericRuler(column *vector.Vector, offset decimal.Number, subtract bool) ruler {
	if column.Kind == vector.Decimal64 && offset.Class == decimal.Finite {
		if scaled := offset.Mul(decimal.Number{Coefficient: powerOfTen(column.Scale)}); scaled.IsInteger() {
			if step, fits := scaled.Int64(); fits {
				return integerRuler(vector.Values[int64](column), step, subtract)
			}
		}
	}
	invalid := offset.Class == decimal.NaN || offset.Sign() < 0
	if subtract {
		offset = offset.Neg()
	}
	var target decimal.Number
	var everywhere bool
	return ruler{
		aim: func(row int) error {
			base := column.Number(row)
			target = base.Add(offset)
			everywhere = target.Class == decimal.NaN && base.Class != decimal.NaN
			return nil
		},
		compare: func(row int) int {
			x := column.Number(row)
			if everywhere {
				return sign(x.Class == decimal.NaN)
			}
			return x.Compare(target)
		},
		invalid: invalid,
	}
}

func powerOfTen(exponent int16) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

func isNegative(offset datetime.Interval) bool { return offset.Compare(datetime.Interval{}) < 0 }

func intervalRuler(values []datetime.Interval, offset datetime.Interval, subtract bool) ruler {
	move := datetime.Interval.Add
	if subtract {
		move = datetime.Interval.Sub
	}
	var target datetime.Interval
	return ruler{
		aim: func(row int) (err error) {
			target, err = move(values[row], offset)
			return err
		},
		compare: func(row int) int { return values[row].Compare(target) },
		invalid: isNegative(offset),
	}
}

func shift(ts int64, offset datetime.Interval, subtract bool, zone *datetime.Zone) (int64, error) {
	if subtract {
		return datetime.SubtractInterval(ts, offset, zone)
	}
	return datetime.AddInterval(ts, offset, zone)
}

func timestampRuler(values []int64, offset datetime.Interval, subtract bool, zone *datetime.Zone) ruler {
	var target int64
	return ruler{
		aim: func(row int) (err error) {
			target, err = shift(values[row], offset, subtract, zone)
			return err
		},
		compare: func(row int) int { return cmp.Compare(values[row], target) },
		invalid: isNegative(offset),
	}
}

func dateRuler(values []int32, offset datetime.Interval, subtract bool) ruler {
	var target int64
	return ruler{
		aim: func(row int) (err error) {
			if target, err = datetime.DateToTimestamp(values[row], datetime.UTC); err == nil {
				target, err = shift(target, offset, subtract, datetime.UTC)
			}
			return err
		},
		compare: func(row int) int { return cmp.Compare(datetime.DateInstant(values[row], datetime.UTC), target) },
		invalid: isNegative(offset),
	}
}
