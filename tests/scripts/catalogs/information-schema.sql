-- information_schema describes tables, columns, constraints and sequences as PostgreSQL does.
CREATE SCHEMA app;
CREATE TYPE app.mood AS ENUM ('sad', 'glad');
CREATE TABLE parent (id serial PRIMARY KEY, code varchar(10) UNIQUE, price numeric(5,2) CHECK (price > 0), twice int GENERATED ALWAYS AS (id * 2) STORED,
  n bigint GENERATED ALWAYS AS IDENTITY (START 5 INCREMENT 2), gone int, span interval day to second(3), list int[], mood app.mood, at timestamp(2), flag char(3));
ALTER TABLE parent DROP gone;
ALTER TABLE parent ADD late int DEFAULT 5;
CREATE TABLE app.child (a int, b text NOT NULL, c varchar(10), CHECK (a < length(b)), UNIQUE NULLS NOT DISTINCT (b, a) DEFERRABLE,
  FOREIGN KEY (a) REFERENCES parent ON DELETE SET NULL (a), FOREIGN KEY (c) REFERENCES parent (code) MATCH FULL ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED);
CREATE INDEX ON app.child (b DESC, c varchar_pattern_ops) INCLUDE (a);
CREATE INDEX hashed ON app.child USING hash (a);
CREATE SEQUENCE app.counter AS smallint START 3 CYCLE;
SELECT table_schema, table_name, table_type, is_insertable_into, is_typed, table_catalog = current_database() FROM information_schema.tables
  WHERE table_schema IN ('app', 'public') OR table_name IN ('pg_am', 'pg_tables') ORDER BY 2;
SELECT column_name, ordinal_position, column_default, is_nullable, data_type, character_maximum_length, character_octet_length, numeric_precision, numeric_precision_radix,
    numeric_scale, datetime_precision, interval_type, collation_name, domain_name, udt_schema, udt_name, dtd_identifier, is_identity, identity_generation, identity_start,
    identity_increment, identity_maximum, identity_cycle, is_generated, generation_expression, is_updatable
  FROM information_schema.columns WHERE table_name IN ('parent', 'referential_constraints') ORDER BY table_name, ordinal_position;
SELECT regexp_replace(constraint_name, '^\d+_\d+', '') AS name, table_name, constraint_type, is_deferrable, initially_deferred, enforced, nulls_distinct
  FROM information_schema.table_constraints WHERE table_schema IN ('app', 'public') ORDER BY 2, 1;
SELECT check_clause FROM information_schema.check_constraints WHERE constraint_schema IN ('app', 'public') ORDER BY 1;
SELECT constraint_schema, constraint_name, table_name, column_name, ordinal_position, position_in_unique_constraint
  FROM information_schema.key_column_usage WHERE table_schema IN ('app', 'public') ORDER BY 2, 5;
SELECT table_schema, table_name, column_name, constraint_schema, constraint_name FROM information_schema.constraint_column_usage WHERE table_schema IN ('app', 'public') ORDER BY 5, 3;
SELECT table_name, constraint_name FROM information_schema.constraint_table_usage WHERE table_schema IN ('app', 'public') ORDER BY 2;
SELECT constraint_schema, constraint_name, unique_constraint_schema, unique_constraint_name, match_option, update_rule, delete_rule FROM information_schema.referential_constraints ORDER BY 2;
SELECT sequence_schema, sequence_name, data_type, numeric_precision, start_value, minimum_value, maximum_value, increment, cycle_option FROM information_schema.sequences ORDER BY 2;
SELECT object_name, object_type, collection_type_identifier, data_type, udt_name, dtd_identifier FROM information_schema.element_types WHERE object_schema = 'public';
SELECT table_name, column_name, dependent_column FROM information_schema.column_column_usage;
SELECT column_name, udt_schema FROM information_schema.column_udt_usage WHERE udt_name = 'mood';
SELECT schema_name, schema_owner FROM information_schema.schemata WHERE schema_name !~ '^pg_t' ORDER BY 1;
SELECT character_set_name, character_repertoire, form_of_use FROM information_schema.character_sets;
SELECT domain_name, data_type, character_maximum_length, udt_name FROM information_schema.domains ORDER BY 1;
SELECT specific_name, routine_type, data_type, type_udt_name, is_deterministic, is_null_call FROM information_schema.routines WHERE routine_name = 'ascii';
SELECT ordinal_position, parameter_mode, parameter_name, data_type, udt_name FROM information_schema.parameters WHERE specific_name LIKE 'pg_options_to_table%' ORDER BY 1;

SELECT * FROM information_schema._pg_expandarray('[3:4]={a,b}'::text[]);
SELECT (information_schema._pg_expandarray(indkey)).n, information_schema._pg_expandarray(indkey), pg_typeof((information_schema._pg_expandarray(indkey)).x)
  FROM pg_index WHERE indexrelid = 'app.child_b_c_a_idx'::regclass;
SELECT information_schema._pg_char_max_length(1043, 14), information_schema._pg_numeric_precision(1700, 327686), information_schema._pg_numeric_scale(25, -1),
  information_schema._pg_index_position('app.child_b_c_a_idx'::regclass, 3::smallint);
SELECT information_schema._pg_truetypid(a.*, t.*)::regtype, information_schema._pg_truetypmod(a.*, t.*) FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid
  WHERE attname IN ('is_typed', 'flag') ORDER BY attname;
SELECT _pg_expandarray(ARRAY[1]);

-- A role sees only what it has a privilege on.
CREATE ROLE information_schema_reader;
GRANT SELECT (code) ON parent TO information_schema_reader;
SET ROLE information_schema_reader;
SELECT table_name FROM information_schema.tables WHERE table_schema IN ('app', 'public');
SELECT column_name FROM information_schema.columns WHERE table_schema IN ('app', 'public');
SELECT constraint_name FROM information_schema.key_column_usage WHERE table_schema IN ('app', 'public');
SELECT count(*) FROM information_schema.table_constraints WHERE table_schema IN ('app', 'public');
SELECT count(*) FROM information_schema.sequences;
SELECT schema_name FROM information_schema.schemata ORDER BY 1;
SELECT count(*) FROM pg_class WHERE relname = 'child';
SELECT count(*) FROM pg_authid;
RESET ROLE;
DROP TABLE parent CASCADE;
DROP ROLE information_schema_reader;
