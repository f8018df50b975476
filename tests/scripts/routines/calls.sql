-- Calls of functions in SQL: results, arguments and overloads.
\set VERBOSITY terse
CREATE TABLE item (id int PRIMARY KEY, name varchar(5), price numeric(5, 2));
INSERT INTO item VALUES (1, 'a', 1.5), (2, 'b', NULL), (3, NULL, 3);
CREATE TYPE pair AS (n int, s text);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);

CREATE FUNCTION name_of(id int) RETURNS text LANGUAGE sql STABLE AS 'SELECT name FROM item WHERE item.id = name_of.id';
SELECT i, name_of(i) FROM generate_series(0, 3) i;
CREATE FUNCTION cheapest() RETURNS item LANGUAGE sql AS 'SELECT * FROM item ORDER BY price';
SELECT cheapest(), (cheapest()).name, name(cheapest()), * FROM cheapest();
CREATE FUNCTION doubled(i item) RETURNS numeric LANGUAGE sql AS 'SELECT i.price * 2';
SELECT doubled(item), item.doubled, doubled(item.*), doubled(ROW(9, 'x', 2)) FROM item ORDER BY id;
CREATE FUNCTION "none"() RETURNS pair LANGUAGE sql AS 'SELECT 1, ''a'' WHERE false';
SELECT "none"() IS NULL, * FROM "none"();
CREATE FUNCTION whole(int) RETURNS pair LANGUAGE sql AS 'SELECT ROW($1, ''w'')::pair';
SELECT * FROM whole(4);
CREATE FUNCTION rounded(float8) RETURNS int LANGUAGE sql AS 'SELECT $1';
SELECT rounded(2.6);
CREATE FUNCTION less(n positive) RETURNS positive LANGUAGE sql AS 'SELECT n - 1';
SELECT less(2), pg_typeof(less(2));
SELECT less(1);
SELECT less(0);
CREATE FUNCTION quiet() RETURNS void LANGUAGE sql AS '';
SELECT quiet() IS NULL;

-- Sets
CREATE FUNCTION upto(n int) RETURNS SETOF int LANGUAGE sql STRICT AS 'SELECT generate_series(1, n)';
SELECT upto(2), upto(3);
SELECT count(*), sum(upto) FROM upto(10000);
SELECT * FROM upto(NULL);
SELECT id, u FROM item LEFT JOIN LATERAL upto(id - 1) u ON true ORDER BY 1, 2;
SELECT * FROM ROWS FROM (upto(1), cheapest(), upto(2)) WITH ORDINALITY;
SELECT 1 WHERE upto(1) = 1;
CREATE FUNCTION above(low int) RETURNS TABLE (id int, label text) LANGUAGE sql AS 'SELECT id, name FROM item WHERE id > low ORDER BY 1';
SELECT above(1);
SELECT * FROM above(1) AS a (x);
SELECT (above(0)).*;
CREATE FUNCTION ids() RETURNS TABLE (id int) LANGUAGE sql AS 'SELECT 7';
SELECT * FROM ids(), ids() i;
CREATE FUNCTION anything() RETURNS SETOF record LANGUAGE sql AS 'VALUES (1, ''a'')';
SELECT * FROM anything() AS (n int, s text);
SELECT * FROM anything();
SELECT * FROM anything() AS (n int);
SELECT * FROM above(1) AS (n int, s text);
CREATE FUNCTION split(n int, OUT half int, OUT int) LANGUAGE sql AS 'SELECT n / 2, n % 2';
SELECT split(5), * FROM split(7);

-- Defaults, names and VARIADIC
CREATE FUNCTION greet(who text, how text DEFAULT 'hi', times int = 1 + 1) RETURNS text RETURN repeat(how || ' ', times) || who;
SELECT greet('a'), greet('a', 'yo'), greet(times => 1, who => 'b'), greet('c', times := 0);
SELECT greet();
SELECT greet('a', who => 'b');
SELECT greet(how => 'a', 'b');
CREATE FUNCTION joined(separator text, VARIADIC parts text[] DEFAULT '{}') RETURNS text RETURN array_to_string(parts, separator);
SELECT joined('-', 'a', 'b'), joined('-'), joined('+', VARIADIC ARRAY['c', 'd']), joined('-', NULL, 'e'), joined(separator => ':', VARIADIC parts => '{f,g}');

