-- pg_catalog describes tables, columns, indexes, constraints and sequences as PostgreSQL does.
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
CREATE TEMP TABLE mine AS SELECT oid FROM pg_class WHERE relnamespace IN ('public'::regnamespace, 'app'::regnamespace);
SELECT oid::regclass, relnamespace::regnamespace, reltype::regtype, relowner::regrole, relam, relhasindex, relpersistence, relkind, relnatts, relchecks, relhastriggers, relreplident, relacl
  FROM pg_class JOIN mine USING (oid) ORDER BY relname;
SELECT attrelid::regclass, attname, atttypid::regtype, attnum, atttypmod, attndims, attnotnull, atthasdef, atthasmissing, attidentity, attgenerated, attisdropped, attcollation, attmissingval
  FROM pg_attribute WHERE attrelid IN ('parent'::regclass, 'app.child_b_c_a_idx'::regclass, 'app.counter'::regclass) ORDER BY attrelid::regclass::text, attnum;
SELECT attname, attlen, attbyval, attalign, attstorage FROM pg_attribute WHERE attrelid = 'parent'::regclass AND NOT attisdropped ORDER BY attnum;
SELECT adrelid::regclass, adnum FROM pg_attrdef ORDER BY adnum;
SELECT count(DISTINCT oid) FROM pg_attrdef;
SELECT indexrelid::regclass, indrelid::regclass, indnatts, indnkeyatts, indisunique, indnullsnotdistinct, indisprimary, indimmediate, indisvalid, indkey, indcollation, indoption,
    (SELECT opcname FROM pg_opclass WHERE oid = indclass[indnkeyatts - 1])
  FROM pg_index JOIN mine ON oid = indrelid ORDER BY indexrelid::regclass::text;
SELECT conname, contype, condeferrable, condeferred, convalidated, conrelid::regclass, conindid::regclass, confrelid::regclass, confupdtype, confdeltype, confmatchtype,
    connoinherit, conkey, confkey, conpfeqop::regoperator[], confdelsetcols
  FROM pg_constraint WHERE conrelid IN (TABLE mine) ORDER BY conname;
SELECT conname FROM pg_constraint WHERE confrelid = 'parent'::regclass ORDER BY 1;
SELECT count(*) FROM pg_constraint WHERE confrelid = 0 AND connamespace = 'app'::regnamespace;
SELECT conname FROM pg_constraint WHERE oid = (SELECT oid FROM pg_constraint WHERE conname = 'child_check');
SELECT seqrelid::regclass, seqtypid::regtype, seqstart, seqincrement, seqmax, seqmin, seqcache, seqcycle FROM pg_sequence ORDER BY seqrelid::regclass::text;
SELECT nextval('app.counter');
SELECT * FROM pg_sequences ORDER BY sequencename;
SELECT * FROM pg_tables WHERE schemaname IN ('app', 'public') ORDER BY tablename;
SELECT * FROM pg_indexes WHERE tablename = 'child' ORDER BY indexname;
SELECT classid::regclass, refclassid::regclass, refobjid::regclass, refobjsubid, deptype FROM pg_depend
  WHERE refobjid IN (TABLE mine) AND classid <> 'pg_class'::regclass ORDER BY classid, refobjid::regclass::text, refobjsubid, deptype;
SELECT objid::regclass, refobjid::regclass, refobjsubid, deptype FROM pg_depend
  WHERE objid IN (TABLE mine) AND classid = 'pg_class'::regclass AND refclassid = classid ORDER BY objid::regclass::text, refobjsubid;
SELECT typname, typtype, typcategory, typlen, typrelid::regclass, typelem::regtype, typarray::regtype, typinput, typreceive, typalign, typstorage
  FROM pg_type WHERE typnamespace IN ('public'::regnamespace, 'app'::regnamespace) ORDER BY typname;
SELECT p, pg_index_column_has_property('app.child_b_c_a_idx', 1, p), pg_index_column_has_property('app.child_b_c_a_idx', 3, p), pg_index_column_has_property('app.hashed', 1, p),
    pg_index_has_property('app.hashed', p), pg_indexam_has_property(403, p), pg_index_has_property('parent', p)
  FROM unnest('{asc,DESC,nulls_first,orderable,distance_orderable,returnable,search_array,clusterable,index_scan,can_order,nope}'::text[]) p;
SELECT relname FROM pg_class WHERE relname = 'parent'::varchar OR relname = repeat('x', 70);
SELECT count(*) FROM pg_class WHERE reltype = 0 AND relnamespace = 'app'::regnamespace;

-- Sizes and counts follow the rows.
INSERT INTO parent (code) SELECT i FROM generate_series(1, 1000) i;
CHECKPOINT;
ANALYZE parent;
SELECT reltuples, relpages > 0 FROM pg_class WHERE relname = 'parent';
SELECT pg_relation_size('parent') > 0, pg_relation_size('app.child'), pg_relation_size('parent_pkey') > 0, pg_relation_size(0),
  pg_total_relation_size('parent') = pg_table_size('parent') + pg_indexes_size('parent'), pg_database_size(current_database()) >= pg_total_relation_size('parent');
SELECT pg_relation_size('parent', 'nope');
SELECT pg_database_size('no such');
SELECT relname, indexrelname FROM pg_stat_user_indexes WHERE schemaname = 'public' ORDER BY 2;

-- A transaction sees its own DDL, and a rollback undoes it.
BEGIN;
ALTER TABLE parent RENAME TO renamed;
SELECT relname FROM pg_class WHERE relname IN ('parent', 'renamed');
SELECT typname FROM pg_type WHERE typname IN ('_parent', '_renamed');
ROLLBACK;
SELECT relname FROM pg_class WHERE relname IN ('parent', 'renamed');

-- The catalogs list themselves, and can be joined and copied like any table.
SELECT oid, relkind, reltype, relnatts, relisshared FROM pg_class WHERE relname IN ('pg_class', 'pg_database', 'pg_type') ORDER BY 1;
SELECT attname, atttypid::regtype, attnotnull FROM pg_attribute WHERE attrelid = 'pg_namespace'::regclass AND attnum > 0 ORDER BY attnum;
SELECT c.relname, (SELECT count(*) FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0) FROM pg_class c WHERE c.relname ~ '^pg_am' AND relkind = 'r' ORDER BY 1;
SELECT count(*) FROM pg_policy, pg_trigger;
COPY pg_catalog.pg_tablespace (oid, spcname) TO STDOUT;
CREATE TABLE pg_class (x int);
SELECT count(*) > 0 FROM pg_class;
SELECT pg_table_is_visible('public.pg_class'::regclass), pg_table_is_visible('app.child'::regclass), pg_table_is_visible('parent_pkey'::regclass), pg_table_is_visible(1);
DROP TABLE pg_class;
ALTER TABLE pg_type ADD x int;
TRUNCATE pg_am;
CREATE INDEX ON pg_class (relname);
