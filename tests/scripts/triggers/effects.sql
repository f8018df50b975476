\set VERBOSITY default
-- An audit trail, which a failure undoes
CREATE TABLE account (id serial PRIMARY KEY, balance int NOT NULL);
CREATE TABLE audit (n int GENERATED ALWAYS AS IDENTITY, op text, before jsonb, after jsonb);
CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO audit (op, before, after) VALUES (TG_OP, to_jsonb(OLD), row_to_json(NEW));
  IF NEW.balance < 0 THEN RAISE 'account % is overdrawn', NEW.id USING ERRCODE = 'check_violation'; END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER audit AFTER INSERT OR UPDATE OR DELETE ON account FOR EACH ROW EXECUTE FUNCTION audit();
INSERT INTO account (balance) VALUES (10), (20) RETURNING id, (SELECT count(*) FROM audit);
INSERT INTO account (balance) VALUES (5), (-1);
BEGIN;
UPDATE account SET balance = 11 WHERE id = 1;
SAVEPOINT s;
UPDATE account SET balance = -1 WHERE id = 2;
ROLLBACK TO s;
DELETE FROM account WHERE id = 2;
COMMIT;
DO $$ BEGIN UPDATE account SET balance = -5; EXCEPTION WHEN check_violation THEN RAISE NOTICE 'caught %', SQLERRM; END $$;
SELECT * FROM account;
SELECT op, before, after FROM audit ORDER BY n;
COPY account (balance) FROM STDIN;
-7
\.

-- What triggers see of their own table
CREATE TABLE seen (id int, before bigint);
CREATE FUNCTION count_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  SELECT count(*) INTO NEW.before FROM seen;
  IF TG_WHEN = 'AFTER' THEN RAISE NOTICE '% rows', NEW.before; END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER b BEFORE INSERT ON seen FOR EACH ROW EXECUTE FUNCTION count_rows();
CREATE TRIGGER a AFTER INSERT ON seen FOR EACH ROW EXECUTE FUNCTION count_rows();
INSERT INTO seen VALUES (1), (2), (3) RETURNING *;
DROP TRIGGER a ON seen;
INSERT INTO seen SELECT id + 3 FROM seen ORDER BY 1 RETURNING *;
COPY seen (id) FROM STDIN;
7
8
\.
SELECT * FROM seen WHERE id > 6 ORDER BY 1;

-- Writing to the trigger's own table
CREATE TABLE node (id int PRIMARY KEY, parent int, children int DEFAULT 0, path text);
CREATE FUNCTION place() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE node SET children = children + 1 WHERE id = NEW.parent RETURNING path INTO NEW.path;
  NEW.path := concat_ws('/', NEW.path, NEW.id);
  RETURN NEW;
END $$;
CREATE TRIGGER place BEFORE INSERT ON node FOR EACH ROW EXECUTE FUNCTION place();
INSERT INTO node (id, parent) VALUES (1, NULL), (2, 1), (3, 1), (4, 3);
SELECT * FROM node ORDER BY 1;
CREATE FUNCTION prune() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE '% at depth %', OLD.id, pg_trigger_depth();
  DELETE FROM node WHERE parent = OLD.id;
  RETURN OLD;
END $$;
CREATE TRIGGER prune BEFORE DELETE ON node FOR EACH ROW EXECUTE FUNCTION prune();
DELETE FROM node WHERE id = 3;
CREATE FUNCTION touch_self() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE node SET children = 100 WHERE id = NEW.id; RETURN NEW; END $$;
CREATE TRIGGER touch BEFORE UPDATE OF parent ON node FOR EACH ROW EXECUTE FUNCTION touch_self();
UPDATE node SET parent = NULL WHERE id = 2;
CREATE OR REPLACE TRIGGER touch AFTER UPDATE OF parent ON node FOR EACH ROW EXECUTE FUNCTION touch_self();
UPDATE node SET parent = NULL WHERE id = 2 RETURNING *;
SELECT * FROM node ORDER BY 1;
\set VERBOSITY sqlstate
CREATE FUNCTION again() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO node (id) VALUES (NEW.id + 1); RETURN NEW; END $$;
CREATE TRIGGER again AFTER INSERT ON node FOR EACH ROW EXECUTE FUNCTION again();
INSERT INTO node (id) VALUES (10);
\set VERBOSITY default

