CREATE ROLE views_owner;
CREATE ROLE views_reader;
GRANT CREATE ON SCHEMA public TO views_owner, views_reader;
CREATE TABLE t (id int, open text, secret text);
INSERT INTO t VALUES (1, 'a', 'x'), (2, 'b', 'y');
GRANT SELECT, INSERT, UPDATE ON t TO views_owner;

SET ROLE views_owner;
CREATE VIEW v AS SELECT id, open FROM t WHERE secret <> 'y' WITH CHECK OPTION;
CREATE VIEW invoked WITH (security_invoker) AS SELECT id FROM t;
GRANT SELECT ON invoked TO views_reader;

SET ROLE views_reader;
SELECT * FROM v;
SELECT * FROM invoked;
DROP VIEW v;
CREATE OR REPLACE VIEW v AS SELECT 1 AS id, '' AS open;
CREATE VIEW own AS SELECT * FROM t;
SELECT * FROM own;
DELETE FROM own;
BEGIN;
LOCK own;
ROLLBACK;

SET ROLE views_owner;
GRANT SELECT (id), UPDATE (open), DELETE ON v TO views_reader;
SET ROLE views_reader;
SELECT id FROM v;
SELECT open FROM v;
SELECT id FROM v FOR UPDATE;
UPDATE v SET open = 'c' WHERE id = 1;
UPDATE v SET open = open;
UPDATE v SET id = 3;
INSERT INTO v VALUES (3, 'c');
-- The owner may not delete.
DELETE FROM v;

RESET ROLE;
REVOKE SELECT ON t FROM views_owner;
SELECT id FROM v;
ALTER VIEW v OWNER TO CURRENT_USER;
SET ROLE views_reader;
SELECT id FROM v;

RESET ROLE;
DROP TABLE t CASCADE;
REVOKE CREATE ON SCHEMA public FROM views_owner, views_reader;
DROP ROLE views_owner, views_reader;
