package types

import (
	"unsafe"

	"pimento/sql/pgerror"
)

// varHeader is what PostgreSQL adds to the modifiers of variable-length types.
const varHeader = 4

func errSyntax(typeName string, text []byte) error {
	return pgerror.New(pgerror.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, typeName, string(text))
}

// errBinarySize reports a binary form that does not have the wanted size.
func errBinarySize(data []byte, want int) error {
	if len(data) < want {
		return pgerror.New(pgerror.ProtocolViolation, "insufficient data left in message")
	}
	return pgerror.New(pgerror.InvalidBinaryRepresentation, "incorrect binary data format")
}

func errBinary(format string, args ...any) error {
	return pgerror.New(pgerror.InvalidBinaryRepresentation, format, args...)
}

func isSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

func trimSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isSpace(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// digitValue returns the value of a hexadecimal digit, or 16 for any other byte.
func digitValue(c byte) byte {
	switch {
	case c-'0' <= 9:
		return c - '0'
	case (c|0x20)-'a' <= 'f'-'a':
		return (c | 0x20) - 'a' + 10
	}
	return 16
}

// borrowString returns text as a string that must not outlive it.
func borrowString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
