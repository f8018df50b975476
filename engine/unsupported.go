package engine

import (
	"cmp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/engine/access"
	"pimento/engine/ddl"
	"pimento/sql/pgerror"
)

// unsupportedStatement names a statement that is not built.
func unsupportedStatement(node *pg_query.Node) error {
	return pgerror.Unsupported("%s", commandName(node))
}

// commandNames has the statements whose nodes are not named after their keywords.
var commandNames = map[string]string{
	"rule":              "CREATE RULE",
	"create_event_trig": "CREATE EVENT TRIGGER",
	"alter_event_trig":  "ALTER EVENT TRIGGER", "composite_type": "CREATE TYPE",
	"create_range": "CREATE TYPE", "create_stats": "CREATE STATISTICS",
	"alter_stats": "ALTER STATISTICS", "create_plang": "CREATE LANGUAGE", "create_am": "CREATE ACCESS METHOD",
	"create_fdw": "CREATE FOREIGN DATA WRAPPER", "alter_fdw": "ALTER FOREIGN DATA WRAPPER",
	"create_op_class": "CREATE OPERATOR CLASS", "create_op_family": "CREATE OPERATOR FAMILY", "create_foreign_server": "CREATE SERVER",
	"create_table_space": "CREATE TABLESPACE", "drop_table_space": "DROP TABLESPACE", "sec_label": "SECURITY LABEL",
	"grant": "GRANT or REVOKE", "grant_role": "GRANT or REVOKE",
	"alter_owner":    "ALTER ... OWNER TO",
	"alter_role_set": "ALTER ROLE ... SET", "alter_database_set": "ALTER DATABASE ... SET",
}

func commandName(node *pg_query.Node) string {
	switch n := node.Node.(type) {
	case *pg_query.Node_DropStmt:
		return "DROP " + objectName(n.DropStmt.RemoveType)
	case *pg_query.Node_RenameStmt:
		if kind := n.RenameStmt.RenameType; kind != pg_query.ObjectType_OBJECT_COLUMN {
			return "ALTER " + objectName(kind)
		}
		return "ALTER " + objectName(n.RenameStmt.RelationType)
	case *pg_query.Node_AlterObjectSchemaStmt:
		return "ALTER " + objectName(n.AlterObjectSchemaStmt.ObjectType)
	case *pg_query.Node_DefineStmt:
		if n.DefineStmt.Kind == pg_query.ObjectType_OBJECT_TYPE {
			return "CREATE TYPE of a base or shell type"
		}
		return "CREATE " + objectName(n.DefineStmt.Kind)
	case *pg_query.Node_AlterTableStmt:
		return "ALTER " + objectName(n.AlterTableStmt.Objtype)
	}
	message := node.ProtoReflect()
	kind := strings.TrimSuffix(string(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Name()), "_stmt")
	if name, ok := commandNames[kind]; ok {
		return name
	}
	return strings.ToUpper(strings.ReplaceAll(kind, "_", " "))
}

func objectName(kind pg_query.ObjectType) string {
	return strings.NewReplacer("OBJECT_", "", "_", " ", "MATVIEW", "MATERIALIZED VIEW", "FOREIGN_SERVER", "SERVER", "FDW", "FOREIGN DATA WRAPPER",
		"OPCLASS", "OPERATOR CLASS", "OPFAMILY", "OPERATOR FAMILY", "TSCONFIGURATION", "TEXT SEARCH CONFIGURATION",
		"TSDICTIONARY", "TEXT SEARCH DICTIONARY", "TSPARSER", "TEXT SEARCH PARSER", "TSTEMPLATE", "TEXT SEARCH TEMPLATE").Replace(kind.String())
}

// commandTag returns what messages call a statement that is no query.
func commandTag(st statement) string {
	if command := cmp.Or(access.Find(st.Node), ddl.Find(st.Statement)); command != nil {
		return command.Tag
	}
	return strings.TrimPrefix(commandName(st.Node), "VARIABLE ")
}
