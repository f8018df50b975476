package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// wantVerdicts matches the lines of `pimento check`, with single spaces, against patterns.
func wantVerdicts(t *testing.T, out string, patterns ...string) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(out), "\n")
	if len(lines) != len(patterns) {
		t.Fatalf("got %d lines, want %d:\n%s", len(lines), len(patterns), out)
	}
	for i, line := range lines {
		if line = strings.Join(strings.Fields(line), " "); !regexp.MustCompile("^" + patterns[i]).MatchString(line) {
			t.Errorf("got %q, want %q", line, patterns[i])
		}
	}
}

func TestCheck(t *testing.T) {
	u := newUser(t)
	u.fails(1, "no spicepod.yaml", "check")
	u.fails(1, "no spicepod.yaml", "check", u.home)
	u.fails(1, "--spicepod", "serve", "spicepod.yaml")
	u.write("a.csv", "id,city\n1,Lima\n")
	u.write("spicepod.yaml", `
runtime: {query: {temp_directory: spill}}
catalogs: [{from: cayenne, name: lake, params: {cayenne_data_dir: lake/data, cayenne_metadata_dir: lake/metadata}}]
views:
  - {name: cities, sql: SELECT city FROM s.child, acceleration: {}}
datasets:
  - {from: 'localpod:own', name: s.child}
  - {from: 'file:a.csv', name: own, acceleration: {engine: cayenne, mode: file, primary_key: id, params: {cayenne_file_path: own/data, cayenne_metadata_dir: own/metadata}}}
  - {from: 'file:a.csv', name: lite, acceleration: {engine: sqlite, mode: file, refresh_sql: SELECT id FROM lite, params: {sqlite_file: a.db}}}
`)
	out, _ := u.run(0, "check")
	wantVerdicts(t, out, "ok catalog lake", "ok view cities 1 column$", "ok dataset s.child 2 columns", "ok dataset own 2 columns", "ok dataset lite 1 column$", "spicepod.yaml is valid")
	out, _ = u.run(0, "check", u.home)
	wantParts(t, out, "/spicepod.yaml is valid")
	if files := must(os.ReadDir(u.home)); len(files) != 2 {
		t.Errorf("the pod's directory has %v", files)
	}

	u.fails(1, "bad.yaml:1", "check", u.write("bad.yaml", "datasetz: []"))
	u.write("bad.yaml", `
catalogs: [{from: cayenne, name: lake, params: {cayenne_data_dir: a.csv/data}}]
datasets:
  - {from: 'file:absent.csv', name: absent}
  - {from: 'file:a.csv', name: keyed, acceleration: {primary_key: nope}}
  - {from: 'file:a.csv', name: parts, acceleration: {engine: cayenne, partition_by: ['bucket(4, nope)']}}
  - {from: 'nonsense:a', name: unknown}
  - {from: 'postgres:t', name: silent, params: {pg_connection_string: 'postgres://ann:${env:SECRET}@`+silentAddress(t)+`/db'}}
  - {from: 'file:a.csv', name: good}
views:
  - {name: orphan, sql: SELECT * FROM absent}
  - {name: misspelt, sql: SELECT nope FROM good}
  - {name: outside, sql: SELECT * FROM elsewhere}
  - {name: cycle, sql: SELECT * FROM cycle}
`)
	u = u.with("SECRET=hunter2")
	out, errs := u.run(1, "check", "--spicepod", "bad.yaml", "--timeout", "3s")
	wantVerdicts(t, out, "FAILED catalog lake .*not a directory", "FAILED dataset absent .*absent.csv", `FAILED dataset keyed primary_key: there is no column "nope"`,
		"FAILED dataset parts .*nope", "FAILED dataset unknown .*nonsense", "FAILED dataset silent no answer within 3s", "ok dataset good", "FAILED view orphan it reads absent",
		"FAILED view misspelt .*nope", "FAILED view outside .*elsewhere", "FAILED view cycle .*cycle")
	if wantParts(t, errs, "10 of 11 failed"); strings.Contains(out+errs, "hunter2") {
		t.Errorf("the secret is shown: %s%s", out, errs)
	}
	out, _ = u.run(0, "check", "--data-dir", u.home, u.write("outside.yaml", "views: [{name: outside, sql: SELECT * FROM elsewhere}]"))
	wantVerdicts(t, out, "unchecked view outside", ".* is valid")
	u.wantNoTemporaryFiles()
}
