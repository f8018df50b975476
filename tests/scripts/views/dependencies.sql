CREATE TABLE t (id int PRIMARY KEY, a int, b int, c int);
CREATE VIEW on_a AS SELECT a FROM t;
CREATE VIEW on_view AS SELECT * FROM on_a;
CREATE VIEW on_rows AS SELECT count(*) FROM t;
CREATE VIEW on_key AS SELECT id, b FROM t GROUP BY id;
DROP TABLE t;
DROP VIEW on_a;
ALTER TABLE t DROP COLUMN a;
ALTER TABLE t ALTER COLUMN a TYPE bigint;
ALTER TABLE t DROP CONSTRAINT t_pkey;
ALTER TABLE t ALTER COLUMN c TYPE text;
ALTER TABLE t DROP COLUMN c;
ALTER TABLE t DROP CONSTRAINT t_pkey CASCADE;
SELECT * FROM on_key;
ALTER TABLE t DROP COLUMN a CASCADE;
SELECT * FROM on_view;
SELECT * FROM on_rows;
CREATE VIEW x AS SELECT b FROM t;
CREATE VIEW y AS SELECT b FROM x;
DROP VIEW x, y;

-- A replaced query gives up what it needed.
CREATE OR REPLACE VIEW on_rows AS SELECT 0::bigint AS count;
DROP TABLE t;

CREATE TABLE l (k int, a int);
CREATE TABLE r (k int, b int);
CREATE VIEW joined AS SELECT a FROM l JOIN r USING (k) WHERE EXISTS (SELECT FROM r AS inner_r WHERE inner_r.b > 0);
ALTER TABLE r DROP COLUMN k;
ALTER TABLE r DROP COLUMN b;
DROP TABLE l, r;
DROP TABLE l, r CASCADE;

CREATE SEQUENCE numbers;
CREATE VIEW drawn AS SELECT nextval('numbers');
CREATE VIEW standing AS SELECT last_value FROM numbers;
ALTER SEQUENCE numbers RENAME TO counter;
SELECT * FROM drawn;
SELECT * FROM standing;
DROP SEQUENCE counter;
DROP SEQUENCE counter CASCADE;

CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE VIEW moods AS SELECT 'glad'::mood AS m, ('sad'::mood < 'glad')::text AS ordered;
ALTER TYPE mood RENAME VALUE 'glad' TO 'happy';
ALTER TYPE mood RENAME TO feeling;
SELECT * FROM moods;
DROP TYPE feeling;
DROP TYPE feeling CASCADE;
SELECT * FROM moods;

CREATE SCHEMA shop
  CREATE VIEW cheap AS SELECT name FROM item WHERE price < 10
  CREATE INDEX ON item (price)
  CREATE TABLE item (name text, price int DEFAULT nextval('prices'))
  CREATE SEQUENCE prices;
INSERT INTO shop.item VALUES ('pen');
CREATE VIEW outside AS SELECT * FROM shop.cheap;
SELECT * FROM outside;
CREATE SCHEMA broken CREATE TABLE public.item (a int);
CREATE SCHEMA broken CREATE TABLE item (a int) CREATE VIEW v AS SELECT b FROM item;
CREATE SCHEMA IF NOT EXISTS broken CREATE TABLE item (a int);
DROP SCHEMA broken;
DROP SCHEMA shop;
DROP SCHEMA shop CASCADE;
SELECT * FROM outside;
