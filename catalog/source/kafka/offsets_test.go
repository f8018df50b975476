package kafka

import (
	"maps"
	"testing"

	"pimento/catalog/source"
)

func TestReached(t *testing.T) {
	for _, c := range []struct {
		have, wanted source.Position
		want         bool
	}{{"0:5,1:7", "1:7", true}, {"0:5,1:7@9/0", "0:5, 1:8", false}, {"0:5", "5", true}, {"0:5", "2:1", false}, {atStart, "0:1", false}, {"0:0", atStart, true}} {
		if got, err := new(stream).Reached(c.have, c.wanted); got != c.want || err != nil {
			t.Errorf("at %s, wanting %s: %v, %v", c.have, c.wanted, got, err)
		}
	}
	for _, bad := range []source.Position{"", "0:-1", "0:1,", "16/B374D848"} {
		if _, err := parseOffsets(bad); err == nil {
			t.Errorf("%q is taken for a position", bad)
		}
	}
}

func FuzzOffsets(f *testing.F) {
	f.Add("0:15,1:7@3/0")
	f.Fuzz(func(t *testing.T, text string) {
		if o, err := parseOffsets(source.Position(text)); err == nil && o != nil {
			if again, err := parseOffsets(o.position()); err != nil || !maps.Equal(o, again) {
				t.Errorf("%q comes back as %v: %v", text, again, err)
			}
		}
	})
}
