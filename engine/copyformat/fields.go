package copyformat

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// field is one value of a record, with quotes and escapes removed.
type field struct {
	text []byte
	kind fieldKind
}

type fieldKind uint8

const (
	valueField fieldKind = iota
	nullField
	defaultField
)

// classify looks at a field as it was written.
func (o *Options) classify(raw []byte) fieldKind {
	switch {
	case string(raw) == o.null:
		return nullField
	case o.HasDefaultMarker && string(raw) == o.defaultMarker:
		return defaultField
	}
	return valueField
}

// splitFields counts the fields of a line, and keeps as many in p.fields as there are columns.
func (p *Parser) splitFields(line []byte) (count int, err error) {
	o := p.options
	special := byte('\\')
	if o.Format == CSV {
		special = o.quote
	}
	// Fields point into unescaped, so it must not move.
	p.unescaped = slices.Grow(p.unescaped[:0], len(line))
	fields := p.fields[:len(p.columns)]
	for start := 0; start <= len(line); count++ {
		var f field
		size := indexEither(line, start, o.delimiter, special) - start
		switch rest := line[start:]; {
		case size == len(rest) || rest[size] == o.delimiter:
			f = field{rest[:size], o.classify(rest[:size])}
		case o.Format == CSV:
			f, size, err = p.unquoteCSV(rest)
		default:
			f, size, err = p.unescapeText(rest)
		}
		if err != nil {
			return 0, err
		}
		if count < len(fields) {
			fields[count] = f
		}
		start += size + 1
	}
	p.fields = fields[:min(count, len(fields))]
	return count, nil
}

// indexEither returns the place of the first a or b in data from pos on, or the
// length of data. Most fields are too short to repay a call to bytes.IndexByte.
func indexEither(data []byte, pos int, a, b byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	as, bs := ones*uint64(a), ones*uint64(b)
	for ; pos+8 <= len(data); pos += 8 {
		word := binary.LittleEndian.Uint64(data[pos:])
		x, y := word^as, word^bs
		if zeros := ((x-ones)&^x | (y-ones)&^y) & highs; zeros != 0 {
			return pos + bits.TrailingZeros64(zeros)/8
		}
	}
	for pos < len(data) && data[pos] != a && data[pos] != b {
		pos++
	}
	return pos
}

// unquoteCSV reads the field at the start of data, which has a quote in it.
func (p *Parser) unquoteCSV(data []byte) (f field, size int, err error) {
	o, out, start := p.options, p.unescaped, len(p.unescaped)
	for {
		stop := indexEither(data, size, o.delimiter, o.quote)
		out = append(out, data[size:stop]...)
		if stop == len(data) || data[stop] == o.delimiter {
			p.unescaped = out
			return field{text: out[start:]}, stop, nil
		}
		for size = stop + 1; ; {
			if stop = indexEither(data, size, o.quote, o.escape); stop == len(data) {
				return f, 0, badFormat("unterminated CSV quoted field")
			}
			out, size = append(out, data[size:stop]...), stop+1
			if data[stop] == o.escape && size < len(data) && (data[size] == o.escape || data[size] == o.quote) {
				out, size = append(out, data[size]), size+1
			} else if data[stop] == o.quote {
				break
			} else {
				out = append(out, o.escape)
			}
		}
	}
}

// unescapeText reads the field at the start of data, which has a backslash in it.
func (p *Parser) unescapeText(data []byte) (f field, size int, err error) {
	o, out, start := p.options, p.unescaped, len(p.unescaped)
	recheck, rawEnd := false, 0
	for {
		rawEnd = indexEither(data, size, o.delimiter, '\\')
		out, size = append(out, data[size:rawEnd]...), rawEnd
		if size == len(data) || data[size] == o.delimiter {
			break
		}
		if size++; size == len(data) { // a backslash that ends the data is dropped
			break
		}
		c, length := unescapeByte(data[size:])
		out, size = append(out, c), size+length
		recheck = recheck || c == 0 || c >= 0x80
	}
	p.unescaped = out
	f = field{out[start:], o.classify(data[:rawEnd])}
	if recheck && f.kind == valueField {
		err = checkEncoding(f.text)
	}
	return f, size, err
}

// The letters that stand for control characters after a backslash.
const escapeLetters, escapedControls = "bfnrtv", "\b\f\n\r\t\v"

// unescapeByte reads what follows a backslash.
func unescapeByte(data []byte) (c byte, length int) {
	if value, n := leadingNumber(data, 8, 3); n > 0 {
		return value, n
	}
	if data[0] == 'x' {
		if value, n := leadingNumber(data[1:], 16, 2); n > 0 {
			return value, n + 1
		}
	}
	if i := bytes.IndexByte([]byte(escapeLetters), data[0]); i >= 0 {
		return escapedControls[i], 1
	}
	return data[0], 1
}

func leadingNumber(data []byte, base byte, maxDigits int) (value byte, digits int) {
	for _, c := range data[:min(maxDigits, len(data))] {
		digit := c - '0'
		if digit > 9 {
			digit = 10 + min((c|0x20)-'a', base)
		}
		if digit >= base {
			break
		}
		value, digits = value*base+digit, digits+1
	}
	return value, digits
}
