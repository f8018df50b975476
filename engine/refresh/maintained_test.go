package refresh

import (
	"strings"
	"testing"
	"time"
)

const (
	paidByShop = `[{group_by: [SHOP, day], filter_sql: "status = 'paid' -- not refunds", aggregates: [{function: count}, {function: avg, column: amount}, {function: MAX, column: id}]}]`
	paidQuery  = "SELECT shop, count(*), sum(amount), max(id) FROM t WHERE status = 'paid' GROUP BY day, shop ORDER BY 1"
)

func newSales(t *testing.T) *fixture {
	return newFixture(t, "*id int4, shop text, day int4, status text, amount int4", "1|a|1|paid|10", "2|a|1|paid|5", "3|b|1|open|7", "4|b|1|paid|NULL")
}

// wantMaintained also checks that a query's answer comes from the groups of an aggregate.
func (f *fixture) wantMaintained(sql, want, name string) {
	f.t.Helper()
	f.want(sql, want)
	f.wantPart("EXPLAIN "+sql, "Maintained Aggregate using "+name+" on t")
	f.until(func() bool { return !strings.Contains(f.query("EXPLAIN ANALYZE "+sql), "Rows Read Instead") })
}

func (f *fixture) until(holds func() bool) {
	f.t.Helper()
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			f.t.Fatal("the groups were never used")
		}
	}
}

func TestMaintainedAggregates(t *testing.T) {
	for name, keys := range map[string]string{"arrow": "engine: arrow", "cayenne": "engine: cayenne, mode: file, partition_by: [day]"} {
		t.Run(name, func(t *testing.T) {
			const first = "maintained_aggregates[0]"
			f := newSales(t)
			f.accelerate("on_schema_change: sync_all_columns,", keys+", maintained_aggregates: "+paidByShop)
			f.wantMaintained(paidQuery, "a|2|15|2 b|1|NULL|4", first)
			f.restart()
			f.wantMaintained(paidQuery, "a|2|15|2 b|1|NULL|4", first)

			f.src.set("*id int4, shop text, day int4, status text, amount int8", "2|a|1|paid|5000000000")
			f.want("REFRESH MATERIALIZED VIEW t", "")
			f.wantMaintained(paidQuery, "a|1|5000000000|2", first)

			f.want("CREATE MATERIALIZED VIEW mine WITH (incremental) AS SELECT min(status) FROM t", "")
			f.accelerate("", keys+", maintained_aggregates: {mode: enabled, views: [{group_by: [day]}, {aggregates: [{function: sum, column: id}]}]}")
			f.wantMaintained("SELECT avg(id)::int FROM t", "2", "maintained_aggregates[1]")
			f.wantMaintained("TABLE mine", "paid", "mine")
			f.accelerate("", keys+", maintained_aggregates: {mode: disabled, views: "+paidByShop+"}")
			if plan := f.query("EXPLAIN " + paidQuery); !strings.Contains(plan, "Scan on t") {
				t.Errorf("the aggregate is still there: %s", plan)
			}
		})
	}
}

func TestMaintainedAggregatesLeaveEmptyAnswersToTheSource(t *testing.T) {
	f := newSales(t)
	f.accelerate("", "on_zero_results: use_source, maintained_aggregates: "+paidByShop)
	f.src.edit(func() { f.src.rows = []string{"9|c|1|paid|3"} })
	f.wantMaintained("SELECT sum(amount) FROM t WHERE status = 'paid' AND shop = 'a'", "15", "maintained_aggregates[0]")
	f.want("SELECT sum(amount) FROM t WHERE status = 'paid' AND shop = 'c'", "3")
}

func TestBadMaintainedAggregates(t *testing.T) {
	f := newSales(t)
	for entry, message := range map[string]string{
		"group_by: [store]":                                     `maintained_aggregates[0]: group_by: there is no column "store"`,
		"aggregates: [{function: median, column: id}]":          `the function "median" is not supported`,
		"aggregates: [{function: sum}]":                         "sum needs a column",
		"aggregates: [{function: sum, column: total}]":          `there is no column "total"`,
		"aggregates: [{function: sum, column: shop}]":           "sum(text) does not exist",
		"group_by: day, filter_sql: state = 1":                  `column "state" does not exist`,
		"group_by: day, filter_sql: amount":                     "must be type boolean",
		"group_by: day, filter_sql: random() < 0.5":             "random, which is not immutable",
		"group_by: day, filter_sql: id IN (SELECT 1)":           "a subquery in a maintained aggregate",
		"group_by: day, filter_sql: true) OR (true":             "filter_sql: syntax error",
		"group_by: day, filter_sql: true; DROP TABLE important": "filter_sql: syntax error",
	} {
		f.accelerate("", "refresh_retry_enabled: false, maintained_aggregates: [{"+entry+"}]")
		f.wantMessage(message)
	}
	f.accelerate("", "engine: sqlite, refresh_retry_enabled: false, maintained_aggregates: "+paidByShop)
	f.wantMessage("maintained_aggregates with engine sqlite is not supported")
}
