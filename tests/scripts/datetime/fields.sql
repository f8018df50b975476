SET timezone = 'Asia/Kolkata';
SELECT v, pg_catalog.extract(v, timestamp '2021-01-03 20:38:40.123456') AS exact, date_part(v, timestamp '2021-01-03 20:38:40.123456'),
  pg_catalog.extract(v, timestamptz '0101-12-31 23:00+00 BC') AS bc, pg_catalog.extract(v, timestamp 'infinity') AS endless, date_part(v, date '-infinity') AS beginless FROM (VALUES (1, 'microseconds'),
  (2, 'milliseconds'),
  (3, 'second'),
  (4, 'minute'),
  (5, 'hour'),
  (6, 'day'),
  (7, 'week'),
  (8, 'month'),
  (9, 'quarter'),
  (10, 'year'),
  (11, 'decade'),
  (12, 'century'),
  (13, 'millennium'),
  (14, 'dow'),
  (15, 'isodow'),
  (16, 'doy'),
  (17, 'isoyear'),
  (18, 'julian'),
  (19, 'epoch')) AS t(n, v) ORDER BY n;
SELECT v, pg_catalog.extract(v, interval '1234 years 7 mons 8 days 100:10:11.5') AS exact, date_part(v, interval '-14 mons -3 days -1:02:03.25') FROM (VALUES (1, 'microseconds'),
  (2, 'milliseconds'),
  (3, 'second'),
  (4, 'minute'),
  (5, 'hour'),
  (6, 'day'),
  (7, 'month'),
  (8, 'quarter'),
  (9, 'year'),
  (10, 'decade'),
  (11, 'century'),
  (12, 'millennium'),
  (13, 'epoch')) AS t(n, v) ORDER BY n;
SELECT v, date_trunc(v, timestamp '2000-08-16 20:38:40.123456') AS plain, date_trunc(v, timestamptz '2000-08-16 20:38:40+00') AS zoned,
  date_trunc(v, timestamp '0055-08-10 01:02 BC') AS bc, date_trunc(v, timestamptz '2000-08-16 20:38:40+00', 'Australia/Sydney') AS sydney FROM (VALUES (1, 'microseconds'),
  (2, 'milliseconds'),
  (3, 'second'),
  (4, 'minute'),
  (5, 'hour'),
  (6, 'day'),
  (7, 'week'),
  (8, 'month'),
  (9, 'quarter'),
  (10, 'year'),
  (11, 'decade'),
  (12, 'century'),
  (13, 'millennium')) AS t(n, v) ORDER BY n;
SELECT v, date_trunc(v, interval '1234 years 7 mons 8 days 100:10:11.123456') FROM (VALUES (1, 'microseconds'),
  (2, 'milliseconds'),
  (3, 'second'),
  (4, 'minute'),
  (5, 'hour'),
  (6, 'day'),
  (7, 'month'),
  (8, 'quarter'),
  (9, 'year'),
  (10, 'decade'),
  (11, 'century'),
  (12, 'millennium')) AS t(n, v) ORDER BY n;
SELECT extract(timezone FROM now()), extract(timezone_hour FROM now()), extract(timezone_minute FROM now());
SELECT extract(hour FROM time '17:12:28.5'), extract(second FROM time '17:12:28.5'), extract(epoch FROM time '17:12:28.5');
SELECT extract(epoch FROM date '1969-12-31'), extract(julian FROM date '2006-01-01'), date_part('hour', date '2006-01-01');
SELECT extract(epoch FROM interval '178000000 years'), extract(julian FROM timestamp '2006-01-01');
-- Many rows, among them NULL and the infinities.
CREATE TABLE days AS SELECT date '1999-12-01' + n AS d FROM generate_series(0, 5000) AS n;
INSERT INTO days VALUES (NULL), ('infinity'), ('-infinity');
SELECT extract(year FROM d) AS y, count(*), sum(extract(month FROM d)), sum(date_part('week', d)) FROM days GROUP BY 1 ORDER BY 1;
\set VERBOSITY terse
SELECT extract(hour FROM date '2000-01-01');
SELECT extract(day FROM time '1:00');
SELECT extract(timezone FROM timestamp '2000-01-01');
SELECT extract(dow FROM interval '1 day');
SELECT date_part('Fortnight', now());
SELECT date_trunc('week', interval '1 day');
SELECT date_trunc('epoch', now());
