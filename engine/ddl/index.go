package ddl

import (
	"slices"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/engine/ddl/parameter"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// maxKeyColumns is PostgreSQL's limit.
const maxKeyColumns = 32

// indexingMode keeps out writers, as SHARE does. It also keeps out a second
// CREATE INDEX, since a table and its indexes are one record.
const indexingMode = lock.ShareRowExclusive

func (c *Context) createIndex(statement *pg_query.IndexStmt) error {
	table, err := c.findRelation(bind.TableName(statement.Relation), "relation")
	if err != nil {
		return err
	} else if table.Name != statement.Relation.Relname {
		return pgerror.New(pgerror.WrongObjectType, `cannot open relation "%s"`, statement.Relation.Relname).
			WithDetail("This operation is not supported for indexes.")
	} else if table.IsView() {
		return pgerror.New(pgerror.WrongObjectType, `cannot create index on relation "%s"`, table.Name).WithDetail(notForViews)
	} else if table.IsIncremental() && statement.Unique {
		return pgerror.Unsupported("a unique index on an incremental materialized view").WithHint("It needs no REFRESH, and finds a group by its keys without an index.")
	}
	if err := c.checkIdle("CREATE INDEX", table); err != nil {
		return err
	}
	t, err := c.edit(table, indexingMode)
	if err != nil {
		return err
	}
	if t.isOnly = !statement.Relation.Inh; statement.Concurrent && t.IsPartitioned() {
		return pgerror.New(pgerror.FeatureNotSupported, `cannot create index on partitioned table "%s" concurrently`, t.Name)
	}
	index, err := t.declaredIndex(statement)
	if err != nil {
		return err
	}
	if index.Name != "" && !t.isFree(index.Name) {
		return c.skipExisting(duplicateRelation(index.Name), statement.IfNotExists)
	}
	if needsHiddenColumns(&index) { // the rows move, so none may be locked
		if _, err := c.edit(table, lock.Exclusive); err != nil {
			return err
		}
	}
	if err := t.addIndex(index, false); err != nil {
		return err
	}
	if !index.IsBuilt() {
		c.notify(pgerror.Notice(pgerror.SuccessfulCompletion, `index "%s" is recorded, but no query will use it`, t.Indexes[len(t.Indexes)-1].Name).
			WithDetail(`Pimento does not build indexes of access method "%s".`, index.Method))
	}
	return c.save()
}

func (t *draft) declaredIndex(statement *pg_query.IndexStmt) (index catalog.Index, err error) {
	if err := checkIndexForm(statement); err != nil {
		return index, err
	}
	index = catalog.Index{Name: statement.Idxname, Unique: statement.Unique, NullsNotDistinct: statement.NullsNotDistinct}
	if statement.AccessMethod != btree {
		index.Method = statement.AccessMethod
	}
	if statement.WhereClause != nil {
		if index.Predicate, err = bind.IndexPredicate(t.Env, statement.WhereClause, t.Table); err != nil {
			return index, err
		}
	}
	if err := setIndexParameters(&index, statement.Options); err != nil {
		return index, err
	}
	for _, node := range statement.IndexParams {
		if err := t.addKeyElement(&index, node.GetIndexElem()); err != nil {
			return index, err
		}
	}
	if !slices.ContainsFunc(index.Order, isUnusual) {
		index.Order = nil
	}
	for _, node := range statement.IndexIncludingParams {
		element := node.GetIndexElem()
		if element.Expr != nil {
			return index, pgerror.New(pgerror.FeatureNotSupported, "expressions are not supported in included columns")
		}
		column, err := t.indexedColumn(element.Name)
		if err != nil {
			return index, err
		}
		if option := optionOf(element); option != "" {
			return index, pgerror.New(pgerror.InvalidObjectDefinition, "including column does not support %s", option)
		}
		index.Include = append(index.Include, column.ID)
	}
	return index, nil
}

func isUnusual(order catalog.KeyOrder) bool { return order != catalog.KeyOrder{} }

const btree = "btree"

// indexMethods gives the storage parameters of each access method.
var indexMethods = map[string]parameter.Kind{btree: parameter.BTree, "hash": parameter.Hash,
	"gin": parameter.GIN, "gist": parameter.GiST, "spgist": parameter.SPGiST, "brin": parameter.BRIN}

func checkIndexForm(statement *pg_query.IndexStmt) error {
	switch method := statement.AccessMethod; {
	case method == "heap":
		return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `access method "heap" is not of type INDEX`)
	case indexMethods[method] == 0:
		return pgerror.New(pgerror.UndefinedObject, `access method "%s" does not exist`, method)
	case statement.Unique && !system.MethodHas(method, "can_unique"):
		return beyondMethod(method, "unique indexes")
	case len(statement.IndexIncludingParams) > 0 && !system.MethodHas(method, "can_include"):
		return beyondMethod(method, "included columns")
	case len(statement.IndexParams) > 1 && !system.MethodHas(method, "can_multi_col"):
		return beyondMethod(method, "multicolumn indexes")
	}
	return checkTablespace(statement.TableSpace)
}

