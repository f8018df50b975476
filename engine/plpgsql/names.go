package plpgsql

import (
	"pimento/engine/routine"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// variable is a declaration. Its value is in a slot of each call's frame.
type variable struct {
	name string
	slot int
	line int
	dataType
	constant, notNull bool
	initial           *query
	cursor            *boundCursor
	// ofTrigger gives the value of one such as TG_OP, when it is first read.
	ofTrigger func(*routine.Trigger) vector.Value
	// shape is the type of the last row that a query has stored here.
	shape *types.Type
}

// boundCursor is what a declaration with CURSOR FOR binds to its variable.
type boundCursor struct {
	query     *query
	params    []*variable
	scrolling routine.Scrolling
}

// place is a variable, or one field of a record variable.
type place struct {
	*variable
	field string
}

// names is a scope: an immutable list of labels and variables, the innermost first.
// The variables before a label belong to that label's block.
type names struct {
	outer *names
	name  string
	// variable is nil in a label, whose name may be empty.
	variable *variable
	// exit identifies the label's statement to EXIT and CONTINUE.
	exit   flow
	isLoop bool
}

// lookup resolves the start of a dotted name, and returns how many of its parts that takes.
// A variable hides a label, but a scalar is passed over when more parts follow.
func (n *names) lookup(parts []string) (v *variable, used int) {
	var labelled *variable
	for ; n != nil; n = n.outer {
		switch {
		case n.variable == nil:
			if labelled != nil && n.name == parts[0] {
				return labelled, 2
			}
			labelled = nil
		case n.name == parts[0] && (len(parts) == 1 || n.variable.isRow()):
			return n.variable, 1
		case labelled == nil && len(parts) > 1 && n.name == parts[1] && (len(parts) == 2 || n.variable.isRow()):
			labelled = n.variable
		}
	}
	return nil, 0
}

// declares reports whether the innermost block has a variable of some name.
func (n *names) declares(name string) bool {
	for ; n.variable != nil; n = n.outer {
		if n.name == name {
			return true
		}
	}
	return false
}

// label returns the innermost label of some name, or for no name that of the innermost loop.
func (n *names) label(name string) *names {
	for ; n != nil; n = n.outer {
		if n.variable == nil && (name == "" && n.isLoop || name != "" && n.name == name) {
			return n
		}
	}
	return nil
}

// dataType is a type with its modifier.
type dataType struct {
	typ *types.Type
	mod int32
}

func plain(t *types.Type) dataType { return dataType{t, types.NoMod} }

func (d dataType) isRow() bool { return d.typ.IsRecord() }
