//go:build integration

package dump

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

var (
	plain    = format{name: "plain"}
	custom   = format{"custom", []string{"--format=custom"}, []string{"--single-transaction"}}
	parallel = format{"directory", []string{"--format=directory", "--jobs=3"}, []string{"--jobs=3"}}
	inserts  = format{name: "inserts", dump: []string{"--column-inserts", "--rows-per-insert=50"}}
)

func TestRoundTrip(t *testing.T) {
	t.Parallel()
	for _, major := range []int{peers.Oracle, peers.SpeedPeer} {
		t.Run(fmt.Sprint(major), func(t *testing.T) {
			t.Parallel()
			c, origin, pimento := newClient(t, major), peers.StartOracle(t), server.Start(t)
			c.createRoles(origin, pimento)
			destination, formats := origin, []format{plain, custom, parallel}
			if major != peers.Oracle { // its dumps set a parameter that version 16 lacks
				destination = startCluster(c)
				c.createRoles(destination)
			} else {
				formats = append(formats, inserts)
			}
			source := c.newDatabase(origin)
			c.buildSchema(source)
			// PostgreSQL prints some definitions otherwise once it has restored them, so the first dump is of a restored database.
			first := c.newDatabase(destination)
			c.restore(plain, c.dumpAs(plain, source), first)
			want, wantInPimento := c.plainDump(first), c.plainDump(source)
			answers := c.probe(c.newDatabase(origin, "TEMPLATE", nameOf(t, source)))
			for _, f := range formats {
				t.Run(f.name, func(t *testing.T) {
					c := client{t, c.Postgres}
					middle, last := c.newDatabase(pimento), c.newDatabase(destination)
					c.restore(f, c.dumpAs(f, source), middle)
					c.wantSame("Pimento's dump", c.plainDump(middle), wantInPimento)
					c.restore(f, c.dumpAs(f, middle), last)
					c.wantSame("the last dump", c.plainDump(last), want)
					c.wantSame("the probe's output", c.probe(middle), answers)
				})
			}
		})
	}
}

func startCluster(c client) *peers.Cluster {
	cluster, err := c.Start("fsync=off")
	if err != nil {
		c.Fatal(err)
	}
	c.Cleanup(func() {
		if err := cluster.Close(); err != nil {
			c.Error(err)
		}
	})
	return cluster
}

func nameOf(t *testing.T, address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimPrefix(parsed.Path, "/")
}

