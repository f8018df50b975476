-- The keys of a few outer rows narrow the scan of a subquery's table.
CREATE TABLE big (id bigint PRIMARY KEY, g int, name text, n numeric);
INSERT INTO big SELECT i, nullif(i % 1000, 0), 'n' || i, i / 4.0 FROM generate_series(1, 20000) i;
CREATE TABLE few (id int, name varchar(9), n numeric);
INSERT INTO few VALUES (7, 'n7', 1.75), (NULL, NULL, NULL), (20000, 'n3', 5000), (7, 'none', 0.1), (-1, 'n9', 2.250);
SELECT id, name, (SELECT g FROM big WHERE big.id = few.id), (SELECT id FROM big WHERE big.name = few.name),
    (SELECT id FROM big WHERE big.n = few.n), (SELECT n FROM big WHERE big.id = few.id AND big.name = few.name),
    (SELECT g FROM big WHERE big.id = few.id + 1 AND big.n > few.n), (SELECT g FROM big WHERE big.id - 1 = few.id)
FROM few ORDER BY 1, 2;
SELECT id, name, EXISTS (SELECT FROM big WHERE big.id = few.id), EXISTS (SELECT FROM big WHERE g IS NOT DISTINCT FROM few.id),
    EXISTS (SELECT FROM big a LEFT JOIN big b ON b.id = a.id + 19990 WHERE b.id = few.id)
FROM few ORDER BY 1, 2;
SELECT name FROM few WHERE n > 100 OR NOT EXISTS (SELECT FROM big WHERE big.name = few.name) ORDER BY 1;
SELECT (SELECT id FROM big WHERE g = few.id) FROM few;
SELECT (SELECT id FROM big WHERE g = few.id) FROM few WHERE id > 1000;
SELECT (SELECT id FROM big WHERE g = few.id) FROM few WHERE id > 100000;
SELECT i, (SELECT sum((SELECT g FROM big WHERE big.id = few.id)) FROM few WHERE few.id < i * 10 LIMIT 1) FROM generate_series(0, 2) i ORDER BY 1;
-- The outer rows are many more than expected.
SELECT sum((SELECT g FROM big WHERE big.id = a.g)) FROM big a WHERE a.id + 0 = a.id AND a.id * 1 = a.id AND a.id - 0 = a.id;
UPDATE few SET name = (SELECT name FROM big WHERE big.id = few.id);
SELECT id, name FROM few ORDER BY 1, 2;
