// Package recursion checks the form of a WITH RECURSIVE clause, and finds an
// order in which its items can be bound. It reads only parse nodes.
package recursion

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"pimento/sql/pgerror"
)

// Item is one query of the clause.
type Item struct {
	*pg_query.CommonTableExpr
	// IsRecursive says that it reads itself. It is then a UNION whose right side does so once.
	IsRecursive bool
}

// Order returns a clause's items, whose names differ, each after those that it reads.
func Order(clause *pg_query.WithClause) ([]Item, *pgerror.Error) {
	items, places := make([]Item, len(clause.Ctes)), map[string]int{}
	for i, node := range clause.Ctes {
		items[i].CommonTableExpr = node.GetCommonTableExpr()
		places[items[i].Ctename] = i
	}
	reads := make([][]int, len(items))
	for i := range items {
		walker{visit: func(name *pg_query.RangeVar, _ string) {
			if place, ok := places[name.Relname]; ok && place == i {
				items[i].IsRecursive = true
			} else if ok {
				reads[i] = append(reads[i], place)
			}
		}}.walk(items[i].Ctequery.ProtoReflect())
	}
	ordered, done := make([]Item, 0, len(items)), make([]bool, len(items))
	for range items {
		next := 0
		for next < len(items) && (done[next] || slices.ContainsFunc(reads[next], func(i int) bool { return !done[i] })) {
			next++
		}
		if next == len(items) {
			return nil, notImplemented("mutual recursion between WITH items").At(items[slices.Index(done, false)].Location)
		}
		ordered, done[next] = append(ordered, items[next]), true
	}
	for _, item := range ordered {
		if !item.IsRecursive {
			continue
		}
		if err := item.check(); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

func notImplemented(what string) *pgerror.Error {
	return pgerror.New(pgerror.FeatureNotSupported, "%s is not implemented", what)
}

func (item Item) check() (err *pgerror.Error) {
	n := item.Ctequery.GetSelectStmt()
	if n == nil {
		return pgerror.New(pgerror.InvalidRecursion, `recursive query "%s" must not contain data-modifying statements`, item.Ctename).At(item.Location)
	}
	if n.Op != pg_query.SetOperation_SETOP_UNION {
		return pgerror.New(pgerror.InvalidRecursion,
			`recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, item.Ctename).At(item.Location)
	}
	references := 0
	w := walker{visit: func(name *pg_query.RangeVar, barred string) {
		if name.Relname != item.Ctename || err != nil {
			return
		}
		if references++; barred == "" && references > 1 {
			barred = "more than once"
		}
		if barred != "" {
			err = pgerror.New(pgerror.InvalidRecursion, `recursive reference to query "%s" must not appear %s`, item.Ctename, barred).At(name.Location)
		}
	}}
	if w.hidden = w.within(inSubquery).with(n.WithClause).hidden; err != nil {
		return err
	}
	switch {
	case len(n.SortClause) > 0:
		return notImplemented("ORDER BY in a recursive query").At(start(n.SortClause[0].GetSortBy().Node.ProtoReflect()))
	case n.LimitOffset != nil:
		return notImplemented("OFFSET in a recursive query").At(start(n.LimitOffset.ProtoReflect()))
	case n.LimitCount != nil:
		return notImplemented("LIMIT in a recursive query").At(start(n.LimitCount.ProtoReflect()))
	case len(n.LockingClause) > 0:
		return notImplemented("FOR UPDATE/SHARE in a recursive query")
	}
	w.within("within its non-recursive term").walk(n.Larg.ProtoReflect())
	w.walk(n.Rarg.ProtoReflect())
	return err
}

// start returns the least location in a node, or -1.
func start(m protoreflect.Message) int32 {
	least := int32(-1)
	if located, ok := m.Interface().(interface{ GetLocation() int32 }); ok {
		least = located.GetLocation()
	}
	eachChild(m, func(child protoreflect.Message) {
		if at := start(child); least < 0 || at >= 0 && at < least {
			least = at
		}
	})
	return least
}
