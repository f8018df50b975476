-- A large value is not copied for each row that is made from it.
SELECT count(e), max(j ->> 0) FROM (SELECT jsonb_agg(g ORDER BY g) j FROM generate_series(1, 50000) g) q, jsonb_array_elements(j) e;
SELECT sum(a[i]) FROM (SELECT array_agg(g) a FROM generate_series(1, 50000) g) q, generate_subscripts(a, 1) i;
-- Each row keeps its own left side across batches.
SELECT n, s, count(*), count(x), sum(x)
FROM (VALUES (3000, 'three thousand rows'), (0, NULL), (9000, 'nine thousand rows'), (1, 'one')) v(n, s)
LEFT JOIN LATERAL (SELECT x FROM generate_series(1, n) x ORDER BY x DESC LIMIT 8000) l ON x % 7 > 0
GROUP BY n, s ORDER BY n;
