package ddl

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/engine/ddl/parameter"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/pgerror"
)

// hintAction is actionOf for the clauses that tune PostgreSQL's storage, planner
// and replication. They are checked and recorded, so that a dump has them again.
func hintAction(cmd *pg_query.AlterTableCmd) action {
	switch cmd.Subtype {
	case pg_query.AlterTableType_AT_SetStatistics:
		return action{passLast, lock.ShareUpdateExclusive, (*draft).setStatistics}
	case pg_query.AlterTableType_AT_SetStorage:
		return action{passLast, lock.AccessExclusive, onColumn(setStorage)}
	case pg_query.AlterTableType_AT_SetCompression:
		return action{passLast, lock.AccessExclusive, onColumn(setCompression)}
	case pg_query.AlterTableType_AT_SetOptions, pg_query.AlterTableType_AT_ResetOptions:
		return action{passLast, lock.ShareUpdateExclusive, (*draft).alterColumnOptions}
	case pg_query.AlterTableType_AT_ClusterOn, pg_query.AlterTableType_AT_DropCluster:
		return action{passLast, lock.ShareUpdateExclusive, func(t *draft, cmd *pg_query.AlterTableCmd) error { return t.clusterOn(cmd.Name) }}
	case pg_query.AlterTableType_AT_ReplicaIdentity:
		return action{passLast, lock.AccessExclusive, (*draft).setReplicaIdentity}
	case pg_query.AlterTableType_AT_SetTableSpace:
		return action{passLast, lock.AccessExclusive, func(_ *draft, cmd *pg_query.AlterTableCmd) error { return checkTablespace(cmd.Name) }}
	case pg_query.AlterTableType_AT_SetAccessMethod:
		return action{passLast, lock.AccessExclusive, func(_ *draft, cmd *pg_query.AlterTableCmd) error { return checkTableMethod(cmd.Name) }}
	}
	return absentAction(cmd)
}

// onColumn makes an action of an edit that takes a word.
func onColumn(edit func(*catalog.Column, string) error) func(*draft, *pg_query.AlterTableCmd) error {
	return func(t *draft, cmd *pg_query.AlterTableCmd) error {
		column, err := t.existingColumn(cmd.Name, "alter")
		if err != nil {
			return err
		}
		return edit(column, cmd.Def.GetString_().GetSval())
	}
}

// maxStatisticsTarget is PostgreSQL's limit.
const maxStatisticsTarget = 10000

// statisticsTarget returns nil for the default.
func (c *Context) statisticsTarget(target int32) (*int32, error) {
	switch {
	case target == -1:
		return nil, nil
	case target < -1:
		return nil, pgerror.New(pgerror.InvalidParameterValue, "statistics target %d is too low", target)
	case target > maxStatisticsTarget:
		target = maxStatisticsTarget
		c.notify(pgerror.Warning(pgerror.InvalidParameterValue, "lowering statistics target to %d", target))
	}
	return &target, nil
}

func (t *draft) setStatistics(cmd *pg_query.AlterTableCmd) error {
	if cmd.Name == "" {
		return pgerror.New(pgerror.FeatureNotSupported, "cannot refer to non-index column by number")
	}
	target, err := t.statisticsTarget(cmd.Def.GetInteger().GetIval())
	if err != nil {
		return err
	}
	column, err := t.existingColumn(cmd.Name, "alter")
	if err == nil {
		column.Hints.Statistics = target
	}
	return err
}

