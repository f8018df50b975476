SET TimeZone = 'UTC';
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE t (id int PRIMARY KEY, a int, big bigint, n numeric(8,2), f float8, s text, v varchar(10), c char(3),
  d date, at timestamptz, b boolean, list int[], j jsonb, m mood, "Odd Name" int);
CREATE TABLE u (id int, a int, s text, k bigint);

CREATE VIEW constants AS SELECT 1 AS a, -1 AS b, 1.50 AS c, -1.5 AS d, 3000000000 AS e, 'x' AS f, NULL AS g, true AS h, 1e3 AS i,
  'it''s'::varchar(10) AS j, 1.5::numeric(4,1) AS k, 1::numeric(4,1) AS l, date '2020-01-02' AS m, interval '1' day AS n,
  '{1,2}'::int[] AS o, 'glad'::mood AS p, 't'::regclass AS q, '1.5'::float8 AS r, 'a'::char(2) AS s, NULL::varchar(3) AS t, 1::bigint AS u, 5;
CREATE VIEW operators AS SELECT a + big * 2 AS a, (a + 1) * (a - 1) AS b, a - (a - 1) AS c, -a AS d, n + a AS e, f * 2 AS f, s || v || 1 AS g,
  (a + 1)::text AS h, v::text AS i, a::numeric(5,1) AS j, (s || 'x')::varchar AS k, a ^ 2 AS l, c = 'x' AS m, d + 1 AS n, at - interval '1 hour' AS o
  FROM t WHERE a > 1 AND (b OR NOT b AND s IS NULL) AND NOT (a = 1 OR a = 2) AND b IS NOT TRUE;
CREATE VIEW shorthand AS SELECT a IN (1, 2) AS a, v IN ('x', 'y') AS b, a NOT IN (1, 2, id, big) AS c, a BETWEEN 1 AND 2.5 AS d,
  a NOT BETWEEN SYMMETRIC 1 AND id AS e, s LIKE 'a%' AS f, v NOT ILIKE 'a!%' ESCAPE '!' AS g, s SIMILAR TO 'a+' AS h, a IS DISTINCT FROM n AS i,
  a IS NOT DISTINCT FROM 1 AS j, a IS DISTINCT FROM NULL AS k, (a, s) = (1, 'x') AS l, (a, s) < (1, 'x') AS m, a = ANY (list) AS n,
  v <> ALL ('{x,y}') AS o, m = 'sad' AS p, big IN (1) AS q, (a, id) IN ((1, 2), (3, 4)) AS r FROM t;
CREATE VIEW conditionals AS SELECT CASE WHEN a > 1 THEN n WHEN b THEN 1 END AS a, id, CASE v WHEN 'x' THEN 'y' ELSE s END AS b,
  coalesce(n, a, 0) AS c, nullif(v, '') AS d, greatest(a, big) AS e, CASE WHEN b THEN CASE a WHEN 1 THEN 2 END ELSE 3 END AS f FROM t;
CREATE VIEW calls AS SELECT lower(v), left(s, 1), round(f), round(a, 1) AS r, concat('a', a, s), extract(year FROM d), substring(s FROM 1 FOR 2),
  substring(s FROM 'x') AS sub, trim(both 'x' FROM v), trim(leading FROM s), position('a' IN s), overlay(s PLACING 'x' FROM 1), at AT TIME ZONE 'UTC' AS zoned,
  current_timestamp, localtime(2), current_user, now(), make_interval(days => a), date(at), text(a), date_trunc('day', at) FROM t;
CREATE VIEW nested AS SELECT ARRAY[a, big] AS a, ARRAY['x']::varchar[] AS b, ARRAY[]::int[] AS c, list[1] AS d, (list || 1)[a:2] AS e, ROW(a, 'x')::text AS f,
  j -> 'a' ->> 0 AS g, j @> '{"a": 1}' AS h, jsonb_build_object('a', a) AS i, to_json(t) AS j, "Odd Name", s COLLATE "C" AS k FROM t;
CREATE VIEW joins AS SELECT t.id, x.s, y.k FROM t JOIN u x ON x.a = t.a LEFT JOIN (u y CROSS JOIN (SELECT 1 AS one) z) ON y.k = t.big, u;
CREATE VIEW merged AS SELECT id, a, t.s FROM t FULL JOIN u USING (id, a);
CREATE VIEW sources AS SELECT * FROM (VALUES (1, 'a'), (2.5, NULL)) v(x, y), generate_series(1, 3) WITH ORDINALITY g, u AS w(p), LATERAL (SELECT p + 1 AS q) l,
  unnest(ARRAY[p]) e;
CREATE VIEW subqueries AS SELECT (SELECT max(a) FROM t), EXISTS (SELECT 1 FROM u WHERE u.a = t.a), ARRAY(SELECT k FROM u) FROM t
  WHERE v IN (SELECT s FROM u) AND a > ALL (SELECT k FROM u) AND (a, s) NOT IN (SELECT a, s FROM u);
CREATE VIEW grouped AS SELECT DISTINCT a + 1 AS x, lower(s), count(*), sum(DISTINCT n) FILTER (WHERE b), string_agg(v, ',' ORDER BY id DESC),
  percentile_cont(0.5) WITHIN GROUP (ORDER BY f) FROM t GROUP BY 1, lower(s) HAVING count(*) > 1 ORDER BY 3 DESC NULLS LAST, x LIMIT 5 OFFSET 1;
