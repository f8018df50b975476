package bind

import (
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Names is the variables of a routine, as one of its statements sees them.
type Names interface {
	// Resolve finds the variable that the first parts of a dotted name stand for, and says how many
	// those are: 0 if there is none. The binder takes any further parts to be fields.
	Resolve(parts []string) (variable, used int)
}

// Conflict says what a name stands for if it is both a variable's and a column's.
type Conflict uint8

// The choices.
const (
	ConflictFails Conflict = iota
	UseVariable
	UseColumn
)

// Variables lets a statement of a routine name the routine's variables. Each that it uses becomes a parameter.
type Variables struct {
	Names    Names
	Conflict Conflict
	TypeOf   func(variable int) (*types.Type, error)
	// Assignment, if set, is the UPDATE target that the one column of a SELECT is assigned to. The column is then the variable's new value.
	Assignment *pg_query.ResTarget

	// inlined has the value of each variable, in place of a parameter.
	inlined []*expr.Expr
}

// variable returns what a name stands for if it starts with a variable's. In a view's query, none does.
func (b *binder) variable(parts []string, at int32) (_ value, found bool) {
	v, fields, found := b.leadingVariable(parts, at)
	for _, name := range fields {
		if found = found && (v.Type.IsRecord() || v.Type == types.Unknown); found {
			if fieldPlace(v.Type, name) < 0 && b.Variables.Conflict == ConflictFails {
				failAt(at, pgerror.UndefinedColumn, `record "%s" has no field "%s"`, parts[len(parts)-len(fields)-1], name)
			}
			v = b.selectField(v, name)
		}
	}
	return v, found
}

func (b *binder) seesVariables() bool {
	return b.Variables != nil && b.Variables.Names != nil && !b.views.isInView()
}

func (b *binder) leadingVariable(parts []string, at int32) (_ value, rest []string, found bool) {
	if !b.seesVariables() {
		return value{}, nil, false
	}
	variable, used := b.Variables.Names.Resolve(parts)
	if used == 0 {
		return value{}, nil, false
	} else if b.Variables.inlined != nil {
		return b.asBase(computed(b.Variables.inlined[variable], at)), parts[used:], true
	}
	s := b.statement
	place := slices.Index(s.Variables, variable)
	t, err := b.Variables.TypeOf(variable)
	if err != nil {
		fail(located(err, nowhere))
	} else if place < 0 {
		place, s.Variables, s.Params = len(s.Params), append(s.Variables, variable), append(s.Params, t)
	}
	v := computed(&expr.Expr{Op: expr.OpParam, Type: t.Base(), Param: place}, at)
	if t.Domain != nil {
		v.domain, v.mod = t, t.Domain.Mod
	}
	return v, parts[used:], true
}

// columnOrVariable binds a name that may be either.
func (b *binder) columnOrVariable(n *pg_query.ColumnRef) value {
	if !b.seesVariables() {
		return b.columnRef(n)
	}
	parts := parse.Names(n.Fields)
	if isStar(n) {
		parts = parts[:len(parts)-1]
	}
	if _, used := b.Variables.Names.Resolve(parts); used == 0 {
		return b.columnRef(n)
	}
	isColumn := b.Variables.Conflict != UseVariable && b.namesColumn(parts, n.Location)
	if isColumn && b.Variables.Conflict == UseColumn {
		return b.columnRef(n)
	}
	v, found := b.variable(parts, n.Location)
	if !found {
		return b.columnRef(n)
	} else if isColumn {
		fail(pgerror.New(pgerror.AmbiguousColumn, ambiguousColumn, strings.Join(parts, ".")).
			WithDetail("It could refer to either a PL/pgSQL variable or a table column.").At(n.Location))
	} else if b.notes != nil && b.notes.Routine != nil {
		b.notes.Parameters[n] = true
	}
	return v
}

// namesColumn reports whether a name is that of a visible column or FROM item.
func (b *binder) namesColumn(parts []string, at int32) bool {
	qualifier, name := parts[:len(parts)-1], parts[len(parts)-1]
	if len(qualifier) > 3 {
		return false
	} else if len(qualifier) > 0 {
		item := b.findItem(qualifier, at)
		return item != nil && b.column(item, name, at) != nil
	}
	for s := b.scope; s != nil; s = s.parent {
		if b.findColumn(s, name, at) != nil {
			return true
		}
	}
	return b.findItem(parts, at) != nil
}

// variableStar returns the fields of variable.*, unless the name is a FROM item's.
func (b *binder) variableStar(n *pg_query.ColumnRef) ([]field, bool) {
	parts := parse.Names(n.Fields[:len(n.Fields)-1])
	if !b.seesVariables() || len(parts) == 0 || len(parts) > 3 || b.Variables.Conflict != UseVariable && b.findItem(parts, n.Location) != nil {
		return nil, false
	}
	v, found := b.variable(parts, n.Location)
	if !found {
		return nil, false
	}
	return b.fieldsOf(v), true
}

func (b *binder) numberedVariable(n *pg_query.ParamRef) value {
	v, found := b.variable([]string{"$" + strconv.Itoa(int(n.Number))}, n.Location)
	if !found {
		failAt(n.Location, pgerror.UndefinedParameter, "there is no parameter $%d", n.Number)
	}
	return v
}

// assignment makes the one column of q the value that a variable has once that is assigned to a part of it.
func (b *binder) assignment(q query) query {
	target := b.Variables.Assignment
	parts := []string{target.Name}
	for _, step := range target.Indirection {
		if step.GetString_() == nil {
			break
		}
		parts = append(parts, step.GetString_().Sval)
	}
	whole, rest, found := b.leadingVariable(parts, target.Location)
	if !found {
		failAt(target.Location, pgerror.SyntaxError, `"%s" is not a known variable`, target.Name)
	} else if len(q.fields) != 1 {
		failAt(nowhere, pgerror.SyntaxError, "assignment source returned %d columns", len(q.fields))
	}
	defer b.enter(inUpdate)()
	steps := target.Indirection[len(parts)-len(rest)-1:]
	part := partOf(&catalog.Column{Name: target.Name, Type: whole.Type, Mod: whole.mod}, &pg_query.ResTarget{Indirection: steps, Location: target.Location})
	assigned, err := Convert(b.Env, q.fields[0].Expr, part.Type, part.Mod)
	if err != nil {
		fail(located(err, nowhere))
	}
	return b.materialize(q.node, []field{{name: target.Name, value: computed(b.replacePart(whole.Expr, steps, assigned), nowhere)}})
}
