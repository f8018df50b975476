-- A seed gives PostgreSQL's sequence, and lasts through a rollback.
SELECT setseed(0.5);
SELECT random() FROM generate_series(1, 3);
BEGIN;
SELECT setseed(-1);
ROLLBACK;
SELECT random();
SELECT setseed(0);
SELECT round(random_normal(10, 2)::numeric, 9) FROM generate_series(1, 3);
SELECT setseed(1.5);
SELECT setseed('NaN');
SELECT setseed(NULL);

-- Rows draw in their order, however many there are.
SELECT setseed(1);
CREATE TABLE draws AS SELECT i, (random() * 1000)::int AS x FROM generate_series(1, 200000) AS i;
SELECT sum(i::bigint * x) FROM draws;
