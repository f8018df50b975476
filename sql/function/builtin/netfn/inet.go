// Package netfn is the functions and operators of inet, cidr, macaddr and macaddr8.
package netfn

import (
	"encoding/binary"
	"math/bits"

	"pimento/sql/function"
	"pimento/sql/network"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

type address = network.Address

func init() {
	inet, cidr := types.Inet, types.Cidr
	function.RegisterRelabel(function.Implicit, cidr, inet)
	function.RegisterCast(function.Assignment, mapping("cidr", cidr, address.Network))
	show := func(a address, dst []byte) []byte { return a.AppendText(dst, true) }
	function.RegisterCast(function.Assignment, formatting("text", inet, types.Text, show))
	function.RegisterCast(function.Assignment, formatting("network_show_varchar", inet, types.Varchar, show))
	function.RegisterCast(function.Assignment, formatting("network_show_bpchar", inet, types.Bpchar, show))
	function.Register(
		formatting("host", inet, types.Text, func(a address, dst []byte) []byte { return a.Host().AppendText(dst, false) }),
		formatting("abbrev", inet, types.Text, func(a address, dst []byte) []byte { return a.AppendText(dst, false) }),
		formatting("abbrev", cidr, types.Text, address.AppendAbbreviated),
		mapping("network", cidr, address.Network),
		mapping("broadcast", inet, func(a address) address { return a.MapOctets(func(x, mask byte) byte { return x | ^mask }) }),
		mapping("netmask", inet, func(a address) address { return a.MapOctets(func(_, mask byte) byte { return mask }).Host() }),
		mapping("hostmask", inet, func(a address) address { return a.MapOctets(func(_, mask byte) byte { return ^mask }).Host() }),
		mapping("inetnot", inet, func(a address) address { return a.MapOctets(func(x, _ byte) byte { return ^x }) }).As("~"),
		function.Pure1("masklen", inet, types.Int4, func(a []byte) (int32, error) { return int32(network.Decode(a).Bits), nil }),
		function.Pure1("family", inet, types.Int4, func(a []byte) (int32, error) {
			if network.Decode(a).Size == 4 {
				return 4, nil
			}
			return 6, nil
		}),
		relation("inet_same_family", func(a, b address) bool { return a.Size == b.Size }),
		relation("network_overlap", address.Overlaps).As("&&"),
		relation("network_sub", func(a, b address) bool { return a.Bits > b.Bits && a.Overlaps(b) }).As("<<"),
		relation("network_subeq", func(a, b address) bool { return a.Bits >= b.Bits && a.Overlaps(b) }).As("<<="),
		relation("network_sup", func(a, b address) bool { return a.Bits < b.Bits && a.Overlaps(b) }).As(">>"),
		relation("network_supeq", func(a, b address) bool { return a.Bits <= b.Bits && a.Overlaps(b) }).As(">>="),
		bitwise("inetand", "AND", func(x, y byte) byte { return x & y }).As("&"),
		bitwise("inetor", "OR", func(x, y byte) byte { return x | y }).As("|"),
		producing("set_masklen", function.Args(inet, types.Int4), inet, setMaskLength),
		producing("set_masklen", function.Args(cidr, types.Int4), cidr, setMaskLength),
		producing("inet_merge", function.Args(inet, inet), cidr, merge),
		producing("inetpl", function.Args(inet, types.Int8), inet, func(c *function.Call, row int) (address, error) {
			return add(arg(c, 0, row), function.Arg[int64](c, 1, row))
		}).As("+"),
		producing("int8pl_inet", function.Args(types.Int8, inet), inet, func(c *function.Call, row int) (address, error) {
			return add(arg(c, 1, row), function.Arg[int64](c, 0, row))
		}).As("+"),
		producing("inetmi_int8", function.Args(inet, types.Int8), inet, func(c *function.Call, row int) (address, error) {
			return add(arg(c, 0, row), -function.Arg[int64](c, 1, row))
		}).As("-"),
		function.Pure2("inetmi", inet, inet, types.Int8, subtract).As("-"),
	)
}

func arg(c *function.Call, i, row int) address { return network.Decode(c.Args[i].Bytes(row)) }

// producing declares a function that gives an address.
func producing(name string, args []*types.Type, result *types.Type, f func(*function.Call, int) (address, error)) *function.Def {
	return function.Strict(name, function.Immutable, args, result, function.EachRow(func(c *function.Call, row int) error {
		a, err := f(c, row)
		if err == nil {
			types.PushAddress(c.Out, a)
		}
		return err
	}))
}

func mapping(name string, result *types.Type, f func(address) address) *function.Def {
	return producing(name, function.Args(types.Inet), result, func(c *function.Call, row int) (address, error) { return f(arg(c, 0, row)), nil })
}

func formatting(name string, from, result *types.Type, format func(address, []byte) []byte) *function.Def {
	return function.Strict(name, function.Immutable, function.Args(from), result, func(c *function.Call) error {
		var text []byte
		for row := range c.Rows {
			text = format(arg(c, 0, row), text[:0])
			c.Out.PushBytes(text)
		}
		return nil
	})
}

func relation(name string, holds func(a, b address) bool) *function.Def {
	return function.Strict(name, function.Immutable, function.Args(types.Inet, types.Inet), types.Bool, func(c *function.Call) error {
		out := vector.Alloc[bool](c.Out, vector.Bool, c.Rows)
		for row := range out {
			out[row] = holds(arg(c, 0, row), arg(c, 1, row))
		}
		return nil
	})
}

func errSizes(verb string) error {
	return pgerror.New(pgerror.InvalidParameterValue, "cannot %s inet values of different sizes", verb)
}

func bitwise(name, verb string, combine func(x, y byte) byte) *function.Def {
	return producing(name, function.Args(types.Inet, types.Inet), types.Inet, func(c *function.Call, row int) (address, error) {
		a, b := arg(c, 0, row), arg(c, 1, row)
		if a.Size != b.Size {
			return a, errSizes(verb)
		}
		for i := range a.Size {
			a.Octets[i] = combine(a.Octets[i], b.Octets[i])
		}
		a.Bits = max(a.Bits, b.Bits)
		return a, nil
	})
}

func setMaskLength(c *function.Call, row int) (address, error) {
	a := arg(c, 0, row)
	if a.Bits = int(function.Arg[int32](c, 1, row)); a.Bits == -1 {
		return a.Host(), nil
	} else if a.Bits < 0 || a.Bits > a.MaxBits() {
		return a, pgerror.New(pgerror.InvalidParameterValue, "invalid mask length: %d", a.Bits)
	} else if c.Result == types.Cidr {
		return a.Network(), nil
	}
	return a, nil
}

func merge(c *function.Call, row int) (address, error) {
	a, b := arg(c, 0, row), arg(c, 1, row)
	if a.Size != b.Size {
		return a, pgerror.New(pgerror.InvalidParameterValue, "cannot merge addresses from different families")
	}
	a.Bits = a.CommonBits(b)
	return a.Network(), nil
}

func errOutOfRange() error {
	return pgerror.New(pgerror.NumericValueOutOfRange, "result is out of range")
}

func add(a address, n int64) (address, error) {
	carry := 0
	for i := a.Size - 1; i >= 0; i, n = i-1, n>>8 {
		carry += int(a.Octets[i]) + int(byte(n))
		a.Octets[i], carry = byte(carry), carry>>8
	}
	if n+int64(carry) != 0 {
		return a, errOutOfRange()
	}
	return a, nil
}

func subtract(left, right []byte) (int64, error) {
	a, b := network.Decode(left), network.Decode(right)
	order := binary.BigEndian
	if a.Size != b.Size {
		return 0, errSizes("subtract")
	} else if a.Size == 4 {
		return int64(order.Uint32(a.Octets[:])) - int64(order.Uint32(b.Octets[:])), nil
	}
	low, borrow := bits.Sub64(order.Uint64(a.Octets[8:]), order.Uint64(b.Octets[8:]), 0)
	if high, _ := bits.Sub64(order.Uint64(a.Octets[:]), order.Uint64(b.Octets[:]), borrow); int64(high) != int64(low)>>63 {
		return 0, errOutOfRange()
	}
	return int64(low), nil
}
