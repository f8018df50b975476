CREATE EXTENSION IF NOT EXISTS citext;
CREATE EXTENSION IF NOT EXISTS "uuid-ossp";
CREATE TYPE plan AS ENUM ('free', 'paid');
CREATE DOMAIN cents AS bigint CHECK (VALUE >= 0);
CREATE TABLE accounts (
    id serial PRIMARY KEY,
    token uuid NOT NULL DEFAULT uuid_generate_v4(),
    email citext NOT NULL,
    name varchar(20),
    plan plan NOT NULL DEFAULT 'free',
    settings json,
    deleted boolean NOT NULL DEFAULT false
);
CREATE UNIQUE INDEX accounts_live_email ON accounts (email) WHERE NOT deleted;
CREATE TABLE charges (account_id int, amount cents, made date NOT NULL) PARTITION BY RANGE (made);
CREATE TABLE charges_2024 PARTITION OF charges FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');
CREATE TABLE charges_rest PARTITION OF charges DEFAULT;
INSERT INTO accounts (email, name, settings) VALUES ('Ann@example.com', 'Ann Lee', '{"theme": "dark"}'), ('bo@example.com', NULL, NULL);
INSERT INTO charges VALUES (1, 500, '2024-05-05'), (2, 700, '2030-01-01');
