-- A top-N hands its bound to the scans below it.
CREATE TABLE t AS SELECT g AS id, nullif(g * 37 % 9973, 5) AS n, g % 50 AS tie, 'name ' || g * 13 % 7001 AS s,
  CASE WHEN g % 4000 = 0 THEN 'NaN' ELSE g % 333 / 4.0 END::float8 AS f FROM generate_series(1, 30000) g;
CREATE TABLE d AS SELECT g AS tie, g * 2 AS twice FROM generate_series(10, 60) g;
SELECT id, n FROM t ORDER BY n, id LIMIT 4;
SELECT id, n FROM t ORDER BY n DESC, id LIMIT 5;
SELECT id, n FROM t ORDER BY n DESC NULLS LAST, id DESC LIMIT 2 OFFSET 200;
SELECT id, n FROM t ORDER BY n NULLS FIRST, id LIMIT 5;
SELECT id, s FROM t WHERE s LIKE '%99%' ORDER BY s DESC, id LIMIT 3;
SELECT id, f FROM t ORDER BY f DESC, id LIMIT 9;
SELECT count(*) FROM (SELECT tie FROM t ORDER BY tie FETCH FIRST 3 ROWS WITH TIES) s;
SELECT id, twice FROM t JOIN d USING (tie) ORDER BY n, id LIMIT 3;
SELECT id, twice FROM t LEFT JOIN d USING (tie) ORDER BY n, id LIMIT 3;
SELECT id, twice FROM t RIGHT JOIN d USING (tie) ORDER BY n NULLS FIRST, id, twice LIMIT 14;
SELECT id, twice FROM t FULL JOIN d USING (tie) ORDER BY n DESC, id, twice LIMIT 4;
SELECT id FROM t WHERE tie NOT IN (SELECT tie FROM d) ORDER BY n, id LIMIT 3;
SELECT * FROM (SELECT id, n FROM t UNION ALL SELECT n, id FROM t) u ORDER BY n, id LIMIT 6;
SELECT id, row_number() OVER (ORDER BY id) FROM t ORDER BY n, id LIMIT 3;
SELECT id, n FROM (SELECT * FROM t ORDER BY id DESC LIMIT 20000) s ORDER BY n, id LIMIT 3;
WITH c AS (SELECT id, n FROM t) SELECT id, (SELECT count(*) FROM c) FROM c ORDER BY n, id LIMIT 2;
SELECT tie, (SELECT id FROM t WHERE t.tie + 0 >= d.tie ORDER BY n, id LIMIT 1) FROM d WHERE tie % 12 = 0 ORDER BY tie;
