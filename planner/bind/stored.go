package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/planner/bind/colname"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Default binds a column's DEFAULT, with the column's type and modifier.
func Default(env *types.Env, node *pg_query.Node, column *catalog.Column) (_ *expr.Expr, _ form.Form, err error) {
	defer catch(&err)
	b := newBinder(Config{Env: env}).takeNotes()
	v := b.exprIn(inDefault, node)
	if !isUntyped(v.Expr) {
		v.at = nowhere // PostgreSQL points only at a bad literal
	}
	return b.assign(markWritten(v), column, "default expression"), b.formOf(node, column.Type), nil
}

// Assigned converts a value for storing in a column.
func Assigned(env *types.Env, e *expr.Expr, column *catalog.Column) (_ *expr.Expr, err error) {
	defer catch(&err)
	return newBinder(Config{Env: env}).assign(computed(e, nowhere), column, "expression"), nil
}

// defaultOf returns a column's default as part of this statement.
func (b *binder) defaultOf(column *catalog.Column) *expr.Expr {
	if column.Default == nil && column.Domain == nil {
		return expr.Null(column.Type)
	}
	return b.adopt(column.DefaultOrNull(), nil)
}

// adopt makes a stored expression part of this statement. inputs replaces the table's columns, by their persistent IDs.
func (b *binder) adopt(stored *expr.Expr, inputs map[expr.ColumnID]*expr.Expr) *expr.Expr {
	// The columns that a stored expression defines may have IDs that are taken here.
	renamed := map[expr.ColumnID]expr.ColumnID{}
	var adopt func(e *expr.Expr) *expr.Expr
	adopt = func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Op == expr.OpLet:
			renamed[e.Column] = b.newColumn(colname.Anonymous, e.Args[0].Type).Column
			let := e.WithArgs(lists.Map(e.Args, adopt))
			let.Column = renamed[e.Column]
			return let
		case e.IsRoutineCall():
			return b.renewed(e.MapArgs(adopt))
		case e.Op != expr.OpColumn:
			return e.MapArgs(adopt)
		case renamed[e.Column] != 0:
			return expr.Column(renamed[e.Column], e.Type)
		}
		return inputs[e.Column]
	}
	return adopt(stored)
}

// PartitionKey binds PARTITION BY's expression, which must read a column and
// be immutable when evaluated with default settings, as storage does. It names
// table's columns by their persistent IDs.
func PartitionKey(env *types.Env, node *pg_query.Node, table *catalog.Table) (_ *expr.Expr, _ form.Form, err error) {
	defer catch(&err)
	b := newTableBinder(env, table).takeNotes()
	key := checkedPartitionKey(b.exprIn(inPartitionKey, node).Expr)
	return key, b.formOf(node, key.Type), nil
}

// RetypePartitionKey is Retype for PARTITION BY's expression.
func RetypePartitionKey(env *types.Env, key *expr.Expr, table *catalog.Table) (_ *expr.Expr, err error) {
	if key, err = Retype(env, key, table); err != nil {
		return nil, err
	}
	defer catch(&err)
	return checkedPartitionKey(key), nil
}

func checkedPartitionKey(key *expr.Expr) *expr.Expr {
	if key.Any((*expr.Expr).IsRoutineCall) { // storage computes the key, without a session
		unsupported(nowhere, "a user's function in a partition key expression")
	}
	if key.Any(variesUnderFixedSettings) {
		failAt(nowhere, pgerror.InvalidObjectDefinition, "functions in partition key expression must be marked IMMUTABLE")
	}
	if key.Columns().IsEmpty() {
		failAt(nowhere, pgerror.InvalidObjectDefinition, "cannot use constant expression as partition key")
	}
	return key
}

// CopyFilter binds COPY FROM's WHERE. It names table's columns by their persistent IDs.
func CopyFilter(env *types.Env, node *pg_query.Node, table *catalog.Table) (_ *expr.Expr, err error) {
	defer catch(&err)
	condition := expr.And(newTableBinder(env, table).conditions(inCopyFilter, "WHERE", node)...)
	for _, id := range condition.Columns().List() {
		if column := &table.Columns[table.Position(id)]; column.Generated != nil {
			fail(pgerror.New(pgerror.InvalidColumnReference, "generated columns are not supported in COPY FROM WHERE conditions").
				WithDetail(generatedAlways(column), column.Name))
		}
	}
	return condition, nil
}

// variesUnderFixedSettings reports whether a node's function may change its
// result while settings stay the same. The stable functions of dates and times
// depend on nothing else, except age, which may read the clock.
func variesUnderFixedSettings(e *expr.Expr) bool {
	if e.Func == nil || e.Func.Volatility == function.Immutable {
		return false
	}
	return e.Func.Volatility == function.Volatile || e.Func.Name == "age" ||
		!slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.Type.Category == types.CategoryDatetime })
}

// newTableBinder returns a binder in which a table's columns are visible under their persistent IDs.
func newTableBinder(env *types.Env, table *catalog.Table) *binder {
	b := newBinder(Config{Env: env})
	fields := lists.Map(table.Columns, func(c catalog.Column) field {
		for len(b.columns) <= int(c.ID) {
			b.newColumn(c.Name, c.Type)
		}
		return field{name: c.Name, value: value{Expr: b.declareCollation(expr.Column(c.ID, c.Type), c.EffectiveCollation()), mod: c.Mod, domain: c.Domain}}
	})
	b.scope.visible = []*fromItem{b.addItem(&fromItem{name: table.Name, fields: fields, table: table}, nil, "table")}
	return b
}

// Argument binds EXECUTE's argument for parameter $number, of type t. It reads no column.
func Argument(env *types.Env, node *pg_query.Node, number int, t *types.Type) (_ *expr.Expr, err error) {
	defer catch(&err)
	b := newBinder(Config{Env: env})
	v, ok := b.coerce(b.exprIn(inArgument, node), t, types.NoMod, function.Assignment)
	if !ok {
		return nil, pgerror.New(pgerror.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s", number, v.Type, t).
			WithHint(rewriteOrCast).At(v.at)
	}
	return v.Expr, nil
}
