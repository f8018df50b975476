package bind

import (
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind/unbuilt"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// TypeName returns the type and the modifier that a parse node names.
func TypeName(env *types.Env, name *pg_query.TypeName) (_ *types.Type, mod int32, err error) {
	defer catch(&err)
	t, mod := newBinder(Config{Env: env}).typeName(name)
	return t, mod, nil
}

func (b *binder) typeName(n *pg_query.TypeName) (*types.Type, int32) {
	t, mod := b.elementType(n)
	if len(n.ArrayBounds) > 0 && !t.IsPlainArray() {
		if t.Array == nil {
			failAt(n.Location, pgerror.UndefinedObject, `type "%s[]" does not exist`, dotted(n.Names))
		}
		t = t.Array
	}
	return t, mod
}

// elementType is typeName without regard to array bounds.
func (b *binder) elementType(n *pg_query.TypeName) (*types.Type, int32) {
	name, isBuiltin := builtinName(n.Names, n.Location)
	t := b.findType(n.Names, n.Location)
	if t == nil && isBuiltin && name == "double" { // Cayenne's spelling
		t = types.Float8
	}
	switch {
	case n.PctType:
		unsupported(n.Location, "%%TYPE")
	case isBuiltin && (t == nil && unbuilt.IsType(name) || t != nil && t.ParseText == nil):
		unsupported(n.Location, `type "%s"`, name)
	case t == nil:
		failAt(n.Location, pgerror.UndefinedObject, `type "%s" does not exist`, dotted(n.Names))
	case len(n.Typmods) == 0:
		return t, types.NoMod
	case t.ParseMod == nil:
		failAt(n.Location, pgerror.SyntaxError, `type modifier is not allowed for type "%s"`, dotted(n.Names))
	}
	args := lists.Map(n.Typmods, func(node *pg_query.Node) int32 { return modifierArgument(node, n.Location) })
	return t, parseMod(t, args, n.Location)
}

// findType resolves the name of a type, or returns nil.
func (b *binder) findType(names []*pg_query.Node, at int32) *types.Type {
	last, isBuiltin := builtinName(names, at)
	var resolver catalog.TypeResolver
	if b.Env != nil {
		resolver, _ = b.Env.Session.(catalog.TypeResolver)
	}
	if isBuiltin && (resolver == nil || len(names) == 2) {
		return types.ByName(last)
	} else if resolver == nil {
		return nil
	}
	name, _ := catalog.NameOf(parse.Names(names)) // builtinName has counted the parts
	if view := b.views.current(); view != nil {
		return b.pinnedType(view, name, resolver)
	}
	t, err := resolver.Type(name)
	if err != nil {
		fail(located(err, at))
	}
	b.pinType(name, t)
	return t
}

// modifierArgument reads a number, a string or a word as an integer.
func modifierArgument(node *pg_query.Node, at int32) int32 {
	var text string
	switch constant, words := node.GetAConst(), node.GetColumnRef().GetFields(); {
	case constant.GetIval() != nil:
		text = strconv.Itoa(int(constant.GetIval().Ival))
	case constant.GetFval() != nil:
		text = constant.GetFval().Fval
	case constant.GetSval() != nil:
		text = constant.GetSval().Sval
	case len(words) == 1:
		text = words[0].GetString_().GetSval()
	default:
		failAt(at, pgerror.SyntaxError, "type modifiers must be simple constants or identifiers")
	}
	v, err := types.Int4.Parse(nil, text, types.NoMod)
	if err != nil {
		fail(located(err, at))
	}
	return int32(v.Int())
}

func parseMod(t *types.Type, args []int32, at int32) int32 {
	mod, err := t.ParseMod(args)
	if err != nil {
		fail(located(err, at))
	}
	return mod
}
