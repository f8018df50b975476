package system

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	for _, pretty := range [][]*types.Type{nil, {types.Bool}} {
		Declare("pg_get_expr", types.Text, getExpression, append([]*types.Type{types.ByName("pg_node_tree"), types.OID}, pretty...)...)
		Declare("pg_get_constraintdef", types.Text, func(c *Context, args Args) any {
			for _, k := range c.constraintsWithOID(args.OID(0)) {
				return c.constraintDefinition(k, styleAt(args, 1))
			}
			return nil
		}, append([]*types.Type{types.OID}, pretty...)...)
	}
	Declare("pg_get_indexdef", types.Text, getIndexDefinition, types.OID)
	Declare("pg_get_indexdef", types.Text, getIndexDefinition, types.OID, types.Int4, types.Bool)
}

// styleAt reads the argument "pretty", which a call may lack.
func styleAt(args Args, i int) form.Style { return form.Style{Pretty: i < args.Len() && args.Bool(i)} }

// nodeTree returns a form as a value of type pg_node_tree.
func nodeTree(f form.Form) any {
	text, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return string(text)
}

func getExpression(c *Context, args Args) any {
	var f form.Form
	if err := json.Unmarshal([]byte(args.Text(0)), &f); err != nil {
		return pgerror.New(pgerror.InvalidParameterValue, "input is not an expression")
	} else if len(f) > 0 && f[0].Kind == form.Query {
		return pgerror.New(pgerror.InvalidParameterValue, "input is a query rather than an expression")
	}
	table := c.reachableTable(args.OID(1))
	if args.OID(1) == 0 {
		if table = (&catalog.Table{Database: c.Name}); slices.ContainsFunc(f, func(p form.Piece) bool { return p.Kind == form.Column }) {
			return pgerror.New(pgerror.InvalidParameterValue, "expression contains variables")
		}
	} else if table == nil {
		return nil
	}
	return c.Scope.Show(c.Env, f, table, styleAt(args, 2))
}

// shownIf returns the text of a column's default or generation expression if a condition holds, or else NULL.
func (c *Context) shownIf(condition bool, a attribute) any {
	if !condition {
		return nil
	}
	return c.Scope.Show(c.Env, a.Form, a.of.Table, form.Style{})
}

// spelling returns a relation's name, with its schema unless that may be left out and is on the search path.
func (c *Context) spelling(table *catalog.Table, mayShorten bool) string {
	if mayShorten {
		return c.relationName(table.OID)
	}
	return catalog.Name{Schema: table.Schema, Object: table.Name}.Quoted()
}

func columnList(table *catalog.Table, ids []expr.ColumnID) string {
	return "(" + form.List(lists.Map(ids, func(id expr.ColumnID) string { return table.Columns[table.Position(id)].Name })) + ")"
}

// words joins those of some parts that are not empty.
func words(parts ...string) string {
	return strings.Join(where(parts, func(part string) bool { return part != "" }), " ")
}

func included(table *catalog.Table, index *catalog.Index) string {
	return choose(len(index.Include) > 0, "INCLUDE "+columnList(table, index.Include), "")
}

func nullsNotDistinct(index *catalog.Index) string {
	return choose(index.NullsNotDistinct, "NULLS NOT DISTINCT", "")
}

func (c *Context) constraintDefinition(k constraint, style form.Style) string {
	var text string
	switch f := k.foreign; {
	case k.kind == "t":
		text = "TRIGGER"
	case k.check != nil:
		text = words("CHECK ("+c.Scope.Show(c.Env, k.check.Form, k.table, style)+")", choose(k.check.NoInherit, "NO INHERIT", ""))
	case k.key != nil:
		text = words(choose(k.key.Primary, "PRIMARY KEY", "UNIQUE"), nullsNotDistinct(k.key), columnList(k.table, k.columns), included(k.table, k.key))
	default:
		on := func(event string, action catalog.Action) string {
			return choose(action != catalog.NoAction, event+actionNames[action], "")
		}
		parent := c.referenced(k).Table
		text = words("FOREIGN KEY", columnList(k.table, k.columns), "REFERENCES", c.spelling(parent, true)+columnList(parent, f.References),
			choose(f.MatchFull, "MATCH FULL", ""), on("ON UPDATE ", f.OnUpdate), on("ON DELETE ", f.OnDelete),
			choose(len(f.SetColumns) > 0, columnList(k.table, f.SetColumns), ""))
	}
	return words(text, choose(k.Deferrable, "DEFERRABLE", ""), choose(k.InitiallyDeferred, "INITIALLY DEFERRED", ""), choose(k.notValid, "NOT VALID", ""))
}

func getIndexDefinition(c *Context, args Args) any {
	r, found := c.class(args.OID(0))
	if !found || r.index == nil {
		return nil
	} else if args.Len() == 1 || args.Int(1) == 0 {
		return c.indexDefinition(r, styleAt(args, 2))
	}
	if number := int(args.Int(1)); number > 0 && number <= len(r.index.Columns) {
		return c.Scope.ShowKey(c.Env, r.Table, r.index, number-1, styleAt(args, 2))
	} else if number -= len(r.index.Columns); number > 0 && number <= len(r.index.Include) {
		return parse.QuoteIdentifier(r.Columns[r.Position(r.index.Include[number-1])].Name)
	}
	return ""
}

func (c *Context) indexDefinition(r class, style form.Style) string {
	keys := make([]string, len(r.index.Columns))
	for i := range keys {
		column, order, method := r.KeyColumn(r.index, i), r.index.OrderAt(i), indexMethod(r.index)
		keys[i] = c.Scope.ShowKey(c.Env, r.Table, r.index, i, style)
		isDefault := findOperatorClass(method, order.OperatorClass, column.Type) == findOperatorClass(method, "", column.Type)
		if own := collationOr(column.Collation, c.typeRowOf(column.Type).collation); collationOr(order.Collation, own) != own {
			keys[i] += " COLLATE " + parse.QuoteIdentifier(order.Collation)
		}
		keys[i] = words(keys[i], choose(isDefault && order.ClassOptions == "", "", c.operatorClassName(order.OperatorClass)),
			choose(order.ClassOptions == "", "", optionList(strings.Split(order.ClassOptions, ","))), choose(order.Descending, "DESC", ""),
			choose(order.NullsFirst == order.Descending, "", choose(order.NullsFirst, "NULLS FIRST", "NULLS LAST")))
	}
	var predicate string
	if r.index.Predicate != nil {
		predicate = "WHERE " + c.Scope.Show(c.Env, r.index.Predicate.Form, r.Table, style)
	}
	return words("CREATE", choose(r.index.Unique, "UNIQUE", ""), "INDEX", parse.QuoteIdentifier(r.index.Name), choose(r.IsPartitioned(), "ON ONLY", "ON"), c.spelling(r.Table, style.Pretty),
		"USING", cmp.Or(r.index.Method, "btree"), "("+strings.Join(keys, ", ")+")", included(r.Table, r.index), nullsNotDistinct(r.index), withParameters(r.index), predicate)
}

func withParameters(index *catalog.Index) string {
	return choose(len(index.Parameters) > 0, "WITH "+optionList(index.Parameters), "")
}

// optionList spells name=value pairs, in parentheses.
func optionList(options []string) string {
	pairs := make([]string, len(options))
	for i, pair := range options {
		name, value, _ := strings.Cut(pair, "=")
		pairs[i] = name + "=" + choose(parse.QuoteIdentifier(value) == value, value, "'"+value+"'")
	}
	return "(" + strings.Join(pairs, ", ") + ")"
}
