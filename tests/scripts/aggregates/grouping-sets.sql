CREATE TABLE sales (id int PRIMARY KEY, region text, item text, amount numeric);
INSERT INTO sales VALUES (1, 'north', 'tea', 1.5), (2, 'north', 'tea', 1.5), (3, 'north', 'jam', 4), (4, 'south', NULL, 2), (5, NULL, 'tea', NULL);

SELECT region, item, GROUPING(region, item), count(*), sum(amount) FROM sales GROUP BY ROLLUP (region, item) ORDER BY 3, 1, 2;
SELECT region, item, GROUPING(item, region), avg(amount), max(item) FROM sales GROUP BY CUBE (region, item) ORDER BY 3, 1, 2;
SELECT region, count(DISTINCT amount), string_agg(item, ',' ORDER BY id DESC), count(*) FILTER (WHERE region = 'north'), count(region)
FROM sales GROUP BY GROUPING SETS (region, (), ()) ORDER BY GROUPING(region), 1;
SELECT count(*) FROM (SELECT FROM sales GROUP BY ROLLUP (region, item), ROLLUP (region, id)) s;
SELECT count(*) FROM (SELECT FROM sales GROUP BY DISTINCT ROLLUP (region, item), ROLLUP (region, id)) s;
SELECT count(*) FROM (SELECT FROM sales GROUP BY GROUPING SETS (ROLLUP ((region, item), id), GROUPING SETS (CUBE (item), ()))) s;
SELECT upper(region) || '!', id % 2 AS odd, sum(id) FROM sales GROUP BY ROLLUP (upper(region), odd) ORDER BY 1, 2, 3;
SELECT 'all' AS label, count(*) FROM sales GROUP BY ROLLUP (1) ORDER BY 1;
SELECT id AS a, id AS b FROM sales WHERE id < 3 GROUP BY a, ROLLUP (b) ORDER BY 1, 2;
SELECT region, region, count(*) FROM sales GROUP BY 2, 1, region ORDER BY 1;
SELECT region, GROUPING(region) FROM sales GROUP BY region ORDER BY 1;
SELECT region, (SELECT GROUPING(region) * 10), (SELECT region) FROM sales GROUP BY ROLLUP (region) ORDER BY 2, 1;
SELECT id, region, item FROM sales WHERE id < 3 GROUP BY id, ROLLUP (item) ORDER BY 1, 3;
SELECT region, sum(amount), rank() OVER (PARTITION BY GROUPING(region) ORDER BY sum(amount)) FROM sales GROUP BY ROLLUP (region) ORDER BY 2;

-- An empty set has a row even without input.
SELECT region, count(*), sum(amount) FROM sales WHERE false GROUP BY GROUPING SETS (region, (), ());
SELECT region, count(DISTINCT id) FROM sales WHERE id < 0 GROUP BY GROUPING SETS (region, item);
SELECT id, (SELECT count(*) FROM (SELECT FROM sales i WHERE i.item = o.item GROUP BY ROLLUP (region)) s) FROM sales o ORDER BY 1;

-- Conditions see the NULLs that the sets add.
SELECT region, count(*) FROM sales GROUP BY ROLLUP (region) HAVING region IS NULL ORDER BY 2;
SELECT * FROM (SELECT region, item, count(*) FROM sales GROUP BY region, ROLLUP (item)) s WHERE region = 'north' AND item IS DISTINCT FROM 'jam' ORDER BY 2;
SELECT count(*) FROM sales GROUP BY ROLLUP (region) HAVING now() IS NULL;

SELECT count(*), sum(n), sum(total * (bits + 1)) FROM (SELECT count(*) AS n, sum(g) AS total, GROUPING(g % 3, g % 1000, g / 2) AS bits
  FROM generate_series(1, 50000) g GROUP BY CUBE (g % 3, g % 1000, g / 2)) s;

\set VERBOSITY default
SELECT GROUPING(item) FROM sales GROUP BY ROLLUP (region);
SELECT GROUPING(id) FROM sales;
SELECT 1 FROM sales WHERE GROUPING(id) = 0 GROUP BY id;
SELECT sum(GROUPING(id)) FROM sales GROUP BY id;
SELECT region FROM sales GROUP BY ROLLUP (id);
SELECT 1 FROM sales GROUP BY CUBE (id, id, id, id, id, id, id, id, id, id, id, id, id);
SELECT 1 FROM sales GROUP BY CUBE (id, id, id, id, id, id, id), CUBE (id, id, id, id, id, id);
SELECT GROUPING(id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id, id) FROM sales GROUP BY id;
