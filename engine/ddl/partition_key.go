package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/catalog/partition"
	"pimento/catalog/system"
	"pimento/planner/bind"
	"pimento/sql/expr"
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

func invalidDefinition(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidObjectDefinition, format, args...)
}

func invalidTable(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidTableDefinition, format, args...)
}

func wrongObject(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.WrongObjectType, format, args...)
}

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
		return part, unplaced(err)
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
	for _, name := range names(element.Opclass) { // the last follows any schema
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

// newBound reads FOR VALUES, and checks it against the parent's other partitions.
func (t *draft) newBound(parent *catalog.Table, spec *pg_query.PartitionBoundSpec) (b *catalog.Bound, err error) {
	b = &catalog.Bound{Parent: parent.OID, IsDefault: spec.IsDefault, Modulus: spec.Modulus, Remainder: spec.Remainder}
	switch strategy := parent.PartitionKey.Strategy; {
	case spec.IsDefault && strategy == catalog.ByHash:
		err = invalidTable("a hash-partitioned table may not have a default partition")
	case spec.IsDefault:
	case spec.Strategy != string(strategy):
		err = invalidTable("invalid bound specification for a %s partition", strategy).At(spec.Location)
	case strategy == catalog.ByHash && spec.Modulus <= 0:
		err = invalidTable("modulus for hash partition must be an integer value greater than zero")
	case strategy == catalog.ByHash && spec.Remainder >= spec.Modulus:
		err = invalidTable("remainder for hash partition must be less than modulus")
	case strategy == catalog.ByList:
		b.In, err = t.listDatums(parent, spec.Listdatums)
	case strategy == catalog.ByRange:
		if b.From, err = t.rangeDatums(parent, "FROM", spec.Lowerdatums); err == nil {
			b.To, err = t.rangeDatums(parent, "TO", spec.Upperdatums)
		}
	}
	if err != nil {
		return nil, err
	}
	datums := [...][]catalog.Datum{b.In, b.From, b.To}
	err = partition.Admit(t.mount.Catalog, parent, t.Env, t.Name, b, func(blamed *catalog.Datum) int32 {
		for list, nodes := range [...][]*pg_query.Node{spec.Listdatums, spec.Lowerdatums, spec.Upperdatums} {
			for i := range datums[list] {
				if blamed == &datums[list][i] {
					return datumLocation(nodes[i])
				}
			}
		}
		return spec.Location
	})
	b.In = distinctDatums(b.In)
	return b, err
}

// datumLocation returns where an expression in a bound begins.
func datumLocation(n *pg_query.Node) int32 {
	if left := n.GetAExpr().GetLexpr(); left != nil {
		return datumLocation(left)
	} else if cast := n.GetTypeCast(); cast != nil {
		return min(datumLocation(cast.Arg), cast.TypeName.Location)
	}
	return cmp.Or(n.GetAConst().GetLocation(), n.GetColumnRef().GetLocation(), n.GetFuncCall().GetLocation(), n.GetAExpr().GetLocation(), -1)
}

func distinctDatums(datums []catalog.Datum) []catalog.Datum {
	type identity struct {
		isNull bool
		value  string
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(datums, func(d catalog.Datum) (isRepeat bool) {
		id := identity{d.Value == nil, string(d.Value)}
		isRepeat, seen[id] = seen[id], true
		return isRepeat
	})
}

func (t *draft) listDatums(parent *catalog.Table, nodes []*pg_query.Node) (datums []catalog.Datum, _ error) {
	for _, node := range nodes {
		d, err := t.datum(parent, 0, node)
		if err != nil {
			return nil, err
		}
		datums = append(datums, d)
	}
	return datums, nil
}

var infinities = map[string]int8{"minvalue": -1, "maxvalue": 1}

func (t *draft) rangeDatums(parent *catalog.Table, clause string, nodes []*pg_query.Node) ([]catalog.Datum, error) {
	if len(nodes) != len(parent.PartitionKey.Parts) {
		return nil, invalidTable("%s must specify exactly one value per partitioning column", clause)
	}
	datums, word := make([]catalog.Datum, len(nodes)), ""
	for i, node := range nodes {
		own := strings.Join(names(node.GetColumnRef().GetFields()), ".")
		if datums[i].Infinite = infinities[own]; datums[i].Infinite == 0 {
			var err error
			if datums[i], err = t.datum(parent, i, node); err != nil {
				return nil, err
			} else if datums[i].Value == nil {
				return nil, invalidDefinition("cannot specify NULL in range bound")
			}
		}
		if i > 0 && datums[i-1].Infinite != 0 && datums[i].Infinite != datums[i-1].Infinite {
			return nil, pgerror.New(pgerror.DatatypeMismatch, "every bound following %s must also be %[1]s", strings.ToUpper(word)).At(datumLocation(node))
		}
		word = own
	}
	return datums, nil
}

func (t *draft) datum(parent *catalog.Table, place int, node *pg_query.Node) (d catalog.Datum, _ error) {
	part := &parent.PartitionKey.Parts[place]
	column := catalog.Column{Name: t.Scope.Show(t.Env, part.Form, parent, form.Style{}), Type: part.Value.Type, Mod: types.NoMod}
	if id := part.Column(); id != 0 {
		column = parent.Columns[parent.Position(id)]
	}
	e, err := bind.BoundValue(t.Env, node, &column)
	if err != nil {
		return d, err
	}
	value, err := expr.Evaluate(e, &expr.Scope{Env: t.Env})
	if err == nil && !value.IsNull() {
		d.Value = append([]byte{}, catalog.EncodeValue(column.Type, value)...)
	}
	return d, err
}
