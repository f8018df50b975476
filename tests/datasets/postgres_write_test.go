//go:build integration

package datasets

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pimento/tests/server"
)

const writable = "access: read_write"

// itemsTable makes a table with defaults, a trigger, and types that are not built in.
func itemsTable(name string) string {
	return strings.ReplaceAll(`CREATE TABLE $T (id serial PRIMARY KEY, name varchar(8) CONSTRAINT $T_name UNIQUE, n int NOT NULL DEFAULT 7 CHECK (n >= 0),
		at timestamptz DEFAULT '2020-01-02 03:04:05.678901Z', m mood, ms mood[], body jsonb, twice int GENERATED ALWAYS AS (2 * n) STORED);
		CREATE TRIGGER lower BEFORE INSERT ON $T FOR EACH ROW EXECUTE FUNCTION lower_name();`, "$T", name)
}

// Each statement runs at the source on a table of its own, and through Pimento. The answers and the rows must agree.
var writeScript = []string{
	`INSERT INTO $T (name) VALUES ('A'), ('it''s \') RETURNING *`,
	`INSERT INTO $T DEFAULT VALUES RETURNING id, n + 1`,
	`INSERT INTO $T (name, n, at) VALUES ('c', DEFAULT, '1999-12-31 23:59:59.999999+05'), ('d', 1, DEFAULT), ('skip', 1, NULL), ('e', 2, 'infinity') RETURNING id, n, at`,
	`INSERT INTO $T (name, m, ms, body) SELECT name || '2', 'ok', '{sad,NULL}', '{"a": [1.50]}' FROM $T WHERE id < 3 ORDER BY id RETURNING *`,
	`INSERT INTO $T (name) VALUES ('f'), ('a')`,
	`INSERT INTO $T (name, n) VALUES ('g', NULL)`,
	`INSERT INTO $T (name) VALUES ('far too long')`,
	`UPDATE $T SET n = n + 1, at = at + interval '1 microsecond' WHERE id = 1 RETURNING n, twice, at`,
	`UPDATE $T SET n = DEFAULT, m = 'happy' WHERE name ILIKE 'D' RETURNING *`,
	`UPDATE $T SET n = n - 3`,
	`UPDATE $T a SET n = (SELECT sum(n) FROM $T b WHERE b.id <> a.id)`,
	`UPDATE $T SET id = id + 100, n = l.n FROM lookup l WHERE l.name = $T.name AND l.n < 2 RETURNING id, l.name`,
	`DELETE FROM $T WHERE m = 'ok' AND name LIKE 'a%' RETURNING id, name`,
	`INSERT INTO $T (name) VALUES ('c'), ('h') ON CONFLICT DO NOTHING RETURNING name`,
	`INSERT INTO $T (name, body) VALUES ('c', '1'), ('i', '2') ON CONFLICT (name) DO UPDATE SET n = $T.n + excluded.n, body = excluded.body, m = 'sad' RETURNING *`,
	`INSERT INTO $T (name) VALUES ('c'), ('d') ON CONFLICT ON CONSTRAINT $T_name DO UPDATE SET name = excluded.name || upper('x') WHERE $T.name > 'c' RETURNING name`,
	`MERGE INTO $T t USING lookup l ON l.name = t.name WHEN MATCHED AND l.n = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET n = l.n WHEN NOT MATCHED THEN INSERT (name) VALUES (l.name)`,
	`WITH gone AS (DELETE FROM $T WHERE name = 'h' RETURNING n) SELECT count(*), sum(n) FROM gone`,
	`BEGIN; INSERT INTO $T (name) VALUES ('j'); UPDATE $T SET n = 0 WHERE name = 'j'; SELECT name, n FROM $T WHERE n = 0; SELECT 1 FROM $T LIMIT 1; ROLLBACK`,
	`BEGIN; SAVEPOINT a; DELETE FROM $T; ROLLBACK TO a; INSERT INTO $T (name) VALUES ('k'); SAVEPOINT b; SAVEPOINT c; DELETE FROM $T; ROLLBACK TO b`,
	`INSERT INTO $T (name) VALUES ('k')`,
	`ROLLBACK TO b; UPDATE $T SET n = 99 WHERE name = 'k'; COMMIT`,
	`DO $$BEGIN FOR i IN 1..3 LOOP BEGIN INSERT INTO $T (name) VALUES ('l' || i % 2); EXCEPTION WHEN unique_violation THEN NULL; END; END LOOP; END$$`,
	`INSERT INTO $T (name, n) SELECT i, i FROM generate_series(1, 30000) i`,
	`UPDATE $T SET n = n + 1 WHERE n % 2 = 0`,
	`DELETE FROM $T WHERE n > 100`,
	`BEGIN; DELETE FROM $T WHERE n = 50; SAVEPOINT a; SAVEPOINT b; DELETE FROM $T WHERE n = 51; SAVEPOINT c; DELETE FROM $T WHERE n = 53; RELEASE b`,
	`SAVEPOINT d; DELETE FROM $T WHERE n = 55; ROLLBACK TO d; RELEASE d`,
	`ROLLBACK TO a; DELETE FROM $T WHERE n = 57; RELEASE a; COMMIT`,
	`INSERT INTO $T (id, name) VALUES (-1, 'k') ON CONFLICT (name) DO UPDATE SET n = 4 RETURNING id`,
	`CREATE VIEW $T_view AS SELECT name AS label, n FROM $T`,
	`INSERT INTO $T_view VALUES ('k', 3) ON CONFLICT (label) DO UPDATE SET n = excluded.n + 1 RETURNING *`,
}

