\set VERBOSITY default
\set QUIET off
CREATE TABLE t (a int, b text);
PREPARE put (int) AS INSERT INTO t VALUES ($1, $2);
PREPARE get AS SELECT * FROM t WHERE a >= $1 ORDER BY a;
PREPARE get AS SELECT 1;
PREPARE bad AS SELECT $2::int;
PREPARE bad AS SELECT * FROM missing;
EXECUTE put (1, 'one');
EXECUTE put (1 + 1, upper('two'));
EXECUTE put (1);
EXECUTE put (true, 'x');
EXECUTE get (2);
EXECUTE get (1) \bind \g
EXECUTE missing;
-- A plan follows the catalog and the search path.
DROP TABLE t;
\set VERBOSITY sqlstate
EXECUTE get (1);
\set VERBOSITY default
CREATE TABLE t (a int, b text);
EXECUTE put (3, 'three');
EXECUTE get (1);
CREATE SCHEMA s;
CREATE TABLE s.t AS SELECT 4 AS a, 'four' AS b;
EXECUTE get (1);
SET search_path = s, public;
EXECUTE get (1);
BEGIN;
DROP TABLE s.t;
CREATE TABLE s.t (a bigint, b text);
EXECUTE get (1);
ROLLBACK;
EXECUTE get (1);
RESET search_path;
DISCARD PLANS;
EXECUTE get (1);
-- A literal is read when it is prepared, and a stable function when it runs.
PREPARE zoned AS SELECT '2020-01-01'::timestamptz AS literal, '2020-01-01'::date::timestamptz AS converted;
EXECUTE zoned;
SET TimeZone = 'Asia/Tokyo';
EXECUTE zoned;
-- Prepared statements outlive their transaction.
BEGIN;
PREPARE lasting AS SELECT 1 AS one;
ROLLBACK;
EXECUTE lasting;
DEALLOCATE lasting;
DEALLOCATE lasting;
DEALLOCATE ALL;
EXECUTE get (1);
PREPARE again AS SELECT 1;
BEGIN;
DISCARD ALL;
ROLLBACK;
DISCARD TEMP;
DISCARD SEQUENCES;
CLOSE ALL;
CLOSE missing;
DISCARD ALL;
EXECUTE again;
SHOW TimeZone;
