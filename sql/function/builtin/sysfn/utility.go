package sysfn

import (
	"crypto/rand"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	function.Register(countArguments("num_nulls", true), countArguments("num_nonnulls", false),
		function.Strict("gen_random_uuid", function.Volatile, nil, types.UUID, randomUUIDs))
}

func countArguments(name string, null bool) *function.Def {
	return &function.Def{Name: name, Args: function.Args(types.Any), Variadic: true, Result: types.Int4,
		Kernel: function.PerRow(func(c *function.Call, row int) (count int32, _ error) {
			for _, arg := range c.Args {
				if arg.IsNull(row) == null {
					count++
				}
			}
			return count, nil
		})}
}

func randomUUIDs(c *function.Call) error {
	ids := vector.Alloc[[16]byte](c.Out, vector.Fixed16, c.Rows)
	_, err := rand.Read(c.Out.Raw())
	for i := range ids {
		ids[i][6] = ids[i][6]&0x0F | 0x40 // version 4
		ids[i][8] = ids[i][8]&0x3F | 0x80 // the variant of RFC 4122
	}
	return err
}
