-- Enough groups that workers scatter their rows, or merge large tables.
CREATE TABLE t AS SELECT g AS id, g::bigint * 7919 % 350003 AS k, g % 20011 AS m, nullif(g % 7, 0) AS small,
  CASE WHEN g % 1000 <> 0 THEN 'a rather long name ' || g::bigint * 31 % 330017 END AS name, (g % 977 / 8.0)::numeric(8, 3) AS price
FROM generate_series(1, 420000) g;
SELECT count(*), sum(k * n), sum(s), sum(lo - hi), round(sum(mean), 3) FROM (SELECT k, count(*) n, sum(price) s, min(id) lo, max(id) hi, avg(small) mean FROM t GROUP BY k) g;
SELECT count(*), count(name), sum(n * length(name)), max(n), sum(f) FROM (SELECT name, count(*) n, count(*) FILTER (WHERE small > 3) f FROM t GROUP BY name) g;
SELECT count(*), sum(length(last)), sum(small * n) FROM (SELECT k, small, max(name) last, count(*) n FROM t GROUP BY k, small) g;
SELECT count(*), sum(m * s), sum(length(first)) FROM (SELECT m, sum(price) s, min(name) first FROM t GROUP BY m) g;
SELECT count(*), sum(q * n) FROM (SELECT id / 10 q, count(*) n FROM t GROUP BY 1) g;
SELECT k, sum(id) FROM t GROUP BY k HAVING count(*) > 1 ORDER BY 2 DESC LIMIT 3;
-- DISTINCT, in passes.
SELECT count(DISTINCT k), count(DISTINCT name), sum(DISTINCT price), count(*), sum(small) FROM t;
SELECT small, count(DISTINCT k), count(DISTINCT m) FILTER (WHERE id < 9000), avg(DISTINCT price), count(name) FROM t GROUP BY small ORDER BY small;
SELECT small, count(DISTINCT m), count(*) FROM t WHERE id < 50000 GROUP BY ROLLUP (small) ORDER BY 1, 3;
SELECT count(DISTINCT k), count(*), max(name) FROM t WHERE id % 2 = 2;
-- Percentiles, without a sort.
SELECT small, percentile_cont(0.5) WITHIN GROUP (ORDER BY k), percentile_disc(0.9) WITHIN GROUP (ORDER BY m DESC),
  percentile_cont(ARRAY[0, 0.25, NULL, 1]) WITHIN GROUP (ORDER BY id), percentile_disc(0.3) WITHIN GROUP (ORDER BY price) FROM t GROUP BY small ORDER BY small;
-- The same, through files.
SET work_mem = '4MB';
SELECT count(*), sum(k * n), sum(s) FROM (SELECT k, count(*) n, sum(price) s FROM t GROUP BY k) g;
SELECT small, count(DISTINCT name), count(*) FROM t GROUP BY small ORDER BY small;
