package jsonpath

import (
	"strconv"

	"pimento/sql/json"
)

// AppendText appends p as PostgreSQL prints it.
func (p *Path) AppendText(dst []byte) []byte {
	if p.Strict {
		dst = append(dst, "strict "...)
	}
	return p.First.appendText(dst, true)
}

func (op Op) priority() int {
	switch {
	case op == Or:
		return 0
	case op == And:
		return 1
	case op >= Equal && op <= StartsWith:
		return 2
	case op == Add || op == Subtract:
		return 3
	case op >= Multiply && op <= Modulo:
		return 4
	case op == Plus || op == Minus:
		return 5
	}
	return 6
}

// appendText writes an item and those after it. With bracket, an operator is put in parentheses.
func (item *Item) appendText(dst []byte, bracket bool) []byte {
	isOperator := item.Op >= Plus && item.Op <= LikeRegex
	isNumber := item.Op == Literal && item.Value.Kind() == json.Number
	if isOperator && bracket || isNumber && item.Next != nil {
		dst = append(item.appendSelf(append(dst, '(')), ')')
	} else {
		dst = item.appendSelf(dst)
	}
	if item.Next != nil {
		dst = item.Next.appendText(dst, true)
	}
	return dst
}

func (item *Item) appendSelf(dst []byte) []byte {
	operand := func(dst []byte, x *Item) []byte { return x.appendText(dst, x.Op.priority() <= item.Op.priority()) }
	around := func(before, after string) []byte {
		return append(item.Left.appendText(append(dst, before...), false), after...)
	}
	switch op := item.Op; {
	case op == Literal:
		return item.Value.AppendText(dst)
	case op == Variable:
		return json.AppendQuoted(append(dst, '$'), item.Text)
	case op == Key:
		return json.AppendQuoted(append(dst, '.'), item.Text)
	case op == Elements:
		return item.appendSubscripts(dst)
	case op == Descendants:
		return item.appendLevels(append(dst, ".**"...))
	case op == Filter:
		return around("?(", ")")
	case op == Not:
		return around("!(", ")")
	case op == IsUnknown:
		return around("(", ") is unknown")
	case op == Exists:
		return around("exists (", ")")
	case op == LikeRegex:
		dst = json.AppendQuoted(append(operand(dst, item.Left), " like_regex "...), item.Text)
		if item.Flags != "" {
			dst = append(dst, ` flag "`+item.Flags+`"`...)
		}
		return dst
	case op >= Type && op <= Datetime:
		if dst = append(dst, "."+op.String()+"("...); item.Text != nil {
			dst = json.AppendQuoted(dst, item.Text)
		}
		return append(dst, ')')
	case item.Right != nil:
		return operand(append(operand(dst, item.Left), " "+op.String()+" "...), item.Right)
	case item.Left != nil:
		return operand(append(dst, op.String()...), item.Left)
	}
	return append(dst, item.Op.String()...)
}

func (item *Item) appendSubscripts(dst []byte) []byte {
	separator := byte('[')
	for _, s := range item.Subscripts {
		dst, separator = s.From.appendText(append(dst, separator), false), ','
		if s.To != nil {
			dst = s.To.appendText(append(dst, " to "...), false)
		}
	}
	return append(dst, ']')
}

func (item *Item) appendLevels(dst []byte) []byte {
	level := func(n int) string {
		if n == Deepest {
			return "last"
		}
		return strconv.Itoa(n)
	}
	switch {
	case item.FirstLevel == 0 && item.LastLevel == Deepest:
		return dst
	case item.FirstLevel == item.LastLevel:
		return append(dst, "{"+level(item.FirstLevel)+"}"...)
	}
	return append(dst, "{"+level(item.FirstLevel)+" to "+level(item.LastLevel)+"}"...)
}
