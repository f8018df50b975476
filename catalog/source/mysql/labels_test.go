package mysql

import (
	"slices"
	"strings"
	"testing"
)

func TestLabelsThatNeedNoServer(t *testing.T) {
	for _, c := range []struct {
		declared, collation string
		want                []string
	}{
		{`enum('a,b','it''s','','''','c\\n','d\ne\r\0','x','2')`, "utf8mb4_bin", []string{"a,b", "it's", "", "'", `c\n`, "d\ne\r\x00", "x", "2"}},
		{`set('why?','é')`, "latin1_swedish_ci", []string{"why?", "é"}},
		{`enum('a',x'ff')`, "", []string{"a", "\xff"}},
	} {
		if got, err := readLabels(t.Context(), nil, "t", newColumn("c", c.declared, c.collation, valueRules{})); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v", c.declared, got, err)
		}
	}
}

func TestANumberIsNoLabel(t *testing.T) {
	for label, want := range map[string]bool{"a😀": true, "a?": true, "aé": false, "2": false} {
		if isShownAs(label, "a?") != want {
			t.Errorf("%q: want %v", label, want)
		}
	}
}

func FuzzDeclaredLabels(f *testing.F) {
	f.Add(`'\n`, "x'ff',")
	escapes := strings.NewReplacer(`'`, `''`, `\`, `\\`, "\x00", `\0`, "\n", `\n`, "\r", `\r`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if got := declaredLabels("enum('" + escapes.Replace(a) + "','" + escapes.Replace(b) + "')"); !slices.Equal(got, []string{a, b}) {
			t.Errorf("%q and %q are read as %q", a, b, got)
		}
	})
}
