package mysql

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	wire "github.com/go-mysql-org/go-mysql/mysql"
	events "github.com/go-mysql-org/go-mysql/replication"
)

// maxJSONDepth is past MySQL's own limit.
const maxJSONDepth = 200

// appendJSON writes MySQL's binary JSON as text that gives the same jsonb as the server's own.
func appendJSON(text, data []byte) ([]byte, error) {
	if len(data) == 0 { // which a NOT NULL column gets in place of NULL
		return append(text, "null"...), nil
	}
	w := jsonWriter{text: text, values: len(data)}
	err := guard(func() error { // reading past the end panics
		w.value(data[0], data[1:len(data):len(data)], 0)
		return nil
	})
	return w.text, err
}

type jsonWriter struct {
	text []byte
	// values is how many more there can be, unless offsets overlap.
	values int
}

func (w *jsonWriter) value(kind byte, data []byte, depth int) {
	if w.values--; w.values < 0 || depth > maxJSONDepth {
		panic(errMalformed)
	}
	switch le := binary.LittleEndian; kind {
	case events.JSONB_SMALL_OBJECT, events.JSONB_SMALL_ARRAY:
		w.container(data, 2, kind == events.JSONB_SMALL_OBJECT, depth)
	case events.JSONB_LARGE_OBJECT, events.JSONB_LARGE_ARRAY:
		w.container(data, 4, kind == events.JSONB_LARGE_OBJECT, depth)
	case events.JSONB_LITERAL:
		w.text = append(w.text, []string{"null", "true", "false"}[data[0]]...)
	case events.JSONB_INT16:
		w.text = strconv.AppendInt(w.text, int64(int16(le.Uint16(data))), 10)
	case events.JSONB_INT32:
		w.text = strconv.AppendInt(w.text, int64(int32(le.Uint32(data))), 10)
	case events.JSONB_INT64:
		w.text = strconv.AppendInt(w.text, int64(le.Uint64(data)), 10)
	case events.JSONB_UINT16:
		w.text = strconv.AppendUint(w.text, uint64(le.Uint16(data)), 10)
	case events.JSONB_UINT32:
		w.text = strconv.AppendUint(w.text, uint64(le.Uint32(data)), 10)
	case events.JSONB_UINT64:
		w.text = strconv.AppendUint(w.text, le.Uint64(data), 10)
	case events.JSONB_DOUBLE:
		// MySQL writes a whole number with ".0" until it takes to exponents, and jsonb keeps that digit.
		if x := math.Float64frombits(le.Uint64(data)); x == math.Trunc(x) && math.Abs(x) < 1e15 {
			w.text = strconv.AppendFloat(w.text, x, 'f', 1, 64)
		} else {
			w.text = strconv.AppendFloat(w.text, x, 'e', -1, 64)
		}
	case events.JSONB_STRING:
		w.quote(counted(data))
	case events.JSONB_OPAQUE:
		w.opaque(data[0], counted(data[1:]))
	default:
		panic(errMalformed)
	}
}

// counted returns the bytes that follow their length.
func counted(data []byte) []byte {
	length, size := binary.Uvarint(data)
	return data[size:][:length:length]
}

// container takes a count, a size, an entry for each key and then for each value. Their numbers have width bytes.
func (w *jsonWriter) container(data []byte, width int, isObject bool, depth int) {
	number := func(at, size int) int { return int(wire.FixedLengthInt(data[at : at+size])) }
	count, keys, brackets := number(0, width), 2*width, "[]"
	entries := keys
	if isObject {
		entries, brackets = keys+count*(width+2), "{}"
	}
	w.text = append(w.text, brackets[0])
	for i := range count {
		if i > 0 {
			w.text = append(w.text, ',')
		}
		if key := keys + i*(width+2); isObject {
			w.quote(data[number(key, width):][:number(key+width, 2)])
			w.text = append(w.text, ':')
		}
		entry := entries + i*(width+1)
		kind, at := data[entry], entry+1
		isInline := kind == events.JSONB_LITERAL || kind == events.JSONB_INT16 || kind == events.JSONB_UINT16 || width == 4 && (kind == events.JSONB_INT32 || kind == events.JSONB_UINT32)
		if !isInline {
			at = number(at, width)
		}
		w.value(kind, data[at:], depth+1)
	}
	w.text = append(w.text, brackets[1])
}

