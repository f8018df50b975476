-- DO NOTHING and DO UPDATE, row by row as PostgreSQL takes them.
\set VERBOSITY default
\set QUIET off
CREATE TABLE t (k int PRIMARY KEY, u text UNIQUE, n numeric(6,2) DEFAULT 7, CHECK (n >= 0));
INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2), (3, NULL, 3);
INSERT INTO t VALUES (1, 'x'), (4, 'a'), (4, 'd'), (5, 'd'), (5, NULL), (6, NULL), (5, 'e') ON CONFLICT DO NOTHING RETURNING *;
INSERT INTO t VALUES (7, 'g', 1), (2, 'z', 1.005), (8, 'h', 1), (1, 'y', 5) ON CONFLICT (k) DO UPDATE SET n = t.n + excluded.n RETURNING *;
INSERT INTO t AS a VALUES (9, 'a', 9) ON CONFLICT ON CONSTRAINT t_u_key DO UPDATE SET (k, n) = (a.k + 100, DEFAULT) RETURNING a.*;
INSERT INTO t VALUES (2, 'b', 1), (2, 'b', 2), (2, 'b', 50) ON CONFLICT (k) DO UPDATE SET n = excluded.n WHERE excluded.n > t.n RETURNING *;
INSERT INTO t VALUES (2, 'b', 60), (2, 'b', 1) ON CONFLICT (k) DO UPDATE SET n = excluded.n WHERE excluded.n > t.n;
INSERT INTO t VALUES (20), (20) ON CONFLICT (k) DO UPDATE SET n = 0;
INSERT INTO t VALUES (20), (21) ON CONFLICT (u) DO UPDATE SET n = 0 RETURNING *;
-- An update that moves a key frees the old one and takes the new.
INSERT INTO t VALUES (3), (3) ON CONFLICT (k) DO UPDATE SET k = 30 RETURNING *;
INSERT INTO t VALUES (3), (31) ON CONFLICT (k) DO UPDATE SET k = 31;
INSERT INTO t VALUES (3) ON CONFLICT (k) DO UPDATE SET k = 2;
INSERT INTO t VALUES (40, 'b') ON CONFLICT (k) DO NOTHING;
-- The proposed row is checked first, and SET is evaluated only where it applies.
INSERT INTO t VALUES (2, 'b', -1) ON CONFLICT DO NOTHING;
INSERT INTO t VALUES (2) ON CONFLICT (k) DO UPDATE SET n = -1;
INSERT INTO t VALUES (41, NULL, 0), (2, NULL, 0), (4, NULL, 2) ON CONFLICT (k) DO UPDATE SET n = 1 / excluded.n WHERE excluded.n > 0 RETURNING *;
-- Subqueries see the table as it was before the statement.
INSERT INTO t VALUES (50), (5), (6) ON CONFLICT (k) DO UPDATE SET n = (SELECT count(*) FROM t x WHERE x.k >= excluded.k)
  WHERE t.k IN (SELECT k FROM t WHERE u IS NULL) RETURNING k, n, (SELECT max(k) FROM t);
WITH s AS (SELECT g FROM generate_series(6, 9) g)
INSERT INTO t SELECT g FROM s ON CONFLICT (k) DO UPDATE SET (u, n) = (SELECT 'u' || t.k, sum(g) FROM s) RETURNING *;
INSERT INTO t SELECT * FROM t ON CONFLICT (k) DO UPDATE SET k = excluded.k, u = excluded.u || '!';
INSERT INTO t SELECT * FROM t WHERE false ON CONFLICT (k) DO UPDATE SET n = 0;
INSERT INTO t VALUES (2) ON CONFLICT (k) DO UPDATE SET n = 0 WHERE false;
PREPARE bump AS INSERT INTO t VALUES ($1, NULL, $2) ON CONFLICT (k) DO UPDATE SET n = t.n + $2 RETURNING n;
BEGIN;
EXECUTE bump(60, 1);
EXECUTE bump(60, 2);
DELETE FROM t WHERE k = 60;
EXECUTE bump(60, 4);
COMMIT;
SELECT * FROM t ORDER BY k;

CREATE TABLE pair (a numeric, b text, n int, UNIQUE NULLS NOT DISTINCT (a, b));
INSERT INTO pair VALUES (1.0, NULL, 1), (NULL, NULL, 1), (1.00, NULL, 2) ON CONFLICT DO NOTHING;
INSERT INTO pair VALUES (1.000, NULL, 5), (NULL, NULL, 6), (NULL, 'x', 7) ON CONFLICT (b, a, b) DO UPDATE SET a = excluded.a, n = pair.n + excluded.n RETURNING *;
CREATE TABLE bare (a int);
INSERT INTO bare VALUES (1), (1) ON CONFLICT DO NOTHING;
