package client

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestParseCopy(t *testing.T) {
	for argument, want := range map[string][2]string{
		` t from a.csv csv`:                      {"COPY t from STDIN  csv", "a.csv"},
		` "to" ("from")TO'it''s'(FORMAT csv)`:    {`COPY "to" ("from")TO STDOUT (FORMAT csv)`, "it's"},
		` (SELECT ')', E'\')' FROM t) TO stdout`: {`COPY (SELECT ')', E'\')' FROM t) TO STDOUT `, ""},
		` t FROM 'stdin'`:                        {"COPY t FROM STDIN ", "stdin"},
		` t FROM pstdin`:                         {"COPY t FROM STDIN ", "-"},
		` t FROM PROGRAM 'ls'`:                   {},
		` t FROM 'open`:                          {},
		` (SELECT 1 FROM t TO stdout`:            {},
	} {
		if sql, path, _, err := parseCopy(argument); [2]string{sql, path} != want || (err == nil) != (sql != "") {
			t.Errorf("%q: got %q, %q, %v; want %q", argument, sql, path, err, want)
		}
	}
}

func FuzzArguments(f *testing.F) {
	f.Add(` s."a""b"* (x) FROM 'f' csv`, uint8(3))
	f.Fuzz(func(t *testing.T, text string, position uint8) {
		if sql, _, isLoad, err := parseCopy(text); err == nil && isLoad && !strings.Contains(sql, " STDIN ") {
			t.Errorf("%q gives %q", text, sql)
		}
		schema, name := splitPattern(text)
		if _, err := regexp.Compile(schema + name); err != nil && utf8.ValidString(text) {
			t.Errorf("%q: %v", text, err)
		}
		if shown := pointAt(text, int(position)); shown != "" && strings.Count(shown, "\n") != 2 {
			t.Errorf("%q at %d gives %q", text, position, shown)
		}
	})
}
