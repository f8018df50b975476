package system

import (
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/textsearch"
	"pimento/sql/types"
)

// ObjectID resolves the text form of an alias of oid.
func ObjectID(session Session, class types.ObjectClass, text string) (catalog.OID, error) {
	c, err := newContext(session, nil)
	if err != nil {
		return 0, err
	}
	switch class {
	case types.Types:
		return c.parseType(text)
	case types.Functions, types.FunctionSignatures:
		return c.parseFunction(text, class == types.FunctionSignatures)
	case types.Operators, types.OperatorSignatures:
		return c.parseOperator(text, class == types.OperatorSignatures)
	}
	name, err := catalog.ParseName(text)
	switch {
	case err != nil:
		return 0, err
	case class == types.Relations:
		return c.Scope.RelationOID(name)
	case class != types.Namespaces && class != types.Roles:
		return c.parseListed(listings[class], name)
	case name.Schema != "":
		return 0, pgerror.New(pgerror.InvalidName, "invalid name syntax")
	case class == types.Roles:
		if role := c.Actor().Roles.Role(name.Object); role != nil {
			return role.OID, nil
		}
		return 0, catalog.NoSuchRole(name.Object)
	}
	if schema := c.Schema(name.Object); schema != nil {
		return schema.OID, nil
	}
	return 0, catalog.NoSuchSchema(name.Object)
}

// ObjectName is the inverse of ObjectID. It is empty if there is no such object.
func ObjectName(session Session, class types.ObjectClass, oid catalog.OID) string {
	c, err := newContext(session, nil)
	if err != nil {
		return ""
	}
	switch class {
	case types.Relations:
		return c.relationName(oid)
	case types.Types:
		return choose(c.typeRow(oid) != nil, c.typeName(oid), "")
	case types.Functions, types.FunctionSignatures:
		return c.functionName(oid, class == types.FunctionSignatures)
	case types.Operators, types.OperatorSignatures:
		return c.operatorName(oid, class == types.OperatorSignatures)
	case types.Namespaces:
		if schema := c.schema(oid); schema != nil {
			return parse.QuoteIdentifier(schema.Name)
		}
	case types.Roles:
		if role := c.Actor().Roles.RoleByOID(oid); role != nil {
			return parse.QuoteIdentifier(role.Name)
		}
	default:
		if name, found := c.listedName(listings[class], oid); found {
			return parse.QuoteIdentifier(name)
		}
	}
	return ""
}

func (c *Context) relationName(oid catalog.OID) string {
	name, found := c.Catalog.RelationName(oid)
	if !found {
		for _, m := range c.Session.Databases() {
			if name, found = m.Catalog.RelationName(oid); found {
				break
			}
		}
	}
	if !found || !c.reaches(name.Database) {
		return ""
	}
	return c.Scope.Shorten(name).Quoted()
}

// reaches reports whether the user may look into a database. OIDs are unique in the server, so one may lead anywhere.
func (c *Context) reaches(database string) bool {
	_, err := c.Scope.Mount(catalog.Name{Database: database})
	return err == nil
}

// reachableTable returns a table, a view or a sequence by an OID that the user gave, or nil.
func (c *Context) reachableTable(oid catalog.OID) *catalog.Table {
	if table := c.Scope.TableByOID(c.Name, oid); table != nil && c.reaches(table.Database) {
		return table
	}
	return nil
}

// searched returns the schemas in which a name is looked for.
func (c *Context) searched(name catalog.Name) ([]*catalog.Schema, error) {
	if m, err := c.Scope.Mount(name); err != nil || m.OID != c.OID {
		return nil, pgerror.New(pgerror.FeatureNotSupported, "cross-database references are not implemented: %s", name)
	} else if name.Schema == "" {
		return c.path(), nil
	} else if schema := c.Schema(name.Schema); schema != nil {
		return []*catalog.Schema{schema}, c.Scope.CheckUsage(c.Mount, schema)
	}
	return nil, catalog.NoSuchSchema(name.Schema)
}

// listing is a catalog whose objects are all in pg_catalog.
type listing struct{ relation, nameColumn, noun string }

var collationListing = listing{"pg_collation", "collname", "collation"}

var listings = map[types.ObjectClass]listing{
	types.Collations:           collationListing,
	types.SearchConfigurations: {"pg_ts_config", "cfgname", "text search configuration"},
	types.SearchDictionaries:   {"pg_ts_dict", "dictname", "text search dictionary"},
}

type listedObject struct {
	oid  catalog.OID
	name string
}

// listed returns a listing's objects.
func (c *Context) listed(l listing) []listedObject {
	list, known := c.listings[l]
	if source := sources[l.relation]; source != nil && !known {
		rows := source.open(c, nil, scan.Request{})
		oid, name := rows.column("oid"), rows.column(l.nameColumn)
		for row := range rows.count {
			list = append(list, listedObject{catalog.OID(integerOf(oid(row))), name(row).(string)})
		}
		c.listings = map[listing][]listedObject{l: list}
	}
	return list
}

func (c *Context) listedName(l listing, oid catalog.OID) (_ string, found bool) {
	for _, o := range c.listed(l) {
		if o.oid == oid {
			return o.name, true
		}
	}
	return "", false
}

