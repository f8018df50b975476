CREATE TABLE a (id int, x int[], t text[], n numeric[]);
INSERT INTO a VALUES (1, '{1,2,3,2}', '{a,NULL,"a long string of text"}', '{1.0,2.50,NaN}'), (2, '{}', '{}', '{}'), (3, NULL, NULL, NULL),
  (4, '[0:2]={5,NULL,2}', '{b}', '{1e40,1}');
SELECT array_length(x, 1), array_length(x, 2), array_lower(x, 1), array_upper(x, 1), array_ndims(x), array_dims(x), cardinality(x) FROM a ORDER BY id;
SELECT x || 9, 9 || x, x || x, x || '{7}', NULL || x, array_append(x, NULL), array_prepend(1.5, x), t || 'z'::text, n || 3 FROM a ORDER BY id;
SELECT x @> '{2}', x <@ '{1,2,3,4,5,6}', x && '{5,9}', x @> '{}', x @> x, n @> '{1}', t && '{NULL,b}' FROM a ORDER BY id;
SELECT array_position(x, 2), array_position(x, 2, 3), array_position(x, NULL), array_positions(x, 2), array_positions(t, NULL), array_position(n, 2.5) FROM a ORDER BY id;
SELECT array_remove(x, 2), array_remove(t, NULL), array_remove(t, 'b'), array_replace(x, 2, NULL), array_replace(t, NULL, 'n'), array_replace(n, 1, 7.77) FROM a ORDER BY id;
SELECT array_to_string(x, ','), array_to_string(t, '-', '*'), array_to_string(n, ' ', NULL), array_to_string(x, NULL) FROM a ORDER BY id;
SELECT id, unnest(x), unnest(t), unnest(n) FROM a;
SELECT id, generate_subscripts(x, 1), generate_subscripts(x, 1, true), generate_subscripts(x, 2) FROM a;
SELECT min(x), max(x), min(t), max(n) FROM a;
SELECT array_agg(id), array_agg(cardinality(x)), array_agg(id / 4.0) FROM a;
SELECT array_agg(id::text ORDER BY id DESC), array_agg(DISTINCT id % 2) FROM a;
SELECT id % 2, array_agg(id ORDER BY id) FILTER (WHERE id > 3) FROM a GROUP BY 1 ORDER BY 1;
SELECT array_agg(x) FROM (VALUES ('{1,2}'::int[]), ('{3,NULL}')) v (x);
SELECT array_agg(x) FROM a WHERE id IN (1, 4);
SELECT array_agg(x) FROM a WHERE id = 2;
SELECT array_agg(x) FROM a WHERE id = 3;
SELECT cardinality(array_agg(g)), array_position(array_agg(g), 9000) FROM generate_series(1, 10000) g;
SELECT count(*), sum(u) FROM unnest((SELECT array_agg(nullif(g, 5000)) FROM generate_series(1, 10000) g)) u;

SELECT '{{1,2},{3,4}}'::int[] || '{5,6}'::int[], '{5,6}'::int[] || '{{1,2}}'::int[], '[2:2][1:2]={{1,2}}'::int[] || '{{3,4}}'::int[];
SELECT '{{1,2}}'::int[] || '{5}'::int[];
SELECT '{{1,2}}'::int[] || '{{5}}'::int[];
SELECT '{{{1}}}'::int[] || '{5}'::int[];
SELECT '{{1,2}}'::int[] || 3;
SELECT array_position('{{1}}'::int[], 1);
SELECT array_position('{1}'::int[], 1, NULL);
SELECT array_remove('{{1}}'::int[], 1);
SELECT array_replace('{{1,2},{2,1}}'::int[], 1, 9), unnest('{{1,2},{3,4}}'::int[]);
SELECT array_fill(7, '{2,3}'), array_fill('x'::text, '{2}', '{0}'), array_fill(NULL::int, '{2}'), array_fill(1, '{}'), array_fill(1, '{0}'), array_fill(1.50, '{2}');
SELECT array_fill(1, NULL);
SELECT array_fill(1, '{1,NULL}');
SELECT array_fill(1, '{2}', '{1,2}');
SELECT array_fill(1, '{{2}}');
SELECT array_fill(1, '{-1}');
SELECT array_fill(1, '{1,1,1,1,1,1,1}');
SELECT array_fill(1, '{100000,100000}');
SELECT trim_array('{1,2,3}'::int[], 1), trim_array('[5:6][0:1]={{1,2},{3,4}}'::int[], 1), trim_array('{1}'::int[], 1), trim_array('{}'::int[], 0);
SELECT trim_array('{1}'::int[], 2);
SELECT array_shuffle('{1,2,3,4}'::int[]) <@ '{1,2,3,4}', array_dims(array_shuffle('[3:4][1:2]={{1,2},{3,4}}'::int[])),
       array_dims(array_sample('[3:5]={1,2,3}'::int[], 2)), array_sample('{1}'::int[], 0);
