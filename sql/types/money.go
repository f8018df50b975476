package types

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// Money counts cents. Its text form is that of the C locale.
var Money = register(Type{OID: 790, ArrayOID: 791, Name: "money", SQLName: "money", Size: 8,
	Category: CategoryNumeric, Kind: vector.Int64, Codec: moneyCodec})

var moneyCodec = Codec{
	ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
		cents, err := parseMoney(text)
		if err == nil {
			vector.Push(out, cents)
		}
		return err
	},
	ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
		if len(data) != 8 {
			return errBinarySize(data, 8)
		}
		vector.Push(out, binary.BigEndian.Uint64(data))
		return nil
	},
	AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		cents := vector.Values[uint64](v)[row&v.Mask()]
		if int64(cents) < 0 {
			dst, cents = append(dst, '-'), -cents
		}
		var buffer [20]byte
		dst = append(dst, '$')
		whole := strconv.AppendUint(buffer[:0], cents/100, 10)
		for i, digit := range whole {
			if i > 0 && (len(whole)-i)%3 == 0 {
				dst = append(dst, ',')
			}
			dst = append(dst, digit)
		}
		return append(dst, '.', '0'+byte(cents/10%10), '0'+byte(cents%10))
	},
	AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		return binary.BigEndian.AppendUint64(dst, vector.Values[uint64](v)[row&v.Mask()])
	},
}

// parseMoney takes a currency sign on either side of the number, and a minus sign or parentheses.
func parseMoney(text []byte) (int64, error) {
	skipCurrency := func(text []byte) []byte { return trimSpace(bytes.TrimPrefix(trimSpace(text), []byte("$"))) }
	rest := skipCurrency(text)
	negative := len(rest) > 0 && (rest[0] == '-' || rest[0] == '(')
	if negative || len(rest) > 0 && rest[0] == '+' {
		rest = rest[1:]
	}
	cents, rest := scanCents(skipCurrency(rest))
	for _, c := range rest {
		if negative = negative || c == '-'; !isSpace(c) && bytes.IndexByte([]byte(")-+$"), c) < 0 {
			return 0, errSyntax("money", text)
		}
	}
	if negative && cents <= 1<<63 {
		return int64(-cents), nil
	} else if cents <= math.MaxInt64 {
		return int64(cents), nil
	}
	return 0, pgerror.New(pgerror.NumericValueOutOfRange, `value "%s" is out of range for type money`, string(text))
}

// scanCents reads and rounds an amount. One that is out of range stays so.
func scanCents(text []byte) (cents uint64, rest []byte) {
	const tooLarge = 1<<63/10 + 1
	decimals, seenPoint := 0, false
	for ; len(text) > 0; text = text[1:] {
		if c := text[0]; c-'0' <= 9 && decimals < 2 {
			if cents = min(cents, tooLarge)*10 + uint64(c-'0'); seenPoint {
				decimals++
			}
		} else if c == '.' && !seenPoint {
			seenPoint = true
		} else if c != ',' {
			break
		}
	}
	if len(text) > 0 && text[0] >= '5' && text[0] <= '9' {
		cents++
	}
	for ; decimals < 2; decimals++ {
		cents = min(cents, tooLarge) * 10
	}
	return cents, bytes.TrimLeft(text, "0123456789")
}
