CREATE DOMAIN pos AS int NOT NULL DEFAULT 7 CHECK (VALUE > 0);
CREATE DOMAIN small AS pos CONSTRAINT below_100 CHECK (VALUE < 100);
CREATE DOMAIN code AS varchar(3) COLLATE "C" DEFAULT 'abc' CHECK (VALUE ~ '^[a-z]+$');
CREATE DOMAIN day AS date CHECK (VALUE >= '2000-01-01');
CREATE DOMAIN pair AS int[] CHECK (cardinality(VALUE) = 2 AND VALUE[1] < VALUE[2]);
CREATE DOMAIN pos AS text;
CREATE DOMAIN bad AS int UNIQUE;
CREATE DOMAIN bad AS int NULL NOT NULL;
CREATE DOMAIN bad AS record;
CREATE DOMAIN bad AS int CHECK (other > 0);
CREATE DOMAIN bad AS int DEFAULT true;
SELECT 5::pos, pg_typeof(5::pos), pg_typeof(5::pos + 1), 'abcd'::code, pg_typeof(ARRAY[1::pos]), pg_typeof(coalesce(1::pos, 2::pos));
SELECT 0::pos;
SELECT NULL::small;
SELECT 100::small;
SELECT (-1)::small;
SELECT '{1,0}'::pos[];
SELECT '{1,NULL}'::pos[];
SELECT ARRAY[1, 2]::pos[], NULL::pos[], ARRAY[1, 2]::pair;
SELECT ARRAY[2, 1]::pair;
SELECT '{"{1,2}","{2,1}"}'::pair[];
SELECT ('{"{1,2}","{2,3}"}'::pair[])[2];
SELECT pg_input_is_valid('0', 'pos'), pg_input_is_valid('1', 'pos');
CREATE TABLE t (id pos PRIMARY KEY, s small, c code, d day, list pos[], p pair, CHECK (s <> 50));
INSERT INTO t DEFAULT VALUES;
INSERT INTO t VALUES (1, 2, 'x', '2020-01-01', '{1,2}', '{1,2}'), (2, DEFAULT, NULL, NULL, NULL, NULL);
INSERT INTO t (id, s) VALUES (3, NULL);
INSERT INTO t (id, c) VALUES (3, 'abcd');
INSERT INTO t (id, c) VALUES (3, 'a'), (4, 'A');
INSERT INTO t (id, list[1]) VALUES (3, 0);
INSERT INTO t (id, d) SELECT 3, date '1999-01-01';
INSERT INTO t (id) VALUES (true);
UPDATE t SET s = s - 2;
UPDATE t SET list[2] = -1;
UPDATE t SET p[1] = 5 WHERE id = 1;
UPDATE t SET p[1] = 5, p[2] = 6 WHERE id = 1;
INSERT INTO t (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET s = 100;
COPY t (id, s) FROM stdin;
8	0
\.
COPY t (id, c) FROM stdin;
9	ok
\.
SELECT *, d + 1, to_json(list), to_json(t), 2 = ANY (list), pg_typeof(list[1]) FROM t ORDER BY id;
PREPARE by_id (pos) AS SELECT s FROM t WHERE id = $1;
EXECUTE by_id (1);
EXECUTE by_id (0);
CREATE TABLE copied AS SELECT id, c, list, s + 1 AS n FROM t;
CREATE VIEW v AS SELECT id, s + 1 AS n, 'a'::code AS c, 3::pos AS k FROM t WHERE c = 'x';
SELECT pg_get_viewdef('v');
SELECT * FROM v;
SELECT attrelid::regclass, attname, format_type(atttypid, atttypmod) FROM pg_attribute
  WHERE attrelid IN ('copied'::regclass, 'v'::regclass) AND attnum > 0 ORDER BY attrelid, attnum;
SELECT conname, contypid::regtype, conrelid::regclass, pg_get_constraintdef(oid) FROM pg_constraint
  WHERE connamespace = 'public'::regnamespace ORDER BY 1;
SELECT typname, typtype, typcategory, typlen, typbasetype::regtype, typtypmod, typnotnull, typdefault, typndims, typcollation FROM pg_type
  WHERE typtype = 'd' AND typnamespace = 'public'::regnamespace ORDER BY 1;
SELECT domain_name, data_type, character_maximum_length, domain_default, collation_name FROM information_schema.domains WHERE domain_schema = 'public' ORDER BY 1;
SELECT constraint_name, domain_name FROM information_schema.domain_constraints WHERE domain_schema = 'public' ORDER BY 1;
SELECT column_name, data_type, domain_name, udt_name, is_nullable FROM information_schema.columns WHERE table_name = 't' ORDER BY ordinal_position;
ALTER DOMAIN pos ADD CHECK (VALUE < 5);
ALTER DOMAIN code SET NOT NULL;
ALTER DOMAIN code ADD CONSTRAINT short CHECK (length(VALUE) < 2);
ALTER DOMAIN code ADD CONSTRAINT short CHECK (length(VALUE) < 2) NOT VALID;
SELECT 'ab'::code;
ALTER DOMAIN code VALIDATE CONSTRAINT short;
ALTER DOMAIN code RENAME CONSTRAINT short TO brief;
COMMENT ON CONSTRAINT brief ON DOMAIN code IS 'one letter';
ALTER DOMAIN code DROP CONSTRAINT short;
ALTER DOMAIN code DROP CONSTRAINT IF EXISTS short;
ALTER DOMAIN code DROP CONSTRAINT brief;
ALTER DOMAIN code SET DEFAULT 'new';
ALTER DOMAIN code RENAME TO tag;
ALTER DOMAIN t SET NOT NULL;
ALTER TABLE copied ADD COLUMN later tag, ADD COLUMN other small DEFAULT 3;
ALTER TABLE copied ADD COLUMN worse small DEFAULT 0;
ALTER DOMAIN small DROP DEFAULT;
ALTER TABLE copied ADD COLUMN worse small;
ALTER TABLE copied ALTER n TYPE small USING n * 50;
ALTER TABLE copied ALTER n TYPE small;
SELECT * FROM copied ORDER BY id;
BEGIN;
ALTER DOMAIN day ADD CHECK (VALUE < '2030-01-01');
SELECT '2040-01-01'::day;
ROLLBACK;
SELECT '2040-01-01'::day;
DROP DOMAIN day;
DROP DOMAIN t;
DROP DOMAIN pos CASCADE;
SELECT * FROM t ORDER BY c;
CREATE DOMAIN pg_temp.brief AS text CHECK (length(VALUE) < 3);
CREATE TEMP TABLE scratch (b brief);
INSERT INTO scratch VALUES ('abc');
DISCARD TEMP;
SELECT 'a'::brief;

-- A value that has a domain is not checked again by a cast to it.
CREATE DOMAIN required AS int NOT NULL;
CREATE TABLE requirements (r required);
SELECT r::required FROM (SELECT) one LEFT JOIN requirements ON true;
SELECT r::int::required FROM (SELECT) one LEFT JOIN requirements ON true;
-- Values of a domain over an array are elements, and not a further dimension.
CREATE DOMAIN route AS int[];
CREATE TABLE trips (routes route[]);
INSERT INTO trips VALUES (ARRAY[ARRAY[1]::route, '{2,3}'::route]);
SELECT routes, (routes[2])[2], pg_typeof(ARRAY[routes[1]]) FROM trips;
