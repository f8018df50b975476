-- Each kind of object that takes a comment can be described.
CREATE SCHEMA aside;
CREATE TABLE p (a int, b int) PARTITION BY LIST (a);
CREATE INDEX pa ON p (a);
CREATE TYPE pair AS (x int, y int);
CREATE DOMAIN positive AS int CONSTRAINT above CHECK (VALUE > 0);
CREATE STATISTICS aside.together ON a, b FROM p;
CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
CREATE TRIGGER watch AFTER INSERT ON p EXECUTE FUNCTION pass();
CREATE MATERIALIZED VIEW kept AS SELECT 1 AS one;
COMMENT ON TABLE p IS 'mine';
COMMENT ON INDEX pa IS 'mine';
COMMENT ON COLUMN pair.y IS 'mine';
COMMENT ON DOMAIN positive IS 'mine';
COMMENT ON DOMAIN pair IS 'mine';
COMMENT ON CONSTRAINT above ON DOMAIN positive IS 'mine';
COMMENT ON STATISTICS aside.together IS 'mine';
COMMENT ON TRIGGER watch ON p IS 'mine';
SELECT pg_describe_object(classoid, objoid, objsubid) FROM pg_description WHERE description = 'mine' ORDER BY 1;
SELECT pg_describe_object('pg_rewrite'::regclass, oid, 0) FROM pg_rewrite WHERE ev_class = 'kept'::regclass;

-- A composite type is a relation too.
CREATE TYPE aside.pair AS (z int);
SELECT 'pair'::regclass, 'aside.pair'::regclass, to_regclass('_pair'), to_regclass('positive');
SELECT attname FROM pg_attribute WHERE attrelid = 'aside.pair'::regclass;
SELECT nextval('pair');
