\set VERBOSITY default
-- The cascade for one row removes what would hold up a later row.
CREATE TABLE users (id int PRIMARY KEY);
CREATE TABLE messages (sender int REFERENCES users, recipient int REFERENCES users ON DELETE CASCADE);
INSERT INTO users VALUES (1), (2), (3);
INSERT INTO messages VALUES (2, 1);
DELETE FROM users WHERE id < 3;
SELECT count(*) FROM messages;
-- It leaves a row that does.
INSERT INTO users VALUES (4), (5);
INSERT INTO messages VALUES (4, 3), (4, 5);
DELETE FROM users WHERE id < 5;
SELECT count(*) FROM messages;

-- Rows without a duplicate leave nothing pending that would hold up DDL.
CREATE TABLE slots (n int UNIQUE INITIALLY DEFERRED);
BEGIN;
INSERT INTO slots VALUES (1), (2);
ALTER TABLE slots ALTER n TYPE text;
INSERT INTO slots VALUES ('3');
CREATE INDEX ON slots (n);
INSERT INTO slots VALUES ('4');
SAVEPOINT s;
TRUNCATE slots;
ROLLBACK TO s;
INSERT INTO slots VALUES ('4');
SAVEPOINT t;
ALTER TABLE slots ADD note text;
ROLLBACK TO t;
COMMIT;
SELECT count(*) FROM slots;
