//go:build integration

package datasets

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimento/tests/peers"
)

// summarized has queries that an engine may group or limit, and some like them that it must not.
var summarized = []string{
	`SELECT min(t COLLATE "en-x-icu"), max(v COLLATE "en-x-icu") FROM $T`,
	`SELECT t FROM $T WHERE t > '' ORDER BY t COLLATE "en-x-icu" LIMIT 2`,
	`SELECT count(*) FROM $T WHERE t < 'b' COLLATE "en-x-icu"`,
	`SELECT v FROM $T ORDER BY v COLLATE "en-x-icu" DESC NULLS LAST LIMIT 2`,
	`SELECT max(t) FROM (SELECT t COLLATE "en-x-icu" AS t FROM $T) x`,
	`SELECT k, count(*) FROM $T GROUP BY ROLLUP (k) ORDER BY 1, 2`,
	`SELECT k, v, count(*) FROM $T GROUP BY GROUPING SETS (k, v) ORDER BY 1, 2, 3`,
	`SELECT i, (SELECT count(*) FROM $T WHERE k = i), (SELECT id FROM $T WHERE k = i ORDER BY id DESC LIMIT 1), (SELECT sum(id) FROM (SELECT id FROM $T ORDER BY id LIMIT i) x) FROM generate_series(0, 4) i ORDER BY 1`,
	`SELECT DISTINCT ON (k) k, id FROM $T ORDER BY k, id DESC LIMIT 3`,
	`SELECT DISTINCT c FROM $T ORDER BY 1`,
	`SELECT k FROM $T ORDER BY k FETCH FIRST 2 ROWS WITH TIES`,
	`SELECT m, n, b, y, count(*), sum(DISTINCT k), count(m) FROM $T GROUP BY 1,2,3,4 ORDER BY 1,2,3,4`,
	`SELECT min(m), max(c), min(n) FROM $T`,
	`SELECT sum(k), min(t), count(*) FROM $T WHERE id < 0`,
	`SELECT count(*) FROM $T WHERE id < 5000000000 AND k > 1.5`,
	`SELECT count(*) FROM $T WHERE k <> 1`,
	`SELECT count(*) FROM $T WHERE t LIKE 'b%'`,
	`SELECT count(*) FROM $T WHERE t LIKE 'b_'`,
	`SELECT count(*) FROM $T WHERE k IN (1, NULL) OR k IS NULL`,
	`SELECT count(*) FROM $T WHERE k NOT IN (1, NULL)`,
	`SELECT count(*) FROM $T WHERE y = ''`,
	`SELECT count(*) FROM $T WHERE y > '' AND v = '1'`,
	`SELECT id FROM $T ORDER BY u DESC LIMIT 2 OFFSET 3`,
	`SELECT id FROM $T ORDER BY id LIMIT NULL OFFSET 98`,
	`SELECT count(*) FROM (SELECT FROM $T LIMIT 3) x`,
	`SELECT k, k, count(k), count(k) FROM $T GROUP BY k HAVING count(*) > 1 ORDER BY 1`,
	`SELECT v, v::text, count(*) FROM $T GROUP BY 1, 2 ORDER BY 1`,
	`SELECT id, k, t FROM $T GROUP BY id ORDER BY 1 LIMIT 2`,
	`SELECT count(*) FROM $T a JOIN (SELECT k, max(id) x FROM $T GROUP BY k) b ON a.id = b.x AND a.k = b.k WHERE a.id > 98`,
	`SELECT count(*) FROM (SELECT id FROM $T ORDER BY id LIMIT 5) a JOIN (VALUES (3), (50)) b(id) USING (id)`,
	`PREPARE q(int, int, text) AS SELECT id FROM $T WHERE k = $1 AND t >= $3 ORDER BY id LIMIT $2; EXECUTE q(1, 2, 'a'); EXECUTE q(NULL, 2, 'a'); EXECUTE q(2, NULL, 'é'); EXECUTE q(2, 0, NULL); DEALLOCATE q`,
	`PREPARE q(int8, numeric) AS SELECT count(*) FROM $T WHERE k < $1 AND id > $2; EXECUTE q(9999999999, 2.5); EXECUTE q(NULL, 1); DEALLOCATE q`,
	`SELECT count(*) FROM $T WHERE k = (SELECT 2)`,
	`SELECT count(*) FROM $T WHERE id < extract(year FROM now())::int`,
	`SELECT 1 FROM $T HAVING true`,
}

