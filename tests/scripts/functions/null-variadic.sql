-- A NULL array is no arguments to format, and a NULL result for the others.
SELECT format('x', VARIADIC NULL::int[]), format(NULL, VARIADIC NULL::int[]), concat(VARIADIC NULL::int[]), concat_ws(',', VARIADIC NULL::int[]);
SELECT format('x', VARIADIC a) FROM (VALUES (ARRAY[1]), (NULL)) v(a);
SELECT format('%s', VARIADIC NULL::int[]);
