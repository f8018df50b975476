package deparse

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/parse"
	"pimento/sql/types"
)

func rowOf(members []*term) *term {
	row := newTerm(bracketed, nil, "ROW(", list(members, ", ", listed), ")")
	row.members = members
	return row
}

// typedRow returns a row constructor with its members converted to the fields of a composite type, or nil if t is none.
func (d *deparser) typedRow(t *term, to *types.Type) *term {
	if t.members == nil || to.IsAnonymous() || len(t.members) != len(to.Fields) {
		return nil
	}
	members := make([]*term, len(t.members))
	for i, field := range to.Fields {
		if members[i] = d.coerce(t.members[i], field.Type); field.Mod != types.NoMod {
			members[i] = d.cast(t.members[i], field.Type, field.Mod)
		}
	}
	return newTerm(bracketed, to, rowOf(members).form)
}

// userRange returns a call of the constructor of a user's range or multirange type, or nil if n is none.
// The constructor goes by its type's name, and so needs a schema whenever the type does.
func (d *deparser) userRange(n *pg_query.FuncCall, v *Value) *term {
	if v == nil || !catalog.IsUserType(v.Type) || parse.LastName(n.Funcname) != v.Type.Name || d.Routines[n].OID != 0 {
		return nil
	}
	if isCast := len(n.Args) == 1 && !n.FuncVariadic && (d.Values[n.Args[0]] == nil || !d.Values[n.Args[0]].Type.IsRange()); isCast ||
		!v.Type.IsRange() && !v.Type.IsMultirange() {
		return nil
	}
	return newTerm(call, nil, typeName(v.Type, types.NoMod), "(", when(n.FuncVariadic, "VARIADIC "), list(n.Args, ", ", d.withCasts), ")")
}
