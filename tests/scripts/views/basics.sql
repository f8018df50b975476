CREATE TABLE t (id int PRIMARY KEY, name text, amount numeric(8,2), spare int);
INSERT INTO t VALUES (1, 'one', 1.5, 0), (2, 'two', NULL, 0), (3, NULL, 30, 0);
CREATE VIEW v AS SELECT id, name, amount * 2 AS twice FROM t WHERE id > 1;
SELECT * FROM v ORDER BY id;
SELECT x.a, x.twice FROM v AS x(a) ORDER BY 1;
SELECT public.v.id FROM public.v ORDER BY 1;
CREATE VIEW named (a, b) AS SELECT id, name, amount FROM t;
SELECT * FROM named ORDER BY a;
CREATE VIEW over AS SELECT v.id, named.b, count(*) AS n FROM v JOIN named ON a = id GROUP BY 1, 2;
SELECT * FROM over ORDER BY id;
SELECT id, (SELECT twice FROM v WHERE v.id = t.id) FROM t ORDER BY id;
SELECT a.id, b.id FROM v a, v b ORDER BY 1, 2;

-- A view sees nothing of the statement that reads it.
WITH t AS (SELECT 9 AS id, 'x' AS name, 1 AS amount) SELECT id FROM v ORDER BY id;

-- A star is expanded once.
CREATE VIEW everything AS SELECT * FROM named;
CREATE OR REPLACE VIEW named (a, b) AS SELECT id, upper(name), amount, 'new' AS extra FROM t;
SELECT * FROM everything ORDER BY a;
SELECT * FROM named ORDER BY a;

CREATE OR REPLACE VIEW named (a, b) AS SELECT id, name FROM t;
CREATE OR REPLACE VIEW named (a, c) AS SELECT id, name, amount, 'new' AS extra FROM t;
CREATE OR REPLACE VIEW named (a, b) AS SELECT id::bigint, name, amount, 'new' AS extra FROM t;
CREATE OR REPLACE VIEW t AS SELECT 1;
CREATE VIEW v AS SELECT 1;
CREATE VIEW bad (a, b) AS SELECT 1;
CREATE VIEW bad AS SELECT 1 AS a, 2 AS a;
CREATE VIEW bad AS SELECT missing FROM t;
CREATE VIEW bad AS SELECT $1;
CREATE VIEW bad AS SELECT 1 INTO x;
CREATE VIEW bad AS WITH d AS (DELETE FROM t RETURNING id) SELECT * FROM d;
CREATE UNLOGGED VIEW bad AS SELECT 1;
CREATE VIEW bad WITH (fillfactor = 10) AS SELECT 1;
CREATE VIEW bad WITH (security_barrier = maybe) AS SELECT 1;
CREATE VIEW bad WITH (check_option = always) AS SELECT * FROM t;
CREATE VIEW bad AS SELECT count(*) FROM t WITH CHECK OPTION;

-- Literals keep the values that they had.
SET DateStyle = 'ISO, DMY';
SET TimeZone = 'Asia/Tokyo';
CREATE VIEW dates AS SELECT date '01/02/2020' AS d, '2020-01-01 09:00'::timestamptz AS at;
RESET DateStyle;
SET TimeZone = 'UTC';
SELECT * FROM dates;

-- Names keep the meanings that they had.
CREATE SCHEMA other;
CREATE TABLE other.t (id int, name text, amount numeric);
SET search_path = other, public;
SELECT id FROM v ORDER BY id;
RESET search_path;
ALTER TABLE t RENAME COLUMN id TO key;
ALTER TABLE t RENAME COLUMN spare TO id;
ALTER TABLE t RENAME TO renamed;
ALTER TABLE renamed SET SCHEMA other;
SELECT * FROM v ORDER BY id;
ALTER TABLE other.renamed DROP COLUMN id;
SELECT * FROM over ORDER BY id;

-- Columns that come and go leave joins and aliases as they were.
CREATE TABLE l (gone int, k int, a int);
CREATE TABLE r (k int, b int);
INSERT INTO l VALUES (0, 1, 10), (0, 2, 20);
INSERT INTO r VALUES (1, 100), (3, 300);
CREATE VIEW joined AS SELECT k, a, b FROM l NATURAL FULL JOIN r;
CREATE VIEW aliased AS SELECT y, z FROM l AS l(x, y, z);
ALTER TABLE r ADD COLUMN a int DEFAULT 7;
ALTER TABLE l DROP COLUMN gone;
SELECT * FROM joined ORDER BY k;
SELECT * FROM aliased ORDER BY y;

ALTER VIEW v RENAME TO w;
ALTER VIEW w RENAME COLUMN twice TO doubled;
ALTER TABLE w RENAME COLUMN name TO label;
ALTER VIEW w SET SCHEMA other;
SELECT * FROM other.w ORDER BY id;
SELECT * FROM over ORDER BY id;
ALTER VIEW l RENAME TO m;
ALTER VIEW IF EXISTS missing RENAME TO m;
ALTER VIEW joined SET (security_barrier, security_invoker = off);
ALTER VIEW joined SET (check_option = local);
ALTER TABLE joined RESET (security_barrier);

-- What is only for tables.
TRUNCATE joined;
CREATE INDEX ON joined (k);
ALTER TABLE joined ADD COLUMN c int;
ALTER TABLE joined ALTER COLUMN k SET NOT NULL;
ALTER TABLE joined ADD CHECK (k > 0);
CREATE TABLE child (k int REFERENCES joined (k));
COPY joined TO STDOUT;
REINDEX TABLE joined;
VACUUM joined;
DROP TABLE joined;
DROP INDEX joined;
DROP SEQUENCE joined;
DROP VIEW l;
DROP VIEW missing;
DROP VIEW IF EXISTS missing;
CREATE TABLE copied (LIKE joined);
SELECT * FROM copied;

BEGIN;
LOCK TABLE joined;
SELECT * FROM aliased ORDER BY y FOR UPDATE;
CREATE VIEW undone AS SELECT 1;
ROLLBACK;
SELECT * FROM undone;
SELECT * FROM over FOR UPDATE;

-- A barrier keeps the reader's conditions from the rows that the view hides.
CREATE TABLE secrets (visible boolean, value text);
INSERT INTO secrets VALUES (false, 'hidden'), (true, '1');
CREATE VIEW safe WITH (security_barrier) AS SELECT value FROM secrets WHERE (SELECT visible);
SELECT * FROM safe WHERE value::int = 1;
UPDATE safe SET value = '2' WHERE value::int = 1;
DELETE FROM safe WHERE value::int = 2;

CREATE VIEW first AS SELECT 1 AS a;
CREATE VIEW second AS SELECT a FROM first;
CREATE OR REPLACE VIEW first AS SELECT a FROM second;
SELECT * FROM first;
DELETE FROM first;
DROP VIEW first CASCADE;

CREATE TEMP TABLE scratch (a int);
CREATE VIEW on_scratch AS SELECT * FROM scratch;
CREATE VIEW public.on_scratch AS SELECT * FROM scratch;
CREATE TEMP VIEW on_lasting AS SELECT * FROM l;
DISCARD TEMP;
DROP TABLE l;
