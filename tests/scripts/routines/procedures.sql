-- CALL, output parameters and transaction control.
\set VERBOSITY terse
CREATE TABLE log (n int PRIMARY KEY, note text DEFAULT 'none');
CREATE PROCEDURE add(n int, note text DEFAULT 'plain') LANGUAGE sql AS 'INSERT INTO log VALUES (n, note)';
CALL add(1);
CALL add(note => 'named', n => 2);
CALL add(1);
CALL add((SELECT 3));
CALL add(sum(3));
CALL add($1, $2) \bind 3 bound \g
SELECT add(4);
CALL abs(1);
CALL missing(1);
CREATE PROCEDURE swap(INOUT a int, INOUT b int, OUT total bigint) LANGUAGE sql AS 'SELECT b, a, a + b';
CALL swap(1, 2, NULL);
CALL swap(1, 2);
CALL swap(b => 1, total => 1 / 0, a => 5);
CREATE PROCEDURE echo(INOUT x anyelement) LANGUAGE plpgsql AS 'BEGIN END';
CALL echo('2020-01-01'::date);
DO $$ DECLARE a int := 1; b int := 2; t bigint; BEGIN CALL swap(a, b, t); RAISE NOTICE '% % %', a, b, t; END $$;
DO $$ DECLARE t bigint; BEGIN CALL swap(1, 2, t); END $$;

CREATE PROCEDURE batches(first int, last int) LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN first..last LOOP
    CALL add(i);
    IF i % 2 = 0 THEN COMMIT; ELSE ROLLBACK; END IF;
  END LOOP;
  CALL add(1);
END $$;
CALL batches(10, 13);
BEGIN;
CALL batches(20, 21);
ROLLBACK;
CALL add(30) \; CALL batches(32, 33);
CALL batches($1, $2) \bind 40 41 \g
DO 'BEGIN CALL batches(50, 51); END';
CREATE FUNCTION through() RETURNS void LANGUAGE plpgsql AS 'BEGIN CALL batches(60, 61); END';
SELECT through();
ALTER PROCEDURE batches SECURITY DEFINER;
CALL batches(70, 71);
SELECT * FROM log ORDER BY n;
CREATE PROCEDURE commits() LANGUAGE sql AS 'COMMIT';
CALL commits();
CREATE PROCEDURE strict_one() LANGUAGE sql STRICT AS '';
ALTER PROCEDURE add IMMUTABLE;
DROP FUNCTION add(int, text);
DROP PROCEDURE swap(int, int, bigint);
DROP ROUTINE add;
