//go:build integration

package datasets

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

// postgresSource is a PostgreSQL server. Of its pod, only the connection is set.
type postgresSource struct {
	*pod
	cluster *peers.Cluster
	// params is what its datasets get, as the inside of a YAML mapping.
	params string
}

func startPostgres(t *testing.T) *postgresSource { return postgresOn(t, peers.StartOracle(t)) }

func postgresOn(t *testing.T, cluster *peers.Cluster) *postgresSource {
	return &postgresSource{pod: &pod{t: t, conn: server.Connect(t, cluster.URL("postgres")).PgConn()}, cluster: cluster,
		params: fmt.Sprintf("pg_host: 127.0.0.1, pg_port: %d, pg_sslmode: disable", cluster.Port)}
}

// dataset returns an entry of a pod's datasets.
func (s *postgresSource) dataset(table, name string, keys ...string) string {
	return fmt.Sprintf("  - {from: %q, name: %s, %s}\n", "postgres:"+table, name, strings.Join(append(keys, "params: {"+s.params+"}"), ", "))
}

func (p *pod) expectPart(sql, want string) {
	p.t.Helper()
	if got := p.query(sql); !strings.Contains(got, want) {
		p.t.Errorf("%s\ngot:\n%s\nwant in it: %s", sql, got, want)
	}
}

// inBackground runs a statement on a connection of its own, and returns a function that cancels it and one that waits for it.
func (p *pod) inBackground(sql string) (cancel, wait func() error) {
	conn, done := server.Connect(p.t, p.URL("postgres")).PgConn(), make(chan error, 1)
	go func() { done <- conn.Exec(context.Background(), sql).Close() }()
	return func() error { return conn.CancelRequest(p.t.Context()) }, func() error { return <-done }
}

const pimentoBackends = " FROM pg_stat_activity WHERE application_name = 'pimento'"

func TestPostgresRelations(t *testing.T) {
	source := startPostgres(t)
	source.expect(`CREATE SCHEMA "Odd.Schema";
		CREATE TABLE "Odd.Schema"."it's ""a"" \table" ("Select" int, gone int, "a""b; --" text NOT NULL, "É" int, PRIMARY KEY ("É", "Select"));
		ALTER TABLE "Odd.Schema"."it's ""a"" \table" DROP gone;
		INSERT INTO "Odd.Schema"."it's ""a"" \table" VALUES (1, 'x', 2), (3, 'y', 4);
		CREATE TABLE plain (id int PRIMARY KEY, v text NOT NULL); INSERT INTO plain VALUES (1, 'a'), (2, 'b');
		COMMENT ON TABLE plain IS 'It''s plain'; COMMENT ON COLUMN plain.v IS 'A value';
		CREATE VIEW seen AS TABLE plain; CREATE MATERIALIZED VIEW kept AS TABLE plain;
		CREATE TABLE parted (LIKE plain INCLUDING ALL) PARTITION BY RANGE (id);
		CREATE TABLE part PARTITION OF parted DEFAULT; INSERT INTO parted TABLE plain;
		CREATE TABLE parent (LIKE plain INCLUDING ALL); CREATE TABLE heir () INHERITS (parent);
		INSERT INTO parent TABLE plain; INSERT INTO heir TABLE plain;
		CREATE SEQUENCE counter; CREATE VIEW writes AS SELECT nextval('counter');
		CREATE EXTENSION postgres_fdw;`+fmt.Sprintf(`
		CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d', dbname 'postgres');`, source.cluster.Port)+`
		CREATE USER MAPPING FOR postgres SERVER self OPTIONS (user 'postgres');
		CREATE FOREIGN TABLE far (id int, v text) SERVER self OPTIONS (table_name 'plain')`, "")
	source.expect("CREATE DATABASE latin ENCODING LATIN9 LOCALE 'C' TEMPLATE template0", "")
	latin := &pod{t: t, conn: server.Connect(t, source.cluster.URL("latin")+"&client_encoding=UTF8").PgConn()}
	latin.expect("CREATE TABLE words AS SELECT unnest('{a,€,é}'::text[]) AS w", "")
	const accelerated = "acceleration: {engine: cayenne}"
	text, alike := "datasets:\n", []string{"plain", "seen", "kept", "parted", "far"}
	for _, name := range alike {
		text += source.dataset("public."+name, name) + source.dataset(name, name+"_copy", accelerated)
	}
	p := startPod(t, text+source.dataset(`postgres."Odd.Schema"."it's ""a"" \table"`, "odd", accelerated)+
		source.dataset(`"Odd.Schema"."it's ""a"" \table"`, "odd_federated")+source.dataset("parent", "parent", accelerated)+
		source.dataset("latin.public.words", "words")+source.dataset("writes", "writes")+source.dataset("absent", "absent"), nil)
	for _, name := range alike {
		p.expect("SELECT * FROM "+name+" WHERE id > 1 UNION ALL SELECT * FROM "+name+"_copy WHERE id > 1", "2|b\n2|b")
	}
	p.expect(`SELECT * FROM odd_federated WHERE "a""b; --" = 'y' AND "É" > 0`, "3|y|4")
	p.expect("SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'odd'::regclass", `PRIMARY KEY ("É", "Select")`)
	p.expect("SELECT count(*) FROM parent", "4")
	p.expect("SELECT obj_description('plain'::regclass, 'pg_class'), col_description('plain'::regclass, 2)", "It's plain|A value")
	p.expect("SELECT attnotnull FROM pg_attribute WHERE attrelid = 'plain_copy'::regclass AND attname = 'v'", "t")
	p.expectPart("EXPLAIN SELECT v FROM plain WHERE id IN (1, 2) AND v >= 'b'", `FROM "public"."plain" WHERE "id" IN (1, 2) AND "v" COLLATE "C" >= 'b'::text`)
	p.expect("SELECT w FROM words WHERE w > 'é'", "€")
	p.expect("SELECT w FROM words WHERE w IN ('é', '😀')", "é")
	p.expectPart("SELECT * FROM writes", "ERROR 25006")
	if !strings.Contains(p.Output(), `relation \"absent\" does not exist`) {
		t.Errorf("a missing table is not logged:\n%s", p.Output())
	}
}