func (w *jsonWriter) quote(text []byte) {
	w.text = append(w.text, '"')
	for _, b := range text {
		switch {
		case b < ' ':
			w.text = fmt.Appendf(w.text, `\u%04x`, b)
		case b == '"' || b == '\\':
			w.text = append(w.text, '\\', b)
		default:
			w.text = append(w.text, b)
		}
	}
	w.text = append(w.text, '"')
}

// opaque takes a value of one of SQL's types.
func (w *jsonWriter) opaque(kind byte, data []byte) {
	switch kind {
	case wire.MYSQL_TYPE_NEWDECIMAL:
		w.decimal(int(data[0]), int(data[1]), data[2:])
	case wire.MYSQL_TYPE_DATE, wire.MYSQL_TYPE_DATETIME, wire.MYSQL_TYPE_TIMESTAMP, wire.MYSQL_TYPE_TIME:
		w.temporal(kind, int64(binary.LittleEndian.Uint64(data)))
	case wire.MYSQL_TYPE_VAR_STRING:
		w.quote(data)
	default:
		const lineLength = 76
		encoded := base64.StdEncoding.EncodeToString(data)
		w.text = fmt.Appendf(w.text, `"base64:type%d:`, kind)
		for ; len(encoded) > lineLength; encoded = encoded[lineLength:] {
			w.text = append(w.text, encoded[:lineLength]+`\n`...)
		}
		w.text = append(w.text, encoded+`"`...)
	}
}

func (w *jsonWriter) temporal(kind byte, packed int64) {
	sign := ""
	if packed < 0 {
		sign, packed = "-", -packed
	}
	clock := func(hours int64) string {
		return fmt.Sprintf("%02d:%02d:%02d.%06d", hours, packed>>30&63, packed>>24&63, packed&(1<<24-1))
	}
	switch date := fmt.Sprintf("%04d-%02d-%02d", packed>>46/13, packed>>46%13, packed>>41&31); kind {
	case wire.MYSQL_TYPE_TIME:
		w.quote([]byte(sign + clock(packed>>36&1023)))
	case wire.MYSQL_TYPE_DATE:
		w.quote([]byte(date))
	default:
		w.quote([]byte(date + " " + clock(packed>>36&31)))
	}
}

// decimal takes groups of up to nine digits, counted from the point. A negative number has every bit inverted, and any has its first.
func (w *jsonWriter) decimal(precision, scale int, data []byte) {
	const groupDigits = 9
	digits, flipped, inverted := "", byte(0x80), byte(0)
	if data[0]&flipped == 0 {
		w.text, inverted = append(w.text, '-'), 0xff
	}
	group := func(count int) {
		var number uint32
		for range []int{0, 1, 1, 2, 2, 3, 3, 4, 4, 4}[count] {
			number, data, flipped = number<<8|uint32(data[0]^inverted^flipped), data[1:], 0
		}
		if count > 0 {
			digits += fmt.Sprintf("%0*d", count, number)
		}
	}
	group((precision - scale) % groupDigits)
	for range (precision-scale)/groupDigits + scale/groupDigits {
		group(groupDigits)
	}
	group(scale % groupDigits)
	point := len(digits) - scale
	whole := strings.TrimLeft(digits[:point], "0")
	if w.text = append(w.text, whole...); whole == "" {
		w.text = append(w.text, '0')
	}
	if scale > 0 {
		w.text = append(w.text, "."+digits[point:]...)
	}
}
