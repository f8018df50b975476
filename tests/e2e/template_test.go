package e2e

import (
	"testing"

	"pimento/tests/server"
)

func TestCopyOfADatabaseStandsAlone(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t)
	admin := pimento.URL("postgres")
	wantOutput(t, admin, "CREATE ROLE reader; CREATE DATABASE model LOCALE 'C';", "")
	wantOutput(t, pimento.URL("model"), `
		CREATE TYPE mood AS ENUM ('sad', 'ok');
		CREATE TABLE parent (id serial PRIMARY KEY, gone int, m mood DEFAULT 'ok') PARTITION BY (bucket(3, id));
		CREATE TABLE child (parent int REFERENCES parent);
		INSERT INTO parent (gone) SELECT generate_series(1, 100000);
		ALTER TABLE parent DROP gone, ADD self regclass DEFAULT 'parent', ADD late int DEFAULT 7;
		DELETE FROM parent WHERE id % 2 = 0;
		CREATE VIEW names AS SELECT '{parent,NULL,child}'::regclass[] AS tables, count(*) FROM parent WHERE m = 'ok';
		CREATE MATERIALIZED VIEW kept AS SELECT count FROM names;
		GRANT SELECT ON parent TO reader;
		CREATE TEMPORARY TABLE scratch AS SELECT 1;
		CREATE DATABASE copied TEMPLATE model;
		INSERT INTO parent DEFAULT VALUES;`, "")
	wantOutput(t, admin, "DROP DATABASE model; SELECT datcollate FROM pg_database WHERE datname = 'copied';", "datcollate C (1 row)")
	pimento.Kill()
	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("copied"), `
		INSERT INTO parent DEFAULT VALUES RETURNING *;
		INSERT INTO parent VALUES (1);
		INSERT INTO child VALUES (2);
		SELECT * FROM parent WHERE id = 1;
		SELECT * FROM names, kept;
		SELECT has_table_privilege('reader', 'parent', 'SELECT'), (SELECT count(*) FROM pg_class WHERE relname = 'scratch');
		DROP TYPE mood;`, `
		id|m|self|late 100001|ok|parent|7 (1 row)
		ERROR: 23505
		ERROR: 23503
		id|m|self|late 1|ok|parent|7 (1 row)
		tables|count|count {parent,NULL,child}|50001|50000 (1 row)
		has_table_privilege|count t|0 (1 row)
		ERROR: 2BP01`)
}

func TestNewDatabasesStartAsTemplate1(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t)
	wantOutput(t, pimento.URL("template1"), "CREATE TABLE seed AS SELECT 1 AS a;", "")
	wantOutput(t, pimento.URL("postgres"), `
		CREATE DATABASE seeded;
		CREATE DATABASE bare TEMPLATE template0 LOCALE 'en_US.UTF-8';
		TABLE seeded.public.seed;
		TABLE bare.public.seed;
		SELECT datcollate, datctype FROM pg_database WHERE datname = 'bare';`,
		"NOTICE: 00000 a 1 (1 row) ERROR: 42P01 datcollate|datctype en_US.UTF-8|en_US.UTF-8 (1 row)")
}

func TestTemplateInUseIsRefused(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t)
	admin := pimento.URL("postgres")
	wantOutput(t, admin, "CREATE DATABASE busy;", "")
	visitor := server.Connect(t, pimento.URL("busy"))
	wantOutput(t, admin, "CREATE DATABASE copied TEMPLATE busy; DROP DATABASE busy (FORCE);", "ERROR: 55006")
	if visitor.Ping(t.Context()) == nil {
		t.Error("a session outlived its database")
	}
}
