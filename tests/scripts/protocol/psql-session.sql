-- What psql shows of a session: command tags, notices, several statements in one message, and where an error points.
\set QUIET off
CREATE TABLE note (id int, body text);
INSERT INTO note VALUES (1, 'semi;colon'), (2, E'quote\';'), (3, $tag$dollar;$$ $tag$), /* ; /* ; */ */ (4, NULL);
COPY note FROM STDIN; SELECT count(*) FROM note;
5	copied
\.
COPY (SELECT * FROM note ORDER BY id) TO STDOUT;
UPDATE note SET body = '' WHERE id = 5;
\echo :ROW_COUNT :SQLSTATE :ERROR
SELECT 1 AS first \; DROP TABLE IF EXISTS absent \; SELECT 2 AS second;
SELECT FROM note WHERE id = 1;
;
\set wanted 'semi;colon'
SELECT id FROM note WHERE body = :'wanted';
SELECT id, body FROM note WHERE id = $1 \bind 5 \g
\set VERBOSITY terse
SELECT missing FROM note;
\echo :ROW_COUNT :SQLSTATE :ERROR
\set VERBOSITY default
DROP TABLE IF EXISTS absent;
SELECT id,

	'日本語', missing -- a comment
FROM note;
SELECT missing, 'a line that is too long to be shown in full is cut after the error' FROM note;
SELECT 'a line that is too long to be shown in full is cut before the error', missing, 'and after it' FROM note;
SELECT 'a line that is too long to be shown in full and that ends too early' FROM note WHERE
