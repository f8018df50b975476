-- From SQL values to JSON, and back.
CREATE TABLE items (id int, name text, price numeric, tags text[], seen timestamptz, extra jsonb);
INSERT INTO items VALUES (1, E'a "b"\n', 1.50, '{x,NULL}', '2024-03-01 10:00:00.25+00', '{"k": [1]}'),
  (2, NULL, 'NaN', '{{a},{b}}', 'infinity', NULL), (3, 'c', NULL, '{}', '0044-03-15 12:00+00 BC', 'null');
SET TimeZone = 'Asia/Kolkata';
SET DateStyle = 'German';
SELECT to_json(i), to_jsonb(i) FROM items i ORDER BY id;
SELECT row_to_json(i, true), array_to_json(ARRAY[[1, 2], [3, 4]], true) FROM items i WHERE id = 1;
SELECT json_build_array(true, 1e300::float8, '-Infinity'::float4, DATE '2024-02-29', TIMESTAMP '2024-02-29 01:02:03', TIME '01:02', INTERVAL '1 day', '\x00'::bytea, 26::oid, ROW(1, 'a'));
RESET ALL;
SELECT json_build_object('id', id, id, name, true, extra), jsonb_build_object('id', id, id, name, 'id', tags) FROM items ORDER BY id;
SELECT json_build_object(), jsonb_build_array(), json_build_array(VARIADIC '{1,NULL}'::int[]), jsonb_build_object(VARIADIC '{a,b}'::text[]);
SELECT json_object('{a,1,b,NULL}'), jsonb_object('{{b,1},{a,2}}'), json_object('{a}', '{""}'), jsonb_object('{}');
SELECT json_agg(name ORDER BY id), jsonb_agg_strict(name ORDER BY id DESC), json_agg(tags ORDER BY id), json_agg(id) FILTER (WHERE false) FROM items;
SELECT json_object_agg(id, name ORDER BY id), jsonb_object_agg(id % 2, price ORDER BY id), json_object_agg_unique_strict(id, extra ORDER BY id) FROM items;
SELECT g % 3 AS k, md5(jsonb_agg(g ORDER BY g)::text), md5(json_object_agg(g, 'v' ORDER BY g)::text) FROM generate_series(1, 30000) g GROUP BY 1 ORDER BY 1;
SELECT id, json_agg(id) OVER (ORDER BY id ROWS 1 PRECEDING), JSON_OBJECTAGG(id : name ABSENT ON NULL) OVER (ORDER BY id) FROM items ORDER BY id;
SELECT JSON_OBJECT('n' VALUE name, 'e' : extra ABSENT ON NULL), JSON_ARRAY(name, '[1]' FORMAT JSON), JSON_ARRAY(name NULL ON NULL RETURNING bytea) FROM items ORDER BY id;
SELECT JSON_ARRAYAGG(name ORDER BY id DESC RETURNING jsonb), JSON_ARRAYAGG(id) FILTER (WHERE id = 2), JSON_OBJECT(RETURNING varchar(1)) FROM items;
SELECT id, JSON_ARRAY(SELECT name FROM items WHERE id > o.id ORDER BY id) FROM items o ORDER BY id;
SELECT t, t IS JSON, t IS JSON SCALAR, t IS NOT JSON ARRAY, t::bytea IS JSON OBJECT WITH UNIQUE KEYS
  FROM (VALUES ('1'), ('[]'), ('{"a": [{"b": 1, "b": 2}]}'), ('{"a": 1}'), ('{'), (NULL)) v(t) ORDER BY t;
SELECT * FROM json_to_record('{"a": "7", "b": [[1, 2], [3, null]], "c": {"x": 1}, "d": "q", "e": "{1}", "z": 0}') r(a int, b int[], c text, d json, e int[], f date);
SELECT * FROM jsonb_to_recordset('[{"a": 1.25, "b": "x"}, {}]') r(a numeric(3, 1), b char(3)) ORDER BY a;
SELECT jsonb_populate_record(ROW(1, 'kept'::text, 3), '{"f1": 5, "f3": null}');
SELECT * FROM json_to_record('{"one": {"id": 1}, "many": [{"name": "n"}, null, "(2,,,,,)"]}') r(one items, many items[]);
SELECT * FROM json_populate_record(NULL::items, '{"id": 9, "tags": ["a"], "extra": "s"}');
SELECT r.* FROM items i, jsonb_populate_recordset(i, '[{"id": 7}, {"id": 8, "name": null}]') r WHERE i.id = 1 ORDER BY 1;
\set VERBOSITY terse
SELECT json_build_object('a');
SELECT json_build_object(NULL, 1);
SELECT jsonb_build_object('a', 1, NULL, 1);
SELECT jsonb_build_object(ARRAY[1], 1);
SELECT json_object('{a}');
SELECT json_object('{a}', '{b,c}');
SELECT jsonb_object_agg(name, id) FROM items;
SELECT json_object_agg_unique(id % 2, id) FROM items;
SELECT JSON_OBJECT('a' : NULL, 'a' : 1 ABSENT ON NULL WITH UNIQUE RETURNING jsonb);
SELECT JSON_ARRAY(1 FORMAT JSON);
SELECT JSON_ARRAY(SELECT 1, 2);
SELECT 1 IS JSON;
SELECT * FROM json_to_record('{"a": [[1], [2, 3]]}') r(a int[]);
SELECT * FROM jsonb_to_record('{"a": 1}') r(a int[]);
SELECT * FROM jsonb_to_recordset('[1]') r(a int);
SELECT jsonb_populate_record(1, '{}');
