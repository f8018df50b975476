package explain

import (
	"cmp"
	"math"
	"time"

	"pimento/catalog"
	"pimento/planner/plan"
)

// postgresLabels renames the details that PostgreSQL has under another key.
var postgresLabels = map[string]string{"Condition": "Filter", "Grouping Sets": "Group Sets"}

// document describes a statement with PostgreSQL's keys, for the formats that programs read.
func (p *printer) document(root plan.Node) details {
	d := details{{"Plan", p.object(root, nil)}}
	if p.Caching != "" {
		d = append(d, property{"Results Cache", p.Caching})
	}
	if p.ShowSettings {
		d = append(d, property{"Settings", p.settings()})
	}
	if p.Summary {
		d = append(d, property{"Planning Time", milliseconds(p.Planning)})
	}
	if p.Actual != nil {
		d = append(d, property{"Triggers", []details{}})
	}
	if p.SpilledBytes > 0 {
		d = append(d, property{"Spilled to Disk", number{float64(p.spilledKilobytes()), 0}})
	}
	if p.Summary && p.Actual != nil {
		d = append(d, property{"Execution Time", milliseconds(p.Execution)})
	}
	return d
}

func (p *printer) settings() details {
	d := details{}
	for _, setting := range p.Settings {
		d = append(d, property{setting[0], setting[1]})
	}
	return d
}

func milliseconds(d time.Duration) number { return number{d.Seconds() * 1000, 3} }

// object describes n and the nodes under it. role says what it is to its parent.
func (p *printer) object(n plan.Node, role details) details {
	var children []details
	shown := n
	for inner := true; inner; {
		if with, ok := shown.(*plan.With); ok {
			children = append(children, p.object(with.Definition, details{{"Parent Relationship", "InitPlan"}, {"Subplan Name", "CTE " + with.Name}}))
			shown = with.Body
		} else if inner = p.hides(shown); inner {
			shown = shown.Inputs()[0]
		}
	}
	title, described := p.describe(shown)
	nodeType, traits := p.identify(shown, described)
	d := append(details{{"Node Type", cmp.Or(nodeType, title)}}, role...)
	d = append(append(d, property{"Parallel Aware", false}, property{"Async Capable", false}), traits...)
	if p.Costs != nil {
		startup, total := p.Costs.Cost(n)
		d = append(d, property{"Startup Cost", number{startup, 2}}, property{"Total Cost", number{total, 2}},
			property{"Plan Rows", number{p.Costs.Rows(n), 0}}, property{"Plan Width", number{float64(p.width(n)), 0}})
	}
	if p.Actual != nil {
		actual := p.Actual(shown)
		loops := max(actual.Loops, 1)
		if p.Timing {
			d = append(d, property{"Actual Startup Time", milliseconds(actual.First / time.Duration(loops))},
				property{"Actual Total Time", milliseconds(actual.Last / time.Duration(loops))})
		}
		d = append(d, property{"Actual Rows", number{math.Round(float64(actual.Rows) / float64(loops)), 0}}, property{"Actual Loops", number{float64(actual.Loops), 0}})
	}
	for _, detail := range append(p.output(shown), described...) {
		d = append(d, property{cmp.Or(postgresLabels[detail.label], detail.label), detail.value})
	}
	defer p.enter(shown)()
	for i, input := range shown.Inputs() {
		relationship := [...]string{"Outer", "Inner"}[min(i, 1)]
		if plan.Is[*plan.Union](shown) {
			relationship = "Member"
		}
		children = append(children, p.object(input, details{{"Parent Relationship", relationship}}))
	}
	for _, q := range plan.Subqueries(shown) {
		children = append(children, p.object(q.Root, details{{"Parent Relationship", "SubPlan"}, {"Subplan Name", p.subplan(q)}}))
	}
	if len(children) > 0 {
		d = append(d, property{"Plans", children})
	}
	return d
}

// identify returns the PostgreSQL node that n is like, and the keys that hold the rest of
// its title. The type is empty where the title is PostgreSQL's already, or none fits.
func (p *printer) identify(n plan.Node, described details) (nodeType string, d details) {
	switch n := n.(type) {
	case *plan.Scan:
		nodeType = "Seq Scan"
		if index := p.indexes[n]; index != "" {
			nodeType, d = "Index Scan", d.with("Scan Direction", "Forward").with("Index Name", index)
		}
		return nodeType, append(d, p.relation(n.Table, n.Alias)...)
	case *plan.Maintained:
		return "Maintained Aggregate", append(d.with("Aggregate Name", n.Groups().Aggregate.Name), p.relation(n.Groups().Table, "")...)
	case *plan.Gather:
		return "Gather", d.with("Workers", "executors")
	case *plan.Shuffle:
		return "Gather", d.with("Workers", "Trino")
	case *plan.Values:
		if len(n.Rows) > 1 {
			return "Values Scan", d.with("Alias", "*VALUES*")
		}
		return "Result", nil
	case *plan.Filter, *plan.Project:
		return "Result", nil
	case *plan.CTERef:
		if nodeType = "CTE Scan"; p.recursions[n.ID] {
			nodeType = "WorkTable Scan"
		}
		return nodeType, d.with("CTE Name", n.Name).with("Alias", n.Name)
	case *plan.Recursion:
		p.recursions[n.ID] = true
	case *plan.Expand:
		return "", d.with("Function Name", n.Calls[0].Func.Name).with("Alias", n.Calls[0].Func.Name)
	case *plan.Aggregate, *plan.GroupingSets:
		strategy := "Plain"
		if described.has("Group Key") || described.has("Grouping Sets") {
			strategy = "Hashed"
		}
		return "Aggregate", d.with("Strategy", strategy).with("Partial Mode", "Simple")
	case *plan.Sort:
		return "Sort", nil
	case *plan.Join:
		if nodeType = "Nested Loop"; described.has("Hash Cond") {
			nodeType = "Hash Join"
		}
		return nodeType, d.with("Join Type", n.Kind.String())
	case *plan.Apply:
		return "Nested Loop", d.with("Join Type", n.Kind.String())
	case *plan.SetOp:
		return "SetOp", d.with("Strategy", "Hashed").with("Command", setOpTitle(n)[len("SetOp "):])
	case *plan.Write:
		return "ModifyTable", append(d.with("Operation", operation(n)), p.relation(n.Table, "")...)
	}
	return "", nil
}

func (p *printer) relation(table *catalog.Table, alias string) details {
	d := details{}.with("Relation Name", table.Name)
	if p.Verbose {
		d = d.with("Schema", table.Schema)
	}
	return d.with("Alias", cmp.Or(alias, table.Name))
}

// guessedWidth is the bytes of a value whose type has no fixed size.
const guessedWidth = 32

func (p *printer) width(n plan.Node) (width int) {
	for _, t := range p.columns.Types(n.Columns()) {
		width += cmp.Or(max(int(t.Size), 0), guessedWidth)
	}
	return width
}
