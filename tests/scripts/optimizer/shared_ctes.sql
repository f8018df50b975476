-- A WITH query takes over its readers' conditions only if no reader loses a row.
CREATE TABLE t AS SELECT i AS id, nullif(i % 4, 0) AS k FROM generate_series(1, 12) i;
WITH w AS (SELECT k, sum(id) AS s FROM t GROUP BY k) SELECT * FROM w a, w b WHERE a.k = 1 AND (b.k IS NULL OR b.s = 18) ORDER BY b.s;
WITH w AS (TABLE t) SELECT (SELECT count(*) FROM w WHERE k = 1), (SELECT count(*) FROM w);
WITH w AS (TABLE t) SELECT (SELECT count(*) FROM w WHERE k = 1), (SELECT count(*) FROM w WHERE id > 9);
WITH w AS (TABLE t) SELECT id, (SELECT count(*) FROM w i WHERE i.k < o.k AND i.id > 2) FROM w o WHERE id < 4 ORDER BY id;
WITH w AS (SELECT id, rank() OVER (ORDER BY id DESC) AS r FROM t) SELECT * FROM w a LEFT JOIN w b ON b.id = 2 WHERE a.id = 1;
WITH w AS (SELECT * FROM t ORDER BY id LIMIT 3) SELECT count(*) FROM w a, w b WHERE a.k = 3 AND b.k = 2;
