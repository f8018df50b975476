-- Changes in BEGIN ATOMIC keep their meaning when the table changes.
\set VERBOSITY terse
CREATE TABLE t (id int, day date, note varchar(9) DEFAULT 'none', spare int);
CREATE PROCEDURE fill(n int) BEGIN ATOMIC
  INSERT INTO t VALUES (n, '2020-01-01');
  INSERT INTO t AS x (note, id) VALUES ('a', n + 1), (DEFAULT, n + 2);
  INSERT INTO t SELECT id + 10, '2021-01-01' FROM t WHERE id = n;
  INSERT INTO t DEFAULT VALUES;
  DELETE FROM t USING generate_series(1, 1) g WHERE id IS NULL AND g = 1;
END;
CREATE FUNCTION mark(wanted int, extra text) RETURNS TABLE (id int, note text) BEGIN ATOMIC
  UPDATE t SET note = note || extra, day = DEFAULT WHERE t.id = wanted RETURNING id, note;
END;
CALL fill(1);
SELECT * FROM mark(2, '!');
SELECT pg_get_functiondef('fill'::regproc), pg_get_functiondef('mark'::regproc);
SELECT routine_name, table_name, column_name FROM information_schema.routine_column_usage ORDER BY 1, 3;
ALTER TABLE t DROP day;
ALTER TABLE t DROP spare, ADD extra text DEFAULT 'column';
ALTER TABLE t RENAME note TO remark;
ALTER TABLE t RENAME TO u;
CREATE TABLE t (id int);
CALL fill(5);
SELECT * FROM mark(6, '?');
SELECT * FROM u ORDER BY id;
SELECT pg_get_functiondef('mark'::regproc);
DROP TABLE u;
