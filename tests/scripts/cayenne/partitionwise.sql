-- Tables that are partitioned alike merge partition by partition, also where only one has a partition.
CREATE TABLE target (id int, v int) PARTITION BY (id % 4);
CREATE TABLE staged LIKE target;
INSERT INTO target VALUES (0, 0), (4, 0), (1, 0), (2, 0), (NULL, 0);
INSERT INTO staged VALUES (4, 1), (8, 1), (1, 1), (3, 1), (NULL, 1);
CHECKPOINT;
EXPLAIN MERGE INTO target t USING staged s ON t.id = s.id WHEN MATCHED THEN DELETE;
MERGE INTO target t USING staged s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET id = t.id + 10, v = s.v
  WHEN NOT MATCHED THEN INSERT VALUES (s.id, 2)
  WHEN NOT MATCHED BY SOURCE THEN UPDATE SET v = 3;
SELECT * FROM target ORDER BY id, v;
-- Another expression, or a join on another column, is an ordinary join.
CREATE TABLE other (id int, v int) PARTITION BY (id % 5);
EXPLAIN DELETE FROM target t USING other o WHERE t.id = o.id;
EXPLAIN DELETE FROM target t USING staged s WHERE t.v = s.id;
