package dynamodb

import (
	"fmt"
	"maps"
	"testing"

	"pimento/catalog/source"
)

func TestAdvance(t *testing.T) {
	split := lineage{"p": {"gone", "9"}, "a": {"p", "9"}, "b": {"p", ""}, "c": {"a", ""}}
	for name, c := range map[string]struct {
		listed        lineage
		reading, want map[string]string
	}{
		"children wait":       {split, map[string]string{"p": "5"}, map[string]string{"p": "5"}},
		"children take over":  {split, map[string]string{"p": finished}, map[string]string{"a": "", "b": ""}},
		"a late sibling":      {split, map[string]string{"c": "7"}, map[string]string{"b": "", "c": "7"}},
		"no child yet":        {lineage{"p": {"", "9"}}, map[string]string{"p": finished}, map[string]string{"p": finished}},
		"a finished one goes": {split, map[string]string{"gone": finished, "other": finished}, map[string]string{"p": ""}},
		"an unread one goes":  {split, map[string]string{"gone": "5"}, nil},
		"a whole one goes":    {split, map[string]string{"older": finished}, nil},
	} {
		if isWhole := c.listed.advance(c.reading); isWhole != (c.want != nil) || isWhole && !maps.Equal(c.reading, c.want) {
			t.Errorf("%s: got %v, %v", name, c.reading, isWhole)
		}
	}
}

func TestNewest(t *testing.T) {
	listed := lineage{"old": {"", "9"}, "closing": {"old", ""}, "child": {"closing", ""}, "childless": {"old", "9"}}
	if got := fmt.Sprint(listed.newest()); got != "map[childless:end closing:]" {
		t.Error(got)
	}
}

func TestPositions(t *testing.T) {
	const stored = "2026-01-01T00:00:00.120Z a= b=end c=0042"
	if p, err := parsePosition(stored); err != nil || p.text() != stored || p.shards["c"] != "0042" {
		t.Errorf("got %v, %v", p, err)
	}
	for wanted, want := range map[source.Position]bool{stored: true, "2026-01-01 01:00:00.1+01": true, "2026-01-01T00:00:00.1201Z": false} {
		if reached, err := new(stream).Reached(stored, wanted); err != nil || reached != want {
			t.Errorf("%s: got %v, %v", wanted, reached, err)
		}
	}
	for _, text := range []source.Position{"", "now", "infinity", "42", "a=1"} {
		if _, err := parsePosition(text); err == nil {
			t.Errorf("%q is taken for a position", text)
		}
	}
}

func FuzzPosition(f *testing.F) {
	f.Add("2026-01-01T00:00:00.120Z a= b=end c=0042")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := parsePosition(source.Position(text)); err == nil {
			if again, err := parsePosition(p.text()); err != nil || again.text() != p.text() {
				t.Errorf("%q is written as %s", text, p.text())
			}
		}
	})
}
