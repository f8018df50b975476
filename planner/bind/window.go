package bind

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
)

const (
	misplacedWindow = "window functions are not allowed in %s"
	missingOver     = "window function %s requires an OVER clause"
)

// windowing is the windows of one level.
type windowing struct {
	// list has those of the WINDOW clause, and then those that follow an OVER.
	list []*window
	// keys has what they are partitioned and ordered by, as its targets.
	keys *selection
}

type window struct {
	syntax           *pg_query.WindowDef
	calls            []*aggregate
	partition, order []orderKey
	frame            plan.Frame
}

// declareWindows notes the names in a WINDOW clause. The definitions are bound last.
func (b *binder) declareWindows(list []*pg_query.Node) {
	for _, node := range list {
		b.scope.windows.list = append(b.scope.windows.list, &window{syntax: node.GetWindowDef()})
	}
}

func findWindow(list []*window, name string, at int32) *window {
	i := slices.IndexFunc(list, func(w *window) bool { return w.syntax.Name == name })
	if i < 0 {
		failAt(at, pgerror.UndefinedObject, `window "%s" does not exist`, name)
	}
	return list[i]
}

func (ws *windowing) hasCalls() bool {
	return slices.ContainsFunc(ws.list, func(w *window) bool { return len(w.calls) > 0 })
}

// windowCall records a call that has OVER, and returns the column of its result.
// series is how many set-returning calls the level had before its arguments.
func (b *binder) windowCall(n *pg_query.FuncCall, call value, filter *expr.Expr, series int) value {
	checkWindowSyntax(n, call.Expr)
	b.rejectSeries(series, "window function calls cannot contain set-returning function calls")
	a := &aggregate{def: call.Func, inputs: call.Args, arity: len(call.Args), filter: filter}
	b.rejectWindows(a.inputs, pgerror.WindowingError, "window function calls cannot be nested")
	switch c := b.scope.clause; {
	case c.inWindow:
		failAt(n.Location, pgerror.WindowingError, misplacedWindow, "window definitions")
	case c != inSelectList && c != inOrderBy && c != inDistinctOn:
		failAt(n.Location, pgerror.WindowingError, misplacedWindow, c.name)
	}
	w := b.windowOf(n.Over)
	if i := slices.IndexFunc(w.calls, func(other *aggregate) bool { return b.sameAggregate(a, other) }); i >= 0 {
		a = w.calls[i]
	} else {
		a.output, w.calls = b.derivedColumn(a.def.Name, call.Type, a.inputs...), append(w.calls, a)
		b.columns[a.output.Column].window = true
	}
	call.Expr = a.output
	return b.use(field{value: call}, n.Location).value
}

