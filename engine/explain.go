package engine

import (
	"slices"
	"strings"
	"time"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/engine/exec"
	"pimento/planner/explain"
	"pimento/planner/optimize"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// explainFields describes EXPLAIN's result, whose type depends on its format.
func explainFields(n *pg_query.ExplainStmt) []Field {
	fields := textFields("QUERY PLAN")
	if options, err := readExplainOptions(n.Options); err == nil && options.Format == explain.JSON {
		fields[0].Type = types.JSON
	}
	return fields
}

type explainOptions struct {
	explain.Options
	analyze, costs, generic bool
}

func readExplainOptions(nodes []*pg_query.Node) (o explainOptions, _ error) {
	o.Format = explain.Text
	given := map[string]bool{}
	for _, node := range nodes {
		option := node.GetDefElem()
		name, value := option.Defname, ddl.OptionText(option)
		switch name {
		case "format":
			if option.Arg == nil {
				return o, pgerror.New(pgerror.SyntaxError, "format requires a parameter")
			}
			if o.Format = explain.Format(value); !slices.Contains([]explain.Format{explain.Text, explain.JSON, explain.YAML, explain.XML}, o.Format) {
				return o, pgerror.New(pgerror.InvalidParameterValue, `unrecognized value for EXPLAIN option "format": "%s"`, value).At(option.Location)
			}
			continue
		case "analyze", "verbose", "timing", "summary", "costs", "settings", "generic_plan":
		case "buffers", "wal": // PostgreSQL leaves out counts of zero, and there are neither shared buffers nor log records
		default:
			return o, pgerror.New(pgerror.SyntaxError, `unrecognized EXPLAIN option "%s"`, name).At(option.Location)
		}
		on, isBool := types.ParseBool(value)
		if !isBool {
			return o, pgerror.New(pgerror.SyntaxError, "%s requires a Boolean value", name)
		}
		given[name] = on
	}
	get := func(name string, otherwise bool) bool {
		on, ok := given[name]
		return on || !ok && otherwise
	}
	o.analyze, o.generic, o.costs = given["analyze"], given["generic_plan"], get("costs", o.Format != explain.Text)
	o.Verbose, o.ShowSettings, o.Timing, o.Summary = given["verbose"], given["settings"], get("timing", o.analyze), get("summary", o.analyze)
	for _, name := range []string{"wal", "timing"} {
		if given[name] && !o.analyze {
			return o, pgerror.New(pgerror.InvalidParameterValue, "EXPLAIN option %s requires ANALYZE", strings.ToUpper(name))
		}
	}
	if o.generic && o.analyze {
		return o, pgerror.New(pgerror.InvalidParameterValue, "EXPLAIN options ANALYZE and GENERIC_PLAN cannot be used together")
	}
	return o, nil
}

func (x *execution) explain(n *pg_query.ExplainStmt, st statement) error {
	options, err := readExplainOptions(n.Options)
	if err != nil {
		return err
	}
	if q := st.query; options.generic && q != nil && !q.prepared {
		st.query = &query{node: q.node, merge: q.merge, prepared: true} // so that it may have parameters
	}
	start := time.Now()
	r, target, err := x.planExplained(n.Query, st, options.analyze)
	if err != nil {
		return err
	}
	options.Env, options.Planning = x.env, time.Since(start)
	options.Caching = x.explainCaching(r, n.Query.GetCreateTableAsStmt() == nil && n.Query.GetDeclareCursorStmt() == nil)
	if options.costs {
		options.Costs = optimize.NewCosts(r.view, r.Root)
	}
	for _, setting := range planningSettings {
		if _, value, err := x.settings.Show(setting[0]); err == nil && value != setting[1] {
			options.Settings = append(options.Settings, [2]string{setting[0], value})
		}
	}
	ctx := x.execContext(r.view)
	if create := n.Query.GetCreateTableAsStmt(); options.analyze && (create == nil || target != nil) {
		start, ctx.Profile = time.Now(), &exec.Profile{}
		if target != nil {
			_, err = x.fill(target, ctx, r)
		} else {
			_, err = exec.Run(ctx, r.Statement, discardRows)
		}
		if err != nil {
			return err
		}
		options.Execution = time.Since(start)
	}
	rows, err := exec.Explain(ctx, r.Statement, options.Options)
	if err != nil {
		return err
	}
	return x.sendText(explainFields(n), rows)
}

// planningSettings has the settings that change plans, with their defaults.
var planningSettings = [][2]string{{"pimento.disabled_rules", ""}, {"search_path", `"$user", public`}}

// planExplained plans the query in node. If it is to run, it takes its locks,
// and creates and returns the table that it fills, if any.
func (x *execution) planExplained(node *pg_query.Node, st statement, toRun bool) (_ runnable, target *catalog.Table, _ error) {
	create := node.GetCreateTableAsStmt()
	if create != nil {
		node = create.Query
	}
	q, err := x.sourceQuery(node, st)
	switch {
	case err != nil:
	case !toRun:
		err = x.bind(q)
	case create != nil:
		target, err = x.createTableFor(create, st, q)
	default:
		err = x.bindAndLock(q)
	}
	if err != nil {
		return runnable{}, nil, err
	}
	r, err := x.optimize(q)
	return r, target, err
}
