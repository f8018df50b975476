package bigquery

import (
	"strings"
	"testing"

	"cloud.google.com/go/bigquery"
)

func FuzzDriverOptions(f *testing.F) {
	f.Add(`adbc.bigquery.sql.auth_type=json_credential_string; bigquery.sql.auth_credentials={"a": "b;c=d"};`)
	f.Add("bigquery://host:1/project?OAuthType=3&AuthClientId=a&AuthClientSecret=b&AuthRefreshToken=c")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(driverOptions, string) error{driverOptions.parse, driverOptions.parseURI} {
			options := driverOptions{}
			err := parse(options, text+"HUNTER2")
			if err == nil {
				_, err = options.settings()
			}
			if err != nil && strings.Contains(err.Error(), "HUNTER2") {
				t.Errorf("the error quotes a value: %v", err)
			}
		}
	})
}

func FuzzPath(f *testing.F) {
	for _, path := range []string{"example.com:p.d.t", "p:d.t", "`p.d.t é`", `d."T"`, "t_*"} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if s := (settings{dataset: "d"}); s.parsePath(path) && (strings.ContainsAny(s.tableProject+s.dataset+s.table, "`\\/?#%\n") || strings.Contains(s.dataset+s.table, ".")) {
			t.Errorf("%q gives %+v", path, s)
		}
	})
}

func FuzzValues(f *testing.F) {
	for _, text := range []string{"-0-3 0 -0:30:0.5", "[1, UNBOUNDED)", "[2024-01-01, 2024-02-01)", "AP9c", "-1", `a\%\b`} {
		f.Add(text)
	}
	var fields []*bigquery.FieldSchema
	for kind := range scalars {
		fields = append(fields, &bigquery.FieldSchema{Type: kind})
	}
	for kind := range ranges {
		fields = append(fields, &bigquery.FieldSchema{Type: bigquery.RangeFieldType, RangeElementType: &bigquery.RangeElementType{Type: kind}})
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, field := range fields {
			d := newDecoder([]output{newColumn(field).output()})
			if out := d.batch.Columns[0]; d.push(field, text, out) == nil && (out.Len() != 1 || out.IsNull(0)) {
				t.Errorf("%q as %s gives no value", text, field.Type)
			}
		}
		if pattern, ok := likePattern(text); ok {
			if again, _ := likePattern(pattern); again != pattern {
				t.Errorf("%q becomes %q, and then %q", text, pattern, again)
			}
		}
	})
}

func TestQuoteName(t *testing.T) {
	if got, want := quoteName("a`b\\c\n"), "`a\\`b\\\\c\\n`"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
