-- Reading, testing and editing documents, over columns.
CREATE TABLE docs (id int, j json, b jsonb);
INSERT INTO docs (id, j) VALUES (1, '{"a": {"b": [10, "x\ty", null]}, "n": null, "a\u0062": 1.50}'), (2, ' [ "a", [1, 2] , {"a": null} ] '),
  (3, '"a"'), (4, 'null'), (5, NULL), (6, '{}'), (7, '[]');
UPDATE docs SET b = j;
SELECT id, j -> 'a', j ->> 'ab', j -> 0, j ->> -1, j #> '{a,b,1}', j #>> '{a,b,-2}', j #>> '{}', json_typeof(j), json_strip_nulls(j) FROM docs ORDER BY id;
SELECT id, b -> 'a', b ->> 'n', b -> 0, b ->> -1, b #> '{1,0}', b #>> '{a,NULL}', b #>> '{}', jsonb_typeof(b), jsonb_strip_nulls(b) FROM docs ORDER BY id;
SELECT id, json_extract_path(j, 'a', 'b'), jsonb_extract_path_text(b, VARIADIC '{1,1}'), b['a']['b'][0], b[-1], b[NULL] FROM docs ORDER BY id;
SELECT j -> 'a', j #> '{a,b}', j #> '{a,c}' FROM (VALUES ('{"a": {"b": 1, "c": 2}, "a": {"c": 3}}'::json)) v(j);
SELECT id, b ? 'a', b ?| '{n,zz,NULL}', b ?& '{a,n}', b @> '"a"', b @> '[[2]]', b @> '{"a": {"b": [10.0]}}', b <@ '["a"]', b @> '{}' FROM docs ORDER BY id;
SELECT id, b || '{"a": 0}', '[0]' || b FROM docs ORDER BY id;
SELECT id, b - 'a', b - '{n,ab}'::text[], b #- '{1,0}', b #- '{2,a}' FROM docs WHERE id IN (1, 2, 6, 7) ORDER BY id;
SELECT jsonb_pretty(b) FROM docs WHERE id IN (1, 3, 6) ORDER BY id;
SELECT e.* FROM json_each((SELECT j FROM docs WHERE id = 1)) e ORDER BY key;
SELECT e.* FROM jsonb_each_text((SELECT b FROM docs WHERE id = 1)) e ORDER BY key;
SELECT json_object_keys(j), jsonb_object_keys(b) FROM docs WHERE id = 1;
SELECT json_array_elements(j), jsonb_array_elements_text(b), json_array_length(j) FROM docs WHERE id = 2;
SELECT count(*), sum(value::int) FROM jsonb_array_elements((SELECT jsonb_agg(g) FROM generate_series(1, 10000) g));
SELECT i, jsonb_set('[1, 2]', ARRAY[i::text], '0'), jsonb_set('[1, 2]', ARRAY[i::text], '0', false), jsonb_insert('[1, 2]', ARRAY[i::text], '0'),
  jsonb_insert('[1, 2]', ARRAY[i::text], '0', true), '[1, 2]'::jsonb - i FROM generate_series(-3, 2) i ORDER BY i;
SELECT jsonb_set('{"a": {}}', '{a,b}', '1'), jsonb_set('{"a": {}}', '{x,y}', '1'), jsonb_set('{"a": 1}', '{a,b}', '1');
SELECT t, jsonb_set_lax('{"a": 1}', '{a}', NULL, null_value_treatment => t) FROM (VALUES ('delete_key'), ('return_target'), ('use_json_null')) v(t) ORDER BY t;
UPDATE docs SET b['a']['b'][4]['c'] = '7', b['n'] = NULL, b['new'][1] = 'true' WHERE id = 1 RETURNING b;
UPDATE docs SET b[1] = '"x"' WHERE id IN (5, 6, 7);
SELECT b FROM docs WHERE id > 4 ORDER BY id;
INSERT INTO docs (id, b['k']) VALUES (8, '1') RETURNING b;
\set VERBOSITY terse
UPDATE docs SET b['a'] = '1' WHERE id = 3;
UPDATE docs SET b[-9] = '1' WHERE id = 2;
UPDATE docs SET b[NULL] = '1' WHERE id = 2;
SELECT b[1:2] FROM docs;
SELECT b[1.5] FROM docs;
SELECT j['a'] FROM docs;
SELECT '1'::jsonb - 'a';
SELECT '{}'::jsonb - 0;
SELECT jsonb_set('[1]', '{a}', '1');
SELECT jsonb_set('{"a": 1}', '{NULL}', '1');
SELECT jsonb_set_lax('{}', '{a}', NULL, true, 'raise_exception');
SELECT jsonb_insert('{"a": 1}', '{a}', '1');
SELECT json_each('[]');
SELECT jsonb_each('1');
SELECT json_array_elements('{}');
SELECT jsonb_array_elements('{}');
SELECT jsonb_object_keys('[]');
SELECT jsonb_array_length('1');
