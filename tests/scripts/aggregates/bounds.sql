-- Extremes and counts that statistics know, and those that they no longer do.
CREATE TABLE t (id int, day date, at timestamp, n smallint, nothing bigint, f float8, s text);
SELECT count(*), count(n), min(id), max(day) FROM t;
INSERT INTO t SELECT g, '2024-01-01'::date + g, '2024-01-01'::timestamp + g * interval '1 min', nullif(g % 5, 0), NULL, g, 's' || g FROM generate_series(1, 5000) g;
SELECT count(*), count(n), min(n), max(n), min(id), max(id), min(day), max(at), count(nothing), max(nothing) FROM t;
SELECT min(f), max(s), min(id) FROM t;
ALTER TABLE t ADD COLUMN extra int DEFAULT 7, ADD COLUMN absent int;
SELECT min(extra), max(extra), count(extra), count(absent), min(absent) FROM t;
BEGIN;
INSERT INTO t (id, day, extra) VALUES (-3, 'infinity', NULL);
SELECT count(*), count(extra), min(id), max(day) FROM t;
ROLLBACK;
SELECT count(*), min(id), max(day) FROM t;
ALTER TABLE t ALTER n TYPE bigint;
SELECT min(n), max(n) + 9000000000 FROM t;
UPDATE t SET id = 2500 WHERE id = 5000;
SELECT count(*), min(id), max(id) FROM t;
DELETE FROM t WHERE id < 10;
SELECT count(*), count(n), min(id), min(day) FROM t;
