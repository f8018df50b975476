SELECT s, s::numeric FROM (VALUES ('0'), ('-0.00'), ('+.5'), ('5.'), (' 1e3 '), ('1.50e1'), ('1.5E-3'), ('1_000.000_1'), ('0xFFFFFFFFFFFFFFFFFF'), ('-0b11'),
  ('nan'), ('-inf'), ('+Infinity'), ('170141183460469231731687303715884105728'), ('0e200000')) v(s);
SELECT '.'::numeric;
SELECT '1e'::numeric;
SELECT '1._5'::numeric;
SELECT '-nan'::numeric;
SELECT '1e131072'::numeric;
SELECT '1e-16384'::numeric;
SELECT length('1e131071'::numeric::text), length('1e-16383'::numeric::text);
SELECT 1e131071 * 10;

-- Modifiers.
SELECT 1.005::numeric(5,2), (-1.005)::numeric(5,2), 7::numeric(30,25), 12350::numeric(3,-2), 0.0012345::numeric(2,4), 'NaN'::numeric(1), 0::numeric(2,5), 2.5::numeric(1);
\set VERBOSITY default
SELECT 999.995::numeric(5,2);
SELECT 1::numeric(2,2);
SELECT 99950::numeric(3,-2);
SELECT 0.01::numeric(2,4);
SELECT 'Infinity'::numeric::numeric(5);
\set VERBOSITY sqlstate
SELECT 1::numeric(0);
SELECT 1::numeric(5,1001);

-- Every pair, with mixed scales, special values, and sizes around 64 and 128 bits.
CREATE TABLE n (id int, x numeric);
INSERT INTO n VALUES (1, 1), (2, -0.003), (3, 9999.99), (4, 9223372036854775807), (5, -17014118346046923173168730371588410572.7),
  (6, 'NaN'), (7, 'Infinity'), (8, NULL), (9, 0.00);
SELECT a.id, b.id, a.x + b.x, a.x - b.x, a.x * b.x, a.x / nullif(b.x, 0), a.x % nullif(b.x, 0), div(a.x, nullif(b.x, 0)), gcd(a.x, b.x) FROM n a, n b ORDER BY 1, 2;
SELECT id, -x, abs(x), sign(x), round(x), round(x, 1), round(x, -2), trunc(x, 4), ceil(x), floor(x), scale(x), min_scale(x), trim_scale(x), x::float8, x::float4 FROM n ORDER BY id;
SELECT 1 / x FROM n;
SELECT x::int8 FROM n WHERE id = 5;
SELECT x::int4 FROM n WHERE id = 6;
SELECT x::int2 FROM n WHERE id = 7;
SELECT 2.5::int4, (-2.5)::int2, 9223372036854775807.4::int8, 1e-50::int4, lcm(1.5, 2.50);

-- One scale for the column, and results that outgrow 64 and then 128 bits.
CREATE TABLE money (x numeric(18,2));
INSERT INTO money VALUES (9999999999999999.99), (-0.01), (12.50);
SELECT x + 0.00001, 1 - x, x * x, x * x * x, x * x + x, x / 7, x::numeric(25,6), x::numeric(17,0) FROM money ORDER BY money.x;
