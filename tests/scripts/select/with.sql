CREATE TABLE t (a int, b int);
INSERT INTO t VALUES (1, 10), (2, NULL), (2, 30), (NULL, 40);
WITH c AS (SELECT a, sum(b) AS total FROM t GROUP BY a) SELECT * FROM c ORDER BY a;
WITH c(x) AS (SELECT * FROM t), d AS (SELECT x + 1 AS y FROM c) SELECT x, b, y FROM c JOIN d ON x = y ORDER BY b;
WITH c AS MATERIALIZED (SELECT a FROM t) SELECT * FROM c p, c q(z) WHERE p.a < z ORDER BY 1, 2;
WITH c AS NOT MATERIALIZED (SELECT a, a AS again FROM t) SELECT * FROM c WHERE a = (SELECT max(again) FROM c);
-- An item hides a table, but not from itself or from a qualified name.
WITH t AS (SELECT a + 100 AS a FROM t) SELECT (SELECT max(a) FROM t), (SELECT max(a) FROM public.t);
WITH c AS (SELECT 1 AS n) SELECT * FROM c, (WITH c AS (SELECT n + 1 AS m FROM c) SELECT * FROM c) inside;
WITH unused AS (SELECT 1 / (a - a) FROM t) SELECT 1;
WITH r AS (SELECT random() AS x) SELECT p.x = q.x FROM r p, r q;
WITH c AS (VALUES (1), (2)) SELECT * FROM c UNION ALL SELECT * FROM c ORDER BY 1;
WITH c AS (SELECT 'a' AS v) SELECT pg_typeof(v) FROM c;
WITH RECURSIVE c AS (SELECT 1 AS n), d AS (SELECT n + 1 FROM c) SELECT * FROM d;
WITH c AS (SELECT 2 AS n) SELECT a FROM t ORDER BY a LIMIT (SELECT n FROM c);
SELECT a, (WITH c AS (SELECT b FROM t i WHERE i.a = t.a) SELECT count(*) + (SELECT sum(b) FROM c) FROM c) FROM t ORDER BY a;
SELECT a, (WITH c AS MATERIALIZED (SELECT t.a * 2 AS n) SELECT (SELECT n FROM c)) FROM t ORDER BY a;
WITH c AS MATERIALIZED (SELECT * FROM t) SELECT a, (SELECT count(*) FROM c WHERE c.a <= t.a) FROM t ORDER BY a;
