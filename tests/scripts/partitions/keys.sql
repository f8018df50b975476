-- Indexes as pg_dump restores them.
CREATE TABLE accounts (id int NOT NULL, name text) PARTITION BY RANGE (id);
CREATE TABLE accounts_low (name text, id int NOT NULL);
CREATE TABLE accounts_high (id int NOT NULL, name text);
ALTER TABLE ONLY accounts ATTACH PARTITION accounts_low FOR VALUES FROM (0) TO (10);
ALTER TABLE ONLY accounts ATTACH PARTITION accounts_high FOR VALUES FROM (10) TO (20);
ALTER TABLE ONLY accounts ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY accounts_low ADD CONSTRAINT accounts_low_pkey PRIMARY KEY (id);
ALTER TABLE ONLY accounts_high ADD CONSTRAINT accounts_high_pkey PRIMARY KEY (id);
CREATE INDEX by_name ON ONLY accounts (lower(name)) WHERE id > 1;
CREATE INDEX low_by_name ON accounts_low (lower(name)) WHERE id > 1;
CREATE INDEX high_by_name ON accounts_high (upper(name)) WHERE id > 1;
ALTER INDEX accounts_pkey ATTACH PARTITION accounts_low_pkey;
INSERT INTO accounts VALUES (1, 'a') ON CONFLICT (id) DO NOTHING;
ALTER INDEX accounts_pkey ATTACH PARTITION accounts_high_pkey;
ALTER INDEX by_name ATTACH PARTITION low_by_name;
ALTER INDEX by_name ATTACH PARTITION high_by_name;
CREATE UNIQUE INDEX ON accounts (name);
CREATE UNIQUE INDEX one_name ON accounts (lower(name), id) WHERE name <> '';
CREATE INDEX CONCURRENTLY ON accounts (name);
CREATE TABLE accounts_rest PARTITION OF accounts DEFAULT;
SELECT indisvalid, pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid IN (SELECT relid FROM pg_partition_tree('accounts')) ORDER BY 2;
INSERT INTO accounts VALUES (1, 'a'), (2, 'b'), (11, 'c'), (25, 'd');
INSERT INTO accounts VALUES (2, 'B'), (3, 'B') ON CONFLICT (lower(name), id) WHERE name <> '' DO UPDATE SET name = 'bb' RETURNING *;
SELECT id FROM accounts WHERE lower(name) = 'c' AND id > 1;
ALTER TABLE accounts_low DROP CONSTRAINT accounts_low_pkey;

-- Foreign keys from and to partitioned tables.
CREATE TABLE entries (id int GENERATED ALWAYS AS IDENTITY, account int REFERENCES accounts ON UPDATE CASCADE ON DELETE CASCADE) PARTITION BY RANGE (account);
CREATE TABLE entries_low PARTITION OF entries FOR VALUES FROM (0) TO (5);
CREATE TABLE entries_rest (account int, id int NOT NULL);
INSERT INTO entries_rest VALUES (99, 0);
ALTER TABLE entries ATTACH PARTITION entries_rest DEFAULT;
UPDATE entries_rest SET account = 25;
ALTER TABLE entries ATTACH PARTITION entries_rest DEFAULT;
INSERT INTO entries (account) VALUES (1), (2), (11);
INSERT INTO entries (account) VALUES (4);
INSERT INTO entries_rest VALUES (12, 0);
UPDATE accounts SET id = 15 WHERE id = 1;
UPDATE accounts_low SET id = 7 WHERE id = 2;
DELETE FROM accounts_high WHERE id = 11;
SELECT tableoid::regclass, * FROM entries ORDER BY id;
CREATE TABLE notes (account int REFERENCES accounts);
INSERT INTO notes VALUES (15);
\set VERBOSITY sqlstate
DELETE FROM accounts WHERE id = 15;
ALTER TABLE accounts DETACH PARTITION accounts_high;
\set VERBOSITY default
TRUNCATE accounts_high;
DROP TABLE accounts_high;
ALTER TABLE entries_low DROP CONSTRAINT entries_account_fkey;
ALTER TABLE entries DETACH PARTITION entries_rest;
ALTER TABLE entries DROP CONSTRAINT entries_account_fkey;
INSERT INTO entries (account) VALUES (4);
INSERT INTO entries_rest VALUES (12, 0);
ALTER TABLE entries ADD FOREIGN KEY (account) REFERENCES accounts;
TRUNCATE accounts CASCADE;
SELECT count(*) FROM entries_rest;

-- A row may refer to one that its statement puts in another partition.
CREATE TABLE tree (id int PRIMARY KEY, up int REFERENCES tree ON DELETE CASCADE) PARTITION BY LIST (id);
CREATE TABLE tree_1 PARTITION OF tree FOR VALUES IN (1);
CREATE TABLE tree_2 PARTITION OF tree DEFAULT;
INSERT INTO tree VALUES (1, 2), (2, 3), (3, NULL), (4, NULL);
INSERT INTO tree VALUES (5, 6);
DELETE FROM tree WHERE id = 3;
SELECT * FROM tree;
DROP TABLE tree;
