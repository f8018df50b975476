-- Corners of the rewrites and of the operators that they choose.
CREATE TABLE a (x int, n numeric, f float8, iv interval, c char(3), d date);
INSERT INTO a VALUES (1, 1.0, 0, '1 day', 'a', '2020-01-01'), (2, 1.00, '-0', '24 hours', 'a ', '2020-01-02'),
  (NULL, NULL, 'NaN', '1 mon', NULL, 'infinity'), (3, 'NaN', NULL, '30 days', 'b', NULL);
CREATE TABLE b (y int);
INSERT INTO b VALUES (1), (1), (NULL), (4);
CREATE TABLE empty (z int);

-- Equal values that print differently.
SELECT count(DISTINCT n), count(DISTINCT f), count(DISTINCT iv), count(DISTINCT c) FROM a;
SELECT l.x, r.x FROM a l JOIN a r USING (n, f, iv, c) ORDER BY 1, 2;
SELECT l.x, r.x FROM a l JOIN a r ON l.n = r.n WHERE l.n::text = '1.0' ORDER BY 1, 2;
SELECT x, (SELECT a.n::text FROM b ORDER BY y LIMIT 1), (SELECT a.f::text FROM b ORDER BY y LIMIT 1) FROM a ORDER BY 1;

-- Aggregates of no rows.
SELECT x, (SELECT count(*) + 1 FROM b WHERE y = x), (SELECT coalesce(sum(y), x) FROM b WHERE y = x) FROM a ORDER BY 1;
SELECT x FROM a WHERE EXISTS (SELECT count(*) FROM empty WHERE z = x) AND 0 IN (SELECT count(*) FROM b WHERE y = x) ORDER BY 1;
SELECT x, (SELECT count(*) FROM b WHERE y = x HAVING count(*) = 0), (SELECT count(*) FROM b WHERE y = x GROUP BY y) FROM a ORDER BY 1;
SELECT count(*) FROM (SELECT count(*) FROM a WHERE false) s;
SELECT * FROM (SELECT count(*) AS n FROM a) s WHERE false;
SELECT 1 FROM a HAVING true;
SELECT (SELECT max(x) FROM b LIMIT 1) FROM a;

-- NOT IN and NULLs.
SELECT x, x NOT IN (SELECT y FROM b), x NOT IN (SELECT z FROM empty), x NOT IN (SELECT y FROM b WHERE y > x) FROM a ORDER BY 1;
SELECT x FROM a WHERE (x, 1) NOT IN (SELECT y, y FROM b WHERE y IS NOT NULL) ORDER BY 1;

-- Conditions above outer joins.
SELECT x, y FROM a FULL JOIN b ON x = y WHERE coalesce(y, 0) = 0 OR x > 2 ORDER BY 1, 2;
SELECT x, one FROM a LEFT JOIN (SELECT y, 1 AS one FROM b) s ON x = y WHERE one IS NULL ORDER BY 1;
SELECT x, y FROM a LEFT JOIN b ON false WHERE 1 IN (y, x) ORDER BY 1;
SELECT x, y FROM a FULL JOIN b ON false WHERE NOT (y IS NULL AND x IS NULL) ORDER BY 1, 2;

-- Dates against timestamps.
SELECT d, d < timestamp '2020-01-01 12:00', d >= timestamp '2020-01-01 12:00', d = timestamptz '2020-01-02 00:00+00',
  NOT d <= timestamp 'infinity' FROM a ORDER BY 1;

-- Bounds of a top-N sort.
SELECT x FROM a ORDER BY x LIMIT NULL OFFSET 2;
SELECT x FROM a ORDER BY x LIMIT 9223372036854775807 OFFSET 3;
SELECT x, (SELECT count(*) FROM (SELECT y FROM b ORDER BY y LIMIT x) s) FROM a ORDER BY 1;

-- A WITH query that depends on the outer row.
SELECT x, (WITH w AS MATERIALIZED (SELECT y FROM b WHERE y >= x) SELECT (SELECT count(*) FROM w) + (SELECT max(y) FROM w)) FROM a ORDER BY 1;
SELECT x, m FROM a, LATERAL (WITH w AS (SELECT y + x AS v FROM b) SELECT max(l.v + r.v) AS m FROM w l, w r) s ORDER BY 1;

-- One subquery that the binder uses twice.
SELECT x, (SELECT max(y) FROM b WHERE y = x) BETWEEN 0 AND 2, (SELECT count(*) FROM b WHERE y = x) IN (x, 2) FROM a ORDER BY 1;

-- Volatile expressions run once for each row.
SELECT count(*) FROM (SELECT random() AS r FROM generate_series(1, 100)) s WHERE r = r;
SELECT count(DISTINCT (SELECT random() + i * 0)) FROM generate_series(1, 20) i;

-- LATERAL that reads a row two levels up.
SELECT x, (SELECT sum(v) FROM b, LATERAL (SELECT x + y AS v LIMIT 1) s) FROM a ORDER BY 1;
SELECT x, total FROM a, LATERAL (SELECT sum(v) AS total FROM b, LATERAL (SELECT x + y AS v LIMIT 1) s) t ORDER BY 1;