func TestPostgresWrites(t *testing.T) {
	source := startPostgres(t)
	const lookup = "CREATE TABLE lookup (name text, n int); INSERT INTO lookup VALUES ('c', 1), ('e', 2), ('new', 3); SET TimeZone = 'UTC'"
	source.expect(lookup+`; CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
		CREATE FUNCTION lower_name() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.name = lower(NEW.name); RETURN CASE WHEN NEW.name = 'skip' THEN NULL ELSE NEW END; END$$`, "")
	source.params += ", connection_pool_size: 1"
	kinds := map[string]string{"federated": "enabled: false", "arrow": "", "cayenne": "engine: cayenne, mode: file", "sqlite": "engine: sqlite", "duckdb": "engine: duckdb"}
	text := "datasets:\n"
	for name, settings := range kinds {
		source.expect(itemsTable(name)+itemsTable("like_"+name), "")
		text += source.dataset(name, name, writable, "acceleration: {"+settings+"}")
	}
	p := startPod(t, text, nil)
	p.expect(lookup+"; SET pimento.results_cache = on", "")
	answer := func(on *pod, sql, table string) string {
		text, _, _ := strings.Cut(on.query(strings.ReplaceAll(sql, "$T", table)), ": dataset")
		if strings.HasPrefix(text, "ERROR") {
			return text[:len("ERROR 23505")]
		}
		return text
	}
	for name := range kinds {
		for _, sql := range writeScript {
			for _, sql := range []string{sql, "SELECT * FROM $T ORDER BY m, id"} {
				if got, want := answer(p, sql, name), answer(source.pod, sql, "like_"+name); got != want {
					t.Fatalf("%s: %s\ngot:\n%.900s\nwant:\n%.900s", name, sql, got, want)
				}
			}
		}
		tag, err := p.conn.CopyFrom(t.Context(), strings.NewReader("p\nskip\nq\n"), "COPY "+name+" (name) FROM STDIN")
		if err != nil || tag.RowsAffected() != 2 {
			t.Errorf("COPY gave %v, %v", tag, err)
		}
		p.expect("SELECT * FROM "+name+" ORDER BY id", source.query("SELECT * FROM "+name+" ORDER BY id"))
	}
	p.expect("SELECT max(refreshes), max(failures) FROM pimento_datasets", "1|0") // only the written rows were read again
}

