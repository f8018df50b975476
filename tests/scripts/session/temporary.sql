\set VERBOSITY terse
CREATE TABLE t (a int PRIMARY KEY);
INSERT INTO t VALUES (1);
SELECT * FROM pg_temp.t;
-- A temporary table hides a permanent one, unless search_path puts it last.
CREATE TEMP TABLE t (id serial PRIMARY KEY, b text, parent int REFERENCES t);
INSERT INTO t (b) VALUES ('x'), ('y');
INSERT INTO t VALUES (1, 'again');
SELECT * FROM t ORDER BY 1;
SELECT * FROM public.t;
SELECT 't'::regclass, 'public.t'::regclass, 'pg_temp.t'::regclass;
SET search_path = public, pg_temp;
SELECT * FROM t;
SET search_path = pg_temp, public;
CREATE TABLE implied (a int);
RESET search_path;
SELECT count(*) FROM pg_temp.implied;
CREATE INDEX ON t (b);
ALTER TABLE t ADD c int DEFAULT 7;
UPDATE t SET c = 8 WHERE b = 'y';
SELECT b, c INTO TEMP copied FROM t;
CREATE LOCAL TEMPORARY TABLE kept ON COMMIT PRESERVE ROWS AS SELECT * FROM copied;
SELECT * FROM kept ORDER BY 1;
CREATE TEMP TABLE large AS SELECT g, g::text AS s FROM generate_series(1, 200000) g;
DELETE FROM large WHERE g % 2 = 0;
ALTER TABLE large ALTER g TYPE bigint;
VACUUM FULL large;
SELECT count(*), sum(g) FROM large;

-- ON COMMIT
CREATE TEMP TABLE emptied (a int) ON COMMIT DELETE ROWS;
INSERT INTO emptied VALUES (1);
SELECT count(*) FROM emptied;
BEGIN;
INSERT INTO emptied VALUES (1), (2);
CREATE TEMP TABLE dropped (id serial) ON COMMIT DROP;
INSERT INTO dropped DEFAULT VALUES;
SELECT count(*) FROM emptied, dropped;
COMMIT;
SELECT count(*) FROM emptied;
SELECT to_regclass('dropped'), to_regclass('dropped_id_seq');
CREATE TABLE wrong (a int) ON COMMIT DROP;

-- Savepoints, and read-only transactions
CREATE TEMP SEQUENCE s;
BEGIN;
INSERT INTO kept VALUES ('z', 1);
SAVEPOINT p;
INSERT INTO public.t VALUES (2);
DELETE FROM kept;
ROLLBACK TO p;
COMMIT;
SELECT (SELECT count(*) FROM kept), (SELECT count(*) FROM public.t);
BEGIN READ ONLY;
INSERT INTO kept VALUES ('r', nextval('s'));
DELETE FROM kept WHERE b < 'r';
SELECT b FROM kept WHERE c = 1 ORDER BY b FOR UPDATE;
CREATE TEMP TABLE refused (a int);
ROLLBACK;

-- What cannot be mixed
CREATE TEMP TABLE public.wrong (a int);
CREATE UNLOGGED TABLE pg_temp.wrong (a int);
CREATE TABLE wrong (a int REFERENCES t);
CREATE TEMP TABLE wrong (a int REFERENCES public.t);
ALTER TABLE kept SET SCHEMA public;
ALTER TABLE public.t SET SCHEMA pg_temp;
ALTER TABLE kept SET UNLOGGED;

CREATE UNLOGGED TABLE u (id serial PRIMARY KEY, a int REFERENCES public.t);
CREATE UNLOGGED SEQUENCE us;
ALTER SEQUENCE us SET LOGGED;
CREATE TABLE child (u int REFERENCES u);
ALTER TABLE u SET LOGGED;
CREATE TABLE child (u int REFERENCES u);
ALTER TABLE u SET UNLOGGED;

BEGIN;
DISCARD TEMP;
SELECT * FROM t;
ROLLBACK;
SELECT count(*) FROM kept;
DISCARD TEMP;
SELECT to_regclass('kept'), to_regclass('s');
CREATE TEMP TABLE kept (a int);
DISCARD ALL;
SELECT * FROM kept;
