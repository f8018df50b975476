package explain

import (
	"fmt"
	"strings"
	"time"

	"pimento/catalog"
	"pimento/planner/optimize"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/scan"
	"pimento/sql/types"
)

// Options says what to show besides the plan.
type Options struct {
	Env             *types.Env
	Format          Format
	Verbose, Timing bool
	// Costs is nil if no estimates are to be shown.
	Costs *optimize.Costs
	// Summary shows how long planning and, with Actual, execution took.
	Summary             bool
	Planning, Execution time.Duration
	// Caching says whether the result can be cached.
	Caching string
	// Settings has the names and values that ShowSettings shows.
	ShowSettings bool
	Settings     [][2]string
	// Counters tells what a scan read and skipped.
	Counters func(*plan.Scan) (scan.Counters, error)
	// Planned is Counters before a run.
	Planned func(*plan.Scan) (scan.Counters, error)
	// Actual is set for EXPLAIN ANALYZE.
	Actual       func(plan.Node) Actual
	SpilledBytes int64
}

// Actual is what a node did, over all its runs. First and Last are when it
// returned its first and last rows, from the start of the statement.
type Actual struct {
	Rows, Loops int64
	First, Last time.Duration
	// Fallback says why a maintained aggregate did not give the answer.
	Fallback string
	// RanOn says which nodes of a cluster ran the part of the plan under it.
	RanOn string
}

type printer struct {
	Options
	columns *plan.Columns
	lines   []string
	// subplans numbers the subqueries in the order that they are mentioned.
	subplans map[*plan.Subquery]int
	// indexes and recursions hold what has been met so far.
	indexes    map[*plan.Scan]string
	recursions map[int]bool
	err        error
}

// Rows returns the result that describes a statement: lines of text, or one document.
func Rows(statement *plan.Statement, options Options) ([]string, error) {
	p := &printer{Options: options, columns: statement.Columns, subplans: map[*plan.Subquery]int{},
		indexes: map[*plan.Scan]string{}, recursions: map[int]bool{}}
	if p.Format != Text {
		document := p.document(statement.Root)
		return []string{p.Format.write(document)}, p.err
	}
	p.node(statement.Root, "", "")
	if p.SpilledBytes > 0 {
		p.lines = append(p.lines, fmt.Sprintf("Spilled to Disk: %d kB", p.spilledKilobytes()))
	}
	if p.Caching != "" {
		p.lines = append(p.lines, "Results Cache: "+p.Caching)
	}
	if p.ShowSettings && len(p.Settings) > 0 {
		p.lines = append(p.lines, "Settings: "+join(p.Settings, func(s [2]string) string { return s[0] + " = '" + s[1] + "'" }))
	}
	if p.Summary {
		p.lines = append(p.lines, fmt.Sprintf("Planning Time: %s ms", milliseconds(p.Planning)))
	}
	if p.Summary && p.Actual != nil {
		p.lines = append(p.lines, fmt.Sprintf("Execution Time: %s ms", milliseconds(p.Execution)))
	}
	return p.lines, p.err
}

func (p *printer) spilledKilobytes() int64 { return (p.SpilledBytes + 1023) / 1024 }

// hides reports whether n is shown as its input.
func (p *printer) hides(n plan.Node) bool {
	project, ok := n.(*plan.Project)
	return ok && !p.Verbose && project.OnlyPicks()
}

func (p *printer) output(n plan.Node) details {
	if !p.Verbose {
		return nil
	}
	return details{}.withList("Output", lists.Map(n.Columns(), p.columns.Name))
}

func (p *printer) estimates(n plan.Node) string {
	if p.Costs == nil {
		return ""
	}
	startup, total := p.Costs.Cost(n)
	return fmt.Sprintf("  (cost=%s..%s rows=%s width=%d)", number{startup, 2}, number{total, 2}, number{p.Costs.Rows(n), 0}, p.width(n))
}

func (p *printer) node(n plan.Node, indent, arrow string) {
	if p.hides(n) {
		p.node(n.Inputs()[0], indent, arrow)
		return
	}
	title, details := p.describe(n)
	p.lines = append(p.lines, indent+arrow+title+p.estimates(n)+p.actual(n))
	indent += strings.Repeat(" ", len(arrow)+2)
	for _, detail := range append(p.output(n), details...) {
		p.lines = append(p.lines, indent+detail.String())
	}
	defer p.enter(n)()
	for _, input := range n.Inputs() {
		p.node(input, indent, "->  ")
	}
	for _, subquery := range plan.Subqueries(n) {
		p.lines = append(p.lines, indent+p.subplan(subquery))
		p.node(subquery.Root, indent+"  ", "->  ")
	}
}

