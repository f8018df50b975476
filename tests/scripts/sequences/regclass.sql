-- oid and regclass: their forms, casts and names.
\set VERBOSITY terse
SELECT '12'::oid, ' 7 '::oid, '-1'::oid, '4294967295'::oid, '010'::oid, '0x1F'::oid, 5::oid, (-2)::oid, 3::smallint::oid;
SELECT '4294967296'::oid;
SELECT 'abc'::oid;
SELECT ''::oid;
SELECT 4294967296::oid;
SELECT 4294967295::oid::int, 4294967295::oid::bigint, 4294967295::oid > 1::oid, 7::oid = 7, 7::oid IN (1, 7), 7::oid::text, '8'::text::oid;
SELECT 1.5::oid;
SELECT 1::oid + 1;
CREATE SCHEMA other;
CREATE TABLE plain (id int PRIMARY KEY, o oid, r regclass);
CREATE TABLE other."Mixed Case" (id int);
CREATE TABLE other.plain (id int);
CREATE SEQUENCE "select";
SELECT 'plain'::regclass, 'PUBLIC . Plain'::regclass, 'other."Mixed Case"'::regclass, 'other.plain'::regclass, 'plain_pkey'::regclass, '"select"'::regclass;
SELECT '-'::regclass, 0::regclass, '4000000000'::regclass, 'plain'::regclass::oid::regclass, 'plain'::regclass::int::regclass::text, regclass('plain');
SELECT 'plain'::text::regclass = 'public.plain'::varchar::regclass, 'plain'::regclass <> 'other.plain'::regclass, pg_typeof('plain'::regclass)::text;
SELECT 'missing'::regclass;
SELECT 'nowhere.missing'::regclass;
SELECT 'a b'::regclass;
SELECT 'a.b.c.d'::regclass;
SELECT '12'::text::regclass;
SELECT to_regclass('plain'), to_regclass('missing'), to_regclass('nowhere.x'), to_regclass('a b'), to_regclass(NULL), to_regclass('other.plain');
SELECT to_regclass($1) \bind plain \g
SELECT $1::regclass \bind other.plain \g
INSERT INTO plain VALUES (1, 4294967295, 'other.plain'), (2, 1, 'plain'), (3, NULL, NULL);
CHECKPOINT;
SET search_path = other, public;
SELECT * FROM public.plain ORDER BY o;
RESET search_path;
SELECT min(o), max(o), count(DISTINCT r) FROM plain WHERE o >= 1;
SELECT id FROM plain WHERE r = 'plain'::regclass;
SELECT id FROM plain WHERE r IN ('plain'::regclass, 'other.plain'::regclass) ORDER BY r;
-- A stored constant follows its object, and keeps it from being dropped.
CREATE TABLE holder (r regclass DEFAULT 'other.plain');
ALTER TABLE other.plain RENAME TO renamed;
INSERT INTO holder DEFAULT VALUES RETURNING r;
\set VERBOSITY default
DROP TABLE other.renamed;
DROP TABLE other.renamed CASCADE;
INSERT INTO holder DEFAULT VALUES RETURNING r;
