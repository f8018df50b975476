package ddl

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl/parameter"
	"pimento/planner/bind"
	"pimento/planner/optimize"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/storage/cayenne/aggregate"
)

func isIncrementalOption(node *pg_query.Node) bool {
	return node.GetDefElem().Defnamespace == "" && node.GetDefElem().Defname == catalog.Incremental
}

// withoutIncremental returns a materialized view's clause without that option, which tables do not take.
func withoutIncremental(into *pg_query.IntoClause) *pg_query.IntoClause {
	return &pg_query.IntoClause{Rel: into.Rel, ColNames: into.ColNames, AccessMethod: into.AccessMethod, OnCommit: into.OnCommit,
		TableSpaceName: into.TableSpaceName, SkipData: into.SkipData, Options: slices.DeleteFunc(slices.Clone(into.Options), isIncrementalOption)}
}

// takeIncremental gives a new materialized view that option and, if it is on, its aggregate.
func (t *draft) takeIncremental(options []*pg_query.Node, query *catalog.ViewQuery) (err error) {
	own := parametersOf(slices.DeleteFunc(slices.Clone(options), func(n *pg_query.Node) bool { return !isIncrementalOption(n) }))
	if t.Parameters, err = parameter.Set(t.Parameters, parameter.MaterializedView, own); err != nil || len(own) == 0 {
		return err
	} else if isOn, _ := types.ParseBool(own[0].Value); !isOn {
		return nil
	}
	n, err := query.Select()
	if err != nil {
		return err
	} else if clause := unmaintainableClause(n); clause != "" {
		return optimize.Unmaintainable("%s", clause)
	}
	base, ok := t.mount.Catalog.Object(query.Pins.Relations[0].OID).(*catalog.Table)
	switch {
	case !ok || base.System != nil:
		return optimize.Unmaintainable("a system relation or a sequence")
	case base.IsView() || base.IsIncremental():
		return optimize.Unmaintainable("a view").WithHint("Select from its table.")
	case base.IsRemote():
		return optimize.Unmaintainable("a dataset that has no copy in Cayenne").WithHint("Accelerate it with engine cayenne or arrow, and wait until it is loaded.")
	}
	d, err := DefineAggregate(bind.Config{Catalog: t.Exec.Catalog, Env: t.Env}, n)
	t.Aggregates = []catalog.MaintainedAggregate{{Definition: d}}
	return err
}

// DefineAggregate returns what must be maintained to answer a query of one table.
func DefineAggregate(config bind.Config, n *pg_query.SelectStmt) (*aggregate.Definition, error) {
	statement, err := bind.Query(config, &pg_query.Node{Node: &pg_query.Node_SelectStmt{SelectStmt: n}}, parse.MergeClauses{})
	if err != nil {
		return nil, err
	}
	return optimize.DefineAggregate(statement, config.Env)
}

// unmaintainableClause names a part of a query that an incremental view cannot have, or returns nothing.
func unmaintainableClause(n *pg_query.SelectStmt) string {
	switch {
	case n.WithClause != nil:
		return "WITH"
	case n.Larg != nil:
		return "UNION, INTERSECT or EXCEPT"
	case len(n.FromClause) == 0:
		return "a query without a table"
	case len(n.FromClause) > 1 || n.FromClause[0].GetJoinExpr() != nil:
		return "a join"
	case n.FromClause[0].GetRangeVar() == nil:
		return "a subquery, a function or TABLESAMPLE in FROM"
	case len(n.DistinctClause) > 0:
		return "DISTINCT"
	case n.HavingClause != nil:
		return "HAVING"
	case len(n.SortClause) > 0:
		return "ORDER BY"
	case n.LimitCount != nil || n.LimitOffset != nil:
		return "LIMIT or OFFSET"
	}
	return ""
}

// checkKeepsIncremental refuses to set or reset the option that decides how a materialized view is stored.
func (t *draft) checkKeepsIncremental(cmd *pg_query.AlterTableCmd) error {
	if t.IsMaterialized() && slices.ContainsFunc(cmd.Def.GetList().Items, isIncrementalOption) {
		return pgerror.Unsupported(`changing the option "%s" of a materialized view`, catalog.Incremental).WithHint("Drop the view, and create it again.")
	}
	return nil
}
