-- A parent's row triggers fire in its partitions, present and future, and its statement triggers only when it is named.
CREATE TABLE log (entry text);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO log VALUES (concat_ws(' ', TG_NAME, TG_TABLE_NAME, TG_OP, OLD, NEW));
  RETURN CASE WHEN TG_LEVEL = 'ROW' THEN coalesce(NEW, OLD) END;
END $$;
CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW.name = 'skip' THEN RETURN NULL; END IF;
  IF NEW.name = 'jump' THEN NEW.id := NEW.id + 10; END IF;
  NEW.name := upper(NEW.name);
  RETURN NEW;
END $$;
CREATE TABLE t (id int PRIMARY KEY, name text) PARTITION BY RANGE (id);
CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (10);
CREATE TRIGGER own BEFORE INSERT OR UPDATE ON t_low FOR EACH ROW EXECUTE FUNCTION shout();
INSERT INTO t VALUES (1, 'a'), (2, 'skip'), (3, 'c') RETURNING *;
CREATE TRIGGER after_row AFTER INSERT OR UPDATE OF name OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER before_row BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.name <> 'quiet') EXECUTE FUNCTION note();
CREATE TRIGGER whole AFTER UPDATE ON t EXECUTE FUNCTION note();
CREATE TABLE t_high (name text, id int NOT NULL);
ALTER TABLE t ATTACH PARTITION t_high FOR VALUES FROM (10) TO (20);
CREATE TABLE t_rest PARTITION OF t DEFAULT;
INSERT INTO t VALUES (11, 'k'), (21, 'quiet');
INSERT INTO t VALUES (4, 'jump');
UPDATE t SET name = 'jump' WHERE id = 3 RETURNING tableoid::regclass, *;
UPDATE t_high SET name = 'l' WHERE id = 11;
INSERT INTO t VALUES (1, 'x') ON CONFLICT (id) DO UPDATE SET name = excluded.name || 'y' RETURNING *;
DELETE FROM t WHERE id = 21;
COPY t FROM STDIN;
5	e
15	o
\.
SELECT * FROM t ORDER BY id;
SELECT * FROM log ORDER BY 1;
DROP TRIGGER after_row ON t_low;
ALTER TRIGGER after_row ON t RENAME TO later;
ALTER TABLE t DISABLE TRIGGER before_row;
ALTER TABLE t DETACH PARTITION t_rest;
SELECT tgrelid::regclass::text, tgname, tgenabled, tgparentid <> 0, pg_get_triggerdef(oid) FROM pg_trigger ORDER BY 1, 2;
CREATE TRIGGER early BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION shout();
INSERT INTO t VALUES (4, 'jump');
DROP TRIGGER early ON t;
DROP TRIGGER later ON t;
DROP FUNCTION note CASCADE;
SELECT tgname FROM pg_trigger;
