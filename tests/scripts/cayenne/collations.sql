-- This is here because the PostgreSQL 16 that writes expected output has no ICU.
CREATE TABLE w (id int, plain text, en text COLLATE "en-US-x-icu", c varchar(20) COLLATE "C", padded char(6) COLLATE "unicode");
INSERT INTO w SELECT row_number() OVER (), s, s, s, s FROM unnest(ARRAY['b', 'A', 'é', 'a', 'Z', 'É', 'ä', 'B', 'ab', NULL]) s;
CREATE INDEX ON w (en);
CREATE INDEX ON w (plain COLLATE "de-x-icu");
SELECT string_agg(plain, ' ' ORDER BY plain), string_agg(en, ' ' ORDER BY en), string_agg(DISTINCT en, ' ' ORDER BY en DESC),
  string_agg(en, ' ' ORDER BY en COLLATE "C"), string_agg(plain, ' ' ORDER BY plain COLLATE "sv-x-icu") FROM w;
SELECT en FROM w ORDER BY en LIMIT 4;
SELECT DISTINCT en FROM w ORDER BY 1 DESC LIMIT 3;
SELECT DISTINCT ON (lower(en)) en FROM w ORDER BY lower(en), en DESC;
SELECT x FROM (SELECT en || '!' AS x FROM w UNION SELECT 'c') s GROUP BY x ORDER BY x LIMIT 8;
WITH s AS MATERIALIZED (SELECT en FROM w) SELECT u FROM s, unnest(ARRAY[en]) u ORDER BY 1 LIMIT 3;
SELECT id FROM w WHERE en BETWEEN 'ab' AND 'É' ORDER BY id;
SELECT id FROM w WHERE plain > 'b' COLLATE "und-x-icu" ORDER BY id;
SELECT id FROM w WHERE en = 'é' OR padded < 'A' OR (en, id) > ('Y', 0) ORDER BY id;
SELECT id FROM w WHERE en > ALL (SELECT plain FROM w WHERE id IN (1, 3)) ORDER BY id;
SELECT min(en), max(en), max(c), max(padded) || '|', max(en) < 'a', greatest(min(en), 'B'), least(max(en), 'b'),
  percentile_disc(0.5) WITHIN GROUP (ORDER BY en), rank('c') WITHIN GROUP (ORDER BY en) FROM w;
SELECT en, rank() OVER (ORDER BY en), max(en) OVER (ORDER BY id) FROM w ORDER BY id;
SELECT lower(c), upper(c), initcap(c || 'x yZ'), c ILIKE 'é', en ILIKE 'é', upper(en) FROM w WHERE id IN (2, 3, 6) ORDER BY id;
SELECT upper('straße' COLLATE "de-x-icu"), upper('i' COLLATE "tr-x-icu"), 'a'::char(3) = 'a ' COLLATE "C", 'a' < 'B' COLLATE pg_catalog.default;
SELECT COLLATION FOR (en), COLLATION FOR (plain), COLLATION FOR (c || plain), COLLATION FOR (c || en), COLLATION FOR ('a'), COLLATION FOR (en COLLATE "POSIX") FROM w LIMIT 1;
SELECT attname, collname FROM pg_attribute JOIN pg_collation o ON o.oid = attcollation WHERE attrelid = 'w'::regclass ORDER BY attnum;
CREATE TABLE copied AS SELECT en FROM w;
SELECT max(en) FROM copied;
ALTER TABLE copied ALTER en TYPE text;
SELECT max(en) FROM copied;
CREATE TABLE checked (s text COLLATE "en-x-icu" CHECK (s < 'c'));
INSERT INTO checked VALUES ('B');
INSERT INTO checked VALUES ('Z');
SELECT en < c FROM w;
SELECT lower(en || c) FROM w;
SELECT 1 FROM w ORDER BY en || c;
SELECT en FROM w UNION SELECT c FROM w;
SELECT en COLLATE "C" || c COLLATE "POSIX" FROM w;
SELECT id COLLATE "C" FROM w;
SELECT en COLLATE "nonsense" FROM w;
CREATE TABLE bad (n int COLLATE "C");
