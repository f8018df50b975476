\set VERBOSITY default
-- Names: after the one column that is read, or else the table alone.
CREATE TABLE t (a int CHECK (a > 0) CHECK (a < 100), b int CHECK (a <> b), c text CONSTRAINT aaa CHECK (c <> ''), CHECK (b <> 7), CHECK (true));
INSERT INTO t VALUES (1, 2, 'x'), (NULL, NULL, NULL);
INSERT INTO t VALUES (0, 1, 'x');
INSERT INTO t VALUES (100, 1, 'x');
INSERT INTO t VALUES (5, 5, 'x');
INSERT INTO t VALUES (5, 7, repeat('é', 40));
-- The first row is blamed, and in it the first check by name.
INSERT INTO t VALUES (1, 2, 'x'), (0, 0, ''), (100, 1, 'y');
INSERT INTO t VALUES (1, 7, 'x'), (1, 2, '');
UPDATE t SET a = b;
MERGE INTO t USING (VALUES (1)) s (a) ON t.a = s.a WHEN MATCHED THEN UPDATE SET b = 7;
INSERT INTO t SELECT 1 + g / 500, -1, 'x' FROM generate_series(1, 60000) g;
COPY t FROM STDIN;
3	4	x
4	4	y
\.
SELECT * FROM t ORDER BY a;
-- NOT NULL comes before checks, and a check that fails does not hide an earlier row.
CREATE TABLE d (a int NOT NULL, b int CHECK (10 / b > 1));
INSERT INTO d VALUES (NULL, 100);
INSERT INTO d VALUES (1, 100), (NULL, 1), (1, 0);
INSERT INTO d VALUES (1, 0), (1, 100);
COPY d FROM STDIN;
1	1
1	0
\.
CREATE TABLE never (a int, CHECK (false) NOT VALID);
INSERT INTO never VALUES (1);
CREATE TABLE unknown (a int CHECK (NULL), b text CHECK (CASE lower(b || b || b) || random()::int * 0 WHEN 'xxx0' THEN false ELSE true END));
ALTER TABLE unknown ADD c int, ADD d int;
INSERT INTO unknown VALUES (1, 'y', 1, 1);
INSERT INTO unknown VALUES (1, 'X', 1, 1);
-- A generated name avoids the constraints of the whole schema, and is cut to fit.
CREATE TABLE n (x int CONSTRAINT n2_x_check CHECK (x > 0));
CREATE TABLE n2 (x int CHECK (x > 0));
INSERT INTO n2 VALUES (0);
CREATE TABLE a_table_with_a_name_that_is_much_longer_than_is_usual (and_a_column_with_an_equally_unusual_name int CHECK (and_a_column_with_an_equally_unusual_name > 0));
INSERT INTO a_table_with_a_name_that_is_much_longer_than_is_usual VALUES (0);
CREATE TABLE bad (a int CHECK (a));
CREATE TABLE bad (a int CHECK (z > 0));
CREATE TABLE bad (a int CHECK (a > (SELECT 1)));
CREATE TABLE bad (a int CHECK (sum(a) > 0));
CREATE TABLE bad (a int CHECK (generate_series(1, a) > 0));
CREATE TABLE bad (a int CHECK (a > $1));
CREATE TABLE bad (a int CHECK (a > 0) DEFERRABLE);
CREATE TABLE bad (a int CONSTRAINT c CHECK (a > 0), CONSTRAINT c CHECK (a > 1));
CREATE TABLE bad (a int CONSTRAINT c CHECK (a > 0), CONSTRAINT c UNIQUE (a));