func TestPostgresFailures(t *testing.T) {
	source := startPostgres(t)
	source.params += ", connection_pool_size: 1"
	// While the source's own connection holds the lock, a read of "held" stops after some blocks of rows.
	source.expect(`CREATE TABLE big AS SELECT i AS id, repeat('x', 50) AS pad FROM generate_series(1, 200000) i;
		CREATE VIEW held AS SELECT id FROM big WHERE CASE WHEN id = 100000 THEN pg_advisory_xact_lock_shared(1) IS NOT NULL ELSE true END;
		CREATE TABLE changing (a int, b int, c numeric(5,1), d int); INSERT INTO changing VALUES (1, 2, 3.5, 4)`, "")
	p := startPod(t, "datasets:\n"+source.dataset("big", "big")+source.dataset("held", "held")+source.dataset("changing", "changing")+
		source.dataset("held", "held_copy", "acceleration: {engine: cayenne, mode: file, refresh_retry_enabled: false}"), nil)

	// One connection serves a self-join, and a query beside an open cursor.
	p.expect("SELECT count(*) FROM big a JOIN big b ON a.id + 0 = b.id - 1 AND a.pad ~ 'x'", "199999")
	p.expect("BEGIN; DECLARE c CURSOR FOR SELECT id, length(pad) FROM big; FETCH c", "1|50")
	p.expect("SELECT a FROM changing", "1")
	p.expect("MOVE 199998 c; FETCH ALL c; COMMIT", "200000|50")
	p.expect("SELECT id FROM big LIMIT 1", "1")
	p.expect("SELECT a FROM changing", "1")
	source.eventually("SELECT count(*)"+pimentoBackends, "1")

	source.expect("SELECT pg_terminate_backend(pid, 60000)"+pimentoBackends, "t")
	p.expect("SELECT a FROM changing", "1")

	const stopped = pimentoBackends + " AND wait_event = 'advisory'"
	source.expect("SELECT pg_advisory_lock(1)", "")
	interrupt := func(sql, want string, how func(cancel func() error) error) {
		t.Helper()
		cancel, wait := p.inBackground(sql)
		source.eventually("SELECT count(*)"+stopped, "1")
		if err := how(cancel); err != nil {
			t.Fatal(err)
		} else if err := wait(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", sql, err, want)
		}
		source.eventually("SELECT count(*)"+stopped, "0")
	}
	terminate := func(func() error) error {
		return source.conn.Exec(t.Context(), "SELECT pg_terminate_backend(pid)"+stopped).Close()
	}
	interrupt("SELECT id FROM held", "57014", func(cancel func() error) error { return cancel() })
	interrupt("SELECT id FROM held", "08006", terminate)
	interrupt("REFRESH MATERIALIZED VIEW held_copy", "08006", terminate)
	p.expect("SELECT count(*) FROM held_copy", "200000")

	source.expect(`ALTER TABLE changing ALTER a TYPE bigint, ALTER b TYPE real, ALTER c TYPE numeric(6,2), DROP d;
		UPDATE changing SET b = 2.5, c = 3.55`, "")
	p.await("a changed type to be refused", func() bool { return strings.HasPrefix(p.query("SELECT b FROM changing"), "ERROR 42804") })
	p.expect("SELECT a FROM changing WHERE a = 1", "1")
	p.expectPart("SELECT c FROM changing", "ERROR 42804")
	p.expectPart("SELECT d FROM changing", "ERROR 42703")

	// A backend that is killed says nothing to its client, and takes the server with it.
	_, wait := p.inBackground("REFRESH MATERIALIZED VIEW held_copy")
	source.eventually("SELECT count(*)"+stopped, "1")
	pid, err := strconv.Atoi(source.query("SELECT pid" + stopped))
	if err != nil {
		t.Fatal(err)
	} else if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	} else if err := wait(); err == nil || !strings.Contains(err.Error(), "08006") {
		t.Errorf("a refresh from a killed source gave %v", err)
	}
	p.expect("SELECT count(*) FROM held_copy", "200000")
	p.eventually("SELECT a FROM changing", "1")
}
