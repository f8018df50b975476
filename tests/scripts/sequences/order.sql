-- Values are drawn in the order of the rows.
CREATE SEQUENCE s;
CREATE SEQUENCE r;
SELECT g, nextval('s'), nextval('s'), currval('s'), nextval('r'), lastval() FROM generate_series(1, 3) g;
SELECT nextval('s') * 100 + nextval('s') FROM generate_series(1, 2);
SELECT g, nextval('s') FROM generate_series(1, 100) g ORDER BY g DESC LIMIT 2;
SELECT g, CASE WHEN g % 2 = 0 THEN nextval('s') END FROM generate_series(1, 4) g;
SELECT name, nextval(name) FROM (VALUES ('s'), ('r'), ('r'), (NULL), ('s')) v (name);
CREATE TABLE source AS SELECT g AS n FROM generate_series(1, 150000) g;
CHECKPOINT;
CREATE TABLE t (id serial, other bigserial, n int);
INSERT INTO t (n) SELECT n FROM source;
SELECT count(*), count(*) FILTER (WHERE id = n AND other = n) FROM t;
TRUNCATE t RESTART IDENTITY;
INSERT INTO t (n) SELECT n FROM source ORDER BY n DESC;
SELECT count(*) FROM t WHERE id + n = 150001;
INSERT INTO t (n) SELECT p::int FROM (VALUES (7, 2), (8, 0), (9, 1)) v (p, position) ORDER BY position RETURNING id, n;
ALTER TABLE source ADD id int GENERATED ALWAYS AS IDENTITY;
SELECT count(*) FROM source WHERE id = n;
CREATE TABLE pair (a int DEFAULT nextval('r'), b int DEFAULT nextval('r'), v text);
COPY pair (v) FROM STDIN;
x
y
\.
INSERT INTO pair (v) VALUES ('p'), ('q');
SELECT * FROM pair ORDER BY a;
