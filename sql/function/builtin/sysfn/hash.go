package sysfn

import (
	"encoding/binary"
	"math/bits"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Applications turn names into advisory lock keys and shard numbers with these, so the results are PostgreSQL's.
func init() {
	declareHash := func(t *types.Type, key func(dst []byte, value vector.Value) []byte) {
		hash := func(c *function.Call, row int) (int64, error) {
			var room [4]byte
			var seed uint64
			if len(c.Args) > 1 {
				seed = function.Arg[uint64](c, 1, row)
			}
			return int64(lookup3(key(room[:0], c.Args[0].Get(row)), seed)), nil
		}
		short := func(c *function.Call, row int) (int32, error) {
			h, err := hash(c, row)
			return int32(h), err
		}
		function.Register(
			function.Strict("hash"+t.Name, function.Immutable, function.Args(t), types.Int4, function.PerRow(short)),
			function.Strict("hash"+t.Name+"extended", function.Immutable, function.Args(t, types.Int8), types.Int8, function.PerRow(hash)),
		)
	}
	for _, t := range function.Args(types.Text, types.Name) {
		declareHash(t, func(_ []byte, value vector.Value) []byte { return value.Data })
	}
	for _, t := range function.Args(types.Int2, types.Int4, types.Int8, types.OID) {
		declareHash(t, func(dst []byte, value vector.Value) []byte {
			x := value.Int() // the high half counts only where it is more than the sign
			return binary.LittleEndian.AppendUint32(dst, uint32(x^x>>32^x>>63))
		})
	}
}

// lookup3 is Bob Jenkins's hash, with PostgreSQL's start and its treatment of the last word.
func lookup3(key []byte, seed uint64) uint64 {
	start := 0x9e3779b9 + 3923095 + uint32(len(key))
	s := hashState{start, start, start}
	if seed != 0 {
		s[0], s[1] = s[0]+uint32(seed>>32), s[1]+uint32(seed)
		s.mix()
	}
	for ; len(key) >= 12; key = key[12:] {
		s.add([12]byte(key))
		s.mix()
	}
	var last [12]byte
	if copy(last[:], key) > 8 {
		last[8] = 0
		copy(last[9:], key[8:])
	}
	s.add(last)
	for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		x, y := &s[(i+2)%3], s[(i+1)%3]
		*x = (*x ^ y) - bits.RotateLeft32(y, turn)
	}
	return uint64(s[1])<<32 | uint64(s[2])
}

type hashState [3]uint32

func (s *hashState) add(block [12]byte) {
	for i := range s {
		s[i] += binary.LittleEndian.Uint32(block[4*i:])
	}
}

func (s *hashState) mix() {
	for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
		x, y, z := &s[i%3], s[(i+1)%3], &s[(i+2)%3]
		*x = (*x - *z) ^ bits.RotateLeft32(*z, turn)
		*z += y
	}
}
