package bind_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/types"
)

var intricateStatements = []string{
	"SELECT v, v, random(), 'a' FROM t ORDER BY at LIMIT 1 OFFSET 1",
	"SELECT DISTINCT ON (v) id, generate_series(1, generate_series(1, id)) FROM t ORDER BY v, 2",
	"SELECT id, v, sum(1 / id) FILTER (WHERE at IS NULL), string_agg(DISTINCT v, ',' ORDER BY v) FROM t GROUP BY 1 HAVING (SELECT max(t.at)) IS NULL",
	"SELECT (SELECT (SELECT t.id + u.id) FROM t u GROUP BY u.id, t.v ORDER BY t.at LIMIT t.id) FROM t",
	"SELECT (id, v) NOT IN (SELECT id, t.v FROM t u), (id, $1) < (SELECT 1, 2), id > ALL (VALUES (1), (id)) FROM t",
	"SELECT * FROM t a, t b LEFT JOIN LATERAL (SELECT a.id, b.v UNION SELECT 1, 'x') c USING (id), generate_series(a.id, c.id), abs(a.id)",
	"SELECT (WITH c AS (SELECT t.id) SELECT id FROM c WHERE EXISTS (TABLE c)) FROM t FULL JOIN t u USING (v)",
	"SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT $1 EXCEPT SELECT 1.5 ORDER BY 1 FETCH FIRST 1 ROW WITH TIES",
	"SELECT CASE (SELECT id) WHEN 1 THEN 2 END, random() BETWEEN 0 AND id FROM t GROUP BY id",
	"SELECT v, rank() OVER w, sum(count(*)) FILTER (WHERE v > 'a') OVER (w ROWS $1 PRECEDING), lag(v) OVER (ORDER BY random()) FROM t GROUP BY v WINDOW w AS (ORDER BY max(id))",
	"SELECT v, GROUPING(at), (SELECT GROUPING(v)), rank(v) WITHIN GROUP (ORDER BY v), 1 FROM t GROUP BY id, CUBE (v, at, 5)",
	"WITH c AS (TABLE t) INSERT INTO t (id, at) SELECT id, $1 FROM c RETURNING *, (SELECT t.v)",
	"INSERT INTO t VALUES (1, DEFAULT), ((SELECT 2), $1) RETURNING id",
	"INSERT INTO t TABLE t ON CONFLICT DO NOTHING RETURNING *",
	"UPDATE t SET id = u.id, (v, at) = (SELECT t.v, now()) FROM t u WHERE u.id = t.id RETURNING *",
	"DELETE FROM t USING (VALUES (1)) u(n) WHERE n = id RETURNING n, v",
	`MERGE INTO t USING t s ON t.id = s.id WHEN MATCHED AND s.id IN (SELECT 1) THEN UPDATE SET v = (SELECT s.v)
	 WHEN NOT MATCHED THEN INSERT VALUES (s.id) WHEN NOT MATCHED BY SOURCE THEN DELETE RETURNING merge_action(), *`,
}

// FuzzStatement checks that binding gives an error or a sound plan, and never panics.
func FuzzStatement(f *testing.F) {
	for _, sql := range intricateStatements {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		s, err := bindText(sql)
		if err != nil && !slices.Contains(intricateStatements, sql) {
			return
		}
		if err == nil {
			err = checkPlan(s)
		}
		if err != nil {
			t.Errorf("%s: %v", sql, err)
		}
	})
}

// checkPlan verifies what package plan promises: one node defines each column,
// nodes read only their inputs and parameters, and types agree.
func checkPlan(s *plan.Statement) error {
	c := checker{Statement: s}
	c.node(s.Root, nil)
	for _, f := range s.Fields {
		c.expr(expr.Column(f.Column, f.Type), s.Root.Columns())
	}
	return c.err
}

type checker struct {
	*plan.Statement
	defined expr.ColumnSet
	err     error
}

