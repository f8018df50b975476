-- Partitions have their parent's domains, and follow changes to its types.
CREATE DOMAIN positive AS int NOT NULL DEFAULT 7 CHECK (VALUE > 0);
CREATE TYPE price AS (amount numeric(6, 2), currency text);
CREATE TABLE t (k positive, n positive, list positive[], p price, twice int GENERATED ALWAYS AS (n * 2) STORED) PARTITION BY RANGE (k);
CREATE TABLE low PARTITION OF t FOR VALUES FROM (1) TO (10);
CREATE TABLE zero PARTITION OF t FOR VALUES FROM (0) TO (1);
INSERT INTO low (k, n) VALUES (1, 0);
INSERT INTO low (k, n) VALUES (1, NULL);
INSERT INTO low (k, list) VALUES (1, '{1,0}');
INSERT INTO low (p) VALUES ((1.005, 'eur')) RETURNING *;
ALTER TABLE t ADD later positive;
UPDATE low SET later = 0;
CREATE TABLE high (k int, n int, list int[], p price, twice int GENERATED ALWAYS AS (n * 2) STORED, later int);
ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
DROP TABLE high;
CREATE TABLE high (LIKE t INCLUDING ALL);
ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
INSERT INTO t (k, p) VALUES (11, (2, 'usd'));
ALTER DOMAIN positive ADD CHECK (VALUE < 11);
ALTER TYPE price ADD ATTRIBUTE note text, DROP ATTRIBUTE currency;
SELECT tableoid::regclass, * FROM t ORDER BY k;
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'low'::regclass AND attnum > 0 ORDER BY attnum;
DROP TYPE price CASCADE;
SELECT * FROM low;
ALTER TABLE t DETACH PARTITION low;
UPDATE low SET n = -1;
DROP TABLE t;
DROP DOMAIN positive;

-- A key's type goes together with its table.
CREATE SCHEMA shop;
SET search_path = shop;
CREATE TYPE region AS ENUM ('north', 'south');
CREATE TABLE sales (r region, n int) PARTITION BY LIST (r);
CREATE TABLE north PARTITION OF sales FOR VALUES IN ('north');
DROP SCHEMA shop CASCADE;
SELECT count(*) FROM pg_class WHERE relname IN ('sales', 'north');
