package settings

import (
	"errors"
	"slices"
	"testing"

	"pimento/sql/pgerror"
)

func TestEveryAppliedParameterHasAnEffect(t *testing.T) {
	appliedElsewhere := []string{"createrole_self_grant", "role", "seed", "session_authorization",
		// Functions read these by name.
		"default_text_search_config", "pg_trgm.similarity_threshold", "pg_trgm.strict_word_similarity_threshold", "pg_trgm.word_similarity_threshold"}
	for _, p := range parameters {
		if has := effects[p.name] != nil || p.isMode() || slices.Contains(appliedElsewhere, p.name); has != (p.use == applied) || descriptions[p.use] == "" {
			t.Errorf("%s is declared %s", p.name, p.use)
		}
	}
}

func TestStartupValuesAreReportedAndReset(t *testing.T) {
	s := New()
	if err := errors.Join(s.SetInitial("timezone", "Asia/Tokyo", FromClient), s.SetInitial("client_encoding", "'utf-8'", FromClient),
		s.SetInitial("timezone", "Europe/Oslo", FromRole)); err != nil {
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
	for _, pair := range [][2]string{{"client_encoding", "SJIS"}, {"temp_file_limit", "1GB"}, {"lc_time", "de_DE"}} {
		if err := New().Set(pair[0], pair[1], false); !pgerror.Is(err, pgerror.FeatureNotSupported) {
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
		s := New()
		if p := s.find(name); s.Set(name, text, false) != nil {
			if p != nil && text == p.defaultValue && (p.context == "user" || p.context == "superuser") {
				t.Fatalf("%s refuses its default", name)
			}
			return
		} else if p != nil && (p.kind == "real" || p.name == "application_name" || p.name == "seed") {
			return // these are rounded or cut for display
		}
		_, shown, _ := s.Show(name)
		err := s.Set(name, shown, false)
		if _, again, _ := s.Show(name); err != nil || again != shown {
			t.Errorf("%s = %q shows %q, and then %q (%v)", name, text, shown, again, err)
		}
	})
}
