\set VERBOSITY default
CREATE TABLE k_pkey (a int);
CREATE TABLE k (PRIMARY KEY ("Kind", "order"), "order" int, "Kind" text, note text NOT NULL DEFAULT '');
INSERT INTO k VALUES (1, 'a'), (2, 'a'), (1, 'b');
INSERT INTO k VALUES (3, 'a'), (1, 'a');
INSERT INTO k VALUES (4, 'a'), (4, 'a');
UPDATE k SET "Kind" = 'a' WHERE "Kind" = 'b';
INSERT INTO k VALUES (5, 'a', 'ok'), (6, repeat('é', 40), NULL), (NULL, 'a', 'later');
INSERT INTO k VALUES (NULL, NULL, NULL);
UPDATE k SET note = NULL WHERE "order" = 2;
SELECT * FROM k ORDER BY 1, 2;
CREATE TABLE named (d date CONSTRAINT by_day PRIMARY KEY);
INSERT INTO named VALUES ('2021-03-04');
SET DateStyle = German;
INSERT INTO named VALUES ('2021-03-04');
RESET DateStyle;
-- A key's name is cut to fit.
CREATE TABLE a_table_whose_name_is_as_long_as_a_name_can_be_in_postgresql_16 (a int PRIMARY KEY);
INSERT INTO a_table_whose_name_is_as_long_as_a_name_can_be_in_postgresql_16 VALUES (1), (1);
SELECT count(*) FROM a_table_whose_name_is_as_long_as_a_name_can_be_in_postgresql_16_and_more;
