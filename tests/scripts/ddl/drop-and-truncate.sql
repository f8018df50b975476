\set VERBOSITY default
\set QUIET off
CREATE TABLE a (x int PRIMARY KEY);
CREATE TABLE b (x int);
INSERT INTO a VALUES (1);
INSERT INTO b VALUES (1);
TRUNCATE a, missing;
TRUNCATE nowhere.a;
TRUNCATE public.missing;
TRUNCATE a_pkey;
SELECT count(*) FROM a;
TRUNCATE TABLE a, ONLY b, a RESTART IDENTITY CASCADE;
INSERT INTO a VALUES (1);
SELECT (SELECT count(*) FROM a) AS a, (SELECT count(*) FROM b) AS b;
DROP TABLE a, missing;
DROP TABLE public.missing;
DROP TABLE nowhere.a;
DROP TABLE a_pkey;
DROP TABLE w.x.y.z;
DROP TABLE IF EXISTS missing, a, nowhere.a, b, a CASCADE;
SELECT * FROM a;
CREATE TABLE a (y text PRIMARY KEY);
INSERT INTO a VALUES ('1'), ('1');
SELECT * FROM a;
