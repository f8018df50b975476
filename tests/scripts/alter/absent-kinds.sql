\set VERBOSITY default
\set QUIET off
-- A script may clear away kinds of object that it never created.
CREATE TABLE t ();
DROP FOREIGN TABLE IF EXISTS remote, nowhere.remote CASCADE;
DROP FOREIGN TABLE IF EXISTS t;
DROP FOREIGN TABLE remote;
DROP SERVER IF EXISTS remote;
DROP FOREIGN DATA WRAPPER IF EXISTS remote;
DROP PUBLICATION IF EXISTS changes, more;
DROP PUBLICATION changes;
DROP EVENT TRIGGER IF EXISTS watch;
DROP COLLATION IF EXISTS caseless, public."C";
DROP COLLATION nowhere.caseless;
