CREATE TABLE m (g int, x int, n numeric, s text, span interval);
INSERT INTO m VALUES (1, 1, 1.5, 'b', '1 day'), (1, 2, 2.25, 'a', '3 hours'), (1, 2, 1e30, 'b', '1 mon'), (1, 10, NULL, 'a', NULL),
  (2, NULL, 'NaN', 'a string longer than a view', '-1 day'), (2, 4, 0, NULL, '1 day'), (3, NULL, NULL, NULL, NULL);

SELECT g, percentile_cont(0.5) WITHIN GROUP (ORDER BY x), percentile_cont(0.9) WITHIN GROUP (ORDER BY x DESC),
  percentile_cont(0.25) WITHIN GROUP (ORDER BY span), percentile_disc(0.5) WITHIN GROUP (ORDER BY s), percentile_disc(1) WITHIN GROUP (ORDER BY n),
  mode() WITHIN GROUP (ORDER BY s), mode() WITHIN GROUP (ORDER BY s DESC), mode() WITHIN GROUP (ORDER BY x) FILTER (WHERE x <> 2)
FROM m GROUP BY g ORDER BY g;
SELECT percentile_cont('{0, 0.3, NULL, 1}'::float8[]) WITHIN GROUP (ORDER BY x), percentile_disc('{{0.1, 0.5}, {1, 0}}'::float8[]) WITHIN GROUP (ORDER BY s),
  percentile_cont('{0.5}'::float8[]) WITHIN GROUP (ORDER BY span), percentile_disc('{}'::float8[]) WITHIN GROUP (ORDER BY n),
  percentile_disc(NULL::float8) WITHIN GROUP (ORDER BY x)
FROM m;
SELECT g, percentile_disc(g / 3.0) WITHIN GROUP (ORDER BY x), rank(g) WITHIN GROUP (ORDER BY x) FROM m GROUP BY ROLLUP (g) ORDER BY g;
SELECT g, rank(2) WITHIN GROUP (ORDER BY x), dense_rank(2.5) WITHIN GROUP (ORDER BY x), percent_rank(NULL) WITHIN GROUP (ORDER BY x),
  cume_dist(2, 'a') WITHIN GROUP (ORDER BY x DESC NULLS LAST, s), rank('3') WITHIN GROUP (ORDER BY x DESC)
FROM m GROUP BY g ORDER BY g;
SELECT rank(1) WITHIN GROUP (ORDER BY x), dense_rank(1) WITHIN GROUP (ORDER BY x), percent_rank(1) WITHIN GROUP (ORDER BY x),
  cume_dist(1) WITHIN GROUP (ORDER BY x), mode() WITHIN GROUP (ORDER BY x), percentile_cont(0.5) WITHIN GROUP (ORDER BY x)
FROM m WHERE false;
SELECT p, (SELECT percentile_cont(p) WITHIN GROUP (ORDER BY x) FROM m) FROM (VALUES (0.1::float8), (0.75)) v(p) ORDER BY p;
SELECT g, (SELECT rank(3) WITHIN GROUP (ORDER BY i.x) FROM m i WHERE i.g = o.g + 1) FROM (SELECT DISTINCT g FROM m) o ORDER BY g;
SELECT pg_collation_for(mode() WITHIN GROUP (ORDER BY s COLLATE "POSIX")), upper(mode() WITHIN GROUP (ORDER BY s || 'é' COLLATE "C")) FROM m;
SELECT (SELECT mode() WITHIN GROUP (ORDER BY x)) FROM m;
SELECT percentile_cont(0.999) WITHIN GROUP (ORDER BY g % 977), mode() WITHIN GROUP (ORDER BY g % 977) FROM generate_series(1, 30000) g;

\set VERBOSITY default
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY x) FROM m WHERE false;
SELECT percentile_disc('{0.5, -1}'::float8[]) WITHIN GROUP (ORDER BY x) FROM m;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY s) FROM m;
SELECT percentile_cont(0.5, x) FROM m;
SELECT percentile_cont() WITHIN GROUP (ORDER BY x, x) FROM m;
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY x) OVER () FROM m;
SELECT sum() WITHIN GROUP (ORDER BY x) FROM m;
SELECT abs() WITHIN GROUP (ORDER BY x) FROM m;
SELECT ntile() WITHIN GROUP (ORDER BY x) OVER () FROM m;
SELECT rank(1, 2) WITHIN GROUP (ORDER BY x) FROM m;
SELECT rank(1) WITHIN GROUP (ORDER BY s) FROM m;
SELECT rank(sum(x)) WITHIN GROUP (ORDER BY x) FROM m;
SELECT (SELECT rank(y) WITHIN GROUP (ORDER BY x) FROM generate_series(1, 2) y) FROM m;
\set VERBOSITY terse
SELECT rank(x) WITHIN GROUP (ORDER BY x) FROM m;
