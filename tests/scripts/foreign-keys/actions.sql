-- CASCADE, SET NULL and SET DEFAULT, through chains and cycles.
\set VERBOSITY default
\set QUIET off
CREATE TABLE a (id int PRIMARY KEY);
CREATE TABLE b (a int REFERENCES a ON DELETE CASCADE ON UPDATE CASCADE, n int, PRIMARY KEY (a, n), CHECK (a < 100));
CREATE TABLE c (id int, a int, n int DEFAULT 1, FOREIGN KEY (a, n) REFERENCES b ON DELETE SET NULL (n) ON UPDATE CASCADE);
CREATE TABLE d (a int DEFAULT 1 REFERENCES a ON DELETE SET DEFAULT ON UPDATE SET NULL);
INSERT INTO a VALUES (4), (3), (2), (1);
INSERT INTO b SELECT id, n FROM a, generate_series(1, 2) n;
INSERT INTO c SELECT a * 10 + n, a, n FROM b;
INSERT INTO d VALUES (2), (3), (4);
UPDATE a SET id = id + 1 WHERE id > 2;
SELECT * FROM c ORDER BY id;
\set VERBOSITY terse
UPDATE a SET id = 100 WHERE id = 5;
\set VERBOSITY default
DELETE FROM a WHERE id = 2 RETURNING *, (SELECT count(*) FROM b);
SELECT * FROM b ORDER BY a, n;
SELECT * FROM c ORDER BY id;
SELECT * FROM d ORDER BY a;
DELETE FROM a WHERE id = 1;
INSERT INTO d VALUES (4);
UPDATE d SET a = NULL WHERE a = 1;
\set VERBOSITY sqlstate
DELETE FROM a WHERE id IN (1, 4);
\set VERBOSITY default
MERGE INTO a USING (VALUES (1, 0), (5, 50), (6, 0)) s (id, n) ON a.id = s.id
  WHEN MATCHED AND n = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET id = n WHEN NOT MATCHED THEN INSERT VALUES (s.id);
INSERT INTO a VALUES (7), (4) ON CONFLICT (id) DO UPDATE SET id = 40;
SELECT * FROM c ORDER BY id;
CREATE TABLE required (a int NOT NULL REFERENCES a ON DELETE SET NULL);
INSERT INTO required VALUES (7);
\set VERBOSITY terse
DELETE FROM a WHERE id = 7;
\set VERBOSITY default
CREATE TABLE guard (a int, n int, FOREIGN KEY (a, n) REFERENCES b);
INSERT INTO guard VALUES (50, 2);
DELETE FROM a WHERE id = 50;
SELECT count(*) FROM b;

CREATE TABLE ring (id int PRIMARY KEY, next int REFERENCES ring ON DELETE CASCADE ON UPDATE CASCADE);
CREATE INDEX ON ring (next);
INSERT INTO ring SELECT g, g % 500 + 1 FROM generate_series(1, 500) g;
INSERT INTO ring VALUES (0, 0);
UPDATE ring SET id = id + 1000;
SELECT min(id), max(id), min(next), max(next) FROM ring;
DELETE FROM ring WHERE id = 1007;
SELECT * FROM ring;

CREATE TABLE x (id int PRIMARY KEY);
CREATE TABLE y (id int PRIMARY KEY REFERENCES x ON UPDATE CASCADE ON DELETE CASCADE);
INSERT INTO x VALUES (1), (2);
INSERT INTO y VALUES (1), (2);
ALTER TABLE x ADD FOREIGN KEY (id) REFERENCES y ON UPDATE CASCADE ON DELETE CASCADE;
UPDATE x SET id = id * 10;
DELETE FROM y WHERE id = 10;
SELECT * FROM x, y;

-- Many rows, in files, with and without an index.
CREATE TABLE big (id int PRIMARY KEY);
CREATE TABLE plain (id int, big int REFERENCES big ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE indexed (big int REFERENCES big ON DELETE SET NULL ON UPDATE CASCADE, id int, UNIQUE (big, id));
INSERT INTO big SELECT generate_series(1, 6000);
INSERT INTO plain SELECT g, g * 7919 % 6000 + 1 FROM generate_series(1, 10000) g;
INSERT INTO indexed SELECT big, id FROM plain;
INSERT INTO plain SELECT g, g % 6002 + 1 FROM generate_series(1, 10000) g;
CHECKPOINT;
DELETE FROM big WHERE id % 3 = 0;
UPDATE big SET id = -id WHERE id % 2 = 0;
DELETE FROM big WHERE id IN (1, 5, -2);
SELECT count(*), sum(big), sum(big % 100 * id) FROM plain;
SELECT count(*), count(big), sum(big), sum(big % 100 * id) FROM indexed;

-- An action computes generated columns and draws defaults.
CREATE TABLE owner (id serial PRIMARY KEY, name text UNIQUE, size int GENERATED ALWAYS AS (length(name)) STORED);
CREATE SEQUENCE spare START 2;
CREATE TABLE pet (owner int DEFAULT nextval('spare') REFERENCES owner ON UPDATE CASCADE ON DELETE SET DEFAULT, twice int GENERATED ALWAYS AS (owner * 2) STORED);
INSERT INTO owner (name) VALUES ('a'), ('b'), ('c');
INSERT INTO pet VALUES (1), (1);
INSERT INTO owner (name) VALUES ('a'), ('dd') ON CONFLICT (name) DO UPDATE SET id = 9, name = excluded.name || excluded.size RETURNING *;
SELECT * FROM pet;
DELETE FROM owner WHERE id = 9;
SELECT * FROM pet ORDER BY owner;
ALTER TABLE pet ADD FOREIGN KEY (twice) REFERENCES owner ON UPDATE CASCADE;
ALTER TABLE pet ADD FOREIGN KEY (twice) REFERENCES owner ON DELETE SET NULL;
ALTER TABLE pet ADD FOREIGN KEY (twice) REFERENCES spare;
