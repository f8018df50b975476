package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/planner/bind"
	"pimento/sql/collation"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

var rangeOptions = []string{"subtype", "subtype_opclass", "collation", "canonical", "subtype_diff", "multirange_type_name"}

func (c *Context) createRange(statement *pg_query.CreateRangeStmt) error {
	return c.createType(statement.TypeName, func(t *catalog.Type) error {
		options := map[string]*pg_query.TypeName{}
		for _, node := range statement.Params {
			option := node.GetDefElem()
			switch name := option.Defname; {
			case !slices.Contains(rangeOptions, name):
				return pgerror.New(pgerror.SyntaxError, `type attribute "%s" not recognized`, name)
			case options[name] != nil:
				return redundantOption(option)
			case option.Arg == nil:
				return pgerror.New(pgerror.SyntaxError, "%s requires a parameter", name)
			}
			options[option.Defname] = optionName(option)
		}
		t.Kind, t.Range = catalog.RangeKind, &catalog.RangeDefinition{}
		if err := c.defineRange(t, options); err != nil {
			return pgerror.Unplaced(err)
		}
		return c.nameMultirange(t, options["multirange_type_name"])
	})
}

func (c *Context) defineRange(t *catalog.Type, options map[string]*pg_query.TypeName) error {
	if options["subtype"] == nil {
		return pgerror.New(pgerror.SyntaxError, `type attribute "subtype" is required`)
	}
	var bound catalog.Column
	switch err := c.declareType(&bound, options["subtype"]); {
	case err != nil:
		return err
	case checkColumnType(&bound) != nil:
		return pgerror.New(pgerror.DatatypeMismatch, "range subtype cannot be %s", bound.Type)
	case bound.Type.Unordered:
		return pgerror.New(pgerror.UndefinedObject, `data type %s has no default operator class for access method "btree"`, bound.Type).
			WithHint("You must specify an operator class for the range type or define a default operator class for the subtype.")
	case options["canonical"] != nil:
		return pgerror.Unsupported("a range type with a canonical function")
	}
	subtype := bound.DeclaredType()
	t.Range.Subtype, t.SQL = catalog.OID(subtype.OID), &types.Type{Range: &types.Range{Subtype: subtype}}
	if class := options["subtype_opclass"]; class != nil {
		parts := parse.Names(class.Names)
		if other, err := system.OperatorClass(btree, parts[len(parts)-1], bound.Type); err != nil {
			return err
		} else if other != "" {
			return pgerror.Unsupported("a range type with an operator class other than the default")
		}
	}
	if given := options["collation"]; given != nil {
		name, err := bind.Collation(given.Names, bound.Type, -1)
		if pgerror.Is(err, pgerror.DatatypeMismatch) {
			return pgerror.New(pgerror.WrongObjectType, "range collation specified but subtype does not support collation")
		} else if t.Range.Collation = name; err != nil {
			return err
		} else if collation.Named(name).Linguistic {
			return pgerror.Unsupported(`a range type with collation "%s"`, name)
		}
	}
	if given := options["subtype_diff"]; given != nil {
		name, err := catalog.NameOf(parse.Names(given.Names))
		if err != nil {
			return err
		}
		arg := c.Scope.TypeName(subtype, types.NoMod)
		signature := name.Quoted() + "(" + arg + ", " + arg + ")"
		oid, err := c.Env.Session.ObjectID(types.FunctionSignatures, signature)
		if t.Range.Difference = catalog.OID(oid); err != nil {
			return pgerror.New(pgerror.UndefinedFunction, "function %s does not exist", signature)
		}
	}
	return nil
}

// nameMultirange gives a range type's multirange its OIDs, and a name unless one is given.
func (c *Context) nameMultirange(t *catalog.Type, given *pg_query.TypeName) error {
	name := catalog.Name{Object: strings.Replace(t.Name, "range", "multirange", 1)}
	if name.Object == t.Name {
		name.Object = parse.Clip(t.Name, parse.MaxIdentifierBytes-len("_multirange")) + "_multirange"
	}
	m, err := c.Scope.Open(t.Database)
	if given != nil && err == nil {
		name, err = catalog.NameOf(parse.Names(given.Names))
	}
	switch t.Range.MultiName = parse.TruncateIdentifier(name.Object); {
	case err != nil:
		return err
	case name.Schema != "" && name.Schema != t.Schema:
		return pgerror.Unsupported("a multirange type in another schema than its range type")
	case t.Range.MultiName == t.Name || m.Catalog.Holder(catalog.TypeKey(t.Namespace, t.Range.MultiName)) != nil:
		taken := duplicateType(t.Range.MultiName)
		if given == nil {
			taken = taken.WithDetail(`Failed while creating a multirange type for type "%s".`, t.Name).
				WithHint(`You can manually specify a multirange type name using the "multirange_type_name" attribute.`)
		}
		return taken
	}
	if t.Range.MultiOID, err = c.Txn.NewOID(); err == nil {
		t.Range.MultiArrayOID, err = c.Txn.NewOID()
	}
	return err
}
