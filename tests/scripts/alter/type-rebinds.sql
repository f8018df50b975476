-- Checks and indexes follow a column's new domain, as they do a new type.
CREATE DOMAIN amount AS int;
CREATE TABLE t (n int CHECK (n > 0));
CREATE INDEX next ON t ((n + 1)) WHERE n > 5;
INSERT INTO t VALUES (1);
ALTER TABLE t ALTER n TYPE amount;
SELECT pg_get_constraintdef(oid), pg_get_indexdef('next'::regclass) FROM pg_constraint WHERE conname = 't_n_check';
ALTER TABLE t ALTER n TYPE int;
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 't_n_check';
DROP DOMAIN amount;