func TestEmbeddedEnginesKeepAnswers(t *testing.T) {
	source := startPostgres(t)
	source.expect(`CREATE TYPE mood AS ENUM ('b', 'a');
		CREATE TABLE s (id int PRIMARY KEY, k int, t text, v varchar(5), c char(3), m mood, n numeric(5,2), b bool, y bytea, u uuid);
		INSERT INTO s SELECT i, nullif(i % 4, 0), (ARRAY['a', 'B', 'é', 'b ', '', NULL, 'Z'])[1 + i % 7], (ARRAY['a', 'B', '1', '01', NULL])[1 + i % 5],
			(ARRAY['a', 'B ', NULL])[1 + i % 3], (ARRAY['a', 'b', NULL])[1 + i % 3]::mood, i % 3 / 2.0, i % 2 = 0, (ARRAY['', '\x00', '\xff'])[1 + i % 3]::bytea,
			md5(i::text)::uuid FROM generate_series(1, 100) i`, "")
	engines, datasets, views := []string{"sqlite", "duckdb"}, "datasets:\n", "views:\n"
	for _, e := range engines {
		datasets += source.dataset("s", e, "acceleration: {mode: file, engine: "+e+"}") + fmt.Sprintf("  - {from: 'localpod:%s', name: %[1]s_child, acceleration: {engine: %[1]s}}\n", e)
		views += fmt.Sprintf("  - {name: %s_view, sql: 'SELECT m, count(*) FROM %[1]s_child GROUP BY 1', acceleration: {engine: %[1]s}}\n", e)
	}
	p := startPod(t, datasets+views, nil)
	dump := must(peers.Installation(t, peers.SpeedPeer).Program(t.Context(), "pg_dump", p.URL("postgres")))
	if rows := strings.Count(dump, "\tc4ca4238-"); rows != 4 {
		t.Errorf("the dump has the first row %d times:\n%.3000s", rows, dump)
	}
	for _, e := range engines {
		p.expect("TABLE "+e+"_view ORDER BY m", "b|34\na|33\nNULL|33")
		for _, sql := range summarized {
			sql = strings.ReplaceAll(sql, "$T", e)
			if want := p.query("SET pimento.pushdown = off; " + sql); strings.HasPrefix(want, "ERROR") {
				t.Errorf("%s: %s", sql, want)
			} else {
				p.expect("RESET pimento.pushdown; "+sql, want)
			}
		}
	}
}

func TestTursoMetastores(t *testing.T) {
	t.Setenv("TURSO_GO_CACHE_DIR", t.TempDir())
	p := startPod(t, `catalogs:
  - {from: cayenne, name: lake, access: read_write_create, params: {cayenne_metastore: turso}}
datasets:
  - {from: 'file:rows.csv', name: copy, acceleration: {engine: cayenne, params: {cayenne_metastore: turso, cayenne_file_path: $DIR/files, cayenne_metadata_dir: $DIR/metadata}}}
`, map[string]string{"rows.csv": "id\n1\n2\n"})
	p.expect("CREATE TABLE lake.public.kept AS TABLE copy", "")
	p.write("rows.csv", "id\n3\n")
	if err := p.Restart(); err != nil {
		t.Fatal(err)
	}
	p.connect()
	p.expect("SELECT sum(id), count(*) FROM (TABLE copy UNION ALL TABLE lake.public.kept) q", "6|4")
	if _, err := os.Stat(filepath.Join(p.dir, "metadata", "cayenne.db")); err != nil {
		t.Error(err)
	}
	if len(must(os.ReadDir(os.Getenv("TURSO_GO_CACHE_DIR")))) == 0 {
		t.Error("the server has not loaded Turso")
	}
}
