SET TimeZone = 'Asia/Kolkata';
CREATE TABLE t (x timetz UNIQUE, y time(1) with time zone);
INSERT INTO t SELECT v::timetz, v::timetz FROM (VALUES ('00:01 PDT'), ('07:07:07.26+00'), ('12:00'), ('13:00+06:30'), ('24:00:00-15:59:59'), ('00:00+15:59'),
  ('2003-07-07 15:36:39 America/New_York'), ('11:59:59.99 PM EST'), ('allballs'), ('040506-08')) s (v);
CHECKPOINT;
SELECT x, y, x::time, x::timetz(0), x + interval '13 hours', interval '1 day 1 min' + x, x - interval '25 hours', date '2020-02-29' + x FROM t ORDER BY x;
SELECT x AT TIME ZONE 'UTC', x AT TIME ZONE 'Asia/Tokyo', x AT TIME ZONE 'UTC+10', x AT TIME ZONE interval '-3:30' FROM t ORDER BY x DESC;
SELECT extract(hour FROM x), extract(second FROM x), extract(milliseconds FROM x), extract(epoch FROM x), extract(timezone FROM x),
       extract(timezone_hour FROM x), date_part('timezone_minute', x), date_part('epoch', x) FROM t ORDER BY x;
SELECT min(x), max(x), count(*) FILTER (WHERE x > '06:30+00') FROM t;
SELECT x FROM t WHERE x = '12:00+05:30';
SELECT time '10:00'::timetz, timestamptz '2020-01-01 00:00+00'::timetz, timestamptz 'infinity'::timetz, time '10:00' AT TIME ZONE 'UTC', time '10:00' < timetz '10:00+00';
SELECT (timetz '01:00+00', timetz '03:00+00') OVERLAPS (timetz '04:00+02', timetz '09:00+02'), timestamptz(date '2020-01-01', timetz '01:00-02');
SELECT pg_typeof(current_time), current_time = now()::timetz, current_time(0) = now()::timetz(0), '{01:02+03}'::timetz[];
SELECT extract(day FROM timetz '01:00+00');
SELECT '15:36:39 America/New_York'::timetz;
SELECT '24:00:01+00'::timetz;
SELECT '10:00+16'::timetz;
SELECT timetz '01:00+00' + timetz '01:00+00';
SELECT timetz '01:00+00' AT TIME ZONE interval '1 day';
