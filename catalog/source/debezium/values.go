package debezium

import (
	"cmp"
	"encoding/base64"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"pimento/catalog/source/document"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

const (
	// maxPrecision is that of a numeric column, and maxDecimalBytes holds the longest number.
	maxPrecision    = 1000
	maxDecimalBytes = 64 << 10
	maxBits         = 10 << 20
)

// decode rewrites a value of a schema, which may be nil, as SQL spells it. to is the type that it is meant for.
func (r *Reader) decode(v document.Value, f *field, to *types.Type) (document.Value, error) {
	if f == nil || v.Kind == document.Null {
		return v, nil
	} else if encoding, isTime := timeEncodings[f.encoding]; isTime && to.Category != types.CategoryNumeric {
		return encoding.decode(v, f)
	}
	switch {
	case f.encoding == "Decimal" || f.encoding == "VariableScaleDecimal":
		return r.decodeDecimal(v, f)
	case f.encoding == "Json" && v.Kind == document.String && to.Category != types.CategoryString:
		if parsed, err := document.ParseJSON([]byte(v.Text)); err == nil && parsed.Kind == document.Null {
			return document.JSONNull(), nil
		} else if err == nil || !f.isImplied {
			return parsed, err
		}
	case f.encoding == "Bits" && v.Kind != document.Bool:
		return decodeBits(v, f)
	case f.encoding == "Uuid" && v.Kind == document.Binary && len(v.Text) == len(uuid.UUID{}):
		return document.StringOf(uuid.UUID([]byte(v.Text)).String()), nil
	case f.kind == "bytes":
		data, err := bytesOf(v)
		return document.Value{Kind: document.Binary, Text: string(data)}, err
	case f.kind == "string" && to == types.Bytea:
		return v, errEvent("the event has a string, which may be hex or base64").WithHint("Set Debezium's binary.handling.mode to bytes, or declare the column as text.")
	case v.Kind == document.String && to == types.Numeric:
		return specialNumber(v), nil
	case v.Kind == document.Array || v.Kind == document.Object:
		return r.decodeItems(v, f, to)
	}
	return v, nil
}

func (r *Reader) decodeItems(v document.Value, f *field, to *types.Type) (_ document.Value, err error) {
	to, v.Items = cmp.Or(to.Element, types.JSONB), slices.Clone(v.Items)
	for i := range v.Items {
		item := f.items
		if f.kind == "struct" && v.Kind == document.Object {
			item = f.member(v.Keys[i])
		} else if f.kind == "map" && v.Kind == document.Array { // its keys are not strings, so it has pairs
			item = nil
		}
		if v.Items[i], err = r.decode(v.Items[i], item, to); err != nil {
			break
		}
	}
	return v, err
}

func bytesOf(v document.Value) ([]byte, error) {
	if v.Kind == document.Binary {
		return []byte(v.Text), nil
	} else if data, err := base64.StdEncoding.DecodeString(v.Text); err == nil && v.Kind == document.String {
		return data, nil
	}
	return nil, errEvent("%.40q is not base64", v.Text)
}

var specialNumbers = map[string]string{"NAN": "NaN", "POSITIVE_INFINITY": "Infinity", "NEGATIVE_INFINITY": "-Infinity"}

func specialNumber(v document.Value) document.Value {
	v.Text = cmp.Or(specialNumbers[v.Text], v.Text)
	return v
}

var numberForm = regexp.MustCompile(`^([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|NaN|-?Infinity)$`)

// decodeDecimal takes any of the modes, since a schema may be implied, and JsonConverter may write numbers in any case.
func (r *Reader) decodeDecimal(v document.Value, f *field) (document.Value, error) {
	switch {
	case v.Kind == document.Object:
		return scaled(member(v, "value"), member(v, "scale").Text)
	case v.Kind != document.String && v.Kind != document.Binary:
		return v, nil
	case !f.isImplied:
		return scaled(v, f.parameters[scaleKey])
	case f.encoding != "Decimal" || r.decimals == "string" || r.decimals == "double":
		return specialNumber(v), nil
	}
	precise, err := scaled(v, f.parameters[scaleKey])
	if r.decimals == "precise" {
		return precise, err
	} else if plain := specialNumber(v); !numberForm.MatchString(plain.Text) {
		return precise, err
	}
	precision, _ := strconv.Atoi(f.parameters[precisionKey]) // implied has written it
	if digits := strings.TrimLeft(strings.Replace(precise.Text, ".", "", 1), "-0"); err != nil || len(digits) > precision {
		return specialNumber(v), nil
	}
	return v, errEvent("%q may be that number, or the base64 of %s", v.Text, precise.Text).
		WithHint("Set %sdecimal_handling_mode to string or precise, as Debezium has it, or send a JSON number or the event's schema.", r.prefix)
}

// scaled reads a big-endian two's complement.
func scaled(unscaled document.Value, scaleText string) (document.Value, error) {
	data, err := bytesOf(unscaled)
	if err != nil {
		return unscaled, err
	}
	scale, err := strconv.ParseInt(scaleText, 10, 16)
	if err != nil || len(data) == 0 || len(data) > maxDecimalBytes {
		return unscaled, errEvent("a decimal of %d bytes with the scale %.20q is not valid", len(data), scaleText)
	}
	n, sign := new(big.Int).SetBytes(data), ""
	if data[0] >= 0x80 {
		n, sign = n.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))), n), "-"
	}
	digits, places := n.String(), int(scale)
	if places > 0 {
		digits = strings.Repeat("0", max(places+1-len(digits), 0)) + digits
		digits = digits[:len(digits)-places] + "." + digits[len(digits)-places:]
	} else if n.Sign() != 0 {
		digits += strings.Repeat("0", -places)
	}
	return document.NumberOf(sign + digits), nil
}

// decodeBits reads a little-endian number. One of no fixed length has lost its leading zeros.
func decodeBits(v document.Value, f *field) (document.Value, error) {
	data, err := bytesOf(v)
	slices.Reverse(data)
	digits := new(big.Int).SetBytes(data).Text(2)
	if length, _ := strconv.Atoi(f.parameters["length"]); length > maxBits && length != math.MaxInt32 {
		return v, pgerror.New(pgerror.DataException, "a string of %d bits is too long", length)
	} else if length <= maxBits {
		digits = strings.Repeat("0", max(length-len(digits), 0)) + digits
	}
	return document.StringOf(digits), err
}

// isPlaceholder reports whether a value stands for one that an update has not changed. Each type has its form of that.
func (r *Reader) isPlaceholder(v *document.Value) bool {
	text := r.placeholder
	switch v.Kind {
	case document.Binary:
		return v.Text == text
	case document.String:
		return v.Text == text || len(v.Text) == base64.StdEncoding.EncodedLen(len(text)) && v.Text == base64.StdEncoding.EncodeToString([]byte(text)) ||
			len(v.Text) == 2*len(text)+len(`{"":""}`) && v.Text == `{"`+text+`":"`+text+`"}`
	case document.Object:
		return len(v.Keys) == 1 && v.Keys[0] == text && v.Items[0].Text == text
	case document.Array:
		return len(v.Items) == 1 && (v.Items[0].Text == r.placeholderUUID || r.isPlaceholder(&v.Items[0])) ||
			len(v.Items) == len(text) && slices.EqualFunc(v.Items, []byte(text), func(item document.Value, b byte) bool { return item.Text == strconv.Itoa(int(int8(b))) })
	}
	return false
}
