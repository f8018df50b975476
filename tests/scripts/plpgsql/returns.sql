\set VERBOSITY default
CREATE TABLE t (a int, b varchar(5));
INSERT INTO t VALUES (1, 'one'), (2, 'two');
CREATE FUNCTION cast_out(text) RETURNS int LANGUAGE plpgsql AS $$ BEGIN IF $1 <> '' THEN RETURN $1; END IF; END $$;
SELECT cast_out('12');
SELECT cast_out('x');
SELECT cast_out('');
CREATE FUNCTION both_ways(x int, y int, OUT sum int, OUT product bigint) LANGUAGE plpgsql AS $$ BEGIN sum := x + y; product := both_ways.x * $2; END $$;
SELECT both_ways(2, 3), * FROM both_ways(4, 5);
CREATE FUNCTION twice(x anyelement) RETURNS anyarray LANGUAGE plpgsql AS $$ DECLARE y x%TYPE := x; result ALIAS FOR $0; BEGIN result := ARRAY[x, y]; RETURN result; END $$;
SELECT twice(1), twice('a'::text), twice(1.5);
CREATE FUNCTION a_row(n int) RETURNS t LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
  IF n = 0 THEN RETURN NULL; ELSIF n = -1 THEN RETURN ROW(1, 2); ELSIF n = -2 THEN RETURN ROW(1); ELSIF n = -3 THEN RETURN n; END IF;
  SELECT * INTO r FROM t WHERE a = n;
  RETURN r;
END $$;
SELECT a_row(1), a_row(0), (a_row(2)).b;
SELECT a_row(-1);
SELECT a_row(-2);
SELECT a_row(-3);
CREATE FUNCTION numbers(n int) RETURNS SETOF int LANGUAGE plpgsql AS $$
DECLARE count int;
BEGIN
  RETURN NEXT '0';
  RETURN QUERY SELECT a FROM t WHERE a <= n ORDER BY a;
  GET DIAGNOSTICS count = ROW_COUNT;
  RETURN QUERY EXECUTE 'SELECT $1 * 100' USING count;
  RETURN;
  RETURN NEXT -1;
END $$;
SELECT * FROM numbers(2);
SELECT numbers(1);
CREATE FUNCTION rows_of_t() RETURNS SETOF t LANGUAGE plpgsql AS $$
DECLARE r t;
BEGIN
  FOR r IN SELECT * FROM t ORDER BY a LOOP r.a := -r.a; RETURN NEXT r; END LOOP;
  RETURN NEXT NULL;
  RETURN QUERY SELECT * FROM t ORDER BY a;
END $$;
SELECT * FROM rows_of_t();
CREATE FUNCTION listing(query text) RETURNS TABLE (n int, word text) LANGUAGE plpgsql AS $$
BEGIN n := 1; RETURN NEXT; word := 'w'; RETURN NEXT; RETURN QUERY EXECUTE query; END $$;
SELECT * FROM listing('SELECT 5, ''x''');
SELECT * FROM listing('SELECT a, b FROM t WHERE false');
CREATE FUNCTION loose() RETURNS SETOF record LANGUAGE plpgsql AS $$ BEGIN RETURN NEXT ROW(1, true); RETURN QUERY SELECT 2, false; END $$;
SELECT * FROM loose() AS l(n int, ok bool);
CREATE FUNCTION pair() RETURNS record LANGUAGE plpgsql AS $$ BEGIN RETURN (1, 'a'::text); END $$;
SELECT pair(), * FROM pair() AS p(n int, s text);
CREATE FUNCTION nothing() RETURNS void LANGUAGE plpgsql AS $$ BEGIN END $$;
SELECT nothing(), nothing() IS NULL;
