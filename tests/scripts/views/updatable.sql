CREATE TABLE t (id serial PRIMARY KEY, name text DEFAULT 'base', n int, doubled int GENERATED ALWAYS AS (n * 2) STORED);
CREATE VIEW v AS SELECT n AS amount, name AS label, id AS key, n + 1 AS next, doubled FROM t WHERE n > 0;
INSERT INTO v VALUES (1, 'one'), (2, 'two'), (-1, 'hidden');
INSERT INTO v (amount) VALUES (3) RETURNING *;
INSERT INTO v AS x (label, amount) SELECT 'five', 5 RETURNING x.next, doubled;
UPDATE v SET amount = amount + next WHERE key < 4 RETURNING key, amount, next;
DELETE FROM v WHERE label IN ('hidden', 'two') RETURNING *;
SELECT * FROM t ORDER BY id;

INSERT INTO v VALUES (1, 'x', 50, 2);
INSERT INTO v (next) VALUES (1);
INSERT INTO v (n) VALUES (1);
INSERT INTO v (doubled) VALUES (1);
UPDATE v SET next = 1;
UPDATE v SET amount = n;
UPDATE v SET amount = t.n;
MERGE INTO v USING t ON key = id WHEN MATCHED THEN DELETE;

ALTER VIEW v ALTER COLUMN label SET DEFAULT 'view';
INSERT INTO v (amount, key) VALUES (6, 6) RETURNING label;
INSERT INTO v VALUES (7, DEFAULT, 7), (8, 'given', 8) RETURNING label;
UPDATE v SET label = DEFAULT WHERE key = 8 RETURNING label;
ALTER VIEW v ALTER COLUMN label DROP DEFAULT;
INSERT INTO v (amount, key) VALUES (9, 9) RETURNING label;

INSERT INTO v (key, amount) VALUES (1, 100), (10, 10) ON CONFLICT (key) DO UPDATE SET amount = excluded.next + v.amount WHERE v.next > 0 RETURNING *;
INSERT INTO v (key, amount) VALUES (1, 100) ON CONFLICT DO NOTHING;

CREATE TABLE s (key int, bonus int);
INSERT INTO s VALUES (6, 60), (3, 30);
UPDATE v SET amount = bonus FROM s WHERE s.key = v.key RETURNING v.key, next;
DELETE FROM v USING s WHERE s.key = v.key;

CREATE VIEW with_subquery AS SELECT key, amount, (SELECT count(*) FROM s WHERE s.key < v.key) AS below FROM v WHERE EXISTS (SELECT FROM s WHERE s.key <> v.key);
UPDATE with_subquery SET amount = below + below WHERE below > 1 AND below < 3 AND key = 7 RETURNING key, amount, below;

-- Check options.
CREATE TABLE c (a int PRIMARY KEY, b text);
CREATE VIEW positive AS SELECT * FROM c WHERE a > 0;
CREATE VIEW small_local AS SELECT * FROM positive WHERE a < 10 WITH LOCAL CHECK OPTION;
CREATE VIEW small AS SELECT * FROM positive WHERE a < 10 WITH CHECK OPTION;
CREATE VIEW above AS SELECT b, a FROM small WHERE a <> 5;
CREATE VIEW listed AS SELECT * FROM c WHERE a IN (SELECT key FROM s) WITH CHECK OPTION;
INSERT INTO small_local VALUES (-1);
INSERT INTO small_local VALUES (10);
INSERT INTO small VALUES (-2);
INSERT INTO small VALUES (1), (2);
INSERT INTO above (a) VALUES (5);
INSERT INTO above (a) VALUES (11);
UPDATE small SET a = a + 7;
UPDATE small SET a = a + 20 WHERE a = 1 RETURNING a;
INSERT INTO small VALUES (1) ON CONFLICT (a) DO UPDATE SET a = 99;
INSERT INTO small VALUES (-1) ON CONFLICT DO NOTHING;
INSERT INTO listed VALUES (6);
INSERT INTO listed VALUES (7);
UPDATE listed SET a = 4;
ALTER VIEW small RESET (check_option);
INSERT INTO small VALUES (50);
SELECT * FROM c ORDER BY a;

-- Views that take no changes.
CREATE VIEW n1 AS SELECT DISTINCT a FROM c;
CREATE VIEW n2 AS SELECT count(*) FROM c;
CREATE VIEW n3 AS SELECT a FROM c, s;
CREATE VIEW n4 AS SELECT a FROM c LIMIT 1;
CREATE VIEW n5 AS SELECT a, generate_series(1, 2) FROM c;
CREATE VIEW n6 AS SELECT a + 1 AS a FROM c WHERE a = 50;
CREATE VIEW n7 AS SELECT a FROM n1;
CREATE VIEW n8 AS SELECT a, rank() OVER () FROM c;
INSERT INTO n1 VALUES (1);
DELETE FROM n2;
UPDATE n3 SET a = 1;
DELETE FROM n4;
DELETE FROM n5;
UPDATE n6 SET a = 1;
DELETE FROM n6;
DELETE FROM n7;
DELETE FROM n8;

ALTER TABLE c RENAME COLUMN a TO z;
ALTER TABLE c ADD COLUMN a int DEFAULT 3;
UPDATE above SET b = 'still' WHERE a = 2 RETURNING *;
SELECT * FROM c ORDER BY z;
