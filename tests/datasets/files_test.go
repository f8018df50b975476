package datasets

import (
	"os"
	"strings"
	"testing"
)

func TestCSVExample(t *testing.T) {
	read := func(name string) string {
		contents, err := os.ReadFile("../../examples/csv/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(contents)
	}
	_, text, _ := strings.Cut(read("spicepod.yaml"), "name: csv\n")
	p := startPod(t, text, map[string]string{"orders.csv": read("orders.csv")})
	p.eventually("SELECT * FROM revenue ORDER BY city", "Boston|80.00\nWashington, D.C.|310.10\nZürich|1264.75")
	p.expect("SELECT postcode, ordered_on + 1, NOT paid FROM orders WHERE id = 2", "02108|2024-02-04|f")

	p.write("orders.csv", "\ufeffOrders\r\n\r\nID;City;Ordered_On;Postcode;Total;Paid\r\n5;Köln;01.04.2024;50667;1.000,50;TRUE\r\n")
	p.eventually("SELECT * FROM orders", "5|2024-04-01|Köln|50667|1000.50|t")
}

func TestFolders(t *testing.T) {
	p := startPod(t, `
datasets:
  - {from: "file://sales [all]", name: sales, params: {hive_partitioning_enabled: true}}
  - {from: "file://$DIR/logs/**/app-*.jsonl", name: logs}
  - {from: "file:logs", name: mixed}
  - {from: "file:logs", name: notes, params: {file_format: csv}}
  - {from: "file:later.csv", name: later}
  - {from: "file:doubt.csv", name: doubt}
`, map[string]string{
		"sales [all]/year=2023/city=New%20York/a.csv":                 "id,total\n1,1.5\n",
		"sales [all]/year=2024/city=Oslo/a.csv":                       "TOTAL,id\n2,2\n",
		"sales [all]/year=2024/city=__HIVE_DEFAULT_PARTITION__/b.csv": "id\n3\n",
		"sales [all]/year=2024/city=Oslo/empty.csv":                   "",
		"sales [all]/_temporary/a.csv":                                "id\n9\n",
		"sales [all]/.hidden.csv":                                     "id\n9\n",
		"sales [all]/README":                                          "Sales",
		"logs/app-1.jsonl":                                            `{"n": 1, "at": {"host": "a"}}`,
		"logs/old/app-2.jsonl":                                        `{"n": 2}`,
		"logs/db-1.jsonl":                                             `{"n": 3}`,
		"logs/notes.csv":                                              "Note\nx\n",
		"doubt.csv":                                                   "day\n03/04/2024\n",
	})
	p.expect("SELECT * FROM sales ORDER BY id", "1|1.5|2023|New York\n2|2|2024|Oslo\n3|NULL|2024|NULL")
	p.expect("SELECT n, at->>'host' FROM logs ORDER BY n", "1|a\n2|NULL")
	p.expect("SELECT note FROM notes", "x")
	for condition, want := range map[string][2]string{
		"year = 2024":                   {"2", "2 of 3"},
		"year < 2024":                   {"1", "1 of 3"},
		"year >= 2024 AND id > 2":       {"1", "2 of 3"},
		"city IS NULL":                  {"1", "1 of 3"},
		"city IS NOT NULL":              {"2", "2 of 3"},
		"city IN ('Oslo', 'Bergen')":    {"1", "1 of 3"},
		"year > 2023 AND city < 'Oslo'": {"0", "0 of 3"},
	} {
		query := "SELECT count(*) FROM sales WHERE " + condition
		p.expect(query, want[0])
		p.expect("SET pimento.pushdown = off; "+query+"; RESET pimento.pushdown", want[0])
		if plan := p.query("EXPLAIN " + query); !strings.Contains(plan, want[1]+" files") {
			t.Errorf("%s has the plan\n%s", condition, plan)
		}
	}
	for name, want := range map[string]string{"mixed": "file_format", "later": "no file", "doubt": "date_order"} {
		if got := p.datasetError(name); !strings.Contains(got, want) {
			t.Errorf("%s has the error %q", name, got)
		}
	}
	p.write("later.csv", "a\n1\n")
	p.eventually("SELECT a FROM later", "1")
	p.write("sales [all]/year=2025/city=Rome/a.csv", "id,total\n4,n/a\n")
	p.expect("SELECT max(year) FROM sales", "2025")
	if got := p.query("SELECT sum(total) FROM sales"); !strings.Contains(got, `Rome/a.csv": line 2, column "total": "n/a" does not fit`) {
		t.Error(got)
	}
}

func TestHeaderInAnotherCase(t *testing.T) {
	p := startPod(t, `
datasets:
  - {from: "file:upper.csv", name: upper}
  - {from: "file:lower.csv", name: lower}
  - {from: "file:both.csv", name: twins}
  - {from: "file:upper.csv", name: copied, acceleration: {refresh_sql: "SELECT * FROM copied WHERE id > 1", primary_key: id}}
views:
  - {name: names, sql: SELECT name FROM upper}
`, map[string]string{"upper.csv": "ID,Name\n1,a\n2,b\n", "lower.csv": "id,n\n2,5\n", "both.csv": "Ab,AB\n1,2\n"})
	p.expect(`SELECT id, "ID", u.name FROM upper u WHERE name > 'a' GROUP BY id, name ORDER BY id`, "2|2|b")
	p.expect("WITH w AS (SELECT * FROM upper) SELECT max(id) FROM (SELECT * FROM w) s", "2")
	p.expect("SELECT * FROM upper JOIN lower USING (id)", "2|b|5")
	p.expect("SELECT id FROM upper, lower", "2\n2")
	p.expect("SELECT name FROM copied", "b")
	p.eventually("SELECT min(name) FROM names", "a")
	p.expect("CREATE VIEW v AS SELECT id FROM upper; SELECT sum(id) FROM v", "3")
	p.expect("SELECT ab FROM twins", `ERROR 42703: column "ab" does not exist`)
	p.expect("CREATE TABLE own AS SELECT * FROM upper; SELECT id FROM own", `ERROR 42703: column "id" does not exist`)
}

func TestEnginesExample(t *testing.T) {
	p := startExample(t, "engines")
	for _, engine := range []string{"arrow", "cayenne", "sqlite", "duckdb"} {
		p.expect("SELECT sum(total) FROM in_"+engine+" WHERE city = 'Zürich'", "1264.75")
	}
}
