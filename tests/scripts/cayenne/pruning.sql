-- What a scan skips, and that skipping changes no answer.
CREATE TABLE events (id bigint PRIMARY KEY, day date, amount numeric(10,2), tag text);
INSERT INTO events
SELECT i, date '2024-01-01' + i / 1000, i / 100.0, 'tag ' || i / 10000 FROM generate_series(0, 99999) AS i;

-- Zones, by a date, a decimal and a string.
EXPLAIN (COSTS OFF) SELECT id FROM events WHERE day = '2024-01-20';
EXPLAIN (COSTS OFF) SELECT id FROM events WHERE amount > 999.985;
EXPLAIN (COSTS OFF) SELECT id FROM events WHERE tag = 'tag 0';
SELECT count(*), min(id), max(id) FROM events WHERE day = '2024-01-20';
SELECT id FROM events WHERE amount > 999.985;

-- A whole file.
EXPLAIN (COSTS OFF) SELECT id FROM events WHERE day IS NULL;

-- The key's index serves values and narrow ranges, in files and in buffers.
UPDATE events SET tag = 'changed' WHERE id = 70000;
DELETE FROM events WHERE id = 5;
EXPLAIN (COSTS OFF) SELECT tag FROM events WHERE id IN (4, 5, 70000);
EXPLAIN (COSTS OFF) SELECT tag FROM events WHERE id BETWEEN 100 AND 120;
SELECT id, tag FROM events WHERE id IN (4, 5, 70000) ORDER BY id;
CHECKPOINT;
SELECT id, tag FROM events WHERE id IN (4, 5, 70000) ORDER BY id;
EXPLAIN (COSTS OFF) SELECT tag FROM events WHERE id BETWEEN 100 AND 20000;

-- Partitions, by value and by range, before and after their rows reach files.
CREATE TABLE readings (at timestamp, sensor numeric) PARTITION BY (date_trunc('month', at));
INSERT INTO readings SELECT timestamp '2024-01-01' + i * interval '1 day', i % 7 FROM generate_series(0, 365) AS i;
EXPLAIN (COSTS OFF) SELECT sensor FROM readings WHERE at = '2024-03-05';
EXPLAIN (COSTS OFF) SELECT sensor FROM readings WHERE at >= '2024-11-15';
CHECKPOINT;
EXPLAIN (COSTS OFF) SELECT sensor FROM readings WHERE at >= '2024-11-15';

-- Equal numerics share a bucket, whatever their scale.
CREATE TABLE by_sensor (sensor numeric) PARTITION BY (bucket(5, sensor));
INSERT INTO by_sensor SELECT sensor FROM readings;
INSERT INTO by_sensor VALUES (3.00), (NULL);
SELECT count(*) FROM by_sensor WHERE sensor = 3.0;
SELECT count(*) FROM by_sensor WHERE sensor IS NULL;

-- A table has at most 10,000 partitions.
CREATE TABLE scattered (n integer) PARTITION BY (n);
INSERT INTO scattered SELECT generate_series(0, 10000);
SELECT count(*) FROM scattered;
