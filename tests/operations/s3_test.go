//go:build integration

package operations

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	_ "pimento/storage/objstore/s3store"
	"pimento/tests/peers/seaweedfs"
)

// The default store is in a scheduler's state_location, and a catalog and a dataset have Turso metastores and cold tiers.
func TestBackupOfObjectStorage(t *testing.T) {
	t.Parallel()
	s3 := seaweedfs.Start(t, "old", "new")
	access := fmt.Sprintf("s3_endpoint: '%s', s3_key: %s, s3_secret: %s", s3.Settings.Endpoint, s3.Settings.Key, s3.Settings.Secret)
	podIn := func(bucket string) string {
		places := strings.ReplaceAll(access, "s3_", "cayenne_s3_") + ", cayenne_s3_allow_http: true, cayenne_metastore: turso, cayenne_file_path: 's3://%[1]s/%[2]s', " +
			"cayenne_datalake_location: 's3://%[1]s/%[2]s-cold', cayenne_datalake_warm_max_bytes: 0, cayenne_datalake_promotion_interval_ms: 10"
		return write(t, t.TempDir(), "spicepod.yaml", fmt.Sprintf(`
runtime: {scheduler: {state_location: 's3://%s/state', params: {%s, allow_http: true}}}
catalogs: [{from: cayenne, name: lake, params: {%s}}]
datasets: [{from: 'cdc:p', name: pushed, columns: [{name: id, type: bigint}], acceleration: {engine: cayenne, mode: file, primary_key: id, params: {%s}}}]`,
			bucket, access, fmt.Sprintf(places, bucket, "lake"), fmt.Sprintf(places, bucket, "site")))
	}
	list := func(url, dir string) []string {
		store, err := s3.Remote(url).Open("")
		must(t, err)
		names, err := store.List(dir)
		must(t, err)
		return names
	}
	scheduler := func(pod string) []string {
		return args("--spicepod", pod, "--role", "scheduler", "--node-bind-address", "127.0.0.1:0", "--allow-insecure-connections")
	}
	pod, newPod := podIn("old"), podIn("new")
	s := serve(t, t.TempDir(), scheduler(pod)...)
	push(t, s, "pushed", `{"id": 1}`)
	want(t, s, `CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1); CREATE TABLE lake.public.u (id int PRIMARY KEY); INSERT INTO lake.public.u VALUES (1);
		CHECKPOINT; INSERT INTO t VALUES (2); INSERT INTO lake.public.u VALUES (3);`, "")
	must(t, s.Await(func() bool { return len(list("s3://old/lake", "tables"))+len(list("s3://old/site", "tables")) == 0 })) // they are cold
	push(t, s, "pushed", `{"id": 4}`)
	live, stopped := t.TempDir(), t.TempDir()
	pimento(t, 0, args("backup", live, "--url", s.URL("postgres")))
	s.Kill()
	before := list("s3://old", ".")
	pimento(t, 0, args("verify", s.DataDir, "--spicepod", pod))
	pimento(t, 0, args("backup", stopped, "--data-dir", s.DataDir, "--spicepod", pod))

	const sums, expected = "SELECT (SELECT sum(id) FROM t) t, (SELECT sum(id) FROM lake.public.u) u, (SELECT sum(id) FROM pushed) p;", "t|u|p 3|4|5 (1 row)"
	local, placed := t.TempDir(), t.TempDir()
	pimento(t, 1, args("restore", live, local, "--places-of", pod), "s3://old/state", "another server")
	pimento(t, 0, args("restore", live, local))
	want(t, serve(t, local, scheduler(pod)...), sums+"DROP TABLE t; DROP TABLE lake.public.u; CHECKPOINT;", expected)
	pimento(t, 0, args("restore", stopped, placed, "--places-of", newPod))
	if now := list("s3://new", "."); !slices.Equal(now, before) || !slices.Equal(list("s3://old", "."), before) {
		t.Errorf("the buckets have\n%q\n%q\nwant in each %q", now, list("s3://old", "."), before)
	}
	want(t, serve(t, placed, scheduler(newPod)...), sums, expected)

	cold := "site-cold/" + list("s3://old/site-cold", "tables")[0]
	s3.Put(t, "old/"+cold, "damaged")
	pimento(t, 1, args("verify", s.DataDir, "--spicepod", pod), "s3://old/"+cold)
}
