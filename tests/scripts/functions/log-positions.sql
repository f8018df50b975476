\set VERBOSITY terse
SELECT '1/10'::pg_lsn - '0/20'::pg_lsn, '0/0'::pg_lsn - 'FFFFFFFF/FFFFFFFF', pg_wal_lsn_diff('0/10', '0/1'), pg_typeof('0/1'::pg_lsn - '0/1');
SELECT '0/FFFFFFFF'::pg_lsn + 1, 16 + '0/1'::pg_lsn, '1/0'::pg_lsn - 1, '0/10'::pg_lsn + 1.5, '0/10'::pg_lsn - 1.5, NULL::pg_lsn + 1;
SELECT 'FFFFFFFF/FFFFFFFF'::pg_lsn + 1;
SELECT '0/0'::pg_lsn - 1;
SELECT '0/0'::pg_lsn + 'NaN'::numeric;
SELECT '0/0'::pg_lsn - 'NaN'::numeric;
SELECT '0/0'::pg_lsn + 'Infinity'::numeric;
CREATE TABLE positions (k int, p pg_lsn, x xid8);
INSERT INTO positions VALUES (1, '0/0', '0'), (1, 'FFFFFFFF/1', '18446744073709551615'), (2, '7/7', '7'), (2, NULL, NULL), (3, NULL, NULL);
SELECT min(p), max(p), min(x), max(x), max(p) - min(p) FROM positions;
SELECT k, min(p), max(p), min(x), max(x) FROM positions GROUP BY k ORDER BY k;
