CREATE TABLE t (g int, s int2, i int4, b int8, r float4, d float8, m numeric(10,2), n numeric, x text, c char(3), f bool, day date, span interval);
INSERT INTO t VALUES
  (1, 32767, 2147483647, 9223372036854775807, 1.5, 0.25, 1.10, 1, 'b', 'b', true, '2020-01-01', '1 day'),
  (1, 32767, 2147483647, 9223372036854775807, 2.5, 0.5, 2.25, 0.001, 'a string of some length', 'a', false, '1999-12-31', '1 mon 2 hours'),
  (1, -1, -5, 3, -1, 8, -7, 1e40, 'é', 'ab', true, 'infinity', '-3 minutes'),
  (2, 1, 2, 3, 'NaN', 'Infinity', 4, 'NaN', '', '', true, '2000-01-01', '0'),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (4, 0, 0, 0, '-0', '-0', 0, 'Infinity', 'z', 'z', false, NULL, NULL),
  (4, 0, 0, 0, '-0', '-0', 0, 2.5, 'y', 'y', NULL, NULL, NULL);
SELECT g, count(*), count(x), sum(s), sum(i), sum(b), sum(r), sum(d), sum(m), sum(n), sum(span) FROM t GROUP BY g ORDER BY g;
SELECT g, avg(s), avg(i), avg(b), avg(r), avg(d), avg(m), avg(n), avg(span) FROM t GROUP BY g ORDER BY g;
SELECT g, min(s), max(i), min(b), max(r), min(d), max(m), min(n), max(n), min(x), max(x), max(c), min(day), max(span) FROM t GROUP BY g ORDER BY g;
SELECT g, bool_and(f), bool_or(f), every(f), bit_and(s), bit_or(i), bit_xor(b), string_agg(x, ', ' ORDER BY x), string_agg(x::bytea, NULL ORDER BY x) FROM t GROUP BY g ORDER BY g;
SELECT g, var_pop(s), var_samp(i), stddev(b), stddev_pop(r), variance(d), stddev_samp(m), var_pop(n) FROM t GROUP BY g ORDER BY g;
SELECT g, corr(d, r), covar_pop(d, r), covar_samp(d, r), regr_count(d, r), regr_slope(d, r), regr_intercept(d, r), regr_r2(d, r),
  regr_avgx(d, r), regr_avgy(d, r), regr_sxx(d, r), regr_syy(d, r), regr_sxy(d, r) FROM t GROUP BY g ORDER BY g;
SELECT any_value(i), any_value(m), any_value(n), any_value(c), any_value(span), any_value(f) FROM t WHERE g IN (2, 3);
SELECT count(*), sum(i), avg(m), min(x), max(d), bool_or(f), stddev(n), string_agg(x, ','), corr(d, d) FROM t WHERE g > 9;
SELECT pg_typeof(sum(s)), pg_typeof(sum(b)), pg_typeof(sum(r)), pg_typeof(avg(r)), pg_typeof(avg(i)), pg_typeof(max(x::varchar)), pg_typeof(stddev(i)) FROM t;
SELECT sum(1e308::float8) FROM t;
SELECT max(f) FROM t;

-- Many batches, with few groups and with many.
SELECT n % 3, count(*), sum(n * 1.01), avg(n), sum(n::int8 << 45), max(n / 7.0), stddev(n), min(n::text) FROM generate_series(1, 50000) n GROUP BY 1 ORDER BY 1;
SELECT count(*), sum(total), max(mean) FROM (SELECT sum(round(n / 7.0, n % 4)), avg(n * 0.5) FROM generate_series(1, 50000) n GROUP BY n % 9001) g(total, mean);
