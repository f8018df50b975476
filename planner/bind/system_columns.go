package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind/colname"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/function/builtin/rowfn"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// systemColumns gives the number of each in pg_attribute.
var systemColumns = map[string]int16{"ctid": -1, "xmin": -2, "cmin": -3, "xmax": -4, "cmax": -5, "tableoid": -6}

// address returns the column of the addresses of a table's rows, which its scan reads only once it is asked for.
func (b *binder) address(item *fromItem) *expr.Expr {
	if item.address == nil {
		item.address = b.newColumn("rowid", types.Int8)
		b.columns[item.address.Column] = columnInfo{depth: item.depth, item: item}
	}
	if n, id := item.scan, item.address.Column; n != nil && !slices.Contains(n.Output, id) {
		n.Output, n.Positions = append(n.Output, id), append(n.Positions, scan.RowID)
	}
	return item.address
}

// column finds one of an item's columns by name, or else a system column. It returns nil if there is neither.
func (b *binder) column(item *fromItem, name string, at int32) *field {
	return b.spelledColumn(item, respell(item.fields, name), at)
}

// spelledColumn is column for a name in just that case.
func (b *binder) spelledColumn(item *fromItem, name string, at int32) *field {
	if f := item.find(name, at); f != nil {
		return f
	}
	number := systemColumns[name]
	if number != 0 && item.scan == nil && !item.isTarget && (b.scope.clause == inIndexKey || b.scope.clause == inIndexFilter) {
		failAt(nowhere, pgerror.FeatureNotSupported, "index creation on system columns is not supported")
	}
	if number == 0 || item.table == nil || item.table.IsView() || item.scan == nil && !item.isTarget {
		return nil
	}
	b.need(item.table, catalog.Select)
	e := b.systemColumn(item, name, at)
	return &field{name: name, value: value{Expr: e, mod: types.NoMod, table: item.table.OID, number: number}}
}

func (b *binder) systemColumn(item *fromItem, name string, at int32) *expr.Expr {
	b.need(item.table, catalog.Select, catalog.WholeTable)
	number := func(t *types.Type, x int64) *expr.Expr { return expr.Const(t, vector.ValueOf(vector.Int64, x)) }
	// Transactions have no numbers, so xmax is 1 wherever it is not 0.
	oid, live, gone := number(types.OID, int64(item.table.OID)), number(types.XID, 0), number(types.XID, 1)
	switch {
	case name == "xmin" || name == "cmin" || name == "cmax":
		unsupported(at, `system column "%s"`, name)
	case item.isTarget && name == "tableoid":
		return b.tableOID(item, oid)
	case b.mergeAction != nil:
		unsupported(at, `system column "%s" in MERGE's RETURNING`, name)
	case item.returned == plan.Delete && name == "xmax":
		return gone
	case item.upsertsRemotely && name == "xmax":
		unsupported(at, "xmax with ON CONFLICT DO UPDATE on a dataset")
	case item.upsertAction != nil && name == "xmax":
		b.correlations++
		return expr.Case(expr.Compare(function.Equal, item.upsertAction, actionConst(plan.Update)), gone, live)
	case item.isTarget && name == "xmax":
		return live
	case item.returned != plan.Delete && item.returned != 0:
		unsupported(at, "the ctid of a row that is being written")
	case item.isInserted:
		unsupported(at, "ctid in ON CONFLICT")
	}
	address := b.address(item)
	b.columns[address.Column].name = name
	if name == "ctid" {
		return expr.Call(rowfn.CTID, address)
	}
	constant := live
	if name != "xmax" {
		constant = b.tableOID(item, oid)
	}
	return expr.Case(expr.IsNull(address), expr.Null(constant.Type), constant) // an outer join may pad the row
}

func (b *binder) sampledSource(n *pg_query.RangeTableSample) source {
	s := b.namedSource(n.Relation.GetRangeVar())
	if s.item.scan == nil || s.item.table.Sequence != nil {
		failAt(n.Relation.GetRangeVar().Location, pgerror.FeatureNotSupported, "TABLESAMPLE clause can only be applied to tables and materialized views")
	}
	method, isBuiltin := builtinName(n.Method, n.Location)
	sampler := rowfn.Sampler(method, n.Repeatable != nil)
	if sampler == nil || !isBuiltin {
		failAt(n.Location, pgerror.UndefinedObject, "tablesample method %s does not exist", dotted(n.Method))
	}
	if len(n.Args) != 1 {
		failAt(n.Location, pgerror.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", dotted(n.Method), len(n.Args))
	}
	args := []*expr.Expr{b.address(s.item), b.sampleArgument(n.Args[0], types.Float4, "TABLESAMPLE")}
	if n.Repeatable != nil {
		args = append(args, b.sampleArgument(n.Repeatable, types.Float8, "REPEATABLE"))
	}
	s.node = plan.Filtered(s.node, []*expr.Expr{expr.Call(sampler, args...)})
	return s
}

// sampleArgument binds a value that is the same throughout a scan.
func (b *binder) sampleArgument(node *pg_query.Node, t *types.Type, construct string) *expr.Expr {
	e := b.require(b.exprIn(inSample, node), t, construct)
	if !e.IsVolatile() || !e.Columns().IsEmpty() {
		return e
	}
	once := b.materialize(oneRow(), []field{{value: computed(e, nowhere), name: colname.Anonymous}})
	return &expr.Expr{Op: expr.OpSubquery, Type: t, Subquery: &plan.Subquery{Kind: plan.Scalar, Root: once.node, Output: once.fields[0].Column}}
}
