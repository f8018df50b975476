package spicepod

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestDatasetErrors(t *testing.T) {
	for keys, want := range map[string]string{
		"name: a.b.c.d":                                                              "not of the form",
		"name: " + strings.Repeat("n", 64):                                           "longer than 63",
		"name: t, acess: read":                                                       `did you mean "access"`,
		"name: t, acceleration: {engine: duck}":                                      `did you mean "duckdb"`,
		"name: t, acceleration: {refresh_cron: 'TZ=x'}":                              "not a cron expression",
		"name: t, acceleration: {refresh_cron: '0 0 30 2 *'}":                        "no time to come",
		"name: t, acceleration: {refresh_cron: '@daily', refresh_check_interval: 1}": "cannot be used together",
		"name: t, acceleration: {primary_key: '(a,)'}":                               "not a column",
		"name: t, acceleration: {retention_check_enabled: true}":                     "needs retention_check_interval",
		"name: t}, {from: y, name: public.T":                                         "declared twice",
	} {
		if _, err := Parse(podPath, []byte("datasets: [{from: x, "+keys+"}]")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", keys, err, want)
		}
	}
}

func TestSpicesDatasetKeysGetWarnings(t *testing.T) {
	pod, err := Parse(podPath, []byte("datasets: [{from: x, name: t, check_availability_interval: 60s, metadata: {owner: ann, _size: enabled}}]"))
	if err != nil {
		t.Fatal(err)
	} else if w := pod.Warnings; len(w) != 2 || !strings.Contains(w[0], "check_availability_interval") || !strings.Contains(w[1], "metadata._size") {
		t.Error(w)
	}
}

func TestReferencesSecretsAndWarnings(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	load := func() *Pod {
		pod, err := Load(filepath.Join(dir, "spicepod.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		return pod
	}
	write("spicepod.yaml", "datasets:\n- ref: datasets/a\nviews:\n- {name: v, sql_ref: v.sql}\nmodels: [{name: m}]")
	write("datasets/a/dataset.yaml", "from: https://${env:HOST_OF_A}/x\nname: S.\"A\"\nparams:\n  port: ${secrets:port_of_a}\n  usr: u\n  absent: ${env:NO_SUCH}")
	write("v.sql", "SELECT 1")
	write(".env", "HOST_OF_A=inner\nPORT_OF_A=hunter2\nSPICE_A_PASS=opensesame")
	pod := load()
	a := pod.Dataset("s", "A")
	if pod.Dataset("public", "v").SQL != "SELECT 1" || a.Connector != "https" || len(pod.Warnings) != 1 || !strings.Contains(pod.Warnings[0], ":5: models") {
		t.Errorf("got %+v", pod)
	}
	r := a.Params.Reader()
	if from, path := r.From(a); from != "https://inner/x" || path != "inner/x" || r.Secret("a_pass") != "opensesame" || r.Text("user", "x") != "x" || r.Err() != nil {
		t.Errorf("got %s, %s, %v", from, path, r.Err())
	}
	r.Int("port", 0, 1, 9)
	r.Text("absent", "")
	if got := r.Redact(r.Err().Error()); !strings.Contains(got, `dataset.yaml:4: params.port: "********" is not`) || !strings.Contains(got, `"NO_SUCH" is not set`) {
		t.Error(got)
	}
	if got := r.Warnings(); len(got) != 1 || !strings.HasSuffix(got[0], `did you mean "user"?`) {
		t.Error(got)
	}
	if pod.FilesVersion() != pod.Version || load().Datasets[0].Digest != a.Digest {
		t.Error("an unchanged pod has changed")
	}
	if write(".env", "HOST_OF_A=other"); pod.FilesVersion() == pod.Version || load().Datasets[0].Digest == a.Digest {
		t.Error("a change of a secret is not noticed")
	}
}

func FuzzSplitKey(f *testing.F) {
	for _, seed := range []string{"a", "(a, b)", `"a,""b", c`, `"`, "(,)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		columns, ok := SplitKey(text)
		if !ok {
			return
		}
		var quoted []string
		for _, name := range columns {
			quoted = append(quoted, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`)
		}
		if again, _ := SplitKey(strings.Join(quoted, ",")); !slices.Equal(again, columns) {
			t.Errorf("%q is %q, and then %q", text, columns, again)
		}
	})
}
