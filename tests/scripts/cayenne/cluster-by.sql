\set VERBOSITY default
\set QUIET off
CREATE TABLE two (a int, b int) CLUSTER BY (a, b);
CREATE TABLE one (a int) CLUSTER BY (a);
CREATE TABLE bare ("Region" text) cluster by REGION;
CREATE TABLE exact ("A" int, a int) CLUSTER BY ("A", a);
CREATE TABLE combined (id int PRIMARY KEY, day date) PARTITION BY (bucket(4, id)) CLUSTER BY (day);
INSERT INTO combined SELECT g, date '2020-01-01' + g % 7 FROM generate_series(1, 1000) g;
CHECKPOINT;
SELECT count(*), min(id) FROM combined WHERE day = '2020-01-03';
CREATE TABLE bad (a int) CLUSTER BY (b);
CREATE TABLE bad ("Ab" int, "aB" int) CLUSTER BY (ab);
CREATE TABLE bad (a int) CLUSTER BY (a, "A");
