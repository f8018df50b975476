SET timezone = 'Asia/Kolkata';
SELECT v, to_char(timestamptz '2021-01-03 15:04:05.123456', v) AS zoned, to_char(timestamp '0044-03-12 00:00 BC', v) AS bc FROM (VALUES (1, 'YYYY-MM-DD"T"HH24:MI:SS.MS'),
  (2, 'Day, DD Month YYYY'),
  (3, 'FMDay, FMDDth FMMonth FMYYYY'),
  (4, 'DY dy Dy MON mon Mon TMMonth'),
  (5, 'HH12:MI am P.M. BC a.d.'),
  (6, 'Y,YYY YYY YY Y CC Q'),
  (7, 'IYYY-IW-ID IDDD'),
  (8, 'DDD D W WW J SSSS'),
  (9, 'RM rm FMRM'),
  (10, 'FF1 FF3 FF6 US'),
  (11, 'TZ tz TZH:TZM OF'),
  (12, '"Year \"" YYYYTH é')) AS t(n, v) ORDER BY n;
SELECT v, to_char(interval '1 year 2 mons 3 days 40:05:06.7', v) AS positive, to_char(interval '-14 mons -3 days -4:05:06', v) AS negative FROM (VALUES (1, 'YYYY-MM-DD HH24:MI:SS.MS'),
  (2, 'HH12 AM SSSS'),
  (3, 'FMHH24 DDD RM')) AS t(n, v) ORDER BY n;
SELECT to_char(date '2024-02-29', 'DD/MM/YY'), to_char(time '13:14', 'HH:MI pm'), to_char(timestamp 'infinity', 'YYYY'), to_char(now(), '');
SELECT v, pattern, to_date(v, pattern) FROM (VALUES (1, '05 Dec 2000', 'DD Mon YYYY'),
  (2, '20001205', 'YYYYMMDD'),
  (3, '2000/12/5', 'YYYY-MM-DD'),
  (4, '  2000   JUNE', 'YYYY MONTH'),
  (5, '69 1', 'YY MM'),
  (6, '70 1', 'YY MM'),
  (7, '2006-42-4', 'IYYY-IW-ID'),
  (8, '2024 366', 'YYYY DDD'),
  (9, '2451187', 'J'),
  (10, '44 BC', 'YYYY BC'),
  (11, '21 05', 'CC YY'),
  (12, '1,999 viii 3rd', 'Y,YYY RM DDth'),
  (13, '2024', 'YYYY-MM-DD'),
  (14, '2024 10', 'YYYY WW')) AS t(n, v, pattern) ORDER BY n;
SELECT v, pattern, to_timestamp(v, pattern) FROM (VALUES (1, '2024-05-06T07:08:09.5', 'YYYY-MM-DD"T"HH24:MI:SS.MS'),
  (2, '2024-05-06 12:30 am', 'YYYY-MM-DD HH:MI AM'),
  (3, '2024-05-06 07 -03:30', 'YYYY-MM-DD HH24 TZH:TZM'),
  (4, '2024-05-06 09.126', 'YYYY-MM-DD SS.FF2'),
  (5, '2024 45296', 'YYYY SSSS'),
  (6, '2024/05', 'FXYYYY MM')) AS t(n, v, pattern) ORDER BY n;
\set VERBOSITY terse
SELECT to_char(interval '1 day', 'Day');
SELECT to_date('2023-02-29', 'YYYY-MM-DD');
SELECT to_date('2000 Foo', 'YYYY Mon');
SELECT to_date('200', 'YYYYMM');
SELECT to_date('2000 x', 'YYYY MM');
SELECT to_date('2000 1', 'YYYY IW');
SELECT to_date('1 2', 'MM MM');
SELECT to_date('100', 'DDD');
SELECT to_timestamp('13', 'HH');
SELECT to_timestamp('UTC', 'TZ');
