-- Input forms.
SELECT ' 12 '::int2, '+7'::int4, '-0'::int8, '0x7FFF'::int2, '-0o17'::int4, '0b1_01'::int8, '1_000_000'::int4, '0x_f'::int4;
SELECT '-32768'::int2, '-2147483648'::int4, '-9223372036854775808'::int8, '000000000000000000000000001'::int2;
SELECT '32768'::int2;
SELECT '-2147483649'::int4;
SELECT '9223372036854775808'::int8;
SELECT '0x80000000'::int4;
SELECT ''::int4;
SELECT '1.0'::int4;
SELECT '_1'::int4;
SELECT '1__0'::int4;
SELECT '1_'::int4;
SELECT '0x'::int4;
SELECT '- 1'::int4;
SELECT s, s::bool FROM (VALUES ('t'), (' TRUE '), ('ye'), ('on'), ('1'), ('fal'), ('N'), ('of'), ('0')) v(s);
SELECT 'o'::bool;
SELECT 'truer'::bool;
SELECT true::int4, 0::bool, (-3)::bool, true::text, false::varchar(3), true::char(6) || '|';

-- Operators take the wider type, and fail rather than wrap.
CREATE TABLE n (id int, s int2, i int4, b int8);
INSERT INTO n VALUES (1, 32767, 2147483647, 9223372036854775807), (2, -32768, -2147483648, -9223372036854775808),
  (3, 7, -3, 2), (4, NULL, NULL, NULL), (5, 0, 0, 0);
SELECT pg_typeof(s + s), pg_typeof(s * i), pg_typeof(b - s), pg_typeof(s % i), pg_typeof(i / 2.0), pg_typeof(i ^ 2), pg_typeof(i + 1::float4) FROM n WHERE id = 3;
SELECT id, s + 0::int2, i * 1, b - 0, i / 2, b % 7, s % -1, b % -1, s < i, i = b FROM n ORDER BY id;
SELECT id, s & 255::int2, i | 1, b # 5, ~i, s << 3, i << 33, b >> 62, s >> 17 FROM n ORDER BY id;
SELECT s + 1::int2 FROM n;
SELECT i - 1 FROM n;
SELECT 0 - b FROM n;
SELECT b * 2 FROM n;
SELECT i * i FROM n;
SELECT -s FROM n;
SELECT abs(b) FROM n;
SELECT i / -1 FROM n;
SELECT 1 / i FROM n;
SELECT 1 % b FROM n;
SELECT i::int2 FROM n;
SELECT b::int4 FROM n;
SELECT id, 100 / i FROM n WHERE id IN (3, 4) ORDER BY id;
SELECT -7 / 2, -7 % 2, mod(7, -2), @ -4, gcd(-12, 18), lcm(-4::int8, 6), gcd(0, 0), to_hex(-1), to_hex(255::int8);
SELECT gcd(-2147483648, 0);
SELECT lcm(2147483647, 2147483646);
SELECT * FROM generate_series(9223372036854775805, 9223372036854775807);
SELECT * FROM generate_series(5, -2147483648, -2000000000);
SELECT count(*), sum(g) FROM generate_series(1, 10000, 3) g;
SELECT * FROM generate_series(2, 1);
SELECT * FROM generate_series(1, 2, 0.25);
SELECT * FROM generate_series(1, 2, 0);
SELECT * FROM generate_series(1, 'NaN'::numeric);
