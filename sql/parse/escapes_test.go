package parse

import "testing"

// A text that has been marked has only strings that mean the same under either setting.
func FuzzMarkEscapes(f *testing.F) {
	for _, sql := range []string{`select'a\'b', '\\' -- '\n'`, "'a'\n'\\t'", `$$\$$ "\" E'\'' n'x' x'\'`, `'\`} {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		marked, places, warnings, err := MarkEscapes(sql)
		if err != nil {
			return
		}
		if len(marked) != len(sql)+len(places)*len(escapeMark) || len(warnings) != len(places) {
			t.Fatalf("%q becomes %q, marked at %v", sql, marked, places)
		}
		if again, _, _, err := MarkEscapes(marked); err != nil || again != marked {
			t.Fatalf("%q becomes %q, and then %q (%v)", sql, marked, again, err)
		}
	})
}
