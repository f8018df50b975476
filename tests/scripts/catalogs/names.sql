-- The aliases of oid read and print names, and the built-in objects have PostgreSQL's OIDs.
\set VERBOSITY terse
CREATE SCHEMA "Other";
CREATE TYPE "Other".mood AS ENUM ('sad');
CREATE TABLE "Mixed Case" (a int);
SELECT 'pg_class'::regclass::oid, 1259::regclass, 'information_schema.tables'::regclass, 'pg_catalog.pg_type'::regclass;
SELECT t::regtype FROM unnest(ARRAY['int', 'pg_catalog.int8', 'double precision', 'varchar(10)', 'char', '"char"', 'timestamp(3) with time zone', 'int[][]', '_text',
  'integer ARRAY', 'dec', 'bit varying', '"Other".mood[]', '"Mixed Case"', 'pg_class', 'information_schema.yes_or_no', 'interval day', 'record[]', '23', '-', '"any"']) t;
SELECT 'nope'::regtype;
SELECT 'nope.int4'::regtype;
SELECT 'void[]'::regtype;
SELECT 'text(3)'::regtype;
SELECT to_regtype('nope'), to_regtype('nope.x'), to_regtype('mood'), to_regtype('text'), to_regclass('pg_am'), to_regnamespace('x'), to_regrole('postgres'), to_regproc('abs'), to_regprocedure('now()');
SELECT 'now'::regproc, 'now'::regproc::oid, 'pg_catalog.array_in'::regproc, 1397::regproc, 870::regprocedure, 'information_schema._pg_index_position'::regproc;
SELECT 'lower ( text )'::regprocedure::oid, 'round(numeric(3,1), int)'::regprocedure, 'concat("any")'::regprocedure;
SELECT 'abs'::regproc;
SELECT 'nope'::regproc;
SELECT 'lower'::regprocedure;
SELECT 'lower(text'::regprocedure;
SELECT 'lower(text,)'::regprocedure;
SELECT 'lower(int)'::regprocedure;
SELECT '=(int,int)'::regoperator::oid, '-(NONE,bigint)'::regoperator, 96::regoper, '|/'::regoper;
SELECT '='::regoper;
SELECT '=(int)'::regoperator;
SELECT '"Other"'::regnamespace, 11::regnamespace, 10::regrole, 12345::regnamespace, '"C"'::regcollation::oid, 100::regcollation;
SELECT 'other'::regnamespace;
SELECT 'a.b'::regrole;
SELECT 'nope'::regcollation;
SELECT format_type(1043, 14), format_type(1015, 14), format_type(1042, -1), format_type(1042, NULL), format_type(1700, 327686), format_type(1114, 3), format_type(23, 5),
  format_type(25, 5), format_type(0, NULL), format_type(99999, NULL), format_type(NULL, 1), format_type(22, NULL), format_type(18, -1), format_type(19, -1);
SELECT pg_typeof('sad'::"Other".mood), pg_typeof(pg_typeof(1)), pg_typeof(1) = 'int'::regtype, pg_typeof(ARRAY[1.5]), pg_typeof(NULL), pg_typeof(ROW(1));
SELECT pg_type_is_visible('"Other".mood'::regtype), pg_type_is_visible(23), pg_type_is_visible(1), pg_function_is_visible(870), pg_operator_is_visible(96);
SELECT current_schemas(true), current_schemas(false);
SET search_path = "Other";
SELECT 'mood'::regtype, 'public."Mixed Case"[]'::regtype, 'public."Mixed Case"'::regclass;

SELECT t.oid, typname, typlen, typtype, typcategory, typelem, typarray, typinput, p.proname FROM pg_type t JOIN pg_proc p ON p.oid = typreceive
  WHERE typname IN ('int4', '_int4', 'name', 'oidvector', 'jsonb', 'record') ORDER BY 1;
SELECT oid, prokind, proisstrict, proretset, provolatile, pronargs, pronargdefaults, prorettype::regtype, proargtypes, provariadic, proargmodes, proargnames, oidvectortypes(proargtypes),
    pg_get_function_arguments(oid), pg_get_function_result(oid)
  FROM pg_proc WHERE proname IN ('ascii', 'concat_ws', 'row_number', 'bool_and', 'pg_options_to_table', 'random') ORDER BY 1;
SELECT oprname, oprkind, oprcom, oprnegate, oprcode, oprresult FROM pg_operator WHERE oid IN (96, 97, 558) ORDER BY oid;
SELECT casttarget::regtype, castcontext, castmethod FROM pg_cast WHERE castsource = 'int2'::regtype AND casttarget IN (20, 23, 700, 1700) ORDER BY casttarget;
SELECT aggfnoid::oid, aggkind FROM pg_aggregate WHERE aggfnoid = 'bool_or'::regproc;
SELECT pg_get_userbyid(10), pg_get_userbyid(1), pg_encoding_to_char(6), pg_encoding_to_char(99), pg_char_to_encoding('utf-8'), pg_char_to_encoding('x'), pg_tablespace_location(1663);
SELECT * FROM pg_options_to_table('{a=1,b,c=x=y}');
SELECT count(*) FROM pg_partition_ancestors('public."Mixed Case"');
SELECT catcode, catdesc, count(*) FROM pg_get_keywords() GROUP BY 1, 2 ORDER BY 1;
SELECT * FROM pg_timezone_names WHERE name IN ('Asia/Kolkata', 'UTC') ORDER BY 1;
SELECT * FROM pg_timezone_abbrevs WHERE abbrev IN ('ACDT', 'PST') ORDER BY 1;
SELECT extname, extversion, obj_description(oid, 'pg_extension') FROM pg_extension;