func (c *Context) setIndexStatistics(table *catalog.Table, name string, cmd *pg_query.AlterTableCmd) error {
	t, err := c.edit(table, lock.ShareUpdateExclusive)
	if err != nil {
		return err
	}
	target, err := c.statisticsTarget(cmd.Def.GetInteger().GetIval())
	if err != nil {
		return err
	}
	index := t.Index(name)
	columns, place := t.indexColumnNames(index), int(cmd.Num)-1
	if cmd.Name != "" {
		if place = slices.Index(columns, cmd.Name); place < 0 {
			return pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, cmd.Name, name)
		}
	}
	switch {
	case place >= len(columns):
		return pgerror.New(pgerror.UndefinedColumn, `column number %d of relation "%s" does not exist`, cmd.Num, name)
	case place >= len(index.Columns):
		return pgerror.New(pgerror.FeatureNotSupported, `cannot alter statistics on included column "%s" of index "%s"`, columns[place], name)
	case index.Columns[place] != 0:
		return pgerror.New(pgerror.FeatureNotSupported, `cannot alter statistics on non-expression column "%s" of index "%s"`, columns[place], name).
			WithHint("Alter statistics on table column instead.")
	}
	index.Expressions = slices.Clone(index.Expressions)
	index.Expression(place).Statistics = target
	return nil
}

var (
	storageLetters     = map[string]string{"default": "", "plain": "p", "external": "e", "extended": "x", "main": "m"}
	compressionLetters = map[string]string{"default": "", "pglz": "p", "lz4": "l"}
)

func setStorage(column *catalog.Column, storage string) error {
	letter, known := storageLetters[strings.ToLower(storage)]
	if !known {
		return pgerror.New(pgerror.InvalidParameterValue, `invalid storage type "%s"`, storage)
	} else if letter != "" && letter != "p" && column.Type.Size >= 0 {
		return pgerror.New(pgerror.FeatureNotSupported, "column data type %s can only have storage PLAIN", column.DeclaredType())
	}
	column.Hints.Storage = letter
	return nil
}

func setCompression(column *catalog.Column, method string) error {
	letter, known := compressionLetters[method]
	if method != "default" && column.Type.Size >= 0 {
		return pgerror.New(pgerror.FeatureNotSupported, "column data type %s does not support compression", column.DeclaredType())
	} else if !known {
		return pgerror.New(pgerror.InvalidParameterValue, `invalid compression method "%s"`, method)
	}
	column.Hints.Compression = letter
	return nil
}

func (t *draft) alterColumnOptions(cmd *pg_query.AlterTableCmd) error {
	column, err := t.existingColumn(cmd.Name, "alter")
	if err != nil {
		return err
	}
	if options := parametersOf(cmd.Def.GetList().Items); cmd.Subtype == pg_query.AlterTableType_AT_SetOptions {
		column.Hints.Options, err = parameter.Set(column.Hints.Options, parameter.Column, options)
	} else {
		column.Hints.Options = parameter.Reset(column.Hints.Options, options)
	}
	return err
}

// ownIndex returns the index that a clause names.
func (t *draft) ownIndex(name string) (*catalog.Index, error) {
	switch other, _ := t.mount.Catalog.Holder(catalog.Key{Parent: t.Namespace, Name: name}).(*catalog.Table); {
	case t.Index(name) != nil:
		return t.Index(name), nil
	case t.isFree(name):
		return nil, pgerror.New(pgerror.UndefinedObject, `index "%s" for table "%s" does not exist`, name, t.Name)
	case other == nil || other.Name == name:
		return nil, notIndex(name)
	}
	return nil, pgerror.New(pgerror.WrongObjectType, `"%s" is not an index for table "%s"`, name, t.Name)
}

// clusterOn marks an index as the one that CLUSTER takes, or none if the name is empty.
func (t *draft) clusterOn(name string) error {
	if name != "" {
		switch index, err := t.ownIndex(name); {
		case err != nil:
			return err
		case !system.MethodHas(methodOf(index), "clusterable"):
			return pgerror.New(pgerror.FeatureNotSupported, `cannot cluster on index "%s" because access method does not support clustering`, name)
		case index.Predicate != nil:
			return pgerror.New(pgerror.FeatureNotSupported, `cannot cluster on partial index "%s"`, name)
		}
	}
	for i := range t.Indexes {
		t.Indexes[i].Clustered = t.Indexes[i].Name == name
	}
	return nil
}

