CREATE ROLE ab_reader; CREATE ROLE ab_owner;
-- What set-up scripts grant on built-in objects.
GRANT USAGE ON SCHEMA pg_catalog, information_schema, public TO ab_reader;
GRANT SELECT ON pg_stat_database, information_schema.columns TO ab_reader;
GRANT SELECT (relname) ON pg_class TO ab_reader;
GRANT EXECUTE ON FUNCTION pg_catalog.now(), pg_cancel_backend(int) TO ab_reader;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public, information_schema TO ab_reader;
GRANT USAGE ON LANGUAGE plpgsql TO ab_reader;
GRANT USAGE ON TYPE int4 TO ab_reader;
GRANT EXECUTE ON FUNCTION nowhere() TO ab_reader;
GRANT USAGE ON LANGUAGE nowhere TO ab_reader;
GRANT SELECT ON FUNCTION now() TO ab_reader;
GRANT SELECT ON pg_class TO ab_nobody;
REVOKE ALL ON pg_class FROM ab_reader;
REVOKE CREATE ON SCHEMA pg_catalog FROM PUBLIC;
DROP OWNED BY ab_reader;
-- Dependencies on roles.
CREATE SCHEMA s AUTHORIZATION ab_owner;
CREATE TABLE s.t (id int PRIMARY KEY, v text);
CREATE TYPE s.mood AS ENUM ('ok');
ALTER TABLE s.t OWNER TO ab_owner;
GRANT SELECT (v), DELETE ON s.t TO ab_reader;
GRANT USAGE ON TYPE s.mood TO ab_reader;
ALTER DEFAULT PRIVILEGES FOR ROLE ab_owner GRANT EXECUTE ON FUNCTIONS TO ab_reader;
SELECT classid::regclass::text, objsubid, refobjid::regrole::text, deptype FROM pg_shdepend
WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) ORDER BY 1, 2, 3;
SELECT pg_stat_get_numscans('s.t_pkey'::regclass), pg_stat_get_live_tuples('s.t'::regclass), pg_stat_get_last_vacuum_time('s.t'::regclass);
SET ROLE ab_reader;
SELECT to_regtype('s.mood');
ALTER SCHEMA s RENAME TO mine;
RESET ROLE;
DROP OWNED BY ab_reader, ab_owner CASCADE;
DROP ROLE ab_reader, ab_owner;
