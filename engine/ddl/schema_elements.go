package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// SchemaElements returns the statements inside a CREATE SCHEMA, in the order in which they run.
func SchemaElements(statement *parse.Statement, schema string) ([]*parse.Statement, error) {
	var elements []*parse.Statement
	for _, node := range statement.Node.GetCreateSchemaStmt().SchemaElts {
		if _, name := placeOfElement(node); name.GetSchemaname() != "" && name.Schemaname != schema {
			return nil, pgerror.New(pgerror.InvalidSchemaDefinition, "CREATE specifies a schema (%s) different from the one being created (%s)", name.Schemaname, schema)
		} else if name.GetRelpersistence() == temporary {
			return nil, pgerror.New(pgerror.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
		}
		elements = append(elements, &parse.Statement{Node: node, Text: statement.Text, Start: statement.Start, End: statement.End})
	}
	slices.SortStableFunc(elements, func(a, b *parse.Statement) int {
		first, _ := placeOfElement(a.Node)
		second, _ := placeOfElement(b.Node)
		return cmp.Compare(first, second)
	})
	return elements, nil
}

// placeOfElement ranks a statement so that it follows what it may refer to, and returns the relation that it names, or nil.
func placeOfElement(node *pg_query.Node) (rank int, name *pg_query.RangeVar) {
	names := []*pg_query.RangeVar{node.GetCreateSeqStmt().GetSequence(), node.GetCreateStmt().GetRelation(),
		node.GetViewStmt().GetView(), node.GetIndexStmt().GetRelation(), node.GetCreateTrigStmt().GetRelation()}
	if rank = slices.IndexFunc(names, func(name *pg_query.RangeVar) bool { return name != nil }); rank < 0 {
		return len(names), nil
	}
	return rank, names[rank]
}

// SchemaName returns the name of the schema that a statement creates.
func SchemaName(statement *pg_query.CreateSchemaStmt, scope *catalog.Scope) string {
	return cmp.Or(statement.Schemaname, statement.Authrole.GetRolename(), scope.User)
}