-- A soft delete, and a counter that many rows share
CREATE TABLE post (id int PRIMARY KEY, comments int DEFAULT 0, deleted bool DEFAULT false);
CREATE TABLE comment (id int PRIMARY KEY, post int REFERENCES post);
CREATE FUNCTION hide() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN EXECUTE format('UPDATE %I.%I SET deleted = true WHERE id = $1', TG_TABLE_SCHEMA, TG_TABLE_NAME) USING OLD.id; RETURN NULL; END $$;
CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO post VALUES (NEW.post, 1) ON CONFLICT (id) DO UPDATE SET comments = post.comments + 1;
  RETURN NEW;
END $$;
CREATE TRIGGER hide BEFORE DELETE ON post FOR EACH ROW EXECUTE FUNCTION hide();
CREATE TRIGGER tally BEFORE INSERT ON comment FOR EACH ROW EXECUTE FUNCTION tally();
INSERT INTO comment SELECT i, i % 3 FROM generate_series(1, 200) i;
DELETE FROM post WHERE id > 0;
SELECT * FROM post ORDER BY 1;

-- DDL on a table whose statement is running
CREATE TABLE busy (a int);
CREATE FUNCTION run() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN EXECUTE TG_ARGV[0]; RETURN NEW; END $$;
\set VERBOSITY terse
CREATE TRIGGER run BEFORE INSERT ON busy FOR EACH ROW EXECUTE FUNCTION run('DROP TABLE busy');
INSERT INTO busy VALUES (1);
CREATE OR REPLACE TRIGGER run AFTER INSERT ON busy FOR EACH ROW EXECUTE FUNCTION run('TRUNCATE busy');
INSERT INTO busy VALUES (1);
CREATE OR REPLACE TRIGGER run BEFORE INSERT ON busy FOR EACH ROW EXECUTE FUNCTION run('ALTER TABLE busy ADD b int');
INSERT INTO busy VALUES (1);
CREATE OR REPLACE TRIGGER run BEFORE INSERT ON busy FOR EACH ROW EXECUTE FUNCTION run('CREATE INDEX ON busy (a)');
INSERT INTO busy VALUES (1);
CREATE OR REPLACE TRIGGER run BEFORE INSERT ON busy FOR EACH ROW EXECUTE FUNCTION run('CREATE TABLE IF NOT EXISTS made (a int)');
INSERT INTO busy VALUES (1), (2);
CREATE OR REPLACE TRIGGER run BEFORE INSERT ON busy FOR EACH ROW EXECUTE FUNCTION run('COMMIT');
INSERT INTO busy VALUES (1);
SELECT * FROM busy ORDER BY 1;

-- Transition tables
CREATE TABLE item (id int PRIMARY KEY, qty int);
CREATE FUNCTION summarize() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE o text; n text;
BEGIN
  IF TG_OP <> 'INSERT' THEN SELECT count(*) || ' rows of ' || sum(qty) INTO o FROM olds; END IF;
  IF TG_OP <> 'DELETE' THEN EXECUTE 'SELECT count(n) || '' rows of '' || sum(n.qty) FROM news n' INTO n; END IF;
  RAISE NOTICE '% %: % -> %', TG_LEVEL, TG_OP, o, n;
  RETURN NULL;
END $$;
CREATE TRIGGER i AFTER INSERT ON item REFERENCING NEW TABLE AS news EXECUTE FUNCTION summarize();
CREATE TRIGGER u AFTER UPDATE ON item REFERENCING OLD TABLE AS olds NEW TABLE AS news EXECUTE FUNCTION summarize();
CREATE TRIGGER d AFTER DELETE ON item REFERENCING OLD TABLE olds EXECUTE FUNCTION summarize();
INSERT INTO item SELECT i, i % 7 FROM generate_series(1, 20000) i;
UPDATE item SET qty = qty + 1 WHERE id % 2 = 0;
DELETE FROM item WHERE id > 3;
DELETE FROM item WHERE false;
INSERT INTO item VALUES (1, 100), (9, 9) ON CONFLICT (id) DO UPDATE SET qty = excluded.qty;
MERGE INTO item USING (VALUES (1), (2), (50)) s (id) ON item.id = s.id WHEN MATCHED AND s.id = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET qty = 0 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 5);
WITH a AS (INSERT INTO item VALUES (60, 1)) INSERT INTO item VALUES (61, 2);
COPY item FROM STDIN;
70	7
\.
CREATE TRIGGER r AFTER INSERT ON item REFERENCING NEW TABLE AS news FOR EACH ROW EXECUTE FUNCTION summarize();
INSERT INTO item VALUES (80, 1), (81, 1);
CREATE TRIGGER w AFTER DELETE ON item REFERENCING OLD TABLE olds EXECUTE FUNCTION run('DELETE FROM olds');
DELETE FROM item WHERE id = 80;
