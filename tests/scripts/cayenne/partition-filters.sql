-- A filter on the partition expression itself skips partitions.
CREATE TABLE days AS SELECT i::bigint, date '2023-01-01' + i AS day, i % 2 = 0 AS even FROM generate_series(0, 999) AS i;
INSERT INTO days VALUES (NULL, NULL, NULL);

CREATE TABLE by_year PARTITION BY (year(day)) AS TABLE days;
EXPLAIN SELECT i FROM by_year WHERE year(day) = 2024;
SELECT count(*) FROM by_year WHERE year(day) = 2024;
SELECT count(*) FROM by_year WHERE year(day) > 2023 AND year(day) <= 2025;
SELECT count(*) FROM by_year WHERE year(day) < 2024;
SELECT count(*) FROM by_year WHERE year(day) IS NULL;
SELECT count(*) FROM by_year WHERE year(day) IS NOT NULL;

CREATE TABLE by_rest PARTITION BY (i % 7) AS TABLE days;
EXPLAIN SELECT day FROM by_rest WHERE i % 7 IN (1, 2);
SELECT count(*) FROM by_rest WHERE i % 7 IN (1, 2);
SELECT count(*) FROM by_rest WHERE i % 8 = 7;

CREATE TABLE by_field PARTITION BY (date_part('month', day)) AS TABLE days;
EXPLAIN SELECT i FROM by_field WHERE date_part('month', day) >= 11;
SELECT count(*) FROM by_field WHERE date_part('month', day) >= 11;

CREATE TABLE by_flag PARTITION BY (even) AS TABLE days;
EXPLAIN SELECT i FROM by_flag WHERE NOT even;
SELECT count(*), min(i) FROM by_flag WHERE NOT even;
SELECT count(*), min(i) FROM by_flag WHERE even;

-- Partitions are cut in UTC, so the same expression in another zone says nothing of them.
CREATE TABLE by_month PARTITION BY (date_trunc('month', at)) AS SELECT day::timestamptz AS at FROM days;
EXPLAIN SELECT at FROM by_month WHERE date_trunc('month', at) = '2024-03-01';
SELECT count(*), min(at) FROM by_month WHERE date_trunc('month', at) = '2024-03-01';
SET TIME ZONE 'America/New_York';
SELECT count(*), min(at) FROM by_month WHERE date_trunc('month', at) = '2024-03-01';
