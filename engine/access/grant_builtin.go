package access

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind"
	"pimento/planner/bind/unbuilt"
	"pimento/sql/function"
	"pimento/sql/pgerror"
)

// builtin is an object whose privileges are fixed.
type builtin struct {
	name string
	// public is what every role has on it.
	public catalog.Privilege
}

func systemRelation(table *catalog.Table) builtin {
	b := builtin{name: table.Name}
	for _, item := range table.ACL {
		if item.Grantee == catalog.Public {
			b.public |= item.Privileges
		}
	}
	return b
}

// builtins returns the built-in objects that a name in a GRANT stands for. isBuiltin is false if it stands for others.
func (c *change) builtins(statement *pg_query.GrantStmt, node *pg_query.Node) (found []builtin, isBuiltin bool, _ error) {
	class := grantClasses[statement.Objtype]
	switch inSchema := statement.Targtype == pg_query.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA; {
	case inSchema || class == catalog.SchemaACL:
		name := node.GetString_().GetSval()
		if name != catalog.PgCatalog.Name && name != catalog.InformationSchema.Name {
			return nil, false, nil
		} else if !inSchema {
			return []builtin{{name, catalog.Usage}}, true, nil
		} else if class == catalog.FunctionACL {
			return []builtin{{name, catalog.Execute}}, true, nil
		}
		for _, table := range catalog.SystemRelations() {
			if table.Schema == name && class == catalog.TableACL {
				found = append(found, systemRelation(table))
			}
		}
		return found, true, nil
	case class == catalog.TableACL:
		holder, err := c.Scope.Holder(bind.TableName(node.GetRangeVar()))
		if table, ok := holder.(*catalog.Table); ok && table.System != nil {
			return []builtin{systemRelation(table)}, true, err
		}
	case class == catalog.TypeACL:
		name, _ := catalog.NameOf(namesOf(node)) // findType reports a bad name
		t, holder, isArray, _ := c.Scope.TypeHolder(name)
		if _, isMember := holder.(*catalog.Extension); t != nil || isMember && !isArray {
			return []builtin{{name.Object, catalog.Usage}}, true, nil
		}
	case class == catalog.FunctionACL:
		_, err := c.FindRoutine(statement.Objtype, node.GetObjectWithArgs())
		if err != nil && statement.Objtype != pg_query.ObjectType_OBJECT_PROCEDURE {
			if name, isMember := c.extensionFunction(node.GetObjectWithArgs()); isMember {
				return []builtin{{name, catalog.Execute}}, true, nil
			}
		}
		if statement.Objtype != pg_query.ObjectType_OBJECT_PROCEDURE && (pgerror.Is(err, pgerror.UndefinedFunction) || pgerror.Is(err, pgerror.FeatureNotSupported)) {
			return builtinFunction(node.GetObjectWithArgs())
		}
	case statement.Objtype == pg_query.ObjectType_OBJECT_LANGUAGE:
		name := node.GetString_().GetSval()
		if name != "sql" && name != "plpgsql" {
			return nil, true, pgerror.New(pgerror.UndefinedObject, `language "%s" does not exist`, name)
		}
		return []builtin{{name, catalog.Usage}}, true, nil
	}
	return nil, false, nil
}

// builtinFunction goes by the name alone, since all functions of a name have the same privileges.
func builtinFunction(named *pg_query.ObjectWithArgs) (_ []builtin, isBuiltin bool, _ error) {
	name, err := catalog.NameOf(namesOf(pg_query.MakeListNode(named.Objname)))
	switch {
	case err != nil || name.Schema != "" && name.Schema != catalog.PgCatalog.Name:
	case len(function.Named(name.Object)) > 0:
		return []builtin{{name.Object, catalog.Execute}}, true, nil
	case unbuilt.IsFunction(name.Object):
		return nil, true, pgerror.Unsupported("function %s", name.Object)
	}
	return nil, false, err
}

// extensionFunction goes by the name alone too. A dump has grants on all members, so those that are not built count.
func (c *change) extensionFunction(named *pg_query.ObjectWithArgs) (_ string, isMember bool) {
	name, _ := catalog.NameOf(namesOf(pg_query.MakeListNode(named.Objname))) // FindRoutine reports a bad name
	installed, _ := c.Scope.Extensions(name)
	return name.Object, slices.ContainsFunc(installed, func(e *catalog.Extension) bool {
		return len(e.Members.Spelled(name.Object)) > 0 || slices.Contains(e.Members.Unbuilt, name.Object)
	})
}

// grantOnBuiltins stores nothing. What every role has needs no grant, and the rest cannot be given, which a warning says.
func (c *change) grantOnBuiltins(objects []builtin, r *grantRequest) error {
	asked := r.privileges
	for _, privileges := range r.columns {
		asked |= privileges
	}
	if r.all {
		asked = r.class.All()
	}
	var short []string
	for _, b := range objects {
		if !r.isGrant && !r.withOption && asked&b.public != 0 && slices.Contains(r.grantees, catalog.Public) {
			return errSystemObject()
		} else if r.isGrant && (asked&^b.public != 0 || r.withOption) {
			short = append(short, `"`+b.name+`"`)
		}
	}
	if len(short) > 0 {
		c.notify(pgerror.Warning(pgerror.PrivilegeNotGranted, "not all privileges were granted for %s", strings.Join(short, ", ")).
			WithDetail("The privileges on a system object are fixed."))
	}
	return nil
}
