-- Every kind of object, and every type. What follows CHECKPOINT stays unflushed.
SET client_min_messages = warning;
CREATE ROLE staff;
CREATE ROLE clerk LOGIN CONNECTION LIMIT 5 PASSWORD 'fixture' VALID UNTIL '2999-01-01 00:00Z' IN ROLE staff;
ALTER ROLE clerk SET work_mem = '9MB';
COMMENT ON ROLE clerk IS 'a role';
CREATE DATABASE other OWNER clerk;
ALTER DATABASE other SET timezone = 'Asia/Tokyo';
CREATE TABLE other.public.far (n int);
CREATE SCHEMA shop AUTHORIZATION staff;
COMMENT ON SCHEMA shop IS 'a schema';
ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO staff;
CREATE EXTENSION citext;
CREATE EXTENSION hstore;

CREATE TYPE mood AS ENUM ('sad', 'glad');
ALTER TYPE mood ADD VALUE 'meh' BEFORE 'glad';
CREATE TYPE pair AS (n int, label text);
CREATE TYPE span AS RANGE (subtype = float8);
CREATE DOMAIN positive AS int DEFAULT 1 CHECK (VALUE > 0);
CREATE SEQUENCE countdown AS smallint INCREMENT -2 MINVALUE 0 MAXVALUE 100 START 100 CYCLE;

CREATE TABLE typed (
  id int, bool bool, i2 smallint, i8 bigint, f4 real, f8 float8, fixed numeric(10,2), wide numeric(30,4), free numeric, cash money,
  string text COLLATE "C", bounded varchar(9), padded char(4), label name, letter "char", bytes bytea,
  day date, clock time, zoned timetz, stamp timestamp, instant timestamptz, length interval,
  uuid uuid, json json, jsonb jsonb, path jsonpath, host inet, net cidr, mac macaddr, mac8 macaddr8, bits bit(3), varbits varbit,
  oid oid, class regclass, tid tid, xid xid, xid8 xid8, cid cid, lsn pg_lsn, words tsvector, query tsquery,
  list int[], texts text[], range int4range, times tstzrange, ranges datemultirange,
  mood mood, moods mood[], pair pair, span span, positive positive, folded citext, store hstore);
INSERT INTO typed VALUES (1, true, -2, 9007199254740993, 1.5, -2.25e100, 12.34, 12345678901234567890.1234, 1.50, 9.99,
  'é, and more than twelve bytes', 'short', 'ab', 'a name', 'x', '\x00ff',
  '2024-02-29', '12:34:56.789', '12:00+05:30', '2024-02-29 01:02:03.000004', '2024-02-29 00:00+01', '1 year 2 days 03:00',
  'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"b": 1,  "a": 2}', '{"b": [1.50, null, true], "a": "x"}', '$.a[*] ? (@ > 1)', '192.0.2.1/24', '2001:db8::/32',
  '08:00:2b:01:02:03', '08:00:2b:01:02:03:04:05', B'101', B'10011',
  4000000000, 'pg_class', '(1,2)', '7', '8', '9', '16/B374D848', 'cat:1A dog:2', 'cat & !dog',
  '{1,NULL,3}', '{a,"b c"}', '[1,5)', '[2024-01-01 00:00Z,)', '{[2024-01-01,2024-02-01),[2025-01-01,)}',
  'meh', '{sad,glad}', (1, 'one'), '(1.5,2.5]', 3, 'MiXed', 'a=>1, b=>NULL');
INSERT INTO typed (id, positive) VALUES (2, NULL);
-- These values take the plain types of a file.
CREATE TABLE plain (id int, fixed numeric(10,2), free numeric, f8 float8, day date, clock time, stamp timestamp, instant timestamptz, list int[]);
INSERT INTO plain VALUES (1, 'NaN', 1e45, 'NaN', 'infinity', '24:00', '-infinity', '20000-01-01 00:00Z', '{{1,2},{3,4}}'),
  (2, 1, 0.125, '-0', '0044-03-15 BC', '00:00', '2000-01-01', 'infinity', '[0:1]={5,6}');

