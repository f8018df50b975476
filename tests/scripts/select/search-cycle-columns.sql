-- The recursive term can name the added columns, but * leaves them out.
WITH RECURSIVE t(n) AS (SELECT 0 UNION ALL SELECT (n + 1) % 4 FROM t WHERE NOT seen AND cardinality(t.path) < 9)
CYCLE n SET seen USING path SELECT * FROM t;
WITH RECURSIVE t(n, depth) AS (SELECT 1, 0 UNION ALL SELECT n + 1, cardinality(ord) FROM t JOIN (VALUES (1), (2)) v(n) USING (n))
SEARCH DEPTH FIRST BY n SET ord SELECT * FROM t;
WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT * FROM t WHERE NOT seen) CYCLE n SET seen USING path SELECT * FROM t;
WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT * FROM t JOIN (VALUES (1)) v(n) USING (n)) CYCLE n SET seen USING path SELECT * FROM t;
WITH RECURSIVE t(n, m) AS (SELECT 1, false UNION ALL SELECT n, seen FROM t) CYCLE n SET seen USING path SELECT * FROM t;
WITH RECURSIVE t(n, m) AS (SELECT 1, false UNION ALL SELECT n, (SELECT * FROM (SELECT seen) s) FROM t) CYCLE n SET seen USING path SELECT * FROM t;
