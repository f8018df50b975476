package textfn

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"math/bits"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	for _, t := range function.Args(text, bytea) {
		declare("md5", text, transforming(func(dst, s []byte) []byte { sum := md5.Sum(s); return hex.AppendEncode(dst, sum[:]) }), t)
	}
	for name, digest := range map[string]func(dst, s []byte) []byte{
		"sha224": func(dst, s []byte) []byte { sum := sha256.Sum224(s); return append(dst, sum[:]...) },
		"sha256": func(dst, s []byte) []byte { sum := sha256.Sum256(s); return append(dst, sum[:]...) },
		"sha384": func(dst, s []byte) []byte { sum := sha512.Sum384(s); return append(dst, sum[:]...) },
		"sha512": func(dst, s []byte) []byte { sum := sha512.Sum512(s); return append(dst, sum[:]...) },
	} {
		declare(name, bytea, transforming(digest), bytea)
	}
	declare("bit_count", types.Int8, function.PerRow(func(c *function.Call, row int) (count int64, _ error) {
		for _, b := range c.Args[0].Bytes(row) {
			count += int64(bits.OnesCount8(b))
		}
		return count, nil
	}), bytea).AsTotal()
	declareField[int32]("byte", int4, 8)
	declareField[int64]("bit", types.Int8, 1)
}

// declareField declares the functions that get and set a field of the given bits in a bytea.
func declareField[Index int32 | int64](name string, index *types.Type, width int64) {
	mask := byte(1<<width - 1)
	locate := func(c *function.Call, row int) (s []byte, at, shift int64, err error) {
		s, n := c.Args[0].Bytes(row), int64(function.Arg[Index](c, 1, row))
		if count := int64(len(s)) * 8 / width; n < 0 || n >= count {
			return nil, 0, 0, pgerror.New(pgerror.ArraySubscriptError, "index %d out of valid range, 0..%d", n, count-1)
		}
		return s, n * width / 8, n * width % 8, nil
	}
	declare("get_"+name, int4, function.PerRow(func(c *function.Call, row int) (int32, error) {
		s, at, shift, err := locate(c, row)
		if err != nil {
			return 0, err
		}
		return int32(s[at] >> shift & mask), nil
	}), bytea, index)
	declare("set_"+name, bytea, building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		s, at, shift, err := locate(c, row)
		if err != nil {
			return nil, err
		}
		value := intArg(c, 2, row)
		if width == 1 && value&^1 != 0 {
			return nil, pgerror.New(pgerror.InvalidParameterValue, "new bit must be 0 or 1")
		}
		dst = append(dst, s...)
		dst[at] = dst[at]&^(mask<<shift) | byte(value)<<shift
		return dst, nil
	}), bytea, index, int4)
}
