\set VERBOSITY default
-- Checks and defaults take the new type.
CREATE TABLE t (a smallint DEFAULT 7 CHECK (a > 0) CHECK (a IN (1, 7) OR abs(a) + 1 > 100), b numeric(4, 1) DEFAULT 1.26, c int DEFAULT 1.7::int,
  s varchar(3) DEFAULT 'abc' CHECK (length(s) > 1), CHECK (coalesce(a, c) <> 500 AND CASE WHEN c > 0 THEN a ELSE 0 END <> 501));
INSERT INTO t DEFAULT VALUES;
ALTER TABLE t ALTER a TYPE bigint, ALTER b TYPE numeric(6, 3), ALTER c TYPE numeric, ALTER s TYPE text;
INSERT INTO t (a, s) VALUES (5000000000, 'longer');
INSERT INTO t (a) VALUES (-5000000000);
INSERT INTO t (a) VALUES (2);
INSERT INTO t (a) VALUES (501);
INSERT INTO t (s) VALUES ('x');
SELECT * FROM t ORDER BY a;
ALTER TABLE t ALTER a TYPE bigint USING a - 7;
ALTER TABLE t ALTER s TYPE int;
ALTER TABLE t ALTER s TYPE int USING s;
ALTER TABLE t ALTER s TYPE int USING length(s);
ALTER TABLE t ALTER s TYPE varchar(4);
ALTER TABLE t ALTER a TYPE int, ALTER a TYPE bigint;
ALTER TABLE t ALTER z TYPE int;
ALTER TABLE t ALTER a TYPE nonsense;
ALTER TABLE t ALTER a TYPE int USING (SELECT 1);
ALTER TABLE t ALTER a TYPE int USING max(a);
CREATE TABLE c (a int CHECK (a > 0), b smallint CHECK (b::bigint * 100000 > 0), d date CHECK (d - 1 >= '2020-01-01'), f real CHECK (f < 1e300));
ALTER TABLE c ALTER a TYPE text;
ALTER TABLE c ALTER d TYPE timestamp;
ALTER TABLE c ALTER a TYPE numeric, ALTER b TYPE int, ALTER f TYPE float8;
INSERT INTO c VALUES (0.1, 2000000000, NULL, 1e200) RETURNING *;
-- Every USING reads the old row, even a column that is dropped.
CREATE TABLE w (a int NOT NULL, b int UNIQUE, c text);
INSERT INTO w SELECT g, -g, g FROM generate_series(1, 30000) g;
ALTER TABLE w ADD d varchar(2) DEFAULT 'd';
ALTER TABLE w ALTER d TYPE text;
ALTER TABLE w ALTER a TYPE int USING nullif(a, 20000);
ALTER TABLE w ALTER b TYPE int USING greatest(b, -29999);
ALTER TABLE w ALTER a TYPE bigint USING b, ALTER b TYPE text USING c || a, DROP c, ADD e int DEFAULT 5;
SELECT * FROM w WHERE b IN ('11', '3000030000') ORDER BY a;
INSERT INTO w VALUES (0, '22');
BEGIN;
INSERT INTO w VALUES (1, 'own');
DELETE FROM w WHERE a < -2;
ALTER TABLE w ALTER a TYPE numeric(10, 2);
INSERT INTO w VALUES (2.555, 'next');
ALTER TABLE w ALTER a TYPE text;
SELECT * FROM w ORDER BY a;
ROLLBACK;
SELECT count(*), sum(a), min(d) FROM w;
-- A wider modifier admits more, in old files and new.
CREATE TABLE m (n numeric(4, 2), v varchar(2), at timestamp(0));
INSERT INTO m SELECT g % 90 + 0.25, 'v', '2020-01-01' FROM generate_series(1, 30000) g;
ALTER TABLE m ALTER n TYPE numeric(30, 2), ALTER v TYPE varchar(5), ALTER at TYPE timestamp(3);
INSERT INTO m VALUES (1e25, 'vwxyz', '2020-01-01 00:00:00.1234');
ALTER TABLE m ALTER n TYPE numeric;
INSERT INTO m (n) VALUES (0.12345);
SELECT sum(n), min(n), max(n), max(v), max(at), count(*) FILTER (WHERE n = 1.25) FROM m;
