package netfn

import (
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	for _, t := range function.Args(types.Macaddr, types.Macaddr8) {
		function.Register(
			octetwise(t.Name+"_not", func(_ int, x, _ byte) byte { return ^x }, t).As("~"),
			octetwise(t.Name+"_and", func(_ int, x, y byte) byte { return x & y }, t, t).As("&"),
			octetwise(t.Name+"_or", func(_ int, x, y byte) byte { return x | y }, t, t).As("|"),
			octetwise("trunc", keepManufacturer, t),
		)
	}
	function.Register(octetwise("macaddr8_set7bit", func(i int, x, _ byte) byte {
		if i == 0 {
			return x | 0x02
		}
		return x
	}, types.Macaddr8))
	function.RegisterCast(function.Implicit, function.Pure1("macaddr8", types.Macaddr, types.Macaddr8,
		func(a []byte) ([]byte, error) { return types.WidenMacaddr(a), nil }))
	function.RegisterCast(function.Implicit, function.Pure1("macaddr", types.Macaddr8, types.Macaddr, narrowMacaddr))
}

// octetwise declares a function of one or two addresses that works on each octet alone.
func octetwise(name string, f func(i int, x, y byte) byte, args ...*types.Type) *function.Def {
	return function.Strict(name, function.Immutable, args, args[0], function.EachRow(func(c *function.Call, row int) error {
		var result [8]byte
		first, last := c.Args[0].Bytes(row), c.Args[len(c.Args)-1].Bytes(row)
		for i := range first {
			result[i] = f(i, first[i], last[i])
		}
		c.Out.PushBytes(result[:len(first)])
		return nil
	}))
}

func keepManufacturer(i int, x, _ byte) byte {
	if i < 3 {
		return x
	}
	return 0
}

func narrowMacaddr(a []byte) ([]byte, error) {
	if a[3] != 0xFF || a[4] != 0xFE {
		return nil, pgerror.New(pgerror.NumericValueOutOfRange, "macaddr8 data out of range to convert to macaddr").
			WithHint("Only addresses whose 4th and 5th bytes are FF and FE, such as xx:xx:xx:ff:fe:xx:xx:xx, can be converted to macaddr.")
	}
	return []byte{a[0], a[1], a[2], a[5], a[6], a[7]}, nil
}
