\set VERBOSITY terse
-- What is not built says so by name, and does nothing.
CREATE TABLE t (a int) INHERITS (u);
TABLE t;
CREATE DATABASE d ENCODING 'LATIN1';
TABLE pg_catalog.pg_nonsense;
