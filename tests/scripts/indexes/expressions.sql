\set VERBOSITY default
CREATE TABLE users (id int PRIMARY KEY, email varchar(80), name text, doc jsonb, deleted_at date, n int);
INSERT INTO users VALUES (1, 'Ann@x', 'ann', '{"k": "1"}', NULL, 1), (2, 'ann@X', 'bob', '{"k": "2"}', '2020-01-01', 0), (3, 'cy@x', NULL, '{}', NULL, 3);
-- Stored rows are checked.
CREATE UNIQUE INDEX ON users (lower(email));
CREATE UNIQUE INDEX ON users (lower(email)) WHERE deleted_at IS NULL;
CREATE UNIQUE INDEX ON users (((doc->>'k')::int), (n + 1) DESC);
CREATE INDEX ON users ((100 / n));
CREATE INDEX ON users ((100 / n)) WHERE n <> 0;
CREATE INDEX ON users (name, upper(name) COLLATE "C" text_pattern_ops, coalesce(n, 0), (name || 'x'), (n::text), (id)) INCLUDE (email) WHERE n IN (1, 2) AND name LIKE 'a%';
CREATE INDEX ON users (name) WHERE n BETWEEN 1 AND 2;
SELECT indexdef FROM pg_indexes WHERE tablename = 'users' ORDER BY indexname;
SELECT pg_get_indexdef(indexrelid, 0, true), pg_get_indexdef(indexrelid, 2, true), indkey, indcollation, indclass, pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid, true)
FROM pg_index WHERE indrelid = 'users'::regclass ORDER BY indexrelid;
SELECT attname, atttypid::regtype FROM pg_attribute WHERE attrelid = 'users_int4_expr_idx'::regclass ORDER BY attnum;
SELECT refobjsubid, deptype FROM pg_depend WHERE objid = 'users_lower_idx'::regclass ORDER BY 1;
SELECT * FROM users ORDER BY id;
-- Every way to write is checked.
INSERT INTO users (id, email) VALUES (4, 'CY@x');
INSERT INTO users (id, email, deleted_at) VALUES (4, 'CY@x', '2021-01-01');
INSERT INTO users (id, doc, n) VALUES (5, '{"k": 1}', 1);
INSERT INTO users (id, doc) VALUES (5, '{"k": "one"}');
UPDATE users SET deleted_at = NULL WHERE id = 2;
MERGE INTO users USING (VALUES (9)) v (id) ON users.id = v.id WHEN NOT MATCHED THEN INSERT (id, email) VALUES (v.id, 'ANN@x');
COPY users (id, email) FROM STDIN;
10	dee@x
11	DEE@x
\.
UPDATE users SET deleted_at = '2022-01-01' WHERE id = 1;
UPDATE users SET deleted_at = NULL WHERE id = 2;
-- Lookups find the rows that a partial index leaves out.
SELECT id FROM users WHERE lower(email) = 'ann@x' ORDER BY id;
SELECT id FROM users WHERE lower(email) = 'ann@x' AND deleted_at IS NULL;
SELECT id FROM users WHERE lower(email) IS NULL AND deleted_at IS NULL;
SELECT id FROM users WHERE (doc->>'k')::int IN (1, 2) OR (doc->>'k')::int > 5 ORDER BY id;
SELECT id FROM users WHERE (doc->>'j')::int = 1;
SELECT id FROM users WHERE name = 'bob';
-- The definitions follow the table's.
ALTER TABLE users RENAME email TO mail;
ALTER TABLE users ADD COLUMN extra int DEFAULT 7;
INSERT INTO users (id, mail) VALUES (20, 'CY@X');
ALTER TABLE users ALTER n TYPE bigint, ALTER mail TYPE text;
ALTER TABLE users ALTER mail TYPE int USING 1;
ALTER TABLE users ALTER mail TYPE text USING 'same';
CREATE TABLE copied (first int, LIKE users INCLUDING INDEXES);
INSERT INTO copied (id, mail) VALUES (1, 'a'), (2, 'A');
ALTER TABLE users DROP COLUMN name, DROP COLUMN deleted_at;
SELECT indexdef FROM pg_indexes WHERE tablename IN ('users', 'copied') ORDER BY indexname;
INSERT INTO users (id, mail) VALUES (20, 'CY@X');
SELECT * FROM users ORDER BY id;
BEGIN;
CREATE UNIQUE INDEX brief ON users ((id % 100));
INSERT INTO users (id) VALUES (101);
ROLLBACK;
INSERT INTO users (id) VALUES (101);
-- NULLs count as equal only in the rows that the index covers.
CREATE TABLE slots (a int, live bool);
CREATE UNIQUE INDEX ON slots (a) NULLS NOT DISTINCT WHERE live;
INSERT INTO slots VALUES (NULL, false), (NULL, false), (NULL, NULL), (NULL, true), (1, false), (1, false), (1, true);
INSERT INTO slots VALUES (NULL, true);
INSERT INTO slots VALUES (NULL, true), (NULL, false) ON CONFLICT DO NOTHING RETURNING *;
CREATE TABLE child (a int REFERENCES slots (a));
ALTER TABLE slots ADD UNIQUE USING INDEX slots_a_idx;
CREATE UNIQUE INDEX only_one ON slots ((true)) WHERE a = 5;
INSERT INTO slots VALUES (5), (5);
-- Types that an index uses.
CREATE TYPE mood AS ENUM ('sad', 'ok');
CREATE INDEX moody ON slots (a) WHERE (CASE WHEN live THEN 'ok'::mood END) = 'ok';
ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';
SELECT pg_get_indexdef('moody'::regclass);
DROP TYPE mood;
DROP TYPE mood CASCADE;
-- Bad definitions.
CREATE INDEX ON slots ((a + random()));
CREATE INDEX ON slots (a) WHERE now() > '2020-01-01';
CREATE INDEX ON slots (a) WHERE a;
CREATE INDEX ON slots ((sum(a)));
CREATE INDEX ON slots (((SELECT 1)));
CREATE INDEX ON slots ((b + 1));
CREATE INDEX ON slots (to_json(1));
CREATE INDEX ON slots (('{}'::json));
CREATE INDEX ON slots ((ROW(a, a)));
CREATE INDEX ON slots (generate_series(1, a));
CREATE INDEX ON slots (a) WHERE tableoid > 0;
