-- Numeric results, digit for digit.
SELECT x, sqrt(x), ln(x), log(x), log(2, x), exp(-least(x, 50)), x ^ 2, x ^ -3, x ^ 0.5, x ^ 1.25
FROM (VALUES (0.000001), (0.25), (0.95), (1), (1.0000001), (2), (10), (1000), (123456.789), (1e20), ('Infinity'), ('NaN')) v(x);
SELECT exp(1.0), exp(100.0), exp(-7000.0) = 0, 0.5 ^ 17, (-2) ^ 3.0, 0.0 ^ 0, 0 ^ 2.5, 1.000001 ^ 1000000, (-1) ^ 10000000001.0, 10.0 ^ -20, 'NaN'::numeric ^ 0, '-Infinity'::numeric ^ 3;
SELECT sqrt(-1.0);
SELECT ln(0.0);
SELECT log(-1.0);
SELECT log(1, 5);
SELECT exp(6000.0);
SELECT 0.0 ^ -1;
SELECT (-8.0) ^ 0.5;
SELECT 10.0 ^ 200000;
SELECT factorial(0), factorial(25);
SELECT factorial(-1);

-- Floats.
SELECT x, sqrt(x), cbrt(x), ln(x), log(x), exp(-x), x ^ 3, sin(x), cos(x), tan(x), cot(x), atan(x), atan2(x, 2), tanh(x), asinh(x), erf(x), degrees(x), radians(x)
FROM (VALUES (0.5::float8), (1), (27), (100), ('NaN')) v(x);
SELECT x, sind(x), cosd(x), tand(x), cotd(x) FROM (VALUES (0::float8), (30), (45), (60), (90), (135), (180), (-270), (400)) v(x);
SELECT x, asind(x), acosd(x), atand(x), atan2d(x, -1), asin(x), acos(x), atanh(x) FROM (VALUES (-1::float8), (-0.5), (0), (0.7), (1)) v(x);
SELECT pi(), |/ 16, ||/ 27, 2 ^ 10, log10(1000), sinh(1000), acosh(1), exp('-Infinity'::float8), 0 ^ 0, round(2.5::float8), round(5);
SELECT sqrt(-1);
SELECT ln(0);
SELECT exp(1000);
SELECT exp(-1000);
SELECT 10 ^ 400;
SELECT 0 ^ -1;
SELECT (-8)::float8 ^ 0.5;
SELECT asin(2);
SELECT sin('Infinity');
SELECT x, width_bucket(x, 0, 10, 5), width_bucket(x, 10, 0, 5), width_bucket(x::float8, 0, 10, 5), width_bucket(x::float8, 10, 0, 5)
FROM (VALUES (-1), (0), (2), (5.35), (10), ('Infinity')) v(x);
SELECT width_bucket(1.0, 1, 1, 5);
SELECT width_bucket(1.0, 0, 1, 0);
SELECT min(r) >= 0, max(r) < 1, count(DISTINCT r) > 990 FROM (SELECT random() FROM generate_series(1, 1000)) g(r);
SELECT random_normal(3, 0);
