package bind

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind/overload"
	"pimento/planner/deparse"
	"pimento/sql/expr"
	"pimento/sql/extension"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// extensionResolver returns nil where no connection is at hand.
func extensionResolver(env *types.Env) (resolver catalog.ExtensionResolver) {
	if env != nil {
		resolver, _ = env.Session.(catalog.ExtensionResolver)
	}
	return resolver
}

// extensionsFor returns the extensions in which the name of a function or an operator is looked
// for. In a view's query they are those that it first found.
func (b *binder) extensionsFor(name catalog.Name, at int32) []*extension.Extension {
	resolver := extensionResolver(b.Env)
	if resolver == nil || name.Schema == catalog.PgCatalog.Name || !extension.IsSpelling(name.Object) {
		return nil
	} else if view := b.views.current(); view != nil {
		return lists.Map(view.View.Pins.Extensions[name.Quoted()], extension.Named)
	}
	found, err := resolver.Extensions(name)
	if err != nil {
		fail(located(err, at))
	}
	if n := b.notes; n != nil && n.view != nil && len(found) > 0 {
		if n.view.Pins.Extensions == nil {
			n.view.Pins.Extensions = map[string][]string{}
		}
		n.view.Pins.Extensions[name.Quoted()] = lists.Map(found, func(e *catalog.Extension) string { return e.Members.Name })
	}
	return lists.Map(found, func(e *catalog.Extension) *extension.Extension { return e.Members })
}

// extensionFunctions returns the overloads that extensions add to a function's name.
func (b *binder) extensionFunctions(nodes []*pg_query.Node, at int32) (defs []*function.Def) {
	name, _ := catalog.NameOf(parse.Names(nodes)) // builtinName has counted the parts
	for _, e := range b.extensionsFor(name, at) {
		if slices.Contains(e.Unbuilt, name.Object) {
			unsupported(at, "function %s of extension %s", name.Object, e.Name)
		}
		defs = append(defs, e.Spelled(name.Object)...)
	}
	return slices.DeleteFunc(defs, func(d *function.Def) bool { return name.Schema == "" && extension.IsShadowed(d) })
}

// chooseOperator resolves a symbol, which may follow a schema and a dot. Extensions are
// asked only about their own types, and about operands that no built-in operator takes.
func (b *binder) chooseOperator(symbol string, at int32, args []*types.Type) (def *function.Def, ambiguous bool) {
	dot := strings.LastIndexByte(symbol, '.')
	name := catalog.Name{Schema: symbol[:max(dot, 0)], Object: symbol[dot+1:]}
	var defs []*function.Def
	if name.Schema == "" || name.Schema == catalog.PgCatalog.Name {
		defs = function.Operators(name.Object)
	}
	def, ambiguous = overload.Operator(defs, args)
	if def == nil || slices.ContainsFunc(args, func(t *types.Type) bool { return t.OID >= extension.FirstOID }) {
		for _, e := range b.extensionsFor(name, at) {
			defs = slices.Concat(defs, e.Spelled(name.Object))
		}
		def, ambiguous = overload.Operator(defs, args)
	}
	if e := extension.OfFunction(def); e != nil && b.notes != nil {
		b.notes.MemberOperators[deparse.OperatorUseOf(name.Object, args...)] = def
		b.notes.needExtension(e)
	}
	return def, ambiguous
}

// memberCall records the function that a call has resolved to, if it is an extension's.
func (n *notes) memberCall(call *pg_query.FuncCall, def *function.Def) {
	if e := extension.OfFunction(def); e != nil && n != nil {
		n.MemberCalls[call] = def
		n.needExtension(e)
	}
}

func (n *notes) needExtension(e *extension.Extension) {
	if resolver := extensionResolver(n.Env); e != nil && resolver != nil {
		if installed := resolver.Installed(e); installed != nil {
			n.need(catalog.ExtensionClass, installed.OID, 0)
		}
	}
}

// hstoreKey binds the one subscript that an hstore takes.
func (b *binder) hstoreKey(subscripts []*pg_query.A_Indices) *expr.Expr {
	if len(subscripts) > 1 || isSlice(subscripts) {
		failAt(nowhere, pgerror.FeatureNotSupported, "hstore allows only one subscript")
	}
	key := b.expr(subscripts[0].Uidx)
	if !overload.CanCast(key.Type, types.Text, function.Assignment) {
		failAt(key.at, pgerror.DatatypeMismatch, "hstore subscript must have type text")
	}
	return b.cast(key, types.Text).Expr
}
