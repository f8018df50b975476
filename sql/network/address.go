// Package network is the values of inet and cidr, and their text forms.
package network

import (
	"bytes"
	"math/bits"
)

// Address is an IPv4 or IPv6 host, with the length of its network's mask.
type Address struct {
	// Octets has Size bytes in use, which is 4 or 16.
	Octets     [16]byte
	Size, Bits int
}

// Decode reads what Append wrote.
func Decode(stored []byte) Address {
	a := Address{Size: int(stored[0])}
	a.Bits = int(stored[1+a.Size])
	copy(a.Octets[:], stored[2+a.Size:])
	return a
}

// Append appends the form that a vector holds: the size, the network, the length
// of the mask and the host. Forms compare as bytes the way addresses do in SQL.
func (a Address) Append(dst []byte) []byte {
	network := a.Network()
	dst = append(append(dst, byte(a.Size)), network.Bytes()...)
	return append(append(dst, byte(a.Bits)), a.Bytes()...)
}

// Bytes returns the octets in use.
func (a *Address) Bytes() []byte { return a.Octets[:a.Size] }

// MaxBits returns the length of the mask of a single host.
func (a Address) MaxBits() int { return 8 * a.Size }

// Host returns the address as a single host.
func (a Address) Host() Address {
	a.Bits = a.MaxBits()
	return a
}

// MapOctets replaces each octet by a function of it and of its part of the mask.
func (a Address) MapOctets(f func(octet, mask byte) byte) Address {
	for i := range a.Size {
		a.Octets[i] = f(a.Octets[i], ^byte(0xFF>>min(max(a.Bits-8*i, 0), 8)))
	}
	return a
}

// Network returns the address without the bits to the right of its mask.
func (a Address) Network() Address {
	for i := a.Bits / 8; i < a.Size; i++ {
		a.Octets[i] &^= 0xFF >> max(a.Bits-8*i, 0)
	}
	return a
}

// CommonBits counts the leading bits that two addresses of one size share, within both masks.
func (a Address) CommonBits(b Address) int {
	limit := min(a.Bits, b.Bits)
	for i := range a.Size {
		if differing := a.Octets[i] ^ b.Octets[i]; differing != 0 {
			return min(limit, 8*i+bits.LeadingZeros8(differing))
		}
	}
	return limit
}

// Overlaps reports whether one of the networks contains the other.
func (a Address) Overlaps(b Address) bool {
	return a.Size == b.Size && a.CommonBits(b) == min(a.Bits, b.Bits)
}

// Parse reads an inet, or a cidr whose host bits are still to be checked.
func Parse(text []byte, isCIDR bool) (a Address, ok bool) {
	host, mask, hasMask := bytes.Cut(text, []byte("/"))
	if bytes.IndexByte(text, ':') >= 0 {
		a, ok = parseV6(host)
		if a.Bits = a.MaxBits(); hasMask && ok {
			a.Bits, ok = parseNumber(mask, a.MaxBits(), false)
		}
		return a, ok
	}
	a.Size = 4
	octets, ok := parseV4(host, a.Bytes(), isCIDR)
	switch {
	case !ok:
	case hasMask:
		a.Bits, ok = parseNumber(mask, a.MaxBits(), true)
		ok = ok && (isCIDR || a.Bits/8 <= octets)
	case isCIDR:
		a.Bits = classfulBits(a.Octets[0], octets)
	default:
		a.Bits, ok = a.MaxBits(), octets == a.Size
	}
	return a, ok
}
