package ddl

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/planner/bind"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
)

// copyLayout is Cayenne's CREATE TABLE t LIKE s: the columns and the partitioning.
func (t *draft) copyLayout(from *pg_query.RangeVar) error {
	c, err := t.copyTable(from, 0)
	if err == nil {
		t.PartitionBy, t.PartitionForm = c.expr(c.source.PartitionBy), c.source.PartitionForm.WithColumns(c.id)
	}
	return err
}

// restoreLayout gives a table the clauses in the comment that a dump has for them.
func (c *Context) restoreLayout(table *catalog.Table, comment string) error {
	statements, err := parse.Parse("CREATE TABLE t ()" + strings.TrimPrefix(comment, catalog.LayoutMark))
	if err != nil || len(statements) != 1 || statements[0].Table.PartitionBy == nil && statements[0].Table.ClusterBy == nil {
		return pgerror.New(pgerror.SyntaxError, `invalid layout in the comment on "%s"`, table.Name).
			WithDetail(`A comment that starts with "%s" must go on with PARTITION BY or CLUSTER BY.`, catalog.LayoutMark)
	}
	if err := c.checkIdle("COMMENT", table); err != nil {
		return err
	}
	t, err := c.edit(table, lock.AccessExclusive)
	if err != nil {
		return err
	}
	t.PartitionBy, t.PartitionForm, t.ClusterBy = nil, nil, nil
	if err := cmp.Or(t.partitionBy(statements[0].Table.PartitionBy), t.clusterBy(statements[0].Table.ClusterBy)); err != nil {
		return pgerror.Unplaced(err) // its place is in the comment
	}
	t.rewrites = !reflect.DeepEqual(t.PartitionForm, table.PartitionForm)
	return c.save()
}

func (t *draft) partitionBy(node *pg_query.Node) error {
	if node == nil {
		return nil
	}
	key, shown, err := bind.PartitionKey(t.Env, node, t.Table)
	if err != nil {
		return err
	}
	t.PartitionForm = shown
	return t.setPartitionKey(key)
}

func (t *draft) setPartitionKey(key *expr.Expr) error {
	for _, part := range schema.PartitionParts(key) {
		if err := t.checkPartitionPart(part); err != nil {
			return err
		}
	}
	t.PartitionBy = key
	return nil
}

func (t *draft) checkPartitionPart(key *expr.Expr) error {
	columns := key.Columns().List()
	if len(columns) != 1 {
		return pgerror.New(pgerror.InvalidObjectDefinition, "a partition expression must read exactly one column")
	}
	if !isDiscrete(key) {
		return pgerror.New(pgerror.InvalidObjectDefinition, "cannot partition by an expression of type %s", key.Type).
			WithDetail("A partition expression gives a string, an enum, an integer, a boolean, a date or a timestamp.").
			WithHint("Use bucket(n, column) to spread a column of any type over n partitions.")
	}
	return checkConstantArguments(key, &t.Columns[t.Position(columns[0])])
}

var (
	partitionTypes = []*types.Type{types.Bool, types.Int2, types.Int4, types.Int8, types.Date, types.Timestamp, types.Timestamptz}
	// steppedFunctions give few distinct values, although their types have fractions.
	steppedFunctions = []string{"date_part", "extract", "truncate"}
)

func isDiscrete(key *expr.Expr) bool {
	return key.Type.Category == types.CategoryString || key.Type.Category == types.CategoryEnum || slices.Contains(partitionTypes, key.Type) ||
		key.Op == expr.OpCall && slices.Contains(steppedFunctions, key.Func.Name)
}

// checkConstantArguments refuses a key that fails whatever the row, such as
// bucket(0, id) or id % 0. It tries two values, and blames the expression only
// if both meet the same complaint about an argument.
func checkConstantArguments(key *expr.Expr, column *catalog.Column) error {
	if t := column.Type; t.Kind == vector.Bytes && t.Category != types.CategoryString && t != types.Bytea {
		return nil // not all bytes are a value of the type
	}
	try := func(sample vector.Value) error {
		_, err := expr.Evaluate(key, &expr.Scope{Env: types.DefaultEnv(), Outer: map[expr.ColumnID]vector.Value{column.ID: sample}})
		return err
	}
	zero, one := vector.Value{Kind: column.Type.Kind}, vector.Value{Kind: column.Type.Kind, Bits: [2]uint64{1}}
	if one.Kind == vector.Bytes {
		one = vector.StringValue("1")
	}
	first, second := try(zero), try(one)
	if first == nil || second == nil || first.Error() != second.Error() {
		return nil
	}
	switch pgerror.From(first).Code {
	case pgerror.InvalidParameterValue, pgerror.DivisionByZero, pgerror.FeatureNotSupported:
		return first
	}
	return nil
}

func (t *draft) clusterBy(columns []parse.Column) error {
	candidates := make([]string, len(t.Columns))
	for i := range t.Columns {
		candidates[i] = t.Columns[i].Name
	}
	for _, column := range columns {
		switch i, ambiguous := catalog.Match(column.Name, candidates); {
		case ambiguous:
			return pgerror.New(pgerror.AmbiguousColumn, `column "%s" named in CLUSTER BY is ambiguous`, column.Name).
				WithHint("Write the name in double quotes, in its exact case.").At(column.Location)
		case i < 0:
			return pgerror.New(pgerror.UndefinedColumn, `column "%s" named in CLUSTER BY does not exist`, column.Name).At(column.Location)
		case slices.Contains(t.ClusterBy, t.Columns[i].ID):
			return pgerror.New(pgerror.DuplicateColumn, `column "%s" appears twice in CLUSTER BY`, column.Name).At(column.Location)
		default:
			t.ClusterBy = append(t.ClusterBy, t.Columns[i].ID)
		}
	}
	return nil
}

// alterClustering is ALTER TABLE ... CLUSTER BY, which orders the files that are written from now on.
func (c *Context) alterClustering(statement *pg_query.AlterTableStmt, columns []parse.Column) error {
	table, err := c.relationToAlter(statement.Relation, statement.MissingOk)
	if table == nil {
		return err
	} else if table.Name != statement.Relation.Relname || table.IsView() {
		return notTable(bind.TableName(statement.Relation))
	} else if err := c.checkIdle("ALTER TABLE", table); err != nil {
		return err
	}
	t, err := c.edit(table, lock.AccessExclusive)
	if err != nil {
		return err
	}
	t.ClusterBy = nil
	if err := t.clusterBy(columns); err != nil {
		return err
	}
	return c.save()
}
