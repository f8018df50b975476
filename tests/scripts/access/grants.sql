\set VERBOSITY default
CREATE ROLE ag_a; CREATE ROLE ag_b; CREATE ROLE "ag C"; CREATE ROLE ag_owner;
CREATE TABLE t (id serial PRIMARY KEY, v text);
CREATE SEQUENCE s;
CREATE TYPE mood AS ENUM ('ok');
PREPARE acl AS SELECT relname, relowner::regrole, relacl FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1;
GRANT SELECT, UPDATE ON t TO ag_a WITH GRANT OPTION;
GRANT SELECT ON t TO PUBLIC WITH GRANT OPTION;
GRANT USAGE ON t TO ag_a;
GRANT EXECUTE ON t TO ag_a;
GRANT FLY ON t TO ag_a;
GRANT DELETE (v) ON t TO ag_a;
GRANT SELECT (w) ON t TO ag_a;
GRANT SELECT ON t_pkey TO ag_a;
GRANT SELECT ON missing TO ag_a;
GRANT SELECT ON t TO ag_nobody;
GRANT USAGE ON SEQUENCE t TO ag_a;
GRANT SELECT, DELETE ON s TO ag_a;
GRANT TEMP ON SCHEMA public TO ag_a;
GRANT SELECT ON t TO ag_b GRANTED BY ag_a;
SET ROLE ag_a;
GRANT SELECT, INSERT ON t TO ag_b WITH GRANT OPTION;
GRANT INSERT ON t TO ag_b;
GRANT UPDATE (v) ON t TO "ag C";
SET ROLE ag_b;
GRANT ALL ON t TO "ag C";
GRANT SELECT ON t TO ag_a WITH GRANT OPTION;
REVOKE DELETE ON t FROM ag_a;
RESET ROLE;
EXECUTE acl;
SELECT grantor, grantee, privilege_type, is_grantable, with_hierarchy FROM information_schema.table_privileges WHERE table_name = 't' ORDER BY 1, 2, 3;
SELECT has_table_privilege('ag_b', 't', 'select with grant option'), has_table_privilege('public', 't', 'SELECT'),
  has_table_privilege('ag_a', 't'::regclass, 'INSERT, UPDATE'), has_table_privilege(1::oid, 'SELECT'), has_sequence_privilege('ag_a', 's', 'USAGE'),
  has_schema_privilege('ag_a', 'public', 'CREATE'), has_database_privilege('ag_a', current_database(), 'TEMP'),
  has_type_privilege('ag_a', 'mood[]', 'USAGE'), has_function_privilege('ag_a', 'abs(int)', 'EXECUTE'),
  has_language_privilege('ag_a', 'sql', 'USAGE'), has_tablespace_privilege('ag_a', 'pg_default', 'CREATE'), row_security_active('t');
