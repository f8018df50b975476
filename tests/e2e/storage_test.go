package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"pimento/tests/server"
)

func filesUnder(t *testing.T, dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "data", "tables", "*", pattern))
	must(t, err)
	return paths
}

// With its files cut short, any read of the table would fail.
func TestDeletingPartitionsReadsNoFile(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t).Uncached()
	wantOutput(t, pimento.URL("postgres"), `
		CREATE TABLE hashed (id int PRIMARY KEY) PARTITION BY (bucket(4, id));
		CREATE TABLE named (id int PRIMARY KEY, region text) PARTITION BY (region);
		CREATE TABLE monthly (at timestamp) PARTITION BY (date_trunc('month', at));
		INSERT INTO hashed SELECT i FROM generate_series(1, 1000) i;
		INSERT INTO named SELECT id, 'r' || id % 4 FROM hashed;
		INSERT INTO monthly SELECT timestamp '2024-01-01' + id % 120 * interval '1 day' FROM hashed;
		CHECKPOINT;`, "")
	for _, path := range filesUnder(t, pimento.DataDir, "*") {
		must(t, os.Truncate(path, 1))
	}
	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("postgres"), `
		DELETE FROM hashed WHERE bucket(4, id) = 1;
		DELETE FROM named WHERE region IN ('r0', 'r3');
		DELETE FROM monthly WHERE at < '2024-03-01';
		SELECT max(region || id) FROM named;`, "ERROR: XX001")
	if files := filesUnder(t, pimento.DataDir, "*.vortex"); len(files) != 3+2+2 {
		t.Errorf("the deletes leave %v", files)
	}
}

func TestTuningReachesTheStores(t *testing.T) {
	t.Parallel()
	pod := filepath.Join(t.TempDir(), "spicepod.yaml")
	must(t, os.WriteFile(pod, []byte(`
runtime:
  params: {cayenne_compression_strategy: zstd, cayenne_segment_cache_mb: 0}
catalogs:
  - from: cayenne
    name: lake
    params: {cayenne_compression_strategy: btrblocks, cayenne_footer_cache_mb: 0}
`), 0o600))
	pimento := server.Start(t, "--spicepod", pod).Uncached()
	size := func(database, dir string) int64 {
		wantOutput(t, pimento.URL(database), `
			CREATE TABLE t AS SELECT repeat(md5(i::text), 8) AS s FROM generate_series(1, 40000) i;
			SELECT count(*) FROM t WHERE s LIKE md5('7') || '%';`, "count 1 (1 row)")
		info, err := os.Stat(filesUnder(t, dir, "*.vortex")[0])
		must(t, err)
		return info.Size()
	}
	if zstd, light := size("postgres", pimento.DataDir), size("lake", filepath.Join(pimento.DataDir, "catalogs", "lake")); 2*zstd > light {
		t.Errorf("zstd takes %d bytes, and btrblocks %d", zstd, light)
	}
}
