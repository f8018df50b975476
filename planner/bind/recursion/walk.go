package recursion

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const inSubquery = "within a subquery"

// walker finds the names in FROM clauses that may refer to an enclosing WITH clause.
type walker struct {
	visit func(name *pg_query.RangeVar, barred string)
	// barred describes the current place if a recursive reference may not stand there.
	barred string
	// hidden holds the names of the WITH items in between.
	hidden []string
}

func (w walker) within(place string) walker {
	w.barred = place
	return w
}

// barredIf is within for a place that matters only if no place around it is barred.
func (w walker) barredIf(condition bool, place string) walker {
	if condition && w.barred == "" {
		w.barred = place
	}
	return w
}

// with walks a clause, which may be nil, and returns the walker for its statement.
func (w walker) with(clause *pg_query.WithClause) walker {
	inside := w
	inside.hidden = slices.Clip(w.hidden)
	for _, node := range clause.GetCtes() {
		inside.hidden = append(inside.hidden, node.GetCommonTableExpr().Ctename)
	}
	for i, node := range clause.GetCtes() {
		item := inside
		if !clause.Recursive {
			item.hidden = inside.hidden[:len(w.hidden)+i]
		}
		item.walk(node.GetCommonTableExpr().Ctequery.ProtoReflect())
	}
	return inside
}

func (w walker) walk(m protoreflect.Message) {
	if statement, ok := m.Interface().(interface{ GetWithClause() *pg_query.WithClause }); ok {
		w = w.with(statement.GetWithClause())
	}
	switch n := m.Interface().(type) {
	case *pg_query.WithClause, *pg_query.LockingClause:
		return
	case *pg_query.Node:
		// A statement's target is a bare RangeVar, and is never a WITH item.
		if name := n.GetRangeVar(); name != nil && name.Schemaname == "" && !slices.Contains(w.hidden, name.Relname) {
			w.visit(name, w.barred)
		}
	case *pg_query.SubLink:
		w = w.within(inSubquery)
	case *pg_query.JoinExpr:
		const place = "within an outer join"
		isFull := n.Jointype == pg_query.JoinType_JOIN_FULL
		w.barredIf(isFull || n.Jointype == pg_query.JoinType_JOIN_RIGHT, place).walk(n.Larg.ProtoReflect())
		w.barredIf(isFull || n.Jointype == pg_query.JoinType_JOIN_LEFT, place).walk(n.Rarg.ProtoReflect())
		if n.Quals != nil {
			w.walk(n.Quals.ProtoReflect())
		}
		return
	case *pg_query.SelectStmt:
		if n.Op == pg_query.SetOperation_SETOP_INTERSECT || n.Op == pg_query.SetOperation_SETOP_EXCEPT {
			w.difference(n)
			return
		}
	}
	eachChild(m, w.walk)
}

// difference walks an INTERSECT or an EXCEPT.
func (w walker) difference(n *pg_query.SelectStmt) {
	place, isExcept := "within INTERSECT", n.Op == pg_query.SetOperation_SETOP_EXCEPT
	if isExcept {
		place = "within EXCEPT"
	}
	eachChild(n.ProtoReflect(), func(child protoreflect.Message) {
		side, _ := child.Interface().(*pg_query.SelectStmt)
		w.barredIf(side != nil && (n.All || isExcept && side == n.Rarg), place).walk(child)
	})
}

// eachChild visits the nodes directly in m, in the order of its fields.
func eachChild(m protoreflect.Message, visit func(protoreflect.Message)) {
	if _, isWrapper := m.Interface().(*pg_query.Node); isWrapper {
		if field := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); field != nil {
			visit(m.Get(field).Message())
		}
		return
	}
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.Message() == nil || !m.Has(field):
		case field.IsList():
			list := m.Get(field).List()
			for j := range list.Len() {
				visit(list.Get(j).Message())
			}
		default:
			visit(m.Get(field).Message())
		}
	}
}
