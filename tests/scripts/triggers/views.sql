\set VERBOSITY terse
\set QUIET off
CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE NOTICE '% % % on %: % -> %', TG_WHEN, TG_LEVEL, TG_OP, TG_TABLE_NAME, OLD, NEW; RETURN coalesce(NEW, OLD); END $$;
CREATE TABLE person (id serial PRIMARY KEY, name text);
CREATE TABLE phone (person int, number text);
CREATE VIEW contact AS SELECT id, name, number FROM person LEFT JOIN phone ON person = id;
CREATE FUNCTION store() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'INSERT' THEN
    IF NEW.name IS NULL THEN RETURN NULL; END IF;
    INSERT INTO person (name) VALUES (NEW.name) RETURNING id INTO NEW.id;
    INSERT INTO phone VALUES (NEW.id, NEW.number);
  ELSIF TG_OP = 'UPDATE' THEN
    UPDATE phone SET number = NEW.number WHERE person = OLD.id;
    IF NOT FOUND THEN RETURN NULL; END IF;
  ELSE
    DELETE FROM person WHERE id = OLD.id;
    RETURN OLD;
  END IF;
  RETURN NEW;
END $$;
INSERT INTO contact VALUES (1);
CREATE TRIGGER store INSTEAD OF INSERT OR UPDATE OR DELETE ON contact FOR EACH ROW EXECUTE FUNCTION store();
CREATE TRIGGER sb BEFORE INSERT OR UPDATE OR DELETE ON contact EXECUTE FUNCTION tell();
CREATE TRIGGER sa AFTER INSERT OR UPDATE OR DELETE ON contact EXECUTE FUNCTION tell();
ALTER VIEW contact ALTER number SET DEFAULT 'unlisted';
INSERT INTO contact (name) VALUES ('ann'), (NULL), ('bob') RETURNING *;
UPDATE contact SET number = s.n FROM (VALUES ('ann', '555')) s (name, n) WHERE s.name = contact.name RETURNING contact.*, s.n;
DELETE FROM contact WHERE name = 'bob' RETURNING *;
COPY contact (name, number) FROM STDIN;
cy	777
\.
INSERT INTO contact (name) VALUES ('di') ON CONFLICT DO NOTHING;
INSERT INTO contact (name) VALUES ('di') ON CONFLICT (id) DO UPDATE SET name = 'x';
MERGE INTO contact USING phone ON false WHEN NOT MATCHED THEN DO NOTHING;
CREATE VIEW short AS SELECT name, number FROM contact WHERE length(name) < 3 WITH CHECK OPTION;
INSERT INTO short VALUES ('ed') RETURNING *;
INSERT INTO short VALUES ('flora');
UPDATE short SET number = '0' WHERE name = 'ed';
SELECT * FROM contact ORDER BY 1;
SELECT table_name, is_updatable, is_trigger_insertable_into, is_trigger_updatable FROM information_schema.views WHERE table_schema = 'public' ORDER BY 1;
CREATE OR REPLACE VIEW contact AS SELECT id, name, number, 1 AS extra FROM person LEFT JOIN phone ON person = id;
INSERT INTO contact (name) VALUES ('gus') RETURNING *;

-- A view without INSTEAD OF fires its table's triggers and not its own
CREATE VIEW names AS SELECT name FROM person;
CREATE TRIGGER v BEFORE UPDATE ON names EXECUTE FUNCTION tell();
CREATE TRIGGER t BEFORE UPDATE OF name ON person FOR EACH ROW EXECUTE FUNCTION tell();
UPDATE names SET name = 'Ann' WHERE name = 'ann';
