\set VERBOSITY default
CREATE TABLE t (id int, email text, doc jsonb, gone bool);
INSERT INTO t SELECT i, 'User' || i, jsonb_build_object('k', i), i % 2 = 0 FROM generate_series(1, 20000) i;
CREATE INDEX by_email ON t (lower(email));
CREATE INDEX by_key ON t ((doc->>'k')) WHERE NOT gone;
CREATE INDEX ON t USING gin (doc);
CHECKPOINT;
EXPLAIN (COSTS OFF) SELECT id FROM t WHERE lower(email) = 'user77';
EXPLAIN (COSTS OFF) SELECT id FROM t WHERE doc->>'k' = '77' AND gone = false;
EXPLAIN (COSTS OFF) SELECT id FROM t WHERE doc->>'k' = '78';
SELECT id FROM t WHERE lower(email) = $1 \bind user77 \g
-- CLUSTER BY orders the files that are written later.
CREATE TABLE c (a int, b int);
ALTER TABLE c CLUSTER BY (b);
INSERT INTO c SELECT i, -i FROM generate_series(1, 5) i;
CHECKPOINT;
SELECT * FROM c;
ALTER TABLE IF EXISTS ONLY public.c CLUSTER BY a;
VACUUM FULL c;
SELECT * FROM c;
ALTER TABLE c CLUSTER BY NONE;
ALTER TABLE c CLUSTER BY (a, nothing);
ALTER TABLE c CLUSTER BY (a + 1);
ALTER TABLE by_email CLUSTER BY (a);
