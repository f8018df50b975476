package access

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/planner/bind"
)

// Authorize fails unless the user may alter or drop the relations and schemas that a
// statement names. It runs before each attempt, so no lock is taken on another's
// object. It passes over a name that does not resolve, which the statement reports.
func Authorize(c *ddl.Context, node *pg_query.Node) error {
	if c.Scope.Actor.Superuser {
		return nil
	}
	g := gate{c}
	switch n := node.Node.(type) {
	case *pg_query.Node_AlterTableStmt:
		return g.ownsRelation(n.AlterTableStmt.Relation, false)
	case *pg_query.Node_AlterSeqStmt:
		return g.ownsRelation(n.AlterSeqStmt.Sequence, false)
	case *pg_query.Node_IndexStmt:
		return g.ownsRelation(n.IndexStmt.Relation, true)
	case *pg_query.Node_ViewStmt:
		if n.ViewStmt.Replace {
			return g.ownsReplaced(n.ViewStmt.View)
		}
	case *pg_query.Node_RenameStmt:
		if n.RenameStmt.RenameType == pg_query.ObjectType_OBJECT_SCHEMA {
			return cmp.Or(g.ownsSchema(n.RenameStmt.Subname), g.mayCreateSchemas())
		}
		return g.ownsRelation(n.RenameStmt.Relation, n.RenameStmt.Subname == "")
	case *pg_query.Node_AlterObjectSchemaStmt:
		return g.mayMove(n.AlterObjectSchemaStmt)
	case *pg_query.Node_ReindexStmt:
		return g.mayReindex(n.ReindexStmt)
	case *pg_query.Node_DropStmt:
		for _, object := range n.DropStmt.Objects {
			if err := g.mayDrop(n.DropStmt.RemoveType, object); err != nil {
				return err
			}
		}
	}
	return nil
}

type gate struct{ *ddl.Context }

// relation returns what holds a name, and its schema. Both are nil if nothing that is stored does.
func (g gate) relation(name catalog.Name) (catalog.Owned, *catalog.Schema) {
	holder, _ := g.Scope.Holder(name) // the statement meets the same error
	m, err := g.Scope.Mount(name)
	if holder == nil || err != nil {
		return nil, nil
	}
	_, key := holder.Identity()
	if schema, ok := m.Catalog.Object(key.Parent).(*catalog.Schema); ok {
		return holder.(catalog.Owned), schema
	}
	return nil, nil
}

// owns checks the holder of a name, which is a table if the name is an index's.
func (g gate) owns(holder catalog.Owned, name string) error {
	_, kind, own := catalog.Classify(holder)
	if own != name {
		kind = "index"
	}
	if !g.ActorFor(holder).Owns(holder.Access()) {
		return catalog.NotOwner(kind, name)
	}
	return nil
}

// ownsRelation takes nil for a statement about another kind of object. addsName also asks for CREATE on the schema.
func (g gate) ownsRelation(name *pg_query.RangeVar, addsName bool) error {
	if name == nil {
		return nil
	}
	holder, schema := g.relation(bind.TableName(name))
	if holder == nil {
		return nil
	}
	if err := g.owns(holder, name.Relname); err != nil || !addsName {
		return err
	}
	return g.ActorFor(schema).Check(schema, catalog.Create)
}

// ownsReplaced checks the relation that is where a new one of a name would go.
func (g gate) ownsReplaced(relation *pg_query.RangeVar) error {
	name := bind.TableName(relation)
	switch m, err := g.Scope.Mount(name); {
	case err != nil || name.Schema != "":
	case relation.Relpersistence == "t" || g.Scope.StartsWithTemporary(m):
		name.Schema = catalog.TemporaryAlias
	case len(g.Scope.Path(m)) > 0:
		name.Schema = g.Scope.Path(m)[0].Name
	}
	if holder, schema := g.relation(name); holder != nil {
		return cmp.Or(g.ActorFor(schema).Check(schema, catalog.Create), g.owns(holder, name.Object))
	}
	return nil
}

func (g gate) schema(database, name string) *catalog.Schema {
	m, err := g.Scope.Mount(catalog.Name{Database: database})
	if err != nil {
		return nil
	}
	return m.Schema(name)
}

func (g gate) ownsSchema(name string) error {
	if schema := g.schema("", name); schema != nil {
		return g.CheckOwner("schema", schema)
	}
	return nil
}

func (g gate) mayCreateSchemas() error {
	m, err := g.Scope.Open(g.Scope.Database)
	if err != nil {
		return err
	}
	return g.Scope.Actor.Check(m.Database, catalog.Create)
}

func (g gate) mayMove(statement *pg_query.AlterObjectSchemaStmt) error {
	if err := g.ownsRelation(statement.Relation, false); err != nil {
		return err
	}
	if schema := g.schema(statement.Relation.GetCatalogname(), statement.Newschema); schema != nil {
		return g.ActorFor(schema).Check(schema, catalog.Create)
	}
	return nil
}

func (g gate) mayReindex(statement *pg_query.ReindexStmt) error {
	if statement.Relation != nil {
		return g.ownsRelation(statement.Relation, false)
	} else if statement.Kind == pg_query.ReindexObjectType_REINDEX_OBJECT_SCHEMA {
		return g.ownsSchema(statement.Name)
	}
	m, err := g.Scope.Open(g.Scope.Database)
	if err != nil {
		return err
	}
	return g.CheckOwner("database", m.Database)
}

// mayDrop lets the owner of a schema drop any relation in it.
func (g gate) mayDrop(kind pg_query.ObjectType, object *pg_query.Node) error {
	if kind == pg_query.ObjectType_OBJECT_SCHEMA {
		return g.ownsSchema(object.GetString_().GetSval())
	}
	name, err := catalog.NameOf(namesOf(object))
	if err != nil || name.Object == "" {
		return nil
	}
	holder, schema := g.relation(name)
	if holder == nil || g.ActorFor(schema).Owns(&schema.Ownership) {
		return nil
	}
	return g.owns(holder, name.Object)
}

func namesOf(list *pg_query.Node) (names []string) {
	for _, item := range list.GetList().GetItems() {
		names = append(names, item.GetString_().GetSval())
	}
	return names
}