// The schema is built by its own scripts here, and not from a dump.
func TestDumpsAsPostgreSQLDoes(t *testing.T) {
	t.Parallel()
	c, oracle, pimento := newClient(t, peers.Oracle), peers.StartOracle(t), server.Start(t)
	c.createRoles(oracle, pimento)
	for _, h := range []host{oracle, pimento} {
		c.psql(h.URL("postgres"), "-c", "CREATE DATABASE shop OWNER clerk CONNECTION LIMIT 20 TEMPLATE template0 LC_COLLATE 'C'",
			"-c", `COMMENT ON DATABASE shop IS 'All of it'; ALTER DATABASE shop SET work_mem = '8MB'; REVOKE TEMPORARY ON DATABASE shop FROM PUBLIC;
				ALTER ROLE clerk LOGIN VALID UNTIL '2100-01-01 00:00+00'; ALTER ROLE clerk IN DATABASE shop SET search_path = shop;
				GRANT auditor TO clerk WITH ADMIN OPTION; COMMENT ON ROLE auditor IS 'Reads'; ALTER ROLE auditor SET statement_timeout = '1min'`)
		c.buildSchema(h.URL("shop"))
	}
	want := c.plainDump(oracle.URL("shop"))
	dumpAll := func(h host) string {
		return incidental.ReplaceAllString(c.run("pg_dumpall", "--clean", "--if-exists", "--dbname", h.URL("postgres")), "")
	}
	c.wantSame("pg_dumpall's output", dumpAll(pimento), dumpAll(oracle))
	for _, flags := range [][]string{
		{"--data-only", "--disable-triggers", "--inserts", "--table-and-children=visit", "--table=note", "--load-via-partition-root"},
		{"--schema-only", "--schema=shop", "--exclude-table=*.offer", "--clean"},
	} {
		c.wantSame(fmt.Sprint("the dump with ", flags), c.plainDump(pimento.URL("shop"), flags...), c.plainDump(oracle.URL("shop"), flags...))
	}

	copied := nameOf(t, c.newDatabase(pimento, "TEMPLATE shop"))
	if err := pimento.Restart(); err != nil {
		t.Fatal(err)
	}
	c.wantSame("the dump of a copy, after a crash", c.plainDump(pimento.URL(copied)), want)

	archive := c.dumpAs(custom, oracle.URL("shop"))
	for _, h := range []host{oracle, pimento} {
		c.restore(format{restore: []string{"--clean", "--create"}}, archive, h.URL("postgres"))
	}
	c.wantSame("the dump after --clean --create", c.plainDump(pimento.URL("shop"), "--create"), c.plainDump(oracle.URL("shop"), "--create"))
	// pg_restore tries to drop the keys that partitions inherit, which PostgreSQL refuses too.
	cleaning := c.run("pg_restore", "--clean", "--if-exists", "--file=-", archive)
	c.wantSame("the errors under --clean", c.script(pimento.URL("shop"), cleaning), c.script(oracle.URL("shop"), cleaning))
	c.wantSame("the errors under --clean in an empty database", c.script(c.newDatabase(pimento), cleaning), c.script(c.newDatabase(oracle), cleaning))
	c.wantSame("the dump after --clean", c.plainDump(pimento.URL("shop")), c.plainDump(oracle.URL("shop")))

	c.wantSame("the probe's output in a copy", c.probe(pimento.URL(copied)), c.probe(oracle.URL("shop")))
}

func TestCleanInOneTransaction(t *testing.T) {
	t.Parallel()
	c, pimento := newClient(t, peers.Oracle), server.Start(t)
	c.createRoles(pimento)
	source, target := c.newDatabase(pimento), c.newDatabase(pimento)
	c.buildSchema(source)
	c.psql(source, "-c", "DROP TABLE review, visit, stock, stock_sent") // see TestDumpsAsPostgreSQLDoes
	f := format{dump: custom.dump, restore: []string{"--clean", "--if-exists", "--single-transaction"}}
	archive := c.dumpAs(f, source)
	c.restore(custom, archive, target)
	want := c.plainDump(target)
	if err := pimento.Restart(); err != nil {
		t.Fatal(err)
	}
	target = pimento.URL(nameOf(t, target))
	c.wantSame("the dump after a restart", c.plainDump(target), want)
	c.psql(target, "-c", "DELETE FROM note")
	c.restore(f, archive, target)
	c.wantSame("the dump", c.plainDump(target), want)
}

