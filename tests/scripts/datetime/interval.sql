SELECT v, v::interval FROM (VALUES (1, '1 year 2 months 3 days 4 hours 5 minutes 6 seconds'),
  (2, '@ 1 day 2 hours ago'),
  (3, '1.5 years'),
  (4, '1.5 months'),
  (5, '1.5 weeks'),
  (6, '-1.25 days'),
  (7, '1-2'),
  (8, '-1-2 3 4:05:06'),
  (9, '3 4:05'),
  (10, '1:02.5'),
  (11, '90'),
  (12, '1d2h3m'),
  (13, '2 decades 1 century 1 millennium'),
  (14, '10 ms 5 us'),
  (15, 'P1Y2M3DT4H5M6.5S'),
  (16, 'P2W'),
  (17, 'PT-1.5H'),
  (18, 'P0001-02-03T04:05:06'),
  (19, 'P00010203T040506'),
  (20, '2562047788:00:54.775807')) AS t(n, v) ORDER BY n;
-- Fields give a bare number its unit and drop what is finer.
SELECT interval '3' year, interval '3' month, interval '3' day, interval '3' hour, interval '3' minute, interval '3.5' second;
SELECT interval '1-11' year, interval '1 2' day to hour, interval '1:02' hour to minute, interval '1:02' minute to second;
SELECT interval '1 2:03:04.567' day to second(2), interval(0) '-1.5 sec', (interval '1 day 2:03:04')::interval hour;
SET intervalstyle = sql_standard;
SELECT interval '-1 2:03:04' = interval '-1 day -2:03:04', interval '-1 +2:03:04';
RESET intervalstyle;
-- Equal lengths compare, group and sort as equal.
SELECT interval '1 mon' = interval '30 days', interval '1 day' = interval '24:00', interval '1 year' < interval '361 days';
SELECT count(DISTINCT v::interval) FROM (VALUES ('1 mon'), ('30 days'), ('720:00'), ('1 day')) AS t(v);
SELECT v, -v::interval AS negated, v::interval * 1.5 AS times, v::interval / 7 AS seventh, v::interval::time AS clock,
  justify_hours(v::interval), justify_days(v::interval), justify_interval(v::interval) FROM (VALUES (1, '1 mon'),
  (2, '41 mons 12 days 360:00'),
  (3, '-41 mons 12 days -360:00'),
  (4, '1 mon -1 hour'),
  (5, '35 days -1 sec'),
  (6, '-65 days 49:00')) AS t(n, v) ORDER BY n;
SELECT interval '1 day' + interval '-1 hour', interval '1 mon' - interval '1 day', 2 * interval '1:30';
SELECT make_interval(1, 2, 3, 4, 5, 6, 7.5), make_interval(1), make_interval(), make_interval(days => 10, secs => 1);
SELECT sum(v::interval), avg(v::interval), min(v::interval), max(v::interval) FROM (VALUES ('1 mon'), ('3 days'), ('1:00'), (NULL)) AS t(v);
\set VERBOSITY terse
SELECT ''::text::interval;
SELECT '1 fortnight'::text::interval;
SELECT '1 day 2 days'::text::interval;
SELECT '1:60'::text::interval;
SELECT '1-12'::text::interval;
SELECT '2147483648 days'::text::interval;
SELECT '179000000 years'::text::interval;
SELECT 'P1H'::text::interval;
SELECT interval '1 day' / 0;
SELECT interval '1 day' * 1e10;
SELECT interval '1 day' * 'NaN'::float8;
SELECT interval '2147483647 days' + interval '1 day';
SELECT -interval '-2147483648 mons';
