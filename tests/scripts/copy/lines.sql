-- Errors that arise after parsing name their line too.
\set VERBOSITY default
CREATE TABLE t (a numeric, b text, c int DEFAULT 0, PRIMARY KEY (a, b));
COPY t FROM STDIN (FORMAT csv, HEADER);
a,b,c
1,a key that is longer than a view,1
2,"two
lines",2
1.0,a key that is longer than a view,3
1,a key that is longer than a view,4
\.
INSERT INTO t VALUES (7, 'x', 1);
COPY t FROM STDIN WHERE c > 0;
7	x	0
8	x	1
7	x	1
\.
COPY t FROM STDIN WHERE 1 / c > 0;
1	x	1
2	x	0
3	x	0
\.
CREATE TABLE u (a int, b int DEFAULT current_setting('application_name')::int);
SET application_name = 'none';
COPY u (a) FROM STDIN;
1
2
\.
SELECT count(*) FROM t;
