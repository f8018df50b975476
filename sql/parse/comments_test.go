package parse

import (
	"strings"
	"testing"

	"pimento/sql/pgerror"
)

func TestCommentIsWhiteSpaceAnywhere(t *testing.T) {
	for _, sql := range []string{
		"SELECT 1 NOT~IN (2), 1 NOT~BETWEEN 2 AND 3, a NOT~LIKE '--' ORDER BY 1 NULLS~LAST",
		"SELECT a::timestamp WITH~TIME ZONE, a::time WITHOUT~TIME ZONE FROM f() WITH~ORDINALITY",
		"SELECT U&'d!0061t'~UESCAPE~'!', json_object('a': '1' FORMAT~JSON)~",
	} {
		for _, comment := range []string{"/* é /* ' */ */", "-- é '\n", strings.Repeat("/**/", 20_000)} {
			if _, err := Parse(strings.ReplaceAll(sql, "~", comment)); err != nil {
				t.Errorf("%q with %.20q: %v", sql, comment, err)
			}
		}
	}
}

func TestCommentsAmongStrings(t *testing.T) {
	for text, want := range map[string]string{"'a' -- c\n 'b'": "ab", "'a'\n-- '\n'--' -- c\n'/*'": "a--/*", "E'\\'' -- c\n '\\''": "''", "$$' -- c\n$$ -- d": "' -- c\n"} {
		if node, err := Expr(text); err != nil || node.GetAConst().GetSval().GetSval() != want {
			t.Errorf("%q: got %v, %v", text, node, err)
		}
	}
	for sql, at := range map[string]string{"SELECT 'a' /* é */\n 'b'": "'b'", "SELECT 1 /* é */ /* open": "/* open", "SELECT /* é */ 'é' FROM FROM t": "FROM t"} {
		if _, err := Parse(sql); !pgerror.Is(err, pgerror.SyntaxError) || sql[pgerror.From(err).Offset-1:] != at {
			t.Errorf("%q: got %#v", sql, err)
		}
	}
}
