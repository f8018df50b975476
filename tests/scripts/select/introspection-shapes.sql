-- The shapes of query that drivers and tools send, on ordinary tables.
CREATE TABLE a (id int, name text, keys int[]);
CREATE TABLE b (id int, a int, note text);
INSERT INTO a VALUES (1, 'one', '{1,2}'), (2, 'two', '{3}'), (3, NULL, NULL);
INSERT INTO b VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 2, NULL), (4, 9, 'z');
SELECT a.id, b.id FROM a LEFT JOIN b ON b.id = (SELECT max(id) FROM b x WHERE x.a = (SELECT y.id FROM a y WHERE y.name = a.name)) ORDER BY 1;
SELECT a.id, b.id FROM a FULL JOIN b ON a.id = b.a AND EXISTS (SELECT FROM b x WHERE x.id > b.id AND x.a = a.id) ORDER BY 1, 2;
SELECT id, CASE WHEN id > 1 THEN ARRAY(SELECT note FROM b WHERE b.a = a.id ORDER BY 1) END FROM a ORDER BY 1;
SELECT id, unnest(keys), generate_subscripts(keys, 1), generate_series(1, 3) FROM a WHERE id = 1;
SELECT id, k, n FROM a, unnest(keys) WITH ORDINALITY u(k, n) ORDER BY 1, 2;
SELECT * FROM unnest('{1,2}'::int[], '{a}'::text[]) u(x, y), lower('A') l, current_schema();
SELECT name FROM a WHERE name OPERATOR(pg_catalog.~) E'^(o\\w+)$' COLLATE pg_catalog.default AND id & 1 = 1;
SELECT public.a.id, pg_catalog.upper(public.a.name)::pg_catalog.text AS table, 1 AS select FROM public.a WHERE id = ALL ('{1}');
SELECT FROM a;
SELECT j.id, count(*) FROM ((a JOIN b USING (id) AS j) JOIN b c ON c.a = a.id) GROUP BY 1 ORDER BY 1;
SELECT keys, count(*) FROM ONLY a GROUP BY keys UNION ALL VALUES ('{9}'::int[], 0) ORDER BY 1;
SELECT unnest(keys) % 2 AS odd, count(*) FROM a GROUP BY odd ORDER BY 1;
SELECT id FROM a WHERE id = 1 ORDER BY unnest(keys);
UPDATE a SET (name, keys) = (SELECT max(note), array_agg(id ORDER BY id) FROM b WHERE b.a = a.id) WHERE id = 1 RETURNING *;
