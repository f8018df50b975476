SELECT ROW(1, 'a b', NULL, '', 'q"\', ARRAY[1, 2]), ROW(), (1, (2, 'x,y')), ARRAY[ROW(1, 'a'), ROW(2, NULL)];
SELECT (ROW(1, 2.5)).f2, (r).f1, (r).* FROM (SELECT ROW(1, 'a'::text) AS r) s;
SELECT (ROW(1)).f2;
SELECT (1).x;
SELECT '(1)'::record;
CREATE TABLE t (id int PRIMARY KEY, name text);
CREATE TABLE u (id int, note text);
INSERT INTO t VALUES (1, 'one'), (2, NULL), (3, 'three');
INSERT INTO u VALUES (1, 'x'), (NULL, NULL);
-- Whole rows.
SELECT t, (t).name, (t.*).id, ROW(t.*, 0), t::text, note(u) FROM t, u ORDER BY t, u;
SELECT t.id, u, u IS NULL, u IS NOT NULL FROM t LEFT JOIN u ON t.id = coalesce(u.id, 2) ORDER BY 1;
SELECT count(t), count(u), count(s) FROM t FULL JOIN u USING (id) LEFT JOIN (SELECT 3 AS k, NULL::int AS z) s ON k = id;
SELECT j FROM (t JOIN u USING (id)) j;
SELECT s, count(*) FROM (SELECT id % 2 AS odd FROM t) s GROUP BY s ORDER BY s DESC;
SELECT t FROM t GROUP BY id ORDER BY id;
SELECT u FROM u GROUP BY id;
SELECT id, (SELECT x FROM u x WHERE x.id = t.id) FROM t ORDER BY id;
UPDATE t SET name = 'two' WHERE id = 2 RETURNING t;
-- Records compare NULLs as equal, and row constructors do not.
SELECT ROW(1, NULL::int) = ROW(1, NULL::int), a = b, a < c, a IS DISTINCT FROM b, a IN (b, c), a = ROW(1, NULL::int)
FROM (SELECT ROW(1, NULL::int) a, ROW(1, NULL::int) b, ROW(1, 5) c) s;
SELECT a = b FROM (SELECT ROW(1, 2) a, ROW(1, 2.0) b) s;
SELECT a = b FROM (SELECT ROW(1, 2) a, ROW(1) b) s;
SELECT r, r IS NULL, r IS NOT NULL, r IS DISTINCT FROM NULL FROM (VALUES (ROW(1, 2)), (ROW(NULL::int, 2)), (ROW(NULL::int, NULL::int)), (NULL)) v (r) ORDER BY r;
SELECT count(DISTINCT (id, name)), ROW(1, 2) = ANY (ARRAY[ROW(1, 2)]), ROW(1, 2) IS DISTINCT FROM NULL FROM t;
SELECT CASE WHEN id = 1 THEN ROW(id, name) ELSE ROW(0, 'none'::text) END FROM t ORDER BY id;
-- Functions in FROM.
SELECT * FROM ROWS FROM (generate_series(1, 2), upper('a')) WITH ORDINALITY;
SELECT * FROM coalesce(ROW(1, 'a'::text)) AS r (a int, b text);
SELECT * FROM coalesce(ROW(1, 2)) AS r (a int, b text);
SELECT * FROM generate_series(1, 2) AS g (a int);
-- A table's row type has its name.
SELECT pg_typeof(t), pg_typeof(ARRAY[t]), pg_typeof(ROW(1)), '(7,seven)'::t, ROW('8', NULL)::t, ('{"(9,x)"}'::t[])[1].name FROM t WHERE id = 1;
SELECT ROW(1)::t;
SELECT ROW(1, 2, 3)::t;
SELECT '(1'::t;
SELECT t::u FROM t;
SELECT * FROM unnest(ARRAY(SELECT t FROM t ORDER BY id));
CREATE VIEW whole AS SELECT (t).id, to_json(t)::text AS doc, (ROW(id, 'x')::t).name FROM t;
SELECT * FROM whole ORDER BY id;
CREATE TABLE kept (a int, b text DEFAULT ROW(1, 'a b')::text, CHECK (to_json(ARRAY[ROW(a, b)])::text <> '[{"f1":0,"f2":""}]'));
INSERT INTO kept (a) VALUES (1) RETURNING *;
INSERT INTO kept VALUES (0, '');
