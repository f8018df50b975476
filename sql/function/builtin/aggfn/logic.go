package aggfn

import "pimento/sql/types"

func init() {
	all := folding(func(x, y bool) (bool, error) { return x && y, nil })
	declare("bool_and", types.Bool, all.start, types.Bool)
	declare("every", types.Bool, all.start, types.Bool)
	declare("bool_or", types.Bool, folding(func(x, y bool) (bool, error) { return x || y, nil }).start, types.Bool)
	declareBitwise[int16](types.Int2)
	declareBitwise[int32](types.Int4)
	declareBitwise[int64](types.Int8)
}

func declareBitwise[T integer](t *types.Type) {
	declare("bit_and", t, folding(func(x, y T) (T, error) { return x & y, nil }).start, t)
	declare("bit_or", t, folding(func(x, y T) (T, error) { return x | y, nil }).start, t)
	declare("bit_xor", t, folding(func(x, y T) (T, error) { return x ^ y, nil }).start, t)
}
