CREATE TABLE moments (n int, at timestamptz);
INSERT INTO moments VALUES (1, '1997-12-17 07:37:16.25-08'), (2, '2024-07-04 00:00+00'), (3, '1880-01-01 00:00+00'),
  (4, '0044-03-15 12:00+00 BC'), (5, '12345-06-07 08:09:10+00'), (6, 'infinity'), (7, '-infinity');
SET timezone = 'America/Los_Angeles';
SET datestyle = 'ISO';
SHOW datestyle;
SELECT at, at::timestamp AS local, at::date AS day, at::time AS clock FROM moments ORDER BY n;
SET datestyle = 'SQL, MDY';
SHOW datestyle;
SELECT at, at::timestamp AS local, at::date AS day, at::time AS clock FROM moments ORDER BY n;
SET datestyle = 'SQL, DMY';
SHOW datestyle;
SELECT at, at::timestamp AS local, at::date AS day, at::time AS clock FROM moments ORDER BY n;
SET datestyle = 'Postgres, US';
SHOW datestyle;
SELECT at, at::timestamp AS local, at::date AS day, at::time AS clock FROM moments ORDER BY n;
SET datestyle = 'European';
SHOW datestyle;
SELECT at, at::timestamp AS local, at::date AS day, at::time AS clock FROM moments ORDER BY n;
SET datestyle = 'German';
SHOW datestyle;
SELECT at, at::timestamp AS local, at::date AS day, at::time AS clock FROM moments ORDER BY n;
RESET datestyle;
CREATE TABLE spans (n int, span interval);
INSERT INTO spans VALUES (1, '0'),
  (2, '1 year 2 mons'),
  (3, '-1 year -2 mons'),
  (4, '3 days 4:05:06.7'),
  (5, '-3 days -4:05:06'),
  (6, '1 sec'),
  (7, '-0.5 sec'),
  (8, '1 mon -1 day'),
  (9, '-1 mon 1 day -1 sec'),
  (10, '-1 day +100:00:00');
SET intervalstyle = postgres;
SELECT span FROM spans ORDER BY n;
SET intervalstyle = postgres_verbose;
SELECT span FROM spans ORDER BY n;
SET intervalstyle = sql_standard;
SELECT span FROM spans ORDER BY n;
SET intervalstyle = iso_8601;
SELECT span FROM spans ORDER BY n;
SET datestyle = 'ISO, SQL';
SET datestyle = 'Klingon';
SET intervalstyle = 'long';
