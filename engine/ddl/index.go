package ddl

import (
	"cmp"
	"slices"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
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
	}
	if err := c.checkIdle("CREATE INDEX", table); err != nil {
		return err
	}
	t, err := c.edit(table, indexingMode)
	if err != nil {
		return err
	}
	index, err := t.declaredIndex(statement)
	if err != nil {
		return err
	}
	if index.Name != "" && !t.isFree(index.Name) {
		return c.skipExisting(duplicateRelation(index.Name), statement.IfNotExists)
	}
	if err := t.addIndex(index, false); err != nil {
		return err
	}
	return c.save()
}

func (t *draft) declaredIndex(statement *pg_query.IndexStmt) (index catalog.Index, _ error) {
	if err := checkIndexForm(statement); err != nil {
		return index, err
	}
	index = catalog.Index{Name: statement.Idxname, Unique: statement.Unique, NullsNotDistinct: statement.NullsNotDistinct}
	if statement.AccessMethod != btree {
		index.Method = statement.AccessMethod
	}
	if err := setIndexParameters(&index, statement.Options); err != nil {
		return index, err
	}
	for _, node := range statement.IndexParams {
		column, order, err := t.indexElement(node.GetIndexElem(), statement.AccessMethod)
		if err != nil {
			return index, err
		}
		index.Columns, index.Order = append(index.Columns, column.ID), append(index.Order, order)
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

const btree, hash = "btree", "hash"

func checkIndexForm(statement *pg_query.IndexStmt) error {
	switch method := statement.AccessMethod; {
	case statement.WhereClause != nil:
		return pgerror.Unsupported("a partial index")
	case statement.TableSpace != "":
		return pgerror.Unsupported("TABLESPACE")
	case slices.Contains([]string{"gin", "gist", "spgist", "brin"}, method):
		return pgerror.Unsupported("an index USING %s", method)
	case method == btree:
	case method != hash:
		return pgerror.New(pgerror.UndefinedObject, `access method "%s" does not exist`, method)
	case statement.Unique:
		return beyondHash("unique indexes")
	case len(statement.IndexIncludingParams) > 0:
		return beyondHash("included columns")
	case len(statement.IndexParams) > 1:
		return beyondHash("multicolumn indexes")
	}
	return nil
}

func beyondHash(feature string) error {
	return pgerror.New(pgerror.FeatureNotSupported, `access method "hash" does not support %s`, feature)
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

func (t *draft) indexElement(element *pg_query.IndexElem, method string) (column *catalog.Column, order catalog.KeyOrder, err error) {
	name := element.Name
	if reference := names(element.Expr.GetColumnRef().GetFields()); len(reference) == 1 { // a column in parentheses
		name = reference[0]
	}
	switch {
	case name == "":
		return nil, order, pgerror.Unsupported("an index on an expression")
	case method == hash && orderOption(element) != "":
		return nil, order, beyondHash(orderOption(element))
	}
	if column, err = t.indexedColumn(name); err != nil {
		return nil, order, err
	}
	if len(element.Collation) > 0 {
		if order.Collation, err = bind.Collation(element.Collation, column.Type, -1); err != nil {
			return nil, order, err
		}
	}
	order.Descending = element.Ordering == pg_query.SortByDir_SORTBY_DESC
	order.NullsFirst = element.NullsOrdering == pg_query.SortByNulls_SORTBY_NULLS_FIRST ||
		order.Descending && element.NullsOrdering == pg_query.SortByNulls_SORTBY_NULLS_DEFAULT
	if class := names(element.Opclass); len(class) > 0 {
		order.OperatorClass, err = operatorClass(class[len(class)-1], method, column.Type)
		if err == nil && len(element.Opclassopts) > 0 {
			err = pgerror.New(pgerror.InvalidParameterValue, "operator class %s has no options", class[len(class)-1])
		}
	}
	return column, order, err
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

// operatorClass checks that a class suits a type, and returns its name unless
// it is the default. The pattern classes compare bytes, as every index here does.
func operatorClass(name, method string, t *types.Type) (string, error) {
	if name == "enum_ops" && t.Category == types.CategoryEnum || name == "array_ops" && t.Element != nil {
		return "", nil
	}
	for _, owner := range types.All() {
		isPattern := name == owner.Name+"_pattern_ops" && slices.Contains([]*types.Type{types.Text, types.Varchar, types.Bpchar}, owner)
		switch {
		case !isPattern && (name != owner.Name+"_ops" || owner.Unordered):
		case owner != t && (!isText(owner) || !isText(t)):
			return "", pgerror.New(pgerror.DatatypeMismatch, `operator class "%s" does not accept data type %s`, name, t)
		case isPattern || owner == types.Varchar:
			return name, nil
		default:
			return "", nil
		}
	}
	return "", pgerror.New(pgerror.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name, method)
}

func isText(t *types.Type) bool { return t == types.Text || t == types.Varchar }

func setIndexParameters(index *catalog.Index, options []*pg_query.Node) (err error) {
	kind := parameter.BTree
	if index.Method == hash {
		kind = parameter.Hash
	}
	index.Parameters, err = parameter.Set(index.Parameters, kind, parametersOf(options))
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
	t.Indexes = append(t.Indexes, index)
	return err
}

func (t *draft) checkKeyTypes(index *catalog.Index) error {
	method := cmp.Or(index.Method, btree)
	for i, id := range index.Columns {
		keyType := t.columnByID(id).Type
		if keyType.Unordered {
			return pgerror.New(pgerror.UndefinedObject, `data type %s has no default operator class for access method "%s"`, keyType, method).
				WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
		}
		if len(index.Order) > 0 && index.Order[i].OperatorClass != "" {
			if _, err := operatorClass(index.Order[i].OperatorClass, method, keyType); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *draft) chooseIndexName(index *catalog.Index, isConstraint bool) string {
	columns := t.columnNames(slices.Concat(index.Columns, index.Include))
	for i, name := range columns {
		for n := 1; slices.Contains(columns[:i], columns[i]); n++ {
			suffix := strconv.Itoa(n)
			columns[i] = parse.Clip(name, parse.MaxIdentifierBytes-len(suffix)) + suffix
		}
	}
	isFree := func(name string) bool { return t.isFree(name) && t.isFreeForConstraint(name) }
	switch {
	case index.Primary:
		return t.chooseName(nil, "pkey", isFree)
	case isConstraint:
		return t.chooseName(columns, "key", isFree)
	}
	return t.chooseName(columns, "idx", t.isFree)
}

func notIndex(name string) *pgerror.Error {
	return pgerror.New(pgerror.WrongObjectType, `"%s" is not an index`, name)
}
