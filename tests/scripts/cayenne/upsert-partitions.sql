-- A key conflicts whichever partition holds it, and an update or a cascade moves its row.
CREATE TABLE t (k int PRIMARY KEY, region text, n int) PARTITION BY (region);
CREATE TABLE c (k int REFERENCES t ON UPDATE CASCADE ON DELETE CASCADE) PARTITION BY (k % 4);
INSERT INTO t SELECT g, 'r' || g % 3, 0 FROM generate_series(1, 6) g;
INSERT INTO c SELECT generate_series(1, 6);
CHECKPOINT;
INSERT INTO t VALUES (1, 'r2', 5), (7, 'r9', 5) ON CONFLICT (k) DO UPDATE SET region = excluded.region, n = t.n + 1 RETURNING *;
INSERT INTO t VALUES (2, 'r8', 5) ON CONFLICT (k) DO UPDATE SET k = 11;
DELETE FROM t WHERE region = 'r0';
SELECT * FROM t ORDER BY k;
SELECT * FROM c WHERE k % 4 = 3;
SELECT count(*) FROM c;
EXPLAIN INSERT INTO t VALUES (1) ON CONFLICT (k) DO UPDATE SET n = 0 WHERE t.n > 0;
