CREATE TABLE s (id int, t text);
INSERT INTO s VALUES (1, ''), (2, 'Été 100%'), (3, 'foo_bar foobar barfoo'), (4, E'ab\nabab'), (5, NULL);
SELECT p, string_agg(id::text, ',' ORDER BY id) FILTER (WHERE t LIKE p), string_agg(id::text, ',' ORDER BY id) FILTER (WHERE t NOT ILIKE p)
FROM s, (VALUES (''), ('%'), ('_%'), ('été%'), ('%\%'), ('foo\_%'), ('%bar%bar%foo'), ('%b_a%'), ('___ ____')) v(p) GROUP BY p ORDER BY p;
SELECT 'a%' LIKE 'aé%' ESCAPE 'é', 'a\b' LIKE 'a\b' ESCAPE '', 'a#' LIKE 'a##' ESCAPE '#', 'a' LIKE 'a\';
SELECT 'ab' LIKE 'a\';
SELECT 'a' LIKE 'a' ESCAPE 'xy';

SELECT p, id, t ~ p, t !~* p, regexp_count(t, p), regexp_replace(t, p, '<\&|\1>', 'g')
FROM s, (VALUES ('o*'), ('foo|foobar'), ('f.*?r.*'), ('\mbar'), ('\w+\M'), ('(ab)\1'), ('(?<=o)b(?!ar )'), ('b.a'), ('(?n)^ab$'), ('[[:upper:]]\S'), ('[^\W\d]{3}'), ('(?x) (o) {2} # twice')) v(p)
WHERE id IN (2, 3, 4) ORDER BY p, id;
SELECT substring('XY1234Z' FROM 'Y*([0-9]{1,3})'), substring('XY1234Z' FROM 'Y*?([0-9]{1,3})'), substring('abc' FROM 'x'), substring('abc' FROM 'a(x)?'), 'a.b' ~ '***=.b', 'a]' ~ '[]]', 'a{b' ~ 'a{b', 'A' ~ '\x41';
SELECT p, regexp_replace('abcd', p, '<\1|\2|\3>')
FROM (VALUES ('(a|ab)(c|bcd)?(d*)'), ('(\w+)+'), ('(\w+)*'), ('((a)|b)*'), ('(.*?)(\w+)(.*)'), ('(x*)*a'), ('(?:(.*?)(c.*)){1,1}'), ('(.+?){0,2}$')) v(p);
SELECT regexp_replace('banana', 'a', 'X'), regexp_replace('banana', 'A', '\\\q', 'gi'), regexp_replace('banana', 'a', 'X', 3), regexp_replace('banana', 'a', 'X', 1, 2), regexp_replace('banana', '^b|a', 'X', 2, 0, 'i');
SELECT regexp_like('A', 'a', 'i'), regexp_count('ééé', 'é', 2), regexp_count('a', '', 5), regexp_substr('é1 é22', 'é(\d+)', 1, 2, '', 1), regexp_substr('a', 'b'),
  regexp_instr('é1 é22', '\d+', 1, 2), regexp_instr('é1 é22', '(é)(\d+)', 1, 2, 1, '', 2), regexp_instr('a', 'b');
\set VERBOSITY terse
SELECT 'a' ~ '(';
SELECT 'a' ~ '[a';
SELECT 'a' ~ 'a**';
SELECT 'a' ~ 'a{2,1}';
SELECT 'a' ~ '[b-a]';
SELECT 'a' ~ '\q';
SELECT 'a' ~ '\1';
SELECT 'a' ~ '[[:nope:]]';
SELECT regexp_like('a', 'a', 'g');
SELECT regexp_like('a', 'a', 'z');
SELECT regexp_count('a', 'a', 0);
\set VERBOSITY sqlstate

SELECT p, 'abc' SIMILAR TO p, 'a.c' NOT SIMILAR TO p FROM (VALUES ('abc'), ('a'), ('%(b|d)%'), ('a.c'), ('[a-c_]+'), ('a_{2}')) v(p);
SELECT substring('foobar' SIMILAR '%#"o_b#"%' ESCAPE '#'), substring('foobar' SIMILAR '%#"o+#"%' ESCAPE '#'), substring('foobar' SIMILAR '#"o_b#"%' ESCAPE '#');
