CREATE ROLE reader LOGIN CONNECTION LIMIT 3;
CREATE ROLE keeper CREATEDB;
CREATE SCHEMA shop AUTHORIZATION keeper;
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TABLE customer (
  id serial PRIMARY KEY,
  email varchar(80) NOT NULL UNIQUE,
  name text COLLATE "C",
  mood mood DEFAULT 'glad',
  tags text[] DEFAULT '{}',
  spare int,
  joined timestamptz(3) DEFAULT now()
);
ALTER TABLE customer DROP spare;
CREATE TABLE shop.sale (
  id bigint GENERATED ALWAYS AS IDENTITY,
  line smallint,
  customer int REFERENCES customer ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
  price numeric(12,2) CHECK (price >= 0),
  quantity int DEFAULT 1,
  total numeric GENERATED ALWAYS AS (price * quantity) STORED,
  doc jsonb,
  PRIMARY KEY (id, line)
);
CREATE UNLOGGED TABLE "Odd Name" ("select" char(2));
CREATE INDEX customer_name ON customer (name DESC NULLS LAST, email COLLATE "C" varchar_pattern_ops) INCLUDE (mood);
CREATE INDEX ON shop.sale USING hash (customer);
CREATE SEQUENCE ticket AS integer START 10 INCREMENT 5 CYCLE;
CREATE VIEW spending WITH (security_barrier) AS
  SELECT c.email, sum(s.total) AS total FROM customer c LEFT JOIN shop.sale s ON s.customer = c.id WHERE c.mood = 'glad' GROUP BY c.email;
ALTER TABLE shop.sale OWNER TO keeper;
GRANT USAGE ON SCHEMA shop TO reader;
GRANT SELECT ON spending TO reader WITH GRANT OPTION;
GRANT UPDATE (name) ON customer TO reader;
GRANT USAGE ON SEQUENCE ticket TO PUBLIC;
COMMENT ON DATABASE postgres IS 'the default';
COMMENT ON ROLE reader IS 'reads';
COMMENT ON SCHEMA shop IS 'sales';
COMMENT ON TYPE mood IS 'feelings';
COMMENT ON TABLE customer IS 'who buys';
COMMENT ON COLUMN customer.email IS 'the login';
COMMENT ON CONSTRAINT sale_price_check ON shop.sale IS 'no refunds';
COMMENT ON INDEX customer_name IS 'for sorting';
COMMENT ON SEQUENCE ticket IS 'queue numbers';
COMMENT ON VIEW spending IS 'totals';
