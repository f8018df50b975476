-- Subqueries that run for each outer row, often enough for their table to be hashed.
CREATE TABLE o AS SELECT nullif(i, 30) AS k, 'g' || i % 3 AS g FROM generate_series(1, 120) i;
CREATE TABLE d AS SELECT nullif(i % 101, 40) AS k, 'g' || i % 4 AS g, i AS v, (i % 101 <> 0)::int AS divisor FROM generate_series(1, 5000) i;
SELECT count(last), sum(last) FROM (SELECT (SELECT v FROM d WHERE d.k = o.k AND d.v > 100 ORDER BY v DESC LIMIT 1) AS last FROM o) s;
SELECT count(x), sum(x) FROM (SELECT (SELECT sum(v / divisor) FROM d WHERE d.k = o.k AND d.g = o.g AND v > o.k * 20) AS x FROM o) s;
SELECT count(*), sum(v) FROM o, LATERAL (SELECT v FROM d WHERE d.k IS NOT DISTINCT FROM o.k AND 10 / divisor > 1 ORDER BY v LIMIT 2) l;
