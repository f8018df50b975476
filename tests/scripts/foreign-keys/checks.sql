-- References are checked at the end of each statement, whatever wrote them.
\set VERBOSITY default
\set QUIET off
CREATE TABLE p (id int PRIMARY KEY, "Code" text UNIQUE, note text);
CREATE TABLE c (id int PRIMARY KEY, p int REFERENCES p, "Code" varchar(5) REFERENCES p ("Code") ON UPDATE RESTRICT ON DELETE RESTRICT);
INSERT INTO p VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, NULL);
INSERT INTO c VALUES (1, 1, 'b'), (2, NULL, NULL), (3, 1, NULL);
INSERT INTO c VALUES (4, 1, 'a'), (5, 9, 'a'), (6, 8, 'a');
INSERT INTO c VALUES (4, 1, 'a'), (5, 1, 'x'), (6, 8, 'a');
UPDATE c SET p = p + 10;
UPDATE c SET id = id + 10;
DELETE FROM p;
DELETE FROM p WHERE id = 2;
DELETE FROM p WHERE id = 4;
UPDATE p SET id = 7 WHERE id = 1;
UPDATE p SET id = id, "Code" = "Code", note = 'same keys';
UPDATE p SET "Code" = NULL WHERE id = 2;
MERGE INTO c USING (VALUES (11, 3), (20, 5)) s (id, p) ON c.id = s.id WHEN MATCHED THEN UPDATE SET p = s.p WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.p);
MERGE INTO p USING (VALUES (1), (5)) s (id) ON p.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.id);
INSERT INTO c VALUES (11, 1) ON CONFLICT (id) DO UPDATE SET p = 6;
INSERT INTO c VALUES (11, 6) ON CONFLICT (id) DO NOTHING;
INSERT INTO p VALUES (1) ON CONFLICT (id) DO UPDATE SET id = 6;
COPY c FROM STDIN;
30	1	a
31	77	a
\.
-- NO ACTION accepts another row in the place of the old one, and RESTRICT does not.
CREATE TABLE q (n int, id int UNIQUE);
CREATE TABLE lenient (q int REFERENCES q (id));
INSERT INTO q VALUES (1, 2), (2, 1);
INSERT INTO lenient VALUES (2);
UPDATE q SET id = id + 1;
DELETE FROM lenient;
CREATE TABLE strict (q int REFERENCES q (id) ON UPDATE RESTRICT);
INSERT INTO strict VALUES (3);
UPDATE q SET id = id + 1;

CREATE TABLE tree (id int PRIMARY KEY, parent int REFERENCES tree);
INSERT INTO tree VALUES (3, 2), (2, 1), (1, 1);
DELETE FROM tree WHERE id = 2;
UPDATE tree SET id = id + 10, parent = parent + 10;
DELETE FROM tree;

CREATE TABLE two (a int, b text, PRIMARY KEY (a, b));
CREATE TABLE simple (x text, y int, FOREIGN KEY (x, y) REFERENCES two (b, a));
CREATE TABLE whole (x int, y text, FOREIGN KEY (x, y) REFERENCES two MATCH FULL);
INSERT INTO two VALUES (1, 'a'), (2, 'b');
INSERT INTO simple VALUES ('a', 1), ('z', NULL), (NULL, NULL);
INSERT INTO simple VALUES ('a', 2);
INSERT INTO whole VALUES (2, 'b'), (NULL, NULL);
INSERT INTO whole VALUES (2, NULL);
UPDATE whole SET x = NULL;
DELETE FROM two WHERE a = 1;
DELETE FROM two WHERE a = 2;
