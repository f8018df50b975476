\set VERBOSITY default
-- Each kind of expression takes rows, NULLs too, and finds them again.
CREATE TABLE source (id bigint, region text, at timestamp, day date, flag boolean);
INSERT INTO source VALUES (1, 'north', '2020-01-15', '2020-01-15', true), (12, 'south', '2021-06-01', '2021-06-01', false), (NULL, NULL, NULL, NULL, NULL);
CREATE TABLE by_column PARTITION BY (region) AS TABLE source;
CREATE TABLE by_flag PARTITION BY (flag) AS TABLE source;
CREATE TABLE by_day PARTITION BY (day) AS TABLE source;
CREATE TABLE by_remainder PARTITION BY (id % 4) AS TABLE source;
CREATE TABLE by_bucket PARTITION BY (bucket(50, id)) AS TABLE source;
CREATE TABLE by_prefix PARTITION BY (truncate(2, region)) AS TABLE source;
CREATE TABLE by_month PARTITION BY (date_trunc('month', at)) AS TABLE source;
CREATE TABLE by_part PARTITION BY (date_part('month', at)) AS TABLE source;
CREATE TABLE by_year PARTITION BY (YEAR(day)) AS TABLE source;
SELECT id, region, count(*) FROM (
  TABLE by_column UNION ALL TABLE by_flag UNION ALL TABLE by_day UNION ALL TABLE by_remainder UNION ALL TABLE by_bucket
  UNION ALL TABLE by_prefix UNION ALL TABLE by_month UNION ALL TABLE by_part UNION ALL TABLE by_year) x
GROUP BY 1, 2 ORDER BY 1;
-- A key is unique across partitions.
CREATE TABLE keyed (id int PRIMARY KEY, region text) PARTITION BY (region);
INSERT INTO keyed VALUES (1, 'north');
INSERT INTO keyed VALUES (1, 'south');
-- Faults show at once.
CREATE TABLE bad (a int) PARTITION BY (b);
CREATE TABLE bad (a int, b int) PARTITION BY (a + b);
CREATE TABLE bad (a int) PARTITION BY (1);
CREATE TABLE bad (a timestamptz) PARTITION BY (a < now());
CREATE TABLE bad (a float8) PARTITION BY (a);
CREATE TABLE bad (a int) PARTITION BY (bucket(0, a));
CREATE TABLE bad (a text) PARTITION BY (bucket(1000001, a));
CREATE TABLE bad (a int) PARTITION BY (truncate(-1, a));
CREATE TABLE bad (a int) PARTITION BY (a % 0);
CREATE TABLE bad (a timestamp) PARTITION BY (date_trunc('fortnight', a));
-- An expression that fails only for some rows is accepted.
CREATE TABLE partial (a int) PARTITION BY (100 / a);
INSERT INTO partial VALUES (0);
