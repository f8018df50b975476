package catalog

import (
	"math"
	"slices"

	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/storage/cayenne/aggregate"
)

// Incremental is the option of a materialized view that makes it a maintained aggregate.
const Incremental = "incremental"

// MaintainedAggregate is groups of a table's rows that each commit keeps up.
type MaintainedAggregate struct {
	// Name is empty for that of a view, which has the view's.
	Name string
	*aggregate.Definition
}

// IsIncremental reports whether t is a materialized view that stores no rows, and is read through its query and its aggregate.
func (t *Table) IsIncremental() bool { return t.IsMaterialized() && len(t.Aggregates) > 0 }

// Maintained is an aggregate with the table whose rows it groups.
type Maintained struct {
	MaintainedAggregate
	On *Table
}

// aggregatesKey links to every relation that defines an aggregate. No object has its OID.
var aggregatesKey = Key{math.MaxUint32, "aggregates"}

// Maintained returns the aggregates of every database, oldest first.
func (c *Catalog) Maintained() (list []Maintained) {
	for _, holder := range linked[*Table](c, aggregatesKey) {
		for _, a := range holder.Aggregates {
			if holder.View == nil {
				list = append(list, Maintained{a, holder})
			} else if on, ok := c.Object(holder.View.Pins.Relations[0].OID).(*Table); ok && !holder.View.Unpopulated {
				list = append(list, Maintained{MaintainedAggregate{holder.Name, a.Definition}, on})
			}
		}
	}
	return list
}

// AggregateFinder is a View that knows the maintained aggregates.
type AggregateFinder interface {
	AggregatesOn(table *Table) []MaintainedAggregate
}

// AggregatesOn implements AggregateFinder.
func (s *Scope) AggregatesOn(table *Table) []MaintainedAggregate {
	m, err := s.Open(table.Database)
	if err != nil {
		return nil
	}
	byTable, _ := Derived(m.Catalog, aggregatesKey, func() (map[OID][]MaintainedAggregate, error) {
		byTable := map[OID][]MaintainedAggregate{}
		for _, a := range m.Catalog.Maintained() {
			byTable[a.On.OID] = append(byTable[a.On.OID], a.MaintainedAggregate)
		}
		return byTable, nil
	})
	return byTable[table.OID]
}

// AggregateIn restates an aggregate of t for t or one of its partitions, whose columns may have other IDs.
func (t *Table) AggregateIn(partition *Table, d *aggregate.Definition) *aggregate.Definition {
	if partition.OID == t.OID {
		return d
	}
	own := map[expr.ColumnID]*expr.Expr{}
	for _, column := range t.Columns {
		if same := partition.Column(column.Name); same != nil {
			own[column.ID] = expr.Column(same.ID, same.Type)
		}
	}
	return d.Map(func(e *expr.Expr) *expr.Expr { return e.Substitute(own) })
}

func (t *Table) aggregateExprs() (list []*expr.Expr) {
	for _, a := range t.Aggregates {
		list = slices.Concat(list, a.Exprs())
	}
	return list
}

type aggregateRecord struct {
	Name     string          `json:"name,omitempty"`
	Filter   []storedExpr    `json:"filter,omitempty"`
	Keys     []storedExpr    `json:"keys,omitempty"`
	Measures []measureRecord `json:"measures,omitempty"`
}

type measureRecord struct {
	Kind aggregate.Kind `json:"kind"`
	Arg  storedExpr     `json:"arg"`
}

func storeAggregates(list []MaintainedAggregate, store func(*expr.Expr) storedExpr) []aggregateRecord {
	return lists.MapOrNil(list, func(a MaintainedAggregate) aggregateRecord {
		return aggregateRecord{a.Name, lists.MapOrNil(a.Filter, store), lists.MapOrNil(a.Keys, store),
			lists.MapOrNil(a.Measures, func(m aggregate.Measure) measureRecord { return measureRecord{m.Kind, store(m.Arg)} })}
	})
}

func loadAggregates(records []aggregateRecord, load func(storedExpr) *expr.Expr) []MaintainedAggregate {
	return lists.MapOrNil(records, func(r aggregateRecord) MaintainedAggregate {
		return MaintainedAggregate{r.Name, &aggregate.Definition{Filter: lists.MapOrNil(r.Filter, load), Keys: lists.MapOrNil(r.Keys, load),
			Measures: lists.MapOrNil(r.Measures, func(m measureRecord) aggregate.Measure { return aggregate.Measure{Kind: m.Kind, Arg: load(m.Arg)} })}}
	})
}
