package network

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"strconv"
)

func parseNumber(text []byte, limit int, allowLeadingZero bool) (n int, ok bool) {
	for _, c := range text {
		if n = 10*n + int(c-'0'); c-'0' > 9 || n > limit {
			return 0, false
		}
	}
	return n, len(text) == 1 || len(text) > 1 && (allowLeadingZero || text[0] != '0')
}

// parseV4 reads up to four octets and counts them. A network may be in hexadecimal, and a host may end in a dot.
func parseV4(text, octets []byte, isCIDR bool) (count int, ok bool) {
	if isCIDR && len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		digits := append(bytes.Clone(text[2:]), "0"[:len(text)%2]...)
		if len(digits) > 2*len(octets) {
			return 0, false
		}
		count, err := hex.Decode(octets, digits)
		return count, err == nil
	}
	if !isCIDR {
		text = bytes.TrimSuffix(text, []byte("."))
	}
	for part := range bytes.SplitSeq(text, []byte(".")) {
		n, ok := parseNumber(part, 255, true)
		if !ok || count == len(octets) {
			return 0, false
		}
		octets[count] = byte(n)
		count++
	}
	return count, true
}

// classfulBits returns the mask of a network that gives none: that of its class, or as long as its octets.
func classfulBits(first byte, octets int) int {
	class := 8
	switch {
	case first >= 240:
		class = 32
	case first == 224 && octets == 1:
		return 4
	case first >= 224:
	case first >= 192:
		class = 24
	case first >= 128:
		class = 16
	}
	return max(class, 8*octets)
}

func parseV6(text []byte) (a Address, ok bool) {
	a.Size = 16
	before, after, elided := bytes.Cut(text, []byte("::"))
	var buffers [2][16]byte
	head, headOK := parseGroups(buffers[0][:0], before, !elided)
	tail, tailOK := parseGroups(buffers[1][:0], after, true)
	if given := len(head) + len(tail); !headOK || !tailOK || given > a.Size || elided == (given == a.Size) {
		return a, false
	}
	copy(a.Octets[:], head)
	copy(a.Octets[a.Size-len(tail):], tail)
	return a, true
}

// parseGroups reads groups of hexadecimal digits between colons. At the end of an address, the last may be IPv4.
func parseGroups(dst, text []byte, atEnd bool) (_ []byte, ok bool) {
	for more := len(text) > 0; more && len(dst) <= 16; {
		var group []byte
		if group, text, more = bytes.Cut(text, []byte(":")); !more && atEnd && bytes.IndexByte(group, '.') >= 0 {
			return parseEmbeddedV4(dst, group)
		}
		n, err := strconv.ParseUint(string(group), 16, 16)
		if err != nil || len(group) > 4 {
			return nil, false
		}
		dst = binary.BigEndian.AppendUint16(dst, uint16(n))
	}
	return dst, true
}

func parseEmbeddedV4(dst, text []byte) (_ []byte, ok bool) {
	var octets [4]byte
	count := 0
	for part := range bytes.SplitSeq(text, []byte(".")) {
		n, ok := parseNumber(part, 255, false)
		if !ok || count == len(octets) {
			return nil, false
		}
		octets[count] = byte(n)
		count++
	}
	return append(dst, octets[:]...), true
}

// AppendText appends the host, and the mask if asked to or if it is not a single host's.
func (a Address) AppendText(dst []byte, alwaysMask bool) []byte {
	if a.Size == 4 {
		dst = appendDotted(dst, a.Bytes())
	} else {
		dst = a.appendV6(dst)
	}
	if alwaysMask || a.Bits != a.MaxBits() {
		return a.appendMask(dst)
	}
	return dst
}

func (a Address) appendMask(dst []byte) []byte {
	return strconv.AppendInt(append(dst, '/'), int64(a.Bits), 10)
}

func appendDotted(dst, octets []byte) []byte {
	for i, octet := range octets {
		if i > 0 {
			dst = append(dst, '.')
		}
		dst = strconv.AppendInt(dst, int64(octet), 10)
	}
	return dst
}

func (a *Address) group(i int) uint64 { return uint64(binary.BigEndian.Uint16(a.Octets[2*i:])) }

// longestZeros finds the first of the longest runs of zeros among the first groups.
func (a *Address) longestZeros(groups int) (start, length int) {
	for i, run := 0, 0; i < groups; i++ {
		if run++; a.group(i) != 0 {
			run = 0
		} else if run > length {
			start, length = i+1-run, run
		}
	}
	return start, length
}

func (a Address) appendV6(dst []byte) []byte {
	start, zeros := a.longestZeros(8)
	if zeros < 2 {
		zeros = 0
	}
	embedsV4 := start == 0 && (zeros == 6 || zeros == 5 && a.group(5) == 0xFFFF)
	for i := 0; i < 8; i++ {
		if zeros > 0 && i == start {
			dst, i = append(dst, "::"...), i+zeros-1
			continue
		} else if i > 0 && (zeros == 0 || i != start+zeros) {
			dst = append(dst, ':')
		}
		if i == 6 && embedsV4 {
			return appendDotted(dst, a.Octets[12:])
		}
		dst = strconv.AppendUint(dst, a.group(i), 16)
	}
	return dst
}

// AppendAbbreviated appends a network without the octets or groups that its mask leaves out.
func (a Address) AppendAbbreviated(dst []byte) []byte {
	if a.Size == 4 {
		return a.appendMask(appendDotted(dst, a.Octets[:max((a.Bits+7)/8, 1)]))
	} else if a.Bits == 0 {
		return a.appendMask(append(dst, "::"...))
	}
	groups := max((a.Bits+15)/16, 2)
	start, zeros := a.longestZeros(groups)
	embedsV4 := zeros != groups && start == 0 &&
		(zeros == 6 || zeros == 5 && a.group(5) == 0xFFFF || zeros == 7 && a.Octets[14] != 0 && a.Octets[15] != 1)
	first := len(dst)
	for i := range groups {
		switch {
		case i >= start && i < start+zeros:
			if i == start {
				dst = append(dst, ':')
			}
			if i == groups-1 {
				dst = append(dst, ':')
			}
		case embedsV4 && i > 5:
			end := 2*i + 2
			if i == 7 && a.Bits <= 120 {
				end--
			}
			dst = appendDotted(append(dst, ":."[i-6]), a.Octets[2*i:end])
		default:
			if len(dst) > first {
				dst = append(dst, ':')
			}
			dst = strconv.AppendUint(dst, a.group(i), 16)
		}
	}
	return a.appendMask(dst)
}
