\set VERBOSITY terse
SET application_name = 'watcher';
SELECT state, query, application_name, usename, datname = current_database(), backend_type, wait_event,
       backend_start <= xact_start AND xact_start <= query_start
FROM pg_stat_activity WHERE pid = pg_backend_pid();
SELECT current_query(), pg_is_in_recovery(), pg_postmaster_start_time() < now(), pg_blocking_pids(pg_backend_pid());
SELECT pg_cancel_backend(0), pg_terminate_backend(-5, 10);
SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60);
CREATE TABLE t (a int);
BEGIN;
SELECT txid_current_if_assigned(), pg_current_xact_id_if_assigned();
LOCK t IN SHARE MODE;
INSERT INTO t VALUES (1);
SELECT txid_current_if_assigned() = txid_current(), pg_current_xact_id()::text = txid_current()::text;
SELECT pg_advisory_xact_lock(4294967298), pg_advisory_xact_lock_shared(3, -1);
SELECT locktype, relation::regclass, classid, objid, objsubid, mode, granted FROM pg_locks
WHERE pid = pg_backend_pid() AND (relation IS NULL OR relation = 't'::regclass) ORDER BY locktype, mode;
COMMIT;
SELECT pg_my_temp_schema();
CREATE TEMP TABLE u (id serial PRIMARY KEY);
CREATE UNLOGGED TABLE v (id serial PRIMARY KEY);
SELECT pg_is_other_temp_schema(pg_my_temp_schema()), relname, relpersistence, relnamespace = pg_my_temp_schema()
FROM pg_class WHERE relname ~ '^[uv](_|$)' AND relname !~ '^user' AND (relpersistence = 'u' OR relnamespace = pg_my_temp_schema()) ORDER BY 2;

LISTEN a;
BEGIN;
LISTEN b;
SAVEPOINT s;
UNLISTEN *;
ROLLBACK TO s;
SELECT pg_listening_channels();
COMMIT;
SELECT pg_listening_channels();
UNLISTEN a;
SELECT * FROM pg_listening_channels();
SELECT pg_notify('', 'x');
SELECT pg_notify(repeat('c', 64), 'x');
SELECT pg_notify('unheard', repeat('p', 8000));
SELECT pg_notify('unheard', NULL), pg_notification_queue_usage() < 1;
DISCARD ALL;
SELECT count(*) FROM pg_listening_channels();

BEGIN;
SET TRANSACTION SNAPSHOT '00000001-00000001-1';
ROLLBACK;
BEGIN ISOLATION LEVEL REPEATABLE READ;
SET TRANSACTION SNAPSHOT 'nonsense';
ROLLBACK;
BEGIN ISOLATION LEVEL REPEATABLE READ;
SET TRANSACTION SNAPSHOT '0FFFFFFF-00000001-1';
ROLLBACK;
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT 1;
SET TRANSACTION SNAPSHOT '00000001-00000001-1';
ROLLBACK;
