\set VERBOSITY default
CREATE TABLE orders (id bigint PRIMARY KEY, code varchar(2) DEFAULT 'x', total DOUBLE) PARTITION BY (id % 3);
INSERT INTO orders VALUES (1, 'a', 1.5);
CREATE TABLE staging LIKE orders;
CREATE TABLE staging LIKE orders;
CREATE TABLE IF NOT EXISTS staging LIKE public.orders;
-- The types, NOT NULL and the partitioning are copied; rows, defaults and the key are not.
INSERT INTO staging (id) VALUES (1), (1), (2), (3);
INSERT INTO staging VALUES (NULL);
INSERT INTO staging VALUES (4, 'long');
SELECT * FROM staging ORDER BY id;
EXPLAIN SELECT id FROM staging WHERE id = 2;
CREATE TABLE bad LIKE missing;
CREATE TABLE bad LIKE pg_catalog.pg_class;
CREATE TABLE bad LIKE orders PARTITION BY (id);
CREATE TABLE bad LIKE orders WITH (fillfactor = 50);
