-- Ranking, and documents from JSON.
CREATE TABLE docs (id int, d tsvector);
INSERT INTO docs VALUES
  (1, setweight(to_tsvector('english', 'Red pepper soup'), 'A') || to_tsvector('english', 'Roast the peppers, peel the red skin and simmer the soup with more pepper.')),
  (2, 'red:1,40B,200 pepper:2C,3,150A peppermint:9 soup:41'), (3, 'red pepper soup:4'), (4, ''), (5, 'red:1 pepper:1 soup:1B'), (6, 'salt:1');
CREATE TABLE queries (n int, q tsquery);
INSERT INTO queries VALUES (1, 'pepper'), (2, 'red & pepper'), (3, 'red | soup | salt'), (4, 'red <-> pepper'), (5, 'pepp:* & soup'),
  (6, 'red & !salt'), (7, 'pepper:A & (red | soup)'), (8, 'red & red'), (9, '!soup'), (10, 'red & pepper & soup');
SELECT id, n, ts_rank(d, q), ts_rank_cd(d, q) FROM docs, queries ORDER BY id, n;
SELECT id, how, ts_rank(d, 'red | pepper', how), ts_rank_cd('{0.3,-1,0.5,0.9}', d, 'red & pepper', how)
  FROM docs, unnest('{1,2,4,8,16,32,63}'::int[]) how WHERE id <= 4 ORDER BY id, how;
SELECT ts_rank('{0,0,0,1}', d, 'red & soup'), ts_rank_cd('{0,0,0,1}', d, 'red & soup'), ts_rank(d, NULL), ts_rank(d, ''), ts_rank_cd(d, '') FROM docs WHERE id = 1;
SELECT ts_rank('{1,1,1}', 'a', 'a');
SELECT ts_rank('{}', 'a', 'a');
SELECT ts_rank('{1,1,1,NULL}', 'a', 'a');
SELECT ts_rank_cd('{1,1,1,2}', 'a', 'a');

\set j '{"title" : "Running \\u0064ogs", "n": [1.50, true, null, "the"], "a": {"b": "cats ran"}}'
SELECT to_tsvector('english', :'j'::json), to_tsvector('english', :'j'::jsonb), to_tsvector('simple', '"one two"'::jsonb), to_tsvector('simple', '[]'::json);
SELECT f, json_to_tsvector('english', :'j', f), jsonb_to_tsvector('english', :'j', f)
  FROM unnest(ARRAY['"all"', '"Key"', '["numeric", "boolean"]', '[]']::jsonb[]) WITH ORDINALITY t (f, n) ORDER BY n;
SELECT jsonb_to_tsvector('{}', '"other"');
SELECT jsonb_to_tsvector('{}', '[1]');
SELECT jsonb_to_tsvector('{}', '{}');
