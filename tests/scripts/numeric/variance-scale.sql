-- Squares are exact, even beyond the greatest scale.
SELECT trim_scale(var_pop(a) * 1e1000), trim_scale(variance(a) * 1e1000)
FROM (VALUES (0), (3e-500), (-3e-500), (4e-500 - 1e-16383), (-4e-500 + 1e-16383)) v(a);
SELECT variance(8e131071 + x), stddev(8e131071 + x) FROM generate_series(1, 7) x;
SELECT variance(a) FROM (VALUES (1.5), ('Infinity')) v(a);
