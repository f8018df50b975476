CREATE TABLE s (id int, c char(4), v varchar(4), t text, n name);
INSERT INTO s VALUES (1, 'é', 'é ', 'é  ', 'é'), (2, 'abcd   ', 'abcd   ', '', repeat('é', 40)), (3, NULL, NULL, NULL, NULL);
SELECT id, c, v, t, n, length(c), octet_length(c), length(v), c || '|', v || '|', c = 'é', c = t, c = v, n = t, c LIKE 'é', c::text, c::name FROM s ORDER BY id;
\set VERBOSITY terse
INSERT INTO s (c) VALUES ('abcde');
INSERT INTO s (v) SELECT 'éééé' || id FROM s;
\set VERBOSITY sqlstate
SELECT 'éèàù'::varchar(2), 'éèàù'::char(3), 'abc'::char, 12345::varchar(3), 'a'::char(300) = 'a', '12 '::char(5)::int;
SELECT 'a'::varchar(0);
SELECT 'a' || 1, 1.50 || 'a', 'a' || true, 'a' || NULL, 'a' || date '2020-01-02', 'a'::bytea || 'b', 'a' ~<~ 'b';

SELECT '\x00 Ff'::bytea, 'a\\b\001'::bytea, ''::bytea, 'é'::bytea;
SELECT '\x0'::bytea;
SELECT '\xzz'::bytea;
SELECT 'a\9'::bytea;
SET bytea_output = escape;
SELECT '\x00415c7fff'::bytea;
RESET bytea_output;

SELECT s::uuid FROM (VALUES ('A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'), ('{a0eebc999c0b4ef8bb6d6bb9bd380a11}'), ('a0ee-bc99-9c0b-4ef8-bb6d-6bb9-bd38-0a11')) v(s);
SELECT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1'::uuid;
SELECT 'a0-eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid;
SELECT count(DISTINCT u), bool_and(u::text ~ '^.{14}4.{4}[89ab]') FROM (SELECT gen_random_uuid() FROM generate_series(1, 100)) g(u);
