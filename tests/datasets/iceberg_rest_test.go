//go:build integration

package datasets

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"pimento/tests/peers/seaweedfs"
)

// startLake serves the tables that some Python makes in SeaweedFS's REST catalog. In the pod's text, $TABLES starts a table's from.
func startLake(t *testing.T, python, text string) (*pod, *pyiceberg) {
	py, s3 := startPyiceberg(t), seaweedfs.StartWithCatalog(t, "plain")
	py.expect(t, fmt.Sprintf("use_rest(%q, %q, %q, %q)\n%s", s3.Catalog, s3.Settings.Endpoint, s3.Settings.Key, s3.Settings.Secret, python), "")
	access := "iceberg_sigv4_enabled: true, iceberg_signing_name: s3, iceberg_s3_endpoint: '" + s3.Settings.Endpoint + "', iceberg_s3_access_key_id: " + s3.Settings.Key
	return startPod(t, strings.NewReplacer("$TABLES", "iceberg:"+s3.Catalog+"/v1/lake/namespaces/db/tables", "$CATALOG", s3.Catalog,
		"$PARAMS", "params: {"+access+", iceberg_s3_secret_access_key: "+s3.Settings.Secret+"}", "$ACCESS", access).Replace(text), nil), py
}

func TestIcebergREST(t *testing.T) {
	t.Parallel()
	started, py := startLake(t, `
for name in ("orders", "copied", "contended"):
    create(name, dict(id=INT, region=STRING, note=STRING), [("identity", "region")])
    append(name, (1, "eu", "a"), (2, "eu", "b"), (3, "us", "c"), (4, None, "d"))
t = create("shared", dict(id=INT))
for name, data in {"v1.metadata.json": t.metadata.model_dump_json(), "version-hint.text": "1"}.items():
    with t.io.new_output("s3://plain/shared/metadata/" + name).create() as out:
        out.write(data.encode())
`, `
catalogs:
- {from: 'iceberg:$CATALOG/v1/lake/namespaces', name: lake, $PARAMS}
- {from: 'iceberg:s3://lake', name: bucket, $PARAMS}
datasets:
- {from: '$TABLES/orders', name: orders, access: read_write, $PARAMS}
- {from: '$TABLES/contended', name: contended, access: read_write, $PARAMS}
- {from: '$TABLES/copied', name: keyed, access: read_write, $PARAMS, acceleration: {engine: cayenne, mode: file, primary_key: id, partition_by: [region]}}
- {from: '$TABLES/copied', name: unkeyed, access: read_write, $PARAMS, acceleration: {}}
- {from: 'iceberg:s3a://lake/db/orders', name: by_path, $PARAMS}
- {from: 'iceberg:s3://plain/shared', name: shared_0, access: read_write, $PARAMS}
- {from: 'iceberg:s3a://plain/shared', name: shared_1, access: read_write, $PARAMS}
- {from: '$TABLES/absent', name: absent, $PARAMS}
- {from: '$TABLES/orders', name: denied, params: {$ACCESS, iceberg_s3_secret_access_key: hunter2}}
`)
	run := func(name string, test func(*testing.T, *pod)) {
		t.Run(name, func(t *testing.T) { test(t, started.session(t, "postgres")) })
	}
	const snapshots = "print(len(table('orders').snapshots()))"
	run("reads", func(t *testing.T, p *pod) {
		for _, name := range []string{"orders", "by_path", "lake.db.orders", "bucket.db.orders", "keyed"} {
			p.expect("SELECT id, note FROM "+name+" WHERE region = 'eu' ORDER BY id", "1|a\n2|b")
		}
		p.expectPart("EXPLAIN SELECT * FROM orders WHERE region = 'eu'", "data files read 1, skipped 2")
		p.expect("SELECT tablename, sqlstate FROM pimento_datasets WHERE error <> '' ORDER BY 1", "absent|42P01")
		p.expectPart("TABLE denied", "SignatureDoesNotMatch")
		if strings.Contains(p.Output(), "hunter2") {
			t.Error(p.Output())
		}
	})
	run("transactions", func(t *testing.T, p *pod) {
		p.expect("BEGIN; INSERT INTO orders VALUES (5, 'eu', 'e'), (6, 'ap', DEFAULT) RETURNING id, note", "5|e\n6|NULL")
		p.expect("DELETE FROM orders WHERE id IN (1, 5) RETURNING note", "a\ne")
		p.expect("SAVEPOINT s; DELETE FROM orders; INSERT INTO orders VALUES (7); SELECT id FROM orders; ROLLBACK TO s", "7")
		p.expect("UPDATE orders SET region = 'us' WHERE id = 2; SELECT count(*) FROM orders WHERE region = 'us'", "2")
		p.session(t, "postgres").expect("SELECT sum(id) FROM orders", "10")
		if _, err := p.conn.CopyFrom(t.Context(), strings.NewReader("8\tcopied\n"), "COPY orders (id, note) FROM STDIN"); err != nil {
			t.Error(err)
		}
		p.expect("COMMIT", "")
		py.expect(t, snapshots, "2")
		p.expect(`MERGE INTO orders o USING (VALUES (3, 'merged'), (4, NULL), (9, 'new')) v (id, note) ON o.id = v.id WHEN MATCHED AND v.note IS NULL THEN DELETE
			WHEN MATCHED THEN UPDATE SET note = v.note WHEN NOT MATCHED THEN INSERT (id, note) VALUES (v.id, v.note)`, "")
		p.expect("BEGIN; INSERT INTO orders VALUES (10); SELECT count(*) FROM orders; ROLLBACK; DELETE FROM orders WHERE id < 0", "6")
		p.expectPart("INSERT INTO orders VALUES (10); INSERT INTO contended VALUES (10)", "0A000")
		const want = "2|us|b\n3|us|merged\n6|ap|NULL\n8|NULL|copied\n9|NULL|new"
		p.expect("SELECT * FROM orders ORDER BY id", want)
		p.expect("SELECT * FROM by_path ORDER BY id", want)
		py.expect(t, "show(table('orders'))", want)
		py.expect(t, snapshots, "3")
	})
	run("copies", func(t *testing.T, p *pod) {
		p.expect("INSERT INTO keyed VALUES (5, 'eu', 'e'); DELETE FROM keyed WHERE note = 'a'; UPDATE keyed SET id = 6 WHERE id = 2", "")
		p.expect("SELECT id FROM keyed ORDER BY id", "3\n4\n5\n6")
		p.expect("DELETE FROM unkeyed WHERE id > 4", "")
		p.expect("SELECT id FROM unkeyed ORDER BY id", "3\n4")
		p.expect("BEGIN; DELETE FROM keyed WHERE id = 3", "")
		p.session(t, "postgres").expect("REFRESH MATERIALIZED VIEW keyed", "")
		p.expect("COMMIT", "")
		p.expect("TABLE keyed", "4|NULL|d")
		if plan := p.query("EXPLAIN TABLE keyed"); strings.Contains(plan, "Iceberg") {
			t.Errorf("the copy is not read:\n%s", plan)
		}
	})
	run("races", func(t *testing.T, p *pod) { p.raceInserts("shared_0", "shared_1") })
	run("conflicts", func(t *testing.T, p *pod) {
		const ids = "SELECT string_agg(id::text, ' ' ORDER BY id) FROM contended"
		p.expect("BEGIN; DELETE FROM contended WHERE id = 3; INSERT INTO contended VALUES (5, 'eu')", "")
		py.expect(t, "append('contended', (6, 'us', 'f'), (7, 'us', 'g'), (8, 'us', 'h'))", "")
		p.expect("COMMIT;"+ids, "1 2 4 5 6 7 8")

		p.expect("BEGIN; DELETE FROM contended WHERE id = 7", "")
		py.expect(t, "table('contended').delete('id = 6')", "") // which rewrites the file
		p.expect("COMMIT;"+ids, "1 2 4 5 8")

		for i, other := range []string{"table('contended').delete('id = 1')", "t = table('contended'); commit(t, deletes=[equalities(t, 'id', [(2,)], ['eu'])])"} {
			p.expect(fmt.Sprint("BEGIN; UPDATE contended SET note = 'resurrected' WHERE id = ", i+1), "")
			py.expect(t, other, "")
			p.expectPart("COMMIT", "40001")
		}
		p.expect(ids, "4 5 8")

		p.expect("BEGIN; DELETE FROM contended WHERE id = 4", "")
		p.session(t, "postgres").expect("UPDATE contended SET id = 9 WHERE id = 4", "") // once the first one's turn has expired
		p.expectPart("COMMIT", "40001")

		p.expect("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO contended SELECT max(id) + 1 FROM contended", "")
		p.session(t, "postgres").expect("INSERT INTO contended VALUES (10)", "")
		p.expectPart("COMMIT", "40001")
		p.expect(ids, "5 8 9 10")
	})
}

