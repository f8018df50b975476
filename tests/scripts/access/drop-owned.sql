\set VERBOSITY default
-- A role's objects go together, however they need each other.
CREATE ROLE drop_owned_author;
GRANT CREATE ON SCHEMA public TO drop_owned_author;
CREATE SCHEMA desk AUTHORIZATION drop_owned_author;
SET ROLE drop_owned_author;
CREATE SEQUENCE tickets;
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE FUNCTION is_even(int) RETURNS boolean IMMUTABLE RETURN $1 % 2 = 0;
CREATE DOMAIN even AS int CHECK (is_even(VALUE));
CREATE TABLE notes (id serial PRIMARY KEY, ticket int DEFAULT nextval('tickets'), m mood, e even);
CREATE INDEX ON notes (is_even(id));
CREATE STATISTICS pairs ON id, ticket FROM notes;
CREATE TYPE envelope AS (note notes, m mood);
CREATE FUNCTION opened(envelope) RETURNS SETOF notes LANGUAGE sql AS 'TABLE notes';
CREATE VIEW desk.seen AS SELECT id FROM opened(NULL);
CREATE FUNCTION counted() RETURNS bigint RETURN (SELECT count(*) FROM desk.seen);
CREATE MATERIALIZED VIEW total AS SELECT counted();
CREATE TABLE desk.drawers (m mood) PARTITION BY LIST (m);
CREATE TABLE drawer PARTITION OF desk.drawers DEFAULT;
RESET ROLE;
BEGIN;
DROP OWNED BY drop_owned_author;
DROP ROLE drop_owned_author;
SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace;
ROLLBACK;

-- Only the objects of others ask for CASCADE.
CREATE TABLE visitors (k int, m mood, ticket int DEFAULT nextval('tickets'), note int REFERENCES notes);
INSERT INTO visitors VALUES (1, 'low');
CREATE TABLE desk.guest ();
\set VERBOSITY terse
DROP OWNED BY drop_owned_author;
SELECT count(*) FROM notes;
DROP OWNED BY drop_owned_author CASCADE;
DROP OWNED BY drop_owned_author;
DROP ROLE drop_owned_author;
INSERT INTO visitors VALUES (2, DEFAULT, 5);
SELECT * FROM visitors ORDER BY k;
SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace;
SELECT to_regnamespace('desk'), to_regtype('mood'), to_regtype('envelope');
