package parse

import (
	"reflect"
	"sort"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
)

// blueprint makes copies of one struct of a parse tree and of all below it, with
// other literals and with locations moved to match. It knows which fields hold
// something, which makes it many times faster than proto.Clone.
type blueprint struct {
	original reflect.Value // the struct
	children []child

	// location is the index of the Location field, or 0 if there is none to move.
	location int
	// literalsBefore is the number of literals that end at or before the location.
	literalsBefore int

	// isLiteral marks the A_Const made of literal number literalsBefore.
	isLiteral, negated bool
}

// child is a field that points to one struct, or else holds a list of nodes.
type child struct {
	field int
	one   *blueprint
	list  []*blueprint
}

// drafter makes blueprints of the trees parsed from a text with these literals.
type drafter struct {
	literals []Literal
	// placed marks the literals that were found as an A_Const.
	placed  []bool
	structs int
}

func (d *drafter) draft(pointer reflect.Value) *blueprint {
	b := &blueprint{original: pointer.Elem()}
	d.structs++
	for i := range b.original.NumField() {
		field := b.original.Field(i)
		if !field.CanSet() || field.IsZero() {
			continue
		}
		switch value := field.Interface().(type) {
		case int32:
			if value > 0 && b.original.Type().Field(i).Name == "Location" {
				b.location, b.literalsBefore = i, d.literalsBefore(value)
			}
		case []*pg_query.Node:
			list := make([]*blueprint, len(value))
			for j, node := range value {
				list[j] = d.draft(reflect.ValueOf(node))
			}
			b.children = append(b.children, child{field: i, list: list})
		default:
			if target := reflect.ValueOf(value); target.Kind() == reflect.Pointer {
				b.children = append(b.children, child{field: i, one: d.draft(target)})
			}
		}
	}
	if constant, ok := pointer.Interface().(*pg_query.A_Const); ok && b.literalsBefore < len(d.literals) {
		d.placeLiteral(b, constant)
	}
	return b
}

func (d *drafter) literalsBefore(location int32) int {
	return sort.Search(len(d.literals), func(i int) bool { return d.literals[i].end() > location })
}

// placeLiteral marks b if its constant is what the next literal stands for.
func (d *drafter) placeLiteral(b *blueprint, constant *pg_query.A_Const) {
	literal := &d.literals[b.literalsBefore]
	negated := literal.Kind != StringLiteral && literal.minus >= 0 && literal.minus == constant.Location
	if !negated && literal.Location != constant.Location {
		return
	}
	want := literal.constant(negated)
	want.Location = constant.Location
	if proto.Equal(want, constant) {
		b.isLiteral, b.negated = true, negated
		d.placed[b.literalsBefore] = true
	}
}

// build returns a pointer to a new struct. shifts[n] is how far the locations
// after n literals have moved.
func (b *blueprint) build(literals []Literal, shifts []int32) reflect.Value {
	var pointer reflect.Value
	if b.isLiteral {
		pointer = reflect.ValueOf(literals[b.literalsBefore].constant(b.negated))
	} else {
		pointer = reflect.New(b.original.Type())
		pointer.Elem().Set(b.original)
		for _, c := range b.children {
			c.build(pointer.Elem().Field(c.field), literals, shifts)
		}
	}
	if b.location != 0 {
		pointer.Elem().Field(b.location).SetInt(b.original.Field(b.location).Int() + int64(shifts[b.literalsBefore]))
	}
	return pointer
}

func (c child) build(field reflect.Value, literals []Literal, shifts []int32) {
	if c.one != nil {
		field.Set(c.one.build(literals, shifts))
		return
	}
	list := make([]*pg_query.Node, len(c.list))
	for i, item := range c.list {
		list[i] = item.buildNode(literals, shifts)
	}
	*field.Addr().Interface().(*[]*pg_query.Node) = list
}

func (b *blueprint) buildNode(literals []Literal, shifts []int32) *pg_query.Node {
	return b.build(literals, shifts).Interface().(*pg_query.Node)
}
