package mysql

import (
	"strings"
	"testing"
)

func TestConnectionString(t *testing.T) {
	c := config{port: "3306", user: "other", sslMode: "required"}
	if err := c.applyURL("mysql://me:p%40ss%2F@[::1]/my%20db?ssl-mode=VERIFY_CA"); err != nil {
		t.Fatal(err)
	}
	if want := (config{host: "::1", port: "3306", user: "me", password: "p@ss/", database: "my db", sslMode: "verify_ca"}); c != want {
		t.Errorf("got %+v", c)
	}
	for _, text := range []string{"me:hunter2@tcp(h)/db", "mysql://me:hunter2%@h/db", "mysql://me:1/hunter2@h/db", "mysql://me:1#hunter2@h/db",
		"mysql://me:1?hunter2@h/db", "mysql://h/db?allowAllFiles=true", "mysql://h/db?sslmode=hunter2", "postgres://h/db", "mysql:///db"} {
		if err := c.applyURL(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestSplitPath(t *testing.T) {
	for path, want := range map[string]string{"Orders": "|orders", `Shop."A.""b"`: `shop|A."b`, "`a``B`.c": "a`B|c", "a.b.c": "|", "a.": "|", `"a`: "|", "": "|"} {
		if database, table, ok := splitPath(path); database+"|"+table != want || ok == (want == "|") {
			t.Errorf("%s: %q %q %v", path, database, table, ok)
		}
	}
}

func FuzzSplitPath(f *testing.F) {
	f.Add("a`.b", `"c`)
	f.Fuzz(func(t *testing.T, database, table string) {
		if _, name, ok := splitPath(table); ok && name == "" {
			t.Errorf("%q names no table", table)
		}
		if d, n, ok := splitPath(quoteName(database) + "." + quoteName(table)); database != "" && table != "" && (!ok || d != database || n != table) {
			t.Errorf("got %q %q %v", d, n, ok)
		}
	})
}
