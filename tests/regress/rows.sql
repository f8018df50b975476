
INSERT INTO tenk1
SELECT u, n, u % 2, u % 4, u % 10, u % 20, u % 100, u % 1000, u % 2000, u % 5000, u, u % 100 * 2, u % 100 * 2 + 1,
       chr(65 + u % 26) || chr(65 + u / 26 % 26) || 'AAAA', chr(65 + n % 26) || chr(65 + n / 26 % 26) || 'AAAA',
       repeat(substr('AHOV', n % 4 + 1, 1), 4) || 'xx'
FROM (SELECT n, n * 7919 % 10000 AS u FROM generate_series(0, 9999) n) numbers;
INSERT INTO tenk2 SELECT * FROM tenk1;
INSERT INTO onek SELECT * FROM tenk1 WHERE unique1 < 1000;
INSERT INTO onek2 SELECT * FROM onek;
CREATE INDEX ON tenk1 (unique1);
CREATE INDEX ON tenk1 (unique2);
CREATE INDEX ON tenk1 (thousand, tenthous);
CREATE INDEX ON tenk2 (unique1);
ANALYZE;
