package types

import (
	"bytes"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// PostgreSQL's limits on strings.
const (
	// MaxNameBytes is the length at which a name is cut.
	MaxNameBytes = 63
	// MaxValueBytes is the size of the longest string that a function may build.
	MaxValueBytes     = 1<<30 - 5
	maxDeclaredLength = 10 << 20
)

var (
	textCodec = stringCodec(func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
		out.PushBytes(text)
		return nil
	})
	nameCodec = stringCodec(func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
		out.PushBytes(ClipName(text))
		return nil
	})
	varcharCodec = boundedStringCodec("varchar", "character varying", PushVarchar)
	bpcharCodec  = boundedStringCodec("char", "character", PushBpchar)
)

func stringCodec(parse func(*Env, []byte, int32, *vector.Vector) error) Codec {
	return Codec{
		ParseText: parse,
		ParseBinary: func(env *Env, data []byte, mod int32, out *vector.Vector) error {
			if err := CheckText(data); err != nil {
				return err
			}
			return parse(env, data, mod, out)
		},
		AppendText:   appendBytes,
		AppendBinary: appendBytes,
	}
}

func boundedStringCodec(name, sqlName string, push func(*vector.Vector, []byte, int32, bool) error) Codec {
	codec := stringCodec(func(_ *Env, text []byte, mod int32, out *vector.Vector) error { return push(out, text, mod, false) })
	codec.ParseMod = func(args []int32) (int32, error) {
		switch {
		case len(args) != 1:
			return 0, pgerror.New(pgerror.InvalidParameterValue, "invalid type modifier")
		case args[0] < 1:
			return 0, pgerror.New(pgerror.InvalidParameterValue, "length for type %s must be at least 1", name)
		case args[0] > maxDeclaredLength:
			return 0, pgerror.New(pgerror.InvalidParameterValue, "length for type %s cannot exceed %d", name, maxDeclaredLength)
		}
		return args[0] + varHeader, nil
	}
	codec.FormatMod = func(mod int32) string { return fmt.Sprintf("%s(%d)", sqlName, mod-varHeader) }
	return codec
}

func appendBytes(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
	return append(dst, v.Bytes(row)...)
}

// CheckText fails unless text is valid UTF-8 without zero bytes.
func CheckText(text []byte) error {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRune(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		text = text[size:]
	}
	announced := bits.LeadingZeros8(^text[0])
	if announced < 2 || announced > utf8.UTFMax {
		announced = 1
	}
	var shown []string
	for _, c := range text[:min(announced, len(text))] {
		shown = append(shown, fmt.Sprintf("0x%02x", c))
	}
	return pgerror.New(pgerror.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": %s`, strings.Join(shown, " "))
}

// ClipName cuts text to the length of a name, between characters.
func ClipName(text []byte) []byte {
	if len(text) <= MaxNameBytes {
		return text
	}
	end := MaxNameBytes
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// PushVarchar appends text as a varchar with a modifier. Only an explicit cast
// may cut off anything but spaces.
func PushVarchar(out *vector.Vector, text []byte, mod int32, explicit bool) error {
	if length := int(mod - varHeader); length >= 0 && len(text) > length {
		end := CharOffset(text, length)
		if !explicit && len(bytes.TrimRight(text, " ")) > end {
			return pgerror.New(pgerror.StringDataRightTruncation, "value too long for type character varying(%d)", length)
		}
		text = text[:end]
	}
	out.PushBytes(text)
	return nil
}

// PushBpchar is PushVarchar for char(n), which also pads.
func PushBpchar(out *vector.Vector, text []byte, mod int32, explicit bool) error {
	length := int(mod - varHeader)
	switch missing := length - CharCount(text); {
	case length < 0 || missing == 0:
	case missing > 0:
		var buffer [256]byte
		padded := append(buffer[:0], text...)
		for ; missing > 0; missing -= len(blanks) {
			padded = append(padded, blanks[:min(missing, len(blanks))]...)
		}
		text = padded
	default:
		end := CharOffset(text, length)
		if !explicit && len(bytes.TrimRight(text, " ")) > end {
			return pgerror.New(pgerror.StringDataRightTruncation, "value too long for type character(%d)", length)
		}
		text = text[:end]
	}
	out.PushBytes(text)
	return nil
}

const blanks = "                                                                "
