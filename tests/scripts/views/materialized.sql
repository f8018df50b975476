\set VERBOSITY default
\set QUIET off
CREATE TABLE sale (id int PRIMARY KEY, shop text NOT NULL, amount numeric(8,2), note text);
INSERT INTO sale VALUES (1, 'a', 1.5), (2, 'a', 2), (3, 'b', 4);
CREATE MATERIALIZED VIEW totals (name) AS SELECT shop, sum(amount) AS total FROM sale GROUP BY shop;
CREATE MATERIALIZED VIEW IF NOT EXISTS totals AS SELECT 1;
CREATE MATERIALIZED VIEW totals AS SELECT 1;
CREATE MATERIALIZED VIEW later WITH (fillfactor = 70) AS WITH t AS (SELECT * FROM totals) SELECT max(total) FROM t WITH NO DATA;
CREATE VIEW above AS SELECT * FROM later;
SELECT * FROM later;
SELECT count(*) FROM above;
SELECT matviewname, hasindexes, ispopulated, definition FROM pg_matviews ORDER BY 1;
SELECT relname, relkind, relispopulated, relhasrules, relreplident, relam, reloptions FROM pg_class WHERE relkind = 'm' ORDER BY 1;
SELECT table_name FROM information_schema.tables WHERE table_schema = 'public' UNION SELECT table_name FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 1;

-- Rows change only with REFRESH, which is transactional and follows renames.
INSERT INTO sale VALUES (4, 'c', 8);
ALTER TABLE sale RENAME amount TO price;
SELECT * FROM totals ORDER BY 1;
BEGIN;
REFRESH MATERIALIZED VIEW totals;
SELECT * FROM totals ORDER BY 1;
REFRESH MATERIALIZED VIEW totals WITH NO DATA;
SELECT * FROM totals;
ROLLBACK;
SELECT * FROM totals ORDER BY 1;
REFRESH MATERIALIZED VIEW CONCURRENTLY later;
REFRESH MATERIALIZED VIEW later;
SELECT * FROM above;
SELECT pg_get_viewdef('totals');

-- Indexes
REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
CREATE UNIQUE INDEX ON totals (total);
REFRESH MATERIALIZED VIEW CONCURRENTLY totals WITH NO DATA;
REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
SELECT name FROM totals WHERE total = 8;
INSERT INTO sale VALUES (5, 'd', 8);
REFRESH MATERIALIZED VIEW totals;
SELECT count(*) FROM totals;
SELECT indexdef FROM pg_indexes WHERE tablename = 'totals';
REFRESH MATERIALIZED VIEW totals WITH NO DATA;
CREATE INDEX by_name ON totals (name);
REINDEX TABLE totals;
ANALYZE totals;
SELECT pg_relation_size('totals') >= 0;
DROP INDEX totals_total_idx;
REFRESH MATERIALIZED VIEW totals;

-- What it refuses
INSERT INTO totals VALUES ('x', 1);
UPDATE totals SET total = 0;
DELETE FROM totals;
DELETE FROM above;
MERGE INTO totals USING sale ON false WHEN MATCHED THEN DELETE;
TRUNCATE totals;
COPY totals TO STDOUT;
SELECT * FROM totals FOR UPDATE;
BEGIN;
LOCK totals;
ROLLBACK;
CREATE TABLE child (name text REFERENCES totals (name));
ALTER TABLE totals ADD COLUMN x int;
ALTER MATERIALIZED VIEW totals ALTER name SET DEFAULT 'x';
ALTER MATERIALIZED VIEW sale RENAME TO other;
ALTER VIEW totals RENAME TO other;
REFRESH MATERIALIZED VIEW sale;
REFRESH MATERIALIZED VIEW above;
REFRESH MATERIALIZED VIEW nowhere;
DROP TABLE totals;
DROP VIEW totals;
DROP MATERIALIZED VIEW above;
DROP MATERIALIZED VIEW IF EXISTS nowhere;
CREATE MATERIALIZED VIEW bad (a, b) AS SELECT 1;
CREATE MATERIALIZED VIEW bad AS SELECT 1 AS a, 2 AS a;
CREATE MATERIALIZED VIEW bad AS SELECT 1 / (id - 3) FROM sale;
CREATE UNLOGGED MATERIALIZED VIEW bad AS SELECT 1;
CREATE MATERIALIZED VIEW bad AS WITH gone AS (DELETE FROM sale RETURNING id) SELECT * FROM gone;
CREATE TEMPORARY TABLE scratch (a int);
CREATE MATERIALIZED VIEW bad AS SELECT * FROM scratch;
BEGIN READ ONLY;
REFRESH MATERIALIZED VIEW totals;
ROLLBACK;

-- ALTER and COMMENT
CREATE SCHEMA report;
ALTER MATERIALIZED VIEW totals RENAME TO sums;
ALTER MATERIALIZED VIEW sums RENAME name TO place;
ALTER MATERIALIZED VIEW sums SET (fillfactor = 50), ALTER total SET STATISTICS 10;
ALTER MATERIALIZED VIEW sums SET SCHEMA report;
COMMENT ON MATERIALIZED VIEW report.sums IS 'by shop';
COMMENT ON COLUMN report.sums.place IS 'the shop';
COMMENT ON TABLE report.sums IS 'no';
SELECT obj_description('report.sums'::regclass), col_description('report.sums'::regclass, 1);
REFRESH MATERIALIZED VIEW report.sums;
REFRESH MATERIALIZED VIEW later;
SELECT * FROM report.sums, later ORDER BY 1;

-- The query runs as the owner.
CREATE ROLE matview_owner;
CREATE MATERIALIZED VIEW who AS SELECT current_user::text = 'matview_owner' AS is_owner, count(*) FROM sale;
SET ROLE matview_owner;
SELECT * FROM who;
REFRESH MATERIALIZED VIEW who;
RESET ROLE;
ALTER MATERIALIZED VIEW who OWNER TO matview_owner;
REFRESH MATERIALIZED VIEW who;
GRANT SELECT ON sale TO matview_owner;
REFRESH MATERIALIZED VIEW who;
SELECT *, current_user = session_user FROM who;
DROP OWNED BY matview_owner;
DROP ROLE matview_owner;

-- Dependencies
ALTER TABLE sale DROP note;
ALTER TABLE sale DROP price;
ALTER TABLE sale ALTER price TYPE float8;
DROP MATERIALIZED VIEW later;
DROP TABLE sale;
DROP TABLE sale CASCADE;
SELECT count(*) FROM pg_matviews;
CREATE MATERIALIZED VIEW report.one AS VALUES (1);
DROP SCHEMA report CASCADE;