// enter shows the nodes under n as they were planned if they have run on other machines, until leave is called.
func (p *printer) enter(n plan.Node) (leave func()) {
	actual, counters := p.Actual, p.Counters
	if actual != nil && actual(n).RanOn != "" && actual(n.Inputs()[0]).Loops == 0 {
		p.Actual, p.Counters = nil, p.Planned
	}
	return func() { p.Actual, p.Counters = actual, counters }
}

func (p *printer) actual(n plan.Node) string {
	if p.Actual == nil {
		return ""
	}
	switch actual := p.Actual(n); {
	case actual.Loops == 0:
		return " (never executed)"
	case p.Timing:
		return fmt.Sprintf(" (actual time=%.3f..%.3f rows=%d loops=%d)",
			actual.First.Seconds()*1000, actual.Last.Seconds()*1000, actual.Rows/actual.Loops, actual.Loops)
	default:
		return fmt.Sprintf(" (actual rows=%d loops=%d)", actual.Rows/actual.Loops, actual.Loops)
	}
}

func (p *printer) subplan(q *plan.Subquery) string {
	if p.subplans[q] == 0 {
		p.subplans[q] = len(p.subplans) + 1
	}
	return fmt.Sprintf("SubPlan %d", p.subplans[q])
}

func (p *printer) describe(n plan.Node) (title string, d details) {
	switch n := n.(type) {
	case *plan.Scan:
		return p.scan(n)
	case *plan.Maintained:
		if p.Actual != nil {
			d = d.with("Rows Read Instead", p.Actual(n).Fallback)
		}
		return "Maintained Aggregate using " + n.Groups().Aggregate.Name + " on " + n.Groups().Table.Name, d
	case *plan.Gather:
		if p.Actual != nil {
			d = d.with("Ran On", p.Actual(n).RanOn)
		}
		if plan.Is[*plan.Write](n.Input) {
			return "Gather staged files from executors", d
		}
		return "Gather from executors", d
	case *plan.Shuffle:
		if p.Actual != nil {
			d = d.with("Ran On", p.Actual(n).RanOn)
		}
		return "Shuffle on Trino", d
	case *plan.GroupScan:
		return "Group Scan", d.with("Filter", p.conditions(n.Filters))
	case *plan.Values:
		return fmt.Sprintf("Values (%d)", len(n.Rows)), nil
	case *plan.CTERef:
		return "CTE Scan on " + n.Name, nil
	case *plan.With:
		return "With " + n.Name, nil
	case *plan.Filter:
		return "Filter", d.with("Condition", p.conditions(n.Conditions))
	case *plan.Project:
		return "Project", d.with("Compute", p.computed(n))
	case *plan.Expand:
		return "Function Scan", d.with("Function Call", join(n.Calls, p.expr))
	case *plan.Aggregate:
		return "Aggregate", d.withList("Group Key", lists.Map(n.Keys, p.columns.Name)).with("Calls", join(n.Calls, p.aggregateCall))
	case *plan.GroupingSets:
		return "Aggregate", d.with("Grouping Sets", p.groupingSets(n)).with("Calls", join(n.Calls, p.aggregateCall))
	case *plan.Window:
		if title = "WindowAgg"; n.Wanted > 0 {
			title = "Top-N WindowAgg"
		}
		return title, d.withList("Sort Key", lists.Map(n.Keys, p.sortKey)).with("Calls", p.windowCalls(n))
	case *plan.Sort:
		if title = "Sort"; len(n.Bounds) > 0 {
			title = "Top-N Sort"
		}
		return title, d.withList("Sort Key", lists.Map(n.Keys, p.sortKey))
	case *plan.FirstOfRun:
		return "Unique", d.with("Key", p.columnList(n.Keys))
	case *plan.Limit:
		return "Limit", d.with("Count", p.expr(n.Count)).with("Offset", p.expr(n.Offset)).with("With Ties", p.columnList(n.Ties))
	case *plan.Join:
		keys, rest := plan.SplitEqualities(n.On, plan.ColumnSet(n.Left), plan.ColumnSet(n.Right))
		if title = "Hash "; len(keys.Left) == 0 {
			title = "Nested Loop "
		}
		if n.ByPartition {
			title = "Partitionwise " + title
		}
		return title + n.Kind.String() + " Join", d.with("Hash Cond", p.conditions(keys.Conditions)).with("Join Filter", p.conditions(rest))
	case *plan.Apply:
		return "Lateral " + n.Kind.String() + " Join", d.with("Parameters", join(n.Args, p.expr)).with("Join Filter", p.conditions(n.On))
	case *plan.Recursion:
		return "Recursive Union", nil
	case *plan.Union:
		return "Append", nil
	case *plan.SetOp:
		return setOpTitle(n), nil
	case *plan.LockRows:
		return "LockRows", d.with("Lock", join(n.Marks, func(m plan.RowMark) string { return m.Table.Name + " " + m.String() }))
	case *plan.OnConflict:
		if title = "On Conflict Do Nothing"; n.Update != nil {
			title = "On Conflict Do Update"
		}
		return title, d.withList("Conflict Arbiter Indexes", lists.Map(n.Arbiters, func(index *catalog.Index) string { return index.Name })).
			with("Conflict Filter", p.conditions(n.Conditions))
	case *plan.Write:
		return operation(n) + " on " + n.Table.Name, nil
	}
	return fmt.Sprintf("%T", n), nil
}

