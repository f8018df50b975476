\set VERBOSITY default
CREATE TABLE t (a int PRIMARY KEY);
DO $$
DECLARE n int := 0; detail text; rel text; rule text;
BEGIN
  INSERT INTO t VALUES (1);
  BEGIN
    n := 1;
    INSERT INTO t VALUES (2);
    CREATE TABLE gone ();
    INSERT INTO t VALUES (1);
  EXCEPTION
    WHEN division_by_zero THEN RAISE NOTICE 'wrong';
    WHEN no_data_found OR integrity_constraint_violation THEN
      GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, rel = TABLE_NAME, rule = CONSTRAINT_NAME;
      RAISE NOTICE '% % % % % %', n, SQLSTATE, SQLERRM, detail, rel, rule;
  END;
  FOR i IN 1..3 LOOP
    BEGIN INSERT INTO t VALUES (i * 10); n := 1 / (i - 2); CONTINUE; EXCEPTION WHEN SQLSTATE '22012' THEN RAISE NOTICE 'skipped %', i; END;
  END LOOP;
END $$;
SELECT a, to_regclass('gone') FROM t ORDER BY a;
CREATE FUNCTION fail(code text) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  RAISE 'failed at 100%% with %, %', code, NULL USING ERRCODE = code, DETAIL = 'Some ' || 'detail.', HINT = 'A hint.';
END $$;
CREATE FUNCTION relay(code text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE context text; stack text;
BEGIN
  PERFORM fail(code);
EXCEPTION
  WHEN unique_violation THEN
    BEGIN RAISE division_by_zero; EXCEPTION WHEN OTHERS THEN NULL; END;
    RAISE;
  WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
    GET DIAGNOSTICS stack = PG_CONTEXT;
    RETURN SQLSTATE || E'\n' || context || E'\n\n' || stack;
END $$;
DO $$ BEGIN RAISE NOTICE '%', relay('AB123'); END $$;
SELECT relay('unique_violation');
SELECT relay('assert_failure');
SELECT fail('nonsense');
DO $$ BEGIN RAISE WARNING 'w'; RAISE INFO 'i'; RAISE DEBUG 'd'; RAISE LOG 'l'; RAISE NOTICE USING MESSAGE = 'n', HINT = 'h'; END $$;
DO $$ BEGIN RAISE SQLSTATE '22012'; END $$;
DO $$ BEGIN RAISE unique_violation USING HINT = 'h'; END $$;
DO $$ BEGIN RAISE 'a' USING MESSAGE = 'b'; END $$;
DO $$ BEGIN RAISE USING DETAIL = NULL; END $$;
DO $$ BEGIN RAISE; END $$;
DO $$ DECLARE m text; BEGIN GET STACKED DIAGNOSTICS m = MESSAGE_TEXT; END $$;
DO $$ DECLARE n int := fail('22012'); BEGIN EXCEPTION WHEN OTHERS THEN NULL; END $$;
DO $$ BEGIN ASSERT true; ASSERT NULL, 'it is ' || 'null'; END $$;
SET plpgsql.check_asserts = off;
DO $$ BEGIN ASSERT false; END $$;
DO $$ BEGIN CREATE TYPE mood AS ENUM ('ok'); EXCEPTION WHEN duplicate_object THEN RAISE NOTICE 'has it'; END $$;
DO $$ BEGIN CREATE TYPE mood AS ENUM ('ok'); EXCEPTION WHEN duplicate_object THEN RAISE NOTICE 'has it'; END $$;
