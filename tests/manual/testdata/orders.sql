CREATE TABLE orders (id bigint, region text, total numeric(12, 2));
INSERT INTO orders VALUES (1, 'west', 9.50), (42, 'east', 1200);
