-- Joining a value to a string is as immutable as the text of the value's type.
CREATE TYPE mood AS ENUM ('low');
CREATE TABLE t (s varchar(5), i int, u uuid, b boolean, f float8, at time, day date, m mood, list int[]);
INSERT INTO t (s, i, b, f, at) VALUES ('a', 1, true, 0.5, '10:00');
CREATE UNIQUE INDEX ON t ((s || i));
CREATE INDEX ON t ((u || s), (s || b), quote_literal(i), (f::text), (at::text));
CREATE INDEX ON t (i) WHERE s || f <> '';
ALTER TABLE t ADD code text GENERATED ALWAYS AS ('no. ' || i || '/' || f) STORED;
INSERT INTO t (s, i, f) VALUES ('a1', 2, 1e20);
INSERT INTO t (s, i) VALUES ('a', 12);
INSERT INTO t (s, i) VALUES ('a', 12) ON CONFLICT ((s || i)) DO NOTHING;
SELECT code FROM t WHERE s || i = 'a12';
SELECT code FROM t WHERE f::text = '0.5' AND at::text = '10:00:00';
CREATE INDEX ON t ((s || day));
CREATE INDEX ON t ((m || s));
CREATE INDEX ON t ((list::text));
CREATE INDEX ON t ((s::time));
CREATE INDEX ON t ((s || random()));
CREATE INDEX ON t (concat(s, i));

SET client_min_messages = warning;
CREATE INDEX words ON t USING gist (to_tsvector('simple', s) tsvector_ops (siglen = 100));
SELECT pg_get_indexdef('words'::regclass);
CREATE INDEX ON t USING gin (to_tsvector('simple', s) tsvector_ops (siglen = 100));
