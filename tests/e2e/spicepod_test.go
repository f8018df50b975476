package e2e

import (
	"path/filepath"
	"testing"

	"pimento/tests/server"
)

const lakePod = "catalogs:\n  - from: cayenne\n    name: lake\n"

// startLake serves the catalog lake with two tables, and returns a function
// that restarts the server with more keys in the catalog's entry.
func startLake(t *testing.T) (pimento *server.Server, reconfigure func(keys string)) {
	dir := t.TempDir()
	pimento = server.Start(t, "--spicepod", writePod(t, dir, lakePod))
	wantOutput(t, pimento.URL("postgres"), `
		CREATE TABLE lake.sales.orders (id int PRIMARY KEY, total int);
		INSERT INTO lake.sales.orders VALUES (1, 10), (2, 20);
		CREATE TABLE lake.hr.staff AS SELECT 7 AS id;`, "")
	return pimento, func(keys string) {
		writePod(t, dir, lakePod+"    "+keys)
		must(t, pimento.Restart())
	}
}

func TestThreePartNames(t *testing.T) {
	t.Parallel()
	pimento, _ := startLake(t)
	wantOutput(t, pimento.URL("postgres"), `
		CREATE TABLE wanted AS SELECT 2 AS id;
		SELECT lake.sales.orders.total FROM lake.sales.orders JOIN spice.public.wanted USING (id);
		TABLE sales.orders;
		CREATE TABLE absent.t (id int);`,
		"total 20 (1 row) ERROR: 42P01 ERROR: 3F000")
	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("lake"), `
		UPDATE sales.orders SET total = 0 WHERE id IN (TABLE postgres.public.wanted);
		SELECT sum(total) FROM sales.orders;`,
		"sum 10 (1 row)")
}

func TestInclude(t *testing.T) {
	t.Parallel()
	pimento, reconfigure := startLake(t)
	const script = "SELECT count(*) FROM lake.sales.orders; TABLE lake.hr.staff;"
	reconfigure("include: ['*.orders']")
	wantOutput(t, pimento.URL("postgres"), script+"DROP TABLE lake.hr.staff;", "count 2 (1 row) ERROR: 42P01 ERROR: 42P01")
	reconfigure("include: ['*.orders', 'hr.*']")
	wantOutput(t, pimento.URL("postgres"), script, "count 2 (1 row) id 7 (1 row)")
}

func TestAccess(t *testing.T) {
	t.Parallel()
	pimento, reconfigure := startLake(t)
	const refused = "ERROR: 42501 "
	writes := []string{
		"INSERT INTO lake.sales.orders VALUES (3, 30)",
		"UPDATE lake.sales.orders SET total = total + 1",
		"DELETE FROM lake.sales.orders WHERE id = 1",
		"MERGE INTO lake.sales.orders o USING lake.hr.staff s ON o.id = s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0)",
		"COPY lake.sales.orders FROM STDIN",
	}
	definitions := []string{
		"CREATE TABLE lake.sales.returns (id int)",
		"CREATE TABLE lake.sales.copy AS SELECT 1",
		"CREATE TABLE lake.sales.staging LIKE lake.sales.orders",
		"CREATE SCHEMA extra",
		"DROP TABLE lake.hr.staff",
		"DROP SCHEMA public",
	}
	run := func(statements []string, want string) {
		t.Helper()
		for _, sql := range statements {
			wantOutput(t, pimento.URL("lake"), sql, want)
		}
	}
	const totals = "SELECT count(*), sum(total) FROM lake.sales.orders"

	reconfigure("access: read")
	run(writes, refused)
	run(definitions, refused)
	wantOutput(t, pimento.URL("postgres"), totals, "count|sum 2|30 (1 row)")

	reconfigure("access: read_write")
	run(writes, "")
	run(definitions, refused)
	wantOutput(t, pimento.URL("postgres"), totals, "count|sum 3|52 (1 row)")

	reconfigure("access: read_write_create")
	run(definitions, "")
}

func TestCatalogDirectories(t *testing.T) {
	t.Parallel()
	podDir, metadataDir := t.TempDir(), filepath.Join(t.TempDir(), "not", "yet", "made")
	pod := writePod(t, podDir, lakePod+`    params:
      cayenne_data_dir: tables
      cayenne_metadata_dir: `+metadataDir+`
      cayenne_target_file_size_mb: 1`)
	first := server.Start(t, "--spicepod", pod)
	// About 8 MB that no encoding shrinks much.
	wantOutput(t, first.URL("lake"), `
		CREATE TABLE noise AS SELECT g, md5(g::text) AS hash FROM generate_series(1, 250000) g;
		CHECKPOINT;`, "")
	if n := countFiles(t, filepath.Join(podDir, "tables"), ".vortex"); n < 3 {
		t.Errorf("the catalog's data directory has %d Vortex files, want several of about 1 MB", n)
	}
	if n := countFiles(t, first.DataDir, ".vortex") + countFiles(t, metadataDir, ".vortex"); n > 0 {
		t.Errorf("%d Vortex files are outside the catalog's data directory", n)
	}
	if countFiles(t, metadataDir, ".db") == 0 {
		t.Error("the catalog's metadata directory has no metastore")
	}

	wantRefusal(t, []string{"--spicepod", pod, "--data-dir", t.TempDir()}, "in use", "spicepod")
	first.Kill()
	// The two directories are all that the catalog needs.
	second := server.Start(t, "--spicepod", pod)
	wantOutput(t, second.URL("lake"), "SELECT count(*) FROM noise", "count 250000 (1 row)")
}

func TestRefusedSpicepods(t *testing.T) {
	t.Parallel()
	for text, words := range map[string][]string{
		lakePod + "    params: {cayenne_metastore: mysql}": {"spicepod.yaml:4", "cayenne_metastore", "turso"},
		lakePod + "    params: {cayenne_datadir: x}":       {"spicepod.yaml:4", `did you mean "cayenne_data_dir"?`},
		lakePod + "dataset: [{from: 'file:x', name: x}]":   {"spicepod.yaml:4", `did you mean "datasets"?`},
	} {
		wantRefusal(t, []string{"--spicepod", writePod(t, t.TempDir(), text)}, words...)
	}
}
