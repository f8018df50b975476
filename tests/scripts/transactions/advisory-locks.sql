\set VERBOSITY terse
SELECT pg_advisory_lock(1), pg_try_advisory_lock(1), pg_advisory_lock_shared(1), pg_try_advisory_lock_shared(0, 1);
SELECT pg_advisory_unlock(1), pg_advisory_unlock(1), pg_advisory_unlock(1);
SELECT pg_advisory_unlock(0, 1), pg_advisory_unlock_shared(0, 1), pg_advisory_unlock_shared(0, 1);
SELECT pg_advisory_lock(NULL), pg_try_advisory_lock(1, NULL);
SELECT pg_advisory_unlock_all();
SELECT pg_advisory_unlock_shared(1);
-- A rollback keeps a session's lock, and only the end of a transaction releases its own.
BEGIN;
SELECT pg_advisory_lock(2), pg_advisory_xact_lock(3), pg_advisory_xact_lock_shared(3, 3);
SELECT pg_try_advisory_xact_lock(2), pg_try_advisory_xact_lock_shared(4), pg_advisory_unlock(3);
ROLLBACK;
SELECT pg_advisory_unlock(2), pg_advisory_unlock(2);
SELECT count(*) FROM generate_series(1, 5000) i WHERE pg_try_advisory_lock(i);
DISCARD ALL;
SELECT pg_advisory_unlock(5000);
