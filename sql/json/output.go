package json

import "strings"

// AppendText appends v as jsonb prints it.
func (v Value) AppendText(dst []byte) []byte {
	switch v[0] {
	case tagNull:
		return append(dst, "null"...)
	case tagFalse:
		return append(dst, "false"...)
	case tagTrue:
		return append(dst, "true"...)
	case tagString:
		return AppendQuoted(dst, v.Content())
	case tagNumber:
		return append(dst, v.Content()...)
	}
	opener, closer := v.Kind().Brackets()
	dst = append(dst, opener)
	for i := range v.Len() {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if v[0] >= tagObject {
			dst = append(AppendQuoted(dst, v.Key(i)), ": "...)
		}
		dst = v.At(i).AppendText(dst)
	}
	return append(dst, closer)
}

// Brackets returns what opens and closes an Array or an Object.
func (k Kind) Brackets() (opener, closer byte) {
	if k == Object {
		return '{', '}'
	}
	return '[', ']'
}

// AppendQuoted appends text as a JSON string.
func AppendQuoted(dst, text []byte) []byte {
	const hexDigits = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		plain := skip(text, 0, isPlain)
		if dst = append(dst, text[:plain]...); plain == len(text) {
			return append(dst, '"')
		}
		c := text[plain]
		if escape := strings.IndexByte(escapedBytes, c); escape >= 0 {
			dst = append(dst, '\\', escapeLetters[escape])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		}
		text = text[plain+1:]
	}
}
