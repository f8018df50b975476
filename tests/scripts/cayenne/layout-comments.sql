\set VERBOSITY terse
-- The comments that carry a layout through a dump.
CREATE TABLE t (id int PRIMARY KEY, "A b" text);
INSERT INTO t SELECT g, 'x' FROM generate_series(1, 20) g;
COMMENT ON TABLE t IS 'mine';
COMMENT ON TABLE t IS 'pimento:layout PARTITION BY (bucket(4, id)) CLUSTER BY ("A b")';
COMMENT ON TABLE t IS 'pimento:layout CLUSTER BY (nothing)';
COMMENT ON TABLE t IS 'pimento:layout nonsense';
COMMENT ON TABLE t IS 'pimento:layout CLUSTER BY (id); DROP TABLE t';
CREATE TABLE u LIKE t;
ALTER TABLE u RENAME id TO key;
SELECT count(*), count(*) FILTER (WHERE id = 7) FROM t;
EXPLAIN SELECT * FROM t WHERE id = 7;
SELECT objoid::regclass, description FROM pg_description WHERE classoid = 'pg_class'::regclass;
SET synchronize_seqscans = off;
SELECT objoid::regclass, description FROM pg_description WHERE classoid = 'pg_class'::regclass ORDER BY classoid, objoid, objsubid;
SELECT obj_description('t'::regclass);
SET transaction_timeout = 0;
SET transaction_timeout = '1s';
