-- The path language: its printed form, and its results in both modes.
CREATE TABLE paths (n serial, p text);
INSERT INTO paths (p) VALUES ('$.shop.items[*].name'), ('$.shop.items.price'), ('$.shop.items[last, 0 to 1].qty'), ('$.shop.items[9]'),
  ('$.shop.open[0]'), ('$.shop.*.size()'), ('$.**.name'), ('$.**{3}.type()'), ('$.shop.**{last}'), ('-$.shop.items[*].price'),
  ('$.shop.items[0].price * 2 - 0x10 / 4 % 3'), ('$.shop.items[*].price + 1'), ('1 / 0'), ('($.shop.items[1].price - 3).abs().floor()'),
  ('$.shop.items[*].qty.double().ceiling()'), ('$.shop.items[*] ? (@.price >= $min && !(@.name starts with "t")).name'),
  ('$.shop.items[*] ? (@.name like_regex "^T.A$" flag "i" || exists(@.note)).name'), ('$.shop.items[*] ? ((@.qty > 1) is unknown).name'),
  ('$.shop.items[*].qty > 1'), ('$.shop.items[*].note != null'), ('$.shop.items[*].keyvalue() ? (@.key == "qty")'),
  ('$.shop.since.datetime()'), ('$.shop.since.datetime() > "2020-01-01 00:00:00+00".datetime()'), ('"29/2/24 7".datetime("DD/MM/YY HH24").type()'),
  ('$."sh\u006fp" /* comment */ .open');
SELECT p::jsonpath FROM paths ORDER BY n;
CREATE TABLE target AS SELECT '{"shop": {"open": true, "since": "2020-01-01T03:30:00.5+02:00", "items": [{"name": "tea", "price": 2.50, "qty": 3},
  {"name": "jam", "price": 0.5, "qty": "1.5e0", "note": null}, {"name": "pie", "price": 12}]}}'::jsonb AS doc;
SELECT n, mode, jsonb_path_query_array(doc, (mode || p)::jsonpath, '{"min": 1}', true), doc @? (mode || p)::jsonpath, doc @@ (mode || p)::jsonpath
  FROM target, paths, (VALUES ('lax '), ('strict ')) v(mode) ORDER BY n, mode;
SELECT jsonb_path_query(doc, '$.shop.items.name'), jsonb_path_query_first(doc, '$.**.price'), jsonb_path_exists(doc, '$.x') FROM target;
SET TimeZone = 'America/New_York';
SELECT jsonb_path_query_array_tz('["2024-01-01", "2024-01-01 04:00:00", "2024-01-01 04:00:00+00", "04:00:00"]', '$[*].datetime() ? (@ > "2024-01-01 04:30:00+00".datetime())');
\set VERBOSITY terse
SELECT jsonb_path_match('"2024-01-01"', '$.datetime() < "2024-01-01 00:00:00+00".datetime()', silent => true);
SELECT jsonb_path_query('{}', 'strict $.a');
SELECT jsonb_path_query('[1]', 'strict $[1]');
SELECT jsonb_path_query('"a"', '$.abs()');
SELECT jsonb_path_query('"a"', '$.datetime()');
SELECT jsonb_path_query('"1 2 "', '$.datetime("HH24:MI")');
SELECT jsonb_path_query('1', '$x', silent => true);
SELECT jsonb_path_query('1', '$', '[]');
SELECT jsonb_path_match('1', '$');
SELECT ''::jsonpath;
SELECT '$.a +'::jsonpath;
SELECT '$ ? (@.a)'::jsonpath;
SELECT '(1 > 2) + 3'::jsonpath;
SELECT '$."a'::jsonpath;
SELECT '1x'::jsonpath;
SELECT '@.a'::jsonpath;
SELECT 'last'::jsonpath;
SELECT '$ like_regex "("'::jsonpath;
