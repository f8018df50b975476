// Package rowfn has the functions of a row's address, from which the binder
// makes ctid and TABLESAMPLE. They are not registered, so no query can name them.
package rowfn

import (
	"math"
	"math/rand/v2"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const (
	// An address has this bit if its row is not committed yet. A tid has room for it only further down.
	uncommittedAddress = 1 << 62
	uncommittedTID     = 1 << 47
)

// CTID turns an address into a tid. The first row of a segment has the offset 1.
var CTID = function.Pure1("ctid", types.Int8, types.TID, func(address int64) (int64, error) {
	low, high := address&(uncommittedTID-1), address&^uncommittedAddress&^(uncommittedTID-1)
	if address&uncommittedAddress != 0 {
		low |= uncommittedTID
	}
	return high<<1 | low + 1, nil
}).AsTotal()

// blockBits makes SYSTEM take or leave 128 neighbouring rows together, about what a page of PostgreSQL's holds.
const blockBits = 7

// Sampler returns the test of whether a row is in a sample, or nil if there is no such method.
// It takes the row's address, the percentage and, if the sample is repeatable, the seed.
func Sampler(method string, repeatable bool) *function.Def {
	shift, known := map[string]int{"bernoulli": 0, "system": blockBits}[method]
	if !known {
		return nil
	}
	d := &function.Def{Name: method, Args: function.Args(types.Int8, types.Float4), Result: types.Bool, Volatility: function.Volatile}
	if repeatable {
		d.Args = append(d.Args, types.Float8)
	}
	d.Kernel = function.PerRow(func(c *function.Call, row int) (bool, error) {
		s := function.State[sample](c)
		if row == 0 {
			if err := s.read(c); err != nil {
				return false, err
			}
		}
		return float64(mix(s.seed+uint64(function.Arg[int64](c, 0, row)>>shift))>>32) < s.threshold, nil
	})
	return d
}

type sample struct {
	seed      uint64
	threshold float64
}

// read takes in the arguments, which are the same for every row of a scan.
func (s *sample) read(c *function.Call) error {
	if c.Args[1].IsNull(0) {
		return pgerror.New(pgerror.InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null")
	}
	if len(c.Args) == 2 {
		s.seed = rand.Uint64()
	} else if c.Args[2].IsNull(0) {
		return pgerror.New(pgerror.InvalidTablesampleRepeat, "TABLESAMPLE REPEATABLE parameter cannot be null")
	} else {
		s.seed = mix(types.FloatKey(function.Arg[float64](c, 2, 0)))
	}
	percent := float64(function.Arg[float32](c, 1, 0))
	if percent < 0 || percent > 100 || math.IsNaN(percent) {
		return pgerror.New(pgerror.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
	}
	s.threshold = percent / 100 * (1 << 32)
	return nil
}

// mix is SplitMix64's output for a counter.
func mix(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