CREATE VIEW sets AS SELECT a, s, grouping(a, s) FROM u GROUP BY ROLLUP (a, (s, k)), GROUPING SETS (id, (a, s), ());
CREATE VIEW windows AS SELECT DISTINCT ON (a) rank() OVER w, sum(k) OVER (w ROWS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES),
  lag(s, 1, 'x') OVER (ORDER BY id RANGE UNBOUNDED PRECEDING), count(*) OVER () FROM u WINDOW w AS (PARTITION BY a ORDER BY k DESC) ORDER BY a FETCH FIRST 2 ROWS WITH TIES;
CREATE VIEW unions AS SELECT a, 'x' AS s FROM t UNION ALL SELECT k, NULL FROM u UNION (SELECT 1, 'y' INTERSECT (SELECT a, s FROM u LIMIT 1)) ORDER BY s, 1;
CREATE VIEW common AS WITH x(p) AS (SELECT a FROM t), y AS MATERIALIZED (SELECT p FROM x) SELECT y.p FROM y, x AS z;
CREATE RECURSIVE VIEW counting (n) AS VALUES (1) UNION ALL SELECT n + 1 FROM counting WHERE n < 3;
CREATE VIEW listed AS VALUES (1, 'a'), (2, 'b');
CREATE VIEW relisted (x) AS VALUES (1);
CREATE VIEW locking AS SELECT id AS a FROM ONLY u ORDER BY u.a FOR UPDATE SKIP LOCKED;

SELECT relname, pg_get_viewdef(oid), pg_get_viewdef(oid, true) FROM pg_class WHERE relkind = 'v' AND relnamespace = 'public'::regnamespace ORDER BY 1;
SELECT pg_get_viewdef('joins'::regclass, 60), pg_get_viewdef('conditionals'::regclass, -1), pg_get_viewdef('public.listed'), pg_get_viewdef('t'::regclass);
SELECT pg_get_ruledef(oid), pg_get_ruledef(oid, true), rulename, ev_type, is_instead FROM pg_rewrite WHERE ev_class = 'locking'::regclass;
SELECT table_name, check_option, is_updatable, is_insertable_into FROM information_schema.views WHERE table_schema = 'public' ORDER BY 1;
SELECT table_name, column_name FROM information_schema.view_column_usage WHERE view_name = 'joins' ORDER BY 1, 2;
SELECT table_name FROM information_schema.view_table_usage WHERE view_name = 'joins' ORDER BY 1;
SELECT refobjid::regclass::text, refobjsubid, deptype FROM pg_depend d JOIN pg_rewrite r ON r.oid = d.objid AND d.classid = 'pg_rewrite'::regclass
  WHERE ev_class = 'merged'::regclass ORDER BY 1, 2;

-- New names and settings show.
CREATE SCHEMA other;
ALTER TABLE u RENAME COLUMN a TO renamed;
ALTER TABLE u RENAME COLUMN k TO a;
ALTER TABLE u RENAME TO x;
ALTER TABLE x SET SCHEMA other;
ALTER TYPE mood RENAME VALUE 'glad' TO 'happy';
ALTER TYPE mood SET SCHEMA other;
ALTER VIEW joins RENAME COLUMN s TO label;
SET DateStyle = 'German';
SELECT viewname, definition FROM pg_views WHERE viewname IN ('constants', 'joins', 'merged', 'subqueries') ORDER BY 1;
RESET DateStyle;

CREATE TABLE parent (a int, b text, PRIMARY KEY (a, b) INCLUDE (c), c int UNIQUE NULLS NOT DISTINCT DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE child (
  id serial, a int DEFAULT -1 CHECK (a > 0 AND a <> 5), b varchar(5) DEFAULT 'x' CHECK (b IN ('x', 'y')), n numeric(5,1) DEFAULT 0,
  at timestamp DEFAULT now(), d date DEFAULT '2020-01-02', big bigint DEFAULT 1 + 2, e text DEFAULT 'a' || 1, g bigint GENERATED ALWAYS AS (a * 2) STORED,
  CHECK (length(b) < n) NO INHERIT, FOREIGN KEY (a, b) REFERENCES parent MATCH FULL ON DELETE CASCADE DEFERRABLE);
ALTER TABLE child ADD CHECK (d BETWEEN '2000-01-01' AND at) NOT VALID;
CREATE INDEX ON child (a DESC, b varchar_pattern_ops NULLS FIRST, n DESC NULLS LAST) INCLUDE (d);
CREATE TABLE copied (extra int, LIKE child INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED);
ALTER TABLE copied RENAME COLUMN a TO "A";
ALTER TABLE copied ALTER COLUMN b TYPE text;
SELECT adrelid::regclass::text, adnum, pg_get_expr(adbin, adrelid), pg_get_expr(adbin, adrelid, true) FROM pg_attrdef ORDER BY 1, 2;
SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid), pg_get_constraintdef(oid, true), pg_get_expr(conbin, conrelid)
  FROM pg_constraint WHERE connamespace = 'public'::regnamespace ORDER BY 1, 2;
SELECT indexdef, pg_get_indexdef(indexname::text::regclass, 0, true), pg_get_indexdef(indexname::text::regclass, 1, true), pg_get_indexdef(indexname::text::regclass, 9, true)
  FROM pg_indexes WHERE schemaname = 'public' ORDER BY indexname;
SELECT pg_get_indexdef(0), pg_get_constraintdef(0), pg_get_viewdef(0), pg_get_ruledef(0);
