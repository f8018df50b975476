package psql

import "testing"

func TestDiffNamesSteps(t *testing.T) {
	transcript := Transcript{{1, "a;", "same\n"}, {2, "b;", ""}, {3, "c;", "wrong\n"}, {5, "d;", "extra\n"}}
	const want = "f.sql:3: c;\n  - right\n  + wrong\nf.sql:5: d;\n  + extra\n"
	if got := transcript.Diff("f.sql", "same\nright\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
