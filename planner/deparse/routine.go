package deparse

import (
	"slices"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/parse"
	"pimento/sql/types"
)

// RoutineCall is a call of a user's routine.
type RoutineCall struct {
	OID catalog.OID
	// Packed is how many of the last arguments go into a VARIADIC parameter's array.
	Packed int
}

// BodyStatement returns the form of a statement in the body of Notes.Routine.
func BodyStatement(notes *Notes, n *pg_query.Node, isAtomic bool) (_ form.Form, err error) {
	defer catch(&err)
	return newDeparser(notes).finish(func(d *deparser) form.Form {
		d.level = &level{}
		if value := n.GetReturnStmt().GetReturnval(); value != nil {
			return cat(when(isAtomic, " "), "RETURN ", d.resolved(d.term(value), types.Text).form)
		} else if n.GetSelectStmt() == nil {
			return cat(shift(1), d.change(n))
		}
		return cat(shift(1), d.query(n.GetSelectStmt(), outputs{}))
	}), nil
}

// callee returns the name in a call, and how many arguments are printed as one array.
func (d *deparser) callee(n *pg_query.FuncCall) (name form.Form, packed int) {
	if call, ok := d.Routines[n]; ok {
		return cat(form.Piece{Kind: form.Routine, OID: uint32(call.OID)}), call.Packed
	}
	return cat(d.memberQualifier(n), parse.QuoteIdentifier(parse.LastName(n.Funcname))), 0
}

// namedParameter returns a parameter and any fields of it.
func (d *deparser) namedParameter(names []string) *term {
	if len(names) > 1 && names[0] == d.Routine.Name &&
		slices.ContainsFunc(d.Routine.Parameters, func(p catalog.Parameter) bool { return p.Name == names[1] }) {
		names = names[1:]
	}
	t := d.parameter(names[0])
	for _, field := range names[1:] {
		t = d.member(t, field)
	}
	return t
}

// parameter has the routine's name before its own wherever a column could have that.
func (d *deparser) parameter(name string) *term {
	for l := d.level; l != nil; l = l.parent {
		if len(l.items) > 0 {
			return newTerm(bracketed, nil, form.Piece{Kind: form.ItemName}, ".", parse.QuoteIdentifier(name))
		}
	}
	return newTerm(bracketed, nil, parse.QuoteIdentifier(name))
}

func (d *deparser) numberedParameter(number int) *term {
	if d.Routine != nil {
		inputs := slices.DeleteFunc(slices.Clone(d.Routine.Parameters), func(p catalog.Parameter) bool { return !p.Mode.IsInput() })
		if name := inputs[number-1].Name; name != "" {
			return d.parameter(name)
		}
	}
	return newTerm(bracketed, nil, "$", strconv.Itoa(number))
}
