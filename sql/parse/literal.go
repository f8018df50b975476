package parse

import (
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"
)

// LiteralKind is the kind of A_Const that a literal makes.
type LiteralKind uint8

// The kinds of literal that a template leaves open.
const (
	IntegerLiteral LiteralKind = iota + 1 // decimal digits that fit an int4
	DecimalLiteral                        // any other plain decimal number
	StringLiteral                         // '...' with no prefix
)

// Literal is a constant as it was written, without its sign.
type Literal struct {
	Kind     LiteralKind
	Text     string
	Location int32
	// minus is the location of a minus sign just before it, or -1. The grammar
	// folds a unary one into the constant.
	minus int32
}

// literalKind returns 0 for tokens that stay in a template's key.
func literalKind(kind tokenKind, text string) LiteralKind {
	if kind == tokenPlainString && len(text) >= 2 && strings.Count(text, "'")%2 == 0 {
		return StringLiteral
	}
	if kind != tokenNumber {
		return 0
	}
	whole, fraction, hasPoint := strings.Cut(text, ".")
	if !allDigits(whole) || !allDigits(fraction) {
		return 0
	}
	if !hasPoint {
		if _, err := strconv.ParseInt(text, 10, 32); err == nil {
			return IntegerLiteral
		}
	}
	return DecimalLiteral
}

func allDigits(text string) bool {
	l := lexer{text: text}
	return l.skip(0, classDigit) == len(text)
}

func (l *Literal) end() int32 { return l.Location + int32(len(l.Text)) }

// constant returns the node that the grammar makes of l, without a location.
func (l *Literal) constant(negated bool) *pg_query.A_Const {
	text := l.Text
	if negated {
		text = "-" + text
	}
	switch l.Kind {
	case IntegerLiteral:
		n, _ := strconv.ParseInt(text, 10, 32) // checked by literalKind
		return &pg_query.A_Const{Val: &pg_query.A_Const_Ival{Ival: &pg_query.Integer{Ival: int32(n)}}}
	case DecimalLiteral:
		return &pg_query.A_Const{Val: &pg_query.A_Const_Fval{Fval: &pg_query.Float{Fval: text}}}
	default:
		text = strings.ReplaceAll(text[1:len(text)-1], "''", "'")
		return &pg_query.A_Const{Val: &pg_query.A_Const_Sval{Sval: &pg_query.String{Sval: text}}}
	}
}
