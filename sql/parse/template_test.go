package parse

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
)

// checkTemplate makes a template of sql, varies its literals, and compares what
// the template then gives with a fresh parse. It reports whether it served.
func checkTemplate(t *testing.T, sql string, vary func(literal string) string) bool {
	var first, second survey
	if first.run(sql) != nil || first.key == nil {
		return false
	}
	statements, err := parseStatements(sql, sql)
	if err != nil {
		return false
	}
	varied := sql
	for i := len(first.literals) - 1; i >= 0; i-- {
		l := first.literals[i]
		varied = varied[:l.Location] + vary(l.Text) + varied[l.end():]
	}
	template := newTemplate(&first, statements)
	if second.run(varied) != nil || string(second.key) != template.key || !template.serves(second.literals) {
		return false
	}
	got := template.instantiate(varied, second.literals)
	want, err := parseStatements(varied, varied)
	if err != nil || len(got) != len(want) {
		t.Fatalf("%q from %q: %d statements, but a fresh parse gives %d, %v", varied, sql, len(got), len(want), err)
	}
	for i, g := range got {
		if w := want[i]; !proto.Equal(g.Node, w.Node) || g.Text != w.Text || g.Start != w.Start || g.End != w.End {
			t.Fatalf("%q from %q:\n got %+v\nwant %+v", varied, sql, g, w)
		}
	}
	return true
}

func TestTemplateEqualsFreshParse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vary := func(literal string) string {
		choices := []string{literal, "0", "7", "007", "53", "2147483647"}
		if literal[0] == '\'' {
			choices = []string{literal, "''", "''''", "'é\\'", "'-- ;\n'"}
		} else if strings.Contains(literal, ".") {
			choices = []string{literal, "0.0", ".5", "3.", "2147483648"}
		}
		return choices[random.IntN(len(choices))]
	}
	for _, sql := range []string{
		"SELECT a, 'x' FROM t WHERE id = 1 AND b=-2 AND c - 3 > - 4.5 ORDER BY 1 LIMIT 10",
		"INSERT INTO t VALUES (1, 'a', -1.0), (2, 'b', NULL) ON CONFLICT (a) DO UPDATE SET b = 'c'",
		"UPDATE t SET a[1:2] = 'x' WHERE b LIKE 'y' ESCAPE 'z' ; DELETE FROM t WHERE a IN (1,2);",
		"SELECT date '2020' + interval '1' day, 'a'::varchar(3), 1.5::numeric(4, -2), -1::int, 0x10, E'a'",
		"SELECT 1::float(10)", "SELECT - -1", "SELECT -(1), 'a'", "SELECT a::int[3]", "SET a = -1",
		"SELECT U&'a' UESCAPE '!'", "SELECT extract('year' FROM a)", "SELECT 'a'\n'b', 1", "COPY t FROM 'f'",
		"SELECT f(1) FROM t LIMIT.5", "BEGIN",
	} {
		served := false
		for range 60 {
			served = checkTemplate(t, sql, vary) || served
		}
		if !served {
			t.Errorf("%q: the template never served", sql)
		}
	}
}

func TestTemplateCacheIsBounded(t *testing.T) {
	cache := templateCache{byKey: map[string]*template{}}
	for i := range 100 {
		cache.add(&template{key: fmt.Sprint(i), weight: maxCachedStructs / 10})
	}
	if len(cache.byKey) != 10 || cache.weight > maxCachedStructs {
		t.Errorf("%d templates weigh %d", len(cache.byKey), cache.weight)
	}
}

func TestParseUsesTemplates(t *testing.T) {
	var last *Statement
	for i := range 3 {
		statements, err := Parse(fmt.Sprintf("SELECT templated + %d", i))
		if err != nil {
			t.Fatal(err)
		}
		last = statements[0]
	}
	if templates.byKey[last.TemplateKey] == nil || len(last.Literals) != 1 || last.Literals[0].Text != "2" {
		t.Errorf("got %+v", last)
	}
}

func BenchmarkPointQuery(b *testing.B) {
	const sql = "SELECT abalance FROM accounts WHERE aid = 12345"
	for name, parse := range map[string]func(string) ([]*Statement, error){
		"template": Parse,
		"fresh":    func(sql string) ([]*Statement, error) { return parseStatements(sql, sql) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := parse(sql); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
