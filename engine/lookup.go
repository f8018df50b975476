package engine

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// A lookup selects columns of one table where others equal constants. Its plan is the same for any constants,
// and takes longer to make than to run. So a session keeps it by the text's template, with parameters in their place.
type lookup struct {
	// query is nil until the template is seen again, and for good if it isRefused.
	query     *query
	limit     int32
	isRefused bool
}

const maxLookups, maxLookupText = 64, 4 << 10

// planLookup reports false if a query has to be planned for its own constants, which is also how its errors are found.
func (x *execution) planLookup(q *query) (_ runnable, ok bool) {
	if q.prepared || q.parsed == nil || q.parsed.TemplateKey == "" || len(q.parsed.Text) > maxLookupText || x.footprint != nil || x.settings.Values().NoShortcuts {
		return runnable{}, false
	}
	var room [4]*pg_query.Node
	constants, limit, ok := lookupConstants(q.node.GetSelectStmt(), room[:0])
	if !ok {
		return runnable{}, false
	}
	l := x.lookups[q.parsed.TemplateKey]
	if l == nil {
		if x.lookups == nil || len(x.lookups) == maxLookups {
			x.lookups = map[string]*lookup{}
		}
		x.lookups[strings.Clone(q.parsed.TemplateKey)] = &lookup{limit: limit}
		return runnable{}, false
	} else if l.isRefused || l.limit != limit {
		return runnable{}, false
	}
	isNew := l.query == nil || !x.isCurrent(l.query)
	if isNew {
		l.query = parameterize(q.node)
	}
	r, err := x.plan(l.query)
	if err != nil || isNew && !isPlainScan(r.Root) {
		l.query, l.isRefused = nil, err == nil
		return runnable{}, false
	}
	params := make([]vector.Value, len(constants))
	for i, node := range constants {
		if params[i], ok = x.lookupValue(node.GetAConst(), l.query.paramTypes[i]); !ok {
			return runnable{}, false
		}
	}
	x.params = params
	return r, true
}

// lookupValue reads a string only as a type that no setting or catalog bears on.
func (x *execution) lookupValue(constant *pg_query.A_Const, t *types.Type) (vector.Value, bool) {
	if number := constant.GetIval(); number != nil {
		return vector.ValueOf(vector.Int32, number.Ival), true
	} else if t != types.Text && t != types.UUID && t != types.Int4 && t != types.Int8 {
		return vector.Value{}, false
	}
	value, err := t.Parse(x.env, constant.GetSval().Sval, -1)
	return value, err == nil
}

// lookupConstants reports whether a statement has a lookup's form. It appends the constants of its conditions, and returns its LIMIT or -1.
func lookupConstants(s *pg_query.SelectStmt, constants []*pg_query.Node) (_ []*pg_query.Node, limit int32, ok bool) {
	if len(s.GetFromClause()) != 1 || s.FromClause[0].GetRangeVar() == nil || s.WhereClause == nil || s.WithClause != nil || s.IntoClause != nil ||
		s.HavingClause != nil || s.LimitOffset != nil || len(s.DistinctClause)+len(s.GroupClause)+len(s.WindowClause)+len(s.SortClause)+len(s.LockingClause) > 0 ||
		slices.ContainsFunc(s.TargetList, func(target *pg_query.Node) bool { return target.GetResTarget().GetVal().GetColumnRef() == nil }) {
		return nil, 0, false
	}
	if limit = -1; s.LimitCount != nil {
		if limit = s.LimitCount.GetAConst().GetIval().GetIval(); limit <= 0 {
			return nil, 0, false
		}
	}
	conditions := []*pg_query.Node{s.WhereClause}
	if and := s.WhereClause.GetBoolExpr(); and.GetBoolop() == pg_query.BoolExprType_AND_EXPR {
		conditions = and.Args
	}
	for _, condition := range conditions {
		e := condition.GetAExpr()
		if constant := e.GetRexpr().GetAConst(); constant.GetIval() == nil && constant.GetSval() == nil ||
			e.Kind != pg_query.A_Expr_Kind_AEXPR_OP || len(e.Name) != 1 || e.Name[0].GetString_().GetSval() != "=" || e.Lexpr.GetColumnRef() == nil {
			return nil, 0, false
		}
		constants = append(constants, e.Rexpr)
	}
	return constants, limit, true
}

func parameterize(node *pg_query.Node) *query {
	q := &query{node: proto.Clone(node).(*pg_query.Node), prepared: true}
	constants, _, _ := lookupConstants(q.node.GetSelectStmt(), nil)
	q.paramTypes = make([]*types.Type, len(constants))
	for i, constant := range constants {
		if constant.GetAConst().GetIval() != nil {
			q.paramTypes[i] = types.Int4
		}
		constant.Node = &pg_query.Node_ParamRef{ParamRef: &pg_query.ParamRef{Number: int32(i + 1)}}
	}
	return q
}

// isPlainScan reports whether a plan only reads one local table, where no constant could have chosen a partition or a partial index.
func isPlainScan(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project, *plan.Limit:
		return isPlainScan(n.Inputs()[0])
	case *plan.Scan:
		return n.Table.System == nil && !n.Table.IsRemote() && !n.Table.FallsBack() && !n.Table.IsPartitioned() &&
			!slices.ContainsFunc(n.Table.Indexes, func(index catalog.Index) bool { return index.Predicate != nil })
	}
	return false
}
