-- A name in a schema that does not exist is not a missing object.
\set VERBOSITY default
SELECT nowhere.abs(1);
SELECT * FROM nowhere.generate_series(1, 2);
SELECT 1::nowhere.int4;
SELECT 1 OPERATOR(nowhere.+) 1;
SELECT 'a' COLLATE nowhere."C";
SELECT public.abs(1);
SELECT pg_catalog.abs(-1);
