-- An index serves an OR of keys, and a join with few rows, whatever the key's type.
CREATE TABLE big (a text, b int, v int, PRIMARY KEY (a, b));
INSERT INTO big SELECT 'k' || i * 7919 % 20000, i % 3, i FROM generate_series(1, 60000) i;
CREATE TABLE numbered (id int PRIMARY KEY, v int);
INSERT INTO numbered SELECT i * 7919 % 60000, i FROM generate_series(1, 60000) i;
CREATE TABLE few (a text, b int, id bigint);
INSERT INTO few VALUES ('k7', 1, 7), ('k19999', 2, 5000000000), (NULL, 0, -1), ('k7', NULL, 59999);
CHECKPOINT;
EXPLAIN (ANALYZE, TIMING off, SUMMARY off) SELECT v FROM big WHERE (a, b) IN (('k7', 1), ('k19999', 2));
SELECT v FROM big WHERE (a, b) IN (('k7', 1), ('k19999', 2)) ORDER BY v;
EXPLAIN (ANALYZE, TIMING off, SUMMARY off) SELECT v FROM numbered WHERE id < 2 OR id > 59997;
EXPLAIN (ANALYZE, TIMING off, SUMMARY off) SELECT v FROM big JOIN few USING (a, b);
SELECT v FROM big JOIN few USING (a, b) ORDER BY v;
EXPLAIN (ANALYZE, TIMING off, SUMMARY off) SELECT v FROM few LEFT JOIN numbered USING (id);
SELECT id, v FROM few LEFT JOIN numbered USING (id) ORDER BY id;
-- It also serves a subquery for each of a few rows.
EXPLAIN (ANALYZE, TIMING off, SUMMARY off) SELECT (SELECT v FROM numbered n WHERE n.id = few.id) FROM few;
EXPLAIN (ANALYZE, TIMING off, SUMMARY off) SELECT EXISTS (SELECT FROM big WHERE (big.a, big.b) = (few.a, few.b)) FROM few;
