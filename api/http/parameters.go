package http

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	sqljson "pimento/sql/json"
	"pimento/sql/parse"
	"pimento/sql/types"
)

const (
	maxParameters      = 1<<16 - 1
	maxArrayDimensions = 6
)

// bind reads the member "parameters", which is valid JSON or missing.
func (st *statement) bind(parameters json.RawMessage) (err error) {
	var values []json.RawMessage
	switch {
	case len(parameters) == 0 || parameters[0] == 'n':
	case parameters[0] == '[':
		err = json.Unmarshal(parameters, &values)
	case parameters[0] == '{':
		var named map[string]json.RawMessage
		if err = json.Unmarshal(parameters, &named); err == nil {
			st.sql, values, err = numberParameters(st.written, named)
		}
	default:
		err = badRequest(`"parameters" must be an array for $1, $2 and so on, or an object for :name`)
	}
	if err != nil {
		return err
	} else if len(values) > maxParameters {
		return badRequest("a statement may have at most %d parameters", maxParameters)
	}
	st.params, st.paramOIDs = make([][]byte, len(values)), make([]uint32, len(values))
	for i, value := range values {
		if st.params[i], st.paramOIDs[i], err = readParameter(value); err != nil {
			return badRequest("invalid parameter %d: %v", i+1, err)
		}
	}
	return nil
}

// readParameter types a value as SQL types a constant. An OID of 0 leaves the type to the statement.
func readParameter(value json.RawMessage) (text []byte, oid uint32, err error) {
	switch value[0] {
	case 'n':
		return nil, 0, nil
	case '"':
		text, err = unquote(value)
		return text, 0, err
	case '[', '{':
		return value, 0, nil
	case 't', 'f':
		return value, types.Bool.OID, nil
	}
	switch n, err := strconv.ParseInt(string(value), 10, 64); {
	case err != nil:
		return value, types.Numeric.OID, nil
	case n != int64(int32(n)):
		return value, types.Int8.OID, nil
	}
	return value, types.Int4.OID, nil
}

// unquote reads a JSON string, and never returns nil for it. Unlike encoding/json, it refuses half of a surrogate pair.
func unquote(quoted []byte) ([]byte, error) {
	var text string
	if err := json.Unmarshal(quoted, &text); err != nil {
		return nil, err
	}
	if strings.ContainsRune(text, '\uFFFD') {
		if _, err := new(sqljson.Builder).FromText(quoted); err != nil {
			return nil, err
		}
	}
	return append([]byte{}, text...), nil
}

// adaptParameter turns a JSON array into a SQL one where the statement wants that.
func adaptParameter(t *types.Type, text []byte) []byte {
	if t.Base().Element == nil || !bytes.HasPrefix(text, []byte{'['}) {
		return text
	}
	if array, ok := appendArray(nil, t.Base().Element.Base(), text, 1); ok {
		return array
	}
	return text // the type's own parser reads it, or says what is wrong
}

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func appendArray(dst []byte, elementType *types.Type, array []byte, dimension int) (_ []byte, ok bool) {
	var elements []json.RawMessage
	if dimension > maxArrayDimensions || json.Unmarshal(array, &elements) != nil {
		return nil, false
	}
	holdsJSON := elementType == types.JSON || elementType == types.JSONB
	dst = append(dst, '{')
	for i, element := range elements {
		if i > 0 {
			dst = append(dst, ',')
		}
		text, _, err := readParameter(element)
		switch {
		case err != nil:
			return nil, false
		case text == nil:
			dst = append(dst, "NULL"...)
		case holdsJSON:
			text = element
			fallthrough
		case element[0] != '[':
			dst = append(append(append(dst, '"'), arrayEscapes.Replace(string(text))...), '"')
		default:
			if dst, ok = appendArray(dst, elementType, element, dimension+1); !ok {
				return nil, false
			}
		}
	}
	return append(dst, '}'), true
}

// nesting is what a bracket or a parenthesis has opened.
type nesting uint8

const (
	parentheses nesting = iota
	subscript
	arrayConstructor
)

// numberParameters replaces each :name by $N, and returns the values in that order.
func numberParameters(sql string, named map[string]json.RawMessage) (string, []json.RawMessage, error) {
	var (
		rewritten strings.Builder
		copied    int
		values    []json.RawMessage
		numbers   = map[string]int{}
		open      = []nesting{parentheses}
		// before is the token that precedes previous.
		before, previous parse.Token
	)
	for token := range parse.EachToken(sql) {
		switch inside := open[len(open)-1]; {
		case token.Kind == parse.ParamToken && len(named) > 0:
			return "", nil, badRequest(`the statement has %s, so "parameters" must be an array`, token.Text)
		case isSymbol(token, "("):
			open = append(open, parentheses)
		case isSymbol(token, "[") && (previous.Kind == parse.WordToken && previous.Text == "array" || inside == arrayConstructor && isSymbol(previous, "[", ",")):
			open = append(open, arrayConstructor)
		case isSymbol(token, "["):
			open = append(open, subscript)
		case isSymbol(token, ")", "]"):
			open = open[:max(len(open)-1, 1)]
		case token.Kind == parse.WordToken && isSymbol(previous, ":") && previous.End == token.Start && startsParameter(before, previous, inside):
			name := sql[token.Start:token.End]
			value, ok := named[name]
			if !ok {
				return "", nil, badRequest(`"parameters" has no value for :%s`, name)
			} else if numbers[name] == 0 {
				values = append(values, value)
				numbers[name] = len(values)
			}
			rewritten.WriteString(sql[copied:previous.Start] + "$" + strconv.Itoa(numbers[name]))
			copied = token.End
		}
		before, previous = previous, token
	}
	return rewritten.String() + sql[copied:], values, nil
}

func isSymbol(token parse.Token, texts ...string) bool {
	return token.Kind == parse.SymbolToken && slices.Contains(texts, token.Text)
}

// startsParameter tells a parameter's colon from that of a slice, or of a key and its value.
func startsParameter(before, colon parse.Token, inside nesting) bool {
	mayEndOperand := before.Kind != parse.SymbolToken && before.Kind != parse.EndToken || isSymbol(before, ")", "]")
	if inside == subscript {
		return !mayEndOperand && !isSymbol(before, "[")
	}
	return !mayEndOperand || before.End < colon.Start
}
