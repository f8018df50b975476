package system

import (
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"pimento/catalog"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	Declare("format_type", types.Text, formatType, types.OID, types.Int4).Strict = false
	Declare("oidvectortypes", types.Text, func(c *Context, args Args) any {
		var list types.ArrayValue
		list.Decode(types.OIDVector, args.Args[0].Bytes(args.Row))
		oids := make([]catalog.OID, list.Elements.Len())
		for i := range oids {
			oids[i] = catalog.OID(list.Elements.Get(i).Int())
		}
		return strings.Join(lists.Map(oids, c.typeName), ", ")
	}, types.OIDVector)
}

func formatType(c *Context, args Args) any {
	switch {
	case args.IsNull(0):
		return nil
	case args.IsNull(1):
		return c.typeName(args.OID(0))
	}
	return c.typeNameWith(args.OID(0), int32(args.Int(1)), true)
}

// typeName returns a type's name as SQL spells it, with its schema unless the search path finds it.
func (c *Context) typeName(oid catalog.OID) string { return c.typeNameWith(oid, types.NoMod, false) }

// typeNameWith is typeName with a modifier. If exact, a name that implies a modifier does not stand for a type that has none.
func (c *Context) typeNameWith(oid catalog.OID, mod int32, exact bool) string {
	t, builtin := c.typeRow(oid), types.ByOID(uint32(oid))
	switch {
	case t == nil:
		return choose(oid == 0, "-", "???")
	case t.isArray():
		return c.typeNameWith(t.element, mod, exact) + "[]"
	case mod >= 0 && builtin != nil && builtin.FormatMod != nil:
		return builtin.FormatMod(mod)
	case mod < 0 && exact && (builtin == types.Bpchar || t.sqlName == "bit"):
		return parse.QuoteIdentifier(t.name)
	}
	name := t.sqlName
	if name == "" {
		name = qualified(t.schema, t.name, c.isTypeVisible(t))
	}
	if mod >= 0 && (t.modIn != 0 || t.sqlName == t.name || t.sqlName == "") { // a keyword such as integer takes none
		name += "(" + strconv.Itoa(int(mod)) + ")"
	}
	return name
}

func qualified(schema *catalog.Schema, name string, visible bool) string {
	return catalog.Name{Schema: choose(visible, "", schema.Name), Object: name}.Quoted()
}

// findType returns the first type of a name in some schemas, or nil.
func (c *Context) findType(schemas []*catalog.Schema, name string) *typeRow {
	for _, schema := range schemas {
		for _, t := range c.typesIn(schema, name) {
			return t
		}
	}
	return nil
}

func (c *Context) isTypeVisible(t *typeRow) bool {
	found := c.findType(c.path(), t.name)
	return found != nil && found.oid == t.oid
}

// parseType resolves a type as SQL spells it. A modifier is allowed, and has no effect.
func (c *Context) parseType(text string) (catalog.OID, error) {
	node, err := parseTypeName(text)
	if err != nil {
		return 0, err
	}
	name, err := catalog.NameOf(lists.Map(node.Names, func(n *pg_query.Node) string { return n.GetString_().GetSval() }))
	if err != nil {
		return 0, err
	}
	schemas, err := c.searched(name)
	if err != nil {
		return 0, err
	}
	isArray := len(node.ArrayBounds) > 0
	switch t := c.findType(schemas, name.Object); {
	case t == nil:
		return 0, pgerror.New(pgerror.UndefinedObject, `type "%s%s" does not exist`, name, choose(isArray, "[]", ""))
	case len(node.Typmods) > 0 && t.modIn == 0:
		return 0, pgerror.New(pgerror.SyntaxError, `type modifier is not allowed for type "%s"`, name)
	case isArray && t.array == 0:
		return 0, pgerror.New(pgerror.UndefinedObject, `type "%s[]" does not exist`, name)
	default:
		return choose(isArray, t.array, t.oid), nil
	}
}

// parseTypeName has the grammar read text inside a cast, and refuses text that makes the statement more than that.
func parseTypeName(text string) (*pg_query.TypeName, error) {
	invalid := pgerror.New(pgerror.SyntaxError, `invalid type name "%s"`, text)
	statements, err := parse.Parse("SELECT NULL::" + text + "\nAS t")
	if err != nil && !pgerror.Is(err, pgerror.SyntaxError) {
		return nil, pgerror.New(pgerror.From(err).Code, "%s", pgerror.From(err).Message)
	} else if len(statements) != 1 {
		return nil, invalid
	}
	query := statements[0].Node.GetSelectStmt()
	if len(query.GetTargetList()) != 1 ||
		!proto.Equal(query, &pg_query.SelectStmt{TargetList: query.TargetList, LimitOption: query.LimitOption, Op: query.Op}) {
		return nil, invalid
	}
	cast := query.TargetList[0].GetResTarget().GetVal().GetTypeCast()
	if !cast.GetArg().GetAConst().GetIsnull() || cast.TypeName.Setof {
		return nil, invalid
	}
	return cast.TypeName, nil
}
