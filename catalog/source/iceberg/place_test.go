package iceberg

import (
	"reflect"
	"slices"
	"testing"
)

var places = map[string]place{
	"https://h/v1/namespaces/a/tables/t":                     {uri: "https://h", namespace: []string{"a"}, name: "t"},
	"http://h:1/api/v1/x%7Cy/namespaces/a%1Fb/tables/t%2F1/": {uri: "http://h:1/api", prefix: "x%7Cy", namespace: []string{"a", "b"}, name: "t/1"},
	"https://h/v1/catalogs/1/namespaces/v1/tables/tables":    {uri: "https://h", prefix: "catalogs/1", namespace: []string{"v1"}, name: "tables"},
	"https://h/v1/namespaces/namespaces":                     {uri: "https://h", namespace: []string{"namespaces"}},
	"https://h/v1/p/namespaces":                              {uri: "https://h", prefix: "p"},
	"https://h/api/v1":                                       {uri: "https://h/api"},
	"s3a://bucket/a b/":                                      {folder: "s3a://bucket/a b"},
	"file:///lake/t":                                         {folder: "file:///lake/t"},
	"file:/lake/t":                                           {folder: "file:///lake/t"},
	"file://lake/t":                                          {folder: "file:///pod/lake/t"},
	"":                                                       {},
	"https://user:password@h/v1/namespaces":                  {},
	"https://h/v1/namespaces?token=1":                        {},
	"s3://key:secret@bucket/t":                               {},
	"abfs://container/t":                                     {},
}

func TestParsePlace(t *testing.T) {
	for text, want := range places {
		if got, err := parsePlace(text, "/pod"); !reflect.DeepEqual(got, want) || (err != nil) != reflect.DeepEqual(want, place{}) {
			t.Errorf("%s gives %+v and %v, want %+v", text, got, err, want)
		}
	}
}

// A catalog's table, whatever its name, must be the one that its URL leads back to.
func FuzzParsePlace(f *testing.F) {
	for text := range places {
		f.Add(text, "v1", "a/b%")
	}
	f.Fuzz(func(t *testing.T, text, level, name string) {
		p, err := parsePlace(text, "/pod")
		if err != nil || p.uri == "" || name == "" || level == "" || slices.Contains([]byte(level), levelSeparator[0]) {
			return
		}
		namespace := []string{level, level}
		if got, err := parsePlace(p.tableURL(namespace, name), "/pod"); err != nil || got.name != name || !slices.Equal(got.namespace, namespace) {
			t.Errorf("%s gives %+v and %v", p.tableURL(namespace, name), got, err)
		}
	})
}
