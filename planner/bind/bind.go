package bind

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind/colname"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Config is what a statement is bound against.
type Config struct {
	Catalog catalog.View
	Env     *types.Env
	// AllowParams permits $1 and so on. Params holds their declared types; those
	// that are nil, unknown or missing are inferred.
	AllowParams bool
	Params      []*types.Type
	// RestrictsViews refuses the views that users have defined.
	RestrictsViews bool
	// Materializes is the materialized view whose query is bound if no statement is given.
	Materializes *catalog.Table
	// ForCursor asks for the statement's RowKeys.
	ForCursor bool
	// OnlyKeys narrows a query that would have LocksLate to the row with these values in its RowKeys, which it locks itself.
	OnlyKeys []vector.Value
	// CurrentOf returns the key of the table's row on which a cursor is, or nil if there is none or the statement is not to run.
	CurrentOf func(cursor string, table *catalog.Table) ([]vector.Value, error)
	// Variables is set in a routine, in place of Params. Pinned is then its catalog.Routine.PinnedBody.
	Variables *Variables
	Pinned    *catalog.Table
}

// Query binds a SELECT, VALUES, TABLE, INSERT, UPDATE, DELETE or MERGE. The node may be inside another
// statement, such as EXPLAIN, PREPARE, COPY or CREATE TABLE AS. merge is that of the whole parse.Statement.
func Query(cfg Config, node *pg_query.Node, merge parse.MergeClauses) (_ *plan.Statement, err error) {
	defer catch(&err)
	for b := newBinder(cfg); ; {
		if s := b.top(node, merge); !b.again {
			return s, nil
		}
		witnessed := b.witnessed
		b = newBinder(cfg)
		b.witnessed = witnessed
	}
}

func (b *binder) top(node *pg_query.Node, merge parse.MergeClauses) *plan.Statement {
	s := b.statement
	b.topWith = withClauseOf(node)
	var q query
	switch n := node.GetNode().(type) {
	case nil:
		s.Command, s.ReturnsRows, q = "SELECT", true, b.storedQuery(b.Materializes)
	case *pg_query.Node_SelectStmt:
		b.topTargets = n.SelectStmt.TargetList
		s.Command, s.ReturnsRows, q = "SELECT", true, b.query(n.SelectStmt)
		if b.Variables != nil && b.Variables.Assignment != nil {
			q = b.assignment(q)
		}
	case *pg_query.Node_CallStmt:
		s.Command, q = "CALL", b.procedureCall(n.CallStmt.Funccall)
	case *pg_query.Node_InsertStmt:
		s.Command, q = "INSERT", b.insert(n.InsertStmt)
	case *pg_query.Node_UpdateStmt:
		s.Command, q = "UPDATE", b.update(n.UpdateStmt)
	case *pg_query.Node_DeleteStmt:
		s.Command, q = "DELETE", b.delete(n.DeleteStmt)
	case *pg_query.Node_MergeStmt:
		s.Command, q = "MERGE", b.merge(n.MergeStmt, merge)
	default:
		unsupported(nowhere, "a statement other than SELECT, INSERT, UPDATE, DELETE or MERGE in this place")
	}
	b.checkParams()
	b.finishNeeds()
	s.Root, s.ReturnsRows = b.withCTEs(q.node), s.ReturnsRows || len(q.fields) > 0
	s.Fields = make([]plan.Field, len(q.fields))
	for i, f := range q.fields {
		s.Fields[i] = plan.Field{Name: f.name, Column: f.Column, Type: f.Type.Base(), Mod: f.mod, Domain: f.declaredDomain(), Table: f.table, Number: f.number, Collation: b.fieldCollation(f)}
	}
	return s
}

// TableName returns the name that a parse node gives.
func TableName(name *pg_query.RangeVar) catalog.Name {
	return catalog.Name{Database: name.Catalogname, Schema: name.Schemaname, Object: name.Relname}
}

