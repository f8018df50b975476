-- Routines over more rows than one worker takes.
CREATE TABLE big AS SELECT i, i % 7 AS k FROM generate_series(1, 150000) i;
CHECKPOINT;
INSERT INTO big SELECT i, i % 7 FROM generate_series(150001, 300000) i;
CREATE FUNCTION inlined(n int) RETURNS int IMMUTABLE PARALLEL SAFE RETURN n % 10;
CREATE FUNCTION called(n int) RETURNS int IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql AS 'BEGIN RETURN n % 10; END';
SELECT k, sum(inlined(i)), sum(called(i)) FROM big WHERE called(i) <> 3 GROUP BY k ORDER BY k;
SELECT count(*) FROM big a JOIN big b ON a.i = b.i + called(b.i) WHERE a.k = 1;
CREATE TABLE copied (i int CHECK (called(i) < 10), last int GENERATED ALWAYS AS (called(i)) STORED, one int DEFAULT called(11));
INSERT INTO copied SELECT i FROM big;
CREATE INDEX ON copied (called(i));
SELECT count(*), sum(last), sum(one) FROM copied WHERE called(i) = 4;