SELECT has_table_privilege('t', 'FLY');
SELECT has_table_privilege('ag_nobody', 't', 'SELECT');
SELECT has_sequence_privilege('t', 'USAGE');
SELECT has_column_privilege('t', 'w', 'SELECT');
DROP ROLE "ag C";
SET ROLE ag_a;
REVOKE UPDATE (v) ON t FROM "ag C";
RESET ROLE;
REVOKE SELECT ON t FROM ag_a;
REVOKE GRANT OPTION FOR SELECT ON t FROM ag_a CASCADE;
EXECUTE acl;
-- aclitem
SELECT acldefault('r', 10), acldefault('d', 10), acldefault('c', 10), acldefault('l', 10), makeaclitem(0, 10, 'SELECT, update', true);
SELECT '"ag C"=r*w/ag_a'::aclitem, '{=r/postgres}'::aclitem[] @> '=r/postgres'::aclitem, '=r/postgres'::aclitem = '=w/postgres';
SELECT * FROM aclexplode('{postgres=a*r/postgres,=U/postgres}');
\set VERBOSITY sqlstate
SELECT 'ag_a=q/postgres'::aclitem;
SELECT 'ag_nobody=r/postgres'::aclitem;
SELECT 'ag_a'::aclitem;
\set VERBOSITY default
-- Owners
ALTER SEQUENCE t_id_seq OWNER TO ag_owner;
ALTER INDEX t_pkey OWNER TO ag_owner;
ALTER TABLE t OWNER TO ag_owner;
ALTER TYPE mood OWNER TO ag_owner;
ALTER SEQUENCE s OWNED BY t.id;
CREATE SCHEMA AUTHORIZATION ag_owner;
EXECUTE acl;
SET SESSION AUTHORIZATION ag_owner;
SELECT current_schema;
ALTER TABLE t OWNER TO ag_a;
ALTER SCHEMA public OWNER TO ag_owner;
REVOKE ALL ON t FROM ag_owner;
SELECT * FROM t;
GRANT SELECT ON t TO ag_owner;
SELECT * FROM t;
ALTER DEFAULT PRIVILEGES FOR ROLE ag_a GRANT SELECT ON TABLES TO ag_b;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO ag_b;
ALTER DEFAULT PRIVILEGES IN SCHEMA ag_owner GRANT INSERT ON TABLES TO ag_a, PUBLIC;
ALTER DEFAULT PRIVILEGES IN SCHEMA ag_owner GRANT USAGE ON SEQUENCES TO ag_a;
ALTER DEFAULT PRIVILEGES IN SCHEMA ag_owner GRANT USAGE ON SCHEMAS TO ag_a;
ALTER DEFAULT PRIVILEGES REVOKE USAGE ON TYPES FROM PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT EXECUTE ON FUNCTIONS TO PUBLIC;
CREATE TABLE made (id serial);
CREATE TYPE kind AS ENUM ();
RESET SESSION AUTHORIZATION;
SELECT relname, relacl FROM pg_class WHERE relnamespace = 'ag_owner'::regnamespace ORDER BY 1;
SELECT typacl FROM pg_type WHERE typname = 'kind';
SELECT defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl FROM pg_default_acl ORDER BY oid;
DROP ROLE ag_owner;
REASSIGN OWNED BY ag_owner TO ag_b;
REASSIGN OWNED BY postgres TO ag_b;
EXECUTE acl;
SELECT nspowner::regrole, nspacl FROM pg_namespace WHERE nspname IN ('ag_owner', 'public') ORDER BY nspname;
DROP OWNED BY ag_a, "ag C";
DROP OWNED BY ag_owner;
DROP ROLE ag_owner, ag_a, "ag C";
SELECT count(*) FROM pg_default_acl;
DROP OWNED BY ag_b;
DROP ROLE ag_b;
EXECUTE acl;
-- Databases
CREATE ROLE ag_maker CREATEDB;
CREATE DATABASE ag_db OWNER ag_maker CONNECTION LIMIT 3;
DROP ROLE ag_maker;
SET ROLE ag_maker;
ALTER DATABASE ag_db SET work_mem = '8MB';
ALTER DATABASE ag_db SET log_statement = 'all';
ALTER DATABASE ag_db CONNECTION LIMIT -5;
ALTER DATABASE ag_db ALLOW_CONNECTIONS false IS_TEMPLATE true;
ALTER DATABASE ag_db RENAME TO ag_renamed;
ALTER DATABASE postgres CONNECTION LIMIT 1;
REVOKE CONNECT ON DATABASE ag_renamed FROM PUBLIC;
SELECT datdba::regrole, datconnlimit, datallowconn, datacl, setconfig
FROM pg_database d JOIN pg_db_role_setting ON setdatabase = d.oid WHERE datname = 'ag_renamed';
DROP DATABASE ag_renamed;
ALTER DATABASE ag_renamed IS_TEMPLATE false;
DROP DATABASE ag_renamed;
RESET ROLE;
DROP ROLE ag_maker;
