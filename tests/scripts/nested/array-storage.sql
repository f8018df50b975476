-- Files hold plain lists in one form and other arrays in another.
CREATE TYPE level AS ENUM ('low', 'high');
CREATE TABLE t (id int PRIMARY KEY, i int2[], b bool[], s text[], n numeric[], p numeric(5, 2)[], d date[], z timestamptz[], v interval[], u uuid[], e level[], j jsonb[]);
INSERT INTO t (id) VALUES (0);
CHECKPOINT;
INSERT INTO t VALUES (1, '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}', '{}');
CHECKPOINT;
INSERT INTO t VALUES (2, '{NULL}', '{NULL}', '{NULL}', '{NULL}', '{NULL}', '{NULL}', '{NULL}', '{NULL}', '{NULL}', '{NULL}', '{NULL}');
CHECKPOINT;
INSERT INTO t VALUES (3, '{1,NULL}', '{t,f}', '{"longer than a view holds",""}', '{1.5,NaN}', '{1.5}', '{infinity}', '{2024-01-01}', '{1 day}',
                      '{00000000-0000-0000-0000-000000000001}', '{high}', '{"{\"a\": 1}"}');
CHECKPOINT;
INSERT INTO t (id, i, s) VALUES (4, '{{1},{2}}', '[0:0]={x}');
CHECKPOINT;
INSERT INTO t SELECT g, ARRAY[g % 7, 1], ARRAY[g % 2 = 0], array_fill('tag ' || g % 3, ARRAY[g % 4]), ARRAY[g * 1e20], ARRAY[g % 100 / 4.0],
                     ARRAY[date '2020-01-01' + g % 50], NULL, ARRAY[g * interval '1 s'], NULL, '{low,low}'
FROM generate_series(10, 90000) g;
CHECKPOINT;
SELECT * FROM t WHERE id < 12 OR id IN (4097, 70001) ORDER BY id;
SELECT md5(string_agg(t::text, '' ORDER BY id)), count(DISTINCT s), count(*) FILTER (WHERE s IS NULL) FROM t;
SELECT count(*) FROM t WHERE s = '{"tag 1"}' AND i > '{3}';
DELETE FROM t WHERE id % 3 = 2;
VACUUM FULL t;
SELECT md5(string_agg(t::text, '' ORDER BY id)) FROM t;
