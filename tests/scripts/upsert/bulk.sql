-- Scattered keys over files and buffers, across batches and look-ups.
\set VERBOSITY default
\set QUIET off
CREATE TABLE t (k int, s text, n bigint, PRIMARY KEY (s, k));
INSERT INTO t SELECT g, 'key number ' || g % 100, 1 FROM generate_series(1, 100000) g;
CHECKPOINT;
DELETE FROM t WHERE k % 10 = 0;
INSERT INTO t VALUES (10, 'key number 10', 1000);
INSERT INTO t SELECT k, 'key number ' || k % 100, k FROM (SELECT g * 7919 % 150001 FROM generate_series(1, 150000) g) x (k)
  ON CONFLICT (k, s) DO UPDATE SET n = t.n + excluded.n WHERE t.k % 3 > 0;
SELECT count(*), sum(n), sum(n * k % 1000) FROM t;
INSERT INTO t SELECT k, 'key number ' || k % 100, g FROM (SELECT g, 149000 + g % 5000 FROM generate_series(1, 140000) g) x (g, k) ON CONFLICT DO NOTHING;
SELECT count(*), sum(n), sum(n * k % 1000) FROM t;
INSERT INTO t SELECT g % 139999, 'key number ' || g % 139999 % 100, 0 FROM generate_series(1, 140000) g ON CONFLICT (k, s) DO UPDATE SET n = 0;
