CREATE SCHEMA tools;
CREATE EXTENSION IF NOT EXISTS plpgsql;
CREATE EXTENSION "uuid-ossp" SCHEMA tools;
CREATE EXTENSION citext;
CREATE EXTENSION hstore;
CREATE EXTENSION pg_trgm;
CREATE EXTENSION pgcrypto SCHEMA tools;

CREATE TABLE account (
    id uuid PRIMARY KEY DEFAULT tools.uuid_generate_v4(),
    login citext UNIQUE CHECK (login <> 'root'),
    options hstore DEFAULT '',
    note text,
    fingerprint bytea GENERATED ALWAYS AS (tools.digest(note, 'sha1')) STORED
);
CREATE INDEX ON account USING gin (note gin_trgm_ops);
CREATE INDEX ON account ((options -> 'theme'));
INSERT INTO account VALUES (tools.uuid_generate_v5(tools.uuid_ns_dns(), 'example.org'), 'Ann', 'theme=>dark, "a b"=>NULL', 'first');
CREATE VIEW dark AS SELECT login, similarity(note, 'fist') FROM account WHERE options ? 'theme' AND login = 'ann';

CREATE TABLE article (
    body text,
    words tsvector GENERATED ALWAYS AS (setweight(to_tsvector('english', body), 'A')) STORED,
    keywords tsvector,
    wanted tsquery DEFAULT 'cat & !dog',
    language regconfig DEFAULT 'simple'
);
CREATE INDEX ON article USING gin (words);
CREATE INDEX ON article USING gin (to_tsvector('simple', body));
INSERT INTO article (body, keywords) VALUES ('The cats are running', $$'it''s':1B 'a\\b'$$), ('A dog and a cat', NULL);
CREATE VIEW found AS SELECT body FROM article WHERE words @@ wanted;