-- Polymorphism
CREATE FUNCTION largest(VARIADIC list anyarray) RETURNS anyelement LANGUAGE sql AS 'SELECT max(x) FROM unnest(list) x';
SELECT largest(1, 3, 2), largest('a'::text, 'b'), largest(VARIADIC ARRAY[1.5]);
SELECT largest(1, 2.5);
SELECT largest('a');
CREATE FUNCTION both_of(a anycompatible, b anycompatible) RETURNS anycompatiblearray LANGUAGE sql AS 'SELECT ARRAY[a, b]';
SELECT both_of(1, 2.5), both_of('a', 'b'), pg_typeof(both_of(1, 2::int8));
CREATE FUNCTION twin(x anyelement, OUT one anyelement, OUT two anyarray) LANGUAGE sql AS 'SELECT x, ARRAY[x, x]';
SELECT * FROM twin(1), twin('2020-01-01'::date) d;
CREATE FUNCTION start(anyrange) RETURNS anyelement LANGUAGE sql AS 'SELECT lower($1)';
SELECT start(int4range(3, 5));
CREATE FUNCTION same(anyelement) RETURNS anyelement LANGUAGE sql AS 'SELECT $1';
SELECT same(item), (same(item)).id FROM item WHERE id = 1;

-- Overloads
CREATE FUNCTION kind(int) RETURNS text RETURN 'int';
CREATE FUNCTION kind(numeric) RETURNS text RETURN 'numeric';
CREATE FUNCTION kind(text) RETURNS text RETURN 'text';
CREATE FUNCTION kind(positive) RETURNS text RETURN 'positive';
SELECT kind(1), kind(1::int8), kind(1.0), kind('a'), kind(NULL), kind('a'::varchar), kind(1::positive);
SELECT kind(true);
CREATE FUNCTION kind(int, int DEFAULT 0) RETURNS text RETURN 'two';
SELECT kind(1);
CREATE FUNCTION lower(text) RETURNS text RETURN 'mine';
CREATE FUNCTION lower(int) RETURNS text RETURN 'number';
SELECT lower('A'), public.lower('A'), lower(1);
SET search_path = public, pg_catalog;
SELECT lower('A');
RESET search_path;
CREATE FUNCTION pg_temp.mine() RETURNS int RETURN 1;
SELECT pg_temp.mine();
SELECT mine();
SELECT greet(DISTINCT 'a');
SELECT greet('a') OVER ();

-- STRICT and volatility
CREATE FUNCTION filled(int) RETURNS int STRICT RETURN coalesce($1, 0);
SELECT filled(NULL), filled(nullif(id, 1)) FROM item ORDER BY id;
ALTER FUNCTION filled CALLED ON NULL INPUT;
SELECT filled(NULL);
CREATE SEQUENCE counter;
CREATE FUNCTION square(n bigint) RETURNS bigint IMMUTABLE RETURN n * n;
SELECT square(nextval('counter')) FROM item;
CREATE FUNCTION add_item() RETURNS int LANGUAGE sql AS 'INSERT INTO item SELECT max(id) + 1 FROM item RETURNING id';
CREATE FUNCTION count_stable() RETURNS bigint LANGUAGE sql STABLE AS 'SELECT count(*) FROM item';
CREATE FUNCTION count_volatile() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM item';
SELECT count_stable(), add_item(), count_volatile();
SELECT add_item(), count_volatile() FROM item;
SELECT count_stable();
CREATE FUNCTION sneaky() RETURNS void LANGUAGE sql STABLE AS 'DELETE FROM item';
SELECT sneaky();
BEGIN READ ONLY;
SELECT add_item();
ROLLBACK;
SELECT add_item() / 0;
SELECT count_stable();
SELECT CASE WHEN id > 100 THEN add_item() END FROM item WHERE id = 1;
SELECT add_item() FROM item LIMIT 1;
SELECT count_stable();

-- SET clauses
CREATE FUNCTION shown(d date) RETURNS text LANGUAGE sql SET datestyle = 'German' AS 'SELECT d::text';
SELECT shown('2020-01-02'), '2020-01-02'::date;
ALTER FUNCTION shown SET datestyle = 'SQL, DMY';
SELECT shown('2020-01-02');
ALTER FUNCTION shown RESET ALL;
SELECT shown('2020-01-02');
SET app.tenant = 'one';
CREATE FUNCTION tenant() RETURNS text LANGUAGE sql SET app.tenant FROM CURRENT AS 'SELECT current_setting(''app.tenant'')';
SET app.tenant = 'two';
SELECT tenant(), current_setting('app.tenant');
CREATE FUNCTION bad() RETURNS int SET work_mem = 'lots' RETURN 1;