CREATE TABLE shop.customer (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, email text NOT NULL, code int UNIQUE NULLS NOT DISTINCT DEFERRABLE, dropped int) WITH (fillfactor = 70);
CREATE UNIQUE INDEX by_email ON shop.customer (lower(email));
CREATE TABLE shop.sale (id serial PRIMARY KEY, customer int REFERENCES shop.customer ON DELETE CASCADE, amount int DEFAULT 1 CHECK (amount >= 0),
  doubled int GENERATED ALWAYS AS (amount * 2) STORED);
CREATE INDEX large ON shop.sale (amount DESC) INCLUDE (customer) WHERE amount > 90;
CREATE INDEX unbuilt ON typed USING gin (jsonb);
CREATE STATISTICS shop.together ON customer, amount FROM shop.sale;
ALTER TABLE shop.sale REPLICA IDENTITY FULL;
COMMENT ON TABLE shop.sale IS 'a table';
COMMENT ON COLUMN shop.sale.amount IS 'a column';
COMMENT ON INDEX shop.large IS 'an index';
GRANT UPDATE (amount) ON shop.sale TO clerk WITH GRANT OPTION;
INSERT INTO shop.customer (email, code) VALUES ('Ann@example.com', 1), ('bob@example.com', NULL);
INSERT INTO shop.sale (customer, amount) SELECT 1 + g % 2, g % 100 FROM generate_series(1, 600) g;

CREATE TABLE reading (day date, n int) PARTITION BY RANGE (day);
CREATE TABLE reading_2024 PARTITION OF reading FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');
CREATE TABLE reading_rest PARTITION OF reading DEFAULT PARTITION BY LIST (n);
CREATE TABLE reading_ones PARTITION OF reading_rest FOR VALUES IN (1, 2) PARTITION BY HASH (n);
CREATE TABLE reading_hashed PARTITION OF reading_ones FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO reading VALUES ('2024-06-01', 5), ('2030-01-01', 1);
CREATE TABLE lake.sales.event (region text, x int, y int) PARTITION BY (region) CLUSTER BY (x, y);
INSERT INTO lake.sales.event SELECT CASE WHEN g % 2 = 0 THEN 'east' ELSE 'west' END, g % 7, g FROM generate_series(1, 50) g;
CREATE UNLOGGED TABLE audit (what text);

CREATE FUNCTION twice(n int DEFAULT 21) RETURNS int LANGUAGE sql IMMUTABLE RETURN n * 2;
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public AS $$BEGIN INSERT INTO audit VALUES (TG_OP || ' ' || NEW.amount); RETURN NEW; END$$;
CREATE PROCEDURE sell(amount int) LANGUAGE sql AS $$INSERT INTO shop.sale (customer, amount) VALUES (1, amount)$$;
REVOKE EXECUTE ON PROCEDURE sell FROM PUBLIC;
CREATE TRIGGER noted AFTER INSERT ON shop.sale FOR EACH ROW WHEN (NEW.amount > 500) EXECUTE FUNCTION note();
CREATE VIEW shop.small AS SELECT id, amount FROM shop.sale WHERE amount < 2 WITH CHECK OPTION;
CREATE MATERIALIZED VIEW shop.frozen AS SELECT count(*) FROM shop.sale;
CREATE MATERIALIZED VIEW shop.totals WITH (incremental) AS SELECT customer, count(*), sum(amount) FROM shop.sale GROUP BY customer;
GRANT SELECT ON copied TO clerk;

CHECKPOINT;

INSERT INTO typed SELECT * FROM typed;
INSERT INTO plain SELECT * FROM plain;
-- A page of deletions is a list in one file, and a bitmap in another.
DELETE FROM lake.sales.event WHERE y = 1;
DELETE FROM shop.sale WHERE id > 300;
INSERT INTO lake.sales.event VALUES ('north', 0, 100), ('north', 0, 200);
DELETE FROM lake.sales.event WHERE y = 200;
UPDATE shop.sale SET amount = 99 WHERE id = 1;
CALL sell(1000);
ALTER TABLE shop.customer DROP dropped, ADD added text DEFAULT 'missing';
ALTER TABLE shop.customer RENAME code TO number;
INSERT INTO shop.customer (email, number, added) VALUES ('cy@example.com', nextval('countdown'), 'given');
INSERT INTO other.public.far VALUES (42);
