-- Aggregates that users make of functions.
\set VERBOSITY terse
CREATE TABLE t (k int, n int, s text);
INSERT INTO t VALUES (1, 2, 'b'), (1, NULL, NULL), (1, 3, 'a'), (1, 3, 'a'), (2, 5, 'c'), (3, NULL, NULL);
CREATE AGGREGATE product(int) (SFUNC = int4mul, STYPE = int, COMBINEFUNC = int4mul, PARALLEL = SAFE);
CREATE FUNCTION glue(text, text, text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN concat_ws($3, $1, coalesce($2, '?')); END $$;
CREATE AGGREGATE glued(value text, separator text) (SFUNC = glue, STYPE = text, FINALFUNC = upper);
CREATE FUNCTION keep(anyelement, anyelement) RETURNS anyelement LANGUAGE sql STRICT AS 'SELECT $1';
CREATE AGGREGATE first (BASETYPE = anyelement, SFUNC = keep, STYPE = anyelement);
CREATE AGGREGATE collect(anycompatible) (SFUNC = array_append, STYPE = anycompatiblearray, INITCOND = '{}');
CREATE FUNCTION middle(numeric[]) RETURNS numeric LANGUAGE sql AS 'SELECT x FROM unnest($1) x ORDER BY 1 OFFSET cardinality($1) / 2 LIMIT 1';
CREATE AGGREGATE median(numeric) (SFUNC = array_append, STYPE = numeric[], FINALFUNC = middle, INITCOND = '{}');
CREATE FUNCTION more(bigint) RETURNS bigint RETURN $1 + 1;
CREATE AGGREGATE tally(*) (SFUNC = more, STYPE = bigint, INITCOND = 0);
SELECT k, product(n), glued(s, '-'), first(s), first(n), collect(n), median(n), tally(*) FROM t GROUP BY k ORDER BY k;
SELECT product(n), glued(s, '-'), collect(n), median(n), tally(*) FROM t WHERE k > 9;
SELECT product(DISTINCT n), glued(s, ',' ORDER BY s DESC), tally(*) FILTER (WHERE n > 2), collect(DISTINCT s) FROM t;
SELECT k, product(n), tally(*) FROM t GROUP BY ROLLUP (k) HAVING product(n) > 1 ORDER BY product(n);
SELECT k, n, product(n) OVER (ORDER BY k, n), collect(n) OVER (ORDER BY k, n ROWS 1 PRECEDING) FROM t ORDER BY 1, 2, 4;
SELECT i, (SELECT tally(*) FROM t WHERE k = i) FROM generate_series(2, 4) i ORDER BY 1;
SELECT count(*), sum(c) FROM (SELECT tally(*) c FROM generate_series(1, 20000) i GROUP BY i % 9000) s;
SELECT product(n * 100000) FROM t;
SELECT 1 FROM t WHERE product(n) > 1;
CREATE AGGREGATE bad(int) (SFUNC = more, STYPE = bigint);
CREATE AGGREGATE bad(int) (SFUNC = int84pl, STYPE = bigint);
CREATE AGGREGATE bad(int) (SFUNC = int4eq, STYPE = int);
CREATE AGGREGATE bad(int) (SFUNC = int4mul, STYPE = int, INITCOND = 'one');
CREATE AGGREGATE bad(int) (STYPE = int);
CREATE VIEW v AS SELECT glued(s, '-' ORDER BY n) FROM t;
ALTER AGGREGATE glued(text, text) RENAME TO joined;
SELECT *, pg_get_viewdef('v') FROM v;
SELECT aggfnoid::regprocedure::text, aggkind, aggtransfn, aggfinalfn::regprocedure, aggcombinefn, aggtranstype::regtype, agginitval, prorettype::regtype, proparallel
FROM pg_aggregate JOIN pg_proc p ON p.oid = aggfnoid WHERE pronamespace = 'public'::regnamespace ORDER BY 1;
DROP FUNCTION glue;
DROP FUNCTION product;
DROP FUNCTION glue CASCADE;
DROP AGGREGATE tally(*), product(int);
