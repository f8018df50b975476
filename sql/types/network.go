package types

import (
	"bytes"
	"encoding/hex"
	"strconv"

	"pimento/sql/network"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// The network types. An inet or a cidr is in network.Address's form, and a MAC address is its bytes.
var (
	Inet = register(Type{OID: 869, ArrayOID: 1041, Name: "inet", SQLName: "inet", Size: -1,
		Category: CategoryNetwork, Kind: vector.Bytes, Codec: addressCodec("inet"), Preferred: true})
	Cidr = register(Type{OID: 650, ArrayOID: 651, Name: "cidr", SQLName: "cidr", Size: -1,
		Category: CategoryNetwork, Kind: vector.Bytes, Codec: addressCodec("cidr")})
	Macaddr = register(Type{OID: 829, ArrayOID: 1040, Name: "macaddr", SQLName: "macaddr", Size: 6,
		Category: CategoryUser, Kind: vector.Bytes, Codec: macCodec(6, parseMacaddr)})
	Macaddr8 = register(Type{OID: 774, ArrayOID: 775, Name: "macaddr8", SQLName: "macaddr8", Size: 8,
		Category: CategoryUser, Kind: vector.Bytes, Codec: macCodec(8, parseMacaddr8)})
)

// PushAddress appends an inet or a cidr to a vector.
func PushAddress(out *vector.Vector, a network.Address) {
	var buffer [34]byte
	out.PushBytes(a.Append(buffer[:0]))
}

// The address families of the binary form.
const (
	familyV4 = 2
	familyV6 = 3
)

func addressCodec(name string) Codec {
	const hostBitsSet = "Value has bits set to right of mask."
	isCIDR := name == "cidr"
	return Codec{
		ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
			a, ok := network.Parse(text, isCIDR)
			if !ok {
				return errSyntax(name, text)
			} else if isCIDR && a != a.Network() {
				return pgerror.New(pgerror.InvalidTextRepresentation, `invalid cidr value: "%s"`, string(text)).WithDetail(hostBitsSet)
			}
			PushAddress(out, a)
			return nil
		},
		ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
			a, err := receiveAddress(name, data)
			if err != nil {
				return err
			} else if isCIDR && a != a.Network() {
				return pgerror.New(pgerror.InvalidBinaryRepresentation, `invalid external "cidr" value`).WithDetail(hostBitsSet)
			}
			PushAddress(out, a)
			return nil
		},
		AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
			return network.Decode(v.Bytes(row)).AppendText(dst, isCIDR)
		},
		AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
			a := network.Decode(v.Bytes(row))
			header := [4]byte{familyV4, byte(a.Bits), 0, byte(a.Size)}
			if a.Size == 16 {
				header[0] = familyV6
			}
			if isCIDR {
				header[2] = 1
			}
			return append(append(dst, header[:]...), a.Bytes()...)
		},
	}
}

func receiveAddress(name string, data []byte) (a network.Address, err error) {
	const header = 4
	invalid := func(part string) error {
		return pgerror.New(pgerror.InvalidBinaryRepresentation, `invalid %s in external "%s" value`, part, name)
	}
	if len(data) < header {
		return a, errBinarySize(data, header)
	}
	if a.Size, a.Bits = 4, int(data[1]); data[0] == familyV6 {
		a.Size = 16
	}
	switch {
	case data[0] != familyV4 && data[0] != familyV6:
		return a, invalid("address family")
	case a.Bits > a.MaxBits():
		return a, invalid("bits")
	case int(data[3]) != a.Size:
		return a, invalid("length")
	case len(data) != header+a.Size:
		return a, errBinarySize(data, header+a.Size)
	}
	copy(a.Octets[:], data[header:])
	return a, nil
}

func macCodec(size int, parse func(text []byte) ([]byte, error)) Codec {
	return Codec{
		ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
			address, err := parse(text)
			if err == nil {
				out.PushBytes(address)
			}
			return err
		},
		ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
			if size == 8 && len(data) == 6 {
				data = WidenMacaddr(data)
			} else if len(data) != size {
				return errBinarySize(data, size)
			}
			out.PushBytes(data)
			return nil
		},
		AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
			address := v.Bytes(row)
			for i := range address {
				dst = append(hex.AppendEncode(dst, address[i:i+1]), ':')
			}
			return dst[:len(dst)-1]
		},
		AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte { return append(dst, v.Bytes(row)...) },
	}
}

// WidenMacaddr returns the macaddr8 of a macaddr.
func WidenMacaddr(a []byte) []byte { return []byte{a[0], a[1], a[2], 0xFF, 0xFE, a[3], a[4], a[5]} }

// macLayouts are the spellings of a macaddr. An x is up to two digits, and an X is any number of them.
var macLayouts = []string{"X:X:X:X:X:X", "X-X-X-X-X-X", "xxx:xxx", "xxx-xxx", "xx.xx.xx", "xx-xx-xx", "xxxxxx"}

func parseMacaddr(text []byte) ([]byte, error) {
	for _, layout := range macLayouts {
		if address, tooLarge, ok := scanMacaddr(trimSpace(text), layout); ok && tooLarge {
			return nil, pgerror.New(pgerror.NumericValueOutOfRange, `invalid octet value in "macaddr" value: "%s"`, string(text))
		} else if ok {
			return address, nil
		}
	}
	return nil, errSyntax("macaddr", text)
}

func scanMacaddr(text []byte, layout string) (address []byte, tooLarge, ok bool) {
	for _, item := range []byte(layout) {
		if item|0x20 != 'x' {
			if text, ok = bytes.CutPrefix(text, []byte{item}); !ok {
				return nil, false, false
			}
			continue
		}
		digits := 0
		for digits < len(text) && digitValue(text[digits]) < 16 && (item == 'X' || digits < 2) {
			digits++
		}
		if digits == 0 {
			return nil, false, false
		}
		octet, err := strconv.ParseUint(string(text[:digits]), 16, 8)
		address, text, tooLarge = append(address, byte(octet)), text[digits:], tooLarge || err != nil
	}
	return address, tooLarge, len(text) == 0
}

// parseMacaddr8 takes six or eight pairs of digits, with one kind of separator after any of them.
func parseMacaddr8(text []byte) ([]byte, error) {
	var address []byte
	var separator byte
	for rest := trimSpace(text); len(rest) > 0; {
		if len(rest) < 2 || digitValue(rest[0])|digitValue(rest[1]) >= 16 || len(address) == 8 {
			return nil, errSyntax("macaddr8", text)
		}
		address, rest = append(address, digitValue(rest[0])<<4|digitValue(rest[1])), rest[2:]
		if len(rest) > 0 && (rest[0] == separator || separator == 0 && bytes.IndexByte([]byte(":-."), rest[0]) >= 0) {
			separator, rest = rest[0], rest[1:]
		}
	}
	if len(address) == 6 {
		return WidenMacaddr(address), nil
	} else if len(address) != 8 {
		return nil, errSyntax("macaddr8", text)
	}
	return address, nil
}
