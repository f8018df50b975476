CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE TYPE mood AS ENUM ('x');
\set VERBOSITY terse
CREATE TYPE twice AS ENUM ('a', 'a');
\set VERBOSITY default
CREATE TYPE long AS ENUM ('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa');
CREATE TYPE nothing AS ENUM ();
SELECT enum_range(NULL::nothing);
SELECT enum_first(NULL::nothing);
SELECT 'ok'::mood, pg_typeof('ok'::mood), 'ok'::mood < 'happy', 'ok'::mood::text, 'sad'::text::mood, mood 'happy';
SELECT mood('ok'), public.mood('sad'::text);
SELECT 'meh'::mood;
SELECT 'ok'::mood = 'ok'::text;
SELECT 1::mood;
SELECT 'ok'::mood(3);
SELECT enum_first(NULL::mood), enum_last(NULL::mood), enum_range(NULL::mood), enum_range('ok'::mood, NULL),
       enum_range(NULL, 'ok'::mood), enum_range('happy'::mood, 'sad');
CREATE TABLE person (id int PRIMARY KEY, m mood NOT NULL DEFAULT 'ok' CHECK (m <> 'sad' OR id > 1), past mood[] DEFAULT '{sad,ok}');
CREATE INDEX ON person (m);
INSERT INTO person VALUES (1, 'happy', '{happy}'), (2, 'sad', NULL), (3, DEFAULT, DEFAULT);
INSERT INTO person VALUES (0, 'sad');
CHECKPOINT;

-- New and renamed labels leave rows, defaults, checks and indexes as they are.
ALTER TYPE mood ADD VALUE 'meh' BEFORE 'ok';
ALTER TYPE mood ADD VALUE 'grim' BEFORE 'sad';
ALTER TYPE mood ADD VALUE 'glad' AFTER 'ok';
ALTER TYPE mood ADD VALUE 'wild';
ALTER TYPE mood ADD VALUE 'wild';
ALTER TYPE mood ADD VALUE IF NOT EXISTS 'wild';
ALTER TYPE mood ADD VALUE 'x' AFTER 'y';
ALTER TYPE mood ADD VALUE '';
ALTER TYPE mood ADD VALUE 'before' BEFORE '';
ALTER TYPE mood RENAME VALUE '' TO 'blank';
ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';
ALTER TYPE mood RENAME VALUE 'ok' TO 'x';
ALTER TYPE mood RENAME VALUE 'fine' TO 'sad';
ALTER TYPE int4 ADD VALUE 'x';
ALTER TYPE absent ADD VALUE 'x';
SELECT enum_range(NULL::mood);
SELECT enumlabel, enumsortorder FROM pg_enum WHERE enumtypid = 'mood'::regtype ORDER BY 2;
SELECT typname, typtype, typcategory, typlen, typbyval, typinput, typelem::regtype, typarray::regtype, format_type(oid, NULL)
  FROM pg_type WHERE typname IN ('mood', '_mood') ORDER BY 1;
SELECT pg_input_is_valid('glad', 'mood'), pg_input_is_valid('{glad,mad}', 'mood[]'), pg_input_is_valid('abc', 'varchar(2)');
SELECT * FROM pg_input_error_info('mad', 'mood') UNION ALL SELECT * FROM pg_input_error_info('123.4', 'numeric(3,1)')
  UNION ALL SELECT * FROM pg_input_error_info('1', 'int');
INSERT INTO person (id) VALUES (4);
INSERT INTO person VALUES (5, 'meh', '{grim,NULL,wild}'), (6, 'glad', '{}');
COPY person FROM stdin;
7	wild	{fine}
\.
COPY person TO stdout;
SELECT * FROM person ORDER BY m, id;
SELECT id FROM person WHERE m = 'fine' ORDER BY id;
SELECT id FROM person WHERE m > 'sad' AND m <= 'glad' ORDER BY id;
SELECT id FROM person WHERE m IN ('meh', 'wild') ORDER BY id;
SELECT min(m), max(m), count(DISTINCT m), array_agg(m ORDER BY id) FROM person;
SELECT id FROM person WHERE past @> '{sad}' ORDER BY id;
SELECT greatest(m, 'fine'), CASE m WHEN 'sad' THEN 1 END FROM person ORDER BY id;
ALTER TABLE person ADD COLUMN other mood DEFAULT 'grim';
SELECT id, other FROM person WHERE id < 3 ORDER BY id;

-- Changes are transactional, and prepared statements follow them.
PREPARE by_mood (mood) AS SELECT id, m FROM person WHERE m = $1;
EXECUTE by_mood('sad');
BEGIN;
ALTER TYPE mood RENAME VALUE 'sad' TO 'blue';
EXECUTE by_mood('blue');
ROLLBACK;
EXECUTE by_mood('blue');
EXECUTE by_mood('sad');
BEGIN;
CREATE TYPE size AS ENUM ('s', 'm');
CREATE TABLE shirt (s size);
INSERT INTO shirt VALUES ('m');
SELECT * FROM shirt;
ROLLBACK;
SELECT 's'::size;
BEGIN;
ALTER TYPE mood ADD VALUE 'new';
SELECT enum_first(NULL::mood);
SAVEPOINT s;
SELECT 'new'::mood;
ROLLBACK TO s;
SELECT enum_range(NULL::mood);
ROLLBACK;
ALTER TYPE mood ADD VALUE 'new' \; SELECT 'new'::mood;

-- Keys.
CREATE TABLE moods (m mood PRIMARY KEY);
CREATE TABLE noted (m mood REFERENCES moods);
INSERT INTO moods VALUES ('sad'), ('fine');
INSERT INTO moods VALUES ('sad');
INSERT INTO noted VALUES ('fine');
INSERT INTO noted VALUES ('wild');
SELECT * FROM moods JOIN noted USING (m);
DROP TABLE noted, moods;

-- Names.
CREATE TABLE mood (a int);
CREATE TYPE person AS ENUM ();
ALTER TABLE person RENAME TO mood;
ALTER TYPE mood RENAME TO person;
ALTER TYPE person RENAME TO x;
ALTER TYPE mood RENAME TO "Feeling";
SELECT pg_typeof(m), pg_typeof(past), '{wild}'::"_Feeling" FROM person WHERE id = 1;
CREATE SCHEMA s;
ALTER TYPE "Feeling" SET SCHEMA s;
SELECT 'sad'::"Feeling";
SELECT 'sad'::absent."Feeling";
SELECT 'sad'::s."Feeling", '{sad}'::s."Feeling"[];
ALTER TYPE s."Feeling" SET SCHEMA public;

-- Replacing a type, as migration tools do.
CREATE TYPE mood AS ENUM ('happy', 'sad', 'fine', 'meh', 'glad', 'wild');
ALTER TABLE person DROP CONSTRAINT person_check, ALTER m DROP DEFAULT;
ALTER TABLE person ALTER m TYPE mood;
ALTER TABLE person ALTER m TYPE mood USING m::text::mood;
SELECT id, m FROM person ORDER BY m, id;

DROP TYPE mood;
DROP TYPE mood[];
DROP TYPE person;
DROP TYPE int4;
DROP TYPE absent;
DROP TYPE IF EXISTS absent, nowhere.absent, nothing;
CREATE TABLE labelled (t text DEFAULT 'sad'::mood, CHECK (t::mood > 'happy'));
DROP TYPE mood CASCADE;
INSERT INTO labelled VALUES (DEFAULT), ('anything') RETURNING *;
ALTER TYPE "Feeling" SET SCHEMA s;
DROP SCHEMA s;
DROP SCHEMA s CASCADE;
SELECT * FROM person ORDER BY id;
