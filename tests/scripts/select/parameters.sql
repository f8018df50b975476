-- The types that parameters take from their use.
\set VERBOSITY terse
CREATE TABLE t (i int, n numeric(4,1), v varchar(3), d date);
INSERT INTO t VALUES ($1, $2, $3, $4) \bind 1 2.25 abc 2024-01-02 \g
INSERT INTO t (i, d) SELECT $1, $2 \bind 2 2024-01-03 \g
SELECT i = $1, v = $2, pg_typeof($1), pg_typeof($2) FROM t ORDER BY i \bind 1 abc \g
SELECT $1, $2 + 1, $3 || 'b', $4::date, coalesce($5, 1.5) \bind a 1 a 2024-01-01 2 \g
SELECT i FROM t WHERE i IN ($1, $2) AND d BETWEEN $3 AND $4 ORDER BY i LIMIT $5 OFFSET $6 \bind 1 2 2024-01-01 2024-12-31 1 1 \g
SELECT $1 BETWEEN 1 AND 2, $2 IN (1, 2), $3 IN (SELECT i FROM t), CASE WHEN $4 THEN $5 ELSE 0 END \bind 1 3 2 yes 7 \g
SELECT $1 UNION SELECT 1 ORDER BY 1 \bind 10 \g
SELECT i + $1, count(*) FROM t GROUP BY i + $1 ORDER BY 1 \bind 5 \g
UPDATE t SET n = $1 WHERE i = $2 OR $2 IS NULL RETURNING n \bind 9.99 2 \g
SELECT $1 IS NULL \bind a \g
SELECT $2::int \bind 1 2 \g
SELECT 1 FROM t WHERE $1 IS NULL OR i = $1 \bind 1 \g
SELECT $1 + $2 \bind 1 2 \g
SELECT $1, $1 + 1 \bind 1 \g
