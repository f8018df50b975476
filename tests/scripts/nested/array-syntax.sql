-- Text input and output.
SELECT '{}'::int[], '{1,NULL,3}'::int[], ' { { 1 , 2 } , {3,4} } '::int[], '[0:1]={7,8}'::int[], '[2][-1:0]={{1,2},{3,4}}'::int[];
SELECT '{a b , "c,d" ,"",NULL,"NULL",n\ull,"q\"r\\", x\ }'::text[], '{"{}"}'::varchar(2)[], '{a}'::char(3)[];
SELECT '{1.50,NaN,-Infinity,123456789012345678901234567890.5,1e50}'::numeric[], '{1.005}'::numeric(4,2)[];
SELECT '{2024-02-29,infinity}'::date[], '{"1 day",-01:00}'::interval[], '{t,f}'::bool[], '{"\\x00ff"}'::bytea[];
SELECT '{1,2'::int[];
SELECT '{1,,2}'::int[];
SELECT '{{1},2}'::int[];
SELECT '{{1},{2,3}}'::int[];
SELECT '{1} x'::int[];
SELECT '{"a"b}'::text[];
SELECT '{a"b"}'::text[];
SELECT '1'::int[];
SELECT '[1:3]={1}'::int[];
SELECT '[3:1]={1}'::int[];
SELECT '{{{{{{{1}}}}}}}'::int[];
SELECT '{x}'::int[];
SELECT '[2147483647:2147483647]={1}'::int[];
-- Constructors.
SELECT ARRAY[1, 2.5, NULL], ARRAY['a', 'b'], ARRAY[[1, 2], [3, 4]], ARRAY[ARRAY[1], '{2}'], ARRAY[]::int[], ARRAY['1', 2.6]::int[];
SELECT ARRAY[NULL::int[], NULL], ARRAY['[0:0]={1}'::int[], '[0:0]={2}'], ARRAY['abc', 'd']::varchar(2)[], ARRAY[[]]::text[];
SELECT ARRAY[];
SELECT ARRAY[1, 'a'::text];
SELECT ARRAY[ARRAY[1], ARRAY[2, 3]];
SELECT ARRAY[ARRAY[1], NULL];
SELECT ARRAY(SELECT g FROM generate_series(1, 4) g ORDER BY g DESC), ARRAY(SELECT 1 WHERE false), ARRAY(SELECT ARRAY[g, -g] FROM generate_series(1, 2) g);
SELECT n, ARRAY(SELECT g * 1.5 FROM generate_series(1, n) g) FROM generate_series(0, 2) n ORDER BY 1;
SELECT ARRAY(SELECT 1, 2);
-- Casts.
SELECT '{1,NULL,300}'::int[]::text[], '{1.5,2.5}'::numeric[]::int[], '[0:0]={1}'::int[]::bigint[], '{1,2}'::int[]::text, '{1}'::text::int[];
SELECT '{70000}'::int[]::smallint[];
SELECT '{1}'::int[]::date[];
SELECT '1 2 3'::int2vector, ('1 2 3'::int2vector)[0], ('1 2 3'::int2vector)[1:2], '1 2'::int2vector::int2[], ''::oidvector, 2 = ANY ('1 2'::int2vector);
-- Subscripts and slices.
CREATE TABLE t (id int PRIMARY KEY, a int[], m text[][], v varchar(3)[]);
INSERT INTO t VALUES (1, '{10,20,30}', '{{a,b,c},{d,e,f}}', '{x}'), (2, '[0:1]={NULL,5}', '{}', NULL), (3, NULL, NULL, '{}');
SELECT id, a[1], a[0], a[id], a[NULL], a[1][1], m[2][3], m[1], a[1.6] FROM t ORDER BY id;
SELECT id, a[2:], a[:1], a[:], a[5:6], a[0:9], m[1:2][2], m[2:][2:], m[1:1], a[1:2][1:2] FROM t ORDER BY id;
SELECT a['x'::text] FROM t;
SELECT id[1] FROM t;
SELECT ('pg_class'::name)[0], ('ab'::name)[2] = '', ('ab'::name)[64];
UPDATE t SET a[2] = 0, a[5] = id, m[1][2] = 'z' RETURNING a, m;
UPDATE t SET a[-1:0] = '{8,9}', v[2] = 'ab   ' WHERE id <> 2 RETURNING a, v;
UPDATE t SET m[2:2][:2] = '{p,q}', a[:0] = '{1,2,3}' WHERE id = 1 RETURNING a, m;
UPDATE t SET m[3][1] = 'out' WHERE id = 1;
UPDATE t SET a[1:3] = '{1}';
UPDATE t SET a[NULL] = 1;
UPDATE t SET a[1][1] = 1 WHERE id = 1;
UPDATE t SET v[1] = 'long';
UPDATE t SET a[1] = now();
UPDATE t SET a[1] = DEFAULT;
UPDATE t SET a[1] = 1, a = '{}';
UPDATE t SET a[2000000000] = 1;
INSERT INTO t (id, a[2], a[3], m[1:2]) VALUES (4, 1, 2, '{x,y}'), (5, 3, NULL, NULL) RETURNING *;
INSERT INTO t (id, v) VALUES (6, ARRAY['long']);
-- Comparison and order.
SELECT a FROM (VALUES ('{1,2}'::int[]), ('{1}'), ('{}'), ('{1,NULL}'), ('{{1},{2}}'), ('[0:1]={1,2}'), (NULL), ('{-1,5}')) v (a) ORDER BY a;
SELECT '{1.0}'::numeric[] = '{1.00}', '{NULL}'::int[] = '{NULL}', ARRAY['a'] < ARRAY['a', ''], ARRAY[1] IN ('{2}', '{1}'), greatest(ARRAY[1], ARRAY[0, 2]);
SELECT ARRAY[1] = ARRAY[1::bigint];
SELECT count(*) FROM (SELECT DISTINCT ARRAY[g % 3, NULL] FROM generate_series(1, 10) g) d;
-- ANY and ALL.
SELECT x, x = ANY (a) AS eq, x <> ALL (a) AS ne, x < ANY (a) AS lt, x >= ALL (a) AS ge
FROM (VALUES (1), (3), (NULL)) l (x), (VALUES ('{1,2}'::bigint[]), ('{}'), (NULL), ('{2,NULL}'), ('{{1},{NULL}}')) r (a) ORDER BY x, a;
SELECT id, id = ANY ('{1,3}'), id <> ALL ('{1,NULL}'), id = ANY ('{}'), id = ANY (ARRAY(SELECT 2)), 'ab' LIKE ANY ('{x%,a_}'), 'ab' NOT LIKE ALL (v) FROM t ORDER BY id;
SELECT NULL::text LIKE ANY ('{}'), NULL::text LIKE ALL ('{}'), 1 = ANY (NULL), 'a'::char(2) = ANY ('{a}'), 1.5 > ALL ('{1}'::int[]);
SELECT 1 = ANY (1);
SELECT 1 + ANY ('{1}');
SELECT ARRAY[1] = ANY ('{1}');
PREPARE p AS SELECT id FROM t WHERE id = ANY ($1) ORDER BY id;
EXECUTE p('{5,1,1,9,NULL}');
EXECUTE p('{}');
EXECUTE p(NULL);
SELECT concat_ws('-', VARIADIC ARRAY[1, NULL, 3]), format('%s%s', VARIADIC '{a,b}'::text[]), concat(VARIADIC NULL::int[]), concat(VARIADIC '{}'::int[]);
SELECT concat(VARIADIC 1);
-- Stored expressions and keys.
CREATE TABLE k (a int[] PRIMARY KEY DEFAULT ARRAY[1, 2], s text CHECK (s = ANY ('{x,y}') AND a[1] > 0), n numeric(3, 1)[] DEFAULT '{1.25}');
INSERT INTO k (s) VALUES ('x') RETURNING *;
INSERT INTO k (s) VALUES ('y');
INSERT INTO k VALUES ('{3}', 'z');
SELECT s FROM k WHERE a = '{1,2}';
