-- COPY FROM fills in defaults, filters with WHERE, and names the line and column of a bad row.
\set VERBOSITY default
\set QUIET off
CREATE TABLE t (id int NOT NULL, name varchar(4) DEFAULT 'none', price numeric(5,2) DEFAULT 1.5, day date);
COPY t (day, id) FROM STDIN;
2024-02-29	1
\N	2
\.
COPY t FROM STDIN (FORMAT csv, HEADER match, DEFAULT '\D');
id,name,price,day
3,\D,\D,
4,"\D",2.345,2020-01-01
5,,\D,
\.
COPY t (id, name) FROM STDIN WITH CSV DELIMITER ';' QUOTE '''' FORCE NOT NULL name;
6;
7;'a;'''
\.
COPY t (id, name) FROM STDIN (FORMAT csv, FORCE_NULL (name));
8,""
\.
COPY t (id) FROM STDIN WHERE id % 2 = 1 AND t.price > 1;
9
10
\N
11
\.
COPY t FROM STDIN;
\.
BEGIN;
CREATE TABLE fresh (a int);
COPY fresh FROM STDIN (FREEZE);
1
\.
TABLE fresh;
ROLLBACK;
COPY t (id, name) FROM STDIN;
20	fine
21	too long
\.
COPY t (id, price) FROM STDIN;
20	1000
\.
COPY t (id, name) FROM STDIN;
20	fine
\N	x
bad	x
\.
COPY t (name) FROM STDIN;
x
\.
COPY t (id) FROM STDIN WHERE name IS NOT NULL AND (id > 20 OR id IS NULL);
20
\N
\.
COPY t (id, day) FROM STDIN (DEFAULT 'D');
20	D
\.
COPY t (id, name) FROM STDIN CSV;
20,"a
b"
21
\.
COPY t (id) FROM STDIN CSV;
20,ééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé
\.
COPY t (id, name) FROM STDIN (HEADER match);
id	nom
\.
\set VERBOSITY sqlstate
COPY t FROM STDIN WHERE id;
COPY t FROM STDIN WHERE missing;
COPY t FROM STDIN WHERE count(*) > 0;
COPY t FROM STDIN WHERE id IN (SELECT 1);
SELECT * FROM t ORDER BY id;
