\set VERBOSITY terse
CREATE TABLE t (id int, region varchar(5), a int, b int) PARTITION BY (bucket(4, id)) CLUSTER BY (a, b);
INSERT INTO t SELECT g, 'r' || g % 3, g * 7919 % 40000, g % 10 FROM generate_series(1, 40000) g;
CHECKPOINT;
-- EXPLAIN names the index, by its present name.
CREATE INDEX ON t (a, b);
EXPLAIN SELECT id FROM t WHERE a = 7919 AND b = 1;
ALTER INDEX t_a_b_idx RENAME TO by_a;
ALTER TABLE t RENAME a TO c;
EXPLAIN SELECT id FROM t WHERE c = 7919 AND b = 1;
-- A cluster column can go, and a partition column cannot.
ALTER TABLE t DROP b;
EXPLAIN SELECT id FROM t WHERE c = 7919;
ALTER TABLE t DROP id;
-- Partitions follow the column's name, type and values.
ALTER TABLE t RENAME id TO key;
ALTER TABLE t ALTER key TYPE text USING 'k' || key, ADD PRIMARY KEY (c);
EXPLAIN SELECT c FROM t WHERE key = 'k1';
SELECT * FROM t WHERE key = 'k1';
INSERT INTO t VALUES ('other', 'r', 7919);
CREATE TABLE r (region varchar(5), n int) PARTITION BY (region);
INSERT INTO r VALUES ('1', 1), ('2', 2);
ALTER TABLE r ALTER region TYPE text;
SELECT n FROM r WHERE region = '2';
ALTER TABLE r ALTER region TYPE float8 USING n;
CREATE POLICY p ON t USING (true);
CREATE RULE r AS ON DELETE TO t DO INSTEAD NOTHING;
ALTER TABLE t ADD EXCLUDE (c WITH =);
ALTER TABLE t FORCE ROW LEVEL SECURITY;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
