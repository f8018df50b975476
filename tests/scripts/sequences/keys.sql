-- Identity and generated columns under ON CONFLICT and foreign keys.
\set VERBOSITY default
CREATE TABLE account (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, email text, folded text GENERATED ALWAYS AS (lower(email)) STORED UNIQUE,
  visits int DEFAULT 1, score int GENERATED ALWAYS AS (visits * 10) STORED);
INSERT INTO account (email) VALUES ('A@x'), ('b@x'), ('a@X') ON CONFLICT DO NOTHING RETURNING *;
INSERT INTO account (email) VALUES ('B@X'), ('c@x') ON CONFLICT (folded) DO UPDATE SET visits = account.visits + excluded.score RETURNING *;
INSERT INTO account (email) VALUES ('a@x') ON CONFLICT (folded) DO UPDATE SET id = excluded.id;
INSERT INTO account (email) VALUES ('a@x') ON CONFLICT (folded) DO UPDATE SET score = 1;
CREATE TABLE login (id serial, account int REFERENCES account ON UPDATE CASCADE, shard int GENERATED ALWAYS AS (account % 4) STORED);
INSERT INTO login (account) VALUES (1);
INSERT INTO account (email) VALUES ('a@x') ON CONFLICT (folded) DO UPDATE SET id = DEFAULT, email = 'D@x' RETURNING *;
SELECT * FROM login;
TRUNCATE account RESTART IDENTITY CASCADE;
SELECT nextval('account_id_seq'), nextval('login_id_seq');
ALTER TABLE login ALTER account SET DEFAULT currval('account_id_seq');
DROP TABLE account;
DROP TABLE account CASCADE;
INSERT INTO login DEFAULT VALUES RETURNING *;
CREATE TABLE bad (LIKE login_id_seq);
VACUUM login_id_seq;
