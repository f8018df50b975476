SET TIME ZONE 'europe/london';
SHOW timezone;
SELECT timestamptz '2024-01-15 12:00+00' AS winter, timestamptz '2024-07-15 12:00+00' AS summer, timestamptz '2924-07-15 12:00+00' AS distant;
SET TIME ZONE 'Australia/Lord_Howe';
SHOW timezone;
SELECT timestamptz '2024-01-15 12:00+00' AS winter, timestamptz '2024-07-15 12:00+00' AS summer, timestamptz '2924-07-15 12:00+00' AS distant;
SET TIME ZONE 'utc+3';
SHOW timezone;
SELECT timestamptz '2024-01-15 12:00+00' AS winter, timestamptz '2024-07-15 12:00+00' AS summer, timestamptz '2924-07-15 12:00+00' AS distant;
SET TIME ZONE 'CET-1CEST,M3.5.0,M10.5.0/3';
SHOW timezone;
SELECT timestamptz '2024-01-15 12:00+00' AS winter, timestamptz '2024-07-15 12:00+00' AS summer, timestamptz '2924-07-15 12:00+00' AS distant;
SET TIME ZONE -7;
SHOW timezone;
SELECT timestamptz '2024-01-15 12:00+00' AS winter, timestamptz '2024-07-15 12:00+00' AS summer, timestamptz '2924-07-15 12:00+00' AS distant;
SET TIME ZONE 5.5;
SHOW timezone;
SELECT timestamptz '2024-01-15 12:00+00' AS winter, timestamptz '2024-07-15 12:00+00' AS summer, timestamptz '2924-07-15 12:00+00' AS distant;
SET TIME ZONE INTERVAL '-03:30' HOUR TO MINUTE;
SHOW timezone;
SELECT timestamptz '2024-01-15 12:00+00' AS winter, timestamptz '2024-07-15 12:00+00' AS summer, timestamptz '2924-07-15 12:00+00' AS distant;
SET TIME ZONE 'utc';
SHOW timezone;
SELECT timestamptz '2024-01-15 12:00+00' AS winter, timestamptz '2024-07-15 12:00+00' AS summer, timestamptz '2924-07-15 12:00+00' AS distant;
SET timezone = 'America/New_York';
SELECT timestamptz '2024-03-10 02:30' AS skipped, timestamptz '2024-11-03 01:30' AS repeated, timestamptz '2024-11-03 01:30 EDT' AS first;
SELECT timestamptz '2024-03-09 12:00' + interval '1 day' AS day, timestamptz '2024-03-09 12:00' + interval '24 hours' AS hours;
SELECT timestamptz '2024-03-11' - timestamptz '2024-03-10' AS elapsed, age(timestamptz '2024-03-11', timestamptz '2024-03-10');
SELECT date_trunc('hour', timestamptz '2024-11-03 01:30 EDT'), date_trunc('day', timestamptz '2024-11-03 12:00');
SELECT timestamptz '2024-01-01 03:00+00'::date, date '2024-01-01'::timestamptz, timestamp '2024-01-01' = timestamptz '2024-01-01 05:00+00', date '2024-01-01' > timestamptz '2024-01-01 03:00+00';
SELECT date_add(timestamptz '2024-03-30 12:00+01', interval '1 day', 'Europe/Paris'), date_subtract(timestamptz '2024-03-11', interval '1 day');
SELECT make_timestamptz(2024, 7, 1, 12, 0, 0), make_timestamptz(2024, 7, 1, 12, 0, 0, '+2'), make_timestamptz(2024, 7, 1, 12, 0, 0, 'Asia/Tokyo');
SELECT timestamp '2024-07-01 12:00' AT TIME ZONE interval '2:30', timestamptz '2024-07-01 12:00+00' AT TIME ZONE interval '-8 hours';
SELECT * FROM generate_series(timestamptz '2024-03-09 02:30', timestamptz '2024-03-12', interval '1 day');
SELECT * FROM generate_series(timestamptz '2024-03-09 12:00+00', timestamptz '2024-03-11', interval '1 day', 'UTC');
SELECT v, timestamp '2024-07-01 12:00' AT TIME ZONE v AS instant, timestamptz '2024-07-01 12:00+00' AT TIME ZONE v AS local FROM (VALUES (1, 'UTC'),
  (2, 'asia/kathmandu'),
  (3, 'PST'),
  (4, 'PDT'),
  (5, 'CET'),
  (6, 'MSK'),
  (7, 'UTC+3'),
  (8, '+05:30'),
  (9, 'Etc/GMT-2')) AS t(n, v) ORDER BY n;
\set VERBOSITY terse
SET timezone = 'Mars/Olympus';
SET timezone = 'PST';
SELECT now() AT TIME ZONE 'nowhere';
SELECT now() AT TIME ZONE interval '1 day';
SELECT make_timestamptz(2024, 7, 1, 12, 0, 0, '2');
SELECT make_timestamptz(2024, 7, 1, 12, 0, 0, '+16');
