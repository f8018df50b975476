\set VERBOSITY default
\set QUIET off
CREATE SCHEMA one;
CREATE SCHEMA one;
CREATE SCHEMA IF NOT EXISTS one;
CREATE SCHEMA "Two" AUTHORIZATION postgres;
CREATE SCHEMA pg_mine;
CREATE SCHEMA information_schema;
CREATE SCHEMA other AUTHORIZATION nobody;
CREATE TABLE one.t AS SELECT 'one' AS place;
CREATE TABLE "Two".t AS SELECT 'Two' AS place;
SELECT * FROM t;
SELECT * FROM two.t;
SET search_path = missing, "Two", one;
SELECT *, current_schema FROM t;
CREATE TABLE u (a int);
SELECT count(*) FROM "Two".u;
SET search_path = one, "Two";
SELECT * FROM t;
SET search_path = '';
CREATE TABLE v (a int);
SELECT current_schema;
RESET search_path;
-- "$user" finds a schema with the role's name.
CREATE SCHEMA AUTHORIZATION CURRENT_USER;
CREATE TABLE mine (a int);
SELECT count(*) FROM postgres.mine;
DROP SCHEMA postgres;
DROP SCHEMA postgres CASCADE;
DROP SCHEMA missing;
DROP SCHEMA IF EXISTS missing;
DROP SCHEMA pg_catalog;
DROP SCHEMA "Two" RESTRICT;
DROP SCHEMA one, "Two";
DROP SCHEMA one, "Two" CASCADE;
SELECT * FROM one.t;
DROP SCHEMA public;
CREATE SCHEMA public;
