\set VERBOSITY default
CREATE FUNCTION size(n numeric) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  CASE n WHEN 1, 2 THEN RETURN 'few'; WHEN 3 THEN RETURN 'three'; ELSE NULL; END CASE;
  IF n IS NULL THEN RETURN NULL; ELSIF n < 0 THEN RETURN 'negative'; END IF;
  CASE WHEN n < 100 THEN RETURN 'some'; END CASE;
END $$;
SELECT size(n) FROM (VALUES (1), (3), (NULL), (-1), (50)) v(n);
SELECT size(100);
DO $$
DECLARE s text := ''; n int := 0;
BEGIN
  FOR i IN REVERSE 10..1 BY 4 LOOP s := s || i || ' '; END LOOP;
  FOR i IN 2147483646..2147483647 LOOP s := s || i || ' '; END LOOP;
  FOR i IN 1..0 LOOP s := 'never'; END LOOP;
  RAISE NOTICE '% %', s, FOUND;
  <<rows>> FOR i IN 1..3 LOOP
    FOR j IN 1..3 LOOP
      CONTINUE rows WHEN j > i;
      EXIT rows WHEN i = 3;
      RAISE NOTICE '% %', rows.i, j;
    END LOOP;
  END LOOP rows;
  WHILE n < 5 LOOP n := n + 2; END LOOP;
  LOOP n := n + 1; EXIT WHEN n > 8; END LOOP;
  <<b>> BEGIN EXIT b; n := 0; END;
  FOR i IN 1..2 LOOP DECLARE fresh int; BEGIN RAISE NOTICE '% %', n, fresh; fresh := i; END; END LOOP;
END $$;
DO $$ BEGIN FOR i IN 1..NULL LOOP END LOOP; END $$;
DO $$ BEGIN FOR i IN 1..2 BY 0 LOOP END LOOP; END $$;
CREATE TABLE t (a int, b text);
DO $$
DECLARE r record; x int; y text; part int[];
BEGIN
  FOR x, y IN INSERT INTO t VALUES (1, 'one'), (2, 'two'), (3, 'three') RETURNING * LOOP RAISE NOTICE '% %', x, y; END LOOP;
  FOR r IN SELECT * FROM t ORDER BY a LOOP
    INSERT INTO t VALUES (r.a + 10, r.b);
    EXIT WHEN r.a = 2;
  END LOOP;
  RAISE NOTICE '% %', r, FOUND;
  FOR r IN EXECUTE 'SELECT a FROM t WHERE a > $1 ORDER BY 1' USING 10 LOOP RAISE NOTICE '%', r.a; END LOOP;
  FOR x IN SELECT 1 WHERE false LOOP END LOOP;
  RAISE NOTICE '% %', x, FOUND;
  FOREACH x IN ARRAY '{{1,2},{NULL,4}}'::int[] LOOP RAISE NOTICE '%', x; END LOOP;
  FOREACH part SLICE 1 IN ARRAY '[0:1][5:6]={{1,2},{3,4}}'::int[] LOOP RAISE NOTICE '%', part; END LOOP;
  FOREACH x, y IN ARRAY ARRAY[(1, 'a')::t, (2, 'b')::t] LOOP RAISE NOTICE '% %', x, y; END LOOP;
END $$;
DO $$ DECLARE x int; BEGIN FOREACH x IN ARRAY 1 LOOP END LOOP; END $$;
DO $$ DECLARE x int[]; BEGIN FOREACH x SLICE 2 IN ARRAY ARRAY[1] LOOP END LOOP; END $$;
DO $$ DECLARE x int; BEGIN FOR x IN DELETE FROM t LOOP END LOOP; END $$;
\set VERBOSITY sqlstate
CREATE FUNCTION deeper(n int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN IF n = 0 THEN RETURN 0; END IF; RETURN deeper(n - 1) + n; END $$;
SELECT deeper(200);
SELECT deeper(-1);
SET statement_timeout = 50;
DO $$ BEGIN LOOP END LOOP; END $$;
DO $$ BEGIN LOOP BEGIN PERFORM pg_sleep(1); EXCEPTION WHEN OTHERS THEN NULL; END; END LOOP; END $$;
