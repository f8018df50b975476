package bind

import (
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/planner/bind/overload"
	"pimento/planner/deparse"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

var inParameterDefault = &clause{name: "DEFAULT expressions", standalone: "DEFAULT expression"}

// ParameterDefault binds the default of a routine's parameter. If t is polymorphic, the value keeps its own type.
func ParameterDefault(env *types.Env, node *pg_query.Node, t *types.Type) (_ *expr.Expr, _ form.Form, err error) {
	defer catch(&err)
	b := newBinder(Config{Env: env}).takeNotes()
	v := b.exprIn(inParameterDefault, node)
	if overload.IsPolymorphic(t) {
		if _, fits := overload.Deduce(&function.Def{Args: []*types.Type{t}}, []*types.Type{v.Type}); fits {
			return v.Expr, b.formOf(node, v.Type), nil
		}
	} else if converted, ok := b.coerce(v, t, types.NoMod, function.Assignment); ok {
		return converted.Expr, b.formOf(node, t), nil
	}
	return nil, nil, pgerror.New(pgerror.DatatypeMismatch, "argument of DEFAULT must be type %s, not type %s", t, v.Type).At(v.at)
}

// ColumnType resolves table.column%TYPE.
func ColumnType(scope *catalog.Scope, parts []string) (*types.Type, int32, error) {
	last := len(parts) - 1
	if last == 0 {
		return nil, 0, pgerror.New(pgerror.SyntaxError, "improper %%TYPE reference (too few dotted names): %s", parts[0])
	}
	name, err := catalog.NameOf(parts[:last])
	if err != nil {
		return nil, 0, err
	}
	table, err := scope.Table(name)
	if err != nil {
		return nil, 0, err
	}
	column := table.Column(parts[last])
	if column == nil {
		return nil, 0, pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, parts[last], table.Name)
	}
	t, mod := column.Declared()
	return t, mod, nil
}

// DeclaredType is TypeName for a routine's parameter, result or variable, which may have a pseudo-type.
func DeclaredType(env *types.Env, name *pg_query.TypeName) (_ *types.Type, mod int32, err error) {
	defer catch(&err)
	b := newBinder(Config{Env: env})
	if t := b.findType(name.Names, name.Location); t != nil && t.Category == types.CategoryPseudo && len(name.ArrayBounds) == 0 {
		return t, types.NoMod, nil
	}
	t, mod := b.typeName(name)
	return t, mod, nil
}

// ParameterNames returns the Names of a routine in SQL. A variable is the index of a parameter.
func ParameterNames(r *catalog.Routine) Names { return parameterNames{r} }

type parameterNames struct{ *catalog.Routine }

func (r parameterNames) Resolve(parts []string) (variable, used int) {
	if len(parts) > 1 && parts[0] == r.Name {
		if variable = r.find(parts[1]); variable >= 0 {
			return variable, 2
		}
	}
	if variable = r.find(parts[0]); variable >= 0 {
		return variable, 1
	}
	return 0, 0
}

func (r parameterNames) find(name string) int {
	number := 0
	for i, p := range r.Parameters {
		if !p.Mode.IsInput() {
			continue
		} else if number++; name != "" && (p.Name == name || name == "$"+strconv.Itoa(number)) {
			return i
		}
	}
	return -1
}

// SQLBody binds the RETURN or BEGIN ATOMIC of a new routine whose parameters have some types. It returns all of it but its source, and what it needs.
func SQLBody(cfg Config, r *catalog.Routine, parameters []*types.Type, node *pg_query.Node) (_ *catalog.SQLBody, _ []catalog.Reference, err error) {
	defer catch(&err)
	cfg.Variables = &Variables{Names: ParameterNames(r), Conflict: UseColumn, TypeOf: func(i int) (*types.Type, error) { return parameters[i], nil }}
	body, pinned := &catalog.SQLBody{IsAtomic: node.GetList() != nil}, &catalog.ViewQuery{}
	for _, statement := range catalog.BodyNodes(node) {
		b, query := newBinder(cfg).takeNotes(), catalog.AsSelect(statement)
		b.notes.view, b.notes.database = pinned, r.Database
		b.notes.Routine, b.notes.Parameters = r, map[*pg_query.ColumnRef]bool{}
		checkStorable(query)
		b.top(query, parse.MergeClauses{})
		shown, err := deparse.BodyStatement(&b.notes.Notes, statement, body.IsAtomic)
		if err != nil {
			return nil, nil, err
		}
		body.Forms = append(body.Forms, shown)
	}
	body.Pins = pinned.Pins
	return body, pinned.Needs, nil
}
