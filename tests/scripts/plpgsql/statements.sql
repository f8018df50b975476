\set VERBOSITY default
CREATE TABLE t (a int PRIMARY KEY, b text);
DO $$
DECLARE n bigint; x int; y text; r t;
BEGIN
  INSERT INTO t SELECT i, 'v' || i FROM generate_series(1, 3) i;
  GET DIAGNOSTICS n = ROW_COUNT;
  RAISE NOTICE '% %', n, FOUND;
  UPDATE t SET b = 'none' WHERE a = 0;
  RAISE NOTICE '%', FOUND;
  SELECT a, b INTO x, y FROM t ORDER BY a DESC;
  SELECT INTO STRICT r * FROM t WHERE a = x - 1;
  RAISE NOTICE '% % %', x, y, r;
  SELECT 5 INTO x, y;
  RAISE NOTICE '% %', x, y;
  INSERT INTO t VALUES (x, 'five') ON CONFLICT (a) DO UPDATE SET b = y RETURNING a, b INTO r.a, r.b;
  PERFORM FROM t WHERE a > 1;
  GET CURRENT DIAGNOSTICS n := ROW_COUNT;
  RAISE NOTICE '% %', r, n;
  EXECUTE format('DELETE FROM %I WHERE a > $1 AND b <> $2', 't') USING 100, 'x';
  GET DIAGNOSTICS n = ROW_COUNT;
  RAISE NOTICE '% %', n, FOUND;
  CREATE TEMP TABLE copied AS SELECT * FROM t WHERE a < x;
  EXECUTE 'ALTER TABLE copied ADD c int; SELECT count(*) FROM copied' INTO n;
  MERGE INTO copied USING t ON t.a = copied.a WHEN MATCHED THEN UPDATE SET c = x;
  RAISE NOTICE '% % %', n, FOUND, (SELECT sum(c) FROM copied);
  DROP TABLE copied;
  SHOW search_path INTO y;
  RAISE NOTICE '%', y;
END $$;
DO $$ BEGIN SELECT 1; END $$;
DO $$ DECLARE x int; BEGIN SELECT a INTO STRICT x FROM t; END $$;
DO $$ DECLARE x int; BEGIN UPDATE t SET b = b RETURNING a INTO x; END $$;
DO $$ DECLARE x int; BEGIN DELETE FROM t INTO x; END $$;
DO $$
#print_strict_params on
DECLARE x int; y text := 'it''s'; BEGIN SELECT a INTO STRICT x FROM t WHERE b = y AND a = x; END $$;
DO $$ DECLARE x int; BEGIN EXECUTE 'SELECT a FROM t' INTO STRICT x; END $$;
DO $$ BEGIN EXECUTE NULL; END $$;
DO $$ BEGIN EXECUTE 'SELECT nope FROM t'; END $$;
DO $$ BEGIN EXECUTE 'SELECT 1 INTO u'; END $$;
DO $$ BEGIN EXECUTE 'COMMIT'; END $$;
DO $$ BEGIN SAVEPOINT s; END $$;
DO $$ BEGIN INSERT INTO t VALUES (1); END $$;
CREATE PROCEDURE split(n int, OUT half int, INOUT total int) LANGUAGE plpgsql AS $$ BEGIN half := n / 2; total := total + n; END $$;
CALL split(9, NULL, 1);
DO $$ DECLARE h int; sum int := 5; BEGIN CALL split(8, h, sum); CALL split(total => sum, half => h, n => h); RAISE NOTICE '% %', h, sum; END $$;
DO $$ DECLARE h int; BEGIN CALL split(8, h, 1); END $$;
CREATE PROCEDURE batches() LANGUAGE plpgsql AS $$
DECLARE r record; c CURSOR FOR SELECT 20 + i AS n FROM generate_series(1, 2) i;
BEGIN
  FOR r IN SELECT 10 + i AS n FROM generate_series(1, 4) i LOOP
    INSERT INTO t VALUES (r.n);
    IF r.n % 2 = 0 THEN COMMIT; ELSE ROLLBACK; END IF;
  END LOOP;
  FOR r IN c LOOP INSERT INTO t VALUES (r.n); COMMIT AND CHAIN; END LOOP;
END $$;
CALL batches();
SELECT a FROM t ORDER BY a;
BEGIN;
DO $$ BEGIN COMMIT; END $$;
ROLLBACK;
DO $$ BEGIN COMMIT; EXCEPTION WHEN division_by_zero THEN NULL; END $$;