// Writers each add a row, and delete or update some of their earlier ones, while the partitioned copy is refreshed.
func TestIcebergWritesDuringRefreshes(t *testing.T) {
	t.Parallel()
	const writers, duration, pause = 3, time.Minute, 600 * time.Millisecond
	p, py := startLake(t, `create("events", dict(id=INT, part=INT, n=INT), [("identity", "part")]); append("events", (-1, 0, 0))`, `
datasets:
- {from: '$TABLES/events', name: events, access: read_write, $PARAMS,
   acceleration: {engine: cayenne, mode: file, primary_key: id, partition_by: [part], refresh_check_interval: 2s}}
`)
	ctx, cancel := context.WithTimeout(t.Context(), duration+patience)
	defer cancel()
	var sessions sync.WaitGroup
	// repeat runs statements until the time is up, and counts the rounds.
	repeat := func(rounds *int, pause time.Duration, statements func(round int) []string) {
		conn := p.session(t, "postgres").conn
		sessions.Go(func() {
			for end := time.Now().Add(duration); time.Now().Before(end); *rounds++ {
				for _, sql := range statements(*rounds) {
					if err := conn.Exec(ctx, sql).Close(); err != nil {
						t.Errorf("%s: %v", sql, err)
						return
					}
					time.Sleep(pause)
				}
			}
		})
	}
	var rounds [writers + 1]int
	for w := range writers {
		repeat(&rounds[w], pause, func(round int) []string {
			id := 2 * (round*writers + w)
			return []string{
				fmt.Sprintf("INSERT INTO events VALUES (%d, %d, 0), (%[1]d + 1, %d, 0)", id, round%3, w),
				fmt.Sprintf("DELETE FROM events WHERE id = %d + 1; UPDATE events SET n = n + 1 WHERE id = -1", id),
				fmt.Sprintf("DO $$BEGIN ASSERT (SELECT array_agg(id) FROM events WHERE id IN (%d, %[1]d + 1)) = '{%[1]d}'; END$$", id),
			}
		})
	}
	repeat(&rounds[writers], 3*pause, func(int) []string { return []string{"REFRESH MATERIALIZED VIEW events"} })
	sessions.Wait()
	total := 0
	for _, count := range rounds[:writers] {
		total += count
	}
	if t.Logf("rounds: %v", rounds); total < writers || rounds[writers] == 0 {
		t.Error("too few rounds have ended")
	}
	want := fmt.Sprint(total+1, "|", total)
	p.expect("SELECT count(*), sum(n) FROM events", want)
	py.expect(t, "rows = table('events').scan().to_arrow().to_pylist(); print(len(rows), sum(row['n'] for row in rows), sep='|')", want)
	p.expect("SELECT failures FROM pimento_datasets", "0")
}
