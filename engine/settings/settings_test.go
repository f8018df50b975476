package settings

import (
	"slices"
	"testing"

	"pimento/sql/pgerror"
)

func TestEveryAppliedParameterHasAnEffect(t *testing.T) {
	for _, p := range parameters {
		if has := effects[p.name] != nil || p.isMode(); has != (p.use == applied) || descriptions[p.use] == "" {
			t.Errorf("%s is declared %s", p.name, p.use)
		}
	}
}

func TestStartupValuesAreReportedAndReset(t *testing.T) {
	s, err := New([][2]string{{"timezone", "Asia/Tokyo"}, {"client_encoding", "'utf-8'"}})
	if err != nil {
		t.Fatal(err)
	}
	tokyo := [2]string{"TimeZone", "Asia/Tokyo"}
	if first := s.Changed(); len(first) != 14 || !slices.Contains(first, tokyo) || !slices.Contains(first, [2]string{"client_encoding", "UTF8"}) {
		t.Errorf("first report: %v", first)
	}
	for _, name := range []string{"TimeZone", "app.zone"} {
		if err := s.Set(name, "UTC", false); err != nil {
			t.Fatal(err)
		}
	}
	if got := s.Changed(); !slices.Equal(got, [][2]string{{"TimeZone", "UTC"}}) {
		t.Errorf("after SET: %v", got)
	}
	if err := s.ResetAll(); err != nil {
		t.Fatal(err)
	}
	if got := s.Changed(); !slices.Equal(got, [][2]string{tokyo}) {
		t.Errorf("after RESET ALL: %v", got)
	}
}

func TestValuesThatAreNotBuiltAreRefused(t *testing.T) {
	for _, pair := range [][2]string{{"client_encoding", "LATIN1"}, {"standard_conforming_strings", "off"}, {"lc_time", "de_DE"}} {
		if _, err := New([][2]string{pair}); !pgerror.Is(err, pgerror.FeatureNotSupported) {
			t.Errorf("%v: got %v", pair, err)
		}
	}
}

// What SHOW prints can be set again, and then shows the same.
func FuzzSet(f *testing.F) {
	for _, p := range parameters {
		f.Add(p.name, p.defaultValue)
	}
	f.Add("work_mem", " 1.5 GB")
	f.Fuzz(func(t *testing.T, name, text string) {
		s, _ := New(nil)
		if p := s.find(name); s.Set(name, text, false) != nil {
			if p != nil && text == p.defaultValue && p.use != constant && p.use != startup {
				t.Fatalf("%s refuses its default", name)
			}
			return
		} else if p != nil && (p.kind == "real" || p.name == "application_name") {
			return // these are rounded or cut for display
		}
		_, shown, _ := s.Show(name)
		err := s.Set(name, shown, false)
		if _, again, _ := s.Show(name); err != nil || again != shown {
			t.Errorf("%s = %q shows %q, and then %q (%v)", name, text, shown, again, err)
		}
	})
}
