SELECT t::tsvector FROM unnest(ARRAY['', 'b a  ab a', $$'it''s' a\ b '\\' :x$$, 'a:3,1A,3b b:99999 a:2*', 'é:1c']) t;
SELECT 'a:0'::tsvector;
SELECT 'a:'::tsvector;
SELECT '''a'::tsvector;
SELECT t::tsquery, numnode(t::tsquery) FROM unnest(ARRAY['a', '!!a:*ba', 'a | b & c <-> !d', '(a | b) & !(c <2> d)', 'a <-> (b <0> c)', $$'x y':D|z$$]) t;
SELECT 'a b'::tsquery;
SELECT 'a &'::tsquery;
SELECT '(a'::tsquery;
SELECT 'a <99999> b'::tsquery;
SELECT 'a:1 b:2'::tsvector || 'c:1A a:2 d', setweight('a:1 b:2 c', 'b'), setweight('a:1 b:2', 'A', '{b}'), strip('a:1'), length('a b'::tsvector);
SELECT ts_delete('a b c'::tsvector, 'b'), ts_delete('a b c'::tsvector, '{a,c}'::text[]), ts_filter('a:1A,2 b:3 c', '{a}'), tsvector_to_array('b:1 a'), array_to_tsvector('{b,a,b}');
SELECT 'a'::tsquery && 'b | c', 'a'::tsquery || 'b', !! 'a & b'::tsquery, 'a'::tsquery <-> 'b', tsquery_phrase('a', 'b', 3);
SELECT q, 'a:1 b:2A cat:3 a:5'::tsvector @@ q::tsquery, q::tsquery @@ 'a b cat'::tsvector
FROM unnest(ARRAY['a & !z', 'ca:*', 'b:B', 'a <-> b', 'b <-> a', 'a <2> cat', 'a <-> !b', '!a <-> !b', 'a <-> (b | z) <-> c:*', '!(a <-> b)']) q;
SELECT v::tsvector FROM unnest(ARRAY['b', 'a', 'a b', 'a:1', 'a:2', 'a:1A', 'abcde', '']) v ORDER BY 1;
SELECT q::tsquery FROM unnest(ARRAY['b', 'a', 'c', 'a & b', 'a | b', 'b & a', '!a', 'a <-> b', 'a <2> b']) q ORDER BY 1;

SELECT to_tsvector('english', t), to_tsvector('simple', t) FROM unnest(ARRAY[
  'The Runners were running generously to the skies, and don''t stop', 'well-known foo-bar-9 x-1 12ab-cd Éclairs é1',
  'v1.2 1.2.3 -1.5e-3 10,000 2020-01-02 U.S.A.', 'me@example.com http://example.com:80/a?b=1 /usr/bin ../x a_b',
  '<p class="x">bold</p> &amp; <script>hidden</script> a < b']) t;
SELECT to_tsquery('english', t) FROM unnest(ARRAY['Cats & the | dogs:*A', 'cat <-> the <-> dog', '''well-known cats''', '!the & cat', 'the']) t;
SELECT plainto_tsquery('english', t), phraseto_tsquery('english', t), websearch_to_tsquery('english', t)
FROM unnest(ARRAY['The cats of the houses', '"sad cat" or fat -rats', 'a:b (c or', 'or x or']) t;
SELECT to_tsvector('Cats'), get_current_ts_config(), 'fat cats' @@ to_tsquery('cat'), 'fat cats'::text @@ 'cat'::text;
SET default_text_search_config = simple;
SELECT to_tsvector('Cats');
SELECT to_tsvector('klingon', 'a');

SET client_min_messages = warning;
CREATE TABLE articles (title text, body varchar(99), saved tsquery,
  words tsvector GENERATED ALWAYS AS (setweight(to_tsvector('english', coalesce(title, '')), 'A') || to_tsvector('pg_catalog.english', body)) STORED);
CREATE INDEX ON articles USING gin (words);
CREATE INDEX ON articles USING gist (to_tsvector('simple', title));
INSERT INTO articles VALUES ('Cats', 'They chase dogs', 'dog:A'), ('Dogs', 'They chase cats', 'dog:A');
CHECKPOINT;
SELECT title, words, words @@ saved FROM articles WHERE words @@ plainto_tsquery('english', 'chasing') ORDER BY 1;
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef;
SELECT indexdef FROM pg_indexes WHERE tablename = 'articles' ORDER BY 1;
CREATE INDEX ON articles (to_tsvector(title));
