-- UPDATE and MERGE move rows between partitions, and a key stays unique across them.
CREATE TABLE t (id int PRIMARY KEY, region text) PARTITION BY (region);
INSERT INTO t SELECT i, CASE WHEN i <= 3 THEN 'east' ELSE 'west' END FROM generate_series(1, 6) i;
CHECKPOINT;
UPDATE t SET region = 'west' WHERE id = 1;
MERGE INTO t USING (VALUES (4, 'north'), (7, 'east')) s (id, region) ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET region = s.region
  WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.region);
INSERT INTO t VALUES (4, 'west');
SELECT id FROM t WHERE region = 'west' ORDER BY id;
SELECT id FROM t WHERE region = 'north';
VACUUM t;
DELETE FROM t WHERE region = 'east';
SELECT * FROM t ORDER BY id;