func operation(n *plan.Write) string {
	return [...]string{"Merge", plan.Insert: "Insert", plan.Update: "Update", plan.Delete: "Delete"}[n.Action]
}

func setOpTitle(n *plan.SetOp) string {
	title := "SetOp Intersect"
	if n.Except {
		title = "SetOp Except"
	}
	if n.All {
		title += " All"
	}
	return title
}

func (p *printer) scan(n *plan.Scan) (title string, d details) {
	counters, err := p.Counters(n)
	if err != nil {
		p.err = err
	}
	p.indexes[n] = counters.Index
	if title = "Scan on "; n.Table.IsRemote() {
		title = "Foreign Scan on "
	} else if counters.Index != "" {
		title = "Index Scan using " + counters.Index + " on "
	}
	if p.Verbose {
		title += n.Table.Schema + "."
	}
	if title += n.Table.Name; n.Alias != "" && n.Alias != n.Table.Name {
		title += " " + n.Alias
	}
	count := func(c scan.Count) string { return fmt.Sprintf("read=%d skipped=%d", c.Read, c.Skipped) }
	d = d.with("Filter", p.conditions(n.Filters))
	if n.Table.IsRemote() {
		return title, d.with("Remote", counters.Remote)
	} else if n.Table.PartitionBy != nil || n.Table.IsPartitioned() {
		d = d.with("Partitions", count(counters.Partitions))
	}
	return title, d.with("Files", count(counters.Files)).with("Zones", count(counters.Zones))
}

func (p *printer) computed(n *plan.Project) string {
	var list []*expr.Expr
	for i, e := range n.Exprs {
		if !n.Passes(i) {
			list = append(list, e)
		}
	}
	return join(list, p.expr)
}

func (p *printer) aggregateCall(call plan.AggregateCall) string {
	text := p.columnList(call.Args)
	switch {
	case text == "":
		text = "*"
	case call.Distinct:
		text = "DISTINCT " + text
	}
	if len(call.Order) > 0 {
		text += " ORDER BY " + join(call.Order, p.sortKey)
	}
	if text = call.Func.Name + "(" + text + ")"; call.Filter != 0 {
		text += " FILTER (WHERE " + p.columns.Name(call.Filter) + ")"
	}
	return text
}

func (p *printer) sortKey(key plan.SortKey) string {
	text := p.columns.Name(key.Column)
	if key.Descending {
		text += " DESC"
	}
	switch {
	case key.NullsFirst == key.Descending:
		return text
	case key.NullsFirst:
		return text + " NULLS FIRST"
	}
	return text + " NULLS LAST"
}

func (p *printer) columnList(ids []expr.ColumnID) string { return join(ids, p.columns.Name) }

func join[T any](items []T, text func(T) string) string { return lists.Join(items, ", ", text) }