func beyondMethod(method, feature string) error {
	return pgerror.New(pgerror.FeatureNotSupported, `access method "%s" does not support %s`, method, feature)
}

// checkTablespace takes the name of the only tablespace for users' relations, or none.
func checkTablespace(name string) error {
	switch name {
	case "", "pg_default":
		return nil
	case "pg_global":
		return pgerror.New(pgerror.InvalidParameterValue, "only shared relations can be placed in pg_global tablespace")
	}
	return pgerror.New(pgerror.UndefinedObject, `tablespace "%s" does not exist`, name)
}

// optionOf names the first option that an index's column has, if any.
func optionOf(element *pg_query.IndexElem) string {
	switch {
	case len(element.Collation) > 0:
		return "a collation"
	case len(element.Opclass) > 0:
		return "an operator class"
	}
	return orderOption(element)
}

func orderOption(element *pg_query.IndexElem) string {
	switch {
	case element.Ordering != pg_query.SortByDir_SORTBY_DEFAULT:
		return "ASC/DESC options"
	case element.NullsOrdering != pg_query.SortByNulls_SORTBY_NULLS_DEFAULT:
		return "NULLS FIRST/LAST options"
	}
	return ""
}

func (t *draft) indexedColumn(name string) (*catalog.Column, error) {
	if slices.Contains(systemColumns, name) {
		return nil, systemColumnInIndex()
	} else if column := t.Column(name); column != nil {
		return column, nil
	}
	return nil, pgerror.New(pgerror.UndefinedColumn, `column "%s" does not exist`, name)
}

func systemColumnInIndex() error {
	return pgerror.New(pgerror.FeatureNotSupported, "index creation on system columns is not supported")
}

func isText(t *types.Type) bool { return t == types.Text || t == types.Varchar }

func setIndexParameters(index *catalog.Index, options []*pg_query.Node) (err error) {
	index.Parameters, err = parameter.Set(index.Parameters, indexMethods[methodOf(index)], parametersOf(options))
	return err
}

// addIndex gives an index its OID, and a name if it has none.
func (t *draft) addIndex(index catalog.Index, isConstraint bool) (err error) {
	if len(index.Columns)+len(index.Include) > maxKeyColumns {
		return pgerror.New(pgerror.TooManyColumns, "cannot use more than %d columns in an index", maxKeyColumns)
	}
	if err := t.checkKeyTypes(&index); err != nil {
		return err
	}
	switch {
	case index.Primary && t.PrimaryKey() != nil:
		return t.secondPrimaryKey()
	case index.Name == "":
		index.Name = t.chooseIndexName(&index, isConstraint)
	case !t.isFree(index.Name):
		return duplicateRelation(index.Name)
	}
	if index.OID, err = t.Txn.NewOID(); err == nil && isConstraint {
		err = t.constrain(&index)
	}
	t.hideColumns(&index)
	t.Indexes = append(t.Indexes, index)
	return err
}

// indexColumnNames returns a distinct name for each column of an index.
func (t *draft) indexColumnNames(index *catalog.Index) (columns []string) {
	for place := range index.Columns {
		columns = append(columns, t.KeyColumn(index, place).Name)
	}
	columns = append(columns, t.columnNames(index.Include)...)
	for i, name := range columns {
		for n := 1; slices.Contains(columns[:i], columns[i]); n++ {
			suffix := strconv.Itoa(n)
			columns[i] = parse.Clip(name, parse.MaxIdentifierBytes-len(suffix)) + suffix
		}
	}
	return columns
}

func (t *draft) chooseIndexName(index *catalog.Index, isConstraint bool) string {
	columns := t.indexColumnNames(index)
	isFree := func(name string) bool { return t.isFree(name) && t.isFreeForConstraint(name) }
	switch {
	case index.Primary:
		return t.chooseName(nil, "pkey", isFree)
	case isConstraint:
		return t.chooseName(columns, "key", isFree)
	}
	return t.chooseName(columns, "idx", t.isFree)
}
