package refresh

import (
	"fmt"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/sql/expr"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/storage/cayenne/aggregate"
)

var maintainedFunctions = []string{"count", "sum", "avg", "min", "max"}

// aggregatesDigest returns that of a dataset's maintained_aggregates, or nothing.
func (d *dataset) aggregatesDigest() string {
	if d.Acceleration == nil || len(d.Acceleration.MaintainedAggregates) == 0 {
		return ""
	}
	return digest(d.Acceleration.MaintainedAggregates)
}

// maintainAggregates gives the dataset's table, which has its final columns, the aggregates of its declaration.
func (j *job) maintainAggregates(t *definition) error {
	var declared []spicepod.MaintainedAggregate
	if j.Acceleration != nil {
		declared = j.Acceleration.MaintainedAggregates
	}
	if len(declared) == 0 && len(j.Relation(j.name).Aggregates) == 0 {
		return nil
	} else if len(declared) > 0 && j.isEmbedded() {
		return pgerror.Unsupported("maintained_aggregates with engine %s", j.Acceleration.Engine).WithHint("Choose engine cayenne or arrow.")
	}
	var list []catalog.MaintainedAggregate
	for i, a := range declared {
		name := fmt.Sprintf("maintained_aggregates[%d]", i)
		d, err := j.defineAggregate(t, a)
		if err != nil {
			return pgerror.New(pgerror.From(err).Code, "%s: %s", name, describe(err))
		}
		list = append(list, catalog.MaintainedAggregate{Name: name, Definition: d})
	}
	return j.Edit(j.ctx, j.name, func(table *catalog.Table) { table.Aggregates = list })
}

func (j *job) defineAggregate(t *definition, a spicepod.MaintainedAggregate) (*aggregate.Definition, error) {
	sql, err := aggregateQuery(j.name, t, a)
	if err != nil {
		return nil, err
	}
	statement, err := loneSelect("filter_sql", sql)
	if err != nil {
		return nil, err
	}
	d, err := j.DefineAggregate(j.ctx, statement.Node.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	// Nothing would keep any other type from being dropped.
	own := j.Relation(j.name).Clone()
	own.Aggregates = nil
	isForeign := func(oid catalog.OID) bool { return !slices.Contains(own.Types(), oid) }
	if slices.ContainsFunc(d.Filter, func(e *expr.Expr) bool { return slices.ContainsFunc(catalog.TypesOf(e), isForeign) }) {
		return nil, pgerror.Unsupported("a user's type that no column has in filter_sql")
	}
	return d, nil
}

// aggregateQuery returns the query that an entry stands for.
func aggregateQuery(table catalog.Name, t *definition, a spicepod.MaintainedAggregate) (string, error) {
	var keys, calls []string
	for _, declared := range a.GroupBy {
		name, err := t.match("group_by", declared)
		if err != nil {
			return "", err
		}
		keys = append(keys, quoteName(name))
	}
	for _, call := range a.Aggregates {
		sql, err := callSQL(t, call)
		if err != nil {
			return "", err
		}
		calls = append(calls, sql)
	}
	sql := "SELECT " + strings.Join(slices.Concat(keys, calls), ", ") + " FROM " + qualified(table)
	if a.FilterSQL != "" {
		// A text that parses both bare and in parentheses is one expression.
		if _, err := parse.Parse("SELECT WHERE " + a.FilterSQL); err != nil {
			return "", pgerror.New(pgerror.From(err).Code, "filter_sql: %s", describe(err)).WithHint("It is a condition, such as status = 'paid'.")
		}
		sql += " WHERE " + enclosed(a.FilterSQL)
	}
	if keys != nil {
		sql += " GROUP BY " + strings.Join(keys, ", ")
	}
	return sql, nil
}

func callSQL(t *definition, call spicepod.AggregateCall) (string, error) {
	function := strings.ToLower(call.Function)
	switch {
	case !slices.Contains(maintainedFunctions, function):
		return "", pgerror.Unsupported(`the function "%s"`, call.Function).WithHint("The functions are %s.", strings.Join(maintainedFunctions, ", "))
	case function == "count" && (call.Column == "" || call.Column == "*"):
		return "pg_catalog.count(*)", nil
	case call.Column == "":
		return "", pgerror.New(pgerror.InvalidParameterValue, "%s needs a column", function)
	}
	name, err := t.match("column", call.Column)
	return "pg_catalog." + function + "(" + quoteName(name) + ")", err
}