func checkWindowSyntax(n *pg_query.FuncCall, call *expr.Expr) {
	if call.Op != expr.OpCall || call.Func.NewAggregate == nil && call.Func.Window == nil {
		rejectAggregateSyntax(n)
	}
	isAggregate := call.Func.Window == nil
	switch {
	case n.Over == nil:
		failAt(n.Location, pgerror.WrongObjectType, missingOver, dotted(n.Funcname))
	case n.AggDistinct:
		failAt(n.Location, pgerror.FeatureNotSupported, "DISTINCT is not implemented for window functions")
	case isAggregate && len(call.Args) == 0 && !n.AggStar:
		failAt(n.Location, pgerror.WrongObjectType, missingStar, dotted(n.Funcname))
	case len(n.AggOrder) > 0:
		failAt(n.Location, pgerror.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions")
	case !isAggregate && n.AggFilter != nil:
		failAt(n.Location, pgerror.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	}
}

// rejectWindows fails if the expressions hold a window function of this level.
func (b *binder) rejectWindows(list []*expr.Expr, code pgerror.Code, format string, args ...any) {
	for i := 0; i < len(list) && b.scope.windows.list != nil; i++ {
		if use := b.findUse(list[i], func(info columnInfo) bool { return info.window }); use != nil {
			failAt(b.locate(use), code, format, args...)
		}
	}
}

func (b *binder) windowOf(over *pg_query.WindowDef) *window {
	ws := &b.scope.windows
	if over.Name != "" {
		return findWindow(ws.list, over.Name, over.Location)
	}
	for _, w := range ws.list {
		if w.syntax.Name == "" && sameSyntax(w.syntax.ProtoReflect(), over.ProtoReflect()) {
			return w
		}
	}
	ws.list = append(ws.list, &window{syntax: over})
	return ws.list[len(ws.list)-1]
}

// defineWindows binds the definition of each window of a level that is sorted and grouped as given.
func (b *binder) defineWindows(s *selection, groupKeys []field) {
	ws := &b.scope.windows
	if ws.list == nil {
		return
	}
	// A key's number decides the order in which windows are computed.
	ws.keys = newSelection(nil, slices.Concat(lists.Map(s.order, func(k orderKey) field { return s.targets[k.target] }), groupKeys))
	for i, w := range ws.list {
		n := w.syntax
		if n.Name != "" && findWindow(ws.list, n.Name, n.Location) != w {
			failAt(n.Location, pgerror.WindowingError, `window "%s" is already defined`, n.Name)
		}
		var base *window
		if n.Refname != "" {
			base = findWindow(ws.list[:i], n.Refname, n.Location)
		}
		w.order = b.windowOrder(n.OrderClause)
		for _, node := range n.PartitionClause {
			w.addPartitionKey(b.windowPartitionKey(node))
		}
		if base != nil {
			w.inherit(base)
		}
		w.frame = b.frame(w)
	}
}

func (b *binder) windowOrder(list []*pg_query.Node) []orderKey {
	keys := b.scope.windows.keys
	keys.order = nil
	for _, node := range list {
		v := b.exprIn(inWindowKey, node.GetSortBy().Node)
		b.addOrderKey(keys, b.targetFor(keys, v), node.GetSortBy(), v.at)
	}
	return keys.order
}

func (b *binder) windowPartitionKey(node *pg_query.Node) int {
	keys, v := b.scope.windows.keys, b.exprIn(inWindowKey, node)
	target := b.targetFor(keys, v)
	b.groupable(&keys.targets[target], v.at)
	return target
}

func indexOfKey(keys []orderKey, target int) int {
	return slices.IndexFunc(keys, func(k orderKey) bool { return k.target == target })
}

// addPartitionKey sorts partitions in the direction that the window's ORDER BY gives their key, if it does.
func (w *window) addPartitionKey(target int) {
	key := orderKey{target: target}
	if i := indexOfKey(w.order, target); i >= 0 {
		key = w.order[i]
	}
	if indexOfKey(w.partition, target) < 0 {
		w.partition = append(w.partition, key)
	}
}

func (w *window) inherit(base *window) {
	n := w.syntax
	switch {
	case w.partition != nil:
		failAt(n.Location, pgerror.WindowingError, `cannot override PARTITION BY clause of window "%s"`, n.Refname)
	case w.order != nil && base.order != nil:
		failAt(n.Location, pgerror.WindowingError, `cannot override ORDER BY clause of window "%s"`, n.Refname)
	case base.syntax.FrameOptions&frameWritten != 0:
		err := pgerror.New(pgerror.WindowingError, `cannot copy window "%s" because it has a frame clause`, n.Refname).At(n.Location)
		if n.Name == "" && w.order == nil && n.FrameOptions&frameWritten == 0 {
			err = err.WithHint("Omit the parentheses in this OVER clause.")
		}
		fail(err)
	}
	if w.partition = base.partition; w.order == nil {
		w.order = base.order
	}
}

// rewrite replaces each expression that the windows evaluate for a row.
func (ws *windowing) rewrite(f func(*expr.Expr) *expr.Expr) {
	done := map[int]bool{}
	for _, w := range ws.list {
		for _, a := range w.calls {
			a.inputs, a.filter = lists.Map(a.inputs, f), f(a.filter)
		}
		for _, key := range w.sortKeys() {
			if target := &ws.keys.targets[key.target]; !done[key.target] {
				target.Expr, done[key.target] = f(target.Expr), true
			}
		}
	}
}

func (w *window) sortKeys() []orderKey {
	return slices.Concat(w.partition, slices.DeleteFunc(slices.Clone(w.order), func(k orderKey) bool { return indexOfKey(w.partition, k.target) >= 0 }))
}

// compareSortKeys puts a window right after those whose order it can use. As
// in PostgreSQL, the keys that were written first are sorted by last.
func compareSortKeys(x, y *window) int {
	direction := func(k orderKey) int { return int(k.flags()) }
	return -slices.CompareFunc(x.sortKeys(), y.sortKeys(), func(a, b orderKey) int {
		return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(direction(a), direction(b)))
	})
}

// planWindows puts the level's Window nodes on s's input.
func (b *binder) planWindows(s *selection) {
	ws := &b.scope.windows
	if !ws.hasCalls() {
		return
	}
	used := slices.DeleteFunc(slices.Clone(ws.list), func(w *window) bool { return len(w.calls) == 0 })
	slices.SortStableFunc(used, compareSortKeys)
	var calls []*aggregate
	for _, w := range used {
		calls = append(calls, w.calls...)
	}
	below := b.extend(b.computeFilters(s.input, calls))
	columns := map[int]expr.ColumnID{}
	planKey := func(k orderKey) plan.SortKey {
		if target := ws.keys.targets[k.target]; columns[k.target] == 0 {
			target.Expr = b.sortValue(target.Expr)
			columns[k.target] = b.computeWindowKey(s, below, target).Column
		}
		return k.on(columns[k.target])
	}
	var nodes []*plan.Window
	for _, w := range used {
		keys := lists.Map(w.sortKeys(), planKey)
		if last := len(nodes) - 1; last < 0 || !slices.Equal(keys, nodes[last].Keys[:min(len(keys), len(nodes[last].Keys))]) {
			nodes = append(nodes, &plan.Window{Keys: keys})
		}
		if w.frame.Unit == plan.Range && cmp.Or(w.frame.Start.Offset, w.frame.End.Offset) != nil {
			w.frame.Key = planKey(w.order[0])
		}
		node := nodes[len(nodes)-1]
		for _, a := range w.calls {
			call := a.plan(below)
			node.Calls = append(node.Calls, plan.WindowCall{Output: call.Output, Func: call.Func, Args: call.Args, Filter: call.Filter,
				PartitionKeys: len(w.partition), PeerKeys: len(keys), Frame: w.frame})
		}
	}
	s.input = below.node()
	for _, node := range nodes {
		node.Input, s.input = s.input, node
	}
}

// computeWindowKey returns a key's column. A target that is written alike, and could give other values, reads it too.
func (b *binder) computeWindowKey(s *selection, below *projection, key field) *expr.Expr {
	column := below.share(key.name, key.Expr)
	if key.IsVolatile() || hasSeries(key.Expr) {
		if i := slices.IndexFunc(s.targets, func(f field) bool { return b.equal(f.Expr, key.Expr) }); i >= 0 {
			s.targets[i].Expr = column
		}
	}
	return column
}
