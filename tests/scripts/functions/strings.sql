CREATE TABLE s (id int, t text);
INSERT INTO s VALUES (1, ''), (2, 'héllo'), (3, '  a long stríng, with wörds  '), (4, NULL);
SELECT id, n, substr(t, n), substring(t FROM n FOR 14), left(t, n), right(t, n), lpad(t, n * 3, 'xé'), rpad(t, n * 3), split_part(t, 'l', nullif(n, 0)), repeat(left(t, 2), n)
FROM s, (VALUES (-2), (0), (1), (3)) v(n) ORDER BY id, n;
SELECT id, length(t), octet_length(t), bit_length(t), upper(t), lower(upper(t)), initcap(t), reverse(t), ascii(t), md5(t) FROM s ORDER BY id;
SELECT id, trim(t), trim(LEADING ' hé' FROM t), rtrim(t, 'sdo '), position('l' IN t), strpos(t, ''), starts_with(t, 'hé'), t ^@ ' ',
  replace(t, 'l', 'LL'), replace(t, '', 'x'), translate(t, 'élo', 'Eü'), overlay(t PLACING 'ÀÀ' FROM 2), overlay(t PLACING '' FROM 2 FOR 3) FROM s ORDER BY id;
SELECT substr('abc', 2, 2147483647), substr('abc', -2147483648, 5), chr(8364), unistr('d\0061t\+000061 \uD83D\uDE00\\'), length(normalize(U&'e\0301')), 'é' IS NFD NORMALIZED;
SELECT substr('abc', 1, -1);
SELECT overlay('abc' PLACING 'x' FROM 0);
SELECT split_part('a', ',', 0);
SELECT chr(0);
SELECT chr(55296);
SELECT unistr('\12');
SELECT repeat('ab', 2000000000);
SELECT lpad('a', 2000000000);

SELECT id, concat(t, id, NULL, true), concat_ws(t, 1, NULL, 2.50), quote_literal(t), quote_nullable(t), num_nulls(t, id), num_nonnulls(t, NULL) FROM s ORDER BY id;
SELECT quote_ident('abc'), quote_ident('Abc'), quote_ident('select'), quote_ident('a"b'), quote_literal('it''s \'), quote_literal(4.2), quote_nullable(true);
SELECT format('%s %I %L %L%%', 1, 'A b', 'it''s', NULL), format('|%5s|%-5s|%*s|%*s|', 'é', 'b', 3, 'c', -3, 'd'), format('%2$s %1$s %s %3$*4$s', 'a', 'b', 'c', 4), format(NULL, 1), format('x');
\set VERBOSITY terse
SELECT format('%s');
SELECT format('%d', 1);
SELECT format('%', 1);
SELECT format('%0$s', 1);
SELECT format('%I', NULL);
\set VERBOSITY sqlstate

-- Binary strings.
SELECT length(b), substr(b, 2, 2), position('\xff'::bytea IN b), btrim(b, '\x0061'), overlay(b PLACING 'z' FROM 2), get_byte(b, 2), get_bit(b, 9), set_byte(b, 0, 257), set_bit(b, 31, 1), bit_count(b),
  encode(b, 'hex'), encode(b, 'base64'), encode(b, 'escape'), b LIKE '___a' FROM (VALUES ('\x00c3ff61'::bytea)) v(b);
SELECT encode(repeat('a', 60)::bytea, 'base64'), decode('YW Jj ZA==', 'base64'), decode('61 62', 'HEX'), decode('a\000', 'escape');
SELECT sha224('a'), sha256('a'), sha384('a'), sha512('a');
SELECT convert_to('é', 'UTF8'), convert_to('é', 'LATIN1'), convert_from('\xe9', 'latin1'), convert('\xc3a9', 'utf-8', 'WIN1252');
SELECT get_byte('a', 1);
SELECT decode('YQ', 'base64');
SELECT encode('a', 'rot13');
SELECT convert_from('\xff', 'UTF8');
SELECT convert_to('€', 'LATIN1');
