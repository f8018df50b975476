-- A statement's own writes, beside all that its triggers may do between its rows
\set VERBOSITY terse
CREATE TABLE t (id int PRIMARY KEY, v text UNIQUE);
CREATE TABLE side (id int PRIMARY KEY);
CREATE FUNCTION guarded() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  BEGIN
    INSERT INTO side VALUES (NEW.id / 2);
    PERFORM count(*) FROM t;
    IF NEW.id % 3 = 0 THEN INSERT INTO t VALUES (-NEW.id - 1000); RAISE 'undo'; END IF;
  EXCEPTION WHEN unique_violation OR raise_exception THEN NEW.v := SQLSTATE || NEW.id;
  END;
  RETURN NEW;
END $$;
CREATE TRIGGER guarded BEFORE INSERT OR UPDATE ON t FOR EACH ROW WHEN (NEW.id > 0) EXECUTE FUNCTION guarded();
INSERT INTO t SELECT generate_series(1, 7);
SELECT * FROM t ORDER BY 1;
UPDATE t SET id = id + 20;
SELECT * FROM t ORDER BY 1;
INSERT INTO t VALUES (50), (50), (51);
INSERT INTO t VALUES (21), (60), (60) ON CONFLICT DO NOTHING;
SELECT count(*), (SELECT count(*) FROM side) FROM t;

-- A handler in the trigger does not catch the statement's own duplicate
CREATE OR REPLACE FUNCTION guarded() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN PERFORM count(*) FROM t; RETURN NEW; EXCEPTION WHEN others THEN RETURN NULL; END $$;
INSERT INTO t VALUES (70), (70), (71), (72);
SELECT count(*) FROM t;

-- Columns of every kind
CREATE DOMAIN short AS varchar(4) NOT NULL DEFAULT 'd' CHECK (VALUE <> 'no');
CREATE TYPE state AS ENUM ('new', 'done');
CREATE TYPE place AS (x int, y numeric);
CREATE TABLE wide (id int GENERATED ALWAYS AS IDENTITY, gone int, s short, st state DEFAULT 'new', p place, n numeric, c char(3), i interval, u uuid, b bytea, doc tsvector);
ALTER TABLE wide DROP gone;
CREATE UNIQUE INDEX ON wide (lower(s)) WHERE st = 'done';
CREATE FUNCTION complete() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.st := 'done'; NEW.p.x := NEW.id; NEW.n := coalesce(OLD.n, 0.5) * 10 ^ (NEW.id * 12); NEW.c := 'a'; NEW.i := '1 day'; NEW.b := NEW.s::text;
  NEW.doc := to_tsvector('english', 'running ' || NEW.s);
  IF NEW.s = 'bad' THEN NEW.s := 'no'; END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER complete BEFORE INSERT OR UPDATE ON wide FOR EACH ROW EXECUTE FUNCTION complete();
INSERT INTO wide (s) VALUES ('a'), (DEFAULT), ('B') RETURNING *;
INSERT INTO wide (s) VALUES ('b');
INSERT INTO wide (s) VALUES ('bad');
INSERT INTO wide (s) VALUES ('A') ON CONFLICT (lower(s)) WHERE st = 'done' DO UPDATE SET s = excluded.s RETURNING id, s, n;
ALTER TYPE state ADD VALUE 'late';
ALTER TYPE place ADD ATTRIBUTE z text;
ALTER TABLE wide ALTER i TYPE text, ADD extra float8 DEFAULT random() * 0;
UPDATE wide SET st = 'late' WHERE lower(s) = 'b' AND st = 'done' RETURNING *;
UPDATE wide SET s = $1 WHERE id = $2 RETURNING s, b \bind z 2 \g

