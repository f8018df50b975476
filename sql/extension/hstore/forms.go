package hstore

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf8"

	"pimento/sql/extension"
	"pimento/sql/json"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Type is hstore.
var Type = types.Extend(types.Type{OID: extension.HstoreOID, ArrayOID: extension.HstoreOID + 1, Name: "hstore", SQLName: "hstore", Size: -1,
	Category: types.CategoryUser, Kind: vector.Bytes, SortForm: appendSortForm,
	Codec: types.Codec{ParseText: parseText, ParseBinary: parseBinary, AppendText: appendText, AppendBinary: appendBinary}})

const spaces = " \t\n\r\f"

// parser reads the text form. Once it has failed, it is at the end.
type parser struct {
	text []byte
	at   int
	// words holds the keys and values so far, without their escapes.
	words []byte
	err   error
}

func (p *parser) more() bool { return p.at < len(p.text) }

func (p *parser) sees(set string) bool { return p.more() && strings.IndexByte(set, p.text[p.at]) >= 0 }

func (p *parser) skipSpaces() {
	for p.sees(spaces) {
		p.at++
	}
}

func (p *parser) fail() {
	if p.more() {
		_, size := utf8.DecodeRune(p.text[p.at:])
		p.err = pgerror.New(pgerror.SyntaxError, `syntax error in hstore, near "%s" at position %d`, string(p.text[p.at:][:size]), p.at)
	} else if p.err == nil {
		p.err = pgerror.New(pgerror.SyntaxError, "syntax error in hstore: unexpected end of string")
	}
	p.at = len(p.text)
}

func (p *parser) expect(token string) {
	if p.sees(token) {
		p.at++
	} else {
		p.fail()
	}
}

// word reads a string in quotes, or else at least one character and all up to one of enders.
func (p *parser) word(enders string) (word []byte, quoted bool) {
	if quoted = p.sees(`"`); quoted {
		p.at, enders = p.at+1, `"`
	} else if !p.more() {
		p.fail()
	}
	start := len(p.words)
	for p.more() && (!p.sees(enders) || !quoted && len(p.words) == start) {
		if p.sees(`\`) {
			if p.at++; !p.more() {
				p.fail()
				break
			}
		}
		p.words, p.at = append(p.words, p.text[p.at]), p.at+1
	}
	if quoted {
		p.expect(`"`)
	}
	return p.words[start:], quoted
}

func (p *parser) pair() pair {
	if p.sees("=") {
		p.fail()
	}
	key, _ := p.word(spaces + "=")
	p.skipSpaces()
	p.expect("=")
	p.expect(">")
	p.skipSpaces()
	value, quoted := p.word(spaces + ",")
	if !quoted && bytes.EqualFold(value, []byte("null")) {
		return pair{key: key, isNull: true}
	}
	return pair{key: key, value: value}
}

func parseText(_ *types.Env, text []byte, _ int32, out *vector.Vector) error {
	var list pairList
	p := parser{text: text, words: make([]byte, 0, len(text))}
	for p.skipSpaces(); p.more(); p.skipSpaces() {
		list.add(p.pair())
		if p.skipSpaces(); p.more() {
			p.expect(",")
		}
	}
	if p.err != nil {
		return p.err
	}
	return list.push(out)
}

func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func appendText(_ *types.Env, dst []byte, v *vector.Vector, row int) []byte {
	separator := ""
	for p := range pairsOf(v.Bytes(row)) {
		if dst, separator = append(appendQuoted(append(dst, separator...), p.key), "=>"...), ", "; p.isNull {
			dst = append(dst, "NULL"...)
		} else {
			dst = appendQuoted(dst, p.value)
		}
	}
	return dst
}

// nullLength stands for NULL in the binary form, which is a count and then each string after its length.
const nullLength = math.MaxUint32

func appendBinary(_ *types.Env, dst []byte, v *vector.Vector, row int) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(count(v.Bytes(row))))
	for p := range pairsOf(v.Bytes(row)) {
		if dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(p.key))), p.key...); p.isNull {
			dst = binary.BigEndian.AppendUint32(dst, nullLength)
		} else {
			dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(p.value))), p.value...)
		}
	}
	return dst
}

func parseBinary(_ *types.Env, data []byte, _ int32, out *vector.Vector) (err error) {
	take := func(size int) (taken []byte) {
		if err == nil && size > len(data) {
			err = pgerror.New(pgerror.ProtocolViolation, "insufficient data left in message")
		} else if err == nil {
			taken, data = data[:size], data[size:]
		}
		return taken
	}
	number := func() int {
		if word := take(4); err == nil {
			return int(int32(binary.BigEndian.Uint32(word)))
		}
		return 0
	}
	text := func() (text []byte, isNull bool) {
		length := number()
		if text = take(max(length, 0)); err == nil {
			err = types.CheckText(text)
		}
		return text, length < 0
	}
	var list pairList
	pairs := number()
	for i := 0; i < pairs && err == nil; i++ {
		key, isNull := text()
		if isNull {
			return errNullKey()
		}
		value, isNull := text()
		list.add(pair{key, value, isNull})
	}
	if err != nil {
		return err
	} else if pairs < 0 || len(data) > 0 {
		return pgerror.New(pgerror.InvalidBinaryRepresentation, "incorrect binary data format")
	}
	return list.push(out)
}

// AppendJSON appends a value as an object. If loose, what looks like a boolean or a number becomes one.
func AppendJSON(dst, data []byte, loose bool) []byte {
	dst = append(dst, '{')
	separator := ""
	for p := range pairsOf(data) {
		switch dst, separator = append(json.AppendQuoted(append(dst, separator...), p.key), ": "...), ", "; {
		case p.isNull:
			dst = append(dst, "null"...)
		case loose && string(p.value) == "t":
			dst = append(dst, "true"...)
		case loose && string(p.value) == "f":
			dst = append(dst, "false"...)
		case loose && json.IsNumber(p.value):
			dst = append(dst, p.value...)
		default:
			dst = json.AppendQuoted(dst, p.value)
		}
	}
	return append(dst, '}')
}
