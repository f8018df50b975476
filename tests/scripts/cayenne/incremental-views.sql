\set VERBOSITY terse
CREATE TABLE sale (id int PRIMARY KEY, shop text, day date, units int, price numeric, weight float8);
INSERT INTO sale VALUES (1, 'a', '2024-01-01', 2, 1.5, 0.5), (2, 'a', '2024-01-02', 3, 2.250, 1), (3, NULL, '2024-01-01', NULL, NULL, NULL);
\set QUIET off
CREATE MATERIALIZED VIEW totals (store) WITH (incremental, fillfactor = 50) AS
  SELECT shop, day, count(*), sum(price), round(avg(units), 1) AS units, min(price), sum(weight) AS weight FROM sale GROUP BY shop, day;
\set QUIET on
SELECT reloptions, relkind FROM pg_class WHERE relname = 'totals';

-- It is current after each write, and in the writer's transaction.
INSERT INTO sale VALUES (4, 'a', '2024-01-01', 5, 0.12345, 2);
TABLE totals ORDER BY 1, 2;
BEGIN;
DELETE FROM sale WHERE id = 4;
TABLE totals ORDER BY 1, 2;
SAVEPOINT s;
TRUNCATE sale;
SELECT count(*), sum(price), avg(units) FROM sale;
ROLLBACK TO s;
COMMIT;
-- A statement does not see its own writes.
WITH gone AS (DELETE FROM sale WHERE id = 3) SELECT sum(count) FROM totals;

-- The planner uses it.
EXPLAIN (COSTS OFF) SELECT day, shop, count(*) FROM sale GROUP BY day, shop;
EXPLAIN (COSTS OFF) SELECT shop, avg(price) FROM sale WHERE day > '2024-01-01' GROUP BY shop HAVING count(*) > 0 ORDER BY 2 LIMIT 1;
PREPARE one(text) AS SELECT sum(units), count(id) FROM sale WHERE shop = $1;
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) EXECUTE one('a');
EXECUTE one('a');
EXECUTE one('z');
EXECUTE one(NULL);
-- It cannot answer these.
EXPLAIN (COSTS OFF) SELECT max(price) FROM sale;
EXPLAIN (COSTS OFF) SELECT count(*) FROM sale WHERE units > 2;
EXPLAIN (COSTS OFF) SELECT count(*) FROM sale WHERE shop > random()::text;
SET pimento.disabled_rules = 'maintained_aggregates';
EXPLAIN (COSTS OFF) SELECT store, count FROM totals;
RESET pimento.disabled_rules;

-- Values leave no trace, and the rows decide whatever could depend on their order.
CREATE FUNCTION source_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE line text; source text := 'no aggregate';
BEGIN
  FOR line IN EXECUTE 'EXPLAIN ANALYZE ' || query LOOP
    source := CASE WHEN line ~ 'Maintained' THEN 'groups' ELSE coalesce(substring(line, 'Rows Read Instead: (.*)'), source) END;
  END LOOP;
  RETURN source;
END $$;
INSERT INTO sale VALUES (5, 'a', '2024-01-01', 1, 'NaN', 1e30), (6, 'a', '2024-01-02', 1, 2.25, 0.1);
SELECT sum(price), source_of('SELECT sum(price) FROM sale'), source_of('SELECT sum(weight) FROM sale'), source_of('SELECT day, min(price) FROM sale GROUP BY 1') FROM sale;
DELETE FROM sale WHERE id > 4;
SELECT sum(price), sum(weight), source_of('SELECT sum(weight), min(price) FROM sale') FROM sale;

-- An error in an expression is the reader's, and goes with its row.
CREATE MATERIALIZED VIEW rates WITH (incremental) AS SELECT sum(6 / units) FROM sale WHERE 12 / units BETWEEN 1 AND 10 AND id::text <> '';
INSERT INTO sale (id, units) VALUES (7, 0), (8, 6);
TABLE rates;
DELETE FROM sale WHERE units = 0;
SELECT *, source_of('TABLE rates'), source_of($$SELECT avg(6 / units) FROM sale s WHERE s.id::text <> '' AND 12 / units BETWEEN 1 AND 10$$) FROM rates;

-- Other types, and filters that imply the view's.
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE visit (mood mood, name varchar(9) COLLATE "en-x-icu", code char(3), tags int[], at timestamptz, n smallint);
CREATE MATERIALIZED VIEW visits WITH (incremental) AS SELECT mood, n, tags, min(name), max(code), max(at) AS at FROM visit
  WHERE n > 0 AND at >= '2024-01-01' AND mood <> 'sad' GROUP BY 1, 2, 3;
