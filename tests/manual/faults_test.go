package manual

import (
	"errors"
	"strings"
	"testing"
)

// TestFaultyPagesAreNoticed keeps the other tests from passing because they see nothing.
func TestFaultyPagesAreNoticed(t *testing.T) {
	r := newReader(t, &page{path: "docs/faulty.md"})
	const dataset = "~~~yaml\ndatasets:\n  - from: postgres:t\n    name: t\n    "
	for markdown, want := range map[string]string{
		"[a](nowhere.md)":                     "no such file",
		"[a](sql.md#nowhere)":                 "no such heading",
		"`pimento nothing`":                   "no command nothing",
		"`bin/pimento serve --data=d`":        "no flag --data",
		"`make nothing`":                      "no target nothing",
		"`PIMENTO_DATA=d`":                    "no command reads",
		"~~~sql\nSELECT 1;\nSELECT a;\n~~~":   `column "a" does not exist`,
		"~~~sql\nSELECT 12;\n~~~\n~~~\n2\n":   "the page shows",
		"~~~sql\nSELECT;\n~~~\n~~~\nERROR:\n": "exit status 0",
		"~~~sh\npimento verify nowhere\n~~~":  "exit status 1",
		"~~~sh\npimento serve --pprof=x\n~~~": "exit status 1",
		"~~~sql\nSELECT 's3://bucket';\n~~~":  "would reach s3://bucket",
		"~~~go\nvortex.Nothing()\n~~~":        "no example_test.go",
		"~~~ruby\nputs 1\n~~~":                "nothing tests ruby",
		"~~~yaml\ncolumns: [{nam: a}]\n~~~":   "unknown key",

		dataset + "params: {pg_db: d, pg_hots: h}\n":                               `unknown key "pg_hots"`,
		dataset + "params: {pg_db: d}\n    acceleration: {params: {sort_by: a}}\n": `unknown key "sort_by"`,
	} {
		p := readPage("docs/faulty.md", []byte(markdown))
		var err error
		for _, link := range p.links {
			err = errors.Join(err, follow(p, link))
		}
		for _, span := range p.spans {
			err = errors.Join(err, checkCommands(span, true))
		}
		for _, b := range p.blocks {
			if how, _ := treat(b); how == runs {
				err = errors.Join(err, r.try(b))
			} else if how == loads {
				err = errors.Join(err, load(t, b))
			}
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", markdown, err, want)
		}
	}
}
