\set VERBOSITY default
CREATE TABLE t (a int PRIMARY KEY, b text);
INSERT INTO t SELECT i, 'v' || i FROM generate_series(1, 5) i;
DO $$
DECLARE
  c SCROLL CURSOR (low int, high int) FOR SELECT * FROM t WHERE a BETWEEN low AND high ORDER BY a;
  d refcursor; r record; x int; n int;
BEGIN
  OPEN c(high := 5, low := 2);
  FETCH c INTO r; RAISE NOTICE '%', r;
  FETCH LAST FROM c INTO x; RAISE NOTICE '%', x;
  FETCH RELATIVE 1 - 3 FROM c INTO x; RAISE NOTICE '%', x;
  FETCH PRIOR IN c INTO x; RAISE NOTICE '%', x;
  MOVE FORWARD ALL FROM c; GET DIAGNOSTICS n = ROW_COUNT;
  FETCH c INTO r; RAISE NOTICE '% % %', n, r, FOUND;
  CLOSE c;
  FOR row IN c(4, 9) LOOP RAISE NOTICE '%', row.b; END LOOP;
  OPEN d FOR EXECUTE 'SELECT a FROM t WHERE a > $1 ORDER BY a' USING 3;
  LOOP FETCH d INTO x; EXIT WHEN NOT FOUND; RAISE NOTICE '%', x; END LOOP;
END $$;
DO $$
DECLARE c CURSOR FOR SELECT * FROM t WHERE a < 3 FOR UPDATE;
BEGIN
  FOR r IN c LOOP UPDATE t SET b = r.b || '!' WHERE CURRENT OF c; END LOOP;
  RAISE NOTICE '%', c;
END $$;
CREATE FUNCTION opened(c refcursor, low int) RETURNS refcursor LANGUAGE plpgsql AS $$
BEGIN OPEN c FOR SELECT * FROM t WHERE a >= low ORDER BY a; low := 100; RETURN c; END $$;
BEGIN;
SELECT opened('mine', 2);
FETCH 2 FROM mine;
SELECT opened('mine', 2);
ROLLBACK;
DO $$ DECLARE c refcursor; BEGIN CLOSE c; END $$;
DO $$ DECLARE c refcursor := 'nope'; BEGIN MOVE c; END $$;
DO $$ DECLARE c NO SCROLL CURSOR FOR SELECT * FROM t; BEGIN OPEN c; MOVE c; MOVE PRIOR FROM c; END $$;
DO $$ DECLARE c refcursor := 'lost'; BEGIN
  BEGIN OPEN c FOR SELECT 1; RAISE 'undo'; EXCEPTION WHEN OTHERS THEN NULL; END;
  MOVE c;
END $$;