func TestPostgresWritesAtTheEdges(t *testing.T) {
	source := startPostgres(t)
	source.expect(`CREATE TABLE counters (id int PRIMARY KEY, n int); INSERT INTO counters VALUES (1, 0);
		CREATE TABLE parted (id int, v text) PARTITION BY LIST (id); CREATE TABLE one PARTITION OF parted FOR VALUES IN (1); CREATE TABLE rest PARTITION OF parted DEFAULT;
		INSERT INTO parted VALUES (1, 'a'), (2, 'b'); CREATE VIEW seen AS TABLE parted;
		CREATE TABLE events (a int, b text, at date, PRIMARY KEY (a, b)); INSERT INTO events VALUES (1, 'x', '2020-01-01'), (1, 'y', '2020-01-02'), (2, 'x', '2020-01-03');
		CREATE TABLE late (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)`, "")
	source.expect("CREATE DATABASE other", "")
	(&pod{t: t, conn: server.Connect(t, source.cluster.URL("other")).PgConn()}).expect("CREATE TABLE far (id int)", "")
	p := startPod(t, "datasets:\n"+source.dataset("counters", "counters", writable, "acceleration: {}")+source.dataset("counters", "read_only")+
		source.dataset("parted", "parted", writable, "acceleration: {}")+source.dataset("seen", "seen", writable)+source.dataset("late", "late", writable)+
		source.dataset("other.public.far", "far", writable)+
		source.dataset("events", "events", writable, "time_column: at", "acceleration: {refresh_mode: append, on_conflict: {'(a, b)': upsert}}")+
		source.dataset("counters", "subset", writable, "acceleration: {refresh_sql: SELECT * FROM subset WHERE id > 1}"), nil)

	var waits []func() error
	for range 8 { // more than the pool has connections
		_, wait := p.inBackground(strings.Repeat("BEGIN; UPDATE counters SET n = n + 1; SELECT n FROM read_only; COMMIT;", 10))
		waits = append(waits, wait)
	}
	for _, wait := range waits {
		if err := wait(); err != nil {
			t.Error(err)
		}
	}
	p.expect("SELECT n FROM counters", "80")
	p.expect("UPDATE parted SET id = 3 WHERE v LIKE 'a' RETURNING id; INSERT INTO seen VALUES (4, 'c')", "3")
	p.expect("SELECT * FROM parted ORDER BY id", "2|b\n3|a\n4|c")
	source.expect("DELETE FROM events WHERE (a, b) = (1, 'x'); INSERT INTO events VALUES (3, 'z', '2020-01-04')", "")
	p.expect("UPDATE events SET at = '2020-02-01' WHERE b = 'y'; DELETE FROM events WHERE a = 2", "")
	p.expect("SELECT * FROM events ORDER BY a, b", "1|x|2020-01-01\n1|y|2020-02-01\n3|z|2020-01-04")

	p.expect("CREATE TABLE own (id int); CREATE ROLE reader; GRANT SELECT ON counters TO reader", "")
	for sql, want := range map[string]string{
		"DELETE FROM read_only":                 "42501",
		"SET ROLE reader; DELETE FROM counters": "42501",
		"TRUNCATE counters":                     "0A000",
		"TRUNCATE read_only":                    "42501",
		"SELECT FROM counters FOR UPDATE":       "0A000",
		"INSERT INTO counters VALUES (1) ON CONFLICT (id) DO UPDATE SET n = 1 RETURNING xmax = 0": "0A000",
		"INSERT INTO events VALUES (1, 'y') ON CONFLICT (a, b) DO UPDATE SET a = 9":               "0A000",
		"SET TRANSACTION READ ONLY; DELETE FROM counters":                                         "25006",
		"DELETE FROM seen":                                                            "0A000",
		"INSERT INTO late VALUES (1), (1)":                                            "23505",
		"DELETE FROM counters; INSERT INTO own VALUES (1)":                            "0A000",
		"INSERT INTO own VALUES (1); DELETE FROM counters":                            "0A000",
		"DELETE FROM counters; INSERT INTO far VALUES (1)":                            "0A000",
		"WITH d AS (DELETE FROM counters) INSERT INTO own VALUES (1)":                 "0A000",
		"WITH d AS (DELETE FROM counters) TABLE read_only":                            "0A000",
		"INSERT INTO counters VALUES (1) ON CONFLICT (id) DO UPDATE SET n = random()": "0A000",
	} {
		p.expectPart(sql, "ERROR "+want)
	}
	if got := p.datasetError("subset"); !strings.Contains(got, "refresh_sql") {
		t.Errorf("a dataset of some rows gave %q", got)
	}
	p.expect("BEGIN; DELETE FROM counters", "")
	source.expect("SELECT pg_terminate_backend(pid, 60000)"+pimentoBackends+" AND state = 'idle in transaction'", "t")
	p.expectPart("COMMIT", "ERROR 08007")
	p.expect("SELECT n, (SELECT count(*) FROM own) FROM counters", "80|0")
	source.expect("SELECT n, (SELECT count(*)"+pimentoBackends+" AND state LIKE '%in transaction%') FROM counters", "80|0")
}

