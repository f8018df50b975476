CREATE TABLE sales (id int PRIMARY KEY, region text, amount numeric(8,2), day date, note text) PARTITION BY (region);
INSERT INTO sales SELECT i, (ARRAY['east', 'west', NULL])[i % 3 + 1], i / 4.0, date '2024-01-01' + i % 5, 'note ' || i % 4 FROM generate_series(1, 3000) i;
SELECT tablename, partitions, rows, deleted_rows, files, file_bytes, buffer_rows, buffer_bytes > 0 AS buffered FROM pimento_tables;
SELECT partition, file, is_buffer, rows FROM pimento_files ORDER BY 1;
SELECT count(*) FROM pimento_columns;

-- Files, with deletions and a new buffer behind them.
CHECKPOINT;
DELETE FROM sales WHERE id <= 6;
INSERT INTO sales VALUES (0, 'east', 0, NULL, NULL);
SELECT partition, partition_value, rows, deleted_rows, files, buffer_rows, index_bytes > 0 AS indexed FROM pimento_partitions ORDER BY 1;
SELECT partition, file ~ '^tables/\d+/\d+\.vortex$' AS named, is_buffer, rows, deleted_rows FROM pimento_files ORDER BY 1, 3;
SELECT file_bytes + buffer_bytes = pg_table_size(relid) AS data, index_bytes = pg_indexes_size(relid) AS indexes,
  file_bytes + buffer_bytes = (SELECT sum(bytes) FROM pimento_files) AS files FROM pimento_tables;
SELECT column_name, stored_type, encodings, nulls, min_value, max_value FROM pimento_columns WHERE partition = 1 ORDER BY 1;
SELECT bool_and(c.bytes BETWEEN 1 AND f.bytes) FROM pimento_files f
  JOIN (SELECT file, sum(bytes) AS bytes FROM pimento_columns GROUP BY 1) c USING (file);

-- A file has no row for a column that is added later or dropped, nor for an index's expression.
ALTER TABLE sales ADD extra int DEFAULT 1, DROP note;
ALTER TABLE sales RENAME day TO sold;
SELECT DISTINCT column_name FROM pimento_columns ORDER BY 1;
CREATE INDEX ON sales ((amount * 2));
VACUUM FULL sales;
SELECT DISTINCT column_name FROM pimento_columns ORDER BY 1;

-- A transaction sees its own writes.
BEGIN;
INSERT INTO sales (id, region) VALUES (-1, 'north');
SELECT partition_value, rows FROM pimento_partitions ORDER BY partition;
ROLLBACK;

-- Every kind of relation that has rows of its own, and no other.
CREATE TABLE parent (k int) PARTITION BY LIST (k);
CREATE TABLE child PARTITION OF parent FOR VALUES IN (1);
CREATE VIEW v AS SELECT 1;
CREATE MATERIALIZED VIEW m AS SELECT 1;
CREATE SEQUENCE s;
CREATE TEMP TABLE scratch (k int);
CREATE TABLE long_values (t text, j jsonb, a int[], b bytea, f float8, i interval) PARTITION BY (length(t));
INSERT INTO long_values VALUES ('a' || repeat('é', 40), to_jsonb(repeat('x', 99)), array_fill(1, ARRAY[99]), '\x00ff', 'NaN', '1 day');
CHECKPOINT;
SELECT tablename, partitions, rows FROM pimento_tables ORDER BY 1;
SELECT tablename, partition, partition_value FROM pimento_partitions WHERE tablename IN ('m', 'long_values') ORDER BY 1;
SELECT column_name, cardinality(encodings) > 0 AS encoded, min_value, max_value FROM pimento_columns WHERE tablename = 'long_values' ORDER BY 1;

-- One table is found without listing the others.
SELECT count(*) FROM pimento_files WHERE relid = 'sales'::regclass;
EXPLAIN (COSTS OFF) SELECT bytes FROM pimento_files WHERE schemaname = 'public';
EXPLAIN (COSTS OFF) SELECT bytes FROM pimento_columns WHERE tablename = 'sales';

-- A role sees what it may read.
CREATE ROLE storage_views_reader;
CREATE SCHEMA closed;
CREATE TABLE closed.t (k int);
GRANT SELECT ON closed.t, m TO storage_views_reader;
GRANT SELECT (id) ON sales TO storage_views_reader;
GRANT INSERT ON child TO storage_views_reader;
SET ROLE storage_views_reader;
SELECT tablename FROM pimento_tables ORDER BY 1;
SELECT count(*) FROM pimento_files WHERE tablename = 'long_values';
SELECT partition, partition_value FROM pimento_partitions WHERE tablename = 'sales' ORDER BY 1;
SELECT DISTINCT column_name FROM pimento_columns WHERE tablename = 'sales';
RESET ROLE;
GRANT SELECT (region) ON sales TO storage_views_reader;
SET ROLE storage_views_reader;
SELECT partition, partition_value FROM pimento_partitions WHERE tablename = 'sales' ORDER BY 1;
RESET ROLE;
DROP OWNED BY storage_views_reader;
DROP ROLE storage_views_reader;
DELETE FROM pimento_files;