func (c *Context) parseListed(l listing, name catalog.Name) (catalog.OID, error) {
	schemas, err := c.searched(name)
	if err != nil {
		return 0, err
	}
	for _, o := range c.listed(l) {
		if o.name == name.Object && slices.Contains(schemas, catalog.PgCatalog) {
			return o.oid, nil
		}
	}
	if l == listings[types.SearchConfigurations] && textsearch.IsUnbuilt(name.Object) {
		return 0, pgerror.Unsupported(`%s "%s"`, l.noun, name)
	}
	return 0, pgerror.New(pgerror.UndefinedObject, `%s "%s"%s does not exist`, l.noun, name, choose(l == collationListing, ` for encoding "UTF8"`, ""))
}

// parseSignature reads a name and, if it has a signature, the types in parentheses after it. NONE gives 0.
func (c *Context) parseSignature(text string, hasSignature bool) (name catalog.Name, schemas []*catalog.Schema, args []catalog.OID, err error) {
	if hasSignature {
		var list []string
		if text, list, err = splitSignature(text); err != nil {
			return name, nil, nil, err
		}
		args = make([]catalog.OID, len(list))
		for i := 0; i < len(list) && err == nil; i++ {
			if !strings.EqualFold(list[i], "none") {
				args[i], err = c.parseType(list[i])
			}
		}
	}
	if err == nil {
		name, err = catalog.ParseName(text)
	}
	if err == nil {
		schemas, err = c.searched(name)
	}
	return name, schemas, args, err
}

// splitSignature parts "name(a, b)" at its outer parentheses and commas.
func splitSignature(text string) (name string, args []string, err error) {
	invalid := func(expected string) error {
		return pgerror.New(pgerror.InvalidTextRepresentation, "expected %s", expected)
	}
	text = strings.TrimSpace(text)
	start, depth, quoted := 0, 0, false
	for i := range len(text) {
		switch ch := text[i]; {
		case ch == '"':
			quoted = !quoted
		case quoted:
		case ch == '(' && start == 0:
			name, start = text[:i], i+1
		case start == 0:
		case depth == 0 && (ch == ',' || ch == ')' && i == len(text)-1):
			arg := strings.TrimSpace(text[start:i])
			if start = i + 1; arg != "" {
				args = append(args, arg)
			} else if ch == ',' || len(args) > 0 {
				return "", nil, invalid("a type name")
			}
			if ch == ')' {
				return name, args, nil
			}
		case ch == '(':
			depth++
		case ch == ')':
			depth--
		}
	}
	return "", nil, invalid(choose(start == 0, "a left parenthesis", "a right parenthesis"))
}

func (c *Context) parseFunction(text string, hasSignature bool) (catalog.OID, error) {
	name, schemas, args, err := c.parseSignature(text, hasSignature)
	if err != nil {
		return 0, err
	}
	if name.Schema == "" {
		schemas = where(schemas, func(s *catalog.Schema) bool { return !s.IsTemporary() })
	}
	found := where(c.routinesIn(schemas, name.Object), func(f *routine) bool { return !hasSignature || slices.Equal(f.args, args) })
	if len(found) == 0 {
		return 0, pgerror.New(pgerror.UndefinedFunction, `function "%s" does not exist`, text)
	} else if len(found) > 1 && !hasSignature {
		return 0, pgerror.New(pgerror.AmbiguousFunction, `more than one function named "%s"`, text)
	}
	return found[0].oid, nil
}

func (c *Context) functionName(oid catalog.OID, withSignature bool) string {
	f := c.routine(oid)
	if f == nil {
		return ""
	}
	visible := c.isRoutineVisible(f)
	if withSignature {
		return qualified(f.schema, f.name, visible) + "(" + strings.Join(lists.Map(f.args, c.typeName), ",") + ")"
	}
	return qualified(f.schema, f.name, visible && len(c.visibleRoutines(f.name)) == 1)
}

func operatorsSpelled(symbol string) []*operator {
	return where(operators().list, func(o *operator) bool { return o.symbol == symbol })
}

func (c *Context) parseOperator(text string, hasSignature bool) (catalog.OID, error) {
	name, schemas, args, err := c.parseSignature(text, hasSignature)
	switch {
	case err != nil:
		return 0, err
	case hasSignature && len(args) == 1:
		return 0, pgerror.New(pgerror.UndefinedParameter, "missing argument").WithHint("Use NONE to denote the missing argument of a unary operator.")
	case hasSignature && len(args) != 2:
		return 0, pgerror.New(pgerror.TooManyArguments, "too many arguments").WithHint("Provide two argument types for operator.")
	}
	found := where(operatorsSpelled(name.Object), func(o *operator) bool {
		return slices.Contains(schemas, catalog.PgCatalog) && (!hasSignature || o.left == args[0] && o.right == args[1])
	})
	if len(found) == 0 {
		return 0, pgerror.New(pgerror.UndefinedFunction, "operator does not exist: %s", text)
	} else if len(found) > 1 {
		return 0, pgerror.New(pgerror.AmbiguousFunction, "more than one operator named %s", text)
	}
	return found[0].oid, nil
}

func (c *Context) operatorName(oid catalog.OID, withSignature bool) string {
	switch o := findOperator(oid); {
	case o == nil:
		return ""
	case withSignature:
		return o.symbol + "(" + choose(o.left == 0, "NONE", c.typeName(o.left)) + "," + c.typeName(o.right) + ")"
	default:
		return choose(len(operatorsSpelled(o.symbol)) > 1, "pg_catalog.", "") + o.symbol
	}
}