func TestPostgresWritesMeetTheSourcesRules(t *testing.T) {
	source := startPostgres(t)
	source.expect(`CREATE TABLE people (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "Name" text UNIQUE);
		CREATE TABLE tree (id int PRIMARY KEY, parent int REFERENCES tree ON DELETE SET NULL); CREATE INDEX ON tree (parent);
		CREATE TABLE seats (id int PRIMARY KEY, seat int); INSERT INTO seats SELECT i, i FROM generate_series(1, 6000) i;
		CREATE TABLE keyed (id int PRIMARY KEY, name text UNIQUE); INSERT INTO keyed VALUES (1, 'a')`, "")
	p := startPod(t, "datasets:\n"+source.dataset("people", "people", writable)+source.dataset("tree", "tree", writable)+source.dataset("keyed", "keyed", writable, "acceleration: {}")+
		source.dataset("seats", "seats", writable, "acceleration: {engine: sqlite, indexes: {seat: unique}}")+
		"catalogs:\n  - {from: postgres, name: shop, access: read_write, include: [public.people], params: {"+source.params+"}}\n", nil)

	p.expectPart("INSERT INTO people VALUES (50, 'a')", "ERROR 428C9")
	p.expect("INSERT INTO people OVERRIDING SYSTEM VALUE VALUES (50, 'a') RETURNING id; INSERT INTO people OVERRIDING USER VALUE VALUES (60, 'b') RETURNING id", "50\n1")
	must(p.conn.CopyFrom(t.Context(), strings.NewReader("70\tc\n"), "COPY people FROM STDIN"))
	p.eventually(`UPDATE shop.public.people SET "Name" = 'd' WHERE id = 70 RETURNING *`, "70|d")
	p.expectPart("EXPLAIN DELETE FROM people WHERE id = 1", "FOR NO KEY UPDATE")

	p.expect("INSERT INTO tree SELECT i, nullif(i / 2, 0) FROM generate_series(9000, 1, -1) i", "")
	p.expect("WITH gone AS (DELETE FROM tree WHERE id > 2 RETURNING id) SELECT count(*), sum(id) FROM gone", "8998|40504497")
	p.expect("CREATE FUNCTION moves(i int) RETURNS int LANGUAGE sql AS 'UPDATE tree SET parent = NULL WHERE id = i RETURNING id'", "")
	p.expectPart("UPDATE tree SET parent = moves(id)", "ERROR 27000")

	p.expect("INSERT INTO keyed VALUES (2, 'a') ON CONFLICT (name) DO UPDATE SET id = excluded.id", "")
	p.expect("TABLE keyed", "2|a")
	p.expect("UPDATE seats SET seat = 6001 - seat", "")
	p.expect("SELECT count(*) FROM seats WHERE id + seat = 6001", "6000")

	// The source's lock table has no room for so many savepoints at once.
	p.expect("DO $$BEGIN FOR i IN 1..16000 LOOP BEGIN INSERT INTO tree VALUES (-i); EXCEPTION WHEN unique_violation THEN NULL; END; END LOOP; END$$", "")
}

func TestPostgresEnumsAndDomains(t *testing.T) {
	source := startPostgres(t)
	source.expect(`CREATE SCHEMA "My Types"; CREATE TYPE "My Types"."Size" AS ENUM ('small', 'large'); CREATE DOMAIN sized AS "My Types"."Size";
		CREATE TYPE taken AS ENUM ('b', 'a'); CREATE TABLE shirts (s sized, k taken, at int); INSERT INTO shirts VALUES ('large', 'a', 1), ('small', 'b', 1)`, "")
	p := startPod(t, "", nil)
	p.expect("CREATE TYPE taken AS ENUM ('a', 'b')", "")
	p.edit("datasets:\n" + source.dataset("shirts", "federated") +
		source.dataset("shirts", "copied", "time_column: at, time_format: unix_seconds", "acceleration: {engine: cayenne, mode: file, refresh_mode: append}") +
		"  - {from: 'localpod:federated', name: child}\n")
	p.eventually("SELECT count(*) FROM pimento_datasets WHERE state = 'Ready'", "3")
	p.expect("SELECT pg_typeof(s), pg_typeof(k), k FROM federated ORDER BY k", "sized|taken_1|b\nsized|taken_1|a")
	source.expect(`ALTER TYPE "My Types"."Size" ADD VALUE 'medium' BEFORE 'large'`, "")
	source.expect("INSERT INTO shirts VALUES ('medium', 'a', 2)", "")
	for _, table := range []string{"federated", "copied", "child"} {
		if table == "copied" {
			p.expect("REFRESH MATERIALIZED VIEW copied", "")
		}
		p.eventually(fmt.Sprintf("SELECT s FROM %s ORDER BY s", table), "small\nmedium\nlarge")
	}
	p.edit("")
	p.eventually("SELECT typname FROM pg_type WHERE typtype IN ('d', 'e') AND oid >= 16384", "taken")
}

func TestPostgresExample(t *testing.T) {
	source := startPostgres(t)
	source.expect(string(must(os.ReadFile("../../examples/postgres/shop.sql"))), "")
	t.Setenv("SHOP_URL", source.cluster.URL("postgres"))
	p := startExample(t, "postgres")
	p.expect("INSERT INTO orders (customer, total) VALUES (2, 1) RETURNING id", "4")
	p.expect("SELECT * FROM spending ORDER BY name", "North|19.75\nSouth|81.00")
}
