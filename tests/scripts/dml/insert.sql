\set QUIET off
CREATE TABLE t (id int, n numeric(5,2) DEFAULT 1.005, v varchar(3) DEFAULT 'def', c char(3), ok boolean NOT NULL DEFAULT true);
INSERT INTO t VALUES (1, 2.345, 'a', 'b', false);
INSERT INTO t VALUES (2);
INSERT INTO t (v, id) VALUES ('x', 3), (DEFAULT, 4), (NULL, '5');
INSERT INTO t VALUES (6.5, '7', 89, 'ab    ', 'no'), (8::bigint, 9, 1.5, 1, DEFAULT);
INSERT INTO t DEFAULT VALUES RETURNING *;
INSERT INTO t (id, n, ok) SELECT id + 10, '3.14159', 'f' FROM t WHERE id < 3 ORDER BY id RETURNING id, n, ok;
INSERT INTO t (id, n) SELECT 20, NULL UNION ALL SELECT 21, 1;
INSERT INTO t (id, n) SELECT id + 30, id + 30 FROM t WHERE id = 1;
INSERT INTO t (id) SELECT 1 WHERE false;
INSERT INTO t (id) VALUES (41), (40), (42) ORDER BY 1 LIMIT 1;
INSERT INTO t (id, n) VALUES ((SELECT max(id) + 1 FROM t), (SELECT count(*) FROM t)), ((SELECT max(id) + 2 FROM t), 0);
WITH c AS (SELECT 50 AS id) INSERT INTO t AS x (id) SELECT id FROM c RETURNING x.id + 1 AS next, 'lit', (SELECT id FROM c), (SELECT count(*) FROM t WHERE t.id < x.id), ok;
INSERT INTO t (id) OVERRIDING SYSTEM VALUE VALUES (60);
SELECT * FROM t ORDER BY id;
INSERT INTO t (v) VALUES ('long');
INSERT INTO t (id, n) VALUES (70, 1), (71, 1000);
INSERT INTO t (id) VALUES (3000000000);
INSERT INTO t (ok) VALUES (NULL);
INSERT INTO t SELECT * FROM t;
SELECT count(*) FROM t;
-- A default is evaluated for each row.
CREATE TABLE r (id int, x double precision DEFAULT random(), side text DEFAULT CASE floor(random() * 2) WHEN 0 THEN 'heads' WHEN 1 THEN 'tails' END);
INSERT INTO r (id) SELECT generate_series(1, 200);
INSERT INTO r VALUES (0, DEFAULT, DEFAULT), (0, DEFAULT, DEFAULT);
SELECT count(DISTINCT x), count(side), count(DISTINCT side) FROM r;
