\set VERBOSITY terse
-- What is not built says so by name, and does nothing.
CREATE TABLE t (a int) INHERITS (u);
TABLE t;
CREATE DATABASE d ENCODING 'LATIN1';
TABLE pg_catalog.pg_nonsense;
CREATE TABLE whole (a int, b int GENERATED ALWAYS AS (a * 2) STORED) PARTITION BY LIST (a);
CREATE TABLE part PARTITION OF whole (b GENERATED ALWAYS AS (a * 3) STORED) DEFAULT;
CREATE TABLE part (a int, b int GENERATED ALWAYS AS (a * 3) STORED);
ALTER TABLE whole ATTACH PARTITION part DEFAULT;
CREATE TYPE pair AS (a int, b int);
CREATE TABLE pairs (p pair) PARTITION BY LIST (p);
ALTER TYPE pair ADD ATTRIBUTE c int;
CREATE TYPE shell;
SELECT pg_stat_reset();
SELECT age('7'::xid);
SELECT unnest('a b'::tsvector);
SELECT btint4cmp(1, 2);
SELECT 'a'::tsquery @> 'b';
SELECT ROW(1, 2)::pair *= ROW(1, 2)::pair;
-- PostgreSQL lacks these too.
SELECT age(true);
SELECT 'a'::tsquery @> 1;
SELECT jsonb_extract_path('{}', ARRAY['a']);
