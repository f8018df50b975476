\set VERBOSITY default
DO $$ BEGIN END $$;
SET plpgsql.extra_warnings = 'nope';
SET plpgsql.extra_warnings = 'all';
CREATE FUNCTION f(a int) RETURNS int LANGUAGE plpgsql AS $$ DECLARE a int; b int; BEGIN
  SELECT i INTO a FROM generate_series(1, 2) i;
  SELECT 1, 2, 3 INTO a, b;
  RETURN a + b;
END $$;
SELECT f(0);
SET plpgsql.extra_errors = strict_multi_assignment, shadowed_variables;
SELECT f(0);
CREATE FUNCTION g(a int) RETURNS int LANGUAGE plpgsql AS $$ DECLARE a int; BEGIN END $$;
