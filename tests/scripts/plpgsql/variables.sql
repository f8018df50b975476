\set VERBOSITY default
CREATE TABLE item (id int PRIMARY KEY, name varchar(5), price numeric(6,2), tags text[]);
INSERT INTO item VALUES (1, 'bolt', 1.5, '{a,b}'), (2, 'nut', 0.25, NULL);
DO $$
<<top>>
DECLARE
  a CONSTANT int NOT NULL := 2;
  b a%TYPE DEFAULT a * 10;
  c ALIAS FOR b;
  p item.price%TYPE = 1.005;
  r item%ROWTYPE;
  d date := '2020-01-31';
BEGIN
  DECLARE a text := 'inner ' || a; BEGIN RAISE NOTICE '% %', a, top.a; END;
  c:=-c;
  RAISE NOTICE '% % % %', b, p, r, r.id;
  b := '7'::text; p := 2.0 / 3; d := d + interval '1 month';
  RAISE NOTICE '% % % %', b, p, d, pg_typeof(p);
  r.price := 3; r.tags[2] := 'x'; top.r.id := 9;
  RAISE NOTICE '%', r;
  r := ROW('4', 5);
  RAISE NOTICE '%', r;
  r := '(5,five,5,{})';
  b := count(*) FROM item WHERE id < r.id;
  RAISE NOTICE '% % %', r, b, r IS NOT NULL;
END top $$;
DO $$
DECLARE a int[]; m int[] := '{{1,2},{3,4}}'; j jsonb := '{"a": 1}';
BEGIN
  FOR i IN 1..3 LOOP a[i] := i * i; END LOOP;
  a[6] := 0; m[2][1] := 30; a[1:2] := ARRAY[7, 8]; j['b'] := '[1]';
  RAISE NOTICE '% % % %', a, m, j, a[3];
END $$;
DO $$
DECLARE r record;
BEGIN
  RAISE NOTICE '% %', r, r IS NULL;
  FOR i IN 1..2 LOOP
    EXECUTE CASE i WHEN 1 THEN 'SELECT 1 AS x' ELSE 'SELECT ''a''::text AS y, 2 AS x' END INTO r;
    r.x := r.x + 1;
    RAISE NOTICE '% % %', r, r.x, to_json(r);
  END LOOP;
  SELECT * INTO r FROM item WHERE id = 1;
  r.id := 3;
  INSERT INTO item VALUES (r.id, r.name, r.price, r.tags);
  r.id := 4;
  INSERT INTO item SELECT r.id, r.name, r.price, r.tags;
  SELECT * INTO r FROM item WHERE false;
  RAISE NOTICE '% %', r, FOUND;
END $$;
SELECT * FROM item ORDER BY id;
DO $$ DECLARE r record; BEGIN RAISE NOTICE '%', r.x; END $$;
DO $$ DECLARE r item; BEGIN PERFORM r.x; END $$;
DO $$ DECLARE r record; BEGIN r := 1; END $$;
DO $$ DECLARE v varchar(2); BEGIN v := 'ab' || 'c'; END $$;
DO $$ DECLARE v int NOT NULL := 1; BEGIN v := NULL; END $$;
DO $$ DECLARE
  v int NOT NULL := NULL; BEGIN END $$;
DO $$ DECLARE v int; BEGIN v := id FROM item; END $$;
DO $$ DECLARE v int; BEGIN v := 1, 2; END $$;
DO $$ DECLARE id int := 1; BEGIN PERFORM id FROM item; END $$;
DO $$
#variable_conflict use_variable
DECLARE id int := 1; BEGIN RAISE NOTICE '%', (SELECT sum(id) FROM item); END $$;
DO $$
#variable_conflict use_column
DECLARE id int := 1; BEGIN RAISE NOTICE '%', (SELECT sum(id) FROM item); END $$;
-- A declaration follows its table.
CREATE FUNCTION first_item() RETURNS text LANGUAGE plpgsql AS $$
DECLARE r item%ROWTYPE; BEGIN SELECT * INTO r FROM item WHERE id = 1; RETURN r; END $$;
SELECT first_item();
ALTER TABLE item ADD stock int DEFAULT 7;
SELECT first_item();
-- Keywords that are not reserved can name variables.
DO $$ DECLARE open int; next int := 1; "end" int; BEGIN open := next; "end" := open + 1; RAISE NOTICE '%', "end"; END $$;
