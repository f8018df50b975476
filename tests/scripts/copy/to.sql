-- COPY TO quotes and escapes just enough for its output to be read back.
CREATE TABLE t (id int, "a,b" text, raw bytea, at timestamptz);
INSERT INTO t VALUES (1, '', '\x00', '2020-01-02 03:04:05+00'), (2, NULL, NULL, NULL), (3, E'tab\t"quote"\\', '', 'infinity'),
    (4, E'two\nlines', NULL, NULL), (5, '\.', NULL, NULL), (6, 'nil', NULL, NULL), (7, 'é|€', NULL, NULL);
COPY t TO STDOUT;
COPY t (at, id) TO STDOUT (HEADER, DELIMITER '-', NULL '');
COPY t TO STDOUT CSV HEADER;
COPY t ("a,b") TO STDOUT CSV;
COPY t TO STDOUT (FORMAT csv, NULL 'nil', DELIMITER '|', ESCAPE '\', FORCE_QUOTE (id));
COPY t TO STDOUT (FORMAT csv, QUOTE '~', FORCE_QUOTE *);
COPY (SELECT id * 1.50 AS x, id > 1 FROM t WHERE id < 3 ORDER BY id DESC) TO STDOUT (HEADER);
COPY (SELECT FROM t WHERE id < 3) TO STDOUT;
COPY (SELECT * FROM t WHERE false) TO STDOUT CSV HEADER;
COPY (DELETE FROM t WHERE id = 1 RETURNING id, raw) TO STDOUT;
SELECT count(*) FROM t;
SET timezone = 'Asia/Kolkata';
SET datestyle = 'German';
COPY (SELECT timestamptz '2020-01-02 03:04:05+00') TO STDOUT;
\set VERBOSITY terse
COPY (SELECT '€') TO STDOUT (ENCODING 'latin1');
