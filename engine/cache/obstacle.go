package cache

import (
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/scan"
	"pimento/sql/types"
)

// repeatable has the stable functions whose results follow from their arguments, the catalog and a key's
// settings. So do all that take a timestamptz. Any that looks at the clock on the way reports it to its Env.
var repeatable = strings.Fields(`
	stable_cast_through_text stable_cast_array stable_cast_record stable_cast_to_domain stable_check_domain
	age make_timestamptz timestamptz timetz timezone to_char to_date to_number to_timestamp
	anytextcat textanycat array_to_string concat concat_ws convert convert_from convert_to format length quote_literal quote_nullable
	array_to_json row_to_json to_json to_jsonb json_agg jsonb_agg json_object_agg jsonb_object_agg
	json_build_array json_build_object json_populate_record json_populate_recordset json_to_record json_to_recordset
	jsonb_build_array jsonb_build_object jsonb_populate_record jsonb_populate_recordset jsonb_to_record jsonb_to_recordset
	jsonb_path_exists_tz jsonb_path_match_tz jsonb_path_query_array_tz jsonb_path_query_first_tz jsonb_path_query_tz
	phraseto_tsquery plainto_tsquery to_tsquery to_tsvector ts_match_tq ts_match_tt websearch_to_tsquery
	similarity_op word_similarity_op word_similarity_commutator_op strict_word_similarity_op strict_word_similarity_commutator_op
	json_to_tsvector jsonb_to_tsvector get_current_ts_config show_limit format_type pg_typeof
	enum_first enum_last enum_range current_database current_schema current_schemas current_user session_user version`)

// Obstacle says why the result of an optimized plan cannot be cached, or is empty if it can.
// The statements of the routines that it calls are judged as they run.
func Obstacle(s *plan.Statement) (why string) {
	switch {
	case len(s.Writes) > 0:
		return "it changes data"
	case len(s.Locks) > 0:
		return "it locks rows"
	case s.ReadClock:
		return "a constant refers to the clock"
	case s.ReadCursor:
		return "it reads a cursor's position"
	case slices.ContainsFunc(s.Fields, func(f plan.Field) bool { return f.Type == types.OpenRecord }):
		return "it returns records whose types only the session knows"
	}
	for _, table := range s.Reads {
		if why = tableObstacle(table); why != "" {
			return why
		}
	}
	check := func(f *function.Def) bool {
		if why == "" && f != nil {
			why = functionObstacle(f)
		}
		return why != ""
	}
	checkExpr := func(e *expr.Expr) bool {
		if why == "" && e.Func != nil && e.Func.Volatility != function.Immutable && e.Type.ChecksVary() {
			why = "it checks a domain whose constraint is not immutable"
		}
		return check(e.Func)
	}
	for _, e := range s.AggregateSteps {
		e.Any(checkExpr)
	}
	plan.Walk(s.Root, func(n plan.Node) {
		for _, e := range plan.Exprs(n) {
			e.Any(checkExpr)
		}
		switch n := n.(type) {
		case *plan.Aggregate:
			for _, call := range n.Calls {
				check(call.Func)
			}
		case *plan.GroupingSets:
			for _, call := range n.Calls {
				check(call.Func)
			}
		case *plan.Window:
			for _, call := range n.Calls {
				check(call.Func)
			}
		case *plan.Scan:
			if why == "" && slices.Contains(n.Positions, scan.RowID) {
				why = "it depends on where rows are stored"
			}
		}
	})
	return why
}

func tableObstacle(table *catalog.Table) string {
	switch {
	case table.System != nil:
		return "it reads the system table " + table.Name
	case table.Sequence != nil:
		return "it reads the sequence " + table.Name
	case table.IsTransition:
		return "it reads a transition table"
	}
	return ""
}

func functionObstacle(f *function.Def) string {
	switch {
	case f.Volatility == function.Volatile:
		return "it calls the volatile function " + f.Name
	case f.Volatility == function.Immutable, f.Routine != 0, slices.Contains(f.Args, types.Timestamptz), slices.Contains(repeatable, f.Name):
		return ""
	}
	return "it calls " + f.Name + ", whose result can change between statements"
}