// cluster is the CLUSTER statement. It moves no row: CLUSTER BY decides their order.
func (c *Context) cluster(statement *pg_query.ClusterStmt) error {
	for _, node := range statement.Params {
		if option := node.GetDefElem(); option.Defname != "verbose" {
			return pgerror.New(pgerror.SyntaxError, `unrecognized CLUSTER option "%s"`, option.Defname).At(option.Location)
		}
	}
	if statement.Relation == nil {
		return nil
	}
	table, err := c.findRelation(bind.TableName(statement.Relation), "relation")
	if err != nil {
		return err
	} else if kind := kindOfHolder(table, statement.Relation.Relname); kind == "indexes" || kind == "views" {
		return pgerror.New(pgerror.WrongObjectType, `"%s" is not a table or materialized view`, statement.Relation.Relname)
	} else if err := c.CheckOwner(table.Kind(), table); err != nil {
		return err
	}
	if statement.Indexname == "" {
		if !slices.ContainsFunc(table.Indexes, func(index catalog.Index) bool { return index.Clustered }) {
			return pgerror.New(pgerror.UndefinedObject, `there is no previously clustered index for table "%s"`, table.Name)
		}
		return nil
	}
	t, err := c.edit(table, lock.ShareUpdateExclusive)
	if err != nil {
		return err
	} else if err := t.clusterOn(statement.Indexname); err != nil {
		return err
	}
	return c.save()
}

// kindOfHolder returns, in the plural, the kind of the relation that has one of a table's names.
func kindOfHolder(table *catalog.Table, name string) string {
	if table.Name != name {
		return "indexes"
	}
	return table.Kind() + "s"
}

func (t *draft) setReplicaIdentity(cmd *pg_query.AlterTableCmd) error {
	clause := cmd.Def.GetReplicaIdentityStmt()
	if clause.Name != "" {
		if err := t.checkReplicaIdentity(clause.Name); err != nil {
			return err
		}
	}
	t.ReplicaIdentity = strings.TrimPrefix(clause.IdentityType, "d")
	for i := range t.Indexes {
		t.Indexes[i].IsReplicaIdentity = t.Indexes[i].Name == clause.Name
	}
	return nil
}

func (t *draft) checkReplicaIdentity(name string) error {
	index, err := t.ownIndex(name)
	switch {
	case err != nil:
		return err
	case !index.Unique:
		return pgerror.New(pgerror.WrongObjectType, `cannot use non-unique index "%s" as replica identity`, name)
	case index.Deferrable:
		return pgerror.New(pgerror.FeatureNotSupported, `cannot use non-immediate index "%s" as replica identity`, name)
	case len(index.Expressions) > 0:
		return pgerror.New(pgerror.FeatureNotSupported, `cannot use expression index "%s" as replica identity`, name)
	case index.Predicate != nil:
		return pgerror.New(pgerror.FeatureNotSupported, `cannot use partial index "%s" as replica identity`, name)
	}
	for _, id := range index.Columns {
		if column := t.columnByID(id); !column.NotNull {
			return pgerror.New(pgerror.WrongObjectType, `index "%s" cannot be used as replica identity because column "%s" is nullable`, name, column.Name)
		}
	}
	return nil
}

// checkTableMethod takes the name that the catalogs give the one access method of tables, or none.
func checkTableMethod(name string) error {
	switch {
	case name == "" || name == "heap":
		return nil
	case indexMethods[name] != 0:
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `access method "%s" is not of type TABLE`, name)
	}
	return pgerror.New(pgerror.UndefinedObject, `access method "%s" does not exist`, name)
}

// moveAll is ALTER ... ALL IN TABLESPACE, which has nowhere to move anything.
func (c *Context) moveAll(statement *pg_query.AlterTableMoveAllStmt) error {
	if err := checkTablespace(statement.OrigTablespacename); err != nil {
		return err
	}
	return checkTablespace(statement.NewTablespacename)
}
