package engine

import (
	"fmt"
	"strings"
	"time"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/ddl"
	"pimento/engine/exec"
	"pimento/engine/settings"
	"pimento/sql/pgerror"
)

var explainFields = textFields("QUERY PLAN")

type explainOptions struct{ analyze, verbose, timing, summary bool }

func readExplainOptions(nodes []*pg_query.Node) (explainOptions, error) {
	given := map[string]bool{}
	for _, node := range nodes {
		option := node.GetDefElem()
		name, value := option.Defname, ddl.OptionText(option)
		on, isBool := settings.ParseBool(value)
		switch name {
		case "format":
			if value == "json" || value == "xml" || value == "yaml" {
				return explainOptions{}, pgerror.Unsupported("EXPLAIN (FORMAT %s)", strings.ToUpper(value)).At(option.Location)
			} else if value != "text" {
				return explainOptions{}, pgerror.New(pgerror.InvalidParameterValue,
					`unrecognized value for EXPLAIN option "format": "%s"`, value).At(option.Location)
			}
			continue
		case "buffers", "wal", "settings", "generic_plan":
			if on {
				return explainOptions{}, pgerror.Unsupported("EXPLAIN (%s)", strings.ToUpper(name)).At(option.Location)
			}
		case "analyze", "verbose", "timing", "summary":
		case "costs": // a plan has none to show
		default:
			return explainOptions{}, pgerror.New(pgerror.SyntaxError, `unrecognized EXPLAIN option "%s"`, name).At(option.Location)
		}
		if !isBool {
			return explainOptions{}, pgerror.New(pgerror.SyntaxError, "%s requires a Boolean value", name)
		}
		given[name] = on
	}
	get := func(name string, otherwise bool) bool {
		on, ok := given[name]
		return on || !ok && otherwise
	}
	analyze := given["analyze"]
	if given["timing"] && !analyze {
		return explainOptions{}, pgerror.New(pgerror.InvalidParameterValue, "EXPLAIN option TIMING requires ANALYZE")
	}
	return explainOptions{analyze, given["verbose"], get("timing", analyze), get("summary", analyze)}, nil
}

func (x *execution) explain(explain *pg_query.ExplainStmt, st statement) error {
	options, err := readExplainOptions(explain.Options)
	if err != nil {
		return err
	}
	start := time.Now()
	r, target, err := x.planExplained(explain.Query, st, options.analyze)
	if err != nil {
		return err
	}
	summary := []string{elapsed("Planning", start)}
	ctx := x.execContext(r.view)
	if create := explain.Query.GetCreateTableAsStmt(); options.analyze && (create == nil || target != nil) {
		start, ctx.Profile = time.Now(), &exec.Profile{}
		if target != nil {
			_, err = x.fill(target, ctx, r)
		} else {
			_, err = exec.Run(ctx, r.Statement, discardRows)
		}
		if err != nil {
			return err
		}
		summary = append(summary, elapsed("Execution", start))
	}
	lines, err := exec.Explain(ctx, r.Statement, options.verbose, options.timing)
	if err != nil {
		return err
	}
	if options.summary {
		lines = append(lines, summary...)
	}
	return x.sendText(explainFields, lines)
}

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

func elapsed(stage string, since time.Time) string {
	return fmt.Sprintf("%s Time: %.3f ms", stage, time.Since(since).Seconds()*1000)
}
