-- A view has no system columns, so its own may have their names.
CREATE TABLE t (a int);
INSERT INTO t VALUES (1), (1), (2);
CREATE VIEW v AS SELECT ctid, tableoid, a FROM t;
SELECT tableoid::regclass, a, count(DISTINCT ctid) FROM v GROUP BY 1, 2 ORDER BY 2;
DELETE FROM t WHERE ctid IN (SELECT max(ctid) FROM v GROUP BY a HAVING count(*) > 1);
SELECT a FROM v ORDER BY a;
CREATE VIEW boxes AS SELECT min(a) AS xmin, max(a) AS high FROM t;
ALTER VIEW boxes RENAME high TO xmax;
SELECT xmin, b.xmax FROM boxes b;
ALTER VIEW boxes RENAME cmin TO c;
ALTER TABLE t ADD xmin int;
