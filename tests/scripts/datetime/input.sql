-- Dates in every notation.
SELECT v, v::date FROM (VALUES (1, '1999-01-08'),
  (2, 'January 8, 1999'),
  (3, '1/8/1999'),
  (4, '01/02/03'),
  (5, '1999-Jan-08'),
  (6, 'Jan-08-1999'),
  (7, '08-Jan-99'),
  (8, '8 jan 70'),
  (9, '19990108'),
  (10, '690108'),
  (11, '1999.008'),
  (12, 'J2451187'),
  (13, 'January 8, 99 BC'),
  (14, '4714-11-24 BC'),
  (15, '5874897-12-31'),
  (16, '2000-02-29 23:00 PST'),
  (17, 'epoch'),
  (18, 'infinity'),
  (19, '+infinity'),
  (20, '-Infinity')) AS t(n, v) ORDER BY n;
-- Times.
SELECT v, v::time FROM (VALUES (1, '04:05:06.789'),
  (2, '04:05'),
  (3, '040506'),
  (4, 'T040506'),
  (5, '04:05 PM'),
  (6, '12:00 am'),
  (7, '04:05:06-08:00'),
  (8, '040506-08'),
  (9, '04:05:06 PST'),
  (10, '2003-04-12 04:05:06 America/New_York'),
  (11, '05:06.5'),
  (12, '23:59:60'),
  (13, '24:00'),
  (14, '00:00:00.1234567'),
  (15, 'allballs')) AS t(n, v) ORDER BY n;
-- A timestamp ignores its zone; a timestamptz obeys it.
SELECT v, v::timestamp, v::timestamptz FROM (VALUES (1, '1999-01-08 04:05:06'),
  (2, '1999-01-08T04:05:06.5Z'),
  (3, '1999-01-08 04:05:06 -8:00'),
  (4, '1999-01-08 04:05:06+0530'),
  (5, 'Fri Jan 8 04:05:06 1999 PST'),
  (6, '19990108T040506-08'),
  (7, '1999-07-08 04:05 pm america/new_york'),
  (8, '1999-01-08 04:05 UTC+3'),
  (9, '1999-01-08 04:05 MET DST'),
  (10, '2012-01-01 MSK'),
  (11, '2015-01-01 MSK'),
  (12, 'J2451187.25'),
  (13, '1999-12-31 24:00:00'),
  (14, '0044-03-15 12:00 BC'),
  (15, '294276-12-31 23:59:59.999999'),
  (16, 'epoch')) AS t(n, v) ORDER BY n;
-- The order of ambiguous fields.
SET datestyle = 'ISO, DMY';
SELECT date '01/02/03', date '1.2.2003', date '2003-02-01';
SET datestyle = 'YMD';
SELECT date '01/02/03', date '08-Jan-1999';
RESET datestyle;
-- Words for the present.
BEGIN;
SELECT 'now'::timestamptz = now(), 'today'::date = now()::date, 'tomorrow'::date - 'yesterday'::date;
SELECT transaction_timestamp() = now(), statement_timestamp() >= now(), clock_timestamp() >= now();
COMMIT;
-- Precision.
SELECT '2000-01-01 00:00:00.5'::timestamp(0), '1999-12-31 23:59:59.5'::timestamp(0), '23:59:59.996'::time(2);
CREATE TABLE rounded (t time(1), ts timestamp(3), tz timestamptz(0), iv interval day to minute);
INSERT INTO rounded SELECT time '1:02:03.45', timestamp '2020-01-01 1:02:03.4567', timestamptz '2020-01-01 1:02:03.5', interval '1 day 2:03:59';
COPY rounded FROM STDIN;
2:02:03.45	2021-01-01 01:02:03.4567	2021-01-01 01:02:03.5+02	1 2:03:59
\.
SELECT * FROM rounded ORDER BY t;
\set VERBOSITY terse
SELECT ''::text::date;
SELECT 'soon'::text::date;
SELECT '2023-02-29'::text::date;
SELECT '13/13/2000'::text::date;
SELECT '0000-01-01'::text::date;
SELECT '4714-11-23 BC'::text::date;
SELECT '5874898-01-01'::text::date;
SELECT '1999-01'::text::date;
SELECT '24:00:01'::text::time;
SELECT '12:60'::text::time;
SELECT '13:00 pm'::text::time;
SELECT '1999-01-08'::text::time;
SELECT '04:05 America/New_York'::text::time;
SELECT '294277-01-01'::text::timestamptz;
SELECT '2000-01-01 00:00+16'::text::timestamptz;
SELECT '2000-01-01 Mars/Olympus'::text::timestamptz;
SELECT '2000-01-01 1:00 2:00'::text::timestamptz;
SELECT '04:05'::text::timestamptz;
