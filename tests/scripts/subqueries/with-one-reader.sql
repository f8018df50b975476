-- A WITH query that only a subquery reads takes over that reader's conditions.
CREATE TABLE t (id int, a bool, b bool);
INSERT INTO t SELECT g, g % 2 = 0, g % 3 = 0 FROM generate_series(1, 12) g;
WITH w AS (SELECT * FROM t)
SELECT id, ARRAY(SELECT w.id FROM w WHERE w.id < t.id AND w.id IS NOT DISTINCT FROM w.id AND w.a IS NOT DISTINCT FROM w.a AND w.b <> (w.b AND false) ORDER BY 1)
FROM t ORDER BY id;
