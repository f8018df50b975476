\set VERBOSITY default
\set QUIET off
CREATE TABLE t (a int PRIMARY KEY);
COMMIT;
ROLLBACK;
COMMIT AND CHAIN;
SAVEPOINT s;
BEGIN;
BEGIN;
INSERT INTO t VALUES (1);
SELECT * FROM t;
ABORT;
START TRANSACTION;
INSERT INTO t VALUES (2);
END;
-- A failed block takes nothing but its end, and COMMIT rolls it back.
BEGIN;
INSERT INTO t VALUES (3);
INSERT INTO t VALUES (2);
SELECT 1;
SHOW search_path;
BEGIN;
SELECT $1 \bind 1 \g
COMMIT;
BEGIN;
SELEC 1;
SELECT 1;
ROLLBACK;
SELECT * FROM t;
-- The clock of a transaction stands still.
BEGIN;
CREATE TABLE started AS SELECT now() AS at;
SELECT at = now() AS same, statement_timestamp() > at AS later FROM started;
ROLLBACK;
