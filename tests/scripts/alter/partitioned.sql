\set VERBOSITY default
-- SET CONSTRAINTS reaches the parts of a key, whatever their names and schemas.
CREATE SCHEMA archive;
CREATE TABLE owners (id int PRIMARY KEY);
CREATE TABLE p (a int CONSTRAINT once UNIQUE DEFERRABLE, o int CONSTRAINT owned REFERENCES owners DEFERRABLE) PARTITION BY LIST (a);
CREATE TABLE archive.rest PARTITION OF p DEFAULT PARTITION BY LIST (a);
CREATE TABLE archive.leaf PARTITION OF archive.rest DEFAULT;
BEGIN;
SET CONSTRAINTS once, owned DEFERRED;
INSERT INTO p VALUES (1, 7), (1, 8);
DELETE FROM p WHERE o = 8;
INSERT INTO owners VALUES (7);
COMMIT;
BEGIN;
SET CONSTRAINTS once DEFERRED;
INSERT INTO p VALUES (1, 7);
\echo :SQLSTATE
COMMIT;
TABLE p;

CREATE UNIQUE INDEX pair ON p (a, o);
ALTER TABLE p ADD UNIQUE USING INDEX pair;

-- A column of the partition key cannot go alone, so its type takes the table along.
CREATE TYPE region AS ENUM ('north', 'south');
CREATE TABLE north (r region, n int);
CREATE TABLE sales (r region, n int) PARTITION BY LIST (r);
ALTER TABLE sales ATTACH PARTITION north FOR VALUES IN ('north');
DROP TYPE region;
DROP TYPE region CASCADE;
SELECT to_regclass('sales'), to_regclass('north');
