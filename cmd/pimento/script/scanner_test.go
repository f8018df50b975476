package script

import (
	"slices"
	"strings"
	"testing"
)

func split(script string) []string {
	var items []string
	s := New(Lines(strings.NewReader(script)), map[string]string{"v": "it's"})
	for next, err := s.Next(); err == nil; next, err = s.Next() {
		items = append(items, strings.Join(append([]string{next.Text}, next.Args...), "|"))
	}
	return items
}

func TestSplit(t *testing.T) {
	for script, want := range map[string][]string{
		"-- note\n  a; b\n\nc":                {"a;", "b\nc"},
		`a ';' ";" E'\';' $x$;$$;$x$ (;); b`:  {`a ';' ";" E'\';' $x$;$$;$x$ (;);`, "b"},
		"a /* ; /* ; */ ; */ -- ;\n; '\n\n';": {"a /* ; /* ; */ ; */ -- ;\n;", "'\n\n';"},
		"\\copy t from 'a\\b' csv\nc":         {`\copy| t from 'a\b' csv`, "c"},
		`\d s."a ""b'" "c`:                    {`\d|s."a ""b'"|"c`},
		`a \; b;`:                             {"a ; b;"},
		`a$b$ :'v' ::v :w;`:                   {`a$b$ 'it''s' ::v :w;`},
		`a \bind 'x ''y' :v \g`:               {`\bind|x 'y|it's`, `\g`, "a "},
		"CREATE FUNCTION f() BEGIN ATOMIC a; CASE END; END; BEGIN; b": {
			"CREATE FUNCTION f() BEGIN ATOMIC a; CASE END; END;", "BEGIN;", "b",
		},
	} {
		if got := split(script); !slices.Equal(got, want) {
			t.Errorf("%q splits into %q, want %q", script, got, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("a E'\\'' $x$;$x$ /* ; */ :v; \\echo 'b\\n' :'v' \\\\ c")
	f.Fuzz(func(t *testing.T, script string) {
		if slices.Contains(split(script), "") {
			t.Errorf("%q yields an empty item", script)
		}
	})
}
