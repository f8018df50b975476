-- f(row) selects a field unless a function takes the row. It never casts the row to a string.
CREATE TABLE t (name text, text text, lower int, to_json int);
INSERT INTO t VALUES ('n', 'x', 1, 2);
CREATE VIEW v AS SELECT name(t), text(t), lower(t), to_json(t) FROM t;
TABLE v;
SELECT text(ROW(1, 2));
SELECT name(s) FROM (SELECT 1) s;
SELECT s.text FROM (SELECT 1) s;