// pg_dumpall's script moves roles and databases in, and then out again.
func TestWholeCluster(t *testing.T) {
	t.Parallel()
	c, first, pimento, last := newClient(t, peers.Oracle), peers.StartOracle(t), server.Start(t), peers.StartOracle(t)
	c.psql(first.URL("postgres"), "-c", `
		CREATE ROLE readers;
		CREATE ROLE "Odd Name" LOGIN CREATEDB CONNECTION LIMIT 3 PASSWORD 'secret' IN ROLE readers, pg_read_all_data;
		ALTER ROLE "Odd Name" SET search_path = "$user", public`, "-c", `CREATE DATABASE app OWNER "Odd Name"`)
	c.psql(first.URL("app"), "-c", `
		CREATE TYPE mood AS ENUM ('low', 'fair', 'high');
		CREATE TABLE day (mood mood) PARTITION BY HASH (mood);
		CREATE TABLE day_0 PARTITION OF day FOR VALUES WITH (MODULUS 2, REMAINDER 0);
		CREATE TABLE day_1 PARTITION OF day FOR VALUES WITH (MODULUS 2, REMAINDER 1);
		INSERT INTO day SELECT unnest(enum_range(NULL::mood));
		CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION pg_trgm; CREATE EXTENSION pgcrypto; CREATE EXTENSION "uuid-ossp";
		GRANT ALL ON ALL FUNCTIONS IN SCHEMA public TO readers;
		GRANT USAGE ON TYPE citext TO readers`)
	dumpAll := func(h host, flags ...string) string {
		return c.run("pg_dumpall", append(flags, "--dbname", h.URL("postgres"))...)
	}
	globals := func(h host) string { return incidental.ReplaceAllString(dumpAll(h, "--globals-only"), "") }
	for _, step := range [][2]host{{first, pimento}, {pimento, last}} {
		from, to := step[0], step[1]
		c.psql(to.URL("postgres"), "-f", c.fileOf(strings.Replace(dumpAll(from), "CREATE ROLE postgres;", "", 1)))
		c.wantSame("the globals", globals(to), globals(first))
		// An enum hashes differently in each server, so its rows go through the parent.
		c.wantSame("the rows", c.psql(to.URL("app"), "-c", "SELECT mood FROM day ORDER BY 1"), "low\nfair\nhigh\n")
	}
}

// An application's own role, which is no superuser, restores a dump and dumps it again.
func TestOrdinaryOwner(t *testing.T) {
	t.Parallel()
	c, oracle, pimento := newClient(t, peers.Oracle), peers.StartOracle(t), server.Start(t)
	c.createRoles(oracle, pimento)
	source := c.newDatabase(oracle)
	c.buildSchema(source)
	f := format{dump: []string{"--format=custom", "--quote-all-identifiers"}, restore: []string{"--role=clerk", "--no-owner", "--no-privileges"}}
	archive := c.dumpAs(f, source)
	dumpIn := func(h host) string {
		url := c.newDatabase(h, "OWNER clerk")
		c.restore(f, archive, url)
		return c.plainDump(url, "--role=clerk")
	}
	c.wantSame("the dump", dumpIn(pimento), dumpIn(oracle))
}

func TestLayoutSurvivesADump(t *testing.T) {
	t.Parallel()
	c, oracle, pimento := newClient(t, peers.Oracle), peers.StartOracle(t), server.Start(t)
	source := c.newDatabase(pimento)
	c.psql(source, "-c", `
		CREATE TABLE event (id int PRIMARY KEY, at timestamptz, "Kind" text) PARTITION BY (bucket(4, id)) CLUSTER BY ("Kind", at);
		CREATE TABLE daily (at timestamp) PARTITION BY (date_trunc('day', at));
		COMMENT ON TABLE event IS 'What happened';
		INSERT INTO event SELECT g, '2024-01-01', 'k' FROM generate_series(1, 100) g`)
	const comments = "SELECT objoid::regclass, description FROM pg_description WHERE objoid IN ('event'::regclass, 'daily'::regclass)"
	for _, f := range []format{plain, custom, parallel} {
		path, again, left := c.dumpAs(f, source), c.newDatabase(pimento), c.newDatabase(oracle)
		for _, url := range []string{again, left} {
			c.restore(f, path, url)
			c.wantSame("the comments and the rows", c.psql(url, "-c", comments, "-c", "SELECT count(*) FROM event"), "event|What happened\n100\n")
		}
		if plan := c.psql(again, "-c", "EXPLAIN SELECT * FROM event WHERE id = 7"); !strings.Contains(plan, "Partitions: read=1 skipped=3") {
			t.Errorf("%s: the table is not partitioned:\n%s", f.name, plan)
		}
		if dump := c.plainDump(again); !strings.Contains(dump, `CLUSTER BY ("Kind", at)`) || !strings.Contains(dump, "date_trunc") {
			t.Errorf("%s: the layout is lost:\n%s", f.name, dump)
		}
	}
}
