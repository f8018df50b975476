// Package partitionfn declares bucket and truncate, Cayenne's partition functions.
//
// Their results decide where rows are stored, so they are part of the storage
// format and never change. Both give equal results for equal values.
//
// bucket(n, x) is the high 64 bits of n × XXH3-64(bytes of x), with seed 0:
//
//	integers, date, time, timestamps   the value as 8 little-endian bytes
//	text, varchar, name, bytea         the bytes
//	char(n)                            the bytes without trailing spaces
//	any other type                     its index key (types.Type.AppendKey)
//
// truncate(width, x) is the greatest multiple of width that does not exceed a
// number, or the first width characters of a string.
package partitionfn

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// MaxBuckets is the largest first argument of bucket.
const MaxBuckets = 1_000_000

func init() {
	// The text overload takes untyped literals.
	for _, t := range function.Args(types.AnyElement, types.Text) {
		function.Register(function.Strict("bucket", function.Immutable, function.Args(types.Int4, t), types.Int4, bucket))
	}
	function.Register(
		truncation(types.Int2, truncateInteger[int16]),
		truncation(types.Int4, truncateInteger[int32]),
		truncation(types.Int8, truncateInteger[int64]),
		truncation(types.Numeric, truncateNumeric),
		truncation(types.Text, func(c *function.Call, row int, width int64) error {
			s := c.Args[1].Bytes(row)
			c.Out.PushBytes(s[:types.CharOffset(s, int(width))])
			return nil
		}),
	)
}

type bucketScratch struct {
	integers []int64
	hashes   []uint64
	key      []byte
}

func bucket(c *function.Call) error {
	counts, countMask := vector.Values[int32](c.Args[0]), c.Args[0].Mask()
	for _, n := range counts {
		if n < 1 || n > MaxBuckets {
			return pgerror.New(pgerror.InvalidParameterValue, "number of buckets must be between 1 and %d", MaxBuckets)
		}
	}
	hashes := function.State[bucketScratch](c).hash(c.ArgTypes[1], c.Args[1], c.Rows)
	out := vector.Alloc[int32](c.Out, vector.Int32, c.Rows)
	for row, hash := range hashes {
		index, _ := bits.Mul64(hash, uint64(counts[row&countMask]))
		out[row] = int32(index)
	}
	return nil
}

func (s *bucketScratch) hash(t *types.Type, v *vector.Vector, rows int) []uint64 {
	s.hashes = vector.Resize(s.hashes, rows)
	switch v.Kind {
	case vector.Int16, vector.Int32, vector.Int64:
		var word [8]byte
		values, mask := v.Integers(&s.integers), v.Mask()
		for row := range s.hashes {
			binary.LittleEndian.PutUint64(word[:], uint64(values[row&mask]))
			s.hashes[row] = xxh3.Hash(word[:])
		}
	case vector.Bytes:
		for row := range s.hashes {
			value := v.Bytes(row)
			if t == types.Bpchar {
				value = bytes.TrimRight(value, " ")
			}
			s.hashes[row] = xxh3.Hash(value)
		}
	default:
		for row := range s.hashes {
			s.key = t.AppendKey(s.key[:0], v, row)
			s.hashes[row] = xxh3.Hash(s.key)
		}
	}
	return s.hashes
}

func truncation(t *types.Type, push func(c *function.Call, row int, width int64) error) *function.Def {
	return function.Strict("truncate", function.Immutable, function.Args(types.Int8, t), t,
		function.EachRow(func(c *function.Call, row int) error {
			width := function.Arg[int64](c, 0, row)
			if width < 1 {
				return pgerror.New(pgerror.InvalidParameterValue, "truncation width must be greater than zero")
			}
			return push(c, row, width)
		}))
}

func truncateInteger[T int16 | int32 | int64](c *function.Call, row int, width int64) error {
	x := int64(function.Arg[T](c, 1, row))
	excess := x % width
	if excess < 0 {
		excess += width
	}
	multiple := x - excess
	if multiple > x || int64(T(multiple)) != multiple {
		return pgerror.New(pgerror.NumericValueOutOfRange, "%s out of range", c.Result)
	}
	vector.Push(c.Out, T(multiple))
	return nil
}

func truncateNumeric(c *function.Call, row int, width int64) error {
	if x, scale, ok := c.Args[1].Decimal128(row); ok {
		x, ok = x.Round(scale, 0, decimal.Floor)
		if whole, fits := x.Int64(); ok && fits {
			c.Out.PushDecimal128(decimal.Mul64(whole/width+whole%width>>63, width), 0)
			return nil
		}
	}
	n, step := c.Args[1].Number(row), decimal.New(width, 0)
	if n.Class == decimal.Finite {
		n = n.Quotient(step, 0, decimal.Floor).Mul(step)
	}
	c.Out.PushNumber(n)
	return nil
}