INSERT INTO visit VALUES ('glad', 'B', 'x', '{1}', '2024-02-01', 7), ('glad', 'a', 'yy', '{1}', '2024-03-01', 7), ('sad', 'A', 'z', NULL, '2024-03-01', 1);
ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad';
ALTER TYPE mood RENAME VALUE 'sad' TO 'low';
INSERT INTO visit VALUES ('calm', 'c', NULL, '{}', '2024-01-01', 2);
SELECT *, source_of('TABLE visits') FROM visits ORDER BY 1;
SELECT source_of($$SELECT max(code) FROM visit WHERE n = 7 AND mood = 'glad' AND at >= '2024-01-01'$$) AS narrower,
  source_of($$SELECT max(code) FROM visit WHERE n >= 0 AND mood <> 'low' AND at >= '2024-01-01'$$) AS wider;
DROP TYPE mood;
DROP TYPE mood CASCADE;

-- It follows changes to its table.
ALTER TABLE sale RENAME price TO cost;
ALTER TABLE sale ADD note text DEFAULT 'x', ALTER id TYPE bigint;
DROP MATERIALIZED VIEW rates;
ALTER TABLE sale ADD note text DEFAULT 'x', ALTER id TYPE bigint;
CREATE INDEX ON sale (lower(shop));
ALTER TABLE sale RENAME TO sold;
ALTER MATERIALIZED VIEW totals RENAME TO sums;
UPDATE sold SET cost = cost + 1;
SELECT *, source_of('TABLE sums') FROM sums ORDER BY 1, 2;
ALTER TABLE sold DROP cost;
DROP TABLE sold;

-- It is a materialized view in all else.
INSERT INTO sums (store) VALUES ('x');
SELECT FROM sums FOR UPDATE;
CREATE UNIQUE INDEX ON sums (store, day);
ALTER MATERIALIZED VIEW sums RESET (incremental);
ALTER MATERIALIZED VIEW sums SET (incremental = false);
REFRESH MATERIALIZED VIEW sums WITH NO DATA;
TABLE sums;
SELECT source_of('SELECT count(*) FROM sold');
DELETE FROM sold WHERE id = 8;
REFRESH MATERIALIZED VIEW sums;
REFRESH MATERIALIZED VIEW CONCURRENTLY sums;
SELECT count(*), source_of('TABLE sums') FROM sums;
CREATE ROLE incremental_reader;
GRANT SELECT (store, count) ON sums TO incremental_reader;
SET ROLE incremental_reader;
SELECT store, count FROM sums ORDER BY 1;
SELECT sum FROM sums;
SELECT count(*) FROM sold;
RESET ROLE;
DROP OWNED BY incremental_reader;
DROP ROLE incremental_reader;
BEGIN;
CREATE MATERIALIZED VIEW undone WITH (incremental) AS SELECT max(id) FROM sold;
INSERT INTO sold (id) VALUES (9);
TABLE undone;
COMMIT;
SELECT *, source_of('TABLE undone') FROM undone;
CREATE MATERIALIZED VIEW stored WITH (incremental = off) AS SELECT id FROM sold ORDER BY 1;

-- Other shapes are refused.
CREATE TABLE t (a int, b int, at timestamptz);
CREATE VIEW plain AS TABLE t;
CREATE FUNCTION twice(int) RETURNS int IMMUTABLE RETURN 2 * $1;
CREATE TABLE wrong (a int) WITH (incremental);
CREATE MATERIALIZED VIEW v WITH (incremental = maybe) AS SELECT count(*) FROM t;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT a FROM t;
\echo :SQLSTATE
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*);
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM t JOIN t u USING (a);
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM (TABLE t) u;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM plain;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM sums;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM pg_class;
CREATE MATERIALIZED VIEW v WITH (incremental) AS WITH w AS (TABLE t) SELECT count(*) FROM w;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM t UNION SELECT 1;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT DISTINCT count(*) FROM t GROUP BY a;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM t HAVING count(*) > 1;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM t ORDER BY 1;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM t LIMIT 1;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM t GROUP BY ROLLUP (a);
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) OVER () FROM t GROUP BY a;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT generate_series(1, count(*)) FROM t;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT stddev(a) FROM t;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(DISTINCT a) FROM t;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FILTER (WHERE a > 0) FROM t;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM t WHERE a IN (SELECT b FROM t);
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM t WHERE at > now();
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(*) FROM t GROUP BY at::date;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT sum(random()) FROM t;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT sum(twice(a)) FROM t;
CREATE MATERIALIZED VIEW v WITH (incremental) AS SELECT count(ctid) FROM t;
