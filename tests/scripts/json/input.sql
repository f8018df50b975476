-- Text forms, their errors, order and equality.
\set VERBOSITY default
SELECT ' {"k" : 1 , "k":2} '::json, ' {"kk" : 1 , "z":2, "kk": [ ]} '::jsonb;
SELECT '[-0, -0.00, 1E+3, 12e-4, 0.10, 123456789012345678901234567890123456789012.5]'::jsonb;
SELECT '"\u00e9\ud83c\udf36 \/\b\u001f"'::jsonb, '"\u0000\ud83c"'::json;
SELECT ARRAY['{"a": "b c"}'::jsonb, 'null', NULL], '{1,"[2, 3]"}'::json[];
SELECT ''::json;
SELECT '{"a": 1,}'::json;
SELECT '{"a" 1}'::jsonb;
SELECT '{7: 1}'::jsonb;
SELECT '[1 2]'::jsonb;
SELECT '[1] x'::jsonb;
SELECT '[01]'::jsonb;
SELECT '[1.e3]'::jsonb;
SELECT '"\q"'::json;
SELECT E'"a\tb"'::json;
SELECT '"\u12x4"'::json;
SELECT '"\u0000"'::jsonb;
SELECT '"\ud83cx"'::jsonb;
SELECT '"\ud83c\ud83c"'::jsonb;
SELECT '{"a": "\u0000", "b": 1}'::json -> 'b';
SELECT '1e200000'::jsonb;
SELECT E'{\n"first": 1,\n"a rather long key, which the context must cut short": [1, 2, nope, 4]\n}'::jsonb;
CREATE TABLE docs (b jsonb PRIMARY KEY, j json, p jsonpath);
COPY docs (b) FROM STDIN;
{"a":
\.
\set VERBOSITY sqlstate
SELECT repeat('[', 100000)::json;
SELECT repeat('{"a":', 100000)::jsonb;
COPY docs FROM STDIN;
{"b": 1}	{ "b":1 }	lax $.b
{"aa": 0}	\N	strict $[*] ? (@ > 1)
{"a": 9, "b": 0}	"\\u00e9"	(1 + $).abs()
\.
INSERT INTO docs (b) VALUES ('[]'), ('null'), ('""'), ('"a"'), ('"B"'), ('-10'), ('-9.5'), ('0'), ('0.5'), ('10'), ('false'), ('true'),
  ('[[]]'), ('[null]'), ('[9]'), ('[1, 1]'), ('{}'), ('{"b": []}');
CHECKPOINT;
COPY (SELECT * FROM docs ORDER BY b) TO STDOUT;
INSERT INTO docs (b) VALUES ('{"b": 1.000}');
SELECT j, p FROM docs WHERE b = '{"b": 1.0}';
SELECT b FROM docs WHERE b > '"a"' AND b < '[null]' ORDER BY b DESC;
SELECT count(DISTINCT x) FROM (VALUES ('[1.0]'::jsonb), ('[1]'), ('["1"]')) v(x);
SELECT j FROM docs ORDER BY j;
SELECT j = j FROM docs;
CREATE INDEX ON docs (j);
SELECT 'true'::jsonb::bool, '2.5'::jsonb::int2, '2.50'::jsonb::numeric, '1e10'::jsonb::int8, '0.1'::jsonb::float4, '{"b":1,"a":1}'::json::jsonb::json;
SELECT '"1"'::jsonb::int4;
SELECT 'null'::jsonb::bool;
SELECT '1e10'::jsonb::int4;
