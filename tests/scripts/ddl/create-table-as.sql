\set VERBOSITY default
\set QUIET off
CREATE TABLE source (id int PRIMARY KEY, code varchar(3), price numeric(5,2));
INSERT INTO source VALUES (1, 'a', 1), (2, 'b', 2.5);
CREATE TABLE whole AS SELECT *, 'x' AS literal, NULL AS nothing FROM source;
INSERT INTO whole VALUES (NULL, 'c', 3.456), (1, 'd', 4);
INSERT INTO whole (code) VALUES ('long');
SELECT *, pg_typeof(nothing) FROM whole ORDER BY code;
CREATE TABLE whole AS SELECT 1;
CREATE TABLE IF NOT EXISTS whole AS SELECT 1 / 0;
CREATE TABLE renamed (a, b) AS SELECT * FROM source WITH NO DATA;
SELECT * FROM renamed;
CREATE TABLE bad (a, b) AS SELECT 1;
CREATE TABLE bad AS SELECT 1 AS a, 2 AS a;
CREATE TABLE bad AS SELECT 10 / (id - 2) FROM source;
SELECT * FROM bad;
SELECT id INTO selected FROM source UNION SELECT 7;
SELECT * FROM selected ORDER BY 1;
CREATE TABLE listed AS VALUES (1, 'one');
TABLE listed;
PREPARE above (int) AS SELECT id FROM source WHERE id > $1;
CREATE TABLE executed AS EXECUTE above (1);
TABLE executed;
CREATE TABLE bound AS SELECT $1::int + 1 AS n \bind 41 \g
TABLE bound;
CREATE TABLE large AS SELECT g FROM generate_series(1, 100000) g;
SELECT count(*), sum(g) FROM large;
