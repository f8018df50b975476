package jsonpath

import (
	"math"

	"pimento/sql/json"
	"pimento/sql/regex"
)

// MaxTokens bounds the length of a path, and with it every recursion over one.
const MaxTokens = 1 << 16

// Path is a parsed path. One with like_regex is not safe for concurrent use.
type Path struct {
	Strict bool
	First  *Item
}

// Item is an operand, an operator or an accessor. What it yields goes to Next, if there is one.
type Item struct {
	Op Op
	// Left is the only operand of an Op that has one.
	Left, Right, Next *Item
	// Value is a Literal's.
	Value json.Value
	// Text is the name of a Key or Variable, the pattern of LikeRegex, or the template of Datetime, which may be nil.
	Text []byte
	// Subscripts are those of Elements.
	Subscripts []Subscript
	// FirstLevel and LastLevel bound Descendants.
	FirstLevel, LastLevel int
	// Flags are those of LikeRegex, in their printed order.
	Flags string
	Regex *regex.Regex
}

// Subscript is an index, or a range if it has To.
type Subscript struct{ From, To *Item }

// Deepest is "last" as a level of Descendants.
const Deepest = math.MaxInt

// Op says what an Item does.
type Op uint8

// The operations.
const (
	Literal Op = iota
	Variable
	Root
	Current
	Last

	Key
	AnyKey
	Elements
	AnyElement
	Descendants
	Filter

	Type
	Size
	Abs
	Floor
	Ceiling
	Double
	KeyValue
	Datetime

	Plus
	Minus
	Add
	Subtract
	Multiply
	Divide
	Modulo

	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	StartsWith
	And
	Or
	LikeRegex
	Not
	IsUnknown
	Exists
)

var spellings = [Exists + 1]string{
	Root: "$", Current: "@", Last: "last", AnyKey: ".*", AnyElement: "[*]",
	Type: "type", Size: "size", Abs: "abs", Floor: "floor", Ceiling: "ceiling", Double: "double", KeyValue: "keyvalue", Datetime: "datetime",
	Plus: "+", Minus: "-", Add: "+", Subtract: "-", Multiply: "*", Divide: "/", Modulo: "%",
	Equal: "==", NotEqual: "!=", Less: "<", LessOrEqual: "<=", Greater: ">", GreaterOrEqual: ">=",
	StartsWith: "starts with", And: "&&", Or: "||",
}

func (op Op) String() string { return spellings[op] }

// IsPredicate reports whether op yields true, false or unknown.
func (op Op) IsPredicate() bool { return op >= Equal }
