-- How the catalogs show users' routines.
CREATE SCHEMA app;
CREATE TYPE mood AS ENUM ('sad', 'ok');
CREATE TABLE item (id int PRIMARY KEY, name varchar(20));
CREATE FUNCTION plus(a int, b int DEFAULT 1, "C" text DEFAULT 'x') RETURNS int LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS 'SELECT a + b';
CREATE FUNCTION app.total(VARIADIC numeric[]) RETURNS numeric LANGUAGE sql STABLE LEAKPROOF COST 2.5 AS 'SELECT sum(x) FROM unnest($1) x';
CREATE FUNCTION listing(m mood) RETURNS TABLE (id int, name varchar) LANGUAGE sql ROWS 5 SECURITY DEFINER
  SET search_path = public, "My Schema", pg_temp SET work_mem = '8MB' SET datestyle = 'ISO, DMY' AS 'SELECT * FROM item';
CREATE FUNCTION halves(INOUT n int, OUT rest int) LANGUAGE plpgsql AS $body$ BEGIN rest := n % 2; n := n / 2; END -- $function$
$body$;
CREATE FUNCTION items() RETURNS SETOF item LANGUAGE sql AS 'TABLE item';
CREATE FUNCTION first(VARIADIC anyarray) RETURNS anyelement LANGUAGE sql AS 'SELECT $1[1]';
CREATE PROCEDURE store(n int, OUT done bool, INOUT note text DEFAULT NULL) LANGUAGE plpgsql AS 'BEGIN done := true; END';
COMMENT ON FUNCTION plus IS 'adds';
COMMENT ON PROCEDURE store(int, text) IS 'stores';
CREATE VIEW own AS SELECT oid, proname FROM pg_proc WHERE pronamespace IN ('public'::regnamespace, 'app'::regnamespace);

SELECT proname, l.lanname, procost, prorows, provariadic::regtype, prokind, prosecdef, proleakproof, proisstrict, proretset, provolatile, proparallel,
  pronargs, pronargdefaults, prorettype::regtype, proargtypes::oid[]::regtype[], proallargtypes::regtype[], proargmodes, proargnames,
  pg_get_expr(proargdefaults, 0), prosrc, probin, proconfig, proacl, prosqlbody IS NULL
FROM pg_proc p JOIN pg_language l ON l.oid = prolang WHERE p.oid IN (SELECT oid FROM own) ORDER BY 1;
SELECT oid::regproc, oid::regprocedure, pg_function_is_visible(oid), pg_get_function_arguments(oid), pg_get_function_identity_arguments(oid),
  pg_get_function_result(oid), pg_get_function_arg_default(oid, 2), obj_description(oid, 'pg_proc'), pg_describe_object('pg_proc'::regclass, oid, 0)
FROM own ORDER BY proname;
SELECT pg_get_functiondef(oid) FROM own ORDER BY proname;
SELECT 'plus'::regproc, 'app.total(numeric[])'::regprocedure, to_regproc('total'), to_regprocedure('plus(int)');
SELECT routine_schema, routine_name, routine_type, data_type, type_udt_name, dtd_identifier, routine_body, routine_definition, external_language,
  is_deterministic, is_null_call, security_type FROM information_schema.routines WHERE routine_schema IN ('public', 'app') ORDER BY 2;
SELECT routine_name, ordinal_position, parameter_mode, parameter_name, p.data_type, p.udt_name, parameter_default
FROM information_schema.parameters p JOIN information_schema.routines r USING (specific_name) WHERE routine_schema IN ('public', 'app') ORDER BY 1, 2;

-- Dependencies
CREATE TABLE uses (a int DEFAULT plus(1) CONSTRAINT small CHECK (plus(a) < 9), b int GENERATED ALWAYS AS (plus(a, 2)) STORED);
CREATE INDEX uses_plus ON uses (plus(a));
CREATE VIEW sums AS SELECT app.total(1, 2.5), app.total(VARIADIC ARRAY[a]) AS listed, plus(b => 2, a => a), (halves(a)).rest FROM uses, listing('ok') l, items();
SELECT pg_describe_object(classid, objid, objsubid), pg_describe_object(refclassid, refobjid, refobjsubid), deptype FROM pg_depend
WHERE classid = 'pg_proc'::regclass AND objid IN (SELECT oid FROM own) OR refclassid = 'pg_proc'::regclass AND refobjid IN (SELECT oid FROM own) ORDER BY 1, 2;

-- Definitions follow a routine's name and the search path.
ALTER FUNCTION plus RENAME TO "Add";
SET search_path = app;
SELECT pg_get_viewdef('public.sums');
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'public.uses'::regclass ORDER BY adnum;
SELECT pg_get_indexdef('public.uses_plus'::regclass), pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'small';
RESET search_path;

-- Bodies in standard SQL
CREATE FUNCTION twice(n int) RETURNS bigint RETURN n + $1;
CREATE FUNCTION unnamed(int, int) RETURNS int BEGIN ATOMIC RETURN $2 + $1; END;
CREATE FUNCTION size(low int) RETURNS text RETURN CASE WHEN (SELECT count(*) FROM item WHERE id > low) > 1 THEN 'many' ELSE 'few' END;
CREATE FUNCTION name_of(i item) RETURNS text RETURN i.name || name_of.i.id;
CREATE FUNCTION named(id int) RETURNS SETOF varchar BEGIN ATOMIC SELECT 1; SELECT name FROM item WHERE item.id = named.id ORDER BY name; END;
CREATE PROCEDURE nothing() BEGIN ATOMIC END;
ALTER TABLE item RENAME TO thing;
ALTER FUNCTION named RENAME TO called;
SELECT pg_get_functiondef(oid) FROM own WHERE proname IN ('twice', 'unnamed', 'size', 'name_of', 'called', 'nothing') ORDER BY proname;
