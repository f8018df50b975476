package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl/parameter"
	"pimento/engine/lock"
	"pimento/sql/pgerror"
)

// actionOn is actionOf for a relation that may be a view.
func actionOn(view *catalog.Table, cmd *pg_query.AlterTableCmd) (action, error) {
	if view.View == nil || view.IsMaterialized() && slices.Contains(materializedActions, cmd.Subtype) {
		return actionOf(cmd), nil
	} else if view.IsMaterialized() {
		return action{}, wrongAction(view, cmd)
	}
	switch cmd.Subtype {
	case pg_query.AlterTableType_AT_ColumnDefault, pg_query.AlterTableType_AT_ChangeOwner:
		return actionOf(cmd), nil
	case pg_query.AlterTableType_AT_SetRelOptions, pg_query.AlterTableType_AT_ResetRelOptions:
		return action{passLast, lock.AccessExclusive, (*draft).alterViewOptions}, nil
	}
	return action{}, wrongAction(view, cmd)
}

func wrongAction(view *catalog.Table, cmd *pg_query.AlterTableCmd) error {
	return actionNotFor(view.Kind()+"s", view.Name, cmd)
}

// actionNotFor refuses an action on a relation, whose kind is in the plural.
func actionNotFor(kinds, relation string, cmd *pg_query.AlterTableCmd) error {
	name, known := actionWords[cmd.Subtype]
	if !known {
		name = actionName(cmd)
	}
	return pgerror.New(pgerror.WrongObjectType, `ALTER action %s cannot be performed on relation "%s"`, name, relation).
		WithDetail("This operation is not supported for %s.", kinds)
}

// actionWords has the actions that errors do not call by the names of their nodes.
var actionWords = map[pg_query.AlterTableType]string{
	pg_query.AlterTableType_AT_AlterColumnType:           "ALTER COLUMN ... SET DATA TYPE",
	pg_query.AlterTableType_AT_ColumnDefault:             "ALTER COLUMN ... SET DEFAULT",
	pg_query.AlterTableType_AT_SetNotNull:                "ALTER COLUMN ... SET NOT NULL",
	pg_query.AlterTableType_AT_DropNotNull:               "ALTER COLUMN ... DROP NOT NULL",
	pg_query.AlterTableType_AT_SetStatistics:             "ALTER COLUMN ... SET STATISTICS",
	pg_query.AlterTableType_AT_SetStorage:                "ALTER COLUMN ... SET STORAGE",
	pg_query.AlterTableType_AT_DropExpression:            "ALTER COLUMN ... DROP EXPRESSION",
	pg_query.AlterTableType_AT_SetOptions:                "ALTER COLUMN ... SET",
	pg_query.AlterTableType_AT_ResetOptions:              "ALTER COLUMN ... RESET",
	pg_query.AlterTableType_AT_SetCompression:            "ALTER COLUMN ... SET COMPRESSION",
	pg_query.AlterTableType_AT_AddIdentity:               "ALTER COLUMN ... ADD IDENTITY",
	pg_query.AlterTableType_AT_SetIdentity:               "ALTER COLUMN ... SET",
	pg_query.AlterTableType_AT_DropIdentity:              "ALTER COLUMN ... DROP IDENTITY",
	pg_query.AlterTableType_AT_AlterColumnGenericOptions: "ALTER COLUMN ... OPTIONS",
	pg_query.AlterTableType_AT_GenericOptions:            "OPTIONS",
	pg_query.AlterTableType_AT_SetRelOptions:             "SET",
	pg_query.AlterTableType_AT_ResetRelOptions:           "RESET",
	pg_query.AlterTableType_AT_SetTableSpace:             "SET TABLESPACE",
	pg_query.AlterTableType_AT_DropCluster:               "SET WITHOUT CLUSTER",
	pg_query.AlterTableType_AT_EnableRowSecurity:         "ENABLE ROW SECURITY",
	pg_query.AlterTableType_AT_DisableRowSecurity:        "DISABLE ROW SECURITY",
	pg_query.AlterTableType_AT_SetUnLogged:               "SET UNLOGGED",
}

func (t *draft) alterViewOptions(cmd *pg_query.AlterTableCmd) error {
	definition := *t.View
	if t.View = &definition; cmd.Subtype == pg_query.AlterTableType_AT_SetRelOptions {
		return setViewOptions(t.View, cmd.Def.GetList().Items)
	}
	t.View.Options = parameter.Reset(t.View.Options, parametersOf(cmd.Def.GetList().Items))
	return nil
}
