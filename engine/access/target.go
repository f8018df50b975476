package access

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
)

// target is an object that a statement names, and its database.
type target struct {
	catalog.Mount
	object catalog.Owned
}

func errSystemObject() error {
	return pgerror.Unsupported("changing the owner or the privileges of a system object")
}

func (c *change) grantTargets(statement *pg_query.GrantStmt) (targets []target, fixed []builtin, _ error) {
	for _, node := range statement.Objects {
		if found, isBuiltin, err := c.builtins(statement, node); err != nil {
			return nil, nil, err
		} else if isBuiltin {
			fixed = append(fixed, found...)
			continue
		}
		if statement.Targtype != pg_query.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
			t, err := c.find(statement.Objtype, node)
			if err != nil {
				return nil, nil, err
			}
			targets = append(targets, t)
			continue
		}
		place, err := c.find(pg_query.ObjectType_OBJECT_SCHEMA, node)
		if err != nil {
			return nil, nil, err
		}
		schema := place.object.(*catalog.Schema)
		if err := c.Scope.CheckUsage(place.Mount, schema); err != nil {
			return nil, nil, err
		}
		for child := range place.Catalog.Children(schema.OID) {
			if r, ok := child.(*catalog.Routine); ok && statement.Objtype != pg_query.ObjectType_OBJECT_ROUTINE &&
				(r.Kind == catalog.ProcedureKind) != (statement.Objtype == pg_query.ObjectType_OBJECT_PROCEDURE) {
				continue
			}
			table, isTable := child.(*catalog.Table)
			if class, _, _ := catalog.Classify(child.(catalog.Owned)); class == grantClasses[statement.Objtype] && (!isTable || place.Shows(table)) {
				targets = append(targets, target{place.Mount, child.(catalog.Owned)})
			}
		}
	}
	return targets, fixed, nil
}

// find resolves the name of an object whose owner and privileges are stored.
func (c *change) find(kind pg_query.ObjectType, name *pg_query.Node) (target, error) {
	switch kind {
	case pg_query.ObjectType_OBJECT_DATABASE:
		m, err := c.Scope.Open(name.GetString_().GetSval())
		return target{m, m.Database}, err
	case pg_query.ObjectType_OBJECT_SCHEMA:
		m, err := c.Scope.Open(c.Scope.Database)
		if err != nil {
			return target{}, err
		}
		schema := m.Schema(name.GetString_().GetSval())
		if schema == nil {
			return target{}, catalog.NoSuchSchema(name.GetString_().GetSval())
		} else if schema.IsSystem() || schema.IsTemporary() {
			return target{}, errSystemObject()
		}
		return target{m, schema}, nil
	case pg_query.ObjectType_OBJECT_TABLE, pg_query.ObjectType_OBJECT_SEQUENCE:
		return c.findRelation(bind.TableName(name.GetRangeVar()), kind == pg_query.ObjectType_OBJECT_SEQUENCE)
	case pg_query.ObjectType_OBJECT_TYPE, pg_query.ObjectType_OBJECT_DOMAIN:
		return c.findType(name)
	case pg_query.ObjectType_OBJECT_FUNCTION, pg_query.ObjectType_OBJECT_PROCEDURE, pg_query.ObjectType_OBJECT_ROUTINE:
		r, err := c.FindRoutine(kind, name.GetObjectWithArgs())
		if err != nil {
			return target{}, err
		}
		m, err := c.Scope.Open(r.Database)
		return target{m, r}, err
	}
	return target{}, pgerror.Unsupported("GRANT or REVOKE on a %s", keyword(kind))
}

func (c *change) findRelation(name catalog.Name, onlySequence bool) (target, error) {
	m, err := c.Scope.Mount(name)
	if err != nil {
		return target{}, err
	} else if name.Schema != "" && m.Schema(name.Schema) == nil {
		return target{}, catalog.NoSuchSchema(name.Schema)
	}
	holder, err := c.Scope.Holder(name)
	switch table, isTable := holder.(*catalog.Table); {
	case err != nil:
		return target{}, err
	case holder == nil:
		return target{}, catalog.NoSuchRelation(name)
	case isTable && table.Name != name.Object:
		return target{}, pgerror.New(pgerror.WrongObjectType, `"%s" is an index`, name.Object)
	case isTable && onlySequence:
		return target{}, catalog.NotSequence(name.Object)
	case isTable && table.System != nil:
		return target{}, errSystemObject()
	}
	return target{m, holder.(catalog.Owned)}, nil
}

// findType refuses an array type, and the row type of a table. They have the owner and the privileges of what they are made from.
func (c *change) findType(parts *pg_query.Node) (target, error) {
	name, err := catalog.NameOf(namesOf(parts))
	if err != nil {
		return target{}, err
	}
	builtin, holder, isArray, err := c.Scope.TypeHolder(name)
	switch defined, isDefined := holder.(*catalog.Type); {
	case err != nil:
		return target{}, err
	case builtin != nil:
		return target{}, errSystemObject()
	case holder == nil:
		return target{}, catalog.NoSuchType(name)
	case isArray:
		return target{}, invalidGrant("cannot set privileges of array types").WithHint("Set the privileges of the element type instead.")
	case !isDefined:
		return target{}, pgerror.Unsupported("changing the owner or the privileges of a table's row type")
	default:
		m, err := c.Scope.Mount(name)
		return target{m, defined}, err
	}
}