// binder is the state of one statement's binding.
type binder struct {
	Config
	privileges
	statement *plan.Statement
	scope     *scope
	// columns is indexed by column ID.
	columns []columnInfo
	// references gives the place of each use of a column, for errors found after the use was bound.
	references []reference
	// correlations counts the references to outer and lateral columns so far.
	correlations int
	// untypedParams are the uses of parameters that had no type when they were met.
	untypedParams []value
	subqueries    map[expr.Subquery]subquerySource
	scalarNames   colname.Subqueries
	cteCount      int
	// collations has the columns whose collation is not the default. It is nil if the statement has no other.
	collations  map[expr.ColumnID]derivation
	cursorScans []keyedScan
	// topWith is the statement's own WITH clause, the only one that may change data.
	topWith *pg_query.WithClause
	// topTargets is the statement's own select list, on which nothing further is computed.
	topTargets []*pg_query.Node
	// mergeAction is the value of merge_action(), in MERGE's RETURNING.
	mergeAction *expr.Expr
	views       viewState
	// notes is nil unless what is bound is a definition that is to be stored.
	notes *notes
	// witnessed holds the FROM items that need a column to tell a row from an outer join's padding.
	// That shows only after they are bound, so again then asks for another pass.
	witnessed map[*pg_query.Node]bool
	again     bool
}

type columnInfo struct {
	depth int
	// item is the FROM item that shows the column, under name.
	item      *fromItem
	name      string
	aggregate bool
	window    bool
}

type reference struct {
	use *expr.Expr
	at  int32
}

// value is an expression with what only the binder needs to know of it.
type value struct {
	*expr.Expr
	mod int32
	// domain is set if the value is declared with one, of which Type is the base.
	domain *types.Type
	// at is the location of the expression's leftmost token.
	at int32
	// table and number are set if the value is a table's column.
	table  catalog.OID
	number int16
}

// field is a named value: a column of a query or of a FROM item.
type field struct {
	value
	name string
	// onlyByName keeps a FROM item's field out of *.
	onlyByName bool
	// anyCase marks a dataset's column, whose name may be written in another case.
	anyCase bool
}

// query is a plan and its result. Each field is a column of node, and no two
// are the same one. Only untypedQuery leaves literals and parameters in their place.
type query struct {
	node   plan.Node
	fields []field
}

// nowhere is the location of what has no place in the text.
const nowhere int32 = -1

func computed(e *expr.Expr, at int32) value { return value{Expr: e, mod: types.NoMod, at: at} }

func leftmost(a, b int32) int32 {
	if a < 0 || b < 0 {
		return max(a, b)
	}
	return min(a, b)
}

func newBinder(cfg Config) *binder {
	b := &binder{Config: cfg, statement: &plan.Statement{Columns: &plan.Columns{}}, scope: &scope{},
		columns: make([]columnInfo, 1, 16)}
	if cfg.Pinned != nil {
		b.views.open = []*catalog.Table{cfg.Pinned}
	}
	b.statement.Params = lists.Map(cfg.Params, func(t *types.Type) *types.Type {
		if t == nil {
			return types.Unknown
		}
		return t
	})
	return b
}

// newColumn returns a reference to a fresh column of the current level.
func (b *binder) newColumn(name string, t *types.Type) *expr.Expr {
	b.columns = append(b.columns, columnInfo{depth: b.scope.depth})
	return expr.Column(b.statement.Columns.New(name, t), t)
}

func exprsOf(values []value) []*expr.Expr {
	return lists.Map(values, func(v value) *expr.Expr { return v.Expr })
}

func typesOf(values []value) []*types.Type {
	return lists.Map(values, func(v value) *types.Type { return v.Type })
}

func valuesOf(fields []field) []value {
	return lists.Map(fields, func(f field) value { return f.value })
}

func columnsOf(fields []field) []expr.ColumnID {
	return lists.Map(fields, func(f field) expr.ColumnID { return f.Column })
}
