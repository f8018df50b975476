\set VERBOSITY terse
SHOW pimento.pruning;
SHOW pimento.indexes;
CREATE TABLE t PARTITION BY (a % 4) AS SELECT generate_series(1, 8) AS a;
EXPLAIN SELECT * FROM t WHERE a = 3;
SET pimento.pruning = off;
EXPLAIN SELECT * FROM t WHERE a = 3;
SET pimento.disabled_rules = 'all';
EXPLAIN SELECT * FROM t WHERE a = 3;
SET pimento.workers = 1;
SELECT * FROM t WHERE a = 3;
SET pimento.disabled_rules = nonsense;
SET pimento.workers = -1;
SET pimento.prunning = off;
