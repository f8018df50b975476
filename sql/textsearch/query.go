package textsearch

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"pimento/sql/pgerror"
)

// Operator has the numbers of the binary form.
type Operator uint8

// The operators. A node with none is a lexeme.
const (
	Not Operator = iota + 1
	And
	Or
	Phrase
)

var precedence = [...]int{Or: 1, And: 2, Phrase: 3, Not: 4}

const (
	maxDistance = 1 << weightShift
	// maxNodes bounds a query, and so every recursion over one.
	maxNodes = 1 << 16
)

// Query is a node of a tree. Nil is the empty query, or the place of a stop word.
type Query struct {
	Operator Operator
	// Not has only Right.
	Left, Right *Query
	Distance    int

	Lexeme []byte
	// Weights has a bit for each weight that is wanted, or none if any is.
	Weights  uint8
	IsPrefix bool
}

// Join applies an operator, unless a side is empty.
func Join(operator Operator, left, right *Query, distance int) *Query {
	if right == nil {
		return left
	} else if left == nil && operator != Not {
		return right
	}
	return &Query{Operator: operator, Left: left, Right: right, Distance: distance}
}

// CheckDistance fails unless a phrase may have it.
func CheckDistance(distance int) error {
	if distance < 0 || distance > maxDistance {
		return pgerror.New(pgerror.InvalidParameterValue, "distance in phrase operator must be an integer value between zero and %d inclusive", maxDistance)
	}
	return nil
}

func errTooManyNodes() error {
	return pgerror.New(pgerror.StatementTooComplex, "a tsquery can have at most %d lexemes and operators", maxNodes)
}

// Nodes lists each node before its right operand, and that before its left one.
func (q *Query) Nodes() (nodes []*Query) {
	for pending := []*Query{q}; len(pending) > 0; {
		node := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; node != nil {
			nodes, pending = append(nodes, node), append(pending, node.Left, node.Right)
		}
	}
	return nodes
}

// The kinds of node in the binary form.
const lexemeNode, operatorNode = 1, 2

// Encode returns the binary form, which is a count and the Nodes.
func (q *Query) Encode() ([]byte, error) {
	nodes := q.Nodes()
	if len(nodes) > maxNodes {
		return nil, errTooManyNodes()
	}
	data := binary.BigEndian.AppendUint32(nil, uint32(len(nodes)))
	for _, n := range nodes {
		switch {
		case len(n.Lexeme) > MaxLexemeBytes:
			return nil, pgerror.New(pgerror.ProgramLimitExceeded, "word is too long in tsquery")
		case n.Operator == Phrase:
			if err := CheckDistance(n.Distance); err != nil {
				return nil, err
			}
			data = binary.BigEndian.AppendUint16(append(data, operatorNode, byte(Phrase)), uint16(n.Distance))
		case n.Operator != 0:
			data = append(data, operatorNode, byte(n.Operator))
		case n.IsPrefix:
			data = append(append(append(data, lexemeNode, n.Weights, 1), n.Lexeme...), 0)
		default:
			data = append(append(append(data, lexemeNode, n.Weights, 0), n.Lexeme...), 0)
		}
	}
	return data, nil
}

// DecodeQuery reads what Encode returned. The lexemes are parts of data.
func DecodeQuery(data []byte) *Query { return (&reader{data: data}).query() }

// ReceiveQuery reads a client's binary form.
func ReceiveQuery(data []byte) (*Query, error) {
	r := reader{data: data, checks: true}
	q := r.query()
	return q, r.finish()
}

func (r *reader) query() (root *Query) {
	count := r.number(4)
	r.failed = r.failed || count > maxNodes
	pending := []**Query{&root}[:min(count, 1)]
	for ; count > 0 && len(pending) > 0 && !r.failed; count-- {
		n := new(Query)
		*pending[len(pending)-1], pending = n, pending[:len(pending)-1]
		kind := r.number(1)
		if kind == lexemeNode {
			n.Weights, n.IsPrefix, n.Lexeme = uint8(r.number(1)), r.number(1) != 0, r.lexeme()
			r.failed = r.failed || n.Weights >= 1<<len(Weights)
			continue
		}
		if n.Operator = Operator(r.number(1)); n.Operator == Phrase {
			n.Distance = r.number(2)
		}
		if n.Operator != Not {
			pending = append(pending, &n.Left)
		}
		pending, r.failed = append(pending, &n.Right), r.failed || kind != operatorNode || n.Operator < Not || n.Operator > Phrase
	}
	r.failed = r.failed || count > 0 || len(pending) > 0
	return root
}

// Checksum is PostgreSQL's variant of CRC-32, which shows in the order of queries and in trigrams.
func Checksum(data []byte) uint32 {
	crc := ^uint32(0)
	for _, b := range data {
		crc = crc32.IEEETable[byte(crc>>24)^b] ^ crc<<8
	}
	return ^crc
}

// AppendSortForm gives PostgreSQL's order, which is by size first, and blind to weights and prefixes.
func (q *Query) AppendSortForm(dst []byte) []byte {
	nodes, size := q.Nodes(), 0
	for _, n := range nodes {
		size += len(n.Lexeme) + min(len(n.Lexeme), 1)
	}
	return q.appendShape(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(len(nodes))), uint32(size)))
}

func (q *Query) appendShape(dst []byte) []byte {
	if q == nil {
		return dst
	} else if dst = append(dst, ^byte(q.Operator)); q.Operator == 0 {
		return append(append(binary.BigEndian.AppendUint32(dst, ^Checksum(q.Lexeme)^1<<31), q.Lexeme...), 0)
	}
	return binary.BigEndian.AppendUint16(q.Left.appendShape(q.Right.appendShape(dst)), ^uint16(q.Distance))
}

// AppendText appends the text form.
func (q *Query) AppendText(dst []byte) []byte { return q.appendWithin(dst, 0) }

// appendWithin puts parentheses around an operator of less than a precedence.
func (q *Query) appendWithin(dst []byte, outer int) []byte {
	if q == nil {
		return dst
	}
	own := precedence[q.Operator]
	switch {
	case q.Operator == 0:
		return q.appendOperand(dst)
	case own < outer:
		return append(q.appendWithin(append(dst, "( "...), 0), " )"...)
	case q.Operator == Not:
		return q.Right.appendWithin(append(dst, '!'), own)
	}
	switch dst = q.Left.appendWithin(dst, own); {
	case q.Operator == And:
		return q.Right.appendWithin(append(dst, " & "...), own)
	case q.Operator == Or:
		return q.Right.appendWithin(append(dst, " | "...), own)
	case q.Distance == 1:
		return q.Right.appendWithin(append(dst, " <-> "...), own+1)
	}
	return q.Right.appendWithin(fmt.Appendf(dst, " <%d> ", q.Distance), own+1)
}

func (q *Query) appendOperand(dst []byte) []byte {
	if dst = appendLexeme(dst, q.Lexeme); q.IsPrefix {
		dst = append(dst, ":*"...)
	} else if q.Weights != 0 {
		dst = append(dst, ':')
	}
	for weight := len(Weights) - 1; weight >= 0; weight-- {
		if q.Weights>>weight&1 != 0 {
			dst = append(dst, Weights[weight])
		}
	}
	return dst
}
