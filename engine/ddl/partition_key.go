package ddl

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/planner/bind"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

var strategies = map[pg_query.PartitionStrategy]catalog.Strategy{
	pg_query.PartitionStrategy_PARTITION_STRATEGY_RANGE: catalog.ByRange,
	pg_query.PartitionStrategy_PARTITION_STRATEGY_LIST:  catalog.ByList,
	pg_query.PartitionStrategy_PARTITION_STRATEGY_HASH:  catalog.ByHash,
}

// bytewiseCollations order text as bounds are compared.
var bytewiseCollations = []string{"", "default", "C", "POSIX", "ucs_basic", "C.utf8"}

// declareKeyOfPartitions is PARTITION BY RANGE, LIST or HASH.
func (t *draft) declareKeyOfPartitions(spec *pg_query.PartitionSpec) error {
	key := &catalog.PartitionKey{Strategy: strategies[spec.Strategy]}
	switch {
	case len(t.Parameters) > 0:
		return storageParametersOnParent()
	case len(spec.PartParams) > maxKeyColumns:
		return pgerror.New(pgerror.TooManyColumns, "cannot partition using more than %d columns", maxKeyColumns)
	case key.Strategy == catalog.ByList && len(spec.PartParams) > 1:
		return invalidDefinition(`cannot use "list" partition strategy with more than one column`)
	}
	for _, node := range spec.PartParams {
		part, err := t.keyPart(node.GetPartitionElem(), key.Strategy)
		if err != nil {
			return err
		}
		key.Parts = append(key.Parts, part)
	}
	t.PartitionKey = key
	return nil
}

func storageParametersOnParent() error {
	return wrongObject("cannot specify storage parameters for a partitioned table").WithHint("Specify storage parameters for its leaf partitions instead.")
}

func (t *draft) keyPart(element *pg_query.PartitionElem, strategy catalog.Strategy) (part catalog.KeyPart, err error) {
	node := element.Expr
	switch {
	case node != nil:
	case slices.Contains(systemColumns, element.Name):
		return part, invalidDefinition(`cannot use system column "%s" in partition key`, element.Name).At(element.Location)
	case t.Column(element.Name) == nil:
		return part, pgerror.New(pgerror.UndefinedColumn, `column "%s" named in partition key does not exist`, element.Name).At(element.Location)
	default:
		node = pg_query.MakeColumnRefNode([]*pg_query.Node{pg_query.MakeStrNode(element.Name)}, element.Location)
	}
	if part, err = bind.KeyPart(t.Env, node, t.Table); err != nil {
		return part, pgerror.Unplaced(err)
	}
	valueType, method := part.Value.Type, "btree"
	if strategy == catalog.ByHash {
		method = "hash"
	}
	if valueType.Category == types.CategoryPseudo || valueType == types.Unknown {
		return part, invalidTable("partition key column %d has pseudo-type %s", 1, valueType)
	}
	if len(element.Collation) > 0 {
		if part.Collation, err = bind.Collation(element.Collation, valueType, -1); err != nil {
			return part, err
		}
	}
	for _, id := range part.Value.Columns().List() {
		column := t.columnByID(id)
		if column.Generated != nil {
			return part, invalidDefinition("cannot use generated column in partition key").WithDetail(`Column "%s" is a generated column.`, column.Name).At(element.Location)
		}
		if collation := cmp.Or(part.Collation, column.Collation); strategy == catalog.ByRange && valueType.Category == types.CategoryString &&
			!slices.Contains(bytewiseCollations, collation) {
			return part, pgerror.Unsupported(`PARTITION BY RANGE under collation "%s"`, collation).At(element.Location)
		}
	}
	for _, name := range parse.Names(element.Opclass) { // the last follows any schema
		part.OperatorClass = name
	}
	if part.OperatorClass, err = system.OperatorClass(method, part.OperatorClass, valueType); err != nil && len(element.Opclass) == 0 {
		err = pgerror.From(err).WithHint("You must specify a %s operator class or define a default %[1]s operator class for the data type.", method)
	}
	return part, err
}

// checkPartitioned refuses what a partitioned table cannot have, however it came by it.
func (t *draft) checkPartitioned() error {
	if !t.IsPartitioned() {
		return nil
	} else if len(t.Parameters) > 0 {
		return storageParametersOnParent()
	} else if t.PartitionBy != nil || len(t.ClusterBy) > 0 {
		return wrongObject("cannot lay out the files of a partitioned table").WithHint("Give the clause to its leaf partitions instead.")
	}
	if slices.ContainsFunc(t.Checks, func(check catalog.Check) bool { return check.NoInherit }) {
		return invalidTable(`cannot add NO INHERIT constraint to partitioned table "%s"`, t.Name)
	}
	for _, key := range t.ForeignKeys {
		if key.NotValid {
			return wrongObject(`cannot add NOT VALID foreign key on partitioned table "%s" referencing relation "%s"`,
				t.Name, t.mount.Catalog.Object(key.Table).(*catalog.Table).Name).WithDetail("This feature is not yet supported on partitioned tables.")
		}
	}
	for i := range t.Indexes {
		if err := t.checkUniqueAcrossPartitions(&t.Indexes[i]); err != nil {
			return err
		}
	}
	return nil
}

// checkUniqueAcrossPartitions makes sure that equal keys meet in one leaf, whose index enforces them.
func (t *draft) checkUniqueAcrossPartitions(index *catalog.Index) error {
	kind := "UNIQUE"
	if index.Primary {
		kind = "PRIMARY KEY"
	}
	for _, part := range t.PartitionKey.Parts {
		switch id := part.Column(); {
		case !index.Unique:
		case id == 0:
			return pgerror.New(pgerror.FeatureNotSupported, "unsupported %s constraint with partition key definition", kind).
				WithDetail("%s constraints cannot be used when partition keys include expressions.", kind)
		case !slices.Contains(index.Columns, id):
			return pgerror.New(pgerror.FeatureNotSupported, "unique constraint on partitioned table must include all partitioning columns").
				WithDetail(`%s constraint on table "%s" lacks column "%s" which is part of the partition key.`, kind, t.Name, t.columnByID(id).Name)
		}
	}
	return nil
}

// checkNotInKey refuses to drop or alter a column that decides a row's partition.
func (t *draft) checkNotInKey(verb string, column *catalog.Column) error {
	if t.IsPartitioned() && t.PartitionKey.Columns().Has(column.ID) {
		return invalidTable(`cannot %s column "%s" because it is part of the partition key of relation "%s"`, verb, column.Name, t.Name)
	}
	return nil
}