-- Many rows, in files, with a join
CREATE TABLE big (id int PRIMARY KEY, n int, note text);
CREATE TABLE trail (id int, n int);
INSERT INTO big SELECT i, 0 FROM generate_series(1, 70000) i;
CHECKPOINT;
CREATE FUNCTION follow() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF OLD.id % 5000 = 0 THEN INSERT INTO trail SELECT OLD.id, n FROM big WHERE id = OLD.id; END IF;
  NEW.note := OLD.n || '>' || NEW.n;
  RETURN CASE WHEN OLD.id % 7 > 0 THEN NEW END;
END $$;
CREATE TRIGGER b BEFORE UPDATE ON big FOR EACH ROW EXECUTE FUNCTION follow();
CREATE TRIGGER a AFTER UPDATE ON big FOR EACH ROW WHEN (NEW.id % 100 = 0) EXECUTE FUNCTION follow();
UPDATE big SET n = s.i % 3 + 1 FROM (SELECT i / 2 * 2 FROM generate_series(4000, 34000) i) s (i) WHERE id = s.i;
\echo :ROW_COUNT
SELECT note, count(*) FROM big GROUP BY 1 ORDER BY 1;
SELECT * FROM trail ORDER BY 1, 2;

-- A trigger inside a loop over its table, a function that a statement calls, and a procedure that commits
CREATE TABLE job (id int, tries int DEFAULT 0);
CREATE FUNCTION retry() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.tries := OLD.tries + 1; PERFORM set_config('app.last', NEW.id::text, true); RETURN NEW; END $$;
CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'vetoed %', NEW.id; END $$;
CREATE TRIGGER retry BEFORE UPDATE ON job FOR EACH ROW EXECUTE FUNCTION retry();
CREATE CONSTRAINT TRIGGER veto AFTER UPDATE ON job INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.tries > 3 AND NEW.id = 2) EXECUTE FUNCTION veto();
INSERT INTO job VALUES (1), (2);
DO $$ DECLARE c CURSOR FOR SELECT * FROM job FOR UPDATE; BEGIN FOR r IN c LOOP UPDATE job SET id = id WHERE CURRENT OF c; END LOOP; END $$;
CREATE FUNCTION poke(n int) RETURNS text LANGUAGE plpgsql AS $$ BEGIN UPDATE job SET id = id WHERE id = n; RETURN current_setting('app.last'); END $$;
SELECT id, tries, poke(id) FROM (SELECT * FROM job ORDER BY 1) j;
DO $$ BEGIN FOR i IN 1..3 LOOP UPDATE job SET id = id; COMMIT; END LOOP; END $$;
SELECT * FROM job ORDER BY 1;

-- Whose privileges count
CREATE ROLE trigger_guest;
CREATE TABLE open (id int);
GRANT INSERT ON open TO trigger_guest;
CREATE FUNCTION spy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO side VALUES (NEW.id); RETURN NEW; END $$;
REVOKE ALL ON FUNCTION spy FROM PUBLIC;
CREATE TRIGGER spy AFTER INSERT ON open FOR EACH ROW EXECUTE FUNCTION spy();
SET ROLE trigger_guest;
INSERT INTO open VALUES (900);
CREATE TEMP TABLE mine (id int);
CREATE TRIGGER spy AFTER INSERT ON mine FOR EACH ROW EXECUTE FUNCTION spy();
CREATE TRIGGER other AFTER INSERT ON open EXECUTE FUNCTION veto();
ALTER TABLE open DISABLE TRIGGER spy;
DROP TABLE mine;
RESET ROLE;
ALTER FUNCTION spy SECURITY DEFINER;
SET ROLE trigger_guest;
INSERT INTO open VALUES (900);
RESET ROLE;
SELECT * FROM side WHERE id = 900;
DROP TABLE open;
DROP ROLE trigger_guest;

-- A loop in a trigger can be cancelled
CREATE FUNCTION spin() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN LOOP END LOOP; END $$;
CREATE TRIGGER spin AFTER DELETE ON job EXECUTE FUNCTION spin();
SET statement_timeout = 200;
DELETE FROM job;
RESET statement_timeout;
SELECT count(*) FROM job;
