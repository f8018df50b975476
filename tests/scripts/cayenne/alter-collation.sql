-- Checks, indexes and partitioning follow a column's new collation. Capitals sort first only in C.
CREATE TABLE t (s text CHECK (s < 'a'));
INSERT INTO t VALUES ('B');
ALTER TABLE t ALTER s TYPE text COLLATE "und-x-icu";
DELETE FROM t;
ALTER TABLE t ALTER s TYPE text COLLATE "und-x-icu";
INSERT INTO t VALUES ('B');

CREATE TABLE u (s text);
CREATE UNIQUE INDEX ON u ((1)) WHERE s < 'b';
INSERT INTO u VALUES ('C');
ALTER TABLE u ALTER s TYPE text COLLATE "und-x-icu";
INSERT INTO u VALUES ('D'), ('a');
ALTER TABLE u ALTER s TYPE text;
SELECT s FROM u WHERE s < 'b';

CREATE TABLE p (s text) PARTITION BY ((s < 'b'));
INSERT INTO p VALUES ('C'), ('a');
CHECKPOINT;
ALTER TABLE p ALTER s TYPE text COLLATE "und-x-icu";
SELECT s FROM p WHERE s = 'C';
SELECT s FROM p WHERE s < 'b';
