-- What each optimizer rule does to a plan.
CREATE TABLE fact AS SELECT i AS id, i % 1000 AS item, i % 50 AS shop, date '2024-01-01' + i % 366 AS day, i % 97 AS amount FROM generate_series(1, 50000) i;
CREATE TABLE item AS SELECT i AS id, 'kind' || i % 100 AS kind FROM generate_series(0, 999) i;
CREATE TABLE shop AS SELECT i AS id, 'city' || i % 2 AS city FROM generate_series(0, 49) i;
CHECKPOINT;
-- The most selective join comes first, and the large table is never built.
EXPLAIN SELECT city, sum(amount) FROM shop s, item i, fact f WHERE f.shop = s.id AND f.item = i.id AND kind = 'kind7' GROUP BY city;
-- Subqueries become joins.
EXPLAIN SELECT id FROM item i WHERE NOT EXISTS (SELECT FROM fact WHERE item = i.id AND amount > 90);
EXPLAIN SELECT id FROM item i WHERE id < (SELECT avg(amount) FROM fact WHERE item = i.id);
-- A filter tightens an outer join, crosses an equality, and is drawn out of an OR.
EXPLAIN SELECT f.id FROM fact f LEFT JOIN item i ON i.id = f.item WHERE i.id = 5;
EXPLAIN SELECT f.id FROM fact f, item i WHERE (f.item = i.id AND kind = 'kind1' AND amount < 5) OR (f.item = i.id AND kind = 'kind2' AND amount > 90);
-- A date compared with a timestamp can still prune.
EXPLAIN SELECT count(*) FROM fact WHERE day < date '2024-01-01' - interval '1 month';
-- A CTE that is read once is inlined, a limit bounds its sort, and a repeated call is computed once.
EXPLAIN WITH w AS (SELECT * FROM fact) SELECT id FROM w WHERE shop = 3 ORDER BY amount LIMIT 5;
EXPLAIN SELECT amount * id + 1, amount * id + 2 FROM fact;
EXPLAIN SELECT shop, count(DISTINCT item) FROM fact GROUP BY shop;
-- A shared CTE computes only the rows that some reader keeps.
EXPLAIN WITH w AS (SELECT shop, item, sum(amount) AS total FROM fact GROUP BY 1, 2) SELECT FROM w a JOIN w b USING (item) WHERE a.shop = 1 AND a.total > 5 AND b.shop = 2;
-- Windows share a sort with each other and with ORDER BY, and a filter on the partition goes below them.
EXPLAIN SELECT * FROM (SELECT shop, day, rank() OVER (PARTITION BY shop ORDER BY day), sum(amount) OVER (PARTITION BY shop), lag(id) OVER (ORDER BY shop, day, id) FROM fact) s ORDER BY shop, day;
EXPLAIN SELECT * FROM (SELECT shop, row_number() OVER (PARTITION BY shop ORDER BY day DESC) AS n FROM fact) s WHERE shop < 5 AND n <= 2;
EXPLAIN SELECT (SELECT max(n) FROM (SELECT sum(amount) OVER (ORDER BY id ROWS 2 PRECEDING) AS n FROM fact WHERE item = i.id) s) FROM item i;
EXPLAIN SELECT count(*) FROM fact GROUP BY shop, ROLLUP (item, day) HAVING shop = 1 AND item IS NULL;
