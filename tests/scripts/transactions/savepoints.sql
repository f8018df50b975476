\set VERBOSITY terse
\set QUIET off
CREATE TABLE t (k int PRIMARY KEY, v text);
SAVEPOINT a;
SELECT 1 \; SAVEPOINT a;

BEGIN;
INSERT INTO t VALUES (1, 'kept');
SAVEPOINT a;
INSERT INTO t VALUES (2, 'undone');
UPDATE t SET v = 'undone';
ROLLBACK TO a;
TABLE t;
-- A savepoint outlives a rollback to it, and an error keeps what came before it.
INSERT INTO t VALUES (2, 'again'), (1, 'twice');
TABLE t;
SAVEPOINT b;
RELEASE a;
ROLLBACK TO missing;
ROLLBACK TO SAVEPOINT a;
INSERT INTO t VALUES (2, 'kept');
-- The latest of a name hides the others until it is released.
SAVEPOINT a;
DELETE FROM t WHERE k = 1;
SAVEPOINT b;
DELETE FROM t;
ROLLBACK TO a;
SELECT count(*) FROM t;
ROLLBACK TO b;
ROLLBACK TO a;
RELEASE a;
SELECT count(*) FROM t;
ROLLBACK TO a;
INSERT INTO t VALUES (3, 'kept');
RELEASE SAVEPOINT a;
COMMIT;
SELECT * FROM t ORDER BY k;

-- COMMIT of a failed block rolls all of it back.
BEGIN;
DELETE FROM t;
SAVEPOINT a;
SELECT 1 / 0;
COMMIT;
BEGIN;
SELECT 1 / 0;
ROLLBACK TO a;
ROLLBACK;

-- Definitions, and writes large enough for files.
BEGIN;
SAVEPOINT a;
CREATE TABLE u (k int PRIMARY KEY);
INSERT INTO u SELECT generate_series(1, 30000);
SAVEPOINT b;
DROP TABLE t;
TRUNCATE u;
ROLLBACK TO b;
SELECT count(*) FROM u;
INSERT INTO u VALUES (30000);
ROLLBACK TO a;
TABLE u;
ROLLBACK TO a;
INSERT INTO t SELECT i, 'bulk' FROM generate_series(10, 30000) i;
ROLLBACK TO a;
INSERT INTO t SELECT i, 'bulk' FROM generate_series(20000, 40000) i;
COMMIT;
SELECT count(*), min(k), max(k) FROM t WHERE v = 'bulk';

-- Settings.
BEGIN;
SET application_name = 'outer';
SAVEPOINT a;
SET application_name = 'inner';
SET LOCAL lock_timeout = '5s';
ROLLBACK TO a;
SELECT current_setting('application_name'), current_setting('lock_timeout');
SET LOCAL lock_timeout = '6s';
SET TRANSACTION READ ONLY;
RELEASE a;
SELECT current_setting('lock_timeout'), current_setting('transaction_read_only');
COMMIT;
SELECT current_setting('application_name'), current_setting('lock_timeout');
BEGIN READ ONLY;
SAVEPOINT a;
SET TRANSACTION READ WRITE;
ROLLBACK TO a;
SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
ROLLBACK TO a;
SET TRANSACTION DEFERRABLE;
ROLLBACK TO a \bind \g
RELEASE a;
SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
SAVEPOINT b;
COMMIT AND CHAIN;
ROLLBACK TO b;
ROLLBACK;
