//go:build integration

package cli

import (
	"fmt"
	"strings"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

func TestWithPostgres(t *testing.T) {
	cluster := peers.StartOracle(t, "wal_level=logical")
	url, shared := cluster.URL("postgres"), newUser(t)
	shared.sql("", url, "-q", "-c", `CREATE TYPE mood AS ENUM ('glad'); CREATE TABLE keyed (id int PRIMARY KEY, m mood, note text); CREATE TABLE keyless (a int);
		INSERT INTO keyed VALUES (1, 'glad', E'日本\n\tb\r'), (1000, NULL, ''); CREATE ROLE reader LOGIN; GRANT SELECT ON keyed TO reader`)

	t.Run("check changes nothing", func(t *testing.T) {
		u := shared.in(t)
		u.write("spicepod.yaml", strings.NewReplacer("PG", fmt.Sprintf("pg_host: 127.0.0.1, pg_port: %d, pg_db: postgres, pg_sslmode: disable", cluster.Port),
			"FOLLOW", "engine: cayenne, mode: file, refresh_mode: changes").Replace(`
catalogs:
  - {from: postgres, name: whole, params: {PG}}
  - {from: postgres, name: followed, params: {PG}, acceleration: {FOLLOW}}
datasets:
  - {from: 'postgres:keyed', name: keyed, params: {PG}, acceleration: {FOLLOW}}
  - {from: 'postgres:keyed', name: written, params: {PG}, access: read_write, replication: {enabled: true}, acceleration: {FOLLOW, write_mode: write_back}}
  - {from: 'postgres:keyless', name: keyless, params: {PG}, acceleration: {FOLLOW}}
  - {from: 'postgres:keyed', name: denied, params: {PG, pg_user: reader}, acceleration: {FOLLOW}}
  - {from: 'postgres:absent', name: absent, params: {PG}}
views:
  - {name: joined, acceleration: {}, sql: "SELECT a FROM whole.public.keyless, keyed WHERE m = 'glad'"}
`))
		out, _ := u.run(1, "check")
		wantVerdicts(t, out, "ok catalog whole 2 tables", "FAILED catalog followed 1 of 2 tables failed; the first is keyless", "ok dataset keyed 3 columns; its changes",
			"ok dataset written", "FAILED dataset keyless .*REPLICA IDENTITY FULL", "FAILED dataset denied .*REPLICATION", "FAILED dataset absent", "ok view joined")
		u.sql("made\n0\n", url, "--format", "csv", "-c", "SELECT (SELECT count(*) FROM pg_publication) + (SELECT count(*) FROM pg_replication_slots) AS made")
	})

	t.Run("tables are psql's", func(t *testing.T) {
		const query = `SELECT *, note AS "two
lines", 1.5 AS n FROM keyed ORDER BY id`
		t.Setenv("PGCLIENTENCODING", "UTF8")
		shared.in(t).sql(must(peers.Installation(t, 16).Program(t.Context(), "psql", "-X", url, "-c", query)), url, "-c", query)
	})

	t.Run("restores a dump", func(t *testing.T) {
		u := shared.in(t).at(server.Start(t).PGAddr)
		u.piping(must(peers.Installation(t, 16).Program(t.Context(), "pg_dump", "--no-privileges", url))).run(0, "sql")
		want, _ := u.run(0, "sql", url, "--format", "json", "-c", "TABLE keyed ORDER BY id")
		u.sql(want, "--format", "json", "-c", "TABLE keyed ORDER BY id")
	})
}
