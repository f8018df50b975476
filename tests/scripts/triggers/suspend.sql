-- Each side of a foreign key is switched by its own table.
CREATE TABLE parent (id int PRIMARY KEY);
CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE, CONSTRAINT small CHECK (id < 100));
INSERT INTO parent VALUES (1), (2), (3);
INSERT INTO child VALUES (1, 1), (2, 2), (3, 3);
ALTER TABLE child DISABLE TRIGGER USER;
INSERT INTO child VALUES (4, 9);
ALTER TABLE child DISABLE TRIGGER ALL;
SELECT tgrelid::regclass, tgfoid::regproc, tgtype, tgenabled, tgisinternal, tgconstrrelid::regclass, tgconstrindid::regclass, tgdeferrable, tgnargs, tgattr, tgargs FROM pg_trigger ORDER BY tgname;
INSERT INTO child VALUES (4, 9);
UPDATE child SET parent = 8 WHERE id = 4;
WITH added AS (INSERT INTO child VALUES (5, 9)) INSERT INTO child VALUES (6, 9);
MERGE INTO child USING (VALUES (7)) v (id) ON child.id = v.id WHEN NOT MATCHED THEN INSERT VALUES (v.id, 9);
INSERT INTO child VALUES (7, 0) ON CONFLICT (id) DO UPDATE SET parent = 10;
INSERT INTO child VALUES (100, 1);
DELETE FROM parent WHERE id = 1;
ALTER TABLE child ENABLE TRIGGER ALL;
ALTER TABLE parent DISABLE TRIGGER ALL;
DELETE FROM parent WHERE id = 2;
INSERT INTO child VALUES (8, 9);
TABLE child ORDER BY id;
BEGIN;
ALTER TABLE parent ENABLE TRIGGER ALL;
ROLLBACK;
UPDATE parent SET id = 4;
ALTER TABLE parent ENABLE TRIGGER ALL;
ALTER TABLE parent DISABLE TRIGGER missing;

-- A replica checks no foreign key.
SET session_replication_role = replica;
INSERT INTO child VALUES (9, 9);
WITH added AS (INSERT INTO child VALUES (10, 9)) INSERT INTO child VALUES (11, 9);
INSERT INTO child VALUES (9, 9);
SET session_replication_role = local;
INSERT INTO child VALUES (12, 9);
RESET session_replication_role;

-- Clearing convalidated makes VALIDATE look at the rows again.
ALTER TABLE child VALIDATE CONSTRAINT child_parent_fkey;
BEGIN;
UPDATE pg_catalog.pg_constraint SET convalidated = false WHERE conname = 'child_parent_fkey' AND connamespace::regnamespace = 'public'::regnamespace;
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'child_parent_fkey';
ALTER TABLE child VALIDATE CONSTRAINT child_parent_fkey;
ROLLBACK;
SELECT convalidated FROM pg_constraint WHERE conname = 'child_parent_fkey';
UPDATE pg_constraint k SET convalidated = false FROM pg_class c WHERE c.oid = k.conrelid AND c.relname = 'child' AND contype = 'c' RETURNING conname, convalidated;
UPDATE pg_constraint SET convalidated = false WHERE contype = 'f' AND conrelid IN (SELECT oid FROM pg_class WHERE relname = 'child');
SELECT conname, convalidated FROM pg_constraint WHERE conrelid = 'child'::regclass ORDER BY 1;
DELETE FROM child WHERE parent NOT IN (TABLE parent);
ALTER TABLE child VALIDATE CONSTRAINT child_parent_fkey, VALIDATE CONSTRAINT small;
SELECT conname, convalidated FROM pg_constraint WHERE conrelid = 'child'::regclass ORDER BY 1;

-- Deferred checks keep a table from being switched.
CREATE TABLE later (parent int REFERENCES parent DEFERRABLE INITIALLY DEFERRED);
BEGIN;
INSERT INTO later VALUES (7);
ALTER TABLE later DISABLE TRIGGER ALL;
ROLLBACK;
CREATE VIEW shown AS TABLE later;
ALTER TABLE shown DISABLE TRIGGER ALL;
