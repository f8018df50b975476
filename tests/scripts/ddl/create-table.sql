\set VERBOSITY default
\set QUIET off
CREATE TABLE t (id int PRIMARY KEY, name varchar(5) NOT NULL DEFAULT 'none', price numeric(6,2) NULL DEFAULT 1.5 * 2, day date DEFAULT '2020-02-29');
CREATE TABLE t (a int);
CREATE TABLE IF NOT EXISTS t (a int);
CREATE TABLE t_pkey (a int);
INSERT INTO t (id) VALUES (1);
SELECT * FROM t;
SELECT * FROM t_pkey;
CREATE TABLE empty ();
INSERT INTO empty DEFAULT VALUES;
SELECT count(*) FROM empty;
-- Faults in columns.
CREATE TABLE bad (a int, a text);
CREATE TABLE bad (a nosuchtype);
CREATE TABLE bad (ctid int);
CREATE TABLE bad (a void);
CREATE TABLE bad (a SETOF int);
CREATE TABLE bad (a int NULL NOT NULL);
CREATE TABLE bad (a int DEFAULT 1 DEFAULT 2);
CREATE TABLE bad (a int DEFAULT 'x');
CREATE TABLE bad (a int DEFAULT true);
CREATE TABLE bad (a int, b int DEFAULT a);
CREATE TABLE bad (a int DEFAULT (SELECT 1));
-- Faults in keys.
CREATE TABLE bad (a int PRIMARY KEY, b int PRIMARY KEY);
CREATE TABLE bad (a int, PRIMARY KEY (b));
CREATE TABLE bad (a int, PRIMARY KEY (a, a));
CREATE TABLE bad (a int CONSTRAINT t PRIMARY KEY);
CREATE TABLE bad (a int CONSTRAINT bad PRIMARY KEY);
-- Options.
CREATE TABLE hinted (a int PRIMARY KEY WITH (fillfactor = 90) NOT DEFERRABLE) WITH (fillfactor = 100, oids = false);
CREATE TABLE bad (a int) WITH (fillfactor = 5);
CREATE TABLE bad (a int) WITH (fillfactor = 'x');
CREATE TABLE bad (a int) WITH (oids = true);
CREATE TABLE bad (a int) ON COMMIT DROP;
-- Places.
CREATE TABLE nowhere.bad (a int);
CREATE TABLE pg_catalog.bad (a int);
SELECT * FROM bad;
-- LIKE copies NOT NULL but no default or key.
CREATE TABLE copied (first int, LIKE t);
INSERT INTO copied (id) VALUES (1);
INSERT INTO copied (id, name) VALUES (1, 'a'), (1, 'b');
SELECT * FROM copied ORDER BY name;
CREATE TABLE bad (LIKE nothing);
