-- How stored row and range constructors are shown, which is what a dump restores from.
CREATE SCHEMA s;
CREATE TYPE s.state AS ENUM ('a');
CREATE DOMAIN s.code AS varchar(4);
CREATE TYPE s.item AS (a text, b varchar(10), c s.state, d numeric(5, 2), e s.code);
CREATE TYPE s.nested AS (x s.item, y bigint);
CREATE TYPE s.hours AS RANGE (subtype = time);
CREATE DOMAIN s.known AS s.nested;
CREATE TABLE pair (a int, b text);
CREATE TABLE t (
    i int CHECK (ROW(i, NULL)::pair IS NOT NULL),
    a s.item DEFAULT ROW('x', NULL, 'a', 1, 'q'),
    b s.item DEFAULT ROW('x', 'y', NULL, 1.5, NULL)::s.item,
    c s.nested DEFAULT ROW(ROW('x', NULL, 'a', 1, 'q'), 1),
    d s.item[] DEFAULT ARRAY[ROW('x', NULL, 'a', 1, 'q')::s.item],
    e pair DEFAULT (1, 'x'),
    f s.known DEFAULT ROW(NULL, 1),
    g s.known DEFAULT ROW(NULL, 1)::s.known,
    h s.hours_multirange DEFAULT s.hours_multirange(s.hours('1:00', '2:00')),
    j s.hours_multirange DEFAULT s.hours_multirange(),
    k s.hours DEFAULT s.hours('[1:00,2:00]')
);
CREATE VIEW v AS SELECT ROW(i, NULL)::pair AS a, (ROW(i, 'x')::pair).b, e = ROW(1, 'a')::pair AS c, s.hours('1:00', NULL, '[]') AS d FROM t;
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef ORDER BY adnum;
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 't'::regclass;
SELECT pg_get_viewdef('v');
SET search_path = s, public;
SELECT pg_get_viewdef('v', true);

-- A whole row stays one value, a bit string keeps its length, and a domain gains no cast.
RESET search_path;
CREATE DOMAIN count AS int;
CREATE TABLE u (
    bits bit(3) DEFAULT '101' CHECK (bits <> b'000'),
    more bit(3)[] DEFAULT '{101}',
    n count CHECK (n IN (1, 2)),
    ns count[],
    code s.code CHECK (code IN ('ab', 'cd'))
);
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'u'::regclass ORDER BY adnum;
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'u'::regclass ORDER BY conname;
CREATE VIEW whole AS SELECT u, to_json(u), ROW(u, 1)::text AS r, (SELECT to_json(x) FROM (SELECT q FROM (SELECT 1 AS a) q) x) AS j,
    (VALUES (u)) AS v FROM u;
CREATE VIEW kept AS SELECT array_agg(n), max(n), unnest(ns), cardinality(ns), lag(code) OVER () FROM u GROUP BY ns, code;
SELECT pg_get_viewdef('whole'), pg_get_viewdef('kept');

-- IS NULL would look at a row's fields.
CREATE VIEW absent AS SELECT e IS DISTINCT FROM NULL AS a, NULL IS NOT DISTINCT FROM f AS b, i IS DISTINCT FROM NULL AS c FROM t;
SELECT pg_get_viewdef('absent');
