package mysql

import (
	"context"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// valueReader gives the log's values the text that a query would, so that one conversion serves both.
// What only the server can know, such as its time zones and its tables of characters, it asks.
type valueReader struct {
	pool   *pool
	layout *layout
	text   []byte
	// answers has those that are worth keeping, by their expressions. There are at most some for each day and byte.
	answers    map[string]string
	characters map[character]string
}

type character struct {
	charset string
	code    byte
}

func newValueReader(p *pool, l *layout) valueReader {
	return valueReader{pool: p, layout: l, answers: map[string]string{}, characters: map[character]string{}}
}

// push takes a value as the library has decoded it.
func (r *valueReader) push(ctx context.Context, c *column, value any, out *vector.Vector) (err error) {
	text := r.text[:0]
	switch value := value.(type) {
	case nil:
		out.PushNull()
		return nil
	case int8:
		text = c.appendInteger(text, int64(value), 8)
	case int16:
		text = c.appendInteger(text, int64(value), 16)
	case int32:
		if strings.HasPrefix(c.declared, "mediumint") {
			text = c.appendInteger(text, int64(value), 24)
		} else {
			text = c.appendInteger(text, int64(value), 32)
		}
	case int64:
		if c.family == labelFamily {
			text, err = r.appendLabels(text, c, uint64(value))
		} else {
			text = c.appendInteger(text, value, 64)
		}
	case int: // a year
		text = strconv.AppendInt(text, int64(value), 10)
	case float32:
		text = strconv.AppendFloat(text, float64(value), 'g', -1, 64)
	case float64:
		text = strconv.AppendFloat(text, value, 'g', -1, 64)
	case string:
		text, err = r.appendString(ctx, text, c, value)
	case []byte:
		text, err = r.appendString(ctx, text, c, string(value))
	default:
		err = errMalformed
	}
	if r.text = text; err != nil {
		return err
	}
	return c.push(text, out)
}

func (c *column) appendInteger(text []byte, value int64, bits int) []byte {
	if c.family == bitFamily || strings.Contains(c.declared, " unsigned") {
		return strconv.AppendUint(text, uint64(value)<<(64-bits)>>(64-bits), 10)
	}
	return strconv.AppendInt(text, value, 10)
}

func (r *valueReader) appendLabels(text []byte, c *column, number uint64) ([]byte, error) {
	labels := r.layout.labels[c]
	if c.isEnum && number > uint64(len(labels)) || !c.isEnum && number>>len(labels) != 0 {
		return nil, pgerror.New(pgerror.DataException, `column "%s" has no label for the number %d`, c.remoteName, number)
	} else if c.isEnum && number > 0 { // 0 is the empty text that stands for a wrong one
		return append(text, labels[number-1]...), nil
	}
	for ; number != 0; number, labels = number>>1, labels[1:] {
		if number&1 != 0 {
			if len(text) > 0 {
				text = append(text, ',')
			}
			text = append(text, labels[0]...)
		}
	}
	return text, nil
}

func (r *valueReader) appendString(ctx context.Context, text []byte, c *column, value string) ([]byte, error) {
	switch c.family {
	case textFamily:
		return r.appendCharacters(ctx, text, c.charset(), value)
	case timestampFamily:
		return r.appendTimestamp(ctx, text, c, value)
	case jsonFamily:
		return appendJSON(text, []byte(value))
	case spatialFamily:
		shape, err := r.ask(ctx, fmt.Sprintf("ST_AsText(x'%x')", value))
		return append(text, shape...), err
	case binaryFamily:
		if text = append(text, value...); strings.HasPrefix(c.declared, "binary") { // the log leaves out the padding
			text = append(text, make([]byte, max(c.length-len(value), 0))...)
		}
		return text, nil
	case unknownFamily:
		return nil, pgerror.Unsupported(`following the column "%s" of the type %s`, c.remoteName, c.declared).WithHint("Leave it out with refresh_sql.")
	default:
		return append(text, value...), nil
	}
}

func (r *valueReader) ask(ctx context.Context, expression string) (answer string, err error) {
	err = r.pool.use(ctx, func(s *session) error {
		row, err := s.row(ctx, "SELECT "+expression, 1)
		if err == nil {
			answer = row[0]
		}
		return err
	})
	return answer, err
}

func (r *valueReader) askOnce(ctx context.Context, expression string) (answer string, err error) {
	answer, isKnown := r.answers[expression]
	if !isKnown {
		if answer, err = r.ask(ctx, expression); err == nil {
			r.answers[expression] = answer
		}
	}
	return answer, err
}

func (r *valueReader) appendCharacters(ctx context.Context, text []byte, charset, value string) ([]byte, error) {
	switch charset {
	case "utf8mb4", "utf8mb3", "utf8":
		return append(text, value...), nil
	case "ucs2", "utf16":
		return appendUTF16(text, []byte(value), binary.BigEndian)
	case "utf16le":
		return appendUTF16(text, []byte(value), binary.LittleEndian)
	case "swe7": // the one other that does not extend ASCII
	case "utf32":
		for data := []byte(value); len(data) >= 4; data = data[4:] {
			if text = utf8.AppendRune(text, rune(binary.BigEndian.Uint32(data))); !utf8.ValidRune(rune(binary.BigEndian.Uint32(data))) {
				return nil, errSurrogate
			}
		}
		return text, nil
	default:
		if isASCII(value) {
			return append(text, value...), nil
		}
	}
	converted := func(value string) (string, error) {
		return r.ask(ctx, fmt.Sprintf("CONVERT(_%s x'%x' USING utf8mb4)", charset, value))
	}
	width, err := r.askOnce(ctx, "MAXLEN FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME = "+quoteText(charset))
	if err != nil {
		return nil, err
	} else if width != "1" {
		whole, err := converted(value)
		return append(text, whole...), err
	}
	for i := range len(value) {
		key := character{charset, value[i]}
		one, isKnown := r.characters[key]
		if !isKnown {
			if one, err = converted(value[i : i+1]); err != nil {
				return nil, err
			}
			r.characters[key] = one
		}
		text = append(text, one...)
	}
	return text, nil
}

var errSurrogate = pgerror.New(pgerror.CharacterNotInRepertoire, "text cannot hold half a surrogate pair")

func appendUTF16(text, data []byte, order binary.ByteOrder) ([]byte, error) {
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if data = data[2:]; len(data) < 2 {
				return nil, errSurrogate
			} else if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return nil, errSurrogate
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}

// appendTimestamp moves one from UTC to the session's zone.
func (r *valueReader) appendTimestamp(ctx context.Context, text []byte, c *column, value string) ([]byte, error) {
	if r.pool.config.timeZone == "+00:00" || strings.HasPrefix(value, "0000") {
		return append(text, value...), nil
	}
	instant, err := time.Parse(time.DateTime, value)
	if err != nil {
		return nil, errMalformed
	}
	const day = int64(24 * time.Hour / time.Second)
	offsetAt := func(seconds int64) string {
		return fmt.Sprintf("TIMESTAMPDIFF(SECOND, '1970-01-01', FROM_UNIXTIME(%d)) - %[1]d", seconds)
	}
	midnight := day // any will do for a fixed offset
	if c.clockRepeats {
		midnight = instant.Unix() / day * day
	}
	offset, err := r.askOnce(ctx, fmt.Sprintf("IF(%s = %s, %[1]s, NULL)", offsetAt(midnight), offsetAt(midnight+day)))
	if err == nil && offset == "" { // the clocks change on that day
		offset, err = r.ask(ctx, offsetAt(instant.Unix()))
	}
	if err != nil {
		return nil, err
	}
	seconds, err := strconv.Atoi(offset)
	return instant.Add(time.Duration(seconds)*time.Second).AppendFormat(text, "2006-01-02 15:04:05.999999"), err
}
