CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL, city text NOT NULL);
INSERT INTO customers
SELECT i, 'Customer ' || i, (ARRAY['Austin', 'Berlin', 'Lagos', 'Lima', 'Osaka', 'Pune', 'Zürich'])[1 + i * i % 97 % 7]
FROM generate_series(1, 20000) i;

-- The dates come in no order, so that only CLUSTER BY brings a day's rows together.
CREATE TABLE orders (id bigint PRIMARY KEY, customer int NOT NULL, placed date NOT NULL, status text NOT NULL, total numeric(10, 2) NOT NULL)
  CLUSTER BY (placed);
INSERT INTO orders
SELECT i, 1 + i * 7919 % 20000, date '2025-01-01' + (i * 104729 % 365)::int,
  CASE WHEN i % 50 = 0 THEN 'returned' WHEN i % 7 = 0 THEN 'paid' ELSE 'shipped' END, 5 + i * 15485863 % 49999 * 0.01
FROM generate_series(1::bigint, 1000000) i;

-- Half of these orders are there, and half are new.
CREATE TABLE order_updates LIKE orders;
INSERT INTO order_updates
SELECT i, 1 + i * 7919 % 20000, date '2026-01-01', 'delivered', 19.99 FROM generate_series(999501::bigint, 1000500) i;
