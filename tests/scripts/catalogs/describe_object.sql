CREATE SCHEMA s;
CREATE TYPE s.mood AS ENUM ('ok');
CREATE TABLE s."T" (id serial PRIMARY KEY, m s.mood DEFAULT 'ok', n int CHECK (n > 0) REFERENCES s."T");
CREATE INDEX ON s."T" (m);
CREATE VIEW v AS SELECT id FROM s."T";
SELECT pg_describe_object(classid, objid, objsubid), pg_describe_object(refclassid, refobjid, refobjsubid), deptype
FROM pg_depend WHERE refobjid IN ('s."T"'::regclass, 's.mood'::regtype, 's'::regnamespace, 'v'::regclass) ORDER BY 1, 2, 3;
SELECT pg_describe_object('pg_proc'::regclass, 'lpad(text,int)'::regprocedure, 0), pg_describe_object('pg_authid'::regclass, 10, 0),
       pg_describe_object('pg_language'::regclass, 14, 0), pg_describe_object('pg_am'::regclass, 403, 0);
SELECT pg_describe_object(0, 0, 0), pg_describe_object('pg_class'::regclass, 1, 0), pg_describe_object('pg_class'::regclass, 'v'::regclass, 9);
