-- A view that calls users' functions, defined in the middle of a message.
CREATE TABLE shelves (width int);
INSERT INTO shelves VALUES (3), (5);
CREATE FUNCTION twice(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 2 * n; END';
CREATE FUNCTION twice(s text) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN s || s; END';
SELECT 1 \; CREATE VIEW doubled AS SELECT twice(width) AS n, twice('ab'::text) AS s FROM shelves \; SELECT * FROM doubled ORDER BY n;
SELECT 2 \; CREATE MATERIALIZED VIEW kept AS SELECT twice(n) AS n FROM doubled \; REFRESH MATERIALIZED VIEW kept;
SELECT * FROM kept ORDER BY n;
SELECT 3 \; CREATE OR REPLACE VIEW doubled AS SELECT twice(width + 1) AS n, twice('c'::text) AS s FROM shelves;
SELECT * FROM doubled ORDER BY n;
SELECT 4 \; CREATE SCHEMA store CREATE VIEW one AS SELECT twice(1) CREATE VIEW two AS SELECT twice(twice(1));
SELECT * FROM store.one, store.two;
DO $$ BEGIN PERFORM 1; CREATE VIEW inside AS SELECT twice(7); END $$;
SELECT * FROM inside;
SELECT 5 \; CREATE RECURSIVE VIEW powers (n) AS SELECT 1 UNION ALL SELECT twice(n) FROM powers WHERE n < 8;
SELECT * FROM powers ORDER BY n;
\set VERBOSITY default
SELECT 6 \; CREATE VIEW broken AS SELECT twice(height) FROM shelves;
