\set VERBOSITY default
-- Foreign keys rest on columns, constraints and indexes.
CREATE TABLE p (id int PRIMARY KEY, code text, up int REFERENCES p);
CREATE UNIQUE INDEX by_code ON p (code);
CREATE TABLE c (id int REFERENCES p, code text REFERENCES p (code));
INSERT INTO p VALUES (1, 'a', NULL), (2, 'b', 1);
INSERT INTO c VALUES (2, 'a');
ALTER TABLE p DROP id;
ALTER TABLE p DROP CONSTRAINT p_pkey;
DROP INDEX by_code;
ALTER TABLE p ALTER id TYPE text;
ALTER TABLE p ALTER id TYPE int USING id + 10;
ALTER TABLE p ALTER id TYPE bigint;
REINDEX TABLE p;
ALTER TABLE p RENAME id TO key;
ALTER TABLE c RENAME CONSTRAINT c_id_fkey TO to_p;
INSERT INTO c VALUES (3, 'a');
DROP INDEX by_code CASCADE;
INSERT INTO c VALUES (1, 'z');
ALTER TABLE p DROP up, DROP key CASCADE;
INSERT INTO c VALUES (3, 'z');
-- So do generated columns and sequences.
CREATE TABLE g (id serial, a int, twice int GENERATED ALWAYS AS (a * 2) STORED CHECK (twice < 100), n int GENERATED ALWAYS AS IDENTITY);
INSERT INTO g (a) VALUES (1), (2);
ALTER TABLE g ALTER a TYPE bigint;
ALTER TABLE g ALTER twice TYPE numeric(5, 1), ALTER id TYPE bigint, ADD b int DEFAULT 5, ADD sum int GENERATED ALWAYS AS (a + b) STORED;
ALTER TABLE g ALTER n TYPE text;
CREATE TABLE copy (first text, LIKE g INCLUDING ALL);
INSERT INTO copy (a) VALUES (3) RETURNING *;
ALTER TABLE g DROP id;
DROP TABLE copy;
CREATE SCHEMA s;
ALTER TABLE g SET SCHEMA s;
SELECT nextval('s.g_n_seq');
ALTER TABLE s.g DROP a;
ALTER TABLE s.g DROP a CASCADE, DROP id;
SELECT nextval('s.g_id_seq');
INSERT INTO s.g DEFAULT VALUES;
SELECT * FROM s.g ORDER BY n;
-- A rewrite checks even the keys that can be deferred.
CREATE TABLE d (a int UNIQUE DEFERRABLE INITIALLY DEFERRED);
INSERT INTO d VALUES (1), (2);
ALTER TABLE d ALTER a TYPE bigint USING 0;
ALTER TABLE d ALTER a TYPE bigint;
BEGIN;
INSERT INTO d VALUES (1);
COMMIT;
