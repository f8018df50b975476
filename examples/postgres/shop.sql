CREATE TABLE customers (id serial PRIMARY KEY, name text NOT NULL);
CREATE TABLE orders (id serial PRIMARY KEY, customer int REFERENCES customers, total numeric(12, 2));
INSERT INTO customers (name) VALUES ('North'), ('South');
INSERT INTO orders (customer, total) VALUES (1, 12.50), (2, 80), (1, 7.25);
