package aggfn

import (
	"bytes"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// standing is where a hypothetical row would come among those of its group.
type standing struct{ rows, before, distinctBefore, peers int64 }

func init() {
	declareHypothetical("rank", types.Int8, func(s standing) int64 { return s.before + 1 })
	declareHypothetical("dense_rank", types.Int8, func(s standing) int64 { return s.distinctBefore + 1 })
	declareHypothetical("percent_rank", types.Float8, func(s standing) float64 { return float64(s.before) / float64(max(s.rows, 1)) })
	declareHypothetical("cume_dist", types.Float8, func(s standing) float64 { return float64(s.before+s.peers+1) / float64(s.rows+1) })
}

func declareHypothetical[T any](name string, result *types.Type, of func(standing) T) {
	final := function.PerRow(func(c *function.Call, row int) (T, error) {
		s, err := standingOf(c, row)
		return of(s), err
	})
	declareOrderedSet(name, result, function.OrderedSet{Hypothetical: true, Collect: collectRows}, final, types.Any)
}

func standingOf(c *function.Call, row int) (s standing, err error) {
	keyTypes, flags := c.ArgTypes[firstDirectArg:], c.Args[flagsArg].Bytes(row)
	g, err := unpack(c, row, keyTypes...)
	if err != nil {
		return s, err
	}
	own, key, previous := g.keys[0][:0], g.keys[1][:0], g.keys[2][:0]
	for i, t := range keyTypes {
		own = appendSortKey(own, t, flags[i], c.Args[firstDirectArg+i], row)
	}
	s.rows = int64(g.columns[0].Len())
	for other, order := 0, 0; other < int(s.rows) && order <= 0; other++ {
		key, previous = previous[:0], key
		for i, t := range keyTypes {
			key = appendSortKey(key, t, flags[i], &g.columns[i], other)
		}
		if order = bytes.Compare(key, own); order == 0 {
			s.peers++
		} else if order < 0 {
			if s.before++; !bytes.Equal(key, previous) {
				s.distinctBefore++
			}
		}
	}
	g.keys = [3][]byte{own, key, previous}
	return s, nil
}

func appendSortKey(dst []byte, t *types.Type, flags function.SortFlags, v *vector.Vector, row int) []byte {
	return function.AppendSortKey(dst, t, v, row, flags&function.SortDescending != 0, flags&function.SortNullsFirst != 0)
}