SELECT array_sample('{1}'::int[], 2);
SELECT width_bucket(x, '{1,5,10}'::numeric[]), width_bucket(x, '{}'::numeric[]) FROM (VALUES (0), (1), (7.5), (10), ('NaN')) v (x);
SELECT width_bucket(1, '{1,NULL}'::int[]);

SELECT string_to_array(s, d), string_to_array(s, d, ''), string_to_array(s, d, 'b')
  FROM (VALUES ('a,b,,c,', ','), ('', ','), ('abé', NULL), ('ab', ''), (NULL, ','), ('a--b', '--')) v (s, d);
SELECT * FROM string_to_table('a,b,,c', ',', 'b');
SELECT string_to_table('xy', NULL), string_to_table(NULL, ',');
SELECT parse_ident('A."B""c" . é$1'), parse_ident('f.g(int)', false), parse_ident('x[]', strict => false);
SELECT parse_ident('a b');
SELECT parse_ident('a.');
SELECT parse_ident('.a');
SELECT parse_ident('"a');
SELECT parse_ident('""');
SELECT parse_ident('1');

SELECT regexp_match('foobarbeque', '(bar)(x)?(beque)'), regexp_match('abc', 'B', 'i'), regexp_match('abc', 'x'), regexp_match('abc', '');
SELECT regexp_match('abc', 'b', 'g');
SELECT s, regexp_matches(s, '(b[^b]+)(b[^b]+)?', 'g') FROM (VALUES ('foobarbequebazilbarfbonk'), ('none'), ('bé')) v (s);
SELECT * FROM regexp_matches('a1b2', '\d');
SELECT regexp_matches('ab', '', 'g');
SELECT regexp_split_to_array(s, p) FROM (VALUES ('the quick  fox', '\s+'), ('a é', '\s*'), ('', 'x'), (',a,', ','), ('abc', ''), ('123456', '(?:)')) v (s, p);
SELECT * FROM regexp_split_to_table('aXbxc', 'x', 'i') WITH ORDINALITY;
SELECT regexp_split_to_table('a', 'x', 'g');
SELECT float8_accum('{4,140,2900}', 100), float8_regr_accum('{4,140,2900,1290,83075,15050}', 200, 100), float8_combine('{3,60,200}', '{2,180,200}'),
       float8_regr_combine('{3,60,200,750,20000,2000}', '{2,180,200,740,57800,-3400}'), float8_accum('{0,0,0}', 'Infinity');
SELECT pg_column_size(1), pg_column_size('abc'::text), pg_column_size(12345.678), pg_column_size('{1,NULL,3}'::int[]), pg_column_size('{a,bcdef}'::text[]),
       pg_column_size('::1'::inet), pg_column_size(B'101'), pg_column_size(NULL::int), length('\xe9'::bytea, 'LATIN1');

-- Values that files hold in a plain form survive inside arrays too.
CREATE TABLE edge (n numeric, ns numeric[], f float8[], d date[], ts timestamptz[], i interval[]);
INSERT INTO edge VALUES ('NaN', '{NaN,Infinity,-Infinity,1.10,1e50,0.000}', '{NaN,-0,Infinity}', '{infinity,-infinity,4713-01-01 BC}', '{infinity,2020-01-01}', '{1 mon,-1 day}');
CHECKPOINT;
SELECT * FROM edge;
