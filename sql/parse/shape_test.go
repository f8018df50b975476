package parse

import "testing"

func TestIdentity(t *testing.T) {
	groups := [][]string{
		{"SELECT a, 1 FROM t WHERE b <> 'x'", "select A,1 /* c */ from \"t\"\nwhere (b != 'x') -- d", " SELECT a , 1 FROM t WHERE b<>'x';"},
		{"SELECT a, 2 FROM t WHERE b <> 'x'"},
		{"SELECT a, -1 FROM t WHERE b <> 'x'"},
		{"SELECT a, 1.0 FROM t WHERE b <> 'x'"},
		{"SELECT a, '1' FROM t WHERE b <> 'x'"},
		{"SELECT a, 1 FROM t WHERE b <> 'X'"},
		{"SELECT a, 1 FROM t WHERE b <> E'y'"},
		{"SELECT a, 1 FROM t WHERE b <> E'z'"},
		{"SELECT 1, a FROM t WHERE b <> 'x'"},
		{"SELECT a AS c, 1 FROM t WHERE b <> 'x'", "SELECT a c, 1 FROM t WHERE b <> 'x'"},
		{`SELECT "A", 1 FROM t WHERE b <> 'x'`},
		{"SELECT a FROM t ORDER BY a"},
		{"SELECT a FROM t ORDER BY a DESC"},
		{"SELECT a FROM ONLY t"},
		{"SELECT a FROM t"},
		{"SELECT true"}, {"SELECT false"}, {"SELECT NULL"}, {"SELECT $1"}, {"SELECT $2"},
		{"SELECT a::float(10)"}, {"SELECT a::float(40)"},
		{"SELECT cluster, 1"}, {"SELECT cluster, 2"},
	}
	seen := map[string]int{}
	for range 3 { // parsed, then made a template, then made from one
		for group, texts := range groups {
			for _, text := range texts {
				statements, err := Parse(text)
				if err != nil {
					t.Fatal(err)
				}
				identity := string(statements[0].AppendIdentity(nil))
				if other, ok := seen[identity]; ok && other != group {
					t.Errorf("%q has the identity of %q", text, groups[other][0])
				}
				seen[identity] = group
			}
		}
	}
	if len(seen) != len(groups) {
		t.Errorf("%d groups have %d identities", len(groups), len(seen))
	}
}
