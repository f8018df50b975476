\set QUIET off
CREATE TABLE t (id int PRIMARY KEY, n int DEFAULT -1, note varchar(5) DEFAULT 'def');
CREATE TABLE s (id bigint, d int);
INSERT INTO t VALUES (1, 10, 'a'), (2, 20, 'b'), (3, NULL, 'c'), (4, 40, 'd'), (5, 50, 'e');
INSERT INTO s VALUES (1, 5), (2, 0), (3, 1), (4, NULL), (6, 2), (7, 0), (8, NULL), (NULL, -1);
-- An arm's expressions are evaluated only for its rows.
MERGE INTO t USING s ON t.id = s.id
WHEN MATCHED AND d = 0 THEN DELETE
WHEN MATCHED AND n / d > 1 THEN UPDATE SET n = n / d, note = 'div'
WHEN MATCHED AND d IS NULL THEN DO NOTHING
WHEN MATCHED THEN UPDATE SET n = DEFAULT
WHEN NOT MATCHED AND id IS NULL THEN DO NOTHING
WHEN NOT MATCHED AND d <> 0 THEN INSERT VALUES (id, 100 / d)
WHEN NOT MATCHED AND d = 0 THEN INSERT (note, id, n) VALUES ('zero', s.id, DEFAULT);
SELECT * FROM t ORDER BY id;
MERGE INTO t x USING (VALUES (1, 'one'), (9, 'nine')) v(id, word) ON x.id = v.id
WHEN MATCHED THEN UPDATE SET (n, note) = (x.id, word)
WHEN NOT MATCHED THEN INSERT (id, n, note) VALUES (id, (SELECT count(*) FROM s WHERE s.id < v.id), word);
WITH c AS (SELECT id FROM s WHERE d IS NULL) MERGE INTO t USING c ON t.id = c.id WHEN MATCHED THEN DELETE;
MERGE INTO t USING s JOIN (SELECT 2 AS d) two USING (d) ON t.id = s.id
WHEN MATCHED AND EXISTS (SELECT FROM s o WHERE o.d = t.n / 10) THEN UPDATE SET id = t.id + 100, n = (SELECT max(d) FROM s);
MERGE INTO t USING generate_series(8, 10) g ON id = g WHEN NOT MATCHED THEN INSERT (id) VALUES (g);
MERGE INTO t USING s ON t.id = s.id WHEN MATCHED THEN DO NOTHING WHEN NOT MATCHED THEN DO NOTHING;
MERGE INTO t USING t o ON t.id = o.id + 1 AND o.note = 'def' WHEN MATCHED THEN UPDATE SET n = o.id;
SELECT * FROM t ORDER BY id;
-- Two source rows may match one target row only if at most one of them acts.
MERGE INTO t USING (VALUES (1, 1), (1, 2)) v(id, d) ON t.id = v.id WHEN MATCHED THEN UPDATE SET n = d;
MERGE INTO t USING (VALUES (1, 1), (1, 2)) v(id, d) ON t.id = v.id WHEN MATCHED AND d = 2 THEN UPDATE SET n = d;
MERGE INTO t USING (VALUES (20), (20)) v(id) ON t.id = v.id WHEN NOT MATCHED THEN INSERT VALUES (id);
MERGE INTO t USING (SELECT 1) v ON false WHEN NOT MATCHED THEN INSERT DEFAULT VALUES;
SELECT * FROM t WHERE id IN (1, 20);