func (c *checker) require(holds bool, format string, args ...any) {
	if !holds {
		c.err = errors.Join(c.err, fmt.Errorf(format, args...))
	}
}

func (c *checker) define(ids ...expr.ColumnID) {
	for _, id := range ids {
		c.require(!c.defined.Has(id), "column %d is defined twice", id)
		c.defined.Add(id)
	}
}

func (c *checker) node(n plan.Node, outer []expr.ColumnID) {
	var available []expr.ColumnID
	for i, input := range n.Inputs() {
		params := outer
		if apply, ok := n.(*plan.Apply); ok && i == 1 {
			c.define(apply.Params...)
			params = apply.Params
		}
		c.node(input, params)
		available = append(available, input.Columns()...)
	}
	output := n.Columns()
	for i, id := range output {
		c.require(!slices.Contains(output[:i], id), "%T returns column %d twice", n, id)
		if !slices.Contains(available, id) {
			c.define(id)
		}
	}
	for _, id := range columnsRead(n) {
		c.require(id == 0 || slices.Contains(available, id), "%T reads column %d, which its input lacks", n, id)
	}
	for _, e := range plan.Exprs(n) {
		c.expr(e, slices.Concat(available, outer))
	}
}

// columnsRead returns the columns that a node names outside expressions.
func columnsRead(node plan.Node) (ids []expr.ColumnID) {
	var keys []plan.SortKey
	switch n := node.(type) {
	case *plan.Aggregate:
		ids = n.Keys
		for _, call := range n.Calls {
			ids, keys = slices.Concat(ids, call.Args, []expr.ColumnID{call.Filter}), append(keys, call.Order...)
		}
	case *plan.GroupingSets:
		ids = n.Finest().Reads().List()
	case *plan.Window:
		ids, keys = n.Reads().List(), n.Keys
	case *plan.Sort:
		keys = n.Keys
	case *plan.FirstOfRun:
		ids = n.Keys
	case *plan.Limit:
		ids = n.Ties
	case *plan.Union:
		ids = slices.Concat(n.Sources...)
	case *plan.SetOp:
		ids = slices.Concat(n.LeftColumns, n.RightColumns)
	case *plan.Write:
		ids = slices.Concat(n.Values, []expr.ColumnID{n.RowID, n.ActionColumn})
	}
	for _, key := range keys {
		ids = append(ids, key.Column)
	}
	return ids
}

func (c *checker) expr(e *expr.Expr, available []expr.ColumnID) {
	switch e.Op {
	case expr.OpColumn:
		c.require(slices.Contains(available, e.Column), "column %d is read out of reach", e.Column)
		c.require(e.Type == c.Columns.Type(e.Column), "column %d is read as %s", e.Column, e.Type)
	case expr.OpParam:
		c.require(e.Type == c.Params[e.Param] && e.Type != types.Unknown, "$%d is read as %s", e.Param+1, e.Type)
	case expr.OpCall:
		c.require(e.Func.Kernel != nil || e.Func.NewSeries != nil, "%s cannot be called", e.Func.Name)
	case expr.OpCompare, expr.OpNotDistinct, expr.OpIn, expr.OpNullIf, expr.OpCoalesce, expr.OpExtreme:
		for _, arg := range e.Args {
			c.require(arg.Type == e.Args[0].Type, "operands of types %s and %s", e.Args[0].Type, arg.Type)
		}
	case expr.OpLet:
		available = append(slices.Clip(available), e.Column)
	case expr.OpSubquery:
		s := e.Subquery.(*plan.Subquery)
		c.define(s.Params...)
		for i, arg := range e.Args {
			c.require(arg.Type == c.Columns.Type(s.Params[i]), "parameter %d is given %s", s.Params[i], arg.Type)
		}
		c.node(s.Root, s.Params)
		if s.Test != nil {
			c.expr(s.Test, slices.Concat(s.Params, s.Root.Columns()))
		}
	}
	for _, arg := range e.Args {
		c.expr(arg, available)
	}
}
